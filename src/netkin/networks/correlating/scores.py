"""Columns on a common scale. Gaps stay NaN throughout."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import for_kernel
from netkin.kernels._table_scan import scan_table
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.correlations._column_scales import code_sorted, few_levels, standardize_columns

FEW_LEVELS = 16  # Up to here, comparing with each level beats searching among them.
_OUTLIER_SD = 3.0
# A column is discrete if one answer is given by this share of the rows, and by so many.
_DISCRETE_SHARE, _DISCRETE_ROWS = 0.05, 5


def standardized(values: Floats) -> Floats:
    """Columns with mean 0 and mean square 1; a constant one becomes 0."""
    return _scaled(values, None, math.inf, None)


def recentred(values: Floats) -> Floats:
    """Columns less a middling answer, over their range.

    One far outlier would drag a mean away from all other answers, and cost them their digits.
    """
    low, high, _ = scan_table(for_kernel(values))
    origin = np.fmax(_middling(values), low)
    return np.asarray((values - origin) / np.where(high > low, high - low, 1.0))


def _middling(values: Floats) -> Floats:
    """Each column's median in a few of its rows, or NaN if those are all gaps."""
    some = np.sort(values[:: max(1, len(values) // 32)], axis=0)
    return np.asarray(some[(some == some).sum(axis=0) // 2, np.arange(some.shape[1])])


def group_scores(rows: Floats, weights: Floats | None = None, out: Floats | None = None) -> Floats:
    """One group's columns, centred and divided by a spread that outliers cannot dominate.

    An outlier inflates both its group's standard deviation and its correlations. Dividing by
    the plain one would shrink it in the pool, and make the null distribution too narrow.
    `out` may have further columns, which stay as they are.
    """
    return _scaled(rows, weights, _OUTLIER_SD**2, out)


def _scaled(values: Floats, weights: Floats | None, cap: float, out: Floats | None) -> Floats:
    values = for_kernel(values)
    low, high, _ = scan_table(values)
    scores = np.empty(values.shape) if out is None else out
    weights = np.ones(len(values)) if weights is None else weights
    standardize_columns(values, low, high, weights, cap, scores)
    return scores[:, : values.shape[1]]


def is_discrete(values: Floats) -> Flags:
    """Which columns heap on some answer, as rating scales and scores with a floor do."""
    n = len(values)
    run = max(_DISCRETE_ROWS, math.ceil(_DISCRETE_SHARE * n))
    # A middling answer settles nearly every rating scale, without a sort of all rows.
    heaps: Flags = np.count_nonzero(values == _middling(values), axis=0) >= run
    ordered = values.T[~heaps]
    ordered.sort(axis=1)
    heaps[~heaps] = (ordered[:, run - 1 :] == ordered[:, : max(n - run + 1, 0)]).any(axis=1)
    return heaps


def find_levels(column: Floats) -> tuple[Floats, NDArray[Any]]:
    """A column's distinct answers in order, and each row's place there; gaps come after them."""
    column = for_kernel(column)
    found, few_places = np.empty(FEW_LEVELS), np.empty(len(column), np.uint8)
    if (count := few_levels(column, found, few_places)) >= 0:
        return found[:count], few_places
    (codes,), (count,) = level_codes(column[None])
    found, places = np.empty(count + 1), np.fmin(codes, count).astype(np.int64)
    found[places] = column
    return found[:count], places


def level_codes(columns: Floats) -> tuple[Floats, Integers]:
    """Each answer's place among its column's distinct ones, and each column's count of those.

    `columns` and the places are by column, then row.
    """
    # Sorting is several times as fast without NaN, and tables have no infinite answers.
    codes = np.fmin(columns, np.inf, order="C")
    return codes, code_sorted(codes, codes.argsort(axis=1))


def cumulative_shares(places: NDArray[Any], n_levels: int, weights: Floats | None) -> Floats:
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
