"""Draw the normal scores behind discrete answers, and turn them into answers again."""

import math

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import kernel, step
from netkin.kernels._random import Key, new_stream, next_uniform
from netkin.kernels._simd import VECTOR_BYTES, load, store
from netkin.kernels._types import Floats, Integers, Vectors

REACH = 6.0  # The table of probabilities covers so many standard deviations either side.
_ROWS_AT_A_TIME = 256


@kernel
def sweep_scores(
    scores: Floats,
    levels: NDArray[np.uint32],
    bounds: Floats,
    precision: Floats,
    spreads: Floats,
    curves: Floats,
    key: Key,
) -> None:
    """One Gibbs sweep: draw each score given its row's others, within `bounds[level]`.

    `scores` and `levels` are by column, then row. A row's covariance is the inverse of
    `precision` times its entry of `spreads` squared. `curves` tabulates the normal distribution
    function, and its inverse from 0 to 1.
    """
    (p, n), steps = scores.shape, curves.shape[1] - 2
    state, block = new_stream(key, 0), np.empty((3, _ROWS_AT_A_TIME))
    for start in range(0, n, _ROWS_AT_A_TIME):
        size = min(_ROWS_AT_A_TIME, n - start)
        means, uniforms, row_spreads = block[0, :size], block[1, :size], spreads[start:]
        for j in range(p):
            for at in range(size):
                means[at] = 0.0
                uniforms[at], state = next_uniform(state)
            for other in range(p):
                slope = -precision[j, other] / precision[j, j] if other != j else 0.0
                given = scores[other, start:]
                for at in range(size):
                    means[at] += slope * given[at]
            noise, level, drawn = 1.0 / math.sqrt(precision[j, j]), levels[j, start:], block[2]
            for at in range(size):
                low, high = bounds[level[at], 0], bounds[level[at], 1]
                spread = noise * row_spreads[at]
                per_unit = 0.5 / (REACH * spread)
                below = _read(curves[0], 0.5 + (low - means[at]) * per_unit, steps)
                above = _read(curves[0], 0.5 + (high - means[at]) * per_unit, steps)
                z = _read(curves[1], below + uniforms[at] * (above - below), steps)
                drawn[at] = max(low, min(means[at] + spread * z, high))
            target = scores[j, start:]
            for at in range(size):
                target[at] = drawn[at]


@step
def _read(curve: Floats, share: float, steps: int) -> float:
    """Interpolate in a table over 0 to 1 that repeats its last entry."""
    position = max(0.0, min(share, 1.0)) * steps
    at = np.uint32(position)
    return float(curve[at] + (position - at) * (curve[np.uint64(at + 1)] - curve[at]))


@kernel
def recode(
    source: Vectors,
    discrete: Integers,
    answers: Vectors,
    patterns: NDArray[np.uint32],
    gaps: Vectors,
    table: Vectors,
) -> None:
    """Copy `source` into `table` as one group would have answered.

    The `discrete` columns of `source` hold positions in `answers`. Each row then gets the
    gaps of its pattern: `gaps[patterns[row]]` is NaN there and 0 elsewhere.
    """
    per_row = source.shape[1] * source.itemsize // VECTOR_BYTES
    for row in range(len(source)):
        given, target, holes = source[row], table[row], gaps[patterns[row]]
        for vector in range(per_row):
            store(target, vector, load(given, vector) + load(holes, vector))
        for at in range(len(discrete)):
            j = np.uint64(discrete[at])
            target[j] = answers[np.uint32(given[j])] + holes[j]
