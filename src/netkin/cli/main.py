"""Parse the command line, and turn mistakes into one line each.

Nothing heavy is imported here, so that `--help` and usage errors answer at once.
"""

import argparse
import functools
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from netkin import __version__


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"netkin: error: {message}\nSee: {self.prog} --help\n")


def _at_least(low: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < low:
            raise argparse.ArgumentTypeError(f"needs a whole number from {low} up, not {text!r}")
        return int(text)

    return whole_number


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="netkin", description="Compare networks.")
    parser.add_argument("--version", action="version", version=f"netkin {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    about = "compare two groups of a built-in simulated survey"
    demo = commands.add_parser("demo", help=about, description=about)
    _add_analysis_options(demo)
    demo.set_defaults(seed=0)

    about = "compare the networks of two groups in a survey file"
    compare = commands.add_parser("compare", help=about, description=about)
    _add_file_options(compare)
    _add_analysis_options(compare)
    return parser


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
    add("--resamples", type=_at_least(1), default=999, metavar="N", help="permutations (999)")
    add("--seed", type=_at_least(0), metavar="N", help="makes the permutations repeatable")
    add("--gamma", type=float, default=0.5, help="the EBIC's preference for few edges (0.5)")
    add("--threshold", action="store_true", help="drop small edges, as qgraph's option does")
    add("--refit", action="store_true", help="estimate the chosen edges without a penalty")
    add("--no-standardize", action="store_true", help="permute raw rows, as NCT does")
    add("--workers", type=_at_least(1), metavar="N", help="threads (default: all CPUs)")
    add("--json", action="store_true", help="print one JSON object instead of the report")


def _say(kind: str, message: object) -> None:
    print(f"netkin: {kind}: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit code."""
    options = _parser().parse_args(arguments)
    try:
        from netkin.cli import commands

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say("warning", message)
            run = commands.demo if options.command == "demo" else commands.compare_file
            output = run(options)
        # A console that cannot show a name must not cost the user the result.
        encoding = sys.stdout.encoding or "utf-8"
        print(output.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except KeyboardInterrupt:
        _say("error", "interrupted")
        return 130
    except BrokenPipeError:  # As under `| head`. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        _say("error", f"{error.filename}: {error.strerror}" if error.filename else error)
        return 1
    except (ValueError, TypeError, ImportError, MemoryError) as error:
        _say("error", str(error) or "out of memory")
        return 1
    return 0
