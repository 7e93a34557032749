"""What commands share once their arguments are parsed: the seed, progress and output."""

import contextlib
import functools
import secrets
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, cast

from netkin._core.errors import import_extra
from netkin._core.text import printable
from netkin.cli.documents import as_json
from netkin.report.content import Report, Run
from netkin.report.folder import check_folder, write_folder

# These do not bear on the result.
_NOT_REPORTED = ("run", "json", "out", "overwrite", "workers")


@dataclass(frozen=True)
class Outcome:
    """What an analysis found: its printed report, and how to make its JSON and its `--out`."""

    text: str
    seed: int | None  # None if nothing is random.
    document: Callable[[], Mapping[str, Any]]
    report: Callable[[], Report]


def analysis(command: Callable[[Namespace], Outcome]) -> Callable[[Namespace], str]:
    """Give a command `--json` and `--out`. It then returns the text for standard output."""

    @functools.wraps(command)
    def run(options: Namespace) -> str:
        if options.out is not None:
            check_folder(options.out, options.overwrite)
            for library in ("matplotlib", "pandas"):
                import_extra(library, "--out")
        elif options.overwrite:
            raise ValueError("--overwrite needs --out FOLDER.")
        with _noted_warnings() as noted:
            outcome = command(options)
        text = outcome.text if outcome.seed is None else with_seed(outcome.text, outcome.seed)
        if options.out is None:
            return as_json(outcome.document()) if options.json else text

        from netkin.report.files import files_of

        record = Run(text, as_json(outcome.document()), outcome.seed, _described(options), noted)
        output = record.json if options.json else text
        try:
            write_folder(options.out, files_of(outcome.report(), record), options.overwrite)
        except BaseException:
            # A full disk or Ctrl-C must not cost the user a long analysis, or its seed.
            print(output.encode("ascii", "backslashreplace").decode())
            raise
        print(f"netkin: wrote {printable(str(options.out / 'report.html'))}", file=sys.stderr)
        return output

    return run


@contextlib.contextmanager
def _noted_warnings() -> Iterator[list[str]]:
    """Show warnings as usual, and keep their text for the report."""
    noted: list[str] = []
    show = warnings.showwarning

    def note(message: Any, *details: Any, **more: Any) -> None:
        noted.append(str(message))
        show(message, *details, **more)

    with warnings.catch_warnings():
        warnings.showwarning = note
        yield noted


def _described(options: Namespace) -> dict[str, str]:
    """The options that have a value. A path shows only its name: reports get passed on."""

    def words(value: Any) -> str:
        if isinstance(value, list | tuple):
            if len(value) > 2 and isinstance(value[0], Path):
                return f"{len(value):,} files"  # Their names may be the subjects'.
            return ", ".join(map(words, value))
        if isinstance(value, bool):
            return "yes" if value else "no"
        return value.name or str(value) if isinstance(value, Path) else str(value)

    return {
        name.replace("_", " "): words(value)
        for name, value in vars(options).items()
        if name not in _NOT_REPORTED and value not in (None, [])
    }


def seed_of(options: Namespace) -> int:
    """The seed that was given, or else a new one that is short enough to type."""
    return secrets.randbelow(10**9) if options.seed is None else int(options.seed)


def shows_progress() -> bool:
    """Progress is for a person at a terminal, not for a log."""
    return sys.stderr.isatty()


def with_seed(report: object, seed: int) -> str:
    """A report, and how to get it again."""
    return f"{report}\n\nTo repeat this run exactly, give --seed {seed}."


def given(options: Namespace, *names: str) -> dict[str, Any]:
    """Those of the options that the user set, so that the others keep the library's defaults."""
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def filled[Settings](kind: type[Settings], options: Namespace, **more: Any) -> Settings:
    """A reader's settings, from the options that were set and are named like its fields."""
    names = [each.name for each in fields(cast(Any, kind)) if hasattr(options, each.name)]
    return kind(**given(options, *names) | more)
