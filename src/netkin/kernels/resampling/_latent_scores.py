"""Draw the normal scores behind discrete answers, and turn them into answers again."""

import math

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import kernel
from netkin.kernels._random import Key, new_stream, next_below
from netkin.kernels._simd import (
    LANES32,
    VECTOR_BYTES,
    load,
    maximum,
    minimum,
    splat,
    sqrt,
    store,
    where,
)
from netkin.kernels._types import Vectors

_VECTORS_AT_A_TIME = 8


@kernel
def sweep_scores(
    scores: Vectors,
    lows: Vectors,
    highs: Vectors,
    precision: Vectors,
    spreads: Vectors,
    variates: Vectors,
    key: Key,
) -> None:
    """One Gibbs sweep: draw each score given its row's others, from `lows` to `highs`.

    Each draw is a slice-sampling step, which needs no normal quantiles. The arrays are float32,
    by column, then row, in whole vectors. A row's covariance is the inverse of `precision` times
    its entry of `spreads` squared. `variates` holds a stock of uniform and of exponential numbers.
    """
    p, n_vectors = len(scores), scores.shape[1] // LANES32
    state, stock = new_stream(key, 0), variates.shape[1] - LANES32
    for first in range(0, n_vectors, _VECTORS_AT_A_TIME):
        for j in range(p):
            variance = 1.0 / precision[j, j]
            for v in range(first, min(first + _VECTORS_AT_A_TIME, n_vectors)):
                pull = splat(scores, 0.0)
                for other in range(p):
                    pull = pull + load(scores[other], v) * precision[j, other]
                deviation, spread = pull * variance, load(spreads, v) * math.sqrt(variance)
                one, state = next_below(state, stock)
                two, state = next_below(state, stock)
                uniform, exponential = load(variates[0, one:], 0), load(variates[1, two:], 0)
                reach = sqrt(deviation * deviation + exponential * spread * spread * 2.0)
                mean, low, high = (
                    load(scores[j], v) - deviation,
                    load(lows[j], v),
                    load(highs[j], v),
                )
                start, end = maximum(mean - reach, low), minimum(mean + reach, high)
                store(scores[j], v, maximum(minimum(start + uniform * (end - start), high), low))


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
    for row in range(len(source)):
        for vector in range(per_row):
            answer = score = load(source, row * per_row + vector)
            for level in range(len(cuts)):
                at = level * per_row + vector
                answer = where(score > load(cuts, at), load(answers, at), answer)
            hole = load(gaps, patterns[row] * per_row + vector)
            store(table, row * per_row + vector, answer + hole)
