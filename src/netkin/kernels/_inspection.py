"""One pass over a stack of networks, to find bad weights and the structure it has."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._frobenius import diagonal_counts
from netkin.kernels._jit import kernel

LARGEST_WEIGHT = 1e100  # Sums of squares stay finite.


@kernel
def inspect_networks(networks: NDArray[Any]) -> tuple[int, bool]:
    """Find the first network with a NaN, infinite or huge weight; -1 if there is none.

    Also tell whether the strictly lower triangles say everything: whether ignoring the
    asymmetry and the self-loops moves no distance by more than 2e-13.
    """
    p = networks.shape[1]
    negligible = 1e-13 / math.sqrt(p)
    diagonal = np.empty(p)
    undirected = True
    for index in range(len(networks)):
        usable = True
        for i in range(p):
            diagonal[i] = networks[index, i, i]
            for j in range(i):
                below, above = np.float64(networks[index, i, j]), np.float64(networks[index, j, i])
                usable &= bool(abs(below) + abs(above) <= LARGEST_WEIGHT)
                undirected &= bool(abs(below - above) <= negligible)
        if diagonal_counts(diagonal):
            for i in range(p):
                usable &= abs(diagonal[i]) <= LARGEST_WEIGHT
                undirected &= abs(diagonal[i]) <= negligible
        if not usable:
            return index, False
    return -1, undirected
