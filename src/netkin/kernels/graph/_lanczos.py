"""The second smallest and the largest eigenvalue of a connected graph's Laplacian.

Lanczos's recurrence builds a tridiagonal matrix whose extreme eigenvalues approach the
Laplacian's. They do so even after its vectors have lost their orthogonality, so none is stored.
The constant vector, of eigenvalue 0, is projected out at every step.
"""

import numpy as np

from netkin.kernels._bits import count_ones
from netkin.kernels._jit import kernel, reduction, step
from netkin.kernels._random import new_stream, next_uniform
from netkin.kernels._simd import LANES64, lane_bits, load, splat
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.graph._packed import Nodes, arcs_of

# Converged means that half as many steps again moved the values by less than this share,
_TOLERANCE = 1e-12
_ROUNDING = 2e-15  # or by less than this share of the largest.
_FIRST_CHECK = 24


@kernel
def laplacian_extremes(
    starts: Integers, targets: Nodes, weights: Floats, most_steps: int, stop: Flags
) -> tuple[float, float, bool]:
    """Both eigenvalues of one graph, and whether they converged. The largest weight is 1."""
    n = len(starts) - 1
    before, vector, product = np.zeros(n), np.empty(n), np.empty(n)
    diagonal, couplings = np.empty(most_steps), np.zeros(most_steps + 1)
    shifts, state = np.empty(LANES64), new_stream(np.ones(4, np.uint64), 0)
    for v in range(n):
        product[v], state = next_uniform(state)
    _normalize(product, vector)

    low = high = bound = coupling = 0.0
    check = _FIRST_CHECK
    for k in range(most_steps):
        for v in range(n):
            total = -coupling * before[v]
            for arc in arcs_of(starts, v):
                difference = vector[v] - vector[targets[arc]]
                total += difference * weights[arc] if len(weights) else difference
            product[v] = total
        diagonal[k] = _project_out(vector, product)
        before, vector = vector, before
        previous, coupling = coupling, _normalize(product, vector)
        couplings[k + 1] = coupling * coupling
        bound = max(bound, diagonal[k] + previous + coupling)  # Gershgorin's.
        exhausted = coupling < _ROUNDING * bound
        if exhausted or k + 1 in (check, most_steps) or stop[0]:
            check += check // 2
            old_low, old_high = low, high
            low = _eigenvalue(diagonal[: k + 1], couplings, True, bound, shifts)
            high = _eigenvalue(diagonal[: k + 1], couplings, False, bound, shifts)
            low_settled = abs(low - old_low) < _TOLERANCE * low + _ROUNDING * high
            settled = low_settled and abs(high - old_high) < _TOLERANCE * high
            if exhausted or (settled and k + 1 < most_steps) or stop[0]:
                return low, high, True
    return low, high, False


@reduction
def _project_out(unit: Floats, vector: Floats) -> float:
    along = 0.0
    for v in range(len(unit)):
        along += unit[v] * vector[v]
    for v in range(len(unit)):
        vector[v] -= along * unit[v]
    return along


@reduction
def _normalize(vector: Floats, unit: Floats) -> float:
    """Write the centred vector with length 1, and return its length before."""
    mean = squares = 0.0
    for v in range(len(unit)):
        mean += vector[v]
    mean /= len(unit)
    for v in range(len(unit)):
        squares += (vector[v] - mean) ** 2
    scale = 1.0 / np.sqrt(squares) if squares else 0.0
    for v in range(len(unit)):
        unit[v] = (vector[v] - mean) * scale
    return float(np.sqrt(squares))


@step
def _eigenvalue(
    diagonal: Floats, couplings: Floats, smallest: bool, bound: float, shifts: Floats
) -> float:
    """Narrow down an extreme eigenvalue in (0, bound], with one trial shift in each lane.

    A shift lies outside the spectrum if all pivots of the shifted matrix have the same sign.
    """
    sign = 1.0 if smallest else -1.0
    low, width = 0.0, bound
    while width > 1e-15 * low + 1e-18 * bound:
        width /= LANES64 + 1
        for lane in range(LANES64):
            shifts[lane] = low + (lane + 1) * width
        shift, pivot = load(shifts, 0), splat(shifts, 1.0)
        outside = pivot > 0.0
        for k in range(len(diagonal)):
            pivot = (diagonal[k] - shift) * sign - couplings[k] / pivot
            outside = outside & (pivot > 0.0)
        low += width * count_ones(lane_bits(outside if smallest else ~outside))
    return low + width / 2.0
