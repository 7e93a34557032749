"""Bootstrap intervals for a network's edges."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.errors import ConvergenceWarning, warn
from netkin._core.limits import MAX_RESAMPLES, check_limit
from netkin._core.options import as_count, as_key, as_number
from netkin._core.parallel import run_chunks
from netkin._core.samples import Sample
from netkin._core.text import printable, table, wrap
from netkin.kernels._simd import LANES32
from netkin.kernels._types import Flags, Floats
from netkin.kernels.resampling._splits import draw_with_replacement
from netkin.networks.estimating.design import checked_groups
from netkin.networks.estimating.estimator import Estimator
from netkin.networks.estimating.network import Network
from netkin.networks.nulls.pooling import pool_raw
from netkin.networks.nulls.resampling import ROW_NUMBERS

MAX_BOOTSTRAP_WEIGHTS = 2**28  # Resamples times edges: 2 GiB.
_MOST_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False)
class EdgeIntervals:
    """The result of `bootstrap_edges`. Printing it lists the strongest edges.

    Attributes
    ----------
    network
        The estimate from all rows.
    low, high
        `(p, p)`: each edge's percentile interval.
    mean, inclusion
        `(p, p)`: its mean weight over the resamples, and the share in which it is not zero.
    confidence, n_resamples
        As given.
    n_failed
        Resamples in which the network could not be estimated. They are left out.
    n_constant
        Resamples in which a column was constant, and so had no edges.
    """

    network: Network
    low: Floats
    high: Floats
    mean: Floats
    inclusion: Floats
    confidence: float
    n_resamples: int
    n_failed: int
    n_constant: int

    def __repr__(self) -> str:
        weights, nodes = self.network.weights, self.network.nodes
        names = [printable(str(each)) for each in nodes or range(len(weights))]
        edges = sorted(zip(*_edges(self.network), strict=True), key=lambda at: -abs(weights[at]))
        link = " -> " if self.network.directed else " - "
        rows = [["Edge", "Weight", "Low", "High", "Included"]]
        for i, j in edges[:_MOST_SHOWN]:
            numbers = [f"{each[i, j]:.3f}" for each in (weights, self.low, self.high)]
            rows.append([names[i] + link + names[j], *numbers, f"{self.inclusion[i, j]:.0%}"])
        lines = [
            wrap(repr(self.network)),
            f"{100 * self.confidence:g}% bootstrap intervals from {self.n_resamples:,} resamples "
            f"({self.n_failed:,} failed):",
            table(rows),
        ]
        if len(edges) > _MOST_SHOWN:
            lines.append(f"The {_MOST_SHOWN} strongest of {len(edges):,}; to_frame() has all.")
        if self.network.model in ("glasso", "ising"):
            lines.append("The penalty shrinks weights, so these intervals are no test against 0.")
        return "\n".join(lines)

    def to_frame(self) -> Any:
        """A pandas frame with one row per pair of nodes."""
        at, fields = _edges(self.network), ("low", "high", "mean", "inclusion")
        return self.network.to_frame().assign(**{name: getattr(self, name)[at] for name in fields})


def bootstrap_edges(
    data: Any,
    *,
    n_resamples: int = 1000,
    confidence: float = 0.95,
    covariates: Any = None,
    model: str | Callable[[Floats], Any] = "glasso",
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
    **options: Any,
) -> EdgeIntervals:
    """Estimate a network, and how much each edge varies when the rows are drawn again.

    Each resample draws rows with replacement and estimates the network again, the choice of
    penalty included, like bootnet's nonparametric bootstrap.

    Parameters
    ----------
    data
        One row per person.
    n_resamples
        The number of bootstrap samples.
    confidence
        The share of them that an interval spans.
    covariates, model, **options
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
    >>> rows = np.random.default_rng(0).normal(size=(500, 4))
    >>> rows[:, 1] += rows[:, 0]
    >>> edges = netkin.bootstrap_edges(rows, rng=0)
    >>> bool(0.5 < edges.low[0, 1] < edges.high[0, 1] < 0.8)
    True
    """
    estimator = Estimator.checked(model=model, **options)
    (sample,) = checked_groups([data], ["data"], estimator, covariates=covariates).samples
    return bootstrap_sample(
        sample,
        estimator,
        n_resamples=n_resamples,
        confidence=confidence,
        rng=rng,
        workers=workers,
        progress=progress,
    )


def bootstrap_sample(
    sample: Sample,
    estimator: Estimator,
    *,
    n_resamples: int,
    confidence: float = 0.95,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> EdgeIntervals:
    """`bootstrap_edges` for checked rows."""
    confidence = as_number("confidence", confidence, 0.5, 0.9999)
    fewest = int(np.ceil(round(2.0 / (1.0 - confidence), 9))) - 1  # One for each tail.
    name = f"The number of resamples for {100 * confidence:g}% intervals"
    n_resamples = as_count(name, n_resamples, fewest, MAX_RESAMPLES)
    key, network = as_key(rng), estimator.fit(sample)
    (n, p), edges = sample.values.shape, _edges(network)
    size = n_resamples * len(edges[0])
    check_limit("The bootstrap would hold {} weights", size, MAX_BOOTSTRAP_WEIGHTS, "Draw fewer.")
    pooled = pool_raw([sample], estimator).table
    draws = np.empty((len(edges[0]), n_resamples))
    failed, constant = np.empty((2, n_resamples), np.bool_)

    def task(start: int, stop: int, flag: Flags) -> None:
        step = max(1, ROW_NUMBERS // n)
        for first in range(start, max(stop, start + 1), step):  # Once even for none, to compile.
            part = slice(first, min(first + step, stop))
            rows = np.empty((part.stop - first, n), np.uint32)
            draw_with_replacement(key, first, rows)
            weights, failed[part], constant[part] = estimator.refit(pooled, rows, flag)
            draws[:, part] = weights[:, edges[0], edges[1]].T

    run_chunks(
        task,
        n_resamples,
        seconds_each=estimator.seconds_per_refit(pooled, n) + 5e-9 * n,
        multiple=LANES32 if estimator.is_gaussian else 1,
        open_ended=True,
        workers=workers,
        progress=progress,
    )
    n_failed = int(failed.sum())
    if n_failed:
        _report_failures(sample.name, estimator, n_failed, n_resamples, fewest)
        draws = draws[:, ~failed]
    summaries = np.zeros((4, p, p))
    tails = [(1.0 - confidence) / 2.0, (1.0 + confidence) / 2.0]
    summaries[2:, edges[0], edges[1]] = draws.mean(axis=1), (draws != 0).mean(axis=1)
    bounds = np.quantile(draws, tails, axis=1, method="weibull", overwrite_input=True)
    summaries[:2, edges[0], edges[1]] = bounds
    if not network.directed:
        summaries += summaries.transpose(0, 2, 1)
    low, high, mean, inclusion = summaries
    counts = (n_resamples, n_failed, int(constant.sum()))
    return EdgeIntervals(network, low, high, mean, inclusion, confidence, *counts)


def _edges(network: Network) -> tuple[Any, ...]:
    """The entries that `Network.to_frame` lists."""
    p = len(network.weights)
    return np.divmod(np.arange(p * p), p) if network.directed else np.triu_indices(p, 1)


def _report_failures(name: str, estimator: Estimator, count: int, total: int, fewest: int) -> None:
    problem = f"The network of {name} could not be estimated in {count:,} of {total:,} resamples"
    hint = ""
    if estimator.model == "glasso" and not estimator.repair:
        hint = " If their matrices are not positive definite, repair=True keeps them."
    if total - count < max(fewest, total / 2):
        raise ValueError(f"{problem}, which leaves too few for intervals.{hint}")
    warn(f"{problem}. They are left out, so intervals may be too narrow.{hint}", ConvergenceWarning)
