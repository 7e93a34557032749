"""Choosing edges from candidates: one row for each graph, ordered by source and then target."""

import numpy as np

from netkin.kernels._bits import lowest_one
from netkin.kernels._jit import kernel, step
from netkin.kernels._simd import LANES64, lane_bits, splat
from netkin.kernels._types import Floats, Integers
from netkin.kernels._unaligned import load_part
from netkin.kernels.graph._packed import EdgeLists, Nodes

_U = np.uint64  # An unsigned index spares each lookup a test for negative ones.
_WORD = 64  # Scores compared before any is listed: a branch on each would often be missed.


@step
def count_at_least(scores: Floats, cutoff: float) -> int:
    """The number of scores at or above the cutoff."""
    count = 0
    for k in range(len(scores)):
        count += scores[k] >= cutoff
    return count


@kernel
def count_reaching(scores: Floats, cutoffs: Floats) -> Integers:
    """For each graph and level, the number of scores at or above the cutoff."""
    counts = np.empty(cutoffs.shape, np.int64)
    for g in range(len(scores)):
        for level in range(cutoffs.shape[1]):
            counts[g, level] = count_at_least(scores[g], cutoffs[g, level])
    return counts


@kernel
def select_edges(
    scores: Floats,
    cutoffs: Floats,
    counts: Integers,
    sources: Nodes,
    targets: Nodes,
    weights: Floats,
) -> EdgeLists:
    """The edge list of each graph and level, with weights unless `weights` is empty.

    It holds the candidates above the cutoff, and the first ones on it, `counts` in all.
    """
    n_levels, total = cutoffs.shape[1], 0
    offsets = np.zeros(cutoffs.size + 1, np.int64)
    for k in range(cutoffs.size):
        total += counts[k // n_levels, k % n_levels]
        offsets[k + 1] = total
    kept_sources, kept_targets = np.empty(total, np.uint32), np.empty(total, np.uint32)
    kept_weights = np.empty(total if weights.size else 0)
    chosen = np.empty(scores.shape[1] + 1, np.uint32)
    for k in range(cutoffs.size):
        g, level = k // n_levels, k % n_levels
        _choose(scores[g], cutoffs[g, level], np.inf, counts[g, level], chosen)
        first = offsets[k]
        for j in range(counts[g, level]):
            kept_sources[_U(first + j)] = sources[_U(g), chosen[j]]
            kept_targets[_U(first + j)] = targets[_U(g), chosen[j]]
            if len(kept_weights):
                kept_weights[_U(first + j)] = weights[_U(g), chosen[j]]
    return offsets, kept_sources, kept_targets, kept_weights


@kernel
def write_matrices(
    scores: Floats,
    cutoffs: Floats,
    counts: Integers,
    sources: Nodes,
    targets: Nodes,
    weights: Floats,
    directed: bool,
    out: Floats,
) -> None:
    """Fill `out[graph, level]` with the edges that `select_edges` would list.

    A level that keeps no fewer edges than the one before starts from a copy of its matrix.
    """
    chosen = np.empty(scores.shape[1] + 1, np.uint32)
    for g in range(len(scores)):
        for level in range(cutoffs.shape[1]):
            matrix, ceiling = out[g, level], np.inf
            if level and counts[g, level] >= counts[g, level - 1]:
                before, ceiling = out[g, level - 1], cutoffs[g, level - 1]
                for k in range(matrix.size):
                    matrix.flat[k] = before.flat[k]
            else:
                for k in range(matrix.size):
                    matrix.flat[k] = 0.0
            found = _choose(scores[g], cutoffs[g, level], ceiling, counts[g, level], chosen)
            for j in range(found):
                at = _U(g), chosen[j]
                weight = weights[at] if weights.size else 1.0
                matrix[sources[at], targets[at]] = weight
                if not directed:
                    matrix[targets[at], sources[at]] = weight


@step
def _choose(scores: Floats, cutoff: float, ceiling: float, count: int, chosen: Nodes) -> int:
    """List the positions of those of the `count` best scores that are at most `ceiling`.

    Returns how many they are.
    """
    found, whole, zeros = 0, len(scores) // _WORD * _WORD, splat(scores, 0.0)
    for start in range(0, whole, _WORD):
        word = _U(0)
        for k in range(0, _WORD, LANES64):
            part = load_part(scores, start + k, LANES64, zeros)
            word |= lane_bits(~((part < cutoff) | (part > ceiling))) << _U(k)
        while word:
            chosen[_U(found)] = start + lowest_one(word)
            word, found = word & (word - _U(1)), found + 1
    for at in range(whole, len(scores)):
        chosen[_U(found)] = at
        found += (scores[at] >= cutoff) & (scores[at] <= ceiling)
    surplus, k = count_at_least(scores, cutoff) - count, found
    while surplus > 0 and k > 0:  # The last of the ties give way.
        k -= 1
        if scores[chosen[k]] == cutoff:
            found, surplus = found - 1, surplus - 1
            chosen[k] = chosen[found]
    return found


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
    """The node that stands for a component. Halving the way there shortens later searches."""
    at = np.int64(node)
    while parent[at] != at:
        parent[at] = parent[parent[at]]
        at = parent[at]
    return int(at)
