"""Cells of text as numbers, where that is easy to do exactly.

A whole number below 2**53 and a power of ten up to 1e22 are both exact floats. So their product
or quotient is the correctly rounded value (Clinger's fast path).
"""

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._bytes import Bytes
from netkin.kernels._jit import inlined, kernel, step
from netkin.kernels._types import Floats

_POWERS = np.array([float(10**power) for power in range(23)])
_LONGEST = 18  # Bytes, so that the digits cannot overflow.
_ZERO, _PLUS, _MINUS, _POINT, _SPACE, _SMALL_E, _N, _A = b"0+-. eNA"
_UNREAD = np.inf
# The value of a cell of one byte, or of none.
_SINGLES = np.full(256, _UNREAD)
_SINGLES[_ZERO : _ZERO + 10], _SINGLES[[_POINT, _SPACE]] = range(10), np.nan


@kernel
def parse_decimals(text: Bytes, offsets: NDArray[np.int32], mark: int, out: Floats) -> bool:
    """Set `out[k]` to the number in `text[offsets[k]:offsets[k + 1]]`, with this decimal mark.

    The gaps "", " ", "." and "NA" become NaN. Returns False at the first cell that is anything
    else than those or a short, plain number.
    """
    return len(text) > 0 and _parse_cells(text, offsets, mark, out)


@step
def _parse_cells(text: Bytes, offsets: NDArray[np.int32], mark: int, out: Floats) -> bool:
    for k in range(len(out)):
        start, stop = np.int64(offsets[k]), np.int64(offsets[k + 1])
        if stop - start <= 1:  # Most answers. Without a branch, as gaps come at random.
            byte = text[np.uint64(min(start, np.int64(len(text) - 1)))]
            out[k] = _SINGLES[np.uint64(_SPACE + (np.int64(byte) - _SPACE) * (stop - start))]
        else:
            out[k] = _parse(text, start, stop, mark)
        if out[k] == _UNREAD:
            return False
    return True


@inlined
def _parse(text: Bytes, start: np.int64, stop: np.int64, mark: int) -> float:
    if stop - start == 2 and text[start] == _N and text[start + 1] == _A:
        return np.nan
    if stop - start > _LONGEST:
        return _UNREAD
    sign, first = _read_sign(text, start)
    digits, end = _read_digits(text, first, stop, np.int64(0))
    n_digits, power = end - first, np.int64(0)
    if end < stop and text[np.uint64(end)] == mark:
        first = end + 1
        digits, end = _read_digits(text, first, stop, digits)
        n_digits, power = n_digits + end - first, first - end
    if end + 1 < stop and text[end] | 0x20 == _SMALL_E:  # That bit makes a letter small.
        exponent_sign, first = _read_sign(text, end + 1)
        exponent, end = _read_digits(text, first, stop, np.int64(0))
        if end == first:
            return _UNREAD
        power += exponent_sign * exponent
    if end < stop or not n_digits or digits > 2**53 or abs(power) >= len(_POWERS):
        return _UNREAD
    scale = _POWERS[np.uint64(abs(power))]
    return float(sign * (digits / scale if power < 0 else digits * scale))


@inlined
def _read_sign(text: Bytes, at: np.int64) -> tuple[int, np.int64]:
    byte = text[np.uint64(at)]
    return 1 - 2 * int(byte == _MINUS), at + int((byte == _MINUS) | (byte == _PLUS))


@inlined
def _read_digits(
    text: Bytes, at: np.int64, stop: np.int64, number: np.int64
) -> tuple[np.int64, np.int64]:
    """Append digits to a number; also returns where they end."""
    while at < stop and _ZERO <= text[np.uint64(at)] < _ZERO + 10:
        number = number * 10 + (text[np.uint64(at)] - _ZERO)
        at += 1
    return number, at
