"""The arguments of the commands on surveys."""

import argparse
import functools
from pathlib import Path
from typing import Any

from netkin.cli.arguments import (
    add_run_options,
    add_survey_options,
    add_text_options,
    at_least,
)

_DEMO_EXAMPLE = "example:\n  netkin demo --details --out results"
_COMPARE_EXAMPLES = """examples:
  netkin compare survey.sav --by country --groups DE BE --items ipcrtiv:impfun
  netkin compare controls.csv patients.csv --items 'bdi*' --out results
  netkin compare waves.xlsx --id person --answers never sometimes often"""


def add_commands(commands: Any) -> None:
    """Add `demo` and `compare`."""
    about = "compare two groups of a built-in simulated survey"
    demo = commands.add_parser("demo", help=about, description=about, epilog=_DEMO_EXAMPLE)
    _add_analysis_options(demo)
    demo.set_defaults(run="netkin.cli.survey:demo", seed=0, paired=False)

    about = "compare the networks of the groups in a survey"
    compare = commands.add_parser(
        "compare", help=about, description=about, epilog=_COMPARE_EXAMPLES
    )
    _add_file_options(compare)
    _add_design_options(compare)
    _add_analysis_options(compare)
    compare.set_defaults(run="netkin.cli.survey:compare_file")


def _add_file_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("data").add_argument
    about = "CSV, TSV, Excel, SPSS, Stata, rds or Parquet, with one row per person"
    add("files", type=Path, nargs="+", metavar="FILE", help=about)
    about = "the column that holds the group (default: each file or sheet is one)"
    add("--by", metavar="COLUMN", help=about)
    add("--groups", nargs="+", metavar="LABEL", help="two or more of them (default: all)")
    add_survey_options(add)
    add_text_options(add)


def _add_design_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("design").add_argument
    add_list = functools.partial(add, nargs="+", action="extend", default=[], metavar="COLUMN")
    add_list("--id", help="what identifies a person who is in every group; pairs the rows")
    add("--paired", action="store_true", help="pair the groups' rows by their order instead")
    add_list("--strata", help="permute only among rows that are equal in these columns")
    add_list("--covariates", help="columns to regress out of the variables")
    add("--grouping", metavar="COLUMN", help="groups the groups, as regions do countries")


def _add_analysis_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("networks").add_argument

    def add_choice(name: str, choices: str, about: str) -> None:
        first, *_ = names = choices.split()
        add(name, choices=names, default=first, help=f"{about} ({first})")

    add_choice("--model", "glasso pcor ising", "EBICglasso, unregularised, or for 0/1 items")
    add_choice("--correlation", "pearson spearman polychoric", "polychoric is for ordinal items")
    add_choice("--missing", "listwise pairwise", "which rows with gaps are used")
    add("--repair", action="store_true", help="make correlations positive definite if they are not")
    add("--gamma", type=float, help="the EBIC's preference for few edges (0.5; Ising 0.25)")
    add("--threshold", action="store_true", help="drop small edges, as qgraph's option does")
    add("--refit", action="store_true", help="estimate the chosen edges without a penalty")
    add_choice("--rule", "and or", "whether an Ising edge needs both of its regressions")
    add(
        "--bootstrap",
        type=at_least(1),
        nargs="?",
        const=1000,
        metavar="N",
        help="give each group's edges an interval, from N resamples (1000)",
    )

    add = parser.add_argument_group("tests").add_argument
    add("--resamples", type=at_least(1), metavar="N", help="default: 999, or what --adjust needs")
    add(
        "--adjust",
        choices=("max", "holm", "bonferroni", "fdr", "none"),
        help="over two groups' edges and nodes (max), or over many groups' pairs (holm)",
    )
    add("--alpha", type=float, default=0.05, help="the significance level (0.05)")
    add_choice("--null", "auto permutation latent model", "how groups with one network are drawn")
    add("--no-standardize", action="store_true", help="permute raw rows, as NCT does")
    add("--details", action="store_true", help="two groups: list every edge and node")
    add(
        "--statistic",
        choices=("similarity", "max_difference", "strength"),
        help="many groups: the test that judges a pair (similarity)",
    )
    add("--clusters", type=at_least(1), metavar="N", help="many groups: the number of clusters")
    add("--no-early-stop", action="store_true", help="many groups: give every pair all resamples")
    add_run_options(parser)
