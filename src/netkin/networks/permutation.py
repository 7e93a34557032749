"""The null distribution of two networks' differences, and p-values from it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from netkin._core.parallel import run_chunks
from netkin._core.pvalues import PermutationTest as PermutationTest
from netkin.kernels._buffers import vectors_in
from netkin.kernels._simd import LANES32, LANES64
from netkin.kernels._split_covariances import COLUMN_MULTIPLE, Pool, split_covariances
from netkin.kernels._splits import draw_splits
from netkin.kernels._types import Flags, Floats
from netkin.networks.correlations import standardized
from netkin.networks.estimation import Estimator
from netkin.networks.pairs import similarity

# Each statistic, and the direction in which it speaks against equal networks.
STATISTICS = {"max_difference": "greater", "strength": "greater", "similarity": "less"}

# Two fits of the same rows can differ by the solver's tolerance in every edge.
TIE_TOLERANCE = 1e-7
_OUTLIER_SD = 3.0
_SPLIT_ENTRIES = 2**22  # Row numbers held at a time.


def statistics(a: Floats, b: Floats) -> Floats:
    """`STATISTICS`, one a row, for two `(m, p, p)` stacks of undirected networks."""
    strength = (np.abs(a) - np.abs(b)).sum(axis=(1, 2)) / 2.0  # Each edge is there twice.
    largest = np.abs(a - b).max(axis=(1, 2))
    return np.array([largest, np.abs(strength), similarity(a, b, workers=1)])


@dataclass(frozen=True)
class Null:
    """`STATISTICS` over permutations, one a row, and how many permutations were irregular."""

    values: Floats
    n_constant: int
    n_failed: int


def null_distribution(
    x: Floats,
    y: Floats,
    estimator: Estimator,
    *,
    n_resamples: int,
    paired: bool,
    standardize: bool,
    rng: np.random.Generator,
    workers: int | None,
    progress: bool,
) -> Null:
    """Split the pooled rows at random, and estimate both networks again each time."""
    # The statistics do not depend on the groups' order, and the kernel sums only the first.
    smaller, larger = (x, y) if len(x) <= len(y) else (y, x)
    pool = _pool(smaller, larger, standardize)
    (n, p), n_first = pool.answers.shape, len(smaller)
    key = rng.integers(2**64, size=4, dtype=np.uint64)
    values = np.empty((len(STATISTICS), n_resamples))
    has_constant = np.empty(n_resamples, np.bool_)

    def task(start: int, stop: int, flag: Flags) -> None:
        covs = _draw_covariances(pool, n_first, paired, key, start, has_constant[start:stop], flag)
        if flag[0]:
            return
        a, a_status = estimator.fit_resampled(covs[0], n_first, flag)
        b, b_status = estimator.fit_resampled(covs[1], n - n_first, flag)
        if flag[0]:
            return
        failed = (a_status != 0) | (b_status != 0)
        a[failed] = b[failed] = 0.0
        values[:, start:stop] = np.where(failed, np.nan, statistics(a, b))

    seconds = 2.0 * estimator.seconds_per_fit(p) + 1e-9 * n + 2e-11 * n_first * p**2
    run_chunks(
        task,
        n_resamples,
        seconds_each=seconds,
        multiple=LANES32,
        open_ended=True,
        workers=workers,
        progress=progress,
    )
    return Null(values, int(has_constant.sum()), int(np.isnan(values[0]).sum()))


def group_scores(rows: Floats) -> Floats:
    """One group's columns, centred and divided by a spread that outliers cannot dominate.

    An outlier inflates both its group's standard deviation and its correlations. Dividing by
    the plain one would shrink it in the pool, and make the null distribution too narrow.
    """
    scores = standardized(rows)
    scores /= np.sqrt(np.minimum(scores * scores, _OUTLIER_SD**2).mean(axis=0))
    return scores


def _pool(first: Floats, second: Floats, standardize: bool) -> Pool:
    answers = np.concatenate([first, second])
    n, p = answers.shape
    width = -(-(p + 1) // COLUMN_MULTIPLE) * COLUMN_MULTIPLE
    values = vectors_in(np.zeros(n * width + LANES64), n * width // LANES64).reshape(n, width)
    if standardize:
        values[: len(first), :p] = group_scores(first)
        values[len(first) :, :p] = group_scores(second)
    else:
        values[:, :p] = standardized(answers)  # Changes no correlation, and keeps sums accurate.
    values[:, p] = 1.0
    return Pool(values, answers, values.T @ values)


def _draw_covariances(
    pool: Pool,
    n_first: int,
    paired: bool,
    key: NDArray[np.uint64],
    first: int,
    has_constant: Flags,
    stop: Flags,
) -> Floats:
    """Both groups' covariances, `(2, m, p, p)`, in the `m` permutations from `first` on."""
    (n, p), m = pool.answers.shape, len(has_constant)
    covs = np.empty((2, m, p, p))
    size = max(1, _SPLIT_ENTRIES // n)
    for at in range(0, max(m, 1), size):  # Once even for none, which compiles the kernels.
        part = slice(at, at + size)
        splits = np.empty((min(size, m - at), n), np.uint32)
        draw_splits(key, first + at, n_first, paired, splits)
        split_covariances(
            pool, splits, n_first, covs[0, part], covs[1, part], has_constant[part], stop
        )
        if stop[0]:
            break
    return covs
