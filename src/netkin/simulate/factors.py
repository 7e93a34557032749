"""Networks implied by factor models."""

from typing import Any

import numpy as np

from netkin._core.limits import MAX_VARIABLES, check_limit, check_result_size
from netkin._core.options import as_count, as_number
from netkin.kernels._types import Floats
from netkin.networks.estimating.partial import partial_correlation
from netkin.simulate.inputs import finite

_ROUNDING = 1e-9


def factor_loadings(
    n_nodes: int,
    n_factors: int = 2,
    *,
    loading: float = 0.7,
    n_cross: int = 0,
    cross_loading: float = 0.0,
) -> Floats:
    """Loadings `(n_nodes, n_factors)` in which each factor has a run of items of its own.

    The first `n_cross` items of the second factor also load on the first, by `cross_loading`.

    Examples
    --------
    >>> from netkin import simulate
    >>> simulate.factor_loadings(4, n_cross=1, cross_loading=0.2).T
    array([[0.7, 0.7, 0.2, 0. ],
           [0. , 0. , 0.7, 0.7]])
    """
    p = as_count("n_nodes", n_nodes, 2, MAX_VARIABLES)
    factor = np.arange(p) * as_count("n_factors", n_factors, 1, p) // p
    loadings = np.zeros((p, n_factors))
    loadings[np.arange(p), factor] = as_number("loading", loading, -1e6, 1e6)
    second = np.flatnonzero(factor == 1)
    crossing = second[: as_count("n_cross", n_cross, 0, len(second))]
    if as_number("cross_loading", cross_loading, -1e6, 1e6) and not n_cross:
        raise ValueError("cross_loading needs n_cross, the number of items that have it.")
    loadings[crossing, 0] = cross_loading
    return loadings


def factor_covariance(
    loadings: Any,
    *,
    correlation: Any = None,
    factor_cov: Any = None,
    error_variances: Any = None,
) -> Floats:
    """The covariance matrix `L Phi L' + Psi` of a factor model. All arguments broadcast.

    Parameters
    ----------
    loadings
        `L`: `(p, factors)`, or a stack.
    correlation
        The correlation between any two factors: a number, or an array for a stack of models.
        It may be 1. By default the factors are uncorrelated.
    factor_cov
        Instead, all of `Phi`: `(factors, factors)`, or a stack.
    error_variances
        The diagonal of `Psi`: a number or `(..., p)`. By default, what gives unit variances.

    Examples
    --------
    >>> from netkin import simulate
    >>> simulate.factor_covariance(simulate.factor_loadings(4), correlation=0.5)[0]
    array([1.   , 0.49 , 0.245, 0.245])
    """
    weights = finite(loadings, "loadings")
    if weights.ndim < 2 or weights.shape[-2] < 2 or not weights.shape[-1]:
        raise ValueError(
            f"loadings must be (items, factors), with 2 items or more, not {weights.shape}."
        )
    p, k = weights.shape[-2:]
    check_limit("loadings has {} items", p, MAX_VARIABLES, "Use fewer items.")
    between = _factor_cov(k, correlation, factor_cov)
    errors = None if error_variances is None else finite(error_variances, "error_variances")
    errors_shape = () if errors is None else errors.shape
    try:
        shape = np.broadcast_shapes((*weights.shape[:-2], p), (*between.shape[:-2], p))
        shape = np.broadcast_shapes(shape, errors_shape)
    except ValueError:
        raise ValueError(
            f"The models' shapes do not broadcast: loadings {weights.shape}, the factors' "
            f"covariances {between.shape}, error_variances {errors_shape}."
        ) from None
    check_result_size(int(np.prod(shape)) * p)
    cov = np.empty((*shape, p))
    cov[...] = weights @ between @ weights.mT
    variances = np.einsum("...ii->...i", cov)  # A view.
    if errors is None and not (variances < 1.0).all():
        raise ValueError(
            f"The factors alone give item {np.argwhere(variances >= 1.0)[0, -1]} a variance of 1 "
            "or more. Use smaller loadings, or give error_variances."
        )
    if errors is not None and not (errors > 0.0).all():
        raise ValueError("error_variances must be positive.")
    variances[...] = 1.0 if errors is None else variances + errors
    return cov


def factor_network(
    loadings: Any,
    *,
    correlation: Any = None,
    factor_cov: Any = None,
    error_variances: Any = None,
    workers: int | None = None,
) -> Floats:
    """The partial correlations that a factor model implies; see `factor_covariance`.

    Examples
    --------
    >>> import netkin
    >>> from netkin import simulate
    >>> loadings = simulate.factor_loadings(10)
    >>> one, two = simulate.factor_network(loadings, correlation=[1, 0.8])
    >>> round(netkin.similarity(one, two), 2)
    0.81
    """
    cov = factor_covariance(
        loadings, correlation=correlation, factor_cov=factor_cov, error_variances=error_variances
    )
    networks: Floats = partial_correlation(cov, workers=workers)
    return networks


def _factor_cov(k: int, correlation: Any, factor_cov: Any) -> Floats:
    if factor_cov is None:
        shared = finite(0.0 if correlation is None else correlation, "correlation")
        lowest = -1.0 / max(k - 1, 1)
        if ((shared < lowest - _ROUNDING) | (shared > 1.0 + _ROUNDING)).any():
            raise ValueError(f"The correlation of {k} factors must be from {lowest:.3g} to 1.")
        return np.where(np.eye(k, dtype=bool), 1.0, shared[..., None, None])
    if correlation is not None:
        raise ValueError("Give correlation or factor_cov, not both.")
    cov = finite(factor_cov, "factor_cov")
    if cov.shape[-2:] != (k, k):
        raise ValueError(f"factor_cov must be {(k, k)} for {k} factors, not {cov.shape}.")
    if not np.allclose(cov, cov.mT) or (np.linalg.eigvalsh(cov) < -_ROUNDING).any():
        raise ValueError("factor_cov must be symmetric, and have no negative eigenvalue.")
    return cov
