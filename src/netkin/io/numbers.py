"""Cells of text as numbers."""

import re
from typing import Any

import numpy as np

from netkin._core.errors import listing
from netkin.kernels._types import Floats

MISSING_WORDS = frozenset({"", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "#null!"})

_POINT = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)
_COMMA = re.compile(r"[+-]?\d*,\d+(e[+-]?\d+)?", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_TRUTH = {"true": "1", "false": "0"}


def parse_numbers(table: Any, decimal: str | None) -> Floats:
    """The table's cells as a `(rows, columns)` array, with NaN for missing ones.

    `decimal` is "." or ","; None takes it from the cells, if they leave no doubt.
    """
    # Survey columns hold few distinct cells, so each is parsed once.
    columns = {name: table[name].factorize() for name in table.columns}
    distinct = {name: [tidy(cell) for cell in cells] for name, (_, cells) in columns.items()}
    if decimal is None:
        decimal = decimal_mark([cell for cells in distinct.values() for cell in cells])

    values = np.empty(table.shape)
    text_columns, example = [], ""
    for position, (name, (codes, originals)) in enumerate(columns.items()):
        numbers = [parse_number(cell, decimal) for cell in distinct[name]]
        if None in numbers:
            bad = numbers.index(None)
            row = table.index[np.argmax(codes == bad)]
            text_columns.append(name)
            example = example or f"row {row} has {originals[bad][:40]!r} under {name!r}"
        else:
            values[:, position] = np.array(numbers)[codes]
    if text_columns:
        raise ValueError(
            f"Columns with text instead of numbers: {listing(text_columns)} ({example}). "
            "Correct the cells, or leave the columns out with --exclude or --items."
        )
    return values


def holds_only_words(cells: Any) -> bool:
    """Whether a column has no numbers at all. One with some is more likely mistyped."""
    distinct = {tidy(cell) for cell in cells.unique()} - MISSING_WORDS
    return not any(_POINT.fullmatch(cell) or _COMMA.fullmatch(cell) for cell in distinct)


def tidy(cell: str) -> str:
    """A cell as `decimal_mark` and `parse_number` take it."""
    cell = cell.strip().lower().replace("\N{MINUS SIGN}", "-")
    return _TRUTH.get(cell, cell)


def decimal_mark(cells: list[str]) -> str:
    """The mark that most of the numbers use, if they leave no doubt."""
    commas = [cell for cell in cells if "," in cell and _COMMA.fullmatch(cell)]
    if commas and all(_MAYBE_THOUSANDS.fullmatch(cell) for cell in commas):
        raise ValueError(
            f"The comma in {commas[0]!r} could mark decimals or thousands. Give --decimal , "
            "or save the file without thousands separators."
        )
    points = sum("." in cell and bool(_POINT.fullmatch(cell)) for cell in cells) if commas else 0
    return "," if len(commas) > points else "."


def parse_number(cell: str, decimal: str) -> float | None:
    """A tidy cell's number: NaN if it is missing, and None if it is text."""
    if cell in MISSING_WORDS:
        return np.nan
    if decimal == ",":
        if "." in cell:
            return None
        cell = cell.replace(",", ".")
    return float(cell) if _POINT.fullmatch(cell) else None
