"""Pearson's correlation between two networks' edge weights."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import kernel, reduction
from netkin.kernels._types import Floats, Integers

# Weights whose spread is this small a share of their size differ by rounding alone.
EQUAL_TO_ROUNDING = 1e-12


@kernel
def paired_correlations(
    a: NDArray[Any], in_a: Integers, b: NDArray[Any], in_b: Integers, p: int, out: Floats
) -> None:
    """Correlate the off-diagonal entries of the flat networks `a[in_a[k]]` and `b[in_b[k]]`.

    The result is NaN where a network has no variance.
    """
    edges_a, edges_b = np.empty(p * p), np.empty(p * p)
    for k in range(len(out)):
        length_a = _centre_edges(a[in_a[k]], p, edges_a)
        length_b = _centre_edges(b[in_b[k]], p, edges_b)
        value = _dot(edges_a, edges_b) / (length_a * length_b)
        out[k] = math.copysign(1.0, value) if abs(value) > 1.0 - 1e-15 else value


@reduction
def _centre_edges(network: NDArray[Any], p: int, edges: Floats) -> float:
    """Centre the edges and zero the diagonal; return their length, or NaN if they are equal."""
    for k in range(p * p):
        edges[k] = network[k]
    for i in range(p):
        edges[i * (p + 1)] = 0.0
    total = 0.0
    for k in range(p * p):
        total += edges[k]
    mean = total / (p * (p - 1))
    for k in range(p * p):
        edges[k] -= mean
    for i in range(p):
        edges[i * (p + 1)] = 0.0
    length = math.sqrt(_dot(edges, edges))
    return length if length > EQUAL_TO_ROUNDING * p * abs(mean) else math.nan


@reduction
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total
