"""Null distributions of the differences between networks, and how many resamples they need."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import for_kernel
from netkin._core.limits import MAX_RESAMPLES
from netkin._core.options import as_count, as_number
from netkin._core.parallel import run_chunks
from netkin._core.pvalues import is_extreme, pvalues_from_counts
from netkin.kernels._frobenius import paired_distances
from netkin.kernels._types import Flags, Floats
from netkin.networks.nulls.resampling import Replicates, Resampler

# Each statistic, and the direction in which it speaks against equal networks.
STATISTICS = {"max_difference": "greater", "strength": "greater", "similarity": "less"}
TIE_TOLERANCE = 1e-7  # Two fits of the same rows can differ by the solver's tolerance.
DEFAULT_RESAMPLES = 999
ENOUGH_EXTREMES = 50  # A p-value from this many extreme values has a relative error of 14%.

# From a batch of `m` resamples to their statistics, one a row: `(statistics, m)`.
type Measure = Callable[[Replicates], Floats]


def statistics(a: Floats, b: Floats, directed: bool) -> Floats:
    """`STATISTICS`, one a row, for two `(m, p, p)` stacks."""
    m, p = a.shape[:2]
    a, b = for_kernel(a.reshape(m, p * p)), for_kernel(b.reshape(m, p * p))
    entries_per_edge = 1.0 if directed else 2.0
    strength = (np.abs(a).sum(axis=1) - np.abs(b).sum(axis=1)) / entries_per_edge
    distances, rows = np.empty(m), np.arange(m)
    paired_distances(a, rows, b, rows, p, distances)
    return np.array([np.abs(a - b).max(axis=1), np.abs(strength), 1.0 / (1.0 + distances)])


@dataclass(frozen=True)
class Null:
    """Statistics over resamples, one a row and NaN where a fit failed."""

    values: Floats
    n_constant: int = 0

    @property
    def n_resamples(self) -> int:
        """The number of resamples."""
        return int(self.values.shape[1])

    @property
    def n_failed(self) -> int:
        """Resamples in which a network could not be estimated."""
        return int(np.isnan(self.values[0]).sum())


def extend_null(
    null: Null,
    n_resamples: int,
    resampler: Resampler,
    measure: Measure,
    *,
    workers: int | None,
    progress: bool = False,
) -> Null:
    """Draw the resamples that follow `null`'s, up to `n_resamples` in all.

    Networks are measured and dropped a batch at a time.
    """
    first = null.n_resamples
    values = np.empty((len(null.values), n_resamples))
    values[:, :first] = null.values
    constant = np.empty(n_resamples - first, np.bool_)
    numbers, multiple = resampler.schedule(first, n_resamples)

    def task(start: int, stop: int, flag: Flags) -> None:
        draws = resampler.draw(numbers[start:stop], flag)
        if not flag[0]:
            values[:, numbers[start:stop]] = np.where(draws.failed, np.nan, measure(draws))
            constant[start:stop] = draws.constant

    run_chunks(
        task,
        n_resamples - first,
        seconds_each=resampler.seconds_each,
        multiple=multiple,
        open_ended=True,
        workers=workers,
        progress=progress,
    )
    return Null(values, null.n_constant + int(constant.sum()))


def empty_null(n_statistics: int = len(STATISTICS)) -> Null:
    """No resamples yet."""
    return Null(np.empty((n_statistics, 0)))


def extremes(observed: Floats, null: Null) -> Flags:
    """Which resamples are at least as extreme as the observed `STATISTICS`, one a row."""
    rows = zip(observed, null.values, STATISTICS.values(), strict=True)
    return np.array([is_extreme(*row, TIE_TOLERANCE) for row in rows])


def sequential_pvalue(extreme: Flags, enough: int) -> float:
    """Besag and Clifford's p-value, for resampling that may stop at `enough` extreme values.

    It is `enough` over the resamples that they took, and the usual one if they never came.
    Resamples after that point do not count, so it is valid however far the run went on.
    """
    positions = np.flatnonzero(extreme)
    if len(positions) >= enough:
        return enough / (int(positions[enough - 1]) + 1)
    return float(pvalues_from_counts(len(positions), len(extreme)))


def as_alpha(alpha: object) -> float:
    """Check a significance level."""
    return as_number("alpha", alpha, 1e-6, 0.5)


def reaches(pvalues: Any, alpha: float) -> Any:
    """Whether p-values are at most `alpha`, whatever an adjustment did to their last digit."""
    return pvalues <= alpha * (1.0 + 1e-12)


def choose_resamples(
    n_resamples: int | None, n_tests: int, adjust: str, alpha: float, tests: str
) -> int:
    """Enough resamples for adjusted p-values to reach `alpha`; a count that cannot is refused."""
    shares = n_tests if adjust in ("holm", "bonferroni", "fdr") else 1
    # Twice the least: a test then survives one extreme resample, and no adjusted p-value of a
    # clear difference sits exactly on alpha.
    ample = max(DEFAULT_RESAMPLES, 1000 * math.ceil(round(2 * shares / alpha / 1000, 9)) - 1)
    if n_resamples is None:
        return as_count(f"The number of resamples for {n_tests:,} {tests}", ample, 1, MAX_RESAMPLES)
    n_resamples = as_count("n_resamples", n_resamples, 1, MAX_RESAMPLES)
    # FDR's threshold rises to alpha itself if every test is extreme.
    fewest = math.ceil(round((1 if adjust == "fdr" else shares) / alpha, 9)) - 1
    if n_resamples < fewest:
        raise ValueError(
            f"{n_resamples:,} resamples are too few for any of {n_tests:,} {tests} ever to reach "
            f"{alpha:g} with the adjustment {adjust!r}: that takes at least {fewest:,}. Leave the "
            f"number out, and {ample:,} are drawn."
        )
    return n_resamples
