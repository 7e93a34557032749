"""The Frobenius distance dF between two networks, and the similarity sF."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import inlined, kernel, reduction, step
from netkin.kernels._types import Floats, Integers

_ONE_TO_ROUNDING = 1e-6  # Wide enough for matrices that were once float32.
_PAIRS_AT_A_TIME = 1024  # Their sums stay in the first-level cache.


@kernel
def distance(a: NDArray[Any], b: NDArray[Any]) -> float:
    """Return dF between two `(p, p)` networks, as `netkin.distance` does.

    A NaN or infinite weight gives NaN. Shapes that differ raise `ValueError`.
    """
    p = len(a)
    if p < 2 or a.shape != (p, p) or b.shape != (p, p):
        raise ValueError("a and b must be square, of the same size, with at least 2 nodes")
    if a.flags.c_contiguous and b.flags.c_contiguous and _diagonals_count(a[0, 0], b[0, 0]):
        # For small networks, `ravel` would take longer than the sum.
        return _as_distance(_squared_difference(a.flat, b.flat), p)
    if a.flags.f_contiguous and b.flags.f_contiguous:  # Transposing both spares two copies.
        return _distance(a.T.ravel(), b.T.ravel(), p)
    return _distance(a.ravel(), b.ravel(), p)


@kernel
def similarity(a: NDArray[Any], b: NDArray[Any]) -> float:
    """Return sF = 1 / (1 + dF) between two `(p, p)` networks; see `distance`."""
    return 1.0 / (1.0 + distance(a, b))


@kernel
def paired_distances(
    a: NDArray[Any], in_a: Integers, b: NDArray[Any], in_b: Integers, p: int, out: Floats
) -> None:
    """Set `out[k]` to dF between rows `a[in_a[k]]` and `b[in_b[k]]`, which are flat networks."""
    _fill_distances(a, in_a, b, in_b, p, out)


@step
def _fill_distances(
    a: NDArray[Any], in_a: Integers, b: NDArray[Any], in_b: Integers, p: int, out: Floats
) -> None:
    for k in range(len(out)):  # In a step, taking a row counts no reference.
        out[k] = _distance(a[in_a[k]], b[in_b[k]], p)


@kernel
def woven_distances(a: NDArray[Any], b: NDArray[Any], start: int, out: Floats) -> None:
    """`paired_distances` from `start` on for two Fortran-ordered stacks, given transposed."""
    p = len(a)
    for first in range(0, len(out), _PAIRS_AT_A_TIME):
        totals, at = out[first : first + _PAIRS_AT_A_TIME], start + first
        totals[:] = 0.0
        for i in range(p):
            for j in range(p):
                if i != j:
                    _add_squared_differences(a[i, j, at:], b[i, j, at:], totals)
        _add_diagonals(a.reshape(p * p, -1)[:: p + 1], b.reshape(p * p, -1)[:: p + 1], at, totals)


@inlined
def _add_squared_differences(a: NDArray[Any], b: NDArray[Any], totals: Floats) -> None:
    for k in range(len(totals)):
        totals[k] += (np.float64(a[k]) - np.float64(b[k])) ** 2


@step
def _add_diagonals(a: NDArray[Any], b: NDArray[Any], at: int, totals: Floats) -> None:
    for k in range(len(totals)):
        totals[k] = _as_distance(totals[k] + _squared_loops(a[:, at + k], b[:, at + k]), len(a))


@inlined
def diagonal_counts(diagonal: NDArray[Any]) -> bool:
    """All ones, or nothing finite, is how a file marks "no self-loops". The rest is data."""
    all_ones = none_finite = True
    for i in range(len(diagonal)):
        value = np.float64(diagonal[i])
        all_ones = all_ones and bool(abs(value - 1.0) <= _ONE_TO_ROUNDING)
        none_finite = none_finite and not math.isfinite(value)
        if not (all_ones or none_finite):
            return True
    return False


@inlined
def _diagonals_count(first_of_a: float, first_of_b: float) -> bool:
    """Whether the first entries alone show that both diagonals count."""
    return _is_no_mark(first_of_a) and _is_no_mark(first_of_b)


@inlined
def _is_no_mark(loop: float) -> bool:
    return math.isfinite(loop) and bool(abs(np.float64(loop) - 1.0) > _ONE_TO_ROUNDING)


@inlined
def _distance(a: NDArray[Any], b: NDArray[Any], p: int) -> float:
    if _diagonals_count(a[0], b[0]):
        return _as_distance(_squared_difference(a, b), p)
    total = _squared_loops(a[:: p + 1], b[:: p + 1])
    for at in range(1, p * p, p + 1):
        total += _squared_difference(a[at : at + p], b[at : at + p])
    return _as_distance(total, p)


@inlined
def _squared_loops(a: NDArray[Any], b: NDArray[Any]) -> float:
    a_counts, b_counts, total = diagonal_counts(a), diagonal_counts(b), 0.0
    for i in range(len(a)):
        loop_a = np.float64(a[i]) if a_counts else 0.0
        loop_b = np.float64(b[i]) if b_counts else 0.0
        total += (loop_a - loop_b) * (loop_a - loop_b)
    return total


@inlined
def _as_distance(squares: float, p: int) -> float:
    # An infinite distance would pass for a similarity of 0.
    return math.sqrt(squares * 2.0 / p) if squares < math.inf else math.nan


@reduction
def _squared_difference(a: Any, b: Any) -> float:
    total = 0.0
    for k in range(len(a)):
        difference = float(np.float64(a[k]) - np.float64(b[k]))
        total += difference * difference
    return total
