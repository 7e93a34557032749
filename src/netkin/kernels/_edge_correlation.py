"""Pearson's correlation between two networks' edge weights, and the ranks for Spearman's."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._buffers import new_vectors
from netkin.kernels._frobenius import diagonal_counts
from netkin.kernels._jit import allocator, inlined, kernel, step
from netkin.kernels._simd import LANES64, lane_sum, load, splat, store, where
from netkin.kernels._types import Floats, Integers, Vector
from netkin.kernels._unaligned import RUNS_AHEAD, load_part, prefetch

# Weights whose spread is this small a share of their size differ by rounding alone.
_EQUAL_TO_ROUNDING = 1e-12
PERFECT = 1.0 - 1e-15  # A correlation beyond this misses 1 by rounding alone.
# Up to so many edges, comparing each with all others is quicker than sorting them.
MOST_COUNTED = 32 * LANES64
_BATCH = 256  # Pairs, whose moments stay in the first-level cache.

# The rows of a batch's moments: each pair's mean weights, and its sums about those means.
_MEAN_X, _MEAN_Y, _XX, _YY, _XY = range(5)


@kernel
def paired_correlations(
    a: NDArray[Any], in_a: Integers, b: NDArray[Any], in_b: Integers, p: int, out: Floats
) -> float:
    """Correlate the off-diagonal entries of the flat networks `a[in_a[k]]` and `b[in_b[k]]`.

    The result is NaN where a network has no variance. Returns a sum of squared weights, in which
    a NaN or infinite one shows.
    """
    squares, moments = 0.0, _new_moments()
    for first in range(0, len(out), _BATCH):
        part = slice(first, first + _BATCH)
        squares += _fill_moments(a, in_a[part], b, in_b[part], p, moments)
        squares += _correlate(moments, p, out[part])
    return squares


@kernel
def woven_correlations(a: NDArray[Any], b: NDArray[Any], start: int, out: Floats) -> float:
    """`paired_correlations` from `start` on for two Fortran-ordered stacks, given transposed.

    Here a diagonal of NaN shows in the sum too.
    """
    squares, moments = 0.0, _new_moments()
    for first in range(0, len(out), _BATCH):
        part = out[first : first + _BATCH]
        moments[:] = 0.0
        squares += _fill_woven_moments(a, b, start + first, len(part), moments)
        squares += _correlate(moments, len(a), part)
    return squares


@allocator
def _new_moments() -> Floats:
    return new_vectors(5 * _BATCH // LANES64, np.float64).reshape((5, _BATCH))


@step
def _fill_moments(
    a: NDArray[Any], in_a: Integers, b: NDArray[Any], in_b: Integers, p: int, moments: Floats
) -> float:
    """Take two passes over each pair. Returns the self-loops' sum of squares."""
    squares, loops_a, loops_b = 0.0, a[:, :: p + 1], b[:, :: p + 1]
    zero, share = splat(moments, 0.0), 1.0 / (p * (p - 1))
    for k in range(len(in_a)):
        x, y = a[in_a[k]], b[in_b[k]]
        mean_x, mean_y = _sum_edges(x, p, zero) * share, _sum_edges(y, p, zero) * share
        centre_x, centre_y, xx, yy, xy = zero + mean_x, zero + mean_y, zero, zero, zero
        for i in range(p - 1):
            for j in range(0, p, LANES64):
                at = i * (p + 1) + 1 + j
                prefetch(x, p * p + at)  # This pass reads from the cache, so fetch the next pair.
                prefetch(y, p * p + at)
                dx = load_part(x, at, p - j, centre_x) - centre_x
                dy = load_part(y, at, p - j, centre_y) - centre_y
                xx, yy, xy = xx + dx * dx, yy + dy * dy, xy + dx * dy
        moments[_MEAN_X, k], moments[_MEAN_Y, k] = mean_x, mean_y
        moments[_XX, k], moments[_YY, k], moments[_XY, k] = lane_sum(xx), lane_sum(yy), lane_sum(xy)
        squares += _squared_loops(loops_a[in_a[k]]) + _squared_loops(loops_b[in_b[k]])
    return squares


@inlined
def _sum_edges(network: NDArray[Any], p: int, zero: Vector) -> Any:
    """A flat network has `p` edges in a row between each two entries of its diagonal."""
    total = zero
    for i in range(p - 1):
        for j in range(0, p, LANES64):
            total = total + load_part(network, i * (p + 1) + 1 + j, p - j, zero)
    return lane_sum(total)


@inlined
def _squared_loops(diagonal: NDArray[Any]) -> float:
    squares = 0.0
    for i in range(len(diagonal)):
        squares += float(np.float64(diagonal[i])) ** 2
    return squares if squares < math.inf or diagonal_counts(diagonal) else 0.0


