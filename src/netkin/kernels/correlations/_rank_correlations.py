"""Spearman correlations of chosen rows of a table, ranked again among those rows.

Column j holds each answer's place among its `n_levels[j]` distinct values, so counting
replaces sorting. Ties get their mid-rank.
"""

import math

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._buffers import fill_zeros, new_vectors
from netkin.kernels._jit import allocator, kernel, reduction, step
from netkin.kernels._products import ROWS_AT_A_TIME, add_products, scale_products
from netkin.kernels._simd import VECTOR_BYTES
from netkin.kernels._types import Flags, Floats, Integers, Vectors
from netkin.kernels.correlations._row_correlations import FEWEST_SHARED_ROWS

type Codes = NDArray[np.uint32]


@kernel
def rank_correlations(
    values: Floats, n_levels: Integers, rows: Codes, corrs: Floats, stop: Flags
) -> None:
    """Fill `corrs[k]` from the complete rows `rows[k]`; NaN for a constant column."""
    p, n = len(n_levels), rows.shape[1]
    starts, codes = _numbered_levels(values, n_levels)
    counts, ranks = np.empty(starts[p], np.uint32), np.empty(starts[p])
    lines, tile, products, in_tile = new_tile(values, 0)

    for k in range(len(rows)):
        if stop[0]:
            return
        fill_zeros(lines)
        _count_levels(codes, rows[k], counts)
        for j in range(p):
            _centred_ranks(counts[starts[j] : starts[j + 1]], n, ranks[starts[j] :])
        for start in range(0, n, ROWS_AT_A_TIME):
            some = rows[k, start : start + ROWS_AT_A_TIME]
            for at in range(len(some)):
                source, target = codes[some[at]], tile[at]
                for j in range(p):
                    target[j] = ranks[source[j]]
            add_products(tile, in_tile[: len(some)], p, products)
        scale_products(products, corrs[k])


@kernel
def pairwise_rank_correlations(
    values: Floats, n_levels: Integers, rows: Codes, corrs: Floats, stop: Flags
) -> None:
    """The same with gaps: each pair is ranked among the rows that have both, as R does."""
    p, n = len(n_levels), rows.shape[1]
    starts, codes = _numbered_levels(values, n_levels)
    counts, renumbered = np.empty(starts[p], np.uint32), np.empty(starts[p], np.uint32)
    columns, gaps = np.empty((p, n), np.uint32), np.empty((p, n + 1), np.uint32)
    tallies, left = np.empty((p, n + 1), np.uint32), np.empty(n + 1, np.uint32)
    n_gaps, n_found = np.empty(p, np.int64), np.empty(p, np.int64)
    ranks = np.zeros((2, n + 1))

    for k in range(len(rows)):
        _count_levels(codes, rows[k], counts)
        # Levels that these rows lack are left out, so that each pair has fewer to walk.
        for j in range(p):
            found = 0
            for level in range(starts[j], starts[j + 1] - 1):
                renumbered[level], tallies[j, found] = found, counts[level]
                found += counts[level] > 0
            renumbered[starts[j + 1] - 1] = n_found[j] = found
            tallies[j, found] = 0
        for at in range(n):
            source = codes[rows[k, at]]
            for j in range(p):
                columns[j, at] = renumbered[source[j]]
        for j in range(p):
            found = 0
            for at in range(n):
                gaps[j, np.uint64(found)] = at
                found += columns[j, at] == n_found[j]
            n_gaps[j] = found

        for i in range(p):
            if stop[0]:
                return
            corrs[k, i, i] = 1.0
            for j in range(i):
                spread, shared = 1.0, 0
                for side, (own, other) in enumerate(((i, j), (j, i))):
                    tally = left[: n_found[own] + 1]
                    shared = n - n_gaps[own]
                    shared -= _without(
                        tallies[own], columns[own], gaps[other, : n_gaps[other]], tally
                    )
                    spread *= _centred_ranks(tally, shared, ranks[side])
                total = _sum_rank_products(columns[i], columns[j], ranks[0], ranks[1])
                r = total / math.sqrt(spread) if shared >= FEWEST_SHARED_ROWS else np.nan
                corrs[k, i, j] = corrs[k, j, i] = r


@allocator
def new_tile(values: Vectors, n_spare: int) -> tuple[Vectors, Vectors, Vectors, Codes]:
    """Room to multiply ranks a tile at a time, in lines like the rows of `values`.

    Returns all lines, of which the first `n_spare` are the caller's; those of the tile; those of
    the products; and the tile's row numbers.
    """
    width, tile_end = values.shape[1], n_spare + ROWS_AT_A_TIME
    space = new_vectors((tile_end + width) * width * values.itemsize // VECTOR_BYTES, values.dtype)
    lines, in_tile = space.reshape((tile_end + width, width)), np.empty(ROWS_AT_A_TIME, np.uint32)
    for at in range(ROWS_AT_A_TIME):
        in_tile[at] = at
    return lines, lines[n_spare:tile_end], lines[tile_end:], in_tile


@allocator
def _numbered_levels(values: Floats, n_levels: Integers) -> tuple[Integers, Codes]:
    """Number all columns' levels in one sequence; each column's last one stands for a gap."""
    p = len(n_levels)
    starts, codes = np.zeros(p + 1, np.int64), np.empty((len(values), p), np.uint32)
    for j in range(p):
        starts[j + 1] = starts[j] + n_levels[j] + 1
    for row in range(len(values)):
        for j in range(p):
            x = values[row, j]
            codes[row, j] = starts[j] + int(x if x == x else n_levels[j])
    return starts, codes


@step
def _count_levels(codes: Codes, rows: Codes, counts: Codes) -> None:
    for level in range(len(counts)):
        counts[level] = 0
    for at in range(len(rows)):
        source = codes[rows[at]]
        for j in range(len(source)):
            counts[source[j]] += 1


@step
def _without(tally: Codes, column: Codes, dropped: Codes, left: Codes) -> int:
    """Copy a column's `tally` less some rows; return how many of those had an answer."""
    for level in range(len(left)):
        left[level] = tally[level]
    left[-1] = len(dropped)
    for at in range(len(dropped)):
        left[column[dropped[at]]] -= 1
    return int(left[-1])


@step
def _centred_ranks(counts: Codes, n: int, ranks: Floats) -> float:
    """Twice each level's mid-rank less the mean, 0 for a gap; returns the sum of squares."""
    below, squares = np.int64(0), 0.0
    for level in range(len(counts) - 1):
        count = np.int64(counts[level])
        rank = ranks[level] = float(2 * below + count - n)
        squares += count * rank * rank
        below += count
    ranks[len(counts) - 1] = 0.0
    return squares


@reduction
def _sum_rank_products(a: Codes, b: Codes, ranks_a: Floats, ranks_b: Floats) -> float:
    total = 0.0
    for at in range(len(a)):
        total += ranks_a[a[at]] * ranks_b[b[at]]
    return total
