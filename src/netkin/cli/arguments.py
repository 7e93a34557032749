"""Arguments that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path


def at_least(low: int) -> Callable[[str], int]:
    """An argument type for whole numbers."""

    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < low:
            raise argparse.ArgumentTypeError(f"needs a whole number from {low} up, not {text!r}")
        return int(text)

    return whole_number


def add_run_options(parser: argparse.ArgumentParser) -> None:
    """Add the seed, the threads and the form of the output."""
    add = parser.add_argument_group("running").add_argument
    add("--seed", type=at_least(0), metavar="N", help="makes the random draws repeatable")
    add("--workers", type=at_least(1), metavar="N", help="threads (default: all CPUs)")
    add("--json", action="store_true", help="print one JSON object instead of the report")
    about = "also write tables, figures, the JSON and an HTML report to this new folder"
    add("--out", type=Path, metavar="FOLDER", help=about)
    add("--overwrite", action="store_true", help="replace the files of an earlier run there")
