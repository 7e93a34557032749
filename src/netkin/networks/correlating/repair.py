"""The nearest correlation matrix, for one that is not positive definite."""

import numpy as np

from netkin.kernels._types import Floats

SMALLEST_EIGENVALUE = 1e-6
_MAX_STEPS = 200
_SETTLED = 1e-8


def nearest_correlation(corr: Floats) -> Floats:
    """Higham's (2002) alternating projections, with Dykstra's correction.

    The result is a positive definite correlation matrix even at the cap on steps; it is then
    only not quite the nearest.
    """
    current, correction = corr, np.zeros_like(corr)
    for _ in range(_MAX_STEPS):
        values, vectors = np.linalg.eigh(current - correction)
        definite = (vectors * np.maximum(values, SMALLEST_EIGENVALUE)) @ vectors.T
        correction = definite - (current - correction)
        if np.abs(definite.diagonal() - 1.0).max() < _SETTLED:
            break
        current = definite.copy()
        np.fill_diagonal(current, 1.0)
    return as_correlation((definite + definite.T) / 2.0)


def as_correlation(cov: Floats) -> Floats:
    """Scale one covariance matrix to a unit diagonal."""
    scale = np.sqrt(cov.diagonal())
    corr: Floats = cov / np.outer(scale, scale)
    np.fill_diagonal(corr, 1.0)
    return corr
