"""A text file that may have no header, as a rectangle of cells."""

import csv
import io
import itertools
import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin._core.errors import import_extra
from netkin._core.limits import check_limit
from netkin.io.delimited import read_text, split_rows
from netkin.io.numbers import decimal_mark, parse_number, tidy
from netkin.kernels._types import Floats, Integers

MAX_CELLS = 50_000_000
_SAMPLE_ROWS = 50
_COMMENT = re.compile(r"^[#%]([#% \t].*)?$", re.MULTILINE)  # Neither #N/A nor a #hashtag.
_COMMA_DECIMAL = re.compile(r'"?[+-]?\d*,\d+([eE][+-]?\d+)?"?')
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
_INFINITE = re.compile(r"[+-]?inf(inity)?")


@dataclass(frozen=True)
class Grid:
    """Cells of text without surrounding spaces, and where they stand in the file."""

    path: Path
    cells: NDArray[Any]
    rows: Integers
    columns: Integers

    def part(self, rows: Any, columns: Any) -> "Grid":
        """Some of the rows and columns."""
        cells = self.cells[rows][:, columns]
        return replace(self, cells=cells, rows=self.rows[rows], columns=self.columns[columns])

    def place(self, row: int | np.intp, column: int | np.intp) -> str:
        """Name a cell for a message."""
        return f"row {self.rows[row]}, column {self.columns[column]} of {self.path}"

    def numbers(self, decimal: str | None) -> Floats:
        """The cells as numbers, with NaN for missing ones. `decimal` is as in `parse_numbers`."""
        values = None if decimal == "," else _plain_numbers(self.cells)
        if values is None:
            pandas = import_extra("pandas", "Reading files")
            codes, originals = pandas.factorize(self.cells.ravel())
            distinct = [tidy(cell) for cell in originals]
            mark = decimal or decimal_mark(distinct)
            parsed = [_number(cell, mark) for cell in distinct]
            if None in parsed:
                bad = parsed.index(None)
                place = self.place(*np.unravel_index(np.argmax(codes == bad), self.cells.shape))
                raise ValueError(f"A number is needed in {place}, not {originals[bad][:40]!r}.")
            values = np.array(parsed, np.float64)[codes].reshape(self.cells.shape)
        if decimal is None:
            self._refuse_thousands(values)
        return values

    def _refuse_thousands(self, values: Floats) -> None:
        """Streamline counts such as 87 and 5.168 are whole numbers in much of the world."""
        if ((np.abs(values) < 1.0) & (values != 0.0)).any() or (np.abs(values) >= 1000.0).any():
            return
        cells = set(self.cells[np.abs(values) > 1.0])
        dotted = {cell for cell in cells if "." in cell}
        if dotted and cells - dotted and all(map(_MAYBE_THOUSANDS.fullmatch, dotted)):
            raise ValueError(
                f"The point in {min(dotted)!r} in {self.path} could mark decimals or thousands. "
                "Give --decimal . or save the file without thousands separators."
            )


def _plain_numbers(cells: NDArray[Any]) -> Floats | None:
    try:
        return cells.astype(np.float64)
    except ValueError:
        return None


def _number(cell: str, decimal: str) -> float | None:
    return float(cell) if _INFINITE.fullmatch(cell) else parse_number(cell, decimal)


def as_value(cell: str) -> float | None:
    """A cell's number with either decimal mark; NaN if it is missing, None if it is text."""
    return _number(tidy(cell), "," if "," in cell else ".")


def is_number(cell: str) -> bool:
    """Whether a cell holds a finite number."""
    value = as_value(cell)
    return value is not None and math.isfinite(value)


def read_grid(path: Path, is_header: Callable[[list[str]], bool]) -> Grid:
    """Read a file without its titles, comments, and empty rows and columns.

    Whatever stands above a row that `is_header` is a title.
    """
    text = unicodedata.normalize("NFC", io.StringIO(read_text(path), newline=None).read())
    text = _COMMENT.sub("", text)
    separator = _separator(text)
    if separator == " ":
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    way_out = "Save it as .npy, or as one file for each subject."
    size = text.count("\n") + text.count(separator)
    check_limit(f"{path} has {{}} cells", size, MAX_CELLS, way_out)
    try:
        rows = [list(map(str.strip, row)) for row in split_rows(io.StringIO(text), separator)]
    except csv.Error as error:
        raise ValueError(f"{path} is not a table of text ({error}). Is a quote open?") from None
    numbers = [number for number, row in enumerate(rows, 1) if any(row)]
    rows = [row for row in rows if any(row)]
    start = _first_row(rows, is_header)
    rows, numbers = rows[start:], numbers[start:]
    if not rows:
        raise ValueError(f"{path} holds no matrix, edge list or table.")
    width = max(map(len, rows))
    check_limit(f"{path} has {{}} cells", len(rows) * width, MAX_CELLS, way_out)
    cells = np.array([row + [""] * (width - len(row)) for row in rows], object)
    used = np.flatnonzero((cells != "").any(axis=0))
    cells = cells[:, used]
    # R's write.table leaves out the header's cell above the row names.
    top = list(cells[0, :-1])
    if len(rows[0]) == used[-1] and (not any(map(is_number, top)) or top == list(cells[1:, 0])):
        cells[0] = ["", *top]
    return Grid(path, cells, np.array(numbers), used + 1)


def _separator(text: str) -> str:
    """The one that most rows have. A comma is none if it only ever marks decimals."""
    lines = itertools.islice(filter(None, map(str.strip, io.StringIO(text))), 4 * _SAMPLE_ROWS)
    # The last rows are the least likely to be titles.
    sample = [re.sub(r'"[^"]*"', "x", line[:10_000]) for line in lines]
    sample = sample[len(sample) // 2 :]
    for separator in "\t;|":
        if sum(separator in line for line in sample) > len(sample) / 2:
            return separator
    words = [line.split() for line in sample]
    commas = [word for row in words for word in row if "," in word]
    only_decimals = all(len(row) > 1 for row in words) and all(
        map(_COMMA_DECIMAL.fullmatch, commas)
    )
    return "," if commas and not only_decimals else " "


def _first_row(rows: list[list[str]], is_header: Callable[[list[str]], bool]) -> int:
    """A title starts with text, and does not span the table as a header does."""
    body = rows[len(rows) // 2 :][-_SAMPLE_ROWS:]
    full = max((sum(map(bool, row)) for row in body), default=0)
    longest = max(map(len, body), default=0)

    def is_title(row: list[str]) -> bool:
        filled = [cell for cell in row if cell]
        spans = max(2, full - 1) <= len(filled) <= longest + 1
        return not spans and as_value(filled[0]) is None

    start = sum(1 for _ in itertools.takewhile(is_title, rows))
    headers = (number for number, row in enumerate(rows[:_SAMPLE_ROWS]) if is_header(row))
    return next(headers, start)
