"""P-values from resamples, and their adjustment for many tests.

Everywhere here a resampled value of NaN marks a failed resample. It counts as extreme, which
can only raise a p-value.
"""

import math
import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from netkin._core.arrays import for_kernel
from netkin._core.frames import as_frame
from netkin._core.options import as_choice
from netkin.kernels._types import Flags, Floats
from netkin.kernels.resampling._extremes import count_extremes

ALTERNATIVES = ("greater", "less", "two-sided")
ADJUSTMENTS = ("holm", "bonferroni", "fdr", "none")  # Those that need only the p-values.
_ROUNDING = 1e-9  # Relative: the same terms summed in another order are a tie.


@dataclass(frozen=True, eq=False, repr=False)
class PermutationTest:
    """One statistic against its permutation distribution.

    Attributes
    ----------
    statistic
        The observed value.
    pvalue
        (count + 1) / (permutations + 1), counting permuted values at least as extreme.
    null_distribution
        The value in each permutation. NaN marks a failed fit, which counts as extreme.
    alternative
        "greater" if large values are extreme, "less" if small ones are, or "two-sided".
    """

    statistic: float
    pvalue: float
    null_distribution: Floats
    alternative: str

    def __repr__(self) -> str:
        return (
            f"PermutationTest(statistic={self.statistic:.4g}, pvalue={self.pvalue:.4g}, "
            f"{len(self.null_distribution):,} permutations)"
        )

    def to_frame(self) -> Any:
        """A pandas frame with one row per permutation."""
        return as_frame({"null_distribution": self.null_distribution})


def permutation_test(
    statistic: float, null: Floats, alternative: str, tolerance: float = 0.0
) -> PermutationTest:
    """Place one statistic in its null distribution."""
    pvalue = float(resampled_pvalues(statistic, null, alternative, tolerance))
    return PermutationTest(statistic, pvalue, null, alternative)


def is_extreme(
    observed: ArrayLike, null: Floats, alternative: str, tolerance: float = 0.0
) -> Flags:
    """Which resampled values are at least as "greater" or "less" as the observed ones.

    Values within rounding, or within the absolute `tolerance`, are ties, and ties are extreme.
    """
    values = np.asarray(observed, np.float64)
    slack = _slack(values, tolerance)
    if as_choice("alternative", alternative, ALTERNATIVES[:2]) == "greater":
        return np.asarray(~(null < values - slack))
    return np.asarray(~(null > values + slack))


def _slack(values: Floats, tolerance: float) -> Floats:
    return tolerance + _ROUNDING * np.abs(np.where(np.isfinite(values), values, 0.0))


def pvalues_from_counts(n_extreme: ArrayLike, n_resamples: ArrayLike) -> Floats:
    """(count + 1) / (resamples + 1): the observed data are one more resample, so never 0."""
    return np.asarray((np.asarray(n_extreme) + 1.0) / (np.asarray(n_resamples) + 1.0))


def resampled_pvalues(
    observed: ArrayLike, null: Floats, alternative: str, tolerance: float = 0.0
) -> Floats:
    """P-values of `observed` `(...)` in `null` `(n_resamples, ...)`; NaN where `observed` is.

    "two-sided" doubles the smaller tail. For a difference, which is centred on 0, absolute
    values with "greater" reach smaller p-values from the same resamples.
    """
    if as_choice("alternative", alternative, ALTERNATIVES) == "two-sided":
        upper, lower = (resampled_pvalues(observed, null, s, tolerance) for s in ALTERNATIVES[:2])
        return np.asarray(np.minimum(2.0 * np.minimum(upper, lower), 1.0))
    counts = is_extreme(observed, null, alternative, tolerance).sum(axis=0)
    return np.where(np.isnan(observed), np.nan, pvalues_from_counts(counts, len(null)))


def adjust_pvalues(pvalues: ArrayLike, method: str) -> Floats:
    """Adjust all of `pvalues` as one family, as R's `p.adjust` does. NaN is no test.

    "holm" and "bonferroni" bound the chance of any false rejection; "fdr" is Benjamini and
    Hochberg's bound on the expected share of false ones.

    >>> adjust_pvalues([0.01, 0.04, 0.03], "holm").round(2)
    array([0.03, 0.06, 0.06])
    """
    as_choice("adjust", method, ADJUSTMENTS)
    adjusted = np.array(pvalues, np.float64, order="C")
    flat = adjusted.reshape(-1)
    m = int(np.count_nonzero(~np.isnan(flat)))
    order = np.argsort(flat, kind="stable")[:m]  # NaN sorts last.
    ascending, rank = flat[order], np.arange(1, m + 1)
    if method == "bonferroni":
        ascending = m * ascending
    elif method == "holm":
        ascending = np.maximum.accumulate((m + 1 - rank) * ascending)
    elif method == "fdr":
        ascending = np.minimum.accumulate((m / rank * ascending)[::-1])[::-1]
    flat[order] = np.minimum(ascending, 1.0)
    return adjusted


def pvalue_text(pvalue: float) -> str:
    """Three decimals, or as many as keep two digits of a smaller p-value: it never reads 0."""
    decimals = 1 - math.floor(math.log10(pvalue)) if 0.0 < pvalue < 0.001 else 3
    return f"{pvalue:.{decimals}f}"


class FamilyTally:
    """Counts for a family of tests whose large values are extreme, a batch of resamples at a time.

    Memory does not grow with the resamples. Threads may `add` in any order.
    """

    def __init__(self, observed: Floats, tolerance: float = 0.0) -> None:
        self._shape, flat = observed.shape, observed.reshape(-1)
        self._order = np.argsort(flat, kind="stable")[: np.count_nonzero(~np.isnan(flat))]
        self._bounds = (flat - _slack(flat, tolerance))[self._order]
        self._counts = np.zeros((2, len(self._order)), np.int64)  # Own value; running maximum.
        self._lock = threading.Lock()
        self.n_resamples = 0

    def add(self, null: Floats) -> None:
        """Count a batch of resamples, `(m, *observed.shape)`."""
        counts, flat = np.zeros_like(self._counts), null.reshape(len(null), math.prod(self._shape))
        count_extremes(for_kernel(flat), self._order, self._bounds, counts)
        with self._lock:
            self._counts += counts
            self.n_resamples += len(null)

    def pvalues(self, adjust: str = "none") -> Floats:
        """P-values in the observed shape, NaN where the observed value is.

        `adjust` is one of `ADJUSTMENTS`, or "max": Westfall and Young's step-down maximum
        statistic, which bounds the chance of any false rejection and uses the tests' dependence.
        """
        own, stepwise = pvalues_from_counts(self._counts, self.n_resamples)
        found = np.full(self._shape, np.nan)
        if as_choice("adjust", adjust, ("max", *ADJUSTMENTS)) == "max":
            found.reshape(-1)[self._order] = np.maximum.accumulate(stepwise[::-1])[::-1]
        else:
            found.reshape(-1)[self._order] = adjust_pvalues(own, adjust)
        return found
