"""A text file or a sheet that may have no header, as a rectangle of cells."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin._core.errors import import_extra
from netkin._core.limits import check_limit
from netkin.io.text import files
from netkin.io.text.delimited import lines_of, separators, split_rows
from netkin.io.text.numbers import (
    as_value,
    decimal_mark,
    is_number,
    parse_weight,
    refuse_thousands,
    tidy,
)
from netkin.kernels._types import Floats, Integers

_SAMPLE_ROWS = 50
_COMMENT = re.compile(r"(?<![^\r\n])[#%]([#% \t][^\r\n]*)?(?![^\r\n])")  # Not #N/A or a #hashtag.
_SMALLER = "Save it as .npy, or as one file for each subject."

Row = Sequence[str]


@dataclass(frozen=True)
class Grid:
    """Cells of text without surrounding spaces, and where they stand in the file."""

    source: str
    cells: NDArray[Any]
    rows: Integers
    columns: Integers
    is_typed: bool  # Its numbers were saved as numbers, so a point marks decimals.

    def part(self, rows: Any, columns: Any) -> Grid:
        """Some of the rows and columns."""
        cells = self.cells[rows][:, columns]
        return replace(self, cells=cells, rows=self.rows[rows], columns=self.columns[columns])

    def place(self, row: int | np.intp, column: int | np.intp) -> str:
        """Name a cell for a message."""
        return f"row {self.rows[row]}, column {self.columns[column]} of {self.source}"

    def numbers(self, decimal: str | None) -> Floats:
        """The cells as numbers, with NaN for missing ones. `decimal` is as in `parse_numbers`."""
        values = None if decimal == "," else _plain_numbers(self.cells)
        if values is None:
            pandas = import_extra("pandas", "Reading files")
            codes, originals = pandas.factorize(self.cells.ravel())
            distinct = [tidy(cell) for cell in originals]
            mark = decimal or decimal_mark(distinct)
            parsed = [parse_weight(cell, mark) for cell in distinct]
            if None in parsed:
                bad = parsed.index(None)
                place = self.place(*np.unravel_index(np.argmax(codes == bad), self.cells.shape))
                raise ValueError(f"A number is needed in {place}, not {originals[bad][:40]!r}.")
            values = np.array(parsed, np.float64)[codes].reshape(self.cells.shape)
        if decimal is None and not self.is_typed:
            self._refuse_thousands(values)
        return values

    def _refuse_thousands(self, values: Floats) -> None:
        """Streamline counts such as 87 and 5.168 are whole numbers in much of the world."""
        if not _may_hide_thousands(values):
            return
        cells = set(self.cells[np.abs(values) > 1.0])
        dotted = {cell for cell in cells if "." in cell}
        if cells - dotted:
            refuse_thousands(dotted, ".")


def _may_hide_thousands(values: Floats) -> bool:
    sizes = np.abs(values)
    return bool((sizes > 1.0).any() and not ((sizes > 0) & (sizes < 1) | (sizes >= 1000)).any())


def _plain_numbers(cells: NDArray[Any]) -> Floats | None:
    try:
        return cells.astype(np.float64)
    except ValueError:
        return None


def bare_matrix(text: str) -> Floats | None:
    """A square of numbers that leaves nothing in doubt, without making an object of each cell.

    None for any other text, which needs a `Grid`.
    """
    text = text.strip("\r\n")
    n = text.count("\n") + 1
    if not 3 < n <= files.MAX_CELLS**0.5:  # Up to three columns could be an edge list's.
        return None
    lines = text.split("\n")
    separator = next((each for each in "\t;," if each in lines[0]), None)
    if len(lines[0].split(separator, n)) != n:
        return None
    try:
        values = np.loadtxt(lines, delimiter=separator, comments=None, ndmin=2)
    except ValueError:
        return None
    may_be_labels = (values[0, 2:] > values[0, 1:-1]).all()
    in_doubt = may_be_labels or ("." in text and _may_hide_thousands(values))
    return None if in_doubt or values.shape != (n, n) else values


def text_rows(text: str, path: Path) -> Sequence[Row]:
    """A text file's rows. A comment is an empty one."""
    text = unicodedata.normalize("NFC", text)
    if "#" in text or "%" in text:
        text = _COMMENT.sub("", text)
    content = text.encode()
    separator = separators(content)[0]
    # Runs of spaces are counted as the rows come.
    marks = text.count(separator) if separator != " " else 0
    check_limit(f"{path} has {{}} cells", text.count("\n") + marks, files.MAX_CELLS, _SMALLER)
    rows, size = [], 0
    for row in split_rows(lines_of(content), separator, str(path)):
        size += len(row) or 1
        if size > files.MAX_CELLS:
            check_limit(f"{path} has at least {{}} cells", size, files.MAX_CELLS, _SMALLER)
        rows.append(tuple(row))  # The garbage collector would go through lists again and again.
    return rows


def as_grid(
    rows: Sequence[Row], source: str, is_header: Callable[[Row], bool], is_typed: bool
) -> Grid:
    """The cells without titles, and without empty rows and columns.

    Whatever stands above a row that `is_header` is a title.
    """
    numbers = [number for number, row in enumerate(rows, 1) if any(map(str.strip, row))]
    rows = [rows[number - 1] for number in numbers]
    start = _first_row(rows, is_header)
    rows, numbers = rows[start:], numbers[start:]
    if not rows:
        raise ValueError(f"{source} holds no matrix, edge list or table.")
    lengths = np.fromiter(map(len, rows), np.int64)
    width = int(lengths.max())
    check_limit(f"{source} has {{}} cells", len(rows) * width, files.MAX_CELLS, _SMALLER)
    cells = np.full((len(rows), width), "", object)
    stripped = map(str.strip, itertools.chain.from_iterable(rows))
    cells[np.arange(width) < lengths[:, None]] = np.fromiter(stripped, object, lengths.sum())
    used = np.flatnonzero([any(column) for column in cells.T])
    cells = cells.take(used, axis=1)
    # R's write.table leaves out the header's cell above the row names.
    top = list(cells[0, :-1])
    if len(rows[0]) == used[-1] and (not any(map(is_number, top)) or top == list(cells[1:, 0])):
        cells[0] = ["", *top]
    return Grid(source, cells, np.array(numbers), used + 1, is_typed)


def _first_row(rows: Sequence[Row], is_header: Callable[[Row], bool]) -> int:
    """A title starts with text, and does not span the table as a header does."""
    body = rows[len(rows) // 2 :][-_SAMPLE_ROWS:]
    full = max((sum(map(bool, map(str.strip, row))) for row in body), default=0)
    longest = max(map(len, body), default=0)

    def is_title(row: Row) -> bool:
        filled = [cell for cell in row if cell.strip()]
        spans = max(2, full - 1) <= len(filled) <= longest + 1
        return not spans and as_value(filled[0]) is None

    start = sum(1 for _ in itertools.takewhile(is_title, rows))
    headers = (number for number, row in enumerate(rows[:_SAMPLE_ROWS]) if is_header(row))
    return next(headers, start)
