"""Choosing edges from candidates.

A block holds one row of candidates for each graph, in the order of source and then target. Its
`sources` and `targets` have a row for each graph too, or one row that all share.
"""

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._types import Floats, Integers
from netkin.kernels.graph._packed import Nodes

_U = np.uint64  # An unsigned index spares each lookup a test for negative ones.
_TILE = 128  # Columns whose mirror images stay in the fastest cache from row to row.
_ROUNDING = 1e-6  # Of an entry, so whatever passes here is symmetric to `Graph` too.


@kernel
def list_pairs(n: int, directed: bool) -> tuple[Nodes, Nodes]:
    """The sources and targets of all possible edges, as one shared row."""
    size = n * (n - 1) // (1 if directed else 2)
    sources, targets = np.empty((1, size), np.uint32), np.empty((1, size), np.uint32)
    at = 0
    for u in range(n):
        for first, last in ((0, u if directed else 0), (u + 1, n)):
            for k in range(last - first):
                sources[0, _U(at + k)], targets[0, _U(at + k)] = u, first + k
            at += last - first
    return sources, targets


@kernel
def read_pairs(matrices: Floats, directed: bool, weights: Floats) -> bool:
    """Copy the weights of `list_pairs`; say if all are finite and, unless directed, symmetric."""
    regular = True
    for g in range(len(matrices)):
        if directed:
            regular &= _read_off_diagonal(matrices[g], weights[g])
        else:
            regular &= _read_triangle(matrices[g], weights[g])
    return regular


@step
def _read_off_diagonal(matrix: Floats, weights: Floats) -> bool:
    n, faults = len(matrix), 0
    for u in range(n):
        for first, last, at in ((0, u, u * (n - 1)), (u + 1, n, u * (n - 1) - 1)):
            for v in range(_U(first), _U(last)):
                weights[_U(at) + v] = matrix[_U(u), v]
                faults += not abs(matrix[_U(u), v]) < np.inf
    return faults == 0


@step
def _read_triangle(matrix: Floats, weights: Floats) -> bool:
    n, faults = len(matrix), 0
    for left in range(0, n, _TILE):
        right = min(left + _TILE, n)
        for u in range(right - 1):
            first = max(left, u + 1)
            at = u * n - u * (u + 1) // 2 + first - u - 1
            for k in range(right - first):
                upper, lower = matrix[_U(u), _U(first + k)], matrix[_U(first + k), _U(u)]
                weights[_U(at + k)] = 0.5 * upper + 0.5 * lower
                faults += not abs(upper - lower) - _ROUNDING * abs(upper) <= 0.0  # NaN if infinite.
    return faults == 0


@kernel
def count_reaching(scores: Floats, cutoffs: Floats) -> Integers:
    """For each graph and level, the number of scores at or above the cutoff."""
    counts = np.empty(cutoffs.shape, np.int64)
    for g in range(len(scores)):
        row = scores[g]
        for level in range(cutoffs.shape[1]):
            cutoff, count = cutoffs[g, level], 0
            for k in range(len(row)):
                count += row[k] >= cutoff
            counts[g, level] = count
    return counts


@kernel
def select_edges(
    scores: Floats,
    cutoffs: Floats,
    counts: Integers,
    sources: Nodes,
    targets: Nodes,
    weights: Floats,
) -> tuple[Integers, Nodes, Nodes, Floats]:
    """The edge list of each graph and level, with weights unless `weights` is empty.

    It holds the candidates above the cutoff, and the first ones on it, `counts` in all.
    """
    n_levels, total = cutoffs.shape[1], 0
    offsets = np.zeros(cutoffs.size + 1, np.int64)
    for k in range(cutoffs.size):
        total += counts[k // n_levels, k % n_levels]
        offsets[k + 1] = total
    kept = np.empty(total, np.uint32), np.empty(total, np.uint32)
    kept_weights = np.empty(total if weights.size else 0)
    chosen = np.empty(scores.shape[1] + 1, np.uint32)
    for k in range(cutoffs.size):
        g, level = k // n_levels, k % n_levels
        _choose(scores[g], cutoffs[g, level], counts[g, level], chosen)
        ends, first = min(g, len(sources) - 1), offsets[k]
        for j in range(counts[g, level]):
            kept[0][_U(first + j)] = sources[_U(ends), chosen[j]]
            kept[1][_U(first + j)] = targets[_U(ends), chosen[j]]
            if len(kept_weights):
                kept_weights[_U(first + j)] = weights[_U(g), chosen[j]]
    return offsets, kept[0], kept[1], kept_weights


@step
def _choose(scores: Floats, cutoff: float, count: int, chosen: Nodes) -> None:
    """Fill `chosen` with `count` positions. Every one is written, so no branch has to guess."""
    found = 0
    for k in range(len(scores)):
        chosen[_U(found)] = k
        found += scores[k] >= cutoff
    k = found
    while found > count:  # The last of the ties give way.
        k -= 1
        if scores[chosen[k]] == cutoff:
            found -= 1
            chosen[k] = chosen[found]


@kernel
def write_edges(
    offsets: Integers, sources: Nodes, targets: Nodes, weights: Floats, directed: bool, out: Floats
) -> None:
    """Put edge lists into a stack of zeros."""
    for g in range(len(out)):
        matrix = out[g]
        for edge in range(_U(offsets[g]), _U(offsets[g + 1])):
            weight = weights[edge] if len(weights) else 1.0
            matrix[sources[edge], targets[edge]] = weight
            if not directed:
                matrix[targets[edge], sources[edge]] = weight


@kernel
def component_growth(n: int, order: Integers, sources: Nodes, targets: Nodes) -> Integers:
    """Add edges in `order`. For each size, the edge's rank that first gives a component that big.

    It is -1 for a size that is never reached.
    """
    ranks, parent, sizes = np.empty(n + 1, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    for u in range(n):
        ranks[u + 1], parent[u], sizes[u] = -1, u, 1
    largest = 1
    for rank in range(len(order)):
        u, v = _root(parent, sources[order[rank]]), _root(parent, targets[order[rank]])
        if u != v:
            if sizes[u] < sizes[v]:
                u, v = v, u
            parent[v] = u
            sizes[u] += sizes[v]
            while largest < sizes[u]:
                largest += 1
                ranks[largest] = rank
            if largest == n:
                break
    return ranks


@step
def _root(parent: Integers, node: int) -> int:
    at = np.int64(node)
    while parent[at] != at:
        parent[at] = parent[parent[at]]
        at = parent[at]
    return int(at)
