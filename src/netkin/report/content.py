"""What a result has to show. How it is written is the same for all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from netkin._core.text import printable


@dataclass(frozen=True)
class Table:
    """A pandas frame, saved as `tables/NAME.csv`.

    A table of single people is `personal`: its rows stay out of the page, which gets passed on.
    """

    name: str
    caption: str
    frame: Any
    personal: bool = False


@dataclass(frozen=True)
class Picture:
    """The axes that a plot returned, saved as `figures/NAME.png` and `.pdf`.

    Here and in `Table`, the name is netkin's own: users' text never becomes a path.
    """

    name: str
    caption: str
    axes: Any


@dataclass(frozen=True)
class Report:
    """A result's title, the sentences of its methods paragraph, its tables and its figures."""

    title: str
    methods: Sequence[str]
    tables: Sequence[Table]
    pictures: Sequence[Picture]


@dataclass(frozen=True)
class Run:
    """What every run has, whatever its analysis.

    Attributes
    ----------
    text, json
        What the command prints without and with `--json`.
    seed
        None if nothing is random.
    options, warnings
        The command's options in words, and the warnings that it gave.
    """

    text: str
    json: str
    seed: int | None
    options: Mapping[str, str]
    warnings: Sequence[str]


def in_words(items: Sequence[object]) -> str:
    """A list as in a sentence: "a, b and c"."""
    *others, last = (printable(str(item)) for item in items)
    return f"{', '.join(others)} and {last}" if others else last
