"""Pearson's correlation between two networks' edge weights, and the ranks for Spearman's."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._frobenius import diagonal_counts
from netkin.kernels._jit import inlined, kernel, reduction, step
from netkin.kernels._types import Floats, Integers

# Weights whose spread is this small a share of their size differ by rounding alone.
_EQUAL_TO_ROUNDING = 1e-12


@kernel
def paired_correlations(
    a: NDArray[Any], in_a: Integers, b: NDArray[Any], in_b: Integers, p: int, out: Floats
) -> float:
    """Correlate the off-diagonal entries of the flat networks `a[in_a[k]]` and `b[in_b[k]]`.

    The result is NaN where a network has no variance. Returns the sum of all squared weights,
    in which a NaN or infinite one shows.
    """
    return _correlate_pairs(a, in_a, b, in_b, p, np.empty(p * p), np.empty(p * p), out)


@reduction
def _correlate_pairs(
    a: NDArray[Any],
    in_a: Integers,
    b: NDArray[Any],
    in_b: Integers,
    p: int,
    x: Floats,
    y: Floats,
    out: Floats,
) -> float:
    squares = 0.0
    for k in range(len(out)):
        for at in range(p * p):
            x[at], y[at] = a[in_a[k], at], b[in_b[k], at]
        squares += _drop_diagonal(x, p) + _drop_diagonal(y, p)
        mean_x = mean_y = 0.0
        for at in range(p * p):
            mean_x += x[at]
            mean_y += y[at]
        mean_x, mean_y = mean_x / (p * (p - 1)), mean_y / (p * (p - 1))
        for at in range(0, p * p, p + 1):
            x[at], y[at] = mean_x, mean_y  # So that the diagonal adds nothing below.
        xx = yy = xy = 0.0
        for at in range(p * p):
            dx, dy = _minus(x[at], mean_x), _minus(y[at], mean_y)
            xx += dx * dx
            yy += dy * dy
            xy += dx * dy
        squares += xx + yy + mean_x * mean_x + mean_y * mean_y
        value = xy / (_length(xx, mean_x, p) * _length(yy, mean_y, p))
        out[k] = math.copysign(1.0, value) if abs(value) > 1.0 - 1e-15 else value
    return squares


@inlined
def _minus(value: float, mean: float) -> float:
    """Kept apart, so that the compiler may not regroup it with the sums."""
    return value - mean


@inlined
def _drop_diagonal(network: Floats, p: int) -> float:
    """Zero the diagonal; return its sum of squares if it held self-loops."""
    squares, counts = 0.0, diagonal_counts(network[:: p + 1])
    for at in range(0, p * p, p + 1):
        squares += network[at] * network[at]
        network[at] = 0.0
    return squares if counts else 0.0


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
    """Fill `networks` with the mid-ranks of `list_edges`' result, which `orders` sorts."""
    p, ranks = networks.shape[1], np.empty(edges.shape[1])
    upper = len(ranks) - p * (p - 1) // 2  # Where the upper triangle's ranks start.
    for k in range(len(networks)):
        _mid_ranks(edges, orders, k, ranks)
        at = 0
        for i in range(p):
            networks[k, i, i] = 0.0
            for j in range(i):
                networks[k, i, j], networks[k, j, i] = ranks[at], ranks[upper + at]
                at += 1


@step
def _mid_ranks(edges: Floats, orders: Integers, k: int, ranks: Floats) -> None:
    values, order, count = edges[k], orders[k], len(ranks)
    # Rounding must not make ranks: between the two triangles, or among equal weights.
    tie = _EQUAL_TO_ROUNDING * max(abs(values[order[0]]), abs(values[order[count - 1]]))
    first = 0
    for end in range(1, count + 1):
        if end == count or values[order[end]] - values[order[end - 1]] > tie:
            for place in range(first, end):
                ranks[order[place]] = first + end
            first = end
