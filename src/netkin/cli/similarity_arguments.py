"""The arguments of `netkin similarity`."""

from pathlib import Path
from typing import Any

from netkin.cli.arguments import (
    add_network_options,
    add_run_options,
    add_stack_options,
    add_text_options,
)

_EXAMPLES = """examples:
  netkin similarity controls.csv patients.csv
  netkin similarity subjects.mat --out results"""


def add_commands(commands: Any) -> None:
    """Add `similarity`."""
    about = "how alike networks are that are already estimated"
    parser = commands.add_parser("similarity", help=about, description=about, epilog=_EXAMPLES)
    about = "files or folders of matrices, stacks or edge lists"
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help=about)
    add = parser.add_argument_group("analysis").add_argument
    add("--spearman", action="store_true", help="correlate the edges' ranks")
    add("--ignore-diagonal", action="store_true", help="do not count self-loops")
    add = add_network_options(parser)
    add_stack_options(add, "the column that tells a file's networks apart")
    add_text_options(add)
    add_run_options(parser)
    parser.set_defaults(run="netkin.cli.similarity:compare_files")
