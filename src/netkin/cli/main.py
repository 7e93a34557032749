"""Parse the command line, and turn mistakes into one line each.

Nothing heavy is imported here, so that `--help` and usage errors answer at once.
"""

import argparse
import gc
import os
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from netkin import __version__
from netkin.cli import (
    graph_arguments,
    power_arguments,
    similarity_arguments,
    study_arguments,
    survey_arguments,
)

_EXAMPLES = """examples:
  netkin demo
  netkin compare survey.csv --by country --groups DE BE
  netkin compare --help"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # Keeps the examples' lines apart.
        super().__init__(**{"formatter_class": argparse.RawDescriptionHelpFormatter, **settings})

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"netkin: error: {message}\nSee: {self.prog} --help\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="netkin", description="Compare networks.", epilog=_EXAMPLES)
    parser.add_argument("--version", action="version", version=f"netkin {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    # Each command sets `run` to the name of a function from its options to its output.
    survey_arguments.add_commands(commands)
    similarity_arguments.add_commands(commands)
    graph_arguments.add_commands(commands)
    power_arguments.add_commands(commands)
    study_arguments.add_commands(commands)
    return parser


def _say(kind: str, message: object) -> None:
    print(f"netkin: {kind}: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit code."""
    options = _parser().parse_args(arguments)
    try:
        run = pkgutil.resolve_name(options.run)
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say("warning", message)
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


def program() -> int:
    """`main`, in a process of its own."""
    # Numba and Matplotlib make many lasting objects. Searching those for cycles, as they
    # come and again at exit, would take a third of a short command's time.
    gc.set_threshold(50_000)
    code = main()
    gc.freeze()
    return code
