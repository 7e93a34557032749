"""Both groups' covariance matrices for each split of the pooled rows.

Only the first group's cross-products are summed, so it should be the smaller one. The
second group's are the pooled totals less those.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import kernel, step
from netkin.kernels._simd import LANES64, load, splat, store
from netkin.kernels._types import Flags, Floats, Vector, Vectors

COLUMN_MULTIPLE = 8  # `Pool.values` is padded to this; a tile has this many sums.
_ROWS_AT_A_TIME = 128  # They stay in the first-level cache while all tiles use them.
# Below this share of the pooled total, a difference has too few digits left.
_CANCELLED = 1e-5
_NO_VARIANCE = 1e-14


class Pool(NamedTuple):
    """The rows that are permuted."""

    values: Floats  # p centred columns, one of ones (which yields the sums), then padding
    answers: Floats  # the p columns as they were given
    totals: Floats  # values' cross-products


@kernel
def split_covariances(
    pool: Pool,
    splits: NDArray[np.uint32],
    n_first: int,
    firsts: Floats,
    seconds: Floats,
    has_constant: Flags,
    stop: Flags,
) -> None:
    """Fill `firsts` and `seconds` with multiples of the groups' covariance matrices.

    A column whose answers are all the same within a group is made uncorrelated with the
    others there, and the split is marked in `has_constant`.
    """
    p, width = pool.answers.shape[1], pool.values.shape[1]
    sums = np.empty((len(splits), width, width))
    _sum_products(pool.values, splits, 0, n_first, p + 1, sums, stop)
    for k in range(len(splits)):
        first, second, products = splits[k, :n_first], splits[k, n_first:], sums[k]
        constant = _centre(products, pool.answers, first, firsts[k])

        cancelled = False
        for i in range(p + 1):
            for j in range(i + 1):
                products[i, j] = pool.totals[i, j] - products[i, j]
        for i in range(p):
            variation = products[i, i] - products[p, i] * products[p, i] / len(second)
            cancelled |= variation < _CANCELLED * pool.totals[i, i]
        if cancelled:  # An outlier or a rare answer, all in the first group.
            _sum_products(
                pool.values,
                splits[k : k + 1],
                n_first,
                splits.shape[1],
                p + 1,
                sums[k : k + 1],
                stop,
            )
        has_constant[k] = _centre(products, pool.answers, second, seconds[k]) or constant


@step
def _sum_products(
    values: Floats,
    splits: NDArray[np.uint32],
    first: int,
    last: int,
    n_columns: int,
    sums: Floats,
    stop: Flags,
) -> None:
    """Sum each split's cross-products over its rows from position `first` to `last`.

    Splits list rows in memory order, so by advancing together they share the cache.
    """
    for at in range(sums.size // LANES64):
        store(sums, at, splat(sums, 0.0))
    for start in range(first, last, _ROWS_AT_A_TIME):
        if stop[0]:
            return
        end = min(start + _ROWS_AT_A_TIME, last)
        for k in range(len(splits)):
            _add_products(values, splits[k, start:end], n_columns, sums[k])


@step
def _add_products(
    values: Floats, rows: NDArray[np.uint32], n_columns: int, products: Floats
) -> None:
    """Add to the lower triangle of cross-products, in tiles of eight columns by one vector."""
    per_row = values.shape[1] // LANES64
    for i in range(0, n_columns, COLUMN_MULTIPLE):
        for vector in range(-(-min(i + COLUMN_MULTIPLE, n_columns) // LANES64)):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = splat(products, 0.0)
            for k in range(len(rows)):
                across, x = load(values[rows[k]], vector), values[rows[k], i:]
                s0, s1 = s0 + across * x[0], s1 + across * x[1]
                s2, s3 = s2 + across * x[2], s3 + across * x[3]
                s4, s5 = s4 + across * x[4], s5 + across * x[5]
                s6, s7 = s6 + across * x[6], s7 + across * x[7]
            _add_down(products, i * per_row + vector, per_row, (s0, s1, s2, s3, s4, s5, s6, s7))


@step
def _add_down(products: Vectors, at: int, stride: int, sums: tuple[Vector, ...]) -> None:
    for t in range(len(sums)):
        store(products, at + t * stride, load(products, at + t * stride) + sums[t])


@step
def _centre(products: Floats, answers: Floats, rows: NDArray[np.uint32], cov: Floats) -> bool:
    """Write the centred cross-products; tell whether a column was constant."""
    p = len(cov)
    for i in range(p):
        mean = products[p, i] / len(rows)
        for j in range(i + 1):
            cov[i, j] = cov[j, i] = products[i, j] - mean * products[p, j]
    any_constant = False
    for i in range(p):
        if _all_equal(answers, rows, i) or not cov[i, i] > _NO_VARIANCE * products[i, i]:
            any_constant = True
            for j in range(p):
                cov[i, j] = cov[j, i] = 0.0
            cov[i, i] = 1.0
    return any_constant


@step
def _all_equal(answers: Floats, rows: NDArray[np.uint32], column: int) -> bool:
    k = 1
    while k < len(rows) and answers[rows[k], column] == answers[rows[0], column]:
        k += 1
    return k == len(rows)
