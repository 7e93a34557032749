"""Columns on a common scale. Gaps stay NaN throughout."""

import math

import numpy as np

from netkin.kernels._types import Flags, Floats, Integers

_OUTLIER_SD = 3.0
# A column is discrete if one answer is given by this share of the rows, and by so many.
_DISCRETE_SHARE, _DISCRETE_ROWS = 0.05, 5


def standardized(values: Floats, weights: Floats | None = None) -> Floats:
    """Columns with mean 0 and mean square 1, over weighted rows; a constant one becomes 0."""
    # Subtracting a value is exact for nearby numbers, so a large offset costs no digits.
    scores: Floats = values - np.fmin.reduce(values, axis=0)
    scores /= _or_one(np.fmax.reduce(scores, axis=0))  # Squares stay in range.
    scores -= _means(scores, weights)
    scores /= _or_one(np.sqrt(_means(scores * scores, weights)))
    return scores


def group_scores(rows: Floats, weights: Floats | None = None) -> Floats:
    """One group's columns, centred and divided by a spread that outliers cannot dominate.

    An outlier inflates both its group's standard deviation and its correlations. Dividing by
    the plain one would shrink it in the pool, and make the null distribution too narrow.
    """
    scores = standardized(rows, weights)
    squares = scores * scores
    scores /= _or_one(np.sqrt(_means(np.minimum(squares, _OUTLIER_SD**2, out=squares), weights)))
    return scores


def _means(values: Floats, weights: Floats | None) -> Floats:
    weights = np.ones(len(values)) if weights is None else weights
    means: Floats = weights @ values / weights.sum()
    if np.isnan(means).any():
        answered = ~np.isnan(values)
        means = weights @ np.where(answered, values, 0.0) / _or_one(weights @ answered)
    return means


def _or_one(divisors: Floats) -> Floats:
    return np.where(divisors > 0.0, divisors, 1.0)


def is_discrete(values: Floats) -> Flags:
    """Which columns heap on some answer, as rating scales and scores with a floor do."""
    n = len(values)
    run = max(_DISCRETE_ROWS, math.ceil(_DISCRETE_SHARE * n))
    ordered = np.sort(values.T.copy(), axis=1)
    return np.asarray((ordered[:, run - 1 :] == ordered[:, : max(n - run + 1, 0)]).any(axis=1))


def find_levels(column: Floats) -> tuple[Floats, Integers]:
    """A column's distinct answers in order, and each row's place there; gaps come after them."""
    found = np.unique(column)
    found = found[~np.isnan(found)]
    if len(found) > 16:
        return found, np.searchsorted(found, column)
    places = np.full(len(column), len(found), np.int8)  # Few levels: no branches to mispredict.
    for answer in found:
        places -= column <= answer
    return found, places.astype(np.int64)


def level_codes(column: Floats) -> tuple[Floats, int]:
    """Each answer's place among the distinct ones, and how many those are."""
    found, places = find_levels(column)
    return np.where(places < len(found), places, np.nan), len(found)


def cumulative_shares(places: Integers, n_levels: int, weights: Floats | None) -> Floats:
    """The share of answers below each level, and then 1."""
    totals = np.cumsum(np.bincount(places, weights, n_levels)[:n_levels])
    return np.concatenate([[0.0], totals / totals[-1]])


def normal_scores(column: Floats, weights: Floats | None) -> Floats:
    """The normal quantile of each answer's mid-rank."""
    from scipy.special import ndtri

    found, places = find_levels(column)
    shares = cumulative_shares(places, len(found), weights)
    scores: Floats = np.append(ndtri((shares[:-1] + shares[1:]) / 2.0), np.nan)[places]
    return scores
