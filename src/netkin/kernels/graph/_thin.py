"""Long or treelike binary graphs, which the sweeps of `_relaxation.py` suit better than levels.

There, searches for different goals reach a node at different levels, and so share little work.
But shortest paths seldom zigzag, so a few sweeps serve a whole batch of goals.
"""

import numpy as np

from netkin.kernels._jit import allocator, step
from netkin.kernels._simd import any_lane, lane_sum, load_wide, store, where
from netkin.kernels._types import Flags, Floats, Vectors
from netkin.kernels.graph._packed import Nodes, arcs_of
from netkin.kernels.graph._relaxation import GOALS, fill_rows, new_table, relax
from netkin.kernels.graph._traversal import Links, nearby_order

_TREELIKE_DEGREE, _LONG_DEGREE = 2.5, 5.0  # Means, at most.
_FEWEST_LEVELS, _MOST_NODES_PER_LEVEL = 12, 6


@step
def is_treelike(links: Links) -> bool:
    """Whether there are roughly as many edges as a tree has, and more nodes than one batch."""
    starts, n = links[0], len(links[0]) - 1
    return bool(GOALS < n <= starts[n] - starts[0] <= _TREELIKE_DEGREE * n)


@step
def is_long(links: Links, seen: Flags, queue: Nodes) -> bool:
    """Whether a search from node 0 finds most of the graph, in many levels of a few nodes."""
    starts, targets = links
    n = len(seen)
    if n <= GOALS or starts[n] - starts[0] > _LONG_DEGREE * n:
        return False
    for v in range(n):
        seen[v] = v == 0
    queue[0], begin, end, levels = 0, 0, 1, 0
    while begin < end:
        level, begin, levels = queue[begin:end], end, levels + 1
        for u in level:
            for arc in arcs_of(starts, u):
                v = queue[end] = targets[arc]
                end, seen[v] = end + (not seen[v]), True
    return levels >= _FEWEST_LEVELS and n < 2 * end < 2 * _MOST_NODES_PER_LEVEL * levels


@allocator
def add_dependencies(
    links: Links, back: Links, sizes: Floats, batches: range, sums: Floats, stop: Flags
) -> None:
    """Brandes's two passes for some batches of goals.

    A node's share is its size plus its dependency, divided by its number of paths.
    """
    n = len(sums)
    distances, own, totals = new_table(n, np.inf), new_table(n, 0.0), new_table(n, 0.0)
    queue, stale = np.empty(n + 1, np.uint32), np.empty(n, np.bool_)
    order, no_lengths = nearby_order(back, GOALS), np.empty(0)
    goal_sizes = np.ones(GOALS)
    for at in batches:
        if stop[0]:
            return
        goals = order[at : at + GOALS]
        nodes = queue[: relax(links, back, no_lengths, goals, distances, queue, stale, stop)]
        for lane, v in enumerate(goals):
            own[v, lane], goal_sizes[lane] = 1.0, sizes[v]
        _accumulate(links, back, nodes, -1.0, distances, own, totals, stale)
        for v in nodes:
            paths = load_wide(totals, v)
            share = where(paths > 0.0, sizes[v] / paths, 0.0)
            store(own, v, share)
            store(totals, v, share)
        _accumulate(back, links, nodes, 1.0, distances, own, totals, stale)
        for v in nodes:
            distance, share = load_wide(distances, v), load_wide(own, v)
            between = (distance > 0.0) & (distance < np.inf)
            dependency = where(between, load_wide(totals, v) / share - 1.0, 0.0) * sizes[v]
            sums[v] += lane_sum(dependency * load_wide(goal_sizes, 0))
        fill_rows(distances, nodes, np.inf)
        fill_rows(own, nodes, 0.0)
        fill_rows(totals, nodes, 0.0)


@step
def _accumulate(
    links: Links,
    back: Links,
    nodes: Nodes,
    offset: float,
    distances: Vectors,
    own: Vectors,
    totals: Vectors,
    stale: Flags,
) -> None:
    """Make each total the node's own value plus the totals of the neighbours `offset` farther."""
    starts, targets = links
    for v in nodes:
        stale[v] = True
    outwards, grown = offset < 0.0, True
    while grown:
        grown = False
        for k in range(len(nodes)):
            v = nodes[np.uint64(k if outwards else len(nodes) - 1 - k)]
            if not stale[v]:
                continue
            stale[v] = False
            total, wanted = load_wide(own, v), load_wide(distances, v) + offset
            for arc in arcs_of(starts, v):
                on_path = load_wide(distances, targets[arc]) == wanted
                total = where(on_path, total + load_wide(totals, targets[arc]), total)
            if any_lane(total > load_wide(totals, v)):
                store(totals, v, total)
                grown = True
                for arc in arcs_of(back[0], v):
                    stale[back[1][arc]] = True
        outwards = not outwards
