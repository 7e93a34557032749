"""Two groups' networks: how alike they are, whether they differ, and where."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.errors import ConvergenceWarning, warn
from netkin._core.frames import as_frame
from netkin._core.limits import MAX_RESAMPLES
from netkin._core.options import as_choice, as_count, as_generator
from netkin._core.parallel import head_start
from netkin._core.pvalues import ADJUSTMENTS, PermutationTest, permutation_test
from netkin.kernels._types import Floats
from netkin.networks.comparing import summary
from netkin.networks.comparing.differences import DifferenceTally, EdgeTests, NodeTests
from netkin.networks.comparing.study import Method, PairEffects, Study
from netkin.networks.estimating.design import checked_groups
from netkin.networks.estimating.estimator import Estimator
from netkin.networks.estimating.network import Network
from netkin.networks.nulls.bootstrap import EdgeIntervals
from netkin.networks.nulls.permutation import (
    STATISTICS,
    TIE_TOLERANCE,
    as_alpha,
    choose_resamples,
    empty_null,
    extend_null,
    statistics,
)
from netkin.networks.nulls.resampling import Replicates


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(PairEffects):
    """The result of `compare`. Printing it gives a report.

    Attributes
    ----------
    labels, networks
        The two groups' names and estimated networks.
    similarity, edge_correlation
        sF and scor. scor is NaN if a network has no variance, and `notes` then says so.
    corrected, corrected_reason
        The result of `corrected_similarity`; or None, and why the method does not apply.
    chance_similarity, chance_interval
        The median and the central 95% of sF over the resamples: what equal networks give at
        these sample sizes.
    tests
        "max_difference" (the largest edge difference, NCT's M), "strength" (the difference in
        global strength, NCT's S) and "similarity" (sF).
    edges, nodes
        Where the networks differ: `EdgeTests` and `NodeTests`.
    intervals
        With `bootstrap`, what `bootstrap_edges` gives for each group.
    n_resamples
        The number of resamples.
    n_constant
        Resamples in which a column was constant within a group. Such a column has no edges
        in that group, and the resample counts like any other.
    n_failed
        Resamples in which a network could not be estimated. They count as at least as
        extreme as the observed groups, which can only raise the p-values.
    method, alpha
        How the networks were estimated and resampled, and the level at which the report judges.
    """

    networks: tuple[Network, Network]
    tests: dict[str, PermutationTest]
    edges: EdgeTests
    nodes: NodeTests
    intervals: tuple[EdgeIntervals, ...] | None
    method: Method
    alpha: float

    @property
    def interpretation(self) -> list[str]:
        """What the similarity means, in plain paragraphs."""
        return summary.interpretation(self)

    @property
    def notes(self) -> list[str]:
        """What a reader must know to interpret the numbers."""
        return summary.notes(self.labels, self.networks, self.method, [self])

    def __repr__(self) -> str:
        return summary.report(self)

    def to_frame(self) -> Any:
        """A pandas frame with each test's statistic and p-value."""
        return as_frame(
            {
                "test": list(self.tests),
                "statistic": [test.statistic for test in self.tests.values()],
                "pvalue": [test.pvalue for test in self.tests.values()],
            }
        )


def compare(
    x: Any,
    y: Any,
    *,
    n_resamples: int | None = None,
    adjust: str = "max",
    alpha: float = 0.05,
    bootstrap: int | None = None,
    labels: Sequence[str] | None = None,
    paired: bool = False,
    id: Any = None,
    strata: Any = None,
    covariates: Any = None,
    standardize: bool = True,
    null: str = "auto",
    model: str | Callable[[Any], Any] = "glasso",
    correlation: str = "pearson",
    missing: str = "listwise",
    repair: bool = False,
    gamma: float | None = None,
    threshold: bool = False,
    refit: bool = False,
    n_penalties: int = 100,
    penalty_ratio: float = 0.01,
    rule: str = "and",
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Comparison:
    """Estimate two groups' networks, and test their difference by permutation.

    Each permutation splits the pooled rows at the observed group sizes and estimates both
    networks again, the choice of penalty included, as the Network Comparison Test (NCT) does.
    The same permutations test the whole networks, each edge and each node.

    Parameters
    ----------
    x, y
        Each group's `(rows, variables)` array or frame. Named columns are matched by name.
    n_resamples
        The number of permutations: by default 999, or as many more as `adjust` needs.
    adjust
        For the edges' tests as one family, and the nodes' as another: "max" (step-down
        maximum statistic), "holm", "bonferroni", "fdr" or "none".
    alpha
        The level at which the report judges, and which adjusted p-values must be able to reach.
    bootstrap
        The number of bootstrap samples for 95% intervals around each group's edges, if any.
    labels
        The two groups' names, for the report and for messages.
    paired
        Row i of `x` and of `y` are the same person, whose rows then swap on a coin toss.
    id
        The column that identifies people. It pairs the rows, whatever their order.
    strata
        One or more columns; rows swap only with rows that have the same values in them.
    covariates
        One or more columns to regress out of the variables.
    standardize
        Standardise each group's columns before pooling. Without it, as in NCT, groups with
        the same network but different means or spreads are often found to differ.
    null
        How groups with one network are drawn: a plain "permutation" of rows; "latent", which
        keeps each group's thresholds and gaps; or "model", which keeps an Ising network's
        thresholds. "auto" takes the one that suits the data; see docs/data.md.
    model, correlation, missing, repair, gamma, threshold, refit, n_penalties, penalty_ratio, rule
        As for `estimate`.
    rng
        Anything `numpy.random.default_rng` takes. The result does not depend on `workers`.
    workers
        Threads to use; by default, one per available CPU.
    progress
        Show a progress bar.

    Examples
    --------
    >>> import numpy as np, netkin
    >>> x, y = np.random.default_rng(0).normal(size=(2, 400, 5))
    >>> y[:, 1] += y[:, 0]
    >>> result = netkin.compare(x, y, rng=0)
    >>> result.tests["similarity"].pvalue
    0.001
    >>> differs = result.edges.pvalue <= 0.05
    >>> result.edges.a[differs], result.edges.b[differs]
    (array([0]), array([1]))
    """
    estimator = Estimator.checked(
        model=model,
        correlation=correlation,
        missing=missing,
        repair=repair,
        gamma=gamma,
        threshold=threshold,
        refit=refit,
        n_penalties=n_penalties,
        penalty_ratio=penalty_ratio,
        rule=rule,
    )
    adjust, alpha = as_choice("adjust", adjust, ("max", *ADJUSTMENTS)), as_alpha(alpha)
    generator = as_generator(rng)
    names = _as_labels(labels)
    groups = checked_groups(
        [x, y],
        names if labels is None else [f"Group {name!r}" for name in names],
        estimator,
        paired=paired,
        id=id,
        strata=strata,
        covariates=covariates,
        standardize=standardize,
        null=null,
    )
    study = Study(names, groups, estimator, workers)
    first, second = study.networks
    tally = DifferenceTally(first, second)
    if n_resamples is not None and adjust in ("max", "none"):  # Few only make p-values coarse.
        n_resamples = as_count("n_resamples", n_resamples, 1, MAX_RESAMPLES)
    else:
        n_resamples = choose_resamples(n_resamples, tally.n_tests, adjust, alpha, "tests")

    def measure(draws: Replicates) -> Floats:
        tally.add(draws)
        return statistics(draws.weights[0], draws.weights[1], study.directed)

    intervals = study.bootstrap(bootstrap, generator, progress)
    with head_start(study.prepare_correction, workers):
        resampler = study.resampler([0, 1], generator)
    drawn = extend_null(
        empty_null(), n_resamples, resampler, measure, workers=workers, progress=progress
    )
    observed = study.statistics(0, 1).tolist()
    result = Comparison(
        **study.effects(0, 1, drawn),
        networks=(first, second),
        tests={
            name: permutation_test(observed[row], drawn.values[row], alternative, TIE_TOLERANCE)
            for row, (name, alternative) in enumerate(STATISTICS.items())
        },
        edges=tally.edge_tests(adjust),
        nodes=tally.node_tests(adjust),
        intervals=intervals,
        method=study.method(resampler),
        alpha=alpha,
    )
    if drawn.n_failed:
        warn(summary.failure_note(drawn.n_failed, n_resamples, result.method), ConvergenceWarning)
    return result


def _as_labels(labels: Sequence[str] | None) -> tuple[str, str]:
    if labels is None:
        return "x", "y"
    if np.shape(labels) != (2,) or str(labels[0]) == str(labels[1]):
        raise ValueError(f"labels must be two different names, not {labels!r}.")
    return str(labels[0]), str(labels[1])
