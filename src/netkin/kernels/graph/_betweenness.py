"""Betweenness in binary graphs: Brandes's two passes, with one goal in each SIMD lane.

The first pass counts shortest paths level by level, and logs each node that joins a level in
some lane. The second reads the log backwards and sums the dependencies. A level's results are
written only when it is complete, so sums over all neighbours need no test of their level.
"""

import numpy as np

from netkin.kernels._buffers import new_vectors
from netkin.kernels._jit import inlined, kernel, step
from netkin.kernels._simd import LANES64, any_lane, lane_sum, load, splat, store, where
from netkin.kernels._types import Flags, Floats, Integers, Vector, Vectors
from netkin.kernels.graph import _relaxation, _thin
from netkin.kernels.graph._packed import Nodes, arcs_of
from netkin.kernels.graph._traversal import Links, batches_of, list_candidates, nearby_order

GOALS = LANES64

# The nodes that joined a level, their path counts in the lanes that did, and each level's start.
type _Log = tuple[Nodes, Vectors, Integers]


@kernel
def add_binary_betweenness(
    starts: Integers,
    targets: Nodes,
    back_starts: Integers,
    back_targets: Nodes,
    sizes: Floats,
    parts: int,
    sums: Floats,
    first: int,
    last: int,
    stop: Flags,
) -> None:
    """Add ordered pairs' shares to `sums[first:last]`, which has `parts` items for each graph.

    At either end of a path, a node counts `sizes[graph, node]` times.
    """
    n = starts.shape[1] - 1
    room = GOALS * n + 1
    log = np.empty(room, np.uint32), new_vectors(room, np.float64), np.empty(n + 2, np.int64)
    vectors = new_vectors(3 * n, np.float64)
    values, fresh, totals = vectors[:n], vectors[n : 2 * n], vectors[2 * n :]
    candidates, closed = np.empty(n + 1, np.uint32), np.empty(n, np.bool_)
    goal_sizes = np.ones(GOALS)
    for item in range(first, last):
        g = item // parts
        links, back = (starts[g], targets), (back_starts[g], back_targets)
        if _thin.is_treelike(links) or _thin.is_long(links, closed, candidates):
            batches = batches_of(item, parts, n, _relaxation.GOALS)
            _thin.add_dependencies(links, back, sizes[g], batches, sums[item, 0], stop)
            continue
        for at in range(3 * n):
            store(vectors, at, splat(vectors, 0.0))
        closed.fill(False)
        order = nearby_order(back, GOALS)
        for at in batches_of(item, parts, n, GOALS):
            if stop[0]:
                return
            goals = order[at : at + GOALS]
            n_levels = _count_paths(links, back, goals, values, fresh, log, closed, candidates)
            logged = log[0][: log[2][n_levels]]
            _reset(logged, values, closed)
            for lane, v in enumerate(goals):
                goal_sizes[lane] = sizes[g, v]
            _add_dependencies(back, n_levels, sizes[g], load(goal_sizes, 0), values, log, totals)
            _reset(logged, values, closed)
        for v in range(n):
            sums[item, 0, v] = lane_sum(load(totals, v))


@step
def _count_paths(
    links: Links,
    back: Links,
    goals: Nodes,
    paths: Vectors,
    fresh: Vectors,
    log: _Log,
    closed: Flags,
    candidates: Nodes,
) -> int:
    """Fill the log, and return the number of levels."""
    nodes, counts, levels = log
    for lane, v in enumerate(goals):
        paths[v, lane], nodes[lane] = 1.0, v
    level, begin, end = 0, np.uint64(0), np.uint64(len(goals))
    while begin < end:
        level += 1
        n_candidates = list_candidates(back, nodes[begin:end], closed, candidates)
        levels[level] = begin = end
        for k in range(n_candidates):
            store(fresh, k, _sum_over_neighbours(links, candidates[k], paths))
        for k in range(n_candidates):
            v = candidates[k]
            known = load(paths, v)
            count = where(known == 0.0, load(fresh, k), 0.0)
            store(paths, v, known + count)
            closed[v] = not any_lane(known + count == 0.0)
            nodes[end] = v
            store(counts, end, count)
            end += np.uint64(any_lane(count > 0.0))
    return level


@step
def _add_dependencies(
    back: Links,
    n_levels: int,
    sizes: Floats,
    goal_sizes: Vector,
    shares: Vectors,
    log: _Log,
    totals: Vectors,
) -> None:
    """A node's share is its size plus its dependency, divided by its number of paths."""
    nodes, counts, levels = log
    for level in range(n_levels - 1, 0, -1):
        entries = range(np.uint64(levels[level]), np.uint64(levels[level + 1]))
        for k in entries:
            count, beyond = load(counts, k), _sum_over_neighbours(back, nodes[k], shares)
            store(totals, nodes[k], load(totals, nodes[k]) + count * beyond * goal_sizes)
            store(counts, k, where(count > 0.0, sizes[nodes[k]] / count + beyond, 0.0))
        for k in entries:
            store(shares, nodes[k], load(shares, nodes[k]) + load(counts, k))


@inlined
def _sum_over_neighbours(links: Links, v: int, values: Vectors) -> Vector:
    total = splat(values, 0.0)
    for arc in arcs_of(links[0], v):
        total = total + load(values, links[1][arc])
    return total


@step
def _reset(logged: Nodes, values: Vectors, closed: Flags) -> None:
    """Clear what a pass has written, by the shorter of the log and the list of all nodes."""
    by_log = len(logged) < len(values)
    for k in range(min(len(logged), len(values))):
        v = np.uint64(logged[k] if by_log else k)
        store(values, v, splat(values, 0.0))
        closed[v] = False
