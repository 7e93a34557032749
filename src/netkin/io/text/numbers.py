"""Cells of text as numbers."""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from netkin._core.arrays import for_kernel
from netkin._core.errors import listing
from netkin.io.text.cells import is_text, strings_of
from netkin.io.text.names import fold
from netkin.io.text.strings import arrow, compute
from netkin.kernels._decimals import parse_decimals
from netkin.kernels._types import Floats

MISSING_WORDS = frozenset({"", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "#null!"})

_POINT = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)
_COMMA = re.compile(r"[+-]?\d*,\d+(e[+-]?\d+)?", re.ASCII)
_INFINITE = re.compile(r"[+-]?inf(inity)?")
_MAYBE_THOUSANDS = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}") for mark in ".,"}
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ,.'])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_GROUPED_WAY_OUT = "Save the file with one decimal mark and no thousands separators."
_TRUTH = {"true": "1", "false": "0"}
_CELLS_TO_JUDGE = 500
_USUAL_GAPS = ("", " ", ".", "NA")
_MANY_CELLS = 20_000  # Fewer are not worth a compilation.

Words = Mapping[str, float]  # From a folded answer to its number.


def parse_numbers(
    table: Any,
    decimal: str | None,
    source: str,
    words: Words | None = None,
    way_out: str = "Correct the cells.",
) -> list[Floats]:
    """Each column's numbers, with NaN for missing cells.

    `decimal` is "." or ","; None takes it from the cells, if they leave no doubt. `way_out` ends
    the message about text among the numbers.
    """
    given = dict(table.items())
    parsed = {name: _plain_column(cells, decimal or ".") for name, cells in given.items()}
    if decimal is None:
        texts = {name: strings_of(cells) for name, cells in given.items() if is_text(cells)}
        decimal = _shown_mark(texts, [name for name in texts if parsed[name] is None], source)
        if decimal == ",":
            parsed = {name: _plain_column(cells, decimal) for name, cells in given.items()}
    columns, strays = [], {}
    for name, values in parsed.items():
        if values is None:
            # Survey columns hold few distinct cells, so each is parsed once.
            codes, distinct = given[name].factorize()
            cells = [str(cell) for cell in distinct.tolist()]
            known = words or {}
            numbers = [known.get(fold(cell), parse_number(tidy(cell), decimal)) for cell in cells]
            if bad := [at for at, each in enumerate(numbers) if each is None or math.isinf(each)]:
                strays[name] = table.index[np.argmax(codes == bad[0])], cells[bad[0]]
            values = np.array([*numbers, np.nan], float)[codes]
        columns.append(values)
    if strays:
        name, (row, cell) = next(iter(strays.items()))
        way_out = _GROUPED_WAY_OUT if _GROUPED.fullmatch(fold(cell)) else way_out
        raise ValueError(
            f"{source} has text among the numbers of {listing(strays)}: row {row} has "
            f"{cell[:40]!r} under {name!r}. {way_out}"
        )
    return columns


def _shown_mark(columns: Mapping[str, Any], unread: list[str], source: str) -> str:
    """The decimal mark of some columns' strings. Those that a point leaves `unread` decide."""
    heads = {}
    for name, strings in columns.items():
        heads[name] = _head(strings)
        _refuse_grouped_digits(heads[name], source)
    if not unread:
        return "."
    for name in unread:  # Its only comma may be anywhere.
        heads[name] = _head(columns[name].filter(compute().match_substring(columns[name], ",")))
    return decimal_mark([tidy(cell) for head in heads.values() for cell in head], source)


def _head(strings: Any) -> list[str]:
    return list(strings[:_CELLS_TO_JUDGE].unique().to_pylist())


def _refuse_grouped_digits(cells: list[str], source: str) -> None:
    """In a column with 950 and 1.200, unlike one with 3 and 2.333, the point is in doubt."""
    dotted = []
    for cell in cells:
        if _MAYBE_THOUSANDS["."].fullmatch(cell):
            dotted.append(cell)
        elif "." in cell and _POINT.fullmatch(cell):
            return
    largest = max((float(cell) for cell in cells if cell.isdecimal()), default=0.0)
    if dotted and min(99.0, 3.0 * max(abs(float(cell)) for cell in dotted)) < largest < 1000.0:
        refuse_thousands(dotted, ".", source)


def _plain_column(cells: Any, decimal: str) -> Floats | None:
    if is_text(cells):
        return plain_numbers(strings_of(cells), decimal)
    return _if_finite(cells.to_numpy())


def plain_numbers(strings: Any, decimal: str) -> Floats | None:
    """A chunked array at once; None unless it holds only finite numbers and the usual gaps."""
    numbers, filled = np.empty(len(strings)), 0
    for chunk in filter(len, strings.chunks):
        share = numbers[filled : filled + len(chunk)]
        filled += len(chunk)
        if len(strings) >= _MANY_CELLS and _parse_quickly(chunk, decimal, share):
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
    """As `plain_numbers`, for one chunk."""
    is_gap = compute().is_in(strings, arrow().array(_USUAL_GAPS, arrow().string()))
    strings = compute().if_else(is_gap, arrow().scalar(None, arrow().string()), strings)
    if decimal == ",":
        if compute().any(compute().match_substring(strings, ".")).as_py():
            return None
        strings = compute().replace_substring(strings, ",", ".")
    try:
        return _if_finite(np.asarray(strings.cast(arrow().float64())))
    except arrow().ArrowInvalid:
        return None


def tidy(cell: str) -> str:
    """A cell as `decimal_mark` and `parse_number` take it."""
    cell = cell.strip().lower().replace("\N{MINUS SIGN}", "-")
    return _TRUTH.get(cell, cell)


def decimal_mark(cells: list[str], source: str) -> str:
    """The mark that most of the numbers use, if they leave no doubt."""
    commas = [cell for cell in cells if "," in cell and _COMMA.fullmatch(cell)]
    refuse_thousands(commas, ",", source)
    points = sum("." in cell and bool(_POINT.fullmatch(cell)) for cell in cells) if commas else 0
    return "," if len(commas) > points else "."


def refuse_thousands(marked: Collection[str], mark: str, source: str) -> None:
    """Stop if the mark could separate thousands in every number that has it."""
    if marked and all(map(_MAYBE_THOUSANDS[mark].fullmatch, marked)):
        raise ValueError(
            f"In {source}, the {mark!r} in {min(marked)!r} could mark decimals or thousands. Give "
            f"--decimal {mark!r} or save the file without thousands separators."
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
