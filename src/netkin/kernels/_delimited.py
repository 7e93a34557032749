"""Some columns of delimited text, cut out in one pass. Quotes follow Python's csv module."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import inlined, kernel
from netkin.kernels._types import Integers

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int32]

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
    rows = start = 0
    offsets[:, 0] = 0
    while start < len(text) and rows + 1 < offsets.shape[1]:
        count, end = _split_row(text, start, separator, width, ends)
        if end + 1 >= len(text) and not is_last:  # The row, or its CRLF, may go on.
            break
        if count == DOUBTFUL or (count > width and end - ends[width - 1] > count - width):
            return DOUBTFUL, start
        for k, position in enumerate(positions):
            filled = offsets[k, rows]
            if position < count:
                at = ends[position - 1] + 1 if position else start
                stop = ends[position]
                quoted = at < stop and text[at] == _QUOTE
                at += quoted
                while at < stop:
                    byte = text[np.uint64(at)]
                    at += 1
                    if quoted and byte == _QUOTE:
                        quoted = at < stop and text[at] == _QUOTE
                        if not quoted:
                            continue
                        at += 1
                    cells[k, np.uint64(filled)] = byte
                    filled += 1
            offsets[k, rows + 1] = filled
        rows += 1
        is_crlf = end + 1 < len(text) and text[end] == _RETURN and text[end + 1] == _LINE_FEED
        start = end + 1 + is_crlf
    return rows, start


@inlined
def _split_row(text: Bytes, start: int, separator: int, width: int, ends: Offsets) -> Any:
    """Note where each cell ends. Returns their number, or `DOUBTFUL`; and where the row ends."""
    at, count, size = np.uint64(start), np.uint64(0), np.uint64(len(text))
    while at < size:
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
