"""Many groups' networks: whether any differ, and which pairs do."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np

from netkin._core.errors import ConvergenceWarning, warn
from netkin._core.executors import as_executor, run_jobs
from netkin._core.options import as_choice, as_flag, as_generator
from netkin._core.parallel import count_workers, progress_bar
from netkin._core.pvalues import ADJUSTMENTS, PermutationTest, adjust_pvalues, permutation_test
from netkin.kernels._types import Floats
from netkin.networks.comparing.group_results import GroupComparison, GroupPair, as_grouping
from netkin.networks.comparing.splitting import split_table
from netkin.networks.comparing.study import Study
from netkin.networks.comparing.summary import failure_note
from netkin.networks.estimating.design import checked_groups
from netkin.networks.estimating.estimator import Estimator
from netkin.networks.nulls.permutation import (
    ENOUGH_EXTREMES,
    STATISTICS,
    TIE_TOLERANCE,
    Null,
    as_alpha,
    choose_resamples,
    empty_null,
    extend_null,
    extremes,
    sequential_pvalue,
    statistics,
)
from netkin.networks.nulls.resampling import Replicates, Resampler

_FIRST_ROUND = 128
_LONGEST_ROUND_SECONDS = 2.0  # The progress bar moves between rounds.


def compare_groups(
    table: Any,
    by: Any = None,
    *,
    groups: Sequence[Any] | None = None,
    grouping: Any = None,
    statistic: str = "similarity",
    adjust: str = "holm",
    alpha: float = 0.05,
    n_resamples: int | None = None,
    early_stop: bool = True,
    bootstrap: int | None = None,
    paired: bool = False,
    id: Any = None,
    strata: Any = None,
    covariates: Any = None,
    standardize: bool = True,
    null: str = "auto",
    rng: Any = None,
    workers: int | None = None,
    executor: Any = None,
    progress: bool = False,
    **estimation: Any,
) -> GroupComparison:
    """Test whether any of several groups' networks differ, and then every pair.

    The omnibus test permutes rows among all groups. Its statistic is the sF of the root mean
    squared distance over pairs, each weighted by the product of its groups' sizes. Each pair is
    tested as in `compare`, on its own rows alone, and the p-values are adjusted over pairs.

    Parameters
    ----------
    table, by
        A frame and its column of groups; or a frame or array and each row's label; or a mapping
        from labels to the groups' tables. All other columns are the variables.
    groups
        The groups to use, in this order; by default all, sorted.
    grouping
        A column, or a mapping from labels, that groups the groups, as regions do countries.
    statistic
        The test behind `pvalues` and the report: "similarity", "max_difference" or "strength".
    adjust
        "holm", "bonferroni", "fdr" or "none".
    alpha
        The level at which the report judges, and which adjusted p-values must be able to reach.
    n_resamples
        Permutations for each test. By default twice as many as the adjusted level needs, and at
        least 999. A number too small ever to reject is refused.
    early_stop
        Stop a pair once 50 permutations were as extreme as it is. Its p-value stays valid.
    bootstrap, paired, id, strata, covariates, standardize, null, rng, workers, progress
        As for `compare`.
    executor
        A `concurrent.futures.Executor` or a Dask client, which then runs the permutations, one
        thread a task. The result is the same.
    **estimation
        The options of `estimate`, such as `model`, `correlation` and `missing`.

    Examples
    --------
    >>> import numpy as np, netkin
    >>> a, b, c = np.random.default_rng(0).normal(size=(3, 400, 5)).cumsum(axis=2)
    >>> result = netkin.compare_groups({"a": a, "b": b, "c": c[:, [0, 2, 1, 3, 4]]}, rng=0)
    >>> result.omnibus.pvalue
    0.001
    >>> result.different.tolist()
    [[False, False, True], [False, False, True], [True, True, False]]
    >>> result.clusters().members
    [['a', 'b'], ['c']]
    """
    estimator = Estimator.checked(**estimation)
    statistic = as_choice("statistic", statistic, tuple(STATISTICS))
    adjust, alpha = as_choice("adjust", adjust, ADJUSTMENTS), as_alpha(alpha)
    early_stop, workers = as_flag("early_stop", early_stop), count_workers(workers)
    generator, executor = as_generator(rng), as_executor(executor)
    tables, grouping = split_table(table, by, groups, grouping)
    labels, k = tuple(tables), len(tables)
    grouping = None if grouping is None else as_grouping(grouping, labels)
    pairs = list(itertools.combinations(range(k), 2))
    n_resamples = choose_resamples(n_resamples, len(pairs), adjust, alpha, "pairs")
    checked = checked_groups(
        list(tables.values()),
        [f"Group {label!r}" for label in labels],
        estimator,
        paired=paired,
        id=id,
        strata=strata,
        covariates=covariates,
        standardize=standardize,
        null=null,
    )
    study = Study(labels, checked, estimator, workers)
    intervals = study.bootstrap(bootstrap, generator, progress)

    # The bar counts fits: k for each resample of the omnibus test, and two for a pair's.
    with progress_bar(n_resamples * (k + 2 * len(pairs)), progress) as show:
        run = _Run(study, n_resamples, workers, executor, show)
        resampler = study.resampler(list(range(k)), generator)
        omnibus, omnibus_null = run.omnibus(resampler)
        method = study.method(resampler)
        del resampler  # It holds several copies of all rows.
        enough = ENOUGH_EXTREMES if early_stop else n_resamples + 1
        tested = run.pairs(pairs, (study.resampler([i, j], generator) for i, j in pairs), enough)

    result = GroupComparison(
        labels=labels,
        networks=study.networks,
        omnibus=omnibus,
        pairs=_adjusted(tested, adjust),
        statistic=statistic,
        adjust=adjust,
        alpha=alpha,
        grouping=grouping,
        intervals=intervals,
        method=method,
    )
    runs: list[Null | GroupPair] = [omnibus_null, *result.pairs]
    if n_failed := sum(each.n_failed for each in runs):
        total = sum(each.n_resamples for each in runs)
        warn(failure_note(n_failed, total, result.method), ConvergenceWarning)
    return result


def overall_similarity(weights: Floats, sizes: Floats) -> Floats:
    """The omnibus statistic of each of `m` sets of `k` networks, `(k, m, p, p)`.

    The weighted sum of squared distances over pairs equals one around the weighted mean, which
    takes k steps and not k squared.
    """
    shares = sizes / sizes.sum()
    deviations = weights - np.einsum("k,kmij->mij", shares, weights)
    spread = shares @ np.einsum("kmij,kmij->km", deviations, deviations)
    mean_square = 2.0 * spread / (1.0 - shares @ shares)
    return np.asarray(1.0 / (1.0 + np.sqrt(mean_square / (weights.shape[-1] / 2.0))))


class _Run:
    """Runs the tests in rounds that all workers share, or as jobs on an executor."""

    def __init__(
        self,
        study: Study,
        n_resamples: int,
        workers: int,
        executor: Executor | None,
        show: Callable[[int], object],
    ) -> None:
        self._study, self._n_resamples, self._executor = study, n_resamples, executor
        self._workers, self._show, self._fits_done = workers if executor is None else 1, show, 0

    def omnibus(self, resampler: Resampler) -> tuple[PermutationTest, Null]:
        """The test of all groups at once. Each round is a job."""
        sizes = np.array([network.n for network in self._study.networks], np.float64)
        ends = [0]
        while ends[-1] < self._n_resamples:
            ends.append(_round_end(ends[-1], self._n_resamples, self._n_resamples, resampler))
        jobs = (
            partial(_omnibus_round, resampler, sizes, start, stop, self._workers)
            for start, stop in itertools.pairwise(ends)
        )
        rounds = []
        for each in run_jobs(jobs, self._executor):
            rounds.append(each)
            self._fits_done += len(sizes) * each.n_resamples
            self._show(self._fits_done)
        values = np.hstack([each.values for each in rounds])
        null = Null(values, sum(each.n_constant for each in rounds))
        observed = float(overall_similarity(self._study.weights[:, None], sizes)[0])
        return permutation_test(observed, null.values[0], "less", TIE_TOLERANCE), null

    def pairs(
        self, pairs: list[tuple[int, int]], resamplers: Iterable[Resampler], enough: int
    ) -> list[dict[str, Any]]:
        """Each `GroupPair`'s fields, but for the adjusted p-values. Each pair is a job."""
        observed = [self._study.statistics(i, j) for i, j in pairs]
        options = self._study.directed, self._n_resamples, enough, self._workers
        show = self._show_round if self._executor is None else None
        jobs = (
            partial(_pair_null, resampler, values, *options, show)
            for resampler, values in zip(resamplers, observed, strict=True)
        )
        tested = []
        for pair, values, null in zip(pairs, observed, run_jobs(jobs, self._executor), strict=True):
            pvalues = [sequential_pvalue(row, enough) for row in extremes(values, null)]
            fields = self._study.effects(*pair, null)
            fields["statistics"] = dict(zip(STATISTICS, values.tolist(), strict=True))
            fields["raw_pvalues"] = dict(zip(STATISTICS, pvalues, strict=True))
            tested.append(fields)
            self._fits_done += 2 * self._n_resamples
            self._show(self._fits_done)
        return tested

    def _show_round(self, n_resamples: int) -> None:
        self._show(self._fits_done + 2 * n_resamples)


