"""Betweenness in binary graphs: Brandes's two passes, with one goal in each SIMD lane.

The first pass counts shortest paths level by level, and logs each node that joins a level in
some lane. The second reads the log backwards and sums the dependencies. A level's results are
written only when it is complete, so sums over all neighbours need no test of their level.
"""

import numpy as np

from netkin.kernels._buffers import new_vectors
from netkin.kernels._jit import kernel, step
from netkin.kernels._simd import LANES64, any_lane, lane_sum, load, splat, store, where
from netkin.kernels._types import Flags, Floats, Integers, Vector, Vectors
from netkin.kernels.graph._packed import Nodes, arcs_of
from netkin.kernels.graph._traversal import Links, batches_of, list_candidates, nearby_order

GOALS = LANES64

# The nodes that joined a level, their path counts in the lanes that did, and each level's start.
_Log = tuple[Nodes, Vectors, Integers]


@kernel
def add_binary_betweenness(
    starts: Integers,
    targets: Nodes,
    back_starts: Integers,
    back_targets: Nodes,
    parts: int,
    sums: Floats,
    first: int,
    last: int,
    stop: Flags,
) -> None:
    """Add ordered pairs' shares to `sums[first:last]`, which has `parts` items for each graph."""
    n = starts.shape[1] - 1
    room = GOALS * n + 1
    log = np.empty(room, np.uint32), new_vectors(room, np.float64), np.empty(n + 2, np.int64)
    values = new_vectors(n, np.float64)
    candidates, listed = np.empty(n + 1, np.uint32), np.zeros(n, np.bool_)
    for item in range(first, last):
        g = item // parts
        links, back = (starts[g], targets), (back_starts[g], back_targets)
        order = nearby_order(back, GOALS)
        for at in batches_of(item, parts, n, GOALS):
            if stop[0]:
                return
            goals = order[at : at + GOALS]
            n_levels = _count_paths(links, back, goals, values, log, listed, candidates)
            _add_dependencies(back, n_levels, values, log, sums[item, 0])


@step
def _count_paths(
    links: Links,
    back: Links,
    goals: Nodes,
    paths: Vectors,
    log: _Log,
    listed: Flags,
    candidates: Nodes,
) -> int:
    """Fill the log, and return the number of levels."""
    nodes, counts, levels = log
    for v in range(len(paths)):
        store(paths, v, splat(paths, 0.0))
    for lane, v in enumerate(goals):
        paths[v, lane], nodes[lane] = 1.0, v
    level, begin, end = 0, 0, len(goals)
    while begin < end:
        level += 1
        n_candidates = list_candidates(back, nodes[begin:end], listed, candidates)
        levels[level] = begin = end
        for v in candidates[:n_candidates]:
            unreached = load(paths, v) == 0.0
            if any_lane(unreached):
                count = where(unreached, _sum_over_neighbours(links, v, paths), 0.0)
                nodes[np.uint64(end)] = v
                store(counts, end, count)
                end += any_lane(count > 0.0)
        _commit(log, begin, end, paths)
    return level


@step
def _add_dependencies(back: Links, n_levels: int, shares: Vectors, log: _Log, sums: Floats) -> None:
    """A node's share is one more than its dependency, divided by its number of paths."""
    nodes, counts, levels = log
    for v in range(len(shares)):
        store(shares, v, splat(shares, 0.0))
    for level in range(n_levels - 1, 0, -1):
        for k in range(np.uint64(levels[level]), np.uint64(levels[level + 1])):
            count, beyond = load(counts, k), _sum_over_neighbours(back, nodes[k], shares)
            sums[nodes[k]] += lane_sum(count * beyond)
            store(counts, k, where(count > 0.0, 1.0 / count + beyond, 0.0))
        _commit(log, levels[level], levels[level + 1], shares)


@step
def _sum_over_neighbours(links: Links, v: int, values: Vectors) -> Vector:
    total = splat(values, 0.0)
    for arc in arcs_of(links[0], v):
        total = total + load(values, links[1][arc])
    return total


@step
def _commit(log: _Log, begin: int, end: int, values: Vectors) -> None:
    for k in range(np.uint64(begin), np.uint64(end)):
        store(values, log[0][k], load(values, log[0][k]) + load(log[1], k))
