"""Spearman correlations of rating scales without gaps, in float32 or float64.

With few levels, comparing whole rows with each level beats looking up each answer. The columns
hold 0, 1 and so on. A wide vector spans several rows, so what it meets is repeated `WIDE` times.
"""

from netkin.kernels._buffers import fill_zeros
from netkin.kernels._jit import kernel, step
from netkin.kernels._products import ROWS_AT_A_TIME, add_products, scale_products
from netkin.kernels._simd import VECTOR_BYTES, WIDE, load, load_wide, splat, store, where
from netkin.kernels._types import Flags, Floats, Vectors
from netkin.kernels.correlations._rank_correlations import new_tile
from netkin.kernels.resampling._splits import Rows


@kernel
def scale_rank_correlations(
    values: Vectors, n_levels: int, rows: Rows, corrs: Floats, stop: Flags
) -> None:
    """Like `rank_correlations`, for columns of at most `n_levels` levels."""
    width, p, n = values.shape[1], corrs.shape[1], rows.shape[1]
    lines, tile, products, in_tile = new_tile(values, (n_levels + 1) * WIDE)
    by_level = lines[: (n_levels + 1) * WIDE].reshape((n_levels + 1, WIDE, width))

    for k in range(len(rows)):
        if stop[0]:
            return
        fill_zeros(lines)
        for start in range(0, n, ROWS_AT_A_TIME):
            _gather(values, rows[k, start : start + ROWS_AT_A_TIME], tile)
            _count_reaching(tile, by_level)
        _counts_to_ranks(by_level, p, n)
        for start in range(0, n, ROWS_AT_A_TIME):
            _gather(values, rows[k, start : start + ROWS_AT_A_TIME], tile)
            _replace_by_ranks(tile, by_level)
            add_products(tile, in_tile[: n - start], p, products)
        scale_products(products, corrs[k])


@step
def _gather(values: Vectors, rows: Rows, tile: Vectors) -> None:
    """Copy some rows, and fill up with the lowest level, which is never counted."""
    per_row = values.shape[1] * values.itemsize // VECTOR_BYTES
    for vector in range(per_row):
        for at in range(len(rows)):
            store(tile, at * per_row + vector, load(values, rows[at] * per_row + vector))
    for at in range(len(rows) * per_row, ROWS_AT_A_TIME * per_row):
        store(tile, at, splat(tile, 0.0))


@step
def _count_reaching(tile: Vectors, counts: Vectors) -> None:
    """Add to each level above the lowest the number of answers that are at least as high."""
    per_row = tile.shape[1] * tile.itemsize // VECTOR_BYTES
    for level in range(1, len(counts) - 1):
        for vector in range(per_row):
            count = load_wide(counts, level * per_row + vector)
            for part in range(ROWS_AT_A_TIME // WIDE):
                reaches = load_wide(tile, part * per_row + vector) > level - 0.5
                count = where(reaches, count + 1.0, count)
            store(counts, level * per_row + vector, count)


@step
def _counts_to_ranks(by_level: Vectors, p: int, n: int) -> None:
    """Twice a mid-rank less the mean is the number of lower answers less that of higher ones."""
    for j in range(p):
        lower = 0.0
        for level in range(len(by_level) - 1):
            higher = 0.0
            for copy in range(WIDE):
                higher += by_level[level + 1, copy, j]
            for copy in range(WIDE):
                by_level[level, copy, j] = lower - higher
            lower = n - higher


@step
def _replace_by_ranks(tile: Vectors, ranks: Vectors) -> None:
    per_row = tile.shape[1] * tile.itemsize // VECTOR_BYTES
    for vector in range(per_row):
        for part in range(ROWS_AT_A_TIME // WIDE):
            answer, rank = load_wide(tile, part * per_row + vector), load_wide(ranks, vector)
            for level in range(1, len(ranks) - 1):
                rank = where(answer > level - 0.5, load_wide(ranks, level * per_row + vector), rank)
            store(tile, part * per_row + vector, rank)
