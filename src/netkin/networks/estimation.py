"""One group's network from its rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import Names, for_kernel
from netkin._core.frames import edge_frame
from netkin._core.options import as_choice
from netkin._core.samples import Sample, as_sample, keep_rows
from netkin._core.stacks import Stack
from netkin.kernels._glasso_fits import GlassoSettings
from netkin.kernels._glasso_path import fit_paths
from netkin.kernels._partial_correlation import SINGULAR, fill_partial_correlations
from netkin.kernels._types import Flags, Floats, Integers
from netkin.networks.correlations import check_correlation_options, pearson
from netkin.networks.glasso import fit_stack, glasso_settings, new_fits, seconds_per_fit
from netkin.networks.partial import weakest_direction


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """An estimated network. It is accepted wherever a network is.

    Attributes
    ----------
    weights
        Partial correlations `(p, p)`, with a zero diagonal.
    nodes
        The variables' names, or None if the data had none.
    n, n_dropped
        The rows used, and the rows dropped for a missing value.
    model
        "glasso" or "pcor".
    penalty, ebic
        The chosen penalty and its EBIC; None for "pcor".
    """

    weights: Floats
    nodes: Names | None
    n: int
    n_dropped: int
    model: str
    penalty: float | None = None
    ebic: float | None = None

    @property
    def n_edges(self) -> int:
        """The number of edges."""
        return int(np.count_nonzero(self.weights)) // 2

    def __repr__(self) -> str:
        return (
            f"Network ({self.model}): {len(self.weights)} nodes, {self.n_edges} edges, "
            f"n = {self.n:,} ({self.n_dropped:,} rows dropped)"
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.weights, dtype, copy=copy)

    def to_frame(self) -> Any:
        """A pandas frame of weights, with one row per pair of nodes."""
        return edge_frame(self.weights, self.nodes)


def estimate(
    data: Any,
    *,
    model: str = "glasso",
    correlation: str = "pearson",
    missing: str = "listwise",
    gamma: float = 0.5,
    threshold: bool = False,
    refit: bool = False,
    n_penalties: int = 100,
    penalty_ratio: float = 0.01,
) -> Network:
    """Estimate the network of a `(rows, variables)` array or frame.

    Parameters
    ----------
    data
        One row per person, and more complete rows than variables.
    model
        "glasso" for EBICglasso, or "pcor" for all partial correlations, unregularised.
    correlation, missing
        `method` and `missing` of `netkin.correlation`.
    gamma, threshold, refit, n_penalties, penalty_ratio
        As for `ebic_glasso`.

    Examples
    --------
    >>> import numpy as np, netkin
    >>> rows = np.random.default_rng(0).normal(size=(500, 4))
    >>> rows[:, 1] += rows[:, 0]
    >>> network = netkin.estimate(rows)
    >>> network.n, bool(network.weights[0, 1] > 0.5)
    (500, True)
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
    sample = as_sample(data, "data")
    return estimator.fit(estimator.usable_rows(sample, sample.is_complete()))


@dataclass(frozen=True)
class Estimator:
    """A way from rows to a network, the same for observed and for permuted groups."""

    model: str
    settings: GlassoSettings
    correlation: str = "pearson"
    missing: str = "listwise"

    @classmethod
    def checked(
        cls,
        *,
        model: Any = "glasso",
        correlation: str = "pearson",
        missing: str = "listwise",
        repair: bool = False,
        rule: str = "and",
        gamma: float | None = None,
        threshold: bool = False,
        refit: bool = False,
        n_penalties: int = 100,
        penalty_ratio: float = 0.01,
    ) -> "Estimator":
        """Check `estimate`'s options."""
        gamma = 0.5 if gamma is None else gamma
        settings = glasso_settings(gamma, threshold, refit, n_penalties, penalty_ratio)
        check_correlation_options("correlation", correlation, missing)
        if as_choice("model", model, ("glasso", "pcor")) == "pcor" and settings != GlassoSettings():
            raise ValueError("model='pcor' has no penalty, so it takes none of glasso's options.")
        return cls(model, settings)

    def usable_rows(self, sample: Sample, keep: Flags) -> Sample:
        """Keep some rows, if they are enough for a positive definite matrix."""
        return keep_rows(sample, keep, fewest=sample.values.shape[1] + 1)

    def seconds_per_fit(self, p: int) -> float:
        """A rough cost, for sizing chunks."""
        return seconds_per_fit(p, self.settings) / (1.0 if self.model == "glasso" else 50.0)

    def fit(self, sample: Sample) -> Network:
        """The network of usable rows."""
        corr = pearson(sample)
        weights, status = _partial_correlations(for_kernel(corr[None]))
        if status[0]:
            raise ValueError(_redundancy(sample, corr))
        n = len(sample.values)
        about = (sample.columns, n, sample.n_dropped, self.model)
        if self.model == "pcor":
            return Network(weights[0], *about)
        stack = Stack(sample.name, corr, sample.columns)
        fit = fit_stack(stack, n, self.settings, workers=1, progress=False)
        return Network(fit.weights, *about, fit.penalty, fit.ebic)

    def fit_resampled(self, covs: Floats, n: int, stop: Flags) -> tuple[Floats, Integers]:
        """The networks of resampled groups, and a status that is not 0 where one failed.

        The glasso exists for singular matrices too, so those are not refused here.
        """
        if self.model == "pcor":
            return _partial_correlations(for_kernel(covs))
        fits = new_fits(*covs.shape[:2])
        fit_paths(for_kernel(covs), np.full(len(covs), float(n)), self.settings, fits, stop)
        return fits.weights, fits.status


def _partial_correlations(covs: Floats) -> tuple[Floats, Integers]:
    weights, status = np.empty(covs.shape), np.empty(len(covs), np.int64)
    fill_partial_correlations(covs, SINGULAR, weights, status)
    return weights, status


def _redundancy(sample: Sample, corr: Floats) -> str:
    """Name the columns that make a sample's correlation matrix singular."""
    duplicated = (np.abs(corr) > 1.0 - SINGULAR).sum(axis=0) > 1
    if duplicated.any():
        return (
            f"{sample.name} has duplicate columns, which correlate perfectly: "
            f"{sample.list_columns(duplicated)}. Keep one of each."
        )
    return (
        f"{sample.name} has a singular correlation matrix: one of the columns "
        f"{sample.list_columns(weakest_direction(corr)[1])} is a linear combination of the "
        "others, as a total score is. Leave it out."
    )
