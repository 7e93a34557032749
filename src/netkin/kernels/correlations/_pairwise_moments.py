"""Pearson correlations under pairwise deletion, in one pass over a whole table."""

import math

import numpy as np

from netkin.kernels._buffers import fill_zeros, new_vectors
from netkin.kernels._jit import kernel, step
from netkin.kernels._products import ROWS_AT_A_TIME
from netkin.kernels._simd import LANES64, broadcast, load, splat, store
from netkin.kernels._types import Floats
from netkin.kernels.correlations._row_correlations import FEWEST_SHARED_ROWS

_COUNT, _SUM, _SQUARES, _PRODUCTS = range(4)  # [i, j]: of column j, in the rows that have i too.
_KEPT_SHARE = 1e-3  # A variance that is less of its sum of squares has lost too many digits.
_TINY, _HUGE = 1e-200, 1e200


@kernel
def pairwise_correlations(values: Floats, corr: Floats) -> bool:
    """Fill `corr`, and tell whether every pair has a sound correlation."""
    n, p = values.shape
    origin = np.empty(p)  # Sums are taken about each column's first answer.
    for j in range(p):
        for row in range(n):
            origin[j] = values[row, j]
            if origin[j] == origin[j]:
                break
    per_row = -(-p // LANES64)
    space = new_vectors((2 * ROWS_AT_A_TIME + 4 * p) * per_row, np.float64)
    fill_zeros(space)
    lines = space.reshape((-1, per_row * LANES64))
    filled, answered = lines[:ROWS_AT_A_TIME], lines[ROWS_AT_A_TIME : 2 * ROWS_AT_A_TIME]
    sums = lines[2 * ROWS_AT_A_TIME :].reshape((4, p, per_row * LANES64))
    for start in range(0, n, ROWS_AT_A_TIME):
        _add_rows(values[start : start + ROWS_AT_A_TIME], origin, filled, answered, sums)
    for i in range(p):
        corr[i, i] = 1.0
        for j in range(i):
            shared, x, y = sums[_COUNT, i, j], sums[_SUM, j, i], sums[_SUM, i, j]
            spread = _spread(sums[_SQUARES, j, i], x, shared, origin[i])
            spread *= _spread(sums[_SQUARES, i, j], y, shared, origin[j])
            if not (shared >= FEWEST_SHARED_ROWS and spread > 0.0):
                return False
            r = (sums[_PRODUCTS, i, j] - x * y / shared) / spread
            corr[i, j] = corr[j, i] = max(-1.0, min(r, 1.0))
    return True


@step
def _add_rows(rows: Floats, origin: Floats, filled: Floats, answered: Floats, sums: Floats) -> None:
    p, width = sums.shape[1:]
    for row in range(len(rows)):
        for j in range(p):
            given = rows[row, j]
            filled[row, j] = given - origin[j] if given == given else 0.0
            answered[row, j] = given == given
    per_row = width // LANES64
    for i in range(p):
        for vector in range(per_row):
            count = total = squares = products = splat(sums, 0.0)
            for row in range(len(rows)):
                at, own = row * per_row + vector, row * width + i
                y, weight = load(filled, at), broadcast(answered, own)
                count, total = count + weight * load(answered, at), total + weight * y
                squares, products = squares + weight * y * y, products + broadcast(filled, own) * y
            for kind, part in enumerate((count, total, squares, products)):
                at = (kind * p + i) * per_row + vector
                store(sums, at, load(sums, at) + part)


@step
def _spread(squares: float, total: float, count: float, origin: float) -> float:
    """The root of the centred sum of squares, or 0 if rounding may have spoiled it."""
    centred = squares - total * total / count
    floor = max(_KEPT_SHARE * squares, count * (1e-12 * origin) ** 2, _TINY)
    return math.sqrt(centred) if floor < centred < _HUGE else 0.0
