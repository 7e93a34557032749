"""Groups' networks as they would come out if the groups had one network."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from netkin.kernels._random import Key
from netkin.kernels._simd import LANES32
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.resampling._splits import WORD_ROWS
from netkin.networks.correlating.subsets import SubsetSums, total_products
from netkin.networks.correlating.tables import Table
from netkin.networks.estimating.design import Groups
from netkin.networks.estimating.estimator import Estimator, Refits
from netkin.networks.nulls.ising_null import ThresholdSplits
from netkin.networks.nulls.latent import BLOCK, LatentRows
from netkin.networks.nulls.pooling import (
    discrete_variables,
    pool_raw,
    pool_scores,
    stratum_weights,
)
from netkin.networks.nulls.splits import Splitter, exchange_blocks

ROW_NUMBERS = 2**23  # Held at a time.
_MOST_GROUPS_BY_SUBSETS = 6  # Each group's subsets take a pass over all groups' rows.
_MOST_SHARING, _FEWEST_CHUNKS = 128, 8
_ROWS_PER_SHARER = 2  # For each column. With fewer rows, a pass costs little beside the fits.
_SHORTEST_PASS = 0.003  # In seconds. Python's share of a shorter one would be large.
_NOTABLE_FADING = 0.02  # Five-point items reach this at a shift of about 0.7 standard deviations.
_FADING_NOTE = (
    "The groups' answers differ in level. If the scores behind them are skewed, that alone can "
    "make one group's correlations about {:.0%} weaker. The tests and the sF by chance allow for "
    "this, so a real difference of that size goes unnoticed. Stronger skew can still pass for a "
    "difference, above all in strength and with yes/no items."
)


class Replicates(NamedTuple):
    """Re-estimated networks, and which replicates were irregular."""

    weights: Floats  # (groups, replicates, p, p); all zero in a failed replicate
    failed: Flags
    constant: Flags


class Resampler:
    """Draws replicates under the null; each depends on `key` and its own number alone.

    `observed` holds the groups' own networks, `(groups, p, p)`.

    Attributes
    ----------
    null, description
        The null that "auto" came to, and how it draws, in words.
    notes
        What a reader must know about this null for these groups.
    seconds_each, multiple
        For `run_chunks`.
    """

    def __init__(self, groups: Groups, estimator: Estimator, observed: Floats, key: Key) -> None:
        # Smallest first, so that the order in which the groups are given changes nothing.
        self._order = np.argsort([len(each.values) for each in groups.samples], kind="stable")
        groups = groups.select(self._order.tolist())
        samples, sizes = groups.samples, [len(each.values) for each in groups.samples]
        self._estimator, self._key, self._bounds = estimator, key, np.cumsum([0, *sizes])
        self._splitter: Splitter | ThresholdSplits = Splitter(groups, key)
        self._latent: LatentRows | None = None

        self.null = "permutation"
        self.notes: list[str] = []
        if groups.standardize and estimator.model != "ising":
            margins = self._pool_on_one_scale(groups, observed[self._order])
        else:
            self._table, self._units = pool_raw(samples, estimator)
            margins = " as they are"
            if groups.standardize and groups.null != "permutation":
                answers, blocks = self._table.answers.astype(np.uint8), exchange_blocks(groups)
                self._splitter = ThresholdSplits(answers, self._bounds, blocks, key)
                self.null, margins = "model", " with odds that keep each group's thresholds"
        within = " within people" if groups.paired else " within strata" * bool(groups.strata)
        self.description = f"rows permuted{within}{margins}"

        table, p = self._table, self._table.n_variables
        is_plain = estimator.is_linear and not table.has_gaps and len(table.n_levels) == p
        self._by_subsets = is_plain and len(samples) <= _MOST_GROUPS_BY_SUBSETS
        has_complement = is_plain and len(samples) == 2 and self._latent is None
        self._totals = total_products(table) if has_complement else None
        refits = sum(estimator.seconds_per_refit(table, size) for size in sizes)
        self.seconds_each = refits + self._splitter.seconds_each
        self.multiple = (BLOCK if self._latent else LANES32) if estimator.is_gaussian else 1
        self._worth_sharing = self._bounds[-1] / (_ROWS_PER_SHARER * p) * self._by_subsets

    def _pool_on_one_scale(self, groups: Groups, observed: Floats) -> str:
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
            # The least favourable skew is the one that weakens the networks that came out weaker.
            lead = int(np.abs(observed).sum(axis=(1, 2)).argmax())
            self._latent = self._latent_rows(discrete, weights, groups.paired, lead)
            if (share := -np.expm1(-self._latent.fadings.mean(axis=1).max())) > _NOTABLE_FADING:
                self.notes.append(_FADING_NOTE.format(share))
            kept = ["thresholds"] * bool(discrete.any()) + ["pattern of gaps"] * has_gaps
            return f" on a latent scale, so that each group keeps its {' and its '.join(kept)}"
        answers = np.concatenate([each.all_columns for each in samples])
        self._table = self._table._replace(answers=answers)
        if discrete.all():
            return " as they are"
        return f", {'continuous columns ' * bool(discrete.any())}standardised within groups"

    def _latent_rows(
        self, discrete: Flags, weights: Sequence[Floats | None], paired: bool, lead: int
    ) -> LatentRows:
        """Hand the pooled rows over to the latent null, and keep only their layout."""
        is_ranked = self._estimator.correlation == "spearman" and self._table.has_short_scales
        dtype = np.float32 if self._estimator.is_linear or is_ranked else np.float64
        rng, nothing = np.random.default_rng(self._key), np.empty((0, 0))
        latent = LatentRows(self._table, self._bounds, discrete, weights, paired, lead, dtype, rng)
        self._table = self._table._replace(values=nothing, answers=nothing)
        return latent

    def schedule(self, first: int, stop: int) -> tuple[Integers, int]:
        """The best order for the replicates `first` to `stop`, and how many to draw at a time.

        Those of one imputation come together, as they can share one pass over its rows.
        """
        numbers = np.arange(first, stop)
        if self._latent:
            numbers = numbers[np.argsort(self._latent.imputation(numbers), kind="stable")]
        for_rows = min(self._worth_sharing, (len(numbers) + BLOCK) // _FEWEST_CHUNKS)
        wanted = min(max(for_rows, _SHORTEST_PASS / self.seconds_each), _MOST_SHARING)
        multiple = self.multiple
        while 2 * multiple <= wanted:
            multiple *= 2
        return numbers, multiple

    def draw(self, numbers: Integers, flag: Flags) -> Replicates:
        """The replicates `numbers`. They are unfinished if `flag` has been set."""
        m, p = len(numbers), self._table.n_variables
        weights = np.empty((len(self._order), m, p, p))
        result = Replicates(weights, np.zeros(m, np.bool_), np.zeros(m, np.bool_))
        for imputation, part in self._passes(numbers):
            if flag[0]:
                break
            refit_groups = self._refit_subsets if self._by_subsets else self._refit_rows
            refits = refit_groups(numbers[part], imputation, flag)
            for index, refit in zip(self._order, refits, strict=False):
                weights[index, part] = refit.weights
                result.failed[part] |= refit.failed
                result.constant[part] |= refit.constant
        weights[:, result.failed] = 0.0
        return result

    def _passes(self, numbers: Integers) -> Iterator[tuple[int, slice]]:
        """Runs of replicates that have one imputation, and whose splits fit in memory."""
        if not len(numbers):
            yield 0, slice(0)  # This compiles the kernels.
            return
        most = max(1, ROW_NUMBERS * (WORD_ROWS if self._by_subsets else 1) // int(self._bounds[-1]))
        imputations = self._latent.imputation(numbers) if self._latent else np.zeros_like(numbers)
        changes = np.flatnonzero(imputations[1:] != imputations[:-1]) + 1
        for start, stop in itertools.pairwise([0, *changes.tolist(), len(numbers)]):
            for first in range(start, stop, most):
                yield int(imputations[start]), slice(first, min(first + most, stop))

    def _refit_rows(self, numbers: Integers, imputation: int, flag: Flags) -> Iterator[Refits]:
        """Each group's networks from lists of its rows, which every estimator can take."""
        for group, rows in enumerate(self._splitter.rows(numbers)):
            yield self._estimator.refit(self._as_group(group, imputation), rows, flag)

    def _refit_subsets(self, numbers: Integers, imputation: int, flag: Flags) -> Iterator[Refits]:
        """The same, faster, for Pearson correlations of complete rows."""
        splits, sums = cast(Splitter, self._splitter).subsets(numbers), None
        for group, (subsets, n) in enumerate(zip(splits, np.diff(self._bounds), strict=True)):
            previous, sums = sums, SubsetSums(subsets, self._table.n_variables)
            if self._latent:
                for rows in sums.slabs():
                    values = self._latent.values(group, imputation, rows)
                    sums.add(values, values, flag, rows.start)
            elif previous and self._totals is not None:
                sums.add_complement(self._table, self._totals, previous, flag)
            else:
                sums.add(self._table.values, self._table.answers, flag)
            if flag[0]:
                return
            covs, constant = sums.covariances()
            weights, status = self._estimator.fit_resampled(covs, n, flag)
            yield Refits(weights, status != 0, constant)

    def _as_group(self, group: int, imputation: int) -> Table:
        """The pooled rows as they read in one group."""
        table = self._latent.table(group, imputation) if self._latent else self._table
        if self._units is None:
            return table
        (slope, intercept), values = self._units[group], table.values.copy()
        values[:, : len(slope)] = values[:, : len(slope)] * slope + intercept
        return table._replace(values=values)
