"""Networks implied by factor models."""

import math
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
    k, loading = as_count("n_factors", n_factors, 1, p), as_number("loading", loading, -1e6, 1e6)
    starts = [-(-factor * p // k) for factor in range(k + 1)]
    loadings = np.zeros((p, k))
    for factor in range(k):
        loadings[starts[factor] : starts[factor + 1], factor] = loading
    n_cross = as_count("n_cross", n_cross, 0, starts[2] - starts[1] if k > 1 else 0)
    if as_number("cross_loading", cross_loading, -1e6, 1e6) and not n_cross:
        raise ValueError("cross_loading needs n_cross, the number of items that have it.")
    loadings[starts[1] : starts[1] + n_cross, 0] = cross_loading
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
    shape = _variances_shape(weights, between, errors)
    check_result_size(math.prod(shape) * p)
    cov = np.empty((*shape, p))
    np.matmul(weights if between is None else weights @ between, weights.mT, out=cov)
    variances = cov.reshape(*shape[:-1], p * p)[..., :: p + 1]  # A view.
    if errors is None and np.count_nonzero(variances < 1.0) < variances.size:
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


def _variances_shape(
    weights: Floats, between: Floats | None, errors: Floats | None
) -> tuple[int, ...]:
    """The models' leading axes and their items."""
    between_shape = weights.shape[-1:] * 2 if between is None else between.shape
    errors_shape = () if errors is None else errors.shape
    if len(between_shape) == 2 and not errors_shape:
        return weights.shape[:-1]
    try:
        return np.broadcast_shapes(weights.shape[:-1], (*between_shape[:-2], 1), errors_shape)
    except ValueError:
        raise ValueError(
            f"The models' shapes do not broadcast: loadings {weights.shape}, the factors' "
            f"covariances {between_shape}, error_variances {errors_shape}."
        ) from None


def _factor_cov(k: int, correlation: Any, factor_cov: Any) -> Floats | None:
    """None for the identity."""
    if factor_cov is None:
        if correlation is None:
            return None
        shared, lowest = finite(correlation, "correlation"), -1.0 / max(k - 1, 1)
        if np.count_nonzero((shared < lowest - _ROUNDING) | (shared > 1.0 + _ROUNDING)):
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
