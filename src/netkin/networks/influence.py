"""How much each row moves each partial correlation. Their squares sum to the edges' noise."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._types import Floats
from netkin.networks.correlations import standardized

# Variances need few digits, and single precision halves the time.
Singles: TypeAlias = NDArray[np.float32]


@dataclass(frozen=True)
class Influence:
    """One group's unregularised edges, in the order of `numpy.triu_indices`, and their sources."""

    edges: Floats
    residuals: Singles  # (p, n): each column given all others, weighted by row.

    @property
    def n(self) -> int:
        """The number of rows."""
        return self.residuals.shape[1]

    def of_rows(self, rows: slice) -> Singles:
        """The influence `(edges, rows)` of some rows."""
        residuals = np.ascontiguousarray(self.residuals[:, rows])
        half_squares = 0.5 * residuals * residuals
        weights = self.edges.astype(np.float32)[:, None]
        influence = np.empty((len(weights), residuals.shape[1]), np.float32)
        start = 0
        for node in range(len(residuals) - 1):
            edges = slice(start, start + len(residuals) - 1 - node)
            part = np.add(half_squares[node], half_squares[node + 1 :], out=influence[edges])
            part *= weights[edges]
            part += residuals[node] * residuals[node + 1 :]
            start = edges.stop
        return influence


def pearson_influence(values: Floats, corr: Floats, n_covariates: int) -> Influence:
    """The influence of complete rows, whose correlation matrix is positive definite."""
    scores = standardized(values)
    n, p = scores.shape
    precision = np.linalg.inv(corr)
    scale = 1.0 / np.sqrt(np.diag(precision))
    residuals = precision @ scores.T
    leverage = (np.einsum("ji,ij->i", residuals, scores) + 1 + n_covariates) / n
    spare = n - p - n_covariates
    residuals *= scale[:, None]
    residuals *= ((spare - 3) / (spare + 1) / np.maximum(1 - leverage, 1 / n) / n**2) ** 0.25
    edges = (-precision * scale * scale[:, None])[np.triu_indices(p, 1)]
    return Influence(edges, residuals.astype(np.float32))