@step
def _fill_woven_moments(
    a: NDArray[Any], b: NDArray[Any], first: int, count: int, moments: Floats
) -> Any:
    """Take one pass, by Welford's update with a pair per lane. Returns the diagonals' squares."""
    p, _, width = a.shape
    zero = squares = splat(moments, 0.0)
    for entry in range(p * p):
        run, n_loops = entry * width + first, entry // (p + 1) + 1
        share = 1.0 / (entry + 1 - n_loops)
        for k in range(0, count, LANES64):
            prefetch(a, run + RUNS_AHEAD * width + k)
            prefetch(b, run + RUNS_AHEAD * width + k)
            x, y = load_part(a, run + k, count - k, zero), load_part(b, run + k, count - k, zero)
            if entry % (p + 1):
                at = k // LANES64
                dx, dy = x - load(moments[_MEAN_X], at), y - load(moments[_MEAN_Y], at)
                _add(moments[_MEAN_X], at, dx * share)
                _add(moments[_MEAN_Y], at, dy * share)
                _add(moments[_XX], at, dx * dx * (1.0 - share))
                _add(moments[_YY], at, dy * dy * (1.0 - share))
                _add(moments[_XY], at, dx * dy * (1.0 - share))
            else:
                squares = squares + x * x + y * y
    return lane_sum(squares)


@inlined
def _add(sums: Floats, at: int, term: Vector) -> None:
    store(sums, at, load(sums, at) + term)


@step
def _correlate(moments: Floats, p: int, out: Floats) -> float:
    """From a batch's moments to its correlations. Returns the sum that shows bad weights."""
    squares = 0.0
    for k in range(len(out)):
        length_x = _length(moments[_XX, k], moments[_MEAN_X, k], p)
        value = moments[_XY, k] / (length_x * _length(moments[_YY, k], moments[_MEAN_Y, k], p))
        out[k] = math.copysign(1.0, value) if abs(value) > PERFECT else value
    for k in range(len(out)):  # Apart, or the loop above would not vectorise.
        mean_x, mean_y = moments[_MEAN_X, k], moments[_MEAN_Y, k]
        squares += moments[_XX, k] + moments[_YY, k] + mean_x * mean_x + mean_y * mean_y
    return squares


@inlined
def _length(squares: float, mean: float, p: int) -> float:
    length = math.sqrt(squares)
    return length if length > _EQUAL_TO_ROUNDING * p * abs(mean) else math.nan


@kernel
def list_edges(networks: NDArray[Any]) -> Floats:
    """Each network's lower triangle, followed by its upper one unless all are symmetric."""
    m, p, _ = networks.shape
    half = p * (p - 1) // 2
    edges, symmetric = np.empty((m, 2 * half)), True
    for k in range(m):
        at, largest, asymmetry = 0, 0.0, 0.0
        for i in range(p):
            for j in range(i):
                below, above = np.float64(networks[k, i, j]), np.float64(networks[k, j, i])
                edges[k, at], edges[k, half + at] = below, above
                largest, asymmetry = max(largest, abs(below)), max(asymmetry, abs(below - above))
                at += 1
        symmetric &= asymmetry <= _EQUAL_TO_ROUNDING * largest
    return edges[:, :half] if symmetric else edges[:, :]


@kernel
def rank_networks(edges: Floats, orders: Integers, networks: Floats) -> None:
    """Fill `networks` with the mid-ranks of `list_edges`' result, up to a shift and a scale.

    `orders` sorts the edges, and is needed only if a network has more than `MOST_COUNTED`.
    """
    _rank(edges, orders, np.empty(edges.shape[1] + LANES64), networks)


@step
def _rank(edges: Floats, orders: Integers, ranks: Floats, networks: Floats) -> None:
    p, count = networks.shape[1], edges.shape[1]
    upper = count - p * (p - 1) // 2  # Where the upper triangle's ranks start.
    for k in range(len(networks)):
        if count > MOST_COUNTED:
            _rank_sorted(edges[k], orders[k], ranks)
        else:
            _rank_by_counting(edges[k], ranks)
        at = 0
        for i in range(p):
            networks[k, i, i] = 0.0
            for j in range(i):
                networks[k, i, j], networks[k, j, i] = ranks[at], ranks[upper + at]
                at += 1


@inlined
def _rank_by_counting(values: Floats, ranks: Floats) -> None:
    """The smaller values less the larger ones."""
    zero, largest = splat(ranks, 0.0), 0.0
    for k in range(len(values)):
        largest = max(largest, abs(values[k]))
    tie = _EQUAL_TO_ROUNDING * largest  # Rounding must not make ranks.
    for first in range(0, len(values), LANES64):
        own = load_part(values, first, len(values) - first, zero)
        low, high, smaller, larger = own - tie, own + tie, zero, zero
        for k in range(len(values)):
            smaller = where(low > values[k], smaller + 1.0, smaller)
            larger = where(high < values[k], larger + 1.0, larger)
        store(ranks, first // LANES64, smaller - larger)


@inlined
def _rank_sorted(values: Floats, order: Integers, ranks: Floats) -> None:
    count, first = len(order), 0
    tie = _EQUAL_TO_ROUNDING * max(abs(values[order[0]]), abs(values[order[count - 1]]))
    for end in range(1, count + 1):
        if end == count or values[order[end]] - values[order[end - 1]] > tie:
            for place in range(first, end):
                ranks[order[place]] = first + end
            first = end
