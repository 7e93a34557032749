"""Cells of text as numbers."""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from netkin._core.arrays import for_kernel
from netkin._core.errors import import_extra, listing
from netkin.io.text.cells import is_text
from netkin.io.text.names import fold
from netkin.kernels._decimals import parse_decimals
from netkin.kernels._types import Floats

MISSING_WORDS = frozenset({"", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "#null!"})

_POINT = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)
_COMMA = re.compile(r"[+-]?\d*,\d+(e[+-]?\d+)?", re.ASCII)
_INFINITE = re.compile(r"[+-]?inf(inity)?")
_MAYBE_THOUSANDS = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}") for mark in ".,"}
_TRUTH = {"true": "1", "false": "0"}
_CELLS_TO_JUDGE = 500
_USUAL_GAPS = ("", " ", ".", "NA")
_MANY_CELLS = 20_000  # Fewer are not worth a compilation.

Words = Mapping[str, float]  # From a folded answer to its number.


def parse_numbers(
    table: Any, decimal: str | None, source: str, words: Words | None = None
) -> list[Floats]:
    """Each column's numbers, with NaN for missing cells.

    `decimal` is "." or ","; None takes it from the cells, if they leave no doubt.
    """
    parsed = {name: _plain_numbers(cells, decimal or ".") for name, cells in table.items()}
    if decimal is None:
        # A column that is not plain may have its only comma anywhere.
        texts = [
            cells[cells.str.contains(",", regex=False)] if parsed[name] is None else cells
            for name, cells in table.items()
            if is_text(cells)
        ]
        heads = [cells.iloc[:_CELLS_TO_JUDGE].unique().tolist() for cells in texts]
        for head in heads:
            _refuse_grouped_digits(head)
        decimal = decimal_mark([tidy(cell) for head in heads for cell in head])
        if decimal == ",":
            parsed = {name: _plain_numbers(cells, decimal) for name, cells in table.items()}
    columns, text_columns, example = [], [], ""
    for name, values in parsed.items():
        if values is None:
            # Survey columns hold few distinct cells, so each is parsed once.
            codes, distinct = table[name].factorize()
            cells = [str(cell) for cell in distinct.tolist()]
            known = words or {}
            numbers = [known.get(fold(cell), parse_number(tidy(cell), decimal)) for cell in cells]
            if None in numbers:
                bad = numbers.index(None)
                row = table.index[np.argmax(codes == bad)]
                text_columns.append(name)
                example = example or f"row {row} has {cells[bad][:40]!r} under {name!r}"
            values = np.array([*numbers, np.nan], float)[codes]
        columns.append(values)
    if text_columns:
        raise ValueError(
            f"{source} has text among the numbers of {listing(text_columns)}: {example}. Correct "
            "the cells, give --answers WORD=NUMBER or WORD=NA, or use --exclude."
        )
    return columns


def _refuse_grouped_digits(cells: list[str]) -> None:
    """In a column with 950 and 1.200, unlike one with 3 and 2.333, the point is in doubt."""
    dotted = [cell for cell in cells if "." in cell and _POINT.fullmatch(cell)]
    largest = max((float(cell) for cell in cells if cell.isdecimal()), default=0.0)
    if dotted and min(99.0, 3.0 * max(map(float, dotted))) < largest < 1000.0:
        refuse_thousands(dotted, ".")


def _plain_numbers(cells: Any, decimal: str) -> Floats | None:
    """The whole column at once; None unless it holds only finite numbers and the usual gaps."""
    if not is_text(cells):
        return _if_finite(cells.to_numpy())
    arrow = import_extra("pyarrow", "Reading files")
    numbers, filled = np.empty(len(cells)), 0
    for chunk in filter(len, arrow.chunked_array(arrow.array(cells)).chunks):
        share = numbers[filled : filled + len(chunk)]
        filled += len(chunk)
        if len(cells) >= _MANY_CELLS and _parse_quickly(chunk, decimal, share):
            continue
        if (values := _cast(chunk, decimal)) is None:
            return None
        share[:] = values
    return numbers


def _parse_quickly(strings: Any, decimal: str, out: Floats) -> bool:
    """`_cast` into `out`, several times quicker. False if a number is too long, or not plain."""
    _, offsets, text = strings.buffers()
    starts = np.frombuffer(offsets, np.int32, len(strings) + 1, 4 * strings.offset)
    text = for_kernel(np.frombuffer(text, np.uint8), None)
    return parse_decimals(text, for_kernel(starts, None), ord(decimal), out)


def _if_finite(values: Floats) -> Floats | None:
    return None if np.isinf(values).any() else values


def _cast(strings: Any, decimal: str) -> Floats | None:
    """As `_plain_numbers`, for Arrow strings."""
    arrow = import_extra("pyarrow", "Reading files")
    compute = import_extra("pyarrow.compute", "Reading files")
    strings = compute.if_else(compute.is_in(strings, arrow.array(_USUAL_GAPS)), "nan", strings)
    if decimal == ",":
        if compute.any(compute.match_substring(strings, ".")).as_py():
            return None
        strings = compute.replace_substring(strings, ",", ".")
    try:
        return _if_finite(np.asarray(strings.cast(arrow.float64())))
    except arrow.ArrowInvalid:
        return None


def tidy(cell: str) -> str:
    """A cell as `decimal_mark` and `parse_number` take it."""
    cell = cell.strip().lower().replace("\N{MINUS SIGN}", "-")
    return _TRUTH.get(cell, cell)


def decimal_mark(cells: list[str]) -> str:
    """The mark that most of the numbers use, if they leave no doubt."""
    commas = [cell for cell in cells if "," in cell and _COMMA.fullmatch(cell)]
    refuse_thousands(commas, ",")
    points = sum("." in cell and bool(_POINT.fullmatch(cell)) for cell in cells) if commas else 0
    return "," if len(commas) > points else "."


def refuse_thousands(marked: Collection[str], mark: str) -> None:
    """Stop if the mark could separate thousands in every number that has it."""
    if marked and all(map(_MAYBE_THOUSANDS[mark].fullmatch, marked)):
        raise ValueError(
            f"The {mark!r} in {min(marked)!r} could mark decimals or thousands. Give "
            f"--decimal {mark} or save the file without thousands separators."
        )


def parse_number(cell: str, decimal: str) -> float | None:
    """A tidy cell's number: NaN if it is missing, and None if it is text."""
    if cell in MISSING_WORDS:
        return np.nan
    if decimal == ",":
        if "." in cell:
            return None
        cell = cell.replace(",", ".")
    return float(cell) if _POINT.fullmatch(cell) else None


def parse_weight(cell: str, decimal: str) -> float | None:
    """As `parse_number`, but infinity is a number, as on a diagonal of Fisher's z."""
    return float(cell) if _INFINITE.fullmatch(cell) else parse_number(cell, decimal)


def as_value(cell: str) -> float | None:
    """A cell's number with either decimal mark; NaN if it is missing, None if it is text."""
    return parse_weight(tidy(cell), "," if "," in cell else ".")


def is_number(cell: str) -> bool:
    """Whether a cell holds a finite number."""
    value = as_value(cell)
    return value is not None and math.isfinite(value)
