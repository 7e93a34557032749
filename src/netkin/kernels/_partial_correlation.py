"""Partial correlations of a stack of covariance matrices, one matrix per lane."""

import math

import numpy as np

from netkin.kernels import _status
from netkin.kernels._buffers import new_vectors, row_start
from netkin.kernels._jit import kernel, step
from netkin.kernels._simd import LANES64, load, splat, sqrt, store, where
from netkin.kernels._sweep import sweep, sweep_size
from netkin.kernels._types import Floats, Integers, Vectors

# A variable of whose variance the others leave less than this share is their linear combination.
SINGULAR = 1e-11
_SYMMETRY = 1e-6  # As a correlation; float32 rounding passes.


@kernel
def partial_correlation(covs: Floats) -> tuple[Floats, Integers]:
    """Turn an `(m, p, p)` stack of covariance or correlation matrices into networks.

    Returns the networks and a status for each. Where that is not `OK`, the network is NaN.
    """
    m, p, columns = covs.shape
    if p != columns or p < 2:
        raise ValueError("covs must have the shape (m, p, p), with p at least 2")
    networks, status = np.empty((m, p, p)), np.empty(m, np.int64)
    fill_partial_correlations(covs, SINGULAR, networks, status)
    return networks, status


@kernel
def fill_partial_correlations(
    covs: Floats, singular: float, networks: Floats, status: Integers
) -> None:
    """`partial_correlation` into the caller's arrays."""
    m, p, _ = covs.shape
    size = row_start(p)
    space = new_vectors(sweep_size(p) + 2 * p + 1, np.float64)
    matrix, pivots, scales = space[2 * p + 1 :], space[:p], space[p : 2 * p + 1]
    for first in range(0, m, LANES64):
        count = min(LANES64, m - first)
        for entry in range(size if count < LANES64 else 0):
            store(matrix, entry, splat(matrix, 1.0))  # Idle lanes: no slow denormal leftovers.
        for lane in range(count):
            status[first + lane] = read_correlation(covs[first + lane], matrix, scales, lane)
        sweep(matrix, p, pivots)
        _scale_inverse(matrix, p, pivots, singular, scales)
        for lane in range(count):
            index = first + lane
            if status[index] == _status.OK and not scales[p, lane]:
                status[index] = _status.NOT_POSITIVE_DEFINITE
            _write_network(matrix, lane, status[index] == _status.OK, networks[index])


@step
def read_correlation(cov: Floats, triangle: Vectors, scales: Vectors, lane: int) -> int:
    """Check a matrix, pack it into a lane as a correlation matrix, and return its status."""
    p = len(cov)
    positive = symmetric = True
    probe = 0.0  # Stays 0 unless an entry is NaN or infinite.
    for i in range(p):
        positive &= bool(cov[i, i] > 0.0)
        probe += 0.0 * cov[i, i]
        scale = scales[i, lane] = 1.0 / math.sqrt(abs(cov[i, i]))
        row = triangle[row_start(i) :]
        for j in range(i):
            scale_ij = scale * scales[j, lane]
            row[j, lane] = cov[i, j] * scale_ij
            symmetric &= bool(abs(cov[i, j] - cov[j, i]) * scale_ij <= _SYMMETRY)
        row[i, lane] = 1.0
    if positive and symmetric and probe == 0.0:
        return _status.OK
    for i in range(p):
        for j in range(p):
            if not math.isfinite(cov[i, j]):
                return _status.NOT_FINITE
    return _status.NOT_SYMMETRIC if positive else _status.DIAGONAL_NOT_POSITIVE


@step
def _scale_inverse(
    matrix: Vectors, p: int, pivots: Vectors, singular: float, scales: Vectors
) -> None:
    """Scale minus the inverse to partial correlations; `scales[p]` is 1 where it is sound."""
    sound = splat(matrix, 1.0)
    for i in range(p):
        row = row_start(i)
        unexplained = -1.0 / load(matrix, row + i)
        sound = where((load(pivots, i) > 0.0) & (unexplained > singular), sound, 0.0)
        scale = sqrt(unexplained)
        store(scales, i, scale)
        for j in range(i):
            store(matrix, row + j, load(matrix, row + j) * scale * load(scales, j))
    store(scales, p, sound)


@step
def _write_network(triangle: Vectors, lane: int, sound: bool, network: Floats) -> None:
    for i in range(len(network)):
        row = triangle[row_start(i) :]
        for j in range(i):
            network[i, j] = network[j, i] = row[j, lane] if sound else np.nan
        network[i, i] = 0.0 if sound else np.nan
