"""One pass over a stack of networks, to find bad weights and the structure it has."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._buffers import new_vectors
from netkin.kernels._frobenius import diagonal_counts
from netkin.kernels._jit import inlined, kernel, step
from netkin.kernels._simd import LANES64, any_lane, load, maximum, splat
from netkin.kernels._types import Vectors
from netkin.kernels._unaligned import RUNS_AHEAD, load_part, prefetch, transpose_square

LARGEST_WEIGHT = 1e100  # Sums of squares stay finite.
_NEGLIGIBLE = 1e-13


@kernel
def inspect_networks(networks: NDArray[Any]) -> tuple[int, bool]:
    """Find the first network with a NaN, infinite or huge weight; -1 if there is none.

    Also tell whether the strictly lower triangles say everything: whether ignoring the
    asymmetry and the self-loops moves no distance by more than 2e-13.
    """
    m, p, _ = networks.shape
    return _inspect(networks, networks.reshape((m, p * p)), new_vectors(LANES64, np.float64))


@step
def _inspect(networks: NDArray[Any], flat: NDArray[Any], square: Vectors) -> tuple[int, bool]:
    m, p, _ = networks.shape
    negligible, undirected, diagonals = _NEGLIGIBLE / math.sqrt(p), True, flat[:, :: p + 1]
    for index in range(m):
        diagonal = diagonals[index]
        too_large = _count_above(flat[index], LARGEST_WEIGHT)
        if diagonal_counts(diagonal):
            undirected &= _count_above(diagonal, negligible) == 0
        else:
            too_large -= _count_above(diagonal, LARGEST_WEIGHT)
        if too_large:
            return index, False
        undirected = undirected and _is_symmetric(networks[index], negligible, square)
    return -1, undirected


@kernel
def is_plainly_undirected(by_entry: NDArray[Any], start: int, stop: int) -> bool:
    """Whether `inspect_networks` would pass these of a Fortran-ordered stack, given transposed.

    Only a diagonal of zeros is plain.
    """
    p, _, width = by_entry.shape
    negligible, zero = _NEGLIGIBLE / math.sqrt(p), splat(np.empty(0), 0.0)
    plain = zero == zero
    for i in range(p):
        for j in range(i + 1):
            lower, upper = (i * p + j) * width, (j * p + i) * width
            bound = negligible if i == j else LARGEST_WEIGHT
            for k in range(start, stop, LANES64):
                prefetch(by_entry, lower + RUNS_AHEAD * width + k)
                prefetch(by_entry, upper + RUNS_AHEAD * width * p + k)
                weights = load_part(by_entry, lower + k, stop - k, zero)
                mirrored = load_part(by_entry, upper + k, stop - k, zero)
                plain = plain & (abs(weights) < bound) & (abs(weights - mirrored) < negligible)
        if any_lane(~plain):
            return False
    return True


@inlined
def _count_above(values: NDArray[Any], bound: float) -> int:
    """Count the values that are beyond `bound` or NaN."""
    count = 0
    for k in range(len(values)):
        count += not abs(np.float64(values[k])) <= bound
    return count


@inlined
def _is_symmetric(network: NDArray[Any], negligible: float, square: Vectors) -> bool:
    """Compare each square below the diagonal with its mirror image. NaN differs from nothing."""
    p, symmetric = len(network), True
    if p < LANES64:
        for i in range(p):
            for j in range(i):
                symmetric &= abs(np.float64(network[i, j]) - network[j, i]) <= negligible
        return symmetric
    largest = zero = splat(square, 0.0)
    for top in range(0, p, LANES64):
        for left in range(0, top + 1, LANES64):
            i, j = min(top, p - LANES64), min(left, p - LANES64)
            transpose_square(network, j, i, square, 0, 0)
            for k in range(LANES64):
                row = load_part(network, (i + k) * p + j, LANES64, zero)
                largest = maximum(abs(row - load(square, k)), largest)
    return not any_lane(largest > negligible)
