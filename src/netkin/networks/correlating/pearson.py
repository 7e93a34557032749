"""Pearson's correlations in one pass over an array that has not been checked."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import for_kernel
from netkin.kernels._types import Floats
from netkin.kernels.correlations._moments import correlations_from_sums
from netkin.kernels.correlations._pairwise_moments import pairwise_correlations
from netkin.networks.correlating.scores import standardized

_BLOCK_CELLS = 2**15  # A block stays in the cache between its subtraction and its product.
_MOST_PAIRWISE_PRODUCTS = 2**28  # Beyond, checks cost little beside the sums.
_FEWEST_BLOCK_ROWS = 1024  # Fewer would make the product of many columns slow.


def pearson(values: Floats) -> Floats:
    """The correlation matrix of finite columns that all vary."""
    corr = plain_pearson(values)
    return (
        _from_origin(standardized(values), np.zeros(values.shape[1]))[0] if corr is None else corr
    )


def plain_pearson(values: NDArray[Any]) -> Floats | None:
    """The correlation matrix; None for gaps, constant columns or numbers that lose digits."""
    spread_out = values[:: max(1, len(values) // 256)]
    with np.errstate(all="ignore"):
        corr, sound = _from_origin(values, np.add.reduce(spread_out, dtype=float) / len(spread_out))
    return corr if sound else None


def pairwise_pearson(values: NDArray[Any]) -> Floats | None:
    """`plain_pearson` under pairwise deletion; None for a large table too."""
    n, p = values.shape
    if n * p * p > _MOST_PAIRWISE_PRODUCTS:
        return None
    corr = np.empty((p, p))
    return corr if pairwise_correlations(for_kernel(values), corr) else None


def _from_origin(values: NDArray[Any], origin: Floats) -> tuple[Floats, bool]:
    """Correlate by sums about `origin`, which is near the means."""
    n, p = values.shape
    size = min(n, max(_BLOCK_CELLS // p, _FEWEST_BLOCK_ROWS))
    sums, products, ones = np.zeros(p), np.zeros((p, p)), np.ones(size)
    for start in range(0, n, size):
        block = values[start : start + size] - origin
        sums += ones[: len(block)] @ block
        products += block.T @ block
    return products, correlations_from_sums(products, sums, origin, n)
