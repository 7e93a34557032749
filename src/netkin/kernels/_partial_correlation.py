"""Partial correlations of a stack of covariance matrices, one matrix per lane."""

import math

import numpy as np

from netkin.kernels import _status
from netkin.kernels._buffers import new_vectors, row_start
from netkin.kernels._jit import inlined, kernel, step
from netkin.kernels._simd import LANES64, lane_bits, load, splat, sqrt, store, where
from netkin.kernels._sweep import sweep, sweep_size
from netkin.kernels._types import Floats, Integers, Vector, Vectors
from netkin.kernels._unaligned import prefetch, transpose

# A variable of whose variance the others leave less than this share is their linear combination.
SINGULAR = 1e-11
SYMMETRY = 1e-6  # As a correlation; float32 rounding passes.


@kernel
def partial_correlation(covs: Floats) -> tuple[Floats, Integers]:
    """Turn an `(m, p, p)` stack of covariance or correlation matrices into networks.

    Returns the networks and a status for each. Where that is not `OK`, the network is NaN.
    """
    m, p, columns = covs.shape
    if p != columns or p < 2:
        raise ValueError("covs must have the shape (m, p, p), with p at least 2")
    networks, status = np.empty((m, p, p)), np.empty(m, np.int64)
    covs = np.asarray(np.ascontiguousarray(covs), np.float64)
    fill_partial_correlations(covs, SINGULAR, networks, status)
    return networks, status


@kernel
def fill_partial_correlations(
    covs: Floats, singular: float, networks: Floats, status: Integers
) -> bool:
    """`partial_correlation` between arrays in C order. Returns whether every status is `OK`."""
    m, p, _ = covs.shape
    space = new_vectors(sweep_size(p) + 3 * p, np.float64)
    row, pivots, scales, matrix = space[:p], space[p : 2 * p], space[2 * p : 3 * p], space[3 * p :]
    all_sound = True
    for first in range(0, m, LANES64):
        batch = covs[first : first + LANES64]
        valid = _read_correlations(batch, row, scales, matrix)
        sweep(matrix, p, pivots)
        sound = valid & _scale_inverse(matrix, p, pivots, singular, scales)
        _write_networks(matrix, sound, row, batch, networks[first : first + LANES64])
        for lane in range(len(batch)):
            found, bit = _status.OK, np.uint64(1 << lane)
            if not lane_bits(sound) & bit:
                all_sound = False
                found = (
                    _status.NOT_POSITIVE_DEFINITE if lane_bits(valid) & bit else _flaw(batch[lane])
                )
            status[first + lane] = found
    return all_sound


@inlined
def _read_correlations(covs: Floats, row: Vectors, scales: Vectors, triangle: Vectors) -> Vector:
    """Pack a batch as correlation matrices. Returns which have no `_flaw`."""
    p, one = len(row), splat(row, 1.0)
    valid = one == one
    for j in range(p if len(covs) < LANES64 else 0):
        store(row, j, one)  # Idle lanes: no slow denormal leftovers.
    for i in range(p):
        transpose(covs[:, i], row)
        variance, start = load(row, i), row_start(i)
        valid = valid & (variance > 0.0) & (variance < math.inf)
        scale = 1.0 / sqrt(variance)
        store(scales, i, scale)
        for j in range(i):
            entry, both = load(row, j), scale * load(scales, j)
            valid = valid & (abs(entry - load(triangle, start + j)) * both < SYMMETRY)
            store(triangle, start + j, entry * both)
        store(triangle, start + i, one)
        for j in range(i + 1, p):  # These wait there to be compared with their mirror images.
            store(triangle, row_start(j) + i, load(row, j))
    return valid


@step
def _flaw(cov: Floats) -> int:
    """Why a matrix is not finite and symmetric with a positive diagonal."""
    status = _status.NOT_SYMMETRIC
    for i in range(len(cov)):
        if cov[i, i] <= 0.0:
            status = _status.DIAGONAL_NOT_POSITIVE
        for j in range(len(cov)):
            if not math.isfinite(cov[i, j]):
                return _status.NOT_FINITE
    return status


@inlined
def _scale_inverse(
    matrix: Vectors, p: int, pivots: Vectors, singular: float, scales: Vectors
) -> Vector:
    """Scale minus the inverse to partial correlations. Returns which lanes are sound."""
    zero = splat(matrix, 0.0)
    sound = zero == zero
    for i in range(p):
        start = row_start(i)
        unexplained = -1.0 / load(matrix, start + i)
        sound = sound & (load(pivots, i) > 0.0) & (unexplained > singular)
        scale = sqrt(unexplained)
        store(scales, i, scale)
        for j in range(i):
            store(matrix, start + j, load(matrix, start + j) * scale * load(scales, j))
        store(matrix, start + i, zero)
    return sound


@inlined
def _write_networks(
    triangle: Vectors, sound: Vector, row: Vectors, covs: Floats, networks: Floats
) -> None:
    """Also fetch the next batch, which is used in too many places at once to be foreseen."""
    p = len(row)
    for i in range(p):
        for j in range(p):
            upcoming = (p * p + i * p + j) * LANES64
            prefetch(covs, upcoming)
            prefetch(networks, upcoming)
            entry = load(triangle, row_start(i) + j if j < i else row_start(j) + i)
            store(row, j, where(sound, entry, np.nan))
        transpose(row[:, : len(networks)], networks[:, i])
