"""One pass over dense matrices: check them, and list the entries that could become edges."""

import math

import numpy as np

from netkin.kernels._bits import lowest_one
from netkin.kernels._jit import inlined, kernel, step
from netkin.kernels._simd import LANES64, lane_bits, lane_sum, maximum, splat
from netkin.kernels._types import Floats, Vector
from netkin.kernels._unaligned import load_part, transpose
from netkin.kernels.graph._packed import Nodes
from netkin.kernels.graph._thresholds import count_at_least

_U = np.uint64  # An unsigned index spares each lookup a test for negative ones.
_STRIPE = 8  # Columns read together: one cache line of each row.
_WORD = 64  # Entries compared before any is listed: a branch on each would often be missed.
_SAMPLE = 256  # Entries from which a floor is guessed.
_LARGEST_CACHED = 300  # Nodes. A larger matrix would leave the cache before it is used.
_ROUNDING = 1e-6  # Of an entry, so whatever passes here is symmetric to `Graph` too.


@kernel
def shortlist(
    matrices: Floats,
    directed: bool,
    absolute: bool,
    floor: float,
    wanted: int,
    weights: Floats,
    sources: Nodes,
    targets: Nodes,
) -> int:
    """List each matrix's entries from `floor` up or, unless `wanted` is -1, its strongest so many.

    A list may hold weaker entries too, and all are padded with zeros to the length that is
    returned. That is -1 if a matrix is not finite or, unless directed, not symmetric.
    """
    n = matrices.shape[1]
    columns = np.empty((_STRIPE, n))
    sample, lengths = np.empty(_SAMPLE), np.empty(len(matrices), np.int64)
    longest = 1
    for g in range(len(matrices)):
        if n <= _LARGEST_CACHED:
            sample[0] = _fetch(matrices[g])  # Stored only so that the reading is not dropped.
        lowest = floor
        if wanted >= 0:
            lowest = _guess_floor(matrices[g], absolute, wanted / weights.shape[1], sample)
        while True:
            out = weights[g], sources[g], targets[g]
            lengths[g] = _list_entries(matrices[g], directed, absolute, lowest, columns, out)
            if lengths[g] < 0:
                return -1
            if lengths[g] >= wanted or lowest == -np.inf:
                break
            lowest = -np.inf  # The guess was too high, so list everything.
        longest = max(longest, lengths[g])
    for g in range(len(matrices)):
        for k in range(lengths[g], longest):
            weights[g, k], sources[g, k], targets[g, k] = 0.0, 0, 0
    return longest


@step
def _fetch(matrix: Floats) -> float:
    """Bring a matrix into the cache. Memory is several times faster in order than by columns."""
    total = 0.0
    for k in range(0, matrix.size, _STRIPE):
        total += matrix.flat[k]
    return total


@step
def _guess_floor(matrix: Floats, absolute: bool, share: float, sample: Floats) -> float:
    """A strength that slightly more than `share` of the entries reach, nearly always."""
    n = _U(len(matrix))
    for k in range(len(sample)):
        # Multiples of two irrational fractions cover the matrix evenly.
        u = ((_U(k) * _U(0xC13FA9A9) & _U(0xFFFFFFFF)) * n) >> _U(32)
        v = ((_U(k) * _U(0x91E10DA5) & _U(0xFFFFFFFF)) * (n - _U(1))) >> _U(32)
        value = matrix[u, v + _U(v >= u)]
        sample[k] = abs(value) if absolute else value
    expected = share * len(sample)
    margin = 2.5 * math.sqrt(expected * (1 - share)) + 2  # In binomial standard deviations.
    return _highest_reached(sample, expected + margin)


@step
def _highest_reached(sample: Floats, needed: float) -> float:
    """The highest positive value that `needed` of the sample reach, or else minus infinity.

    Each value between the bounds so far narrows them, as in a bisection. Few do, and counting
    vectorises where sorting would not.
    """
    low, high = 0.0, np.inf
    for value in sample:
        if min(value - low, high - value) > 0:
            if count_at_least(sample, value) >= needed:
                low = value
            else:
                high = value
    return low if low > 0 else -np.inf


@step
def _list_entries(
    matrix: Floats,
    directed: bool,
    absolute: bool,
    floor: float,
    columns: Floats,
    out: tuple[Floats, Nodes, Nodes],
) -> int:
    """List the entries from `floor` up, each the mean of itself and its mirror image.

    Returns their number, or -1. An arc is its own mirror image, so one test finds both faults.
    """
    weights, sources, targets = out
    n, length, faults = len(matrix), _U(0), splat(columns, 0.0)
    sign = -1.0 if absolute else 1.0
    for u in range(n):
        if not directed and u % _STRIPE == 0:
            transpose(matrix[u:, u : u + _STRIPE], columns[:, u:])
        row = matrix[u]
        mirror = row if directed else columns[u % _STRIPE]
        for side in range(0 if directed else 1, 2):  # Only arcs need the left of the diagonal.
            first, last = (u + 1, n) if side else (0, u)
            for start in range(first, last, _WORD):
                end = min(start + _WORD, last)
                word, faults = _inspect(row, mirror, start, end, sign, floor, faults)
                while word:
                    v, word = _U(start + lowest_one(word)), word & (word - _U(1))
                    weights[length] = 0.5 * row[v] + 0.5 * mirror[v]
                    sources[length], targets[length] = u, v
                    length += _U(1)
    return int(np.int64(length)) if lane_sum(faults) == 0.0 else -1


@inlined
def _inspect(
    row: Floats, mirror: Floats, start: int, end: int, sign: float, floor: float, faults: Vector
) -> tuple[np.uint64, Vector]:
    """A bit for each entry of a range that reaches the floor, and `faults` plus its asymmetry.

    An entry that is not finite adds NaN or infinity.
    """
    word, rest = _U(0), end - (end - start) % LANES64
    for v in range(start, rest, LANES64):  # Whole vectors need no mask.
        bits, faults = _inspect_vector(row, mirror, v, LANES64, sign, floor, faults)
        word |= bits << _U(v - start)
    if rest < end:
        bits, faults = _inspect_vector(row, mirror, rest, end - rest, sign, floor, faults)
        word |= bits << _U(rest - start)
    return word & (~_U(0) >> _U(_WORD - (end - start))), faults


@inlined
def _inspect_vector(
    row: Floats, mirror: Floats, v: int, count: int, sign: float, floor: float, faults: Vector
) -> tuple[np.uint64, Vector]:
    zeros = splat(row, 0.0)
    a, b = load_part(row, v, count, zeros), load_part(mirror, v, count, zeros)
    mean = 0.5 * a + 0.5 * b
    bits = lane_bits(~(maximum(mean, sign * mean) < floor))
    return bits, faults + maximum(zeros, abs(a - b) - _ROUNDING * abs(a))
