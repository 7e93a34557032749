"""Pearson correlations of chosen rows of a table, with pairwise deletion.

Products are summed with zeros in the gaps. Each pair's sums then lose what the rows with a
gap in the other column gave them, so the extra work grows only with the number of gaps.
"""

import math

import numpy as np

from netkin.kernels._buffers import vectors_in
from netkin.kernels._jit import allocator, kernel, step
from netkin.kernels._products import all_equal, sum_products
from netkin.kernels._simd import VECTOR_BYTES, load, splat, store, where
from netkin.kernels._types import Flags, Floats, Integers, Vectors
from netkin.kernels.resampling._splits import Rows

FEWEST_SHARED_ROWS = 3
_COUNT, _SUM, _SQUARES = range(3)


@kernel
def row_correlations(
    values: Vectors,
    answers: Vectors,
    starts: Integers,
    gaps: Rows,
    rows: Rows,
    corrs: Floats,
    stop: Flags,
) -> None:
    """Fill `corrs[k]` from the rows `rows[k]`; NaN where a pair has no correlation.

    `values` holds p roughly centred columns, one of ones, then padding. `answers` holds the
    columns before any rescaling by group, and tells which are constant. Column j has its gaps
    in the rows `gaps[starts[j]:starts[j + 1]]`.
    """
    (n, width), p, has_gaps = values.shape, corrs.shape[1], len(gaps) > 0
    sums = np.empty((len(rows), width, width), values.dtype)
    lost = np.zeros((p, 3, width), values.dtype)
    varies = np.empty(p, np.bool_)
    times, chosen = np.zeros(n, np.uint32), np.empty(n + 1, np.uint32)
    filled = _zeros_for_gaps(values) if has_gaps else values
    sum_products(filled, rows, 0, rows.shape[1], p + 1, sums, stop)

    for k in range(len(rows)):
        if has_gaps:
            for row in range(n):
                times[row] = 0
            for row in rows[k]:
                times[row] += 1
            for j in range(p):
                _sum_gap_rows(values, gaps[starts[j] : starts[j + 1]], times, chosen, lost[j])
        for j in range(p):
            varies[j] = not all_equal(answers, rows[k], j)
        _correlate(sums[k], lost, values, rows[k], varies, corrs[k])


@allocator
def _zeros_for_gaps(values: Vectors) -> Vectors:
    count = values.size * values.itemsize // VECTOR_BYTES
    raw = np.empty(values.size + VECTOR_BYTES, values.dtype)
    filled = vectors_in(raw, count).reshape(values.shape)
    for at in range(count):
        x = load(values, at)
        store(filled, at, where(x == x, x, 0.0))
    return filled


@step
def _sum_gap_rows(
    values: Vectors,
    gaps: Rows,
    times: Rows,
    chosen: Rows,
    lost: Vectors,
) -> None:
    """Count and sum all columns over the rows `gaps`, each as many `times` as it was drawn."""
    count = np.uint64(0)
    for at in range(len(gaps)):
        chosen[count] = gaps[at]
        count += np.uint64(times[gaps[at]] > 0)
    for vector in range(values.shape[1] * values.itemsize // VECTOR_BYTES):
        present = total = squares = splat(values, 0.0)
        for row in chosen[:count]:
            x, weight = load(values[row], vector), splat(values, times[row])
            present = present + where(x == x, weight, 0.0)
            x = where(x == x, x, 0.0)
            total, squares = total + weight * x, squares + weight * x * x
        store(lost[_COUNT], vector, present)
        store(lost[_SUM], vector, total)
        store(lost[_SQUARES], vector, squares)


@step
def _correlate(
    sums: Vectors, lost: Vectors, values: Vectors, rows: Rows, varies: Flags, corr: Floats
) -> None:
    # A variance that is less of its column's sum of squares has lost too many digits: to an
    # outlier in a row that the pair does not share, or to a mean far from 0.
    p, n, least_share = len(corr), len(rows), 1e-4 if values.itemsize == 8 else 1e-2
    for i in range(p):
        corr[i, i] = 1.0
        for j in range(i):
            shared = n - np.float64(lost[i, _COUNT, p]) - lost[j, _COUNT, i]
            x = np.float64(sums[p, i]) - lost[j, _SUM, i]
            y = np.float64(sums[p, j]) - lost[i, _SUM, j]
            mean_x, mean_y = x / shared, y / shared
            xx = np.float64(sums[i, i]) - lost[j, _SQUARES, i] - x * mean_x
            yy = np.float64(sums[j, j]) - lost[i, _SQUARES, j] - y * mean_y
            if not (varies[i] and varies[j] and shared >= FEWEST_SHARED_ROWS):
                r = np.nan
            elif xx > least_share * sums[i, i] and yy > least_share * sums[j, j]:
                r = (sums[i, j] - x * mean_y) / (math.sqrt(xx) * math.sqrt(yy))
            else:
                r = pair_correlation(values, rows, i, j)
            corr[i, j] = corr[j, i] = r


@step
def pair_correlation(values: Vectors, rows: Rows, i: int, j: int) -> float:
    """Two columns' correlation in the rows that have both, or NaN. Slow, but exact to rounding."""
    n = mean_x = mean_y = xx = yy = xy = 0.0
    for row in rows:
        x, y = np.float64(values[row, i]), np.float64(values[row, j])
        if x == x and y == y:  # Welford's update keeps the sums centred.
            n += 1.0
            dx, dy, share = x - mean_x, y - mean_y, 1.0 / n
            mean_x, mean_y, kept = mean_x + share * dx, mean_y + share * dy, 1.0 - share
            xx, yy, xy = xx + kept * dx * dx, yy + kept * dy * dy, xy + kept * dx * dy
    is_defined = n >= FEWEST_SHARED_ROWS and xx > 0.0 and yy > 0.0
    return xy / (math.sqrt(xx) * math.sqrt(yy)) if is_defined else np.nan
