"""sF without the bias of sampling noise, with a confidence interval."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.frames import as_frame
from netkin._core.options import as_flag, as_number
from netkin._core.samples import Sample, as_sample, keep_rows, matched
from netkin.kernels._types import Floats
from netkin.networks.correlations import pearson
from netkin.networks.distance_interval import true_squared_distance
from netkin.networks.edge_noise import GroupEdges, noise_between
from netkin.networks.influence import pearson_influence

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
        The sF of the two unregularised sample networks, which noise pulls down.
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
    x: Any, y: Any, *, confidence: float = 0.95, paired: bool = False
) -> CorrectedSimilarity:
    """Estimate the sF of two populations' partial-correlation networks, with an interval."""
    confidence = as_number("confidence", confidence, 0.5, 0.9999)
    first = as_sample(x, "x")
    samples = first, matched(as_sample(y, "y"), first)
    keep = [sample.is_complete() for sample in samples]
    if as_flag("paired", paired):
        keep = [keep[0] & keep[1]] * 2
    a, b = (group_edges(keep_rows(*each, 3)) for each in zip(samples, keep, strict=True))
    result = corrected_or_reason(a, b, paired=paired, confidence=confidence)
    if isinstance(result, str):
        raise ValueError(f"There is no corrected sF. {result}")
    return result


def group_edges(
    sample: Sample, corr: Floats | None = None, method: str = "pearson", n_covariates: int = 0
) -> GroupEdges | str:
    """One group's share of the work, or the reason why the correction does not apply to it."""
    n, p = sample.values.shape
    fewest = 3 * (p + n_covariates) + 20
    if n < fewest:
        return f"{sample.name} has {n:,} rows, and {p} variables need at least {fewest:,}."
    if method != "pearson" or not sample.is_complete().all():
        return "It needs Pearson correlations of complete rows."
    corr = pearson(sample) if corr is None else corr
    return GroupEdges(pearson_influence(sample.values, corr, n_covariates), p)


def corrected_or_reason(
    a: GroupEdges | str, b: GroupEdges | str, *, paired: bool = False, confidence: float = 0.95
) -> CorrectedSimilarity | str:
    """The corrected sF of two groups, or the first one's reason against it."""
    if isinstance(a, str):
        return a
    if isinstance(b, str):
        return b
    observed = float(np.square(a.influence.edges - b.influence.edges).sum())
    squares = true_squared_distance(observed, noise_between(a, b, paired), confidence)
    estimate, high, low, uncorrected = (
        1.0 / (1.0 + math.sqrt(4.0 * square / a.n_nodes)) for square in (*squares, observed)
    )
    return CorrectedSimilarity(estimate, low, high, confidence, uncorrected)
