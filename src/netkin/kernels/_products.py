"""Sums of cross-products over chosen rows of a table, in float32 or float64.

A table's rows are padded to whole vectors.
"""

import math

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._buffers import fill_zeros
from netkin.kernels._jit import step
from netkin.kernels._simd import VECTOR_BYTES, broadcast, load, splat, store
from netkin.kernels._types import Flags, Floats, Vector, Vectors

_TILE_COLUMNS = 4  # No vector has fewer lanes, so a tile stays within the padding.
ROWS_AT_A_TIME = 128  # They stay in the first-level cache while all tiles use them.


@step
def sum_products(
    values: Vectors,
    splits: NDArray[np.uint32],
    first: int,
    last: int,
    n_columns: int,
    sums: Vectors,
    stop: Flags,
) -> None:
    """Sum each split's cross-products over its rows from position `first` to `last`.

    Splits list rows in memory order, so by advancing together they share the cache.
    """
    fill_zeros(sums)
    for start in range(first, last, ROWS_AT_A_TIME):
        if stop[0]:
            return
        end = min(start + ROWS_AT_A_TIME, last)
        for k in range(len(splits)):
            add_products(values, splits[k, start:end], n_columns, sums[k])


@step
def add_products(
    values: Vectors, rows: NDArray[np.uint32], n_columns: int, products: Vectors
) -> None:
    """Add to the lower triangle of cross-products, in tiles of four columns by two vectors.

    With eight columns by one vector, AVX2 runs out of registers.
    """
    lanes, width = VECTOR_BYTES // values.itemsize, values.shape[1]
    per_row = width // lanes
    for i in range(0, n_columns, _TILE_COLUMNS):
        last = (min(i + _TILE_COLUMNS, n_columns) - 1) // lanes
        for left in range(0, last + 1, 2):
            right = min(left + 1, last)  # An odd vector out is summed twice, and added once.
            s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = splat(products, 0.0)
            for k in range(len(rows)):
                line, at = rows[k] * per_row, rows[k] * width + i
                x, y = load(values, line + left), load(values, line + right)
                a, b = broadcast(values, at), broadcast(values, at + 1)
                s0, t0, s1, t1 = s0 + x * a, t0 + y * a, s1 + x * b, t1 + y * b
                a, b = broadcast(values, at + 2), broadcast(values, at + 3)
                s2, t2, s3, t3 = s2 + x * a, t2 + y * a, s3 + x * b, t3 + y * b
            _add_down(products, i * per_row + left, per_row, (s0, s1, s2, s3))
            if right > left:
                _add_down(products, i * per_row + right, per_row, (t0, t1, t2, t3))


@step
def _add_down(products: Vectors, at: int, stride: int, sums: tuple[Vector, ...]) -> None:
    for t in range(len(sums)):
        store(products, at + t * stride, load(products, at + t * stride) + sums[t])


@step
def scale_products(products: Vectors, corr: Floats) -> None:
    """The correlations of centred columns; NaN for a constant one."""
    for i in range(len(corr)):
        corr[i, i] = 1.0
        for j in range(i):
            squares = np.float64(products[i, i]) * products[j, j]
            corr[i, j] = corr[j, i] = products[i, j] / math.sqrt(squares)


@step
def all_equal(answers: Vectors, rows: NDArray[np.uint32], column: int) -> bool:
    """Whether these rows hold one answer in a column, gaps aside."""
    low, high = np.inf, -np.inf
    for k in range(len(rows)):
        answer = answers[rows[k], column]
        if answer == answer:
            low, high = min(low, answer), max(high, answer)
            if low < high:
                return False
    return True
