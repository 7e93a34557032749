"""A checked way from rows to a network, the same for observed and for resampled groups."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from netkin._core.arrays import for_kernel
from netkin._core.options import as_choice, as_flag
from netkin._core.samples import Sample, keep_rows
from netkin._core.stacks import Stack
from netkin.kernels import _status
from netkin.kernels._partial_correlation import SINGULAR, fill_partial_correlations
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.correlations._likelihood_search import LARGEST
from netkin.kernels.glasso._fits import GlassoSettings
from netkin.kernels.glasso._path import fit_paths
from netkin.networks.correlating.correlations import check_correlation_options, correlate
from netkin.networks.correlating.covariates import partial_out, residuals
from netkin.networks.correlating.repair import as_correlation, nearest_correlation
from netkin.networks.correlating.tables import (
    Rows,
    Table,
    correlate_rows,
    pair_shares,
    seconds_to_correlate,
)
from netkin.networks.estimating.custom import CustomModel
from netkin.networks.estimating.glasso import fit_stack, glasso_settings, new_fits, seconds_per_fit
from netkin.networks.estimating.ising import (
    as_binary,
    fit_ising,
    fit_ising_rows,
    ising_settings,
    seconds_per_ising_fit,
)
from netkin.networks.estimating.network import Network
from netkin.networks.estimating.partial import weakest_direction

_MODELS = ("glasso", "pcor", "ising")
# The options that each model uses. A repaired matrix is all but singular, so it needs a penalty.
_OPTIONS = {
    "glasso": {"correlation", "missing", "repair", *GlassoSettings._fields},
    "pcor": {"correlation", "missing"},
    "ising": {"gamma", "rule"},
    "custom": {"missing"},
}
_CUSTOM_SECONDS = 1e-3


class Refits(NamedTuple):
    """Resampled groups' networks, and which of them were irregular."""

    weights: Floats
    failed: Flags
    constant: Flags


