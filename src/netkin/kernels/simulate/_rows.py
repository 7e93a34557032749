"""Triangular algebra on small matrices whose rows are padded to whole float64 vectors."""

import math

import numpy as np

from netkin.kernels._buffers import vectors_in
from netkin.kernels._jit import allocator, step
from netkin.kernels._simd import LANES64, broadcast, load, splat, store
from netkin.kernels._types import Floats

_SINGULAR = 1e-10  # A pivot below this share of its diagonal entry is rounding.


@allocator
def new_space(n_matrices: int, p: int) -> Floats:
    """Zeroed matrices of `p` padded rows, and four spare ones each."""
    per_row = (p + LANES64 - 1) // LANES64
    count = n_matrices * (p + 4) * per_row
    space = vectors_in(np.zeros((count + 1) * LANES64), count)
    return space.reshape((n_matrices, p + 4, per_row * LANES64))


@step
def mix_rows(
    weights: Floats, column: int, rows: Floats, terms: tuple[int, int], entries: tuple[int, int]
) -> None:
    """Sum `weights[k, column] * rows[k]` over the range `terms`, into the last of the `rows`.

    Only the vectors that hold the range `entries` are written.
    """
    width = rows.shape[1]
    per_row = width // LANES64
    for vector in range(entries[0] // LANES64, (entries[1] + LANES64 - 1) // LANES64):
        total = splat(rows, 0.0)
        for k in range(terms[0], terms[1]):
            weight = broadcast(weights, k * width + column)
            total = total + weight * load(rows, k * per_row + vector)
        store(rows, (len(rows) - 1) * per_row + vector, total)


@step
def cholesky(matrix: Floats, p: int) -> bool:
    """Replace an upper triangle by U with U'U = `matrix`; False if not positive definite."""
    sums = matrix[-1]
    for i in range(p):
        mix_rows(matrix, i, matrix, (0, i), (i, p))
        row = matrix[i]
        pivot = row[i] - sums[i]
        if not pivot > _SINGULAR * row[i]:
            return False
        scale = 1.0 / math.sqrt(pivot)
        for j in range(np.uint64(i), np.uint64(p)):
            row[j] = (row[j] - sums[j]) * scale
    return True


@step
def factor_network(network: Floats, factor: Floats) -> bool:
    """Factor I - `network`, whatever its diagonal; False if that is not positive definite."""
    p = len(network)
    for i in range(p):
        given, row = network[i], factor[i]
        row[i] = 1.0
        for j in range(np.uint64(i + 1), np.uint64(p)):
            row[j] = -given[j]
    return cholesky(factor, p)


@step
def correlation_root(network: Floats, factor: Floats, root: Floats) -> bool:
    """Fill the lower triangle R with R'R = the network's correlation matrix, if it has one."""
    if not factor_network(network, factor):
        return False
    p, sums, scales = len(network), root[-1], root[-2]
    for i in range(p):
        mix_rows(factor, i, root, (0, i), (0, i))
        row = root[i]
        row[i] = reciprocal = 1.0 / factor[i, i]
        scales[i] = reciprocal * reciprocal
        for j in range(np.uint64(i)):
            row[j] = -sums[j] * reciprocal
            scales[j] += row[j] * row[j]
    for i in range(p):
        scales[i] = 1.0 / math.sqrt(scales[i])
        row = root[i]
        for j in range(np.uint64(i + 1)):
            row[j] *= scales[j]
    return True
