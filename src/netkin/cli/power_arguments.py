"""The arguments of `netkin power`."""

import functools
from pathlib import Path
from typing import Any

from netkin.cli.arguments import (
    add_network_options,
    add_run_options,
    add_survey_options,
    add_text_options,
    at_least,
)

_EXAMPLES = """examples:
  netkin power controls.csv patients.csv --n 200 500 1000
  netkin power pilot.csv --by group --similarity 0.85"""


def add_commands(commands: Any) -> None:
    """Add `power`. An analysis option left out takes the library's default."""
    about = "the power of the tests by sample size, from two networks or pilot data"
    power = commands.add_parser("power", help=about, description=about, epilog=_EXAMPLES)
    about = "two files of networks, or one of pilot data with --by"
    power.add_argument("files", type=Path, nargs="+", metavar="FILE", help=about)

    add = power.add_argument_group("the planned study").add_argument
    about = "rows in the first group (250 500 1000 2000)"
    add("--n", type=at_least(3), nargs="+", metavar="N", help=about)
    add("--ratio", type=float, metavar="R", help="the second group's size over the first's (1)")
    add("--similarity", type=float, metavar="SF", help="scale the difference to this true sF")
    add("--levels", type=at_least(2), metavar="N", help="Likert items with so many answers")
    about = "the Likert items' cuts in sd, or the Ising nodes' thresholds"
    add("--thresholds", type=float, nargs="+", metavar="T", help=about)

    add = power.add_argument_group("its analysis").add_argument
    add("--model", choices=("glasso", "pcor", "ising"), help="(glasso)")
    add("--correlation", choices=("pearson", "spearman", "polychoric"), help="(pearson)")
    add("--gamma", type=float, help="the EBIC's preference for few edges (0.5; Ising 0.25)")
    add("--threshold", action="store_const", const=True, help="drop small edges, as qgraph can")
    add("--alpha", type=float, help="the significance level (0.05)")
    add_count = functools.partial(add, type=at_least(1), metavar="N")
    add_count("--simulations", dest="n_simulations", help="studies for each size (200)")
    add_count("--resamples", dest="n_resamples", help="permutations a study (10 / alpha - 1)")

    add = power.add_argument_group("reading pilot data").add_argument
    add("--by", metavar="COLUMN", help="the column of the pilot data that holds the group")
    add("--groups", nargs=2, metavar="LABEL", help="which two, if there are more")
    add("--missing", choices=("listwise", "pairwise"), help="which rows with gaps are used")
    add_survey_options(add)
    add_text_options(add)
    add_network_options(power)
    add_run_options(power)
    power.set_defaults(run="netkin.cli.power:plan")
