"""A text file or a sheet that may have no header, as a rectangle of cells."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netkin._core.limits import check_limit
from netkin.io.text import files
from netkin.io.text.numbers import (
    as_value,
    decimal_mark,
    is_number,
    parse_weight,
    refuse_thousands,
    tidy,
)
from netkin.io.text.rows import Rows
from netkin.io.text.strings import arrow, take, to_numpy
from netkin.kernels._types import Floats, Integers

_SAMPLE_ROWS = 50
_WIDEST_LIST = 200  # A wider edge list gets no help with its titles.
TOO_MANY_CELLS = "Save it as .npy, or as one file for each subject."

Row = Sequence[str]


@dataclass(frozen=True)
class Grid:
    """Cells of text without surrounding spaces, and where they stand in the file.

    Index it as an array to get Python's strings, which is slow for all cells.
    """

    source: str
    strings: Any  # An Arrow array.
    places: Integers  # Of each cell in `strings`.
    rows: Integers
    columns: Integers
    is_typed: bool  # Its numbers were saved as numbers, so a point marks decimals.

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of rows and of columns."""
        return self.places.shape

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, index: Any) -> Any:
        places = self.places[index]
        return np.array(take(self.strings, places).to_pylist(), object).reshape(places.shape)[()]

    def diagonal(self) -> list[str]:
        """The cells from the first corner on."""
        return list(self[np.diag_indices(min(self.shape))])

    def part(self, rows: Any, columns: Any) -> Grid:
        """Some of the rows and columns."""
        places = self.places[rows][:, columns]
        return replace(self, places=places, rows=self.rows[rows], columns=self.columns[columns])

    def distinct(self) -> tuple[list[str], Integers]:
        """The distinct cells in order of appearance, and each cell's position among them."""
        encoded = take(self.strings, self.places).dictionary_encode()
        return encoded.dictionary.to_pylist(), to_numpy(encoded.indices).reshape(self.shape)

    def place(self, row: int | np.intp, column: int | np.intp) -> str:
        """Name a cell for a message."""
        return f"row {self.rows[row]}, column {self.columns[column]} of {self.source}"

    def numbers(self, decimal: str | None) -> Floats:
        """The cells as numbers, with NaN for missing ones. `decimal` is as in `parse_numbers`."""
        values = None if decimal == "," else self._plain_numbers()
        if values is None:
            originals, codes = self.distinct()
            distinct = [tidy(cell) for cell in originals]
            mark = decimal or decimal_mark(distinct, self.source)
            parsed = [parse_weight(cell, mark) for cell in distinct]
            if None in parsed:
                bad = parsed.index(None)
                place = self.place(*np.argwhere(codes == bad)[0])
                raise ValueError(f"A number is needed in {place}, not {originals[bad][:40]!r}.")
            values = np.array(parsed, np.float64)[codes]
        if decimal is None and not self.is_typed:
            self._refuse_thousands(values)
        return values

    def _plain_numbers(self) -> Floats | None:
        try:
            values = take(self.strings, self.places).cast(arrow().float64())
        except arrow().ArrowInvalid:
            return None
        return to_numpy(values).reshape(self.shape)

    def _refuse_thousands(self, values: Floats) -> None:
        """Streamline counts such as 87 and 5.168 are whole numbers in much of the world."""
        if not may_hide_thousands(values):
            return
        cells = set(self[np.abs(values) > 1.0])
        dotted = {cell for cell in cells if "." in cell}
        if cells - dotted:
            refuse_thousands(dotted, ".", self.source)


def may_hide_thousands(values: Floats) -> bool:
    """Whether these could all be counts whose point separates thousands."""
    for sizes in map(np.abs, (values[0], values)):  # The first row mostly settles it.
        if ((sizes > 0) & (sizes < 1) | (sizes >= 1000)).any():
            return False
    return bool((sizes > 1.0).any())


def as_grid(rows: Rows, source: str, is_header: Callable[[Row], bool], is_typed: bool) -> Grid:
    """The cells without titles, and without empty rows and columns.

    Whatever stands above a row that `is_header` is a title.
    """
    kept = np.flatnonzero(rows.filled_beyond(0))
    kept = kept[_first_row(rows, kept, is_header) :]
    if not len(kept):
        raise ValueError(f"{source} holds no matrix, edge list or table.")
    width = int(rows.lengths[kept].max())
    check_limit(f"{source} has {{}} cells", len(kept) * width, files.MAX_CELLS, TOO_MANY_CELLS)
    places = rows.places(kept[:, None], np.arange(width))
    used = np.flatnonzero(rows.is_filled[places].any(axis=0))
    places = places if len(used) == width else places[:, used]
    grid = Grid(source, rows.strings, places, kept + 1, used + 1, is_typed)
    # R's write.table leaves out the header's cell above the row names.
    if rows.lengths[kept[0]] == used[-1]:
        top = list(grid[0, :-1])
        if not any(map(is_number, top)) or top == list(grid[1:, 0]):
            places[0] = np.roll(places[0], 1)
    return grid


def _first_row(rows: Rows, kept: Integers, is_header: Callable[[Row], bool]) -> int:
    """Among the `kept` rows. A title starts with text, and does not span the table."""
    body = kept[len(kept) // 2 :][-_SAMPLE_ROWS:]
    starts, lengths = rows.starts[body].tolist(), rows.lengths[body].tolist()
    filled = [rows.is_filled[at : at + n] for at, n in zip(starts, lengths, strict=True)]
    full, longest = max(map(np.count_nonzero, filled), default=0), max(lengths, default=0)

    def is_title(row: int) -> bool:
        cells = list(filter(None, rows[row]))
        spans = max(2, full - 1) <= len(cells) <= longest + 1
        return not spans and as_value(cells[0]) is None

    for number, row in enumerate(kept[:_SAMPLE_ROWS]):
        if rows.lengths[row] < _WIDEST_LIST and is_header(rows[row]):
            return number
    return sum(1 for _ in itertools.takewhile(is_title, kept))
