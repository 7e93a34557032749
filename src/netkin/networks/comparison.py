"""Two groups' networks: how alike they are, and whether they differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netkin._core.arrays import is_frame
from netkin._core.errors import ConvergenceWarning, warn
from netkin._core.frames import as_frame
from netkin._core.limits import MAX_RESAMPLES
from netkin._core.options import as_count, as_flag, as_generator
from netkin._core.pvalues import PermutationTest, permutation_test
from netkin._core.samples import Sample, as_sample, matched
from netkin._core.stacks import as_stack
from netkin.networks import summary
from netkin.networks.estimation import Estimator, Network
from netkin.networks.pairs import correlate_edges
from netkin.networks.permutation import (
    STATISTICS,
    TIE_TOLERANCE,
    null_distribution,
    statistics,
)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of `compare`. Printing it gives a report.

    Attributes
    ----------
    labels, networks
        The two groups' names and estimated networks.
    similarity, edge_correlation
        sF and scor. scor is NaN if a network has no variance, and `notes` then says so.
    tests
        "max_difference" (the largest edge difference, NCT's M), "strength" (the difference in
        global strength, NCT's S) and "similarity" (sF).
    n_constant
        Permutations in which a column was constant within a group. Such a column has no edges
        in that group, and the permutation counts like any other.
    n_failed
        Permutations in which a network could not be estimated. They count as at least as
        extreme as the observed split, which can only raise the p-values.
    paired, standardized
        How the rows were permuted.
    """

    labels: tuple[str, str]
    networks: tuple[Network, Network]
    similarity: float
    edge_correlation: float
    tests: dict[str, PermutationTest]
    n_constant: int
    n_failed: int
    paired: bool
    standardized: bool

    @property
    def n_resamples(self) -> int:
        """The number of permutations."""
        return len(self.tests["similarity"].null_distribution)

    @property
    def chance_similarity(self) -> float:
        """The median sF over permutations: what equal networks give at these sample sizes."""
        return self._chance_quantile(0.5)

    @property
    def chance_interval(self) -> tuple[float, float]:
        """The range of the central 95% of permuted sF values."""
        return self._chance_quantile(0.025), self._chance_quantile(0.975)

    def _chance_quantile(self, level: float) -> float:
        null = self.tests["similarity"].null_distribution
        return float(np.nanquantile(null, level)) if self.n_failed < len(null) else math.nan

    @property
    def notes(self) -> list[str]:
        """What a reader must know to interpret the numbers."""
        return summary.notes(self)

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
    n_resamples: int = 999,
    paired: bool = False,
    standardize: bool = True,
    labels: Sequence[str] | None = None,
    model: str = "glasso",
    correlation: str = "pearson",
    missing: str = "listwise",
    gamma: float = 0.5,
    threshold: bool = False,
    refit: bool = False,
    n_penalties: int = 100,
    penalty_ratio: float = 0.01,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Comparison:
    """Estimate two groups' networks, and test their difference by permutation.

    Each permutation splits the pooled rows at the observed group sizes and estimates both
    networks again, the choice of penalty included, as the Network Comparison Test (NCT) does.

    Parameters
    ----------
    x, y
        Each group's `(rows, variables)` array or frame. Named columns are matched by name.
        Rows with a missing value are dropped and counted.
    n_resamples
        The number of permutations.
    paired
        Row i of `x` and of `y` are the same person. Each pair then swaps groups on a coin toss,
        and is dropped if either row has a missing value.
    standardize
        Standardise each group's columns before pooling. Without it, as in NCT, groups with
        the same network but different means or spreads are often found to differ.
    labels
        The two groups' names, for the report and for messages.
    model, correlation, missing, gamma, threshold, refit, n_penalties, penalty_ratio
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
    >>> netkin.compare(x, y, rng=0).tests["similarity"].pvalue
    0.001
    """
    estimator = Estimator.checked(
        model=model,
        correlation=correlation,
        missing=missing,
        gamma=gamma,
        threshold=threshold,
        refit=refit,
        n_penalties=n_penalties,
        penalty_ratio=penalty_ratio,
    )
    n_resamples = as_count("n_resamples", n_resamples, 1, MAX_RESAMPLES)
    paired, standardize = as_flag("paired", paired), as_flag("standardize", standardize)
    generator = as_generator(rng)
    names = _as_labels(labels)
    first, second = _usable_groups(x, y, None if labels is None else names, paired, estimator)

    a, b = estimator.fit(first), estimator.fit(second)
    observed = statistics(a.weights[None], b.weights[None])[:, 0].tolist()
    null = null_distribution(
        first.values,
        second.values,
        estimator,
        n_resamples=n_resamples,
        paired=paired,
        standardize=standardize,
        rng=generator,
        workers=workers,
        progress=progress,
    )
    tests = {
        name: permutation_test(observed[row], null.values[row], alternative, TIE_TOLERANCE)
        for row, (name, alternative) in enumerate(STATISTICS.items())
    }
    result = Comparison(
        labels=names,
        networks=(a, b),
        similarity=tests["similarity"].statistic,
        edge_correlation=correlate_edges(as_stack(a, "x"), as_stack(b, "y"), False, 1),
        tests=tests,
        n_constant=null.n_constant,
        n_failed=null.n_failed,
        paired=paired,
        standardized=standardize,
    )
    if null.n_failed:
        warn(summary.failure_note(result), ConvergenceWarning)
    return result


def _as_labels(labels: Sequence[str] | None) -> tuple[str, str]:
    if labels is None:
        return "x", "y"
    if np.shape(labels) != (2,) or str(labels[0]) == str(labels[1]):
        raise ValueError(f"labels must be two different names, not {labels!r}.")
    return str(labels[0]), str(labels[1])


def _usable_groups(
    x: Any, y: Any, labels: tuple[str, str] | None, paired: bool, estimator: Estimator
) -> tuple[Sample, Sample]:
    """Both groups' complete rows, over the same columns in the same order."""
    names = [f"Group {label!r}" for label in labels] if labels else ["x", "y"]
    first = as_sample(x, names[0])
    second = matched(as_sample(y, names[1]), first)
    columns = first.columns or second.columns
    keep_first, keep_second = first.is_complete(), second.is_complete()
    if paired:
        _check_pairing(x, y, names)
        keep_first = keep_second = keep_first & keep_second
    return (
        estimator.usable_rows(replace(first, columns=columns), keep_first),
        estimator.usable_rows(replace(second, columns=columns), keep_second),
    )


def _check_pairing(x: Any, y: Any, names: list[str]) -> None:
    if len(x) != len(y):
        raise ValueError(
            f"paired=True needs one row per person in each group, but {names[0]} has "
            f"{len(x):,} rows and {names[1]} has {len(y):,}."
        )
    # Either the labels or the positions could be the people, so neither is assumed.
    ours, theirs = (list(getattr(each, "index", ())) if is_frame(each) else [] for each in (x, y))
    if ours != theirs and set(ours) == set(theirs):
        raise ValueError(
            f"{names[0]} and {names[1]} have the same index labels in another order, and rows "
            "are paired by position. Pass y.loc[x.index] to pair by label, or reset both indexes."
        )
