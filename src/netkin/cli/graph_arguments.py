"""The arguments of the commands on graphs."""

import argparse
import functools
from pathlib import Path
from typing import Any

from netkin.cli.arguments import (
    add_code_check,
    add_network_options,
    add_run_options,
    add_shape_options,
    add_stack_options,
    add_text_options,
    at_least,
)

_NULLS = ("degree", "mutual", "shuffle")
_BASELINES = ("watts_strogatz", "erdos_renyi", "ring_lattice", "barabasi_albert")


def add_commands(commands: Any) -> None:
    """Add `graphs` and `connectomes`. An analysis option left out takes the library's default."""
    about = "compare two graphs of any sizes and densities"
    example = "example:\n  netkin graphs cat.csv macaque.csv --measures clustering efficiency"
    graphs = commands.add_parser("graphs", help=about, description=about, epilog=example)
    graphs.add_argument("a", type=Path, metavar="A", help="a matrix or an edge list")
    graphs.add_argument("b", type=Path, metavar="B", help="another")
    _add_comparison_options(graphs)
    add_text_options(add_network_options(graphs))
    for side in "ab":
        add_shape_options(graphs.add_argument_group(f"reading {side.upper()} alone"), side)
    add_run_options(graphs)
    graphs.set_defaults(run="netkin.cli.graphs:compare_files")

    about = "compare the connectomes of two groups of subjects"
    example = (
        "examples:\n  netkin connectomes controls.mat patients.mat\n"
        "  netkin connectomes matrices/ --table people.xlsx --by group --covariates age"
    )
    study = commands.add_parser("connectomes", help=about, description=about, epilog=example)
    _add_subject_options(study)
    _add_study_options(study)
    add = add_network_options(study)
    add_stack_options(add, "the column that identifies the networks")
    add_text_options(add)
    add_run_options(study)
    study.set_defaults(run="netkin.cli.connectomes:study_files")


def _add_comparison_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("analysis").add_argument
    add("--measures", nargs="+", metavar="NAME", help="(clustering path_length small_world)")
    add("--null", choices=_NULLS, help="the kind of surrogate (shuffle)")
    add("--baseline", choices=_BASELINES, metavar="MODEL", help=", ".join(_BASELINES))
    add("--rewiring", dest="p", type=float, metavar="P", help="of Watts-Strogatz (default: fitted)")
    add("--match", choices=("density", "degree"), help="what the graphs are matched in (density)")
    add("--draws", dest="n_draws", type=at_least(40), metavar="N", help="random graphs (200)")
    add(
        "--threshold", type=float, metavar="W", help="keep weights from W up; 0 drops negative ones"
    )
    add("--binary", dest="weighted", action="store_const", const=False, help="ignore the weights")


def _add_subject_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("subjects").add_argument
    about = "files or folders of networks; without --by, one for each of the two groups"
    add("paths", type=Path, nargs="+", metavar="PATH", help=about)
    add("--table", type=Path, metavar="FILE", help="a table with one row for each network")
    add("--sheet", metavar="NAME", help="the table's sheet, if several fit")
    add("--by", metavar="COLUMN", help="the column that holds the group")
    add("--groups", nargs=2, metavar=("A", "B"), help="needed if there are more than two")
    add("--merge-labels", action="store_true", help="groups that differ only in case are one")
    add_list = functools.partial(add, nargs="+", action="extend", default=[], metavar="COLUMN")
    add_list("--covariates", help="columns to adjust for")
    add_list("--categories", help="covariates whose numbers are labels, such as sites")
    about = "everyone is in both groups; COLUMN holds the person (default: the networks' ids)"
    add("--paired", nargs="?", const=True, default=False, metavar="COLUMN", help=about)
    add_code_check(add, "accept covariate values such as -999")


def _add_study_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("analysis")
    either = group.add_mutually_exclusive_group().add_argument
    about = "shares of edges to keep, each a number or FROM:TO:STEP (0.1:0.3:0.02)"
    either("--densities", type=_densities, nargs="+", metavar="D", help=about)
    either("--no-threshold", action="store_true", help="keep all edges")
    add = group.add_argument
    add("--keep-weights", action="store_true", help="measure weighted graphs, not binary ones")
    add("--negative", choices=("drop", "absolute"), help="what negative weights count as (drop)")
    add("--measures", nargs="+", metavar="NAME", help="(clustering path_length efficiency)")
    add("--null", choices=_NULLS, help="the kind of surrogate (degree)")
    add("--surrogates", dest="n_surrogates", type=at_least(0), metavar="N", help="per graph (100)")
    add("--adjust-connectivity", action="store_true", help="adjust for overall connectivity")
    add("--edge-threshold", type=float, metavar="T", help="the t that joins a cluster (3.1)")
    add("--cluster-size", choices=("extent", "intensity"), help="count edges, or sum t (extent)")
    add("--equal-var", action="store_true", help="Student's t instead of Welch's")
    add(
        "--resamples", dest="n_resamples", type=at_least(1), metavar="N", help="permutations (4999)"
    )


def _densities(text: str) -> list[float]:
    try:
        if ":" not in text:
            return [float(text)]
        low, high, step = map(float, text.split(":"))
        if 0.0 < low <= high <= 1.0 and step >= 1e-4:
            return [round(low + k * step, 10) for k in range(int((high - low) / step + 1e-9) + 1)]
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"needs shares such as 0.1 or 0.1:0.3:0.02, not {text!r}")
