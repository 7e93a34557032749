"""Connected sets of the edges whose t value passes a threshold."""

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._types import Floats, Integers


@kernel
def largest_clusters(
    t: Floats,
    ends: Integers,
    sign: float,
    threshold: float,
    by_excess: bool,
    roots: Integers,
    largest: Floats,
) -> None:
    """Raise `largest[k]` to the size of the largest cluster with `sign * t[k] > threshold`.

    `ends` holds each edge's two nodes. A size counts edges, or sums their excess over the
    threshold. `roots` is left with a label for each node's cluster in the last row of `t`.
    """
    sizes = np.empty(len(roots))
    for k in range(len(t)):
        for node in range(len(roots)):
            roots[node], sizes[node] = node, 0.0
        values, best = t[k], largest[k]
        for edge in range(len(ends)):
            excess = sign * values[edge] - threshold
            if excess > 0.0:
                a, b = _root(roots, ends[edge, 0]), _root(roots, ends[edge, 1])
                if a != b:
                    roots[b] = a
                    sizes[a] += sizes[b]
                sizes[a] += excess if by_excess else 1.0
                best = max(best, sizes[a])
        largest[k] = best
    for node in range(len(roots) if len(t) else 0):
        roots[node] = _root(roots, node)


@step
def _root(roots: Integers, node: int) -> int:
    while roots[node] != node:
        roots[node] = roots[roots[node]]
        node = roots[node]
    return node
