"""Some columns of delimited text, cut out in one pass. Quotes follow Python's csv module."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._bits import lowest_one
from netkin.kernels._bytes import COPIED, SEARCHED, Bytes, copy_block, find_byte
from netkin.kernels._jit import inlined, kernel, step
from netkin.kernels._types import Integers

type Offsets = NDArray[np.int32]

DOUBTFUL = -1
_LINE_FEED, _RETURN, _SPACE, _QUOTE = b'\n\r "'
_ONE = np.uint64(1)  # Unsigned indices spare the test for negative ones, which is half the work.


@kernel
def cut_columns(
    text: Bytes,
    is_last: bool,
    separator: int,
    width: int,
    positions: Integers,
    cells: Bytes,
    offsets: Offsets,
    ends: Offsets,
) -> tuple[int, int]:
    """Copy the cells at `positions` from the whole rows of a piece of text.

    Column k's cell in row r becomes `cells[k, offsets[k, r]:offsets[k, r + 1]]`; one that a short
    row lacks is empty. `ends` is a buffer longer than `text`. Returns the number of rows, or
    `DOUBTFUL` if one has more than `width` cells or a quote that may be stray; and the bytes used.
    """
    offsets[:, 0] = 0
    return _cut_rows(text, is_last, separator, width, positions, cells, offsets, ends)


@step
def _cut_rows(
    text: Bytes,
    is_last: bool,
    separator: int,
    width: int,
    positions: Integers,
    cells: Bytes,
    offsets: Offsets,
    ends: Offsets,
) -> tuple[int, int]:
    rows = start = 0
    while start < len(text) and rows + 1 < offsets.shape[1]:
        count, end = _split_row(text, start, separator, width, ends)
        if end + 1 >= len(text) and not is_last:  # The row, or its CRLF, may go on.
            break
        if count == DOUBTFUL or (count > width and end - ends[width - 1] > count - width):
            return DOUBTFUL, start
        _copy_row(text, start, ends[:count], positions, cells, offsets[:, rows:])
        rows += 1
        is_crlf = end + 1 < len(text) and text[end] == _RETURN and text[end + 1] == _LINE_FEED
        start = end + 1 + is_crlf
    return rows, start


@inlined
def _copy_row(
    text: Bytes, start: int, ends: Offsets, positions: Integers, cells: Bytes, offsets: Offsets
) -> None:
    """Append a row's cells at `offsets[:, 0]`, and note their ends in `offsets[:, 1]`."""
    for k in range(len(positions)):
        position, filled = np.uint64(positions[k]), np.int64(offsets[k, 0])
        if position < np.uint64(len(ends)):
            at, stop = ends[position - _ONE] + 1 if position else start, ends[position]
            # Copying too much is quicker than a loop whose length cannot be foreseen.
            if stop <= at + COPIED <= len(text) and text[np.uint64(at)] != _QUOTE:
                copy_block(text, at, cells[k], filled)
                filled += stop - at
            else:
                filled = _copy_unquoted(text[at:stop], cells[k], filled)
        offsets[k, 1] = filled


@inlined
def _copy_unquoted(cell: Bytes, target: Bytes, filled: np.int64) -> np.int64:
    """Append a cell without its quotes, among which a doubled one stands for itself."""
    quoted = len(cell) > 0 and cell[0] == _QUOTE
    at = int(quoted)
    while at < len(cell):
        byte = cell[np.uint64(at)]
        at += 1
        if quoted and byte == _QUOTE:
            quoted = at < len(cell) and cell[at] == _QUOTE
            if not quoted:
                continue
            at += 1
        target[np.uint64(filled)] = byte
        filled += 1
    return filled


@inlined
def _split_row(text: Bytes, start: int, separator: int, width: int, ends: Offsets) -> Any:
    """Note where each cell ends. Returns their number, or `DOUBTFUL`; and where the row ends."""
    at, count, size = np.uint64(start), np.uint64(0), np.uint64(len(text))
    while at < size:
        at, count = _split_plain_text(text, at, separator, ends, count)
        byte = text[at]
        if byte <= _QUOTE and byte != separator:
            if byte == _LINE_FEED or byte == _RETURN:  # noqa: SIM109
                break
            if byte == _QUOTE:
                first = ends[count - _ONE] + 1 if count else start
                while text[first] == _SPACE and first < np.int64(at):
                    first += 1
                if first == np.int64(at):
                    closed, swallows = _closing_quote(text, first, separator, width)
                    if swallows or (first > start and text[first - 1] == _SPACE):
                        return DOUBTFUL, closed
                    at = np.uint64(closed)
        ends[count] = at
        count += np.uint64(byte == separator)
        at += _ONE
    ends[count] = at
    return np.int64(count) + 1, np.int64(at)


@inlined
def _split_plain_text(
    text: Bytes, at: np.uint64, separator: int, ends: Offsets, count: np.uint64
) -> tuple[np.uint64, np.uint64]:
    """Go on in blocks up to a quote, a line break, or the text's last few bytes."""
    while np.int64(at) + SEARCHED < len(text):
        stops = (
            find_byte(text, at, _LINE_FEED)
            | find_byte(text, at, _RETURN)
            | find_byte(text, at, _QUOTE)
        )
        separators = find_byte(text, at, separator) & (stops - _ONE) & ~stops
        while separators:
            ends[count] = at + np.uint64(lowest_one(separators))
            separators &= separators - _ONE
            count += _ONE
        if stops:
            return at + np.uint64(lowest_one(stops)), count
        at += np.uint64(SEARCHED)
    return at, count


@inlined
def _closing_quote(text: Bytes, opening: int, separator: int, width: int) -> tuple[int, bool]:
    """Where it is, and whether the cell is unclosed or could hold a whole row."""
    separators = breaks = 0
    at = opening + 1
    while at < len(text):
        byte = text[at]
        if byte == _QUOTE:
            if at + 1 == len(text) or text[at + 1] != _QUOTE:
                return at, breaks > 0 and separators >= width - 1
            at += 1
        separators += byte == separator
        breaks += (byte == _LINE_FEED) | (byte == _RETURN)
        at += 1
    return len(text), True
