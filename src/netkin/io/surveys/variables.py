"""Which of a survey's columns are variables, and their answers as numbers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from netkin._core.errors import import_extra
from netkin.io.surveys.identifiers import is_numbering
from netkin.io.surveys.words import Answers, count_words, refuse_words, scored, unscored_answers
from netkin.io.text.cells import Table, as_labels
from netkin.io.text.numbers import parse_numbers
from netkin.kernels._types import Floats, Integers

_WAY_OUT = "Correct the cells, give --answers WORD=NUMBER or WORD=NA, or use --exclude."


class Part(NamedTuple):
    """A file's or a sheet's share of a survey: its table, and the cells that were read."""

    table: Table
    cells: Any


def joined_labels(parts: Sequence[Part], name: str) -> Any:
    """A column's labels through all parts."""
    pieces = [as_labels(x[name], table.value_labels.get(table.find(name))) for table, x in parts]
    return import_extra("pandas", "Reading files").concat(pieces, ignore_index=True)


def as_numbers(
    parts: Sequence[Part], names: Sequence[str], decimal: str | None, answers: Answers
) -> dict[str, Floats]:
    """The columns' numbers through all parts. Each file may have its own decimal mark."""
    parsed = [
        parse_numbers(cells[list(names)], decimal, table.source, answers.single, _WAY_OUT)
        for table, cells in parts
    ]
    return {
        name: np.concatenate(pieces) if len(pieces) > 1 else pieces[0]
        for name, *pieces in zip(names, *parsed, strict=True)
    }


def read_variables(
    parts: Sequence[Part],
    candidates: Mapping[str, bool],
    groups: Sequence[Integers],
    decimal: str | None,
    answers: Answers,
) -> tuple[dict[str, Floats], dict[str, str]]:
    """The variables' numbers; and for each of the other candidates, why it is none.

    A candidate that maps to True was typed in full, and is never left out.
    """
    found, worded = {}, {}
    for name in candidates:
        pieces = [part.cells[name] for part in parts]
        if (words := count_words(pieces, answers.single)) is None:
            continue
        if scale := answers.scale_for(words):
            found[name] = np.concatenate([scored(cells, scale) for cells in pieces])
        else:
            worded[name] = words
    needed = {x for x in unscored_answers(worded, answers) if _varies(parts, x, groups)}
    refuse_words({x: words for x, words in worded.items() if x in needed or candidates[x]}, answers)
    left_out = dict.fromkeys(worded, "text")

    numeric = [name for name in candidates if name not in found and name not in worded]
    found |= as_numbers(parts, numeric, decimal, answers)
    for name in numeric:
        if candidates[name]:
            continue
        column = found[name]
        if np.isnan(column[:100]).all() and np.isnan(column).all():
            left_out[name] = "empty"
        elif is_numbering(column, groups, name):
            left_out[name] = "identifier"
    return {name: found[name] for name in candidates if name not in left_out}, left_out


def _varies(parts: Sequence[Part], name: str, groups: Sequence[Integers]) -> bool:
    """A column with one word for each group, such as a country's region, is no item."""
    labels = joined_labels(parts, name)
    return any(labels.iloc[rows].nunique() > 1 for rows in groups)
