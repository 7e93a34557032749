"""Groups' networks as they would come out if the groups had one network."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from netkin.kernels._random import Key
from netkin.kernels._simd import LANES32
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.resampling._split_covariances import Pool, split_covariances
from netkin.kernels.resampling._splits import draw_splits, draw_within_strata
from netkin.networks.correlating.tables import Rows, Table
from netkin.networks.estimating.design import Groups
from netkin.networks.estimating.estimator import Estimator, Refits
from netkin.networks.nulls.ising_null import ThresholdSplits
from netkin.networks.nulls.latent import BLOCK, LatentRows
from netkin.networks.nulls.pooling import (
    discrete_variables,
    mean_shift,
    pool_raw,
    pool_scores,
    stratum_weights,
)

ROW_NUMBERS = 2**23  # Held at a time.
_LARGE_SHIFT = 0.5  # In standard deviations of the answers.
_SHIFT_NOTE = (
    "The groups' mean answers differ by over half a standard deviation. The tests allow for that, "
    "but if the scores behind the answers are skewed, large groups can differ in strength (S, and "
    "the nodes' measures) for that reason alone, above all with yes/no items."
)


class Replicates(NamedTuple):
    """Re-estimated networks, and which replicates were irregular."""

    weights: Floats  # (groups, replicates, p, p); all zero in a failed replicate
    failed: Flags
    constant: Flags


class Resampler:
    """Draws replicates under the null; each depends on `key` and its own number alone.

    Attributes
    ----------
    null, description
        The null that "auto" came to, and how it draws, in words.
    notes
        What a reader must know about this null for these groups.
    seconds_each, multiple
        For `run_chunks`.
    """

    def __init__(self, groups: Groups, estimator: Estimator, key: Key) -> None:
        # Smallest first, as the kernel for two groups sums only the first one's rows.
        self._order = np.argsort([len(each.values) for each in groups.samples], kind="stable")
        groups = groups.select(self._order.tolist())
        samples, sizes = groups.samples, [len(each.values) for each in groups.samples]
        self._estimator, self._key, self._bounds = estimator, key, np.cumsum([0, *sizes])
        self._splitter: _Splitter | ThresholdSplits = _Splitter(groups, self._bounds, key)
        self._latent: LatentRows | None = None
        self._two_groups: Pool | None = None

        self.null = "permutation"
        self.notes: list[str] = []
        if groups.standardize and estimator.model != "ising":
            margins = self._pool_on_one_scale(groups)
        else:
            self._table, self._units = pool_raw(samples, estimator)
            margins = " as they are"
            if groups.standardize and groups.null != "permutation":
                answers = self._table.answers.astype(np.uint8)
                self._splitter = ThresholdSplits(answers, self._bounds, _blocks(groups), key)
                self.null, margins = "model", " with odds that keep each group's thresholds"
        within = " within people" if groups.paired else " within strata" * bool(groups.strata)
        self.description = f"rows permuted{within}{margins}"

        table, p = self._table, self._table.n_variables
        is_plain = estimator.is_linear and not table.has_gaps and len(table.n_levels) == p
        if is_plain and len(samples) == 2 and self._latent is None:
            self._two_groups = Pool(table.values, table.answers, table.values.T @ table.values)
        refits = sum(estimator.seconds_per_refit(table, size) for size in sizes)
        self.seconds_each = refits + self._splitter.seconds_each
        self.multiple = (BLOCK if self._latent else LANES32) if estimator.is_gaussian else 1

    def _pool_on_one_scale(self, groups: Groups) -> str:
        """Pool the rows so that the groups' margins do not matter, and say how."""
        samples, is_linear = groups.samples, self._estimator.is_linear
        discrete = discrete_variables(samples)
        has_gaps = not all(each.is_complete().all() for each in samples)
        if groups.null == "latent" or (groups.null == "auto" and (discrete.any() or has_gaps)):
            self.null = "latent"
        elif is_linear:
            discrete[:] = False
        weights = stratum_weights(groups.strata) if groups.strata else [None] * len(samples)
        self._table, self._units = pool_scores(samples, self._estimator, discrete, weights)
        if self.null == "latent" and (discrete.any() or has_gaps):
            rng = np.random.default_rng(self._key)
            self._latent = LatentRows(
                self._table, self._bounds, discrete, weights, groups.paired, is_linear, rng
            )
            self._table = self._latent.table(0, 0)  # In single precision, half the size.
            if discrete.any() and mean_shift(samples, discrete) > _LARGE_SHIFT:
                self.notes.append(_SHIFT_NOTE)
            kept = ["thresholds"] * bool(discrete.any()) + ["pattern of gaps"] * has_gaps
            return f" on a latent scale, so that each group keeps its {' and its '.join(kept)}"
        answers = np.concatenate([each.all_columns for each in samples])
        self._table = self._table._replace(answers=answers)
        if discrete.all():
            return " as they are"
        return f", {'continuous columns ' * bool(discrete.any())}standardised within groups"

    def draw(self, start: int, stop: int, flag: Flags) -> Replicates:
        """Replicates `start` to `stop`. They are unfinished if `flag` has been set."""
        m, p = stop - start, self._table.n_variables
        weights = np.zeros((len(self._order), m, p, p))
        result = Replicates(weights, np.zeros(m, np.bool_), np.zeros(m, np.bool_))
        size = max(1, ROW_NUMBERS // int(self._bounds[-1]))
        first = start
        while not flag[0]:  # Once even for no replicates, which compiles the kernels.
            last = min(first + size, stop, (first // BLOCK + 1) * BLOCK if self._latent else stop)
            part = slice(first - start, last - start)
            refits = self._refit(first, self._splitter.draw(first, last - first), flag)
            for index, refit in zip(self._order, refits, strict=False):
                weights[index, part] = refit.weights
                result.failed[part] |= refit.failed
                result.constant[part] |= refit.constant
            first = last
            if first == stop:
                break
        weights[:, result.failed] = 0.0
        return result

    def _refit(self, first: int, splits: Rows, flag: Flags) -> Iterator[Refits]:
        """Each group's networks in the replicates from `first` on."""
        sizes = np.diff(self._bounds).tolist()
        if self._two_groups is None:
            for group, rows in enumerate(np.split(splits, self._bounds[1:-1], axis=1)):
                yield self._estimator.refit(self._as_group(group, first), rows.copy(), flag)
            return
        p = self._table.n_variables
        covs, constant = np.empty((2, len(splits), p, p)), np.empty(len(splits), np.bool_)
        split_covariances(self._two_groups, splits, sizes[0], covs[0], covs[1], constant, flag)
        for group in range(0 if flag[0] else 2):
            weights, status = self._estimator.fit_resampled(covs[group], sizes[group], flag)
            yield Refits(weights, status != 0, constant)

    def _as_group(self, group: int, replicate: int) -> Table:
        """The pooled rows as they read in one group."""
        table = self._latent.table(group, replicate) if self._latent else self._table
        if self._units is None:
            return table
        (slope, intercept), values = self._units[group], table.values.copy()
        values[:, : len(slope)] = values[:, : len(slope)] * slope + intercept
        return table._replace(values=values)


def _blocks(groups: Groups) -> Integers:
    """For each pooled row, the person or stratum within which it may change its group."""
    if groups.strata:
        return np.concatenate(groups.strata)
    n = sum(len(each.values) for each in groups.samples)
    return np.arange(n) % (n // len(groups.samples) if groups.paired else 1)


class _Splitter:
    """Random splits of the pooled rows that respect pairs or strata."""

    def __init__(self, groups: Groups, bounds: Integers, key: Key) -> None:
        self._bounds, self._key, self._paired = bounds, key, groups.paired
        k, blocks = len(groups.samples), _blocks(groups)
        self._is_simple = k == 2 and not groups.strata
        self.seconds_each = (1e-9 if self._is_simple else 3e-9) * len(blocks)
        if self._is_simple:
            return
        self._groups = np.repeat(np.arange(k, dtype=np.uint32), np.diff(bounds))
        n_strata = sum(len(np.unique(codes)) for codes in groups.strata or ())
        if n_strata == len(np.unique(blocks)):
            names = ", ".join(sample.name for sample in groups.samples[:4]) + ", ..." * (k > 4)
            raise ValueError(
                f"No stratum occurs in more than one group ({names}), so no row can change its "
                "group. Use coarser strata."
            )
        self._members = np.argsort(blocks, kind="stable").astype(np.uint32)
        self._starts = np.concatenate([[0], np.cumsum(np.bincount(blocks))])

    def draw(self, first: int, count: int) -> Rows:
        """The splits of `count` replicates from `first` on."""
        splits = np.empty((count, self._bounds[-1]), np.uint32)
        if self._is_simple:
            draw_splits(self._key, first, int(self._bounds[1]), self._paired, splits)
        else:
            draw_within_strata(
                self._key, first, self._groups, self._members, self._starts, self._bounds, splits
            )
        return splits
