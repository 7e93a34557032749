"""Arguments that several commands share."""

import argparse
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any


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


def add_text_options(add: Any) -> None:
    """Add what any text file may leave open."""
    add("--decimal", choices=".,", metavar="MARK", help=". or , (default: as the numbers show)")
    add("--encoding", metavar="NAME", help="of a text file, if not Unicode or Windows-1252")


def add_survey_options(add: Any) -> None:
    """Add the choice of a survey's variables, and what its answers and labels may leave open."""
    add_list = functools.partial(add, nargs="+", action="extend", metavar="COLUMN")
    add_list("--items", help="the variables: names, FIRST:LAST or 'bdi*' (default: all others)")
    add_list("--exclude", help="columns to leave out")
    add_list("--missing-codes", type=float, metavar="CODE", help="numbers that mean no answer")
    add_list("--codes-in", help="the columns that use those codes (default: all)")
    add_code_check(add, "accept answers that look like such codes")
    add_list("--sheet", metavar="NAME", help="which sheets of a workbook")
    about = "answers in words from low to high, or WORD=NUMBER; once for each scale"
    add("--answers", nargs="+", action="append", metavar="WORD", help=about)
    about = "labels that differ only in case or spacing are one"
    add("--merge-labels", action="store_const", const=True, help=about)


def add_code_check(add: Any, about: str) -> None:
    """Add the way past the search for missing-value codes."""
    add("--no-code-check", dest="check_codes", action="store_const", const=False, help=about)


def add_shape_options(group: Any, side: str = "") -> None:
    """Add the direction and the number of nodes: of all networks, or of the file on one side."""
    dash, under = (f"-{side}", f"_{side}") if side else ("", "")
    either = functools.partial(
        group.add_mutually_exclusive_group().add_argument,
        dest=f"directed{under}",
        action="store_const",
    )
    either(f"--directed{dash}", const=True, help="each entry is an arc from its row to its column")
    about = "a triangle or an edge list holds each edge once"
    either(f"--undirected{dash}", const=False, help=about)
    about = "the number of nodes, if an edge list lacks some"
    group.add_argument(
        f"--nodes{dash}", dest=f"n_nodes{under}", type=at_least(2), metavar="N", help=about
    )


def add_network_options(parser: argparse.ArgumentParser) -> Any:
    """Add what files of networks may leave open, and return the way to add more."""
    group = parser.add_argument_group("reading networks")
    add_shape_options(group)
    add = group.add_argument
    add("--weight", metavar="COLUMN", help="an edge list's weights, if not named weight")
    add("--variable", metavar="NAME", help="which array or sheet of a file; may hold a *")
    return add


def add_stack_options(add: Any, id_help: str) -> None:
    """Add what tells the networks in one file apart."""
    add("--id", dest="id_column", metavar="COLUMN", help=id_help)
    add("--subject-axis", choices=("first", "last"), help="if a stack's shape does not tell")
