"""EBICglasso for callers in compiled code."""

import numpy as np

from netkin.kernels._jit import kernel
from netkin.kernels._partial_correlation import partial_correlation
from netkin.kernels._types import Floats
from netkin.kernels.glasso._fits import MAX_STEPS, GlassoFits, GlassoSettings
from netkin.kernels.glasso._path import fit_paths


@kernel
def ebic_glasso(
    corrs: Floats,
    n: float,
    gamma: float = 0.5,
    threshold: bool = False,
    refit: bool = False,
    n_penalties: int = 100,
    penalty_ratio: float = 0.01,
) -> GlassoFits:
    """Fit an `(m, p, p)` stack of correlation or covariance matrices of `n` rows each.

    The options are those of `netkin.ebic_glasso`.
    Where `status` is `NOT_CONVERGED` the fit is the best that was found. Where it is
    anything else but `OK`, the weights, penalty and EBIC are NaN.
    """
    if not (1.0 < n < np.inf and 0.0 <= gamma < np.inf):
        raise ValueError("n must be above 1 and gamma at least 0")
    if not (n_penalties >= 2 and 0.0 < penalty_ratio < 1.0):
        raise ValueError("n_penalties must be at least 2 and penalty_ratio between 0 and 1")
    # All by position: Numba mixes up a named tuple's keywords and defaults.
    settings = GlassoSettings(
        float(gamma),
        int(n_penalties),
        float(penalty_ratio),
        bool(threshold),
        bool(refit),
        MAX_STEPS,
    )
    m = len(corrs)
    weights, status = partial_correlation(corrs)
    fits = GlassoFits(weights, np.empty(m), np.empty(m, np.int64), np.empty(m), status)
    fit_paths(corrs, np.full(m, float(n)), settings, fits, np.zeros(1, np.bool_))
    return fits
