"""Draw the normal scores behind discrete answers, and turn them into answers again."""

import math

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import inlined, kernel
from netkin.kernels._random import Key, new_stream, next_below
from netkin.kernels._simd import (
    LANES32,
    VECTOR_BYTES,
    WIDE,
    broadcast,
    lane_sum,
    load,
    load_wide,
    maximum,
    minimum,
    splat,
    sqrt,
    store,
    where,
)
from netkin.kernels._types import Floats, Vector, Vectors

ROWS_PER_DRAW = WIDE * LANES32  # A draw is a long chain of steps, so several run side by side.
_DRAWS_AT_A_TIME = 4  # Their rows stay in the first-level cache while each column is drawn.
_ROWS_TO_RECODE = 64  # The same while they meet each cut.
_FARTHEST_LEVEL = 2.5  # Shapes are not extrapolated beyond this.
N_SHAPE_SUMS = 4


@kernel
def sweep_scores(
    scores: Vectors,
    lows: Vectors,
    highs: Vectors,
    precision: Vectors,
    spreads: Vectors,
    shapes: Vectors,
    variates: Vectors,
    key: Key,
    sums: Floats,
    products: Floats,
    widening: Vectors,
) -> None:
    """One Gibbs sweep: draw each score given its row's others, from `lows` to `highs`.

    The arrays are float32, by column, then row, in whole wide vectors. A row's covariance is the
    inverse of `precision` times its entry of `spreads` squared, but for each column's two
    `shapes`. With u the standardised prediction of a score, its mean moves by the first times
    u^2 - 1, and its log variance by the second times u. `sums`, `(columns, N_SHAPE_SUMS)`,
    gains the numerator and denominator of each shape's next estimate, `products` the new scores'
    cross-products, and `widening` each row's mean factor on its variances.

    Each draw is a slice-sampling step, which needs no normal quantiles. `variates` holds a stock
    of uniform and of exponential numbers.
    """
    p, n_draws = len(scores), scores.shape[1] // ROWS_PER_DRAW
    state, stock = new_stream(key, 0), variates.shape[1] - ROWS_PER_DRAW
    zero = load_wide(spreads, 0) * 0.0
    for first in range(0, n_draws, _DRAWS_AT_A_TIME):
        last = min(first + _DRAWS_AT_A_TIME, n_draws)
        for j in range(p):
            variance, bend, slope = 1.0 / precision[j, j], shapes[j, 0], shapes[j, 1]
            per_level = 1.0 / math.sqrt(max(1.0 - variance, 1e-6))
            typical, deviation = math.exp(-0.25 * slope * slope), math.sqrt(variance)
            bent = curves = sloped = squares = zero
            for v in range(first, last):
                # The score's distribution, given its row's others.
                at, pull = j * n_draws + v, zero
                for other in range(p):
                    pull = pull + load_wide(scores, other * n_draws + v) * precision[j, other]
                score, own_spread = load_wide(scores, at), load_wide(spreads, v)
                predicted = score - pull * variance
                level = maximum(minimum(predicted * per_level, _FARTHEST_LEVEL), -_FARTHEST_LEVEL)
                curve = level * level - 1.0
                mean = predicted + curve * bend
                factor = _small_exp(level * (0.5 * slope)) * typical
                spread = own_spread * factor * deviation
                store(widening, v, load_wide(widening, v) + factor * factor * (1.0 / p))

                # A uniform point where the density is above a random share of the old score's.
                one, state = next_below(state, stock)
                two, state = next_below(state, stock)
                uniform, drop = load_wide(variates[0, one:], 0), load_wide(variates[1, two:], 0)
                reach = sqrt((score - mean) * (score - mean) + drop * spread * spread * 2.0)
                low, high = load_wide(lows, at), load_wide(highs, at)
                start, end = maximum(mean - reach, low), minimum(mean + reach, high)
                score = maximum(minimum(start + uniform * (end - start), high), low)
                store(scores, at, score)

                weight = 1.0 / (own_spread * own_spread)
                square = weight * (score - mean) * (score - mean)
                bent = bent + weight * curve * (score - predicted)
                curves = curves + weight * curve * curve
                sloped, squares = sloped + square * level, squares + square
            for at, total in enumerate((bent, curves, sloped, squares)):
                sums[j, at] += lane_sum(total)
            for other in range(j + 1):  # These columns have been drawn by now.
                total = zero
                for v in range(first, last):
                    total = total + load_wide(scores[j], v) * load_wide(scores[other], v)
                products[j, other] = products[other, j] = products[j, other] + lane_sum(total)


@kernel
def row_distances(scores: Vectors, precision: Vectors) -> Vectors:
    """Each row's squared Mahalanobis distance, for the arrays of `sweep_scores`."""
    p, n_draws = len(scores), scores.shape[1] // ROWS_PER_DRAW
    distances = np.zeros(scores.shape[1], np.float32)
    for v in range(n_draws):
        total = load_wide(distances, v)
        for j in range(p):
            score = load_wide(scores, j * n_draws + v)
            pull = score * (0.5 * precision[j, j])
            for other in range(j):
                pull = pull + load_wide(scores, other * n_draws + v) * precision[j, other]
            total = total + pull * score
        store(distances, v, total * 2.0)
    return distances


@inlined
def _small_exp(x: Vector) -> Vector:
    """exp(x) within about 1%, from -1 to 1."""
    root = 1.0 + x * (0.25 + x * 0.03125)
    return (root * root) * (root * root)


@kernel
def map_scores(source: Vectors, matrix: Vectors, mapped: Vectors) -> None:
    """Write `source @ matrix`, for a square `matrix` with whole vectors in a row.

    NumPy's product would start BLAS's threads, which then compete with the caller's.
    """
    width = len(matrix)
    per_row = width * source.itemsize // VECTOR_BYTES
    for row in range(len(source)):
        for vector in range(per_row):
            total = splat(source, 0.0)
            for j in range(width):
                score = broadcast(source, row * width + j)
                total = total + score * load(matrix, j * per_row + vector)
            store(mapped, row * per_row + vector, total)


@kernel
def recode(
    source: Vectors,
    cuts: Vectors,
    answers: Vectors,
    patterns: NDArray[np.uint32],
    gaps: Vectors,
    table: Vectors,
) -> None:
    """Copy `source` into `table` as one group would have answered.

    `cuts` and `answers` are by level, then column. A score becomes the answer of the last cut
    that it exceeds, and stays as it is if there is none. Each row then gets the gaps of its
    pattern: `gaps[patterns[row]]` is NaN there and 0 elsewhere.
    """
    per_row = source.shape[1] * source.itemsize // VECTOR_BYTES
    for first in range(0, len(source), _ROWS_TO_RECODE):
        last = min(first + _ROWS_TO_RECODE, len(source))
        for vector in range(per_row):
            for row in range(first, last):
                store(table, row * per_row + vector, load(source, row * per_row + vector))
            for level in range(len(cuts)):
                cut, answer = load(cuts[level], vector), load(answers[level], vector)
                for row in range(first, last):
                    at = row * per_row + vector
                    store(table, at, where(load(source, at) > cut, answer, load(table, at)))
            for row in range(first, last):
                at, hole = row * per_row + vector, load(gaps, patterns[row] * per_row + vector)
                store(table, at, load(table, at) + hole)
