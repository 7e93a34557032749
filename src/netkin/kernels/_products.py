"""Sums of cross-products over chosen rows of a table, in float32 or float64.

A table's rows are padded to whole vectors, and to a multiple of `COLUMN_MULTIPLE`.
"""

import math

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import step
from netkin.kernels._simd import VECTOR_BYTES, broadcast, load, splat, store
from netkin.kernels._types import Flags, Floats, Vector, Vectors

COLUMN_MULTIPLE = 8  # A tile has this many sums.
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
    for at in range(sums.size * sums.itemsize // VECTOR_BYTES):
        store(sums, at, splat(sums, 0.0))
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
    """Add to the lower triangle of cross-products, in tiles of eight columns by one vector."""
    lanes, width = VECTOR_BYTES // values.itemsize, values.shape[1]
    per_row = width // lanes
    for i in range(0, n_columns, COLUMN_MULTIPLE):
        for vector in range(-(-min(i + COLUMN_MULTIPLE, n_columns) // lanes)):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = splat(products, 0.0)
            for k in range(len(rows)):
                x, at = load(values, rows[k] * per_row + vector), rows[k] * width + i
                s0, s1 = s0 + x * broadcast(values, at), s1 + x * broadcast(values, at + 1)
                s2, s3 = s2 + x * broadcast(values, at + 2), s3 + x * broadcast(values, at + 3)
                s4, s5 = s4 + x * broadcast(values, at + 4), s5 + x * broadcast(values, at + 5)
                s6, s7 = s6 + x * broadcast(values, at + 6), s7 + x * broadcast(values, at + 7)
            _add_down(products, i * per_row + vector, per_row, (s0, s1, s2, s3, s4, s5, s6, s7))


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
