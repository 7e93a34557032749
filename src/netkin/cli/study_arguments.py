"""The arguments of `netkin study`."""

from typing import Any

from netkin.cli.arguments import at_least
from netkin.studies.registry import module_names


def add_commands(commands: Any) -> None:
    """Add `study`."""
    parser = commands.add_parser(
        "study",
        help="reproduce a published simulation, or validate netkin",
        description="Run a simulation study, and save results.csv and its figures.\n"
        "After an interruption, the same command resumes.",
        epilog="example:\n  netkin study finite-sample --quick --out results",
    )
    parser.set_defaults(run="netkin.cli.study:study")
    which = parser.add_mutually_exclusive_group(required=True)
    names = list(module_names())
    which.add_argument("name", nargs="?", choices=names, metavar="NAME", help=", ".join(names))
    which.add_argument("--list", action="store_true", help="say what each study does")
    add = parser.add_argument
    add("--out", metavar="FOLDER", help="a new folder, or that of the run to resume")
    add("--replications", type=at_least(1), metavar="N", help="a cell (default: the study's own)")
    add("--seed", type=at_least(0), default=0, metavar="N", help="default: 0")
    add("--quick", action="store_true", help="a few cells and replications, as a check")
    add("--mix-versions", action="store_true", help="keep rows made by other versions")
    add("--shard", metavar="i/n", help="do the i-th of n shares, from 1, for a job array")
    add("--workers", type=at_least(1), metavar="N", help="threads (default: all CPUs)")
    add("--processes", action="store_true", help="make the workers processes")
