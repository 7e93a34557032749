"""Groups' rows in one table, on scales that make them exchangeable."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from netkin._core.samples import Sample
from netkin.kernels._types import Flags, Floats, Integers
from netkin.networks.correlating.correlations import coded_columns
from netkin.networks.correlating.covariates import residuals
from netkin.networks.correlating.scores import (
    group_scores,
    is_discrete,
    normal_scores,
    recentred,
    standardized,
)
from netkin.networks.correlating.tables import Table, new_table, new_values, padded
from netkin.networks.estimating.estimator import Estimator

_LONE_WEIGHT = 1e-4  # Above 0, so that every answer given keeps a place on its scale.
_LEAST_RESIDUAL = 0.05  # As a share of the spread. Less would lose its digits in float32 sums.


class Pooled(NamedTuple):
    """The groups' rows, one group after another."""

    table: Table
    # For a user's function: each group's slope and intercept back to its own units.
    units: list[tuple[Floats, Floats]] | None = None


def discrete_variables(samples: Sequence[Sample]) -> Flags:
    """Which variables are ordinal, or heap on some answer in some group."""
    p = samples[0].values.shape[1]
    found = [is_discrete(sample.all_columns[:, :p]) for sample in samples]
    known = [sample.ordinal for sample in samples if sample.ordinal is not None]
    return np.asarray(np.logical_or.reduce(found + known))


def stratum_weights(strata: Sequence[Integers]) -> list[Floats]:
    """Weights by row, under which all groups have the same mix of strata.

    Margins that differ only through that mix are then equal, and nothing is rescaled for them.
    """
    n_strata = max(int(codes.max()) for codes in strata) + 1
    counts = np.array([np.bincount(codes, minlength=n_strata) for codes in strata])
    n_groups = (counts > 0).sum(axis=0)
    fewest = np.where(counts > 0, counts, counts.max()).min(axis=0)
    common = np.where(n_groups == n_groups.max(), fewest, 0)
    return [
        np.maximum(common[codes] / count[codes], _LONE_WEIGHT)
        for codes, count in zip(strata, counts, strict=True)
    ]


def pool_raw(samples: Sequence[Sample], estimator: Estimator) -> Pooled:
    """Rows as they were given, as the Network Comparison Test pools them."""
    columns = answers = np.concatenate([each.all_columns for each in samples])
    coded = _coded(samples, estimator)
    if estimator.is_gaussian and not coded.all():
        columns = np.where(coded, answers, recentred(answers))  # Keeps sums accurate.
    return Pooled(new_table(padded(columns), coded, samples[0].values.shape[1], answers))


def pool_scores(
    samples: Sequence[Sample],
    estimator: Estimator,
    discrete: Flags,
    weights: Sequence[Floats | None],
) -> Pooled:
    """Rows standardised within groups, but for the `discrete` variables, which keep their order.

    The other variables lose their covariates' effects here, as those may differ between groups.
    The covariates stay beside them, to be regressed out of each resampled group again: that
    costs it the same degrees of freedom as it cost the observed groups.

    With ranks or gaps that step is inexact, and adds noise that grows with the effects. So all
    rows then get the strongest effects that any group with such noise has.
    """
    p, coded = len(discrete), _coded(samples, estimator)
    given = [each.all_columns for each in samples]
    is_ranked = estimator.correlation == "spearman"
    continuous = np.flatnonzero(~discrete)
    ends = np.cumsum([len(columns) for columns in given])
    pooled, units, effects = new_values(ends[-1], len(coded)), [], []
    for columns, row_weights, part in zip(given, weights, np.split(pooled, ends[:-1]), strict=True):
        source = columns.copy() if is_ranked or columns.shape[1] > p else columns
        for j in continuous if is_ranked else ():
            source[:, j] = normal_scores(source[:, j], row_weights)
        if source.shape[1] > p:
            if is_ranked or (estimator.is_gaussian and np.isnan(source).any()):
                covariates = group_scores(source[:, p:], row_weights)
                effects.append(_effects(source[:, continuous], covariates))
            source[:, continuous] = residuals(source[:, continuous], source[:, p:])
        scores = group_scores(source, row_weights, part)
        if not estimator.is_linear:  # Rescaling by group would break up the ties between groups.
            scores[:, :p] = np.where(discrete, source[:, :p], scores[:, :p])
        if estimator.model == "custom":
            slope = _span(source[:, :p]) / _span(scores[:, :p])
            units.append((slope, np.fmin.reduce(source[:, :p] - slope * scores[:, :p])))
    if effects:
        pooled[:, continuous] += pooled[:, p : len(coded)] @ max(effects, key=np.linalg.norm)
    return Pooled(new_table(pooled, coded, p), units or None)


def _effects(columns: Floats, covariates: Floats) -> Floats:
    """Slopes by covariate, then column, in standard deviations of the column's residuals."""
    slopes = np.empty((covariates.shape[1], columns.shape[1]))
    for j, column in enumerate(columns.T):
        answered = ~np.isnan(column)
        answers = standardized(column[answered, None])[:, 0]
        design = covariates[answered] - covariates[answered].mean(axis=0)
        fitted = np.linalg.lstsq(design, answers, rcond=1e-9)[0]
        slopes[:, j] = fitted / max((answers - design @ fitted).std(), _LEAST_RESIDUAL)
    return slopes


def _span(columns: Floats) -> Floats:
    return np.asarray(np.fmax.reduce(columns) - np.fmin.reduce(columns))


def _coded(samples: Sequence[Sample], estimator: Estimator) -> Flags:
    return np.asarray(
        np.logical_and.reduce([coded_columns(each, estimator.correlation) for each in samples])
    )
