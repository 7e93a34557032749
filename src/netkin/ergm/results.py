"""A fitted model."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.frames import as_frame
from netkin._core.text import table, wrap
from netkin.ergm.pseudo import Design
from netkin.graph.packed import Graph
from netkin.kernels._types import Floats

_METHODS = {
    "exact": "exact maximum likelihood",
    "mcmle": "Monte Carlo maximum likelihood",
    "mple": "maximum pseudo-likelihood",
}


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """What `fit` returns. Arrays are in the order of `terms`.

    Attributes
    ----------
    terms, observed
        The terms' names, and their statistics in the graph.
    coef, covariance
        The estimates, and the inverse of the information.
    coef_error, log_likelihood_error
        Monte Carlo standard errors: how much another `rng` would change the result.
    log_likelihood, null_log_likelihood
        The log probability of the graph under the model, and with all graphs equally likely.
        With `fixed_edges`, both are among the graphs with this many edges.
    method
        "exact", "mcmle" or "mple". With "mple", the likelihoods are pseudo-likelihoods.
    graph, fixed_edges
        What was fitted, without weights.
    n_proposals
        The sampler's work; 0 if none was needed.
    """

    terms: tuple[str, ...]
    observed: Floats
    coef: Floats
    covariance: Floats
    coef_error: Floats
    log_likelihood: float
    log_likelihood_error: float
    null_log_likelihood: float
    method: str
    graph: Graph
    fixed_edges: bool
    _design: Design  # Kept for predictions, since it takes a pass over all pairs.
    n_proposals: int = 0

    @property
    def stderr(self) -> Floats:
        """Standard errors, with the Monte Carlo error included."""
        stderr: Floats = np.sqrt(np.diag(self.covariance) + self.coef_error**2)
        return stderr

    @property
    def pvalues(self) -> Floats:
        """Two-sided Wald tests of each coefficient against 0."""
        return np.array([math.erfc(abs(z) / math.sqrt(2)) for z in self.coef / self.stderr])

    @property
    def deviance(self) -> float:
        """Minus twice the log-likelihood."""
        return -2 * self.log_likelihood

    @property
    def null_deviance(self) -> float:
        """The deviance with all graphs equally likely."""
        return -2 * self.null_log_likelihood

    @property
    def explained_deviance(self) -> float:
        """The null deviance less the deviance."""
        return self.null_deviance - self.deviance

    @property
    def aic(self) -> float:
        """Akaike's criterion: the deviance plus twice the number of terms."""
        return self.deviance + 2 * len(self.terms)

    def to_frame(self) -> Any:
        """A pandas frame with one row per term."""
        columns = {"term": self.terms, "observed": self.observed, "coef": self.coef}
        errors = {"stderr": self.stderr, "coef_error": self.coef_error, "pvalue": self.pvalues}
        return as_frame(columns | errors)

    def __repr__(self) -> str:
        graph, pseudo = self.graph, "pseudo-" * (self.method == "mple")
        rows = [["Term", "Observed", "Estimate", "Std. error", "p"]]
        for name, count, coef, stderr, p in zip(
            self.terms, self.observed, self.coef, self.stderr, self.pvalues, strict=True
        ):
            shown = f"{count:,.2f}".removesuffix(".00")
            pvalue = f"{p:.3f}" if p >= 0.001 else "<0.001"
            rows.append([name, shown, f"{coef:#.4g}", f"{stderr:#.3g}", pvalue])
        error = f" +- {self.log_likelihood_error:.2f}" if self.method == "mcmle" else ""
        lines = [
            f"ERGM by {_METHODS[self.method]}",
            f"{graph.n_nodes:,} nodes, {graph.n_edges:,} edges{' (fixed)' * self.fixed_edges}, "
            f"{'' if graph.directed else 'un'}directed",
            "",
            table(rows),
            "",
            f"Log-{pseudo}likelihood {self.log_likelihood:,.2f}{error}, "
            f"{pseudo}AIC {self.aic:,.1f}",
            f"Explained {pseudo}deviance {self.explained_deviance:,.1f} "
            f"of {self.null_deviance:,.1f}",
        ]
        if pseudo:
            caution = "Pseudo-likelihood treats ties as independent: its standard errors can be "
            lines.append(wrap(caution + "far too small, and it cannot see degeneracy."))
        return "\n".join(lines)


def as_fit(value: object, name: str) -> Fit:
    """Check that an argument is a fit."""
    if not isinstance(value, Fit):
        raise TypeError(f"{name} must be a result of ergm.fit, not {type(value).__name__}.")
    return value
