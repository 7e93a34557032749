"""All cells of a text file or a sheet, row by row."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin.io.text.delimited import lines_of, split_rows
from netkin.io.text.strings import arrow, compute, cut, from_numpy, take, to_numpy
from netkin.kernels._types import Integers

type Batch = Any  # An Arrow array with a list of trimmed strings for each row.

_BATCH_BYTES = 2**20
_BATCH_ROWS = 1000
_LINE_END = re.compile(rb"\r\n?|\n|\Z")


class Rows:
    """Rows of cells without surrounding spaces. They may differ in length.

    Attributes
    ----------
    strings
        An Arrow array of all cells, and then an empty one that stands for those a row lacks.
    is_filled
        For each of `strings`, whether it is not empty.
    starts, lengths
        Where each row's cells are in `strings`.
    """

    def __init__(self, batches: Iterable[Batch]) -> None:
        batches = list(batches)
        self.strings = arrow().concat_arrays([*(x.values for x in batches), cut(b"", [0, 0])])
        self.is_filled = to_numpy(compute().binary_length(self.strings)) > 0
        lengths = [np.diff(to_numpy(batch.offsets)) for batch in batches]
        self.lengths = np.concatenate([*lengths, np.empty(0, np.int64)])
        self.starts = np.cumsum(self.lengths) - self.lengths

    def __getitem__(self, row: int) -> list[str]:
        cells: list[str] = self.strings.slice(self.starts[row], self.lengths[row]).to_pylist()
        return cells

    def filled_beyond(self, column: int) -> NDArray[np.bool]:
        """Whether each row has a cell that is not empty, from this column on."""
        lengths = np.maximum(self.lengths - column, 0)
        ends = self.starts + self.lengths
        # Every second stretch between these bounds is wanted. An empty one gives a stray value.
        bounds = np.stack([ends - lengths, ends], axis=1).ravel()
        return np.where(lengths > 0, np.logical_or.reduceat(self.is_filled, bounds)[::2], False)

    def places(self, rows: Integers, columns: Integers) -> Integers:
        """Where the cells of these rows and columns are in `strings`. The two are broadcast."""
        places: Integers = self.starts[rows] + columns
        places[columns >= self.lengths[rows]] = len(self.strings) - 1
        return places

    def column(self, rows: Integers, column: int) -> Any:
        """One column's cells in these rows, as Arrow strings."""
        return take(self.strings, self.places(rows, np.array(column)))


def as_batches(rows: Iterable[Sequence[str]]) -> Iterator[Batch]:
    """Rows of Python's strings, a few at a time."""
    for some in itertools.batched(rows, _BATCH_ROWS, strict=False):
        batch = arrow().array(some, arrow().list_(arrow().string()))
        yield _with_cells(batch, compute().utf8_trim_whitespace(batch.values))


def split_batches(content: bytes, separator: str, source: str) -> Iterator[Batch]:
    """The rows of UTF-8 text, a few at a time. Empty rows are included."""
    start = done = 0
    while start < len(content):
        stop = next(_LINE_END.finditer(content, start + _BATCH_BYTES)).end()
        if (batch := _split_at_all_separators(content[start:stop], separator)) is None:
            rows = split_rows(lines_of(content), separator, source)
            yield from as_batches(itertools.islice(rows, done, None))
            return
        yield batch
        start, done = stop, done + len(batch)


def _split_at_all_separators(text: bytes, separator: str) -> Batch | None:
    """None if that may be wrong, because a quote does more than to enclose one of the pieces."""
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    batch = _split_at_spaces(text) if separator == " " else _split_at(text, separator)
    if b'"' not in text:
        return batch
    cells = batch.values
    enclosed = compute().and_(compute().starts_with(cells, '"'), compute().ends_with(cells, '"'))
    sizes = to_numpy(compute().binary_length(cells.filter(enclosed)))
    if 2 * len(sizes) != text.count(b'"') or (sizes < 2).any():
        return None
    return _with_cells(batch, compute().utf8_trim_whitespace(compute().ascii_trim(cells, '"')))


def _split_at_spaces(text: bytes) -> Batch:
    return compute().utf8_split_whitespace(_split_at(text, "\n").values)


def _split_at(text: bytes, separator: str) -> Batch:
    """At every separator and line feed. Arrow's `split_pattern` takes longer."""
    codes = np.frombuffer(bytearray(text if text.endswith(b"\n") else text + b"\n"), np.uint8)
    ends = np.flatnonzero((codes == ord(separator)) | (codes == ord("\n")))
    row_ends = np.flatnonzero(codes[ends] == ord("\n"))
    codes[ends] = ord(" ")  # So each separator is trimmed off its cell.
    trim = compute().ascii_trim_whitespace if text.isascii() else compute().utf8_trim_whitespace
    cells = trim(cut(codes, np.append(0, ends + 1)))
    return arrow().ListArray.from_arrays(from_numpy(np.append(0, row_ends + 1)), cells)


def _with_cells(batch: Batch, cells: Any) -> Batch:
    return arrow().ListArray.from_arrays(batch.offsets, cells)