def _round_end(done: int, wanted: int, most: int, resampler: Resampler) -> int:
    """How many resamples there are after the next round."""
    longest = max(_FIRST_ROUND, math.ceil(_LONGEST_ROUND_SECONDS / resampler.seconds_each))
    # Early rates are rough, so a round at most quadruples the resamples.
    end = min(wanted, max(4 * done, _FIRST_ROUND), done + longest)
    return min(end + -end % resampler.multiple, most)


def _omnibus_round(
    resampler: Resampler, sizes: Floats, start: int, stop: int, workers: int
) -> Null:
    """The omnibus statistic in the resamples `start` to `stop`."""

    def measure(draws: Replicates) -> Floats:
        return overall_similarity(draws.weights, sizes)[None]

    null = extend_null(Null(np.zeros((1, start))), stop, resampler, measure, workers=workers)
    return Null(null.values[:, start:].copy(), null.n_constant)


def _pair_null(
    resampler: Resampler,
    observed: Floats,
    directed: bool,
    most: int,
    enough: int,
    workers: int,
    show: Callable[[int], None] | None,
) -> Null:
    """Resample until each statistic has `enough` extreme values, or `most` resamples."""

    def measure(draws: Replicates) -> Floats:
        return statistics(draws.weights[0], draws.weights[1], directed)

    null = empty_null()
    while (done := null.n_resamples) < most:
        count = int(extremes(observed, null).sum(axis=1).min())
        if count >= enough:
            break
        # As many as the rarest extreme values need at their rate so far.
        wanted = max(done * enough // (count + 1), done + _FIRST_ROUND)
        end = _round_end(done, wanted, most, resampler)
        null = extend_null(null, end, resampler, measure, workers=workers)
        if show is not None:
            show(end)
    return null


def _adjusted(tested: list[dict[str, Any]], adjust: str) -> tuple[GroupPair, ...]:
    """Each statistic's p-values over all pairs are one family."""
    adjusted = {
        name: adjust_pvalues([pair["raw_pvalues"][name] for pair in tested], adjust).tolist()
        for name in STATISTICS
    }
    return tuple(
        GroupPair(**pair, pvalues={name: adjusted[name][index] for name in STATISTICS})
        for index, pair in enumerate(tested)
    )
