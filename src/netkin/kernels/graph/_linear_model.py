"""The t values of one linear model for many outcomes, under many rearrangements of its rows."""

import numpy as np

from netkin.kernels._buffers import new_vectors
from netkin.kernels._jit import kernel, step
from netkin.kernels._random import Key, new_stream, next_below
from netkin.kernels._simd import LANES64, broadcast, load, maximum, splat, sqrt, store
from netkin.kernels._types import Floats, Integers, Vectors

# Outcomes in a block. Four sums at once hide the latency of each, and a block stays in the cache.
BLOCK = 4 * LANES64

# Outcomes have length 1, so a smaller variance is rounding. It caps |t| at 1e10.
_LEAST_VARIANCE = 1e-20


@kernel
def draw_rows(key: Key, first: int, flip: bool, rows: Integers) -> None:
    """Fill `rows` with replicates `first`, `first + 1` and so on.

    Each is a shuffle of 0 to n - 1 or, to `flip` signs, holds `i` or `n + i` at place `i`.
    """
    n = rows.shape[1]
    for k in range(len(rows)):
        row, state = rows[k], new_stream(key, first + k)
        for i in range(n):
            drawn, state = next_below(state, 2 if flip else i + 1)
            if flip:
                row[i] = i + n * drawn
            else:
                row[i] = row[drawn]
                row[drawn] = i


@kernel
def t_values(blocks: Floats, design: Floats, rows: Integers, out: Floats) -> None:
    """Fill `out[k]` with every outcome's t when subject `i` has the row `design[rows[k, i]]`.

    `blocks` is `(n_blocks, subjects, BLOCK)`. The design's columns are orthonormal, with the
    tested one first, except for the last: each squared residual's weight in the variance.
    """
    n_columns = design.shape[1] - 1
    fitted = new_vectors(4 * n_columns, np.float64)
    for b in range(len(blocks)):
        for k in range(len(rows)):
            for column in range(n_columns):
                _project(blocks[b], design, rows[k], column, fitted)
            _studentize(blocks[b], design, rows[k], fitted, out[k], 4 * b)


@step
def _project(block: Floats, design: Floats, rows: Integers, column: int, fitted: Vectors) -> None:
    width = design.shape[1]
    s0 = s1 = s2 = s3 = splat(block, 0.0)
    for i in range(len(rows)):
        x = broadcast(design, rows[i] * width + column)
        s0 = s0 + x * load(block, 4 * i)
        s1 = s1 + x * load(block, 4 * i + 1)
        s2 = s2 + x * load(block, 4 * i + 2)
        s3 = s3 + x * load(block, 4 * i + 3)
    store(fitted, 4 * column, s0)
    store(fitted, 4 * column + 1, s1)
    store(fitted, 4 * column + 2, s2)
    store(fitted, 4 * column + 3, s3)


@step
def _studentize(
    block: Floats, design: Floats, rows: Integers, fitted: Vectors, out: Floats, at: int
) -> None:
    width = design.shape[1]
    v0 = v1 = v2 = v3 = splat(block, 0.0)
    for i in range(len(rows)):
        e0, e1 = load(block, 4 * i), load(block, 4 * i + 1)
        e2, e3 = load(block, 4 * i + 2), load(block, 4 * i + 3)
        for column in range(width - 1):
            x = broadcast(design, rows[i] * width + column)
            e0 = e0 - x * load(fitted, 4 * column)
            e1 = e1 - x * load(fitted, 4 * column + 1)
            e2 = e2 - x * load(fitted, 4 * column + 2)
            e3 = e3 - x * load(fitted, 4 * column + 3)
        weight = broadcast(design, rows[i] * width + width - 1)
        v0, v1 = v0 + weight * e0 * e0, v1 + weight * e1 * e1
        v2, v3 = v2 + weight * e2 * e2, v3 + weight * e3 * e3
    store(out, at, load(fitted, 0) / sqrt(maximum(v0, _LEAST_VARIANCE)))
    store(out, at + 1, load(fitted, 1) / sqrt(maximum(v1, _LEAST_VARIANCE)))
    store(out, at + 2, load(fitted, 2) / sqrt(maximum(v2, _LEAST_VARIANCE)))
    store(out, at + 3, load(fitted, 3) / sqrt(maximum(v3, _LEAST_VARIANCE)))
