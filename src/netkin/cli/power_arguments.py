"""The arguments of `netkin power`."""

import argparse
import functools
from pathlib import Path
from typing import Any

from netkin.cli.arguments import add_run_options, at_least
from netkin.cli.survey_arguments import add_table_options

_EXAMPLES = """examples:
  netkin power controls.csv patients.csv --n 200 500 1000
  netkin power pilot.csv --by group --similarity 0.85"""


def add_commands(commands: Any) -> None:
    """Add `power`. An analysis option left out takes the library's default."""
    about = "the power of the tests by sample size, from two networks or pilot data"
    power = commands.add_parser(
        "power",
        help=about,
        description=about,
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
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

    add = power.add_argument_group("reading files").add_argument
    add("--by", metavar="COLUMN", help="the column of the pilot data that holds the group")
    add("--groups", nargs=2, metavar="LABEL", help="which two, if there are more")
    add_list = functools.partial(add, nargs="+", action="extend", metavar="COLUMN")
    add_list("--items", help="the variables (default: all other columns)")
    add_list("--exclude", help="columns to leave out")
    add("--missing", choices=("listwise", "pairwise"), help="which rows with gaps are used")
    add_list("--missing-codes", type=float, metavar="CODE", help="numbers that mean no answer")
    add_list("--codes-in", help="the columns that use those codes (default: all)")
    about = "accept answers that look like such codes"
    add("--no-code-check", dest="check_codes", action="store_const", const=False, help=about)
    add("--decimal", choices=".,", metavar="MARK", help=". or , (default: as the numbers show)")
    add_table_options(add)
    about = "a network's triangle or edge list holds each edge once"
    add("--undirected", dest="directed", action="store_const", const=False, help=about)
    about = "the number of nodes, if an edge list lacks some"
    add("--nodes", dest="n_nodes", type=at_least(2), metavar="N", help=about)
    add("--weight", metavar="COLUMN", help="an edge list's weights, if not named weight")
    add("--variable", metavar="NAME", help="which array of a .mat or .npz file")
    add_run_options(power)
    power.set_defaults(run="netkin.cli.power:plan")
