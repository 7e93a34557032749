"""Put a table's columns on a common scale, or number their distinct answers. NaN marks a gap."""

import math

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import kernel, step
from netkin.kernels._types import Floats, Integers


@kernel
def standardize_columns(
    values: Floats, low: Floats, high: Floats, weights: Floats, cap: float, scores: Floats
) -> None:
    """Fill the first columns of `scores` with `values`, centred and divided by their spread.

    The spread is the root of the weighted mean square, to which no row adds more than `cap`
    variances. `low` and `high` are each column's extremes. A constant column becomes 0.
    """
    n, p = values.shape
    spreads, means, totals = np.ones(p), np.zeros(p), np.zeros(p)
    for j in range(p):
        if high[j] > low[j]:
            spreads[j] = high[j] - low[j]  # Squares then stay in range.
    for row in range(n):
        given, target, weight = values[row], scores[row], weights[row]
        for j in range(p):
            # Subtracting a value is exact for nearby numbers, so a large offset costs no digits.
            x = target[j] = (given[j] - low[j]) / spreads[j]
            means[j] += weight * x if x == x else 0.0
            totals[j] += weight if x == x else 0.0
    variances, caps = np.empty(p), np.empty(p)
    for j in range(p):
        means[j], caps[j] = means[j] / totals[j], np.inf
    _mean_squares(scores, means, weights, totals, caps, variances)
    if cap < np.inf:
        for j in range(p):
            caps[j] = cap * variances[j]
        _mean_squares(scores, means, weights, totals, caps, variances)
    for j in range(p):
        spreads[j] = math.sqrt(variances[j]) if variances[j] > 0.0 else 1.0
    for row in range(n):
        target = scores[row]
        for j in range(p):
            target[j] = (target[j] - means[j]) / spreads[j]


@step
def _mean_squares(
    scores: Floats, means: Floats, weights: Floats, totals: Floats, caps: Floats, found: Floats
) -> None:
    for j in range(len(found)):
        found[j] = 0.0
    for row in range(len(scores)):
        given, weight = scores[row], weights[row]
        for j in range(len(found)):
            square = (given[j] - means[j]) ** 2
            found[j] += weight * (caps[j] if square > caps[j] else square) if square >= 0 else 0.0
    for j in range(len(found)):
        found[j] /= totals[j]


@kernel
def few_levels(column: Floats, levels: Floats, places: NDArray[np.uint8]) -> int:
    """Count a column's distinct answers, or return -1 if they do not fit in `levels`.

    `levels` gets them in order, and `places` each row's place there; gaps come after them.
    Each round adds the first answer that is not yet known, and its loops vectorise.
    """
    count = row = 0
    for at in range(len(column)):
        places[at] = column[at] != column[at]  # For now: whether the row is accounted for.
    while True:
        while row < len(column) and places[row]:
            row += 1
        if row == len(column):
            break
        if count == len(levels):
            return -1
        answer, place = column[row], count
        for at in range(len(column)):
            places[at] |= column[at] == answer
        while place > 0 and levels[place - 1] > answer:
            levels[place] = levels[place - 1]
            place -= 1
        levels[place] = answer
        count += 1
    for at in range(len(column)):
        places[at] = count
    for answer in levels[:count]:
        for at in range(len(column)):
            places[at] -= column[at] <= answer
    return count


@kernel
def code_sorted(columns: Floats, orders: Integers) -> Integers:
    """Replace each answer by its place among its column's distinct ones, and count those.

    Both are by column, then row. `orders` sorts `columns`, in which gaps arrive as infinity.
    """
    n_levels = np.zeros(len(columns), np.int64)
    for j in range(len(columns)):
        previous, count = -np.inf, 0
        for row in orders[j]:
            answer = columns[j, row]
            count += previous < answer < np.inf
            columns[j, row], previous = count - 1.0 if answer < np.inf else np.nan, answer
        n_levels[j] = count
    return n_levels
