"""EBICglasso: the graphical lasso with its penalty chosen by the extended BIC."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import Names, real_array
from netkin._core.errors import ConvergenceWarning, warn
from netkin._core.frames import edge_frame
from netkin._core.limits import MAX_PENALTIES
from netkin._core.options import as_count, as_flag, as_number
from netkin._core.parallel import run_chunks
from netkin._core.stacks import Stack
from netkin.kernels._simd import LANES32
from netkin.kernels._types import Flags, Floats
from netkin.kernels.glasso._fits import GlassoFits, GlassoSettings
from netkin.kernels.glasso._path import fit_paths
from netkin.networks.estimating.partial import as_covariances, invert_or_explain


@dataclass(frozen=True, eq=False, repr=False)
class GlassoResult:
    """Fitted networks. For one matrix the fields after `weights` are numbers, else arrays.

    Attributes
    ----------
    weights
        Partial correlations `(..., p, p)`, with a zero diagonal.
    penalty
        The chosen penalty.
    n_edges
        The number of edges.
    ebic
        The EBIC at the chosen penalty, before any refit.
    converged
        False where the solver reached its cap on steps; a warning says so too.
    nodes
        The variables' names, or None if the input had none.
    """

    weights: Floats
    penalty: Any
    n_edges: Any
    ebic: Any
    converged: Any
    nodes: Names | None

    def __repr__(self) -> str:
        shape, p = self.weights.shape[:-2], self.weights.shape[-1]
        if not shape:
            return (
                f"EBICglasso network: {p} nodes, {self.n_edges} edges, "
                f"penalty {self.penalty:.4g}, EBIC {self.ebic:.2f}"
            )
        edges = f", {self.n_edges.min()} to {self.n_edges.max()} edges" if all(shape) else ""
        return f"EBICglasso networks: a stack of shape {shape}, {p} nodes{edges}"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.weights, dtype, copy=copy)

    def to_frame(self) -> Any:
        """A pandas frame of weights, with one row per network and pair of nodes."""
        return edge_frame(self.weights, self.nodes)


def ebic_glasso(
    corr: Any,
    n: Any,
    *,
    gamma: float = 0.5,
    threshold: bool = False,
    refit: bool = False,
    n_penalties: int = 100,
    penalty_ratio: float = 0.01,
    workers: int | None = None,
    progress: bool = False,
) -> GlassoResult:
    """Estimate sparse partial-correlation networks, as qgraph's EBICglasso does.

    Each penalty's fit maximises `log det K - tr(S K) - penalty * sum(|K_ij|, i != j)`. The
    one with the lowest `EBIC = n (tr(S K) - log det K) + edges (log n + 4 gamma log p)` wins.

    Parameters
    ----------
    corr
        A positive definite correlation or covariance matrix `(p, p)`, or a stack of them.
    n
        The number of rows behind each matrix: one number, or one per matrix.
    gamma
        The EBIC's preference for sparse networks; 0 gives the BIC.
    threshold
        At each penalty, first set entries of K below `log(p (p - 1) / 2) / sqrt(n)` to zero.
        A penalty at which that leaves K indefinite is passed over.
    refit
        Estimate the chosen edges again without a penalty.
    n_penalties, penalty_ratio
        The grid: so many penalties, evenly spaced in the logarithm from `penalty_ratio` times
        the largest absolute correlation up to that correlation.
    workers
        Threads to use; by default, one per available CPU.
    progress
        Show a progress bar.

    Examples
    --------
    >>> import netkin
    >>> fit = netkin.ebic_glasso([[1, 0.5, 0.25], [0.5, 1, 0.5], [0.25, 0.5, 1]], n=500)
    >>> fit.weights.shape, fit.converged
    ((3, 3), True)
    """
    settings = glasso_settings(gamma, threshold, refit, n_penalties, penalty_ratio)
    return fit_stack(as_covariances(corr, "corr"), n, settings, workers, progress)


def glasso_settings(
    gamma: float, threshold: bool, refit: bool, n_penalties: int, penalty_ratio: float
) -> GlassoSettings:
    """Check the estimator's options."""
    settings = GlassoSettings(
        as_number("gamma", gamma, 0.0, 1000.0),
        as_count("n_penalties", n_penalties, 2, MAX_PENALTIES),
        as_number("penalty_ratio", penalty_ratio, 1e-8, 1.0),
        as_flag("threshold", threshold),
        as_flag("refit", refit),
    )
    if settings.penalty_ratio == 1.0:
        raise ValueError("penalty_ratio must be below 1, or every network would be empty.")
    return settings


def seconds_per_fit(p: int, settings: GlassoSettings) -> float:
    """A rough cost, for sizing chunks."""
    return (1e-6 + 4e-8 * p**2 + 3e-9 * p**3) * (3.0 if settings.threshold else 1.0)


def new_fits(m: int, p: int) -> GlassoFits:
    """Room for `m` fits, each with the status OK."""
    counts, status = np.empty(m, np.int64), np.zeros(m, np.int64)
    return GlassoFits(np.empty((m, p, p)), np.empty(m), counts, np.empty(m), status)


def fit_stack(
    stack: Stack, n: Any, settings: GlassoSettings, workers: int | None, progress: bool
) -> GlassoResult:
    """`ebic_glasso` with checked options."""
    rows = _as_rows(n, stack)
    fits = new_fits(stack.size, stack.p)

    def task(start: int, stop: int, flag: Flags) -> None:
        corrs, part = stack.chunk(start, stop), GlassoFits._make(each[start:stop] for each in fits)
        invert_or_explain(stack, start, corrs, part.weights)
        fit_paths(corrs, rows[start:stop], settings, part, flag)

    seconds = seconds_per_fit(stack.p, settings)
    run_chunks(
        task,
        stack.size,
        seconds_each=seconds,
        multiple=LANES32,
        open_ended=True,
        workers=workers,
        progress=progress,
    )
    if fits.status.any():
        failed = np.flatnonzero(fits.status)
        warn(
            f"The solver reached its cap of {settings.max_steps:,} steps on {len(failed):,} "
            f"of {stack.size:,} matrices, first on {stack.label(failed[0])}; see `converged`. "
            "Nearly collinear variables are the usual cause.",
            ConvergenceWarning,
        )
    fields = (fits.penalty, fits.n_edges, fits.ebic, fits.status == 0)
    penalty, n_edges, ebic, converged = (
        each.reshape(stack.shape) if stack.shape else each.item() for each in fields
    )
    weights = fits.weights.reshape(stack.array.shape)
    return GlassoResult(weights, penalty, n_edges, ebic, converged, stack.nodes)


def _as_rows(n: Any, stack: Stack) -> Floats:
    given = real_array(n, "n")
    rows = np.empty(stack.shape)
    try:
        rows[...] = given
    except ValueError:
        raise ValueError(
            f"n must be one number, or one per matrix {stack.shape}, not of shape {given.shape}."
        ) from None
    low, high = rows.min(initial=np.inf), rows.max(initial=2.0)
    if not (low >= 2 and high <= 1e15):
        raise ValueError(
            f"n is the number of rows, from 2 to 1e15, not {high if low >= 2 else low:g}."
        )
    if low <= stack.p:
        warn(
            f"n is {low:g}, too small for {stack.p} variables: the network will be empty or "
            "unreliable. n is the number of rows (people), not of columns."
        )
    return rows.reshape(-1)
