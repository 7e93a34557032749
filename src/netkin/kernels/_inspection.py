"""One pass over a stack of networks, to find bad weights and the structure it has."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._frobenius import diagonal_counts
from netkin.kernels._jit import kernel, step

LARGEST_WEIGHT = 1e100  # Sums of squares stay finite.


@kernel
def inspect_networks(networks: NDArray[Any]) -> tuple[int, bool]:
    """Find the first network with a NaN, infinite or huge weight; -1 if there is none.

    Also tell whether the strictly lower triangles say everything: whether ignoring the
    asymmetry and the self-loops moves no distance by more than 2e-13.
    """
    p = networks.shape[1]
    negligible = 1e-13 / math.sqrt(p)
    undirected = True
    for index in range(len(networks)):
        entries = networks[index].ravel()
        diagonal = entries[:: p + 1]
        too_large = _count_above(entries, LARGEST_WEIGHT)
        if diagonal_counts(diagonal):
            undirected &= _count_above(diagonal, negligible) == 0
        else:
            too_large -= _count_above(diagonal, LARGEST_WEIGHT)
        if too_large:
            return index, False
        undirected = undirected and _is_symmetric(entries, p, negligible)
    return -1, undirected


@step
def _count_above(values: NDArray[Any], bound: float) -> int:
    """Count the values that are beyond `bound` or NaN."""
    count = 0
    for k in range(len(values)):
        count += not abs(np.float64(values[k])) <= bound
    return count


@step
def _is_symmetric(entries: NDArray[Any], p: int, negligible: float) -> bool:
    symmetric = True
    for i in range(p):
        row, column = entries[i * p :], entries[i::p]
        for j in range(i):
            symmetric &= bool(abs(np.float64(row[j]) - np.float64(column[j])) <= negligible)
    return symmetric