@dataclass(frozen=True)
class Estimator:
    """`estimate`'s options."""

    model: str  # "custom" for a function
    settings: Any  # the model's own
    correlation: str = "pearson"
    missing: str = "listwise"
    repair: bool = False

    @classmethod
    def checked(
        cls,
        *,
        model: str | Callable[[Floats], Any] = "glasso",
        correlation: str = "pearson",
        missing: str = "listwise",
        repair: bool = False,
        rule: str = "and",
        gamma: float | None = None,
        threshold: bool = False,
        refit: bool = False,
        n_penalties: int = 100,
        penalty_ratio: float = 0.01,
    ) -> Estimator:
        """Check the options, and refuse those that the model would ignore."""
        check_correlation_options("correlation", correlation, missing)
        name = "custom" if callable(model) else as_choice("model", model, _MODELS)
        settings: Any = glasso_settings(
            0.5 if gamma is None else gamma, threshold, refit, n_penalties, penalty_ratio
        )
        changed = {
            "correlation": correlation != "pearson",
            "missing": missing != "listwise",
            "repair": as_flag("repair", repair),
            "rule": rule != "and",
            **{
                option: getattr(settings, option) != default
                for option, default in GlassoSettings._field_defaults.items()
            },
        }
        ignored = [each for each in changed if changed[each] and each not in _OPTIONS[name]]
        if ignored:
            which = "A function as the model" if callable(model) else f"model={name!r}"
            raise ValueError(f"{which} has no use for the option {ignored[0]}; leave it out.")
        if callable(model):
            settings = CustomModel(model)
        elif name == "ising":
            settings = ising_settings(gamma, rule)
        return cls(name, settings, correlation, missing, repair)

    @property
    def is_gaussian(self) -> bool:
        """Whether the network is fitted to a correlation matrix."""
        return self.model in ("glasso", "pcor")

    @property
    def is_linear(self) -> bool:
        """Whether that matrix is Pearson's."""
        return self.is_gaussian and self.correlation == "pearson"

    def usable_rows(self, sample: Sample, keep: Flags) -> Sample:
        """Keep some rows, if they are enough for the model."""
        if self.model == "ising":
            as_binary(sample)
        return keep_rows(sample, keep, sample.values.shape[1] + 1 if self.is_gaussian else 3)

    def fit(self, sample: Sample) -> Network:
        """The network of usable rows."""
        n: float = len(sample.values)
        if not sample.is_complete().all():
            n = float(pair_shares(np.isnan(sample.values)).sum())
        about = (sample.columns, n, sample.n_dropped, self.model)
        if self.model == "custom":
            return Network(self.settings.fit(sample), *about)
        if self.model == "ising":
            nodewise = fit_ising(sample, self.settings)
            return Network(nodewise.weights, *about, thresholds=nodewise.thresholds)

        corr = correlate(sample, self.correlation)
        if n <= len(corr):
            raise ValueError(
                f"{sample.name} has too few rows: a pair of columns shares {n:.1f} on average, "
                f"for {len(corr)} variables. Leave out the columns with many gaps."
            )
        weights, status = _partial_correlations(corr[None])
        eigenvalue = None
        if status[0] and self.repair and weakest_direction(corr)[0] < -SINGULAR:
            eigenvalue, corr = weakest_direction(corr)[0], nearest_correlation(corr)
        elif status[0] or (self._perfect(corr).any() and not self.repair):
            raise ValueError(self._why_unusable(sample, corr))
        network = Network(weights[0], *about, correlation=self.correlation, repaired=eigenvalue)
        if self.model == "pcor":
            return network
        stack = Stack(sample.name, corr, sample.columns)
        fit = fit_stack(stack, n, self.settings, workers=1, progress=False)
        return replace(network, weights=fit.weights, penalty=fit.penalty, ebic=fit.ebic)

    def seconds_per_fit(self, p: int) -> float:
        """The rough cost of a network from a correlation matrix, for sizing chunks."""
        return seconds_per_fit(p, self.settings) / (1.0 if self.model == "glasso" else 50.0)

    def seconds_per_refit(self, table: Table, n: int) -> float:
        """The rough cost of a network from `n` rows."""
        if self.model == "custom":
            return _CUSTOM_SECONDS
        if self.model == "ising":
            return seconds_per_ising_fit(n, table.n_variables)
        fit = self.seconds_per_fit(table.n_variables)
        return fit + seconds_to_correlate(table, self.correlation, n)

    def refit(self, table: Table, rows: Rows, stop: Flags) -> Refits:
        """One network for each choice of rows; unfinished if `stop` has been set."""
        if self.model == "custom":
            return self._refit_custom(table, rows, stop)
        p = table.n_variables
        if self.model == "ising":
            answers = table.values[:, :p].astype(np.uint8)
            weights, status, constant = fit_ising_rows(answers, rows, self.settings, stop)
            return Refits(weights, status != 0, constant)
        corrs = correlate_rows(table, self.correlation, rows, stop)
        if stop[0]:
            corrs[:] = np.eye(len(table.n_levels))
        undefined = np.isnan(corrs)
        corrs[undefined] = 0.0
        n: Any = rows.shape[1]
        if table.has_gaps:
            n = np.maximum(table.gaps.pair_shares.take(rows).sum(axis=1), 2.0)
        check = table.has_gaps or self.correlation == "polychoric" or len(table.n_levels) > p
        weights, status = self.fit_resampled(partial_out(corrs, p), n, stop, check)
        return Refits(weights, status != 0, np.asarray(undefined[:, :p, :p].any(axis=(1, 2))))

    def fit_resampled(
        self, covs: Floats, n: Any, stop: Flags, check: bool = False
    ) -> tuple[Floats, Integers]:
        """The networks of resampled groups, and a status that is not 0 where one failed.

        The glasso exists for singular matrices too, so matrices of complete rows need no
        `check`. Others can be indefinite.
        """
        if self.model == "pcor":
            return _partial_correlations(covs)
        fits = new_fits(*covs.shape[:2])
        if check:
            fits.status[:] = _partial_correlations(covs)[1]
            for k in np.flatnonzero(self.repair & (fits.status == _status.NOT_POSITIVE_DEFINITE)):
                if not stop[0]:
                    covs[k], fits.status[k] = nearest_correlation(as_correlation(covs[k])), 0
        fit_paths(for_kernel(covs), np.full(len(covs), n, np.float64), self.settings, fits, stop)
        return fits.weights, fits.status

    def _refit_custom(self, table: Table, rows: Rows, stop: Flags) -> Refits:
        m, p, n_columns = len(rows), table.n_variables, len(table.n_levels)
        refits = Refits(np.zeros((m, p, p)), np.zeros(m, np.bool_), np.zeros(m, np.bool_))
        for k in range(m):
            if stop[0]:
                break
            values = table.values[rows[k], :p]
            refits.constant[k] = not (np.fmin.reduce(values) < np.fmax.reduce(values)).all()
            if n_columns > p:
                values = residuals(values, table.values[rows[k], p:n_columns])
            weights = self.settings.refit(values)
            refits.failed[k] = weights is None
            refits.weights[k] = 0.0 if weights is None else weights
        return refits

    def _perfect(self, corr: Floats) -> Flags:
        """Which columns correlate perfectly with another."""
        bound = LARGEST if self.correlation == "polychoric" else 1.0 - SINGULAR
        return np.asarray((np.abs(corr) >= bound).sum(axis=0) > 1)

    def _why_unusable(self, sample: Sample, corr: Floats) -> str:
        """Name the columns that keep a correlation matrix from being positive definite."""
        smallest, involved = weakest_direction(corr)
        perfect = self._perfect(corr)
        if smallest < -SINGULAR or (perfect.any() and self.correlation == "polychoric"):
            return _indefinite(sample, self, smallest, involved, perfect)
        if perfect.any():
            return (
                f"{sample.name} has duplicate columns, which correlate perfectly: "
                f"{sample.list_columns(perfect)}. Keep one of each."
            )
        return (
            f"{sample.name} has a singular correlation matrix: one of the columns "
            f"{sample.list_columns(involved)} is a linear combination of the "
            "others, as a total score is. Leave it out."
        )


def _partial_correlations(covs: Floats) -> tuple[Floats, Integers]:
    weights, status = np.empty(covs.shape), np.empty(len(covs), np.int64)
    fill_partial_correlations(for_kernel(covs), SINGULAR, weights, status)
    return weights, status


def _indefinite(
    sample: Sample, estimator: Estimator, smallest: float, involved: Flags, perfect: Flags
) -> str:
    ways = ["leave out redundant columns"]
    if estimator.correlation == "polychoric":
        ways += ["merge rare answers", "use correlation='spearman'"]
    if not sample.is_complete().all():
        ways += ["use missing='listwise'"]
    repair = "repair=True" if estimator.model == "glasso" else "model='glasso' and repair=True"
    fault = "is not positive definite" if smallest < 0 else "is all but singular"
    where = f", mainly along columns {sample.list_columns(involved)}"
    if perfect.any():
        where = f", and columns {sample.list_columns(perfect)} correlate perfectly"
    return (
        f"The correlation matrix of {sample.name} {fault}: its smallest eigenvalue is "
        f"{smallest:.3g}{where}. You can {', '.join(ways)}, or pass {repair} for the nearest "
        "matrix that is usable."
    )
