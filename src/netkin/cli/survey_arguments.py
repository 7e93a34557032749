"""The arguments of the commands on surveys."""

import argparse
import functools
from pathlib import Path
from typing import Any

from netkin.cli.arguments import add_run_options, at_least


def add_commands(commands: Any) -> None:
    """Add `demo` and `compare`."""
    about = "compare two groups of a built-in simulated survey"
    demo = commands.add_parser("demo", help=about, description=about)
    _add_analysis_options(demo)
    demo.set_defaults(run="netkin.cli.survey:demo", seed=0)

    about = "compare the networks of two groups in a survey file"
    compare = commands.add_parser("compare", help=about, description=about)
    _add_file_options(compare)
    _add_analysis_options(compare)
    compare.set_defaults(run="netkin.cli.survey:compare_file")


def _add_file_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("data").add_argument
    add("file", type=Path, metavar="FILE", help="CSV or TSV, one row per person; may be gzipped")
    add("--by", required=True, metavar="COLUMN", help="the column that holds the group")
    add("--groups", nargs=2, metavar=("A", "B"), help="needed if there are more than two")
    add_list = functools.partial(add, nargs="+", action="extend", default=[], metavar="COLUMN")
    add_list("--items", help="the variables (default: all other columns)")
    add_list("--exclude", help="columns to leave out")
    add("--decimal", choices=".,", metavar="MARK", help=". or , (default: as the numbers show)")
    add_list("--missing-codes", type=float, metavar="CODE", help="numbers that mean no answer")
    add_list("--codes-in", help="the columns that use those codes (default: all)")
    add("--no-code-check", action="store_true", help="accept answers that look like such codes")


def _add_analysis_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("analysis").add_argument
    add("--resamples", type=at_least(1), default=999, metavar="N", help="permutations (999)")
    add("--gamma", type=float, default=0.5, help="the EBIC's preference for few edges (0.5)")
    add("--threshold", action="store_true", help="drop small edges, as qgraph's option does")
    add("--refit", action="store_true", help="estimate the chosen edges without a penalty")
    add("--no-standardize", action="store_true", help="permute raw rows, as NCT does")
    add_run_options(parser)
