"""Correlations from sums of products."""

import numpy as np

from netkin.kernels._jit import kernel
from netkin.kernels._types import Floats


@kernel
def correlations_from_sums(products: Floats, sums: Floats, origin: Floats, n: int) -> bool:
    """Turn `products`, summed about `origin`, into correlations; tell whether digits were kept."""
    scale, sound = np.empty(len(sums)), True
    for i in range(len(sums)):
        squares = products[i, i] - sums[i] * sums[i] / n
        far_from_constant = squares > 1e-20 * n * origin[i] * origin[i]
        sound &= 1e-200 < squares < 1e200 and squares > 0.1 * products[i, i] and far_from_constant
        scale[i], products[i, i] = 1.0 / np.sqrt(abs(squares)), 1.0
        for j in range(i):
            value = (products[i, j] - sums[i] * sums[j] / n) * scale[i] * scale[j]
            products[i, j] = products[j, i] = min(max(value, -1.0), 1.0)
    return sound
