"""sF without the bias of sampling noise, with a confidence interval."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from netkin._core.frames import as_frame
from netkin._core.options import as_number
from netkin._core.parallel import count_workers
from netkin._core.samples import Sample
from netkin.networks.correcting.distance_interval import true_squared_distance
from netkin.networks.correcting.half_samples import Halves, distance_from_halves, split_in_halves
from netkin.networks.correcting.influence import Influence, distance_from_influence
from netkin.networks.estimating.design import checked_groups
from netkin.networks.estimating.estimator import Estimator

_ROWS_PER_COLUMN, _SPARE_ROWS = 3, 20

MODEL_REASONS = {
    "ising": "It is defined for partial correlations, and Ising weights are log odds ratios.",
    "custom": "It is defined for partial correlations, which a custom estimator need not give.",
}


@dataclass(frozen=True, repr=False)
class CorrectedSimilarity:
    """The result of `corrected_similarity`.

    Attributes
    ----------
    estimate
        The populations' sF: as likely too high as too low, and at most 1.
    low, high, confidence
        The confidence interval, and its level.
    uncorrected
        The sF of the unregularised networks before the noise is taken out.
    """

    estimate: float
    low: float
    high: float
    confidence: float
    uncorrected: float

    def __repr__(self) -> str:
        return (
            f"Corrected sF {self.estimate:.3f} "
            f"({100 * self.confidence:g}% interval: {self.low:.3f} to {self.high:.3f})"
        )

    def to_frame(self) -> Any:
        """A pandas frame of one row."""
        return as_frame({name: [value] for name, value in vars(self).items()})


def corrected_similarity(
    x: Any,
    y: Any,
    *,
    confidence: float = 0.95,
    paired: bool = False,
    id: Any = None,
    covariates: Any = None,
    correlation: str = "pearson",
    missing: str = "listwise",
    workers: int | None = None,
) -> CorrectedSimilarity:
    """Estimate the sF of two populations' partial-correlation networks, with an interval.

    The sF of two estimated networks is biased: noise pulls it down, and regularisation up. This
    takes unregularised networks, and subtracts from their squared distance what noise adds to
    it. It assumes independent people, not normal rows, and does not depend on a seed.

    Parameters
    ----------
    x, y
        Each group's `(rows, variables)` array or frame. Named columns are matched by name.
    confidence
        The interval's level, from 0.5 to 0.9999.
    paired, id, covariates, correlation, missing, workers
        As for `compare`.

    Raises
    ------
    ValueError
        If a group has too few rows: under 3p + 20 for p variables and covariates, or twice that
        with gaps or with other correlations than Pearson's.

    Examples
    --------
    The second population has one edge of 0.71, so the true sF is 0.69:

    >>> import numpy as np, netkin
    >>> x, y = np.random.default_rng(0).normal(size=(2, 300, 10))
    >>> y[:, 1] += y[:, 0]
    >>> result = netkin.corrected_similarity(x, y)
    >>> result.uncorrected < result.estimate, result.low < 0.69 < result.high
    (True, True)
    """
    confidence = as_number("confidence", confidence, 0.5, 0.9999)
    count_workers(workers)
    estimator = Estimator.checked(model="pcor", correlation=correlation, missing=missing)
    groups = checked_groups(
        [x, y], ["x", "y"], estimator, paired=paired, id=id, covariates=covariates
    )
    for sample in groups.samples:
        estimator.fit(sample)  # Names the columns that make a matrix singular.
    a, b = (group_edges(sample, correlation, workers=workers) for sample in groups.samples)
    result = corrected_or_reason(a, b, paired=groups.paired, confidence=confidence)
    if isinstance(result, str):
        raise ValueError(f"{result} There is no corrected sF; use more rows or fewer variables.")
    return result


@dataclass(frozen=True)
class GroupEdges:
    """What one group brings to each pair that it is in, worked out when first needed."""

    sample: Sample
    method: str
    workers: int | None

    @cached_property
    def is_plain(self) -> bool:
        """Whether the rows' influence is known: for Pearson correlations of complete rows."""
        return self.method == "pearson" and bool(self.sample.is_complete().all())

    @cached_property
    def influence(self) -> Influence:
        """How each row moves each edge."""
        return Influence(self.sample.values, self.sample.n_covariates)

    @cached_property
    def halves(self) -> Halves | str:
        """Random halves' edges, or why they cannot be had."""
        too_few = _too_few_rows(self.sample, parts=2)
        return too_few or split_in_halves(self.sample, self.method, self.workers)


def group_edges(
    sample: Sample, method: str = "pearson", workers: int | None = 1
) -> GroupEdges | str:
    """Prepare a group whose network has been fitted, or say why the correction does not apply."""
    group = GroupEdges(sample, method, workers)
    return _too_few_rows(sample, parts=1 if group.is_plain else 2) or group


def corrected_or_reason(
    a: GroupEdges | str, b: GroupEdges | str, *, paired: bool = False, confidence: float = 0.95
) -> CorrectedSimilarity | str:
    """The corrected sF of two groups, or the first reason against it."""
    if isinstance(a, str) or isinstance(b, str):
        return _first_reason(a, b)
    if a.is_plain and b.is_plain:
        distance = distance_from_influence(a.influence, b.influence, paired)
    elif isinstance(a.halves, str) or isinstance(b.halves, str):
        return _first_reason(a.halves, b.halves)
    else:
        distance = distance_from_halves(a.halves, b.halves, paired)
    estimate, high, low, uncorrected = (
        1.0 / (1.0 + math.sqrt(4.0 * square / a.sample.values.shape[1]))
        for square in (*true_squared_distance(distance, confidence), distance.observed)
    )
    return CorrectedSimilarity(estimate, low, high, confidence, uncorrected)


def _too_few_rows(sample: Sample, parts: int) -> str | None:
    n, p = sample.values.shape
    fewest = parts * (_ROWS_PER_COLUMN * (p + sample.n_covariates) + _SPARE_ROWS)
    if n >= fewest:
        return None
    columns = f"{p} variables" + (" and the covariates" if sample.n_covariates else "")
    return f"{sample.name} has too few rows: {n:,}, and {columns} need at least {fewest:,}."


def _first_reason(*outcomes: object) -> str:
    return next(each for each in outcomes if isinstance(each, str))
