"""Groups' networks as they would come out if the groups had one network."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._buffers import vectors_in
from netkin.kernels._random import Key
from netkin.kernels._simd import LANES32, LANES64
from netkin.kernels._split_covariances import COLUMN_MULTIPLE, Pool, split_covariances
from netkin.kernels._splits import draw_splits, draw_within_strata
from netkin.kernels._types import Flags, Floats
from netkin.networks.correlations import standardized
from netkin.networks.design import Groups
from netkin.networks.estimation import Estimator

_OUTLIER_SD = 3.0
_SPLIT_ENTRIES = 2**22  # Row numbers held at a time.


class Replicates(NamedTuple):
    """Re-estimated networks, and which replicates were irregular."""

    weights: Floats  # (groups, replicates, p, p); all zero in a failed replicate
    failed: Flags
    constant: Flags


class Resampler:
    """Draws replicates under the null; each depends on `key` and its own number alone."""

    def __init__(self, groups: Groups, estimator: Estimator, key: Key) -> None:
        self._estimator, self._key, self._paired = estimator, key, groups.paired
        self._order = np.argsort([len(each.values) for each in groups.samples], kind="stable")
        rows = [groups.samples[index].values for index in self._order]
        self._bounds = np.cumsum([0, *map(len, rows)])
        self._pool = _pool(rows, groups.standardize)
        n, p = self._pool.answers.shape
        fits = len(rows) * estimator.seconds_per_fit(p)
        self.seconds_each = fits + 1e-9 * n + 2e-11 * int(self._bounds[-2]) * p**2
        self.multiple = LANES32
        self.null = "permutation"
        self.description = "rows permuted" + " within people" * groups.paired
        self.description += ", standardised within groups" * groups.standardize

    def draw(self, start: int, stop: int, flag: Flags) -> Replicates:
        """Replicates `start` to `stop`. They are unfinished if `flag` has been set."""
        (n, p), m, sizes = self._pool.answers.shape, stop - start, np.diff(self._bounds)
        weights = np.zeros((len(sizes), m, p, p))
        result = Replicates(weights, np.zeros(m, np.bool_), np.zeros(m, np.bool_))
        covs = np.empty((len(sizes), m, p, p))
        size = max(1, _SPLIT_ENTRIES // n)
        for at in range(0, max(m, 1), size):  # Once even for none, which compiles the kernels.
            part, splits = slice(at, at + size), self._splits(start + at, min(size, m - at))
            constant = np.empty(len(splits), np.bool_)
            for group in range(1 if len(sizes) == 2 else len(sizes)):
                rest = covs[1, part] if len(sizes) == 2 else np.empty_like(covs[0, part])
                lead = np.roll(splits, -self._bounds[group], axis=1) if group else splits
                split_covariances(
                    self._pool, lead, int(sizes[group]), covs[group, part], rest, constant, flag
                )
                result.constant[part] |= constant
            if flag[0]:
                return result
        for group, index in enumerate(self._order):
            weights[index], status = self._estimator.fit_resampled(covs[group], sizes[group], flag)
            result.failed[status != 0] = True
        weights[:, result.failed] = 0.0
        return result

    def _splits(self, first: int, count: int) -> NDArray[np.uint32]:
        sizes, n = np.diff(self._bounds), int(self._bounds[-1])
        splits = np.empty((count, n), np.uint32)
        if len(sizes) == 2:
            draw_splits(self._key, first, int(sizes[0]), self._paired, splits)
            return splits
        groups = np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)
        members, starts = np.arange(n, dtype=np.uint32), np.array([0, n])
        if self._paired:
            members, starts = (
                members.reshape(len(sizes), -1).T.ravel(),
                np.arange(0, n + 1, len(sizes)),
            )
        draw_within_strata(self._key, first, groups, members, starts, self._bounds, splits)
        return splits


def group_scores(rows: Floats) -> Floats:
    """One group's columns, centred and divided by a spread that outliers cannot dominate.

    An outlier inflates both its group's standard deviation and its correlations. Dividing by
    the plain one would shrink it in the pool, and make the null distribution too narrow.
    """
    scores = standardized(rows)
    scores /= np.sqrt(np.minimum(scores * scores, _OUTLIER_SD**2).mean(axis=0))
    return scores


def _pool(groups: list[Floats], standardize: bool) -> Pool:
    answers = np.concatenate(groups)
    n, p = answers.shape
    width = -(-(p + 1) // COLUMN_MULTIPLE) * COLUMN_MULTIPLE
    values = vectors_in(np.zeros(n * width + LANES64), n * width // LANES64).reshape(n, width)
    if standardize:
        values[:, :p] = np.concatenate([group_scores(rows) for rows in groups])
    else:
        values[:, :p] = standardized(answers)  # Changes no correlation, and keeps sums accurate.
    values[:, p] = 1.0
    return Pool(values, answers, values.T @ values)
