"""Covariance matrices of many subsets of one table's rows, by the method of the Four Russians.

Four rows have only 16 subsets. Their products are summed once for each of those, and every
subset of the table then adds one ready sum for four rows, with no multiplication.

A subset has one bit a row, as in `_splits`. A table has p roughly centred columns, one of ones,
which yields their sums and the count, and padding to whole vectors; it is float32 or float64.
"""

import numpy as np

from netkin.kernels._bits import lowest_one
from netkin.kernels._buffers import fill_zeros, new_vectors, row_start
from netkin.kernels._jit import inlined, kernel
from netkin.kernels._simd import VECTOR_BYTES, WIDE, broadcast, load, load_wide, store
from netkin.kernels._types import Flags, Floats, Vectors
from netkin.kernels.resampling._splits import WORD_ROWS, Subsets

_ROWS_PER_LOOKUP = 4
_CHOICES = 2**_ROWS_PER_LOOKUP
_LOOKUPS = WORD_ROWS // _ROWS_PER_LOOKUP  # Their sums, of one wide vector each, fill 32 KB.
_NO_VARIANCE = 1e-14


@kernel
def add_subset_products(
    values: Vectors, p: int, subsets: Subsets, sums: Floats, stop: Flags
) -> None:
    """Add each subset's cross-products to its row of `sums`, a packed lower triangle."""
    lanes = VECTOR_BYTES // values.itemsize
    n_tiles = -(-row_start(p + 1) // (WIDE * lanes))
    stride = (n_tiles + 1) * WIDE  # The spare tile takes what `_multiply` writes past the end.
    n_products, n_totals = WORD_ROWS * stride, n_tiles * len(subsets) * WIDE
    space = new_vectors(n_products + n_totals + _LOOKUPS * _CHOICES * WIDE, values.dtype)
    fill_zeros(space)
    products = space[:n_products].reshape(n_products * lanes)
    totals, ready = space[n_products : n_products + n_totals], space[n_products + n_totals :]

    for word in range(subsets.shape[1]):
        if stop[0]:
            return
        _multiply(values[word * WORD_ROWS : (word + 1) * WORD_ROWS], p + 1, products, stride)
        for tile in range(n_tiles):
            _sum_all_choices(products, tile, n_tiles + 1, ready)
            for k in range(len(subsets)):
                bits, at = subsets[k, word], tile * len(subsets) + k
                total = load_wide(totals, at)
                for lookup in range(_LOOKUPS):
                    choice = (bits >> lookup * _ROWS_PER_LOOKUP) & (_CHOICES - 1)
                    total = total + load_wide(ready, lookup * _CHOICES + choice)
                store(totals, at, total)

    by_tile = totals.reshape((n_tiles, len(subsets), WIDE * lanes))
    for tile in range(n_tiles):
        for k in range(len(subsets)):
            found, target = by_tile[tile, k], sums[k, tile * WIDE * lanes :]
            for at in range(min(WIDE * lanes, len(target))):
                target[at] += found[at]


@inlined
def _multiply(rows: Vectors, n_columns: int, triangles: Vectors, stride: int) -> None:
    """Pack each row's products. A line is written in whole vectors, and the next one trims it."""
    lanes, width = VECTOR_BYTES // rows.itemsize, rows.shape[1]
    per_row = width // lanes
    for i in range(n_columns):
        lines = triangles[row_start(i) :]
        for vector in range(i // lanes + 1):
            for row in range(len(rows)):
                line = load(rows, row * per_row + vector) * broadcast(rows, row * width + i)
                store(lines, row * stride + vector, line)


@inlined
def _sum_all_choices(products: Vectors, tile: int, stride: int, ready: Vectors) -> None:
    """Sum one tile of products over each subset of each four rows. The empty one stays 0."""
    for lookup in range(_LOOKUPS):
        first = lookup * _CHOICES
        for bit in range(_ROWS_PER_LOOKUP):
            added = load_wide(products, (lookup * _ROWS_PER_LOOKUP + bit) * stride + tile)
            for choice in range(1 << bit):
                store(ready, first + (1 << bit) + choice, load_wide(ready, first + choice) + added)


@kernel
def widen_ranges(answers: Vectors, subsets: Subsets, lows: Floats, highs: Floats) -> None:
    """Widen each subset's range in each column by its `answers`, until the column varies."""
    for k in range(len(subsets)):
        low, high, all_vary = lows[k], highs[k], False
        for word in range(subsets.shape[1]):
            left = np.uint64(subsets[k, word])
            while left and not all_vary:
                row, all_vary = answers[word * WORD_ROWS + lowest_one(left)], True
                for j in range(len(low)):
                    low[j], high[j] = min(low[j], row[j]), max(high[j], row[j])
                    all_vary &= low[j] < high[j]
                left &= left - np.uint64(1)
            if all_vary:
                break


@kernel
def centre_products(sums: Floats, varies: Flags, covs: Floats) -> None:
    """Fill `covs` with multiples of the covariance matrices.

    A column that does not vary, or only by rounding, is marked so and made uncorrelated.
    """
    p = covs.shape[1]
    for k in range(len(sums)):
        totals, cov = sums[k, row_start(p) :], covs[k]
        for i in range(p):
            line, mean = sums[k, row_start(i) :], totals[i] / totals[p]
            varies[k, i] &= line[i] - mean * totals[i] > _NO_VARIANCE * line[i]
            for j in range(i + 1):
                is_defined = varies[k, i] & varies[k, j]
                cov[i, j] = cov[j, i] = line[j] - mean * totals[j] if is_defined else i == j
