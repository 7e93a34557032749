"""Distances in weighted graphs: Bellman-Ford sweeps towards one goal in each SIMD lane.

Dijkstra's method visits nodes in another order for every goal, so it cannot use vectors. Sweeps
relax each arc several times, but for a whole batch of goals at once.
"""

import heapq

import numpy as np

from netkin.kernels._bits import count_ones
from netkin.kernels._buffers import new_vectors
from netkin.kernels._jit import allocator, kernel, step
from netkin.kernels._simd import (
    LANES64,
    WIDE,
    any_lane,
    lane_bits,
    lane_sum,
    load_wide,
    minimum,
    splat,
    store,
    where,
)
from netkin.kernels._types import Flags, Floats, Integers, Vectors
from netkin.kernels.graph._packed import Nodes, arcs_of
from netkin.kernels.graph._path_sums import DISTANCE, INVERSE, REACHED
from netkin.kernels.graph._traversal import Links, batches_of, nearby_order, spread

GOALS = WIDE * LANES64

# Most graphs settle within these. For the others it pays to find a better order of the nodes.
_FIRST_SWEEPS = 12


@kernel
def add_weighted_distances(
    starts: Integers,
    targets: Nodes,
    back_starts: Integers,
    back_targets: Nodes,
    lengths: Floats,
    parts: int,
    sums: Floats,
    first: int,
    last: int,
    stop: Flags,
) -> None:
    """Add to `sums[first:last]`, which has `parts` items for each graph; see `_path_sums.py`."""
    for item in range(first, last):
        g = item // parts
        links, back = (starts[g], targets), (back_starts[g], back_targets)
        batches = batches_of(item, parts, starts.shape[1] - 1, GOALS)
        add_distances(links, back, lengths, batches, sums[item], stop)


@allocator
def add_distances(
    links: Links, back: Links, lengths: Floats, batches: range, sums: Floats, stop: Flags
) -> None:
    """Add one graph's paths to some batches of goals."""
    n = len(links[0]) - 1
    distances, order = new_table(n, np.inf), nearby_order(back, GOALS)
    queue, stale = np.empty(n + 1, np.uint32), np.empty(n, np.bool_)
    for at in batches:
        if stop[0]:
            return
        goals = order[at : at + GOALS]
        nodes = queue[: relax(links, back, lengths, goals, distances, queue, stale, stop)]
        for v in nodes:
            found = load_wide(distances, v)
            reached = found < np.inf
            sums[DISTANCE, v] += lane_sum(where(reached, found, 0.0))
            sums[INVERSE, v] += lane_sum(where(found > 0.0, 1.0 / found, 0.0))
            sums[REACHED, v] += count_ones(lane_bits(reached))
        fill_rows(distances, nodes, np.inf)


@allocator
def new_table(n: int, value: float) -> Vectors:
    """A value for each node and each goal of a batch."""
    table = new_vectors(WIDE * n, np.float64).reshape((n, GOALS))
    fill_rows(table, range(n), value)
    return table


@step
def fill_rows(table: Vectors, nodes: Nodes | range, value: float) -> None:
    """Reset only the rows that a batch has used: in a graph of many small parts, they are few."""
    for v in nodes:
        for part in range(WIDE):
            store(table, WIDE * v + part, splat(table, value))


@allocator
def relax(
    links: Links,
    back: Links,
    lengths: Floats,
    goals: Nodes,
    distances: Vectors,
    queue: Nodes,
    stale: Flags,
    stop: Flags,
) -> int:
    """Lower `distances` from infinity to the goals'; return how many nodes `queue` then lists.

    Those are the ones that can reach a goal. Each sweep settles at least one more arc of every
    shortest path, so there are at most n. Without `lengths`, every arc has the length 1.
    """
    for v in range(len(stale)):
        stale[v] = False
    for lane, v in enumerate(goals):
        distances[v, lane] = 0.0
    nodes = queue[: spread(back, goals, stale, queue)]
    for sweep in range(len(nodes)):
        if sweep == _FIRST_SWEEPS and len(lengths):
            _order_along_shortest_paths(links, lengths, nodes)
        # Outwards and inwards by turns settles a path in one go if it does not zigzag.
        if stop[0] or not _sweep(links, back, lengths, nodes, sweep % 2 == 0, distances, stale):
            break
    return len(nodes)


@step
def _sweep(
    links: Links,
    back: Links,
    lengths: Floats,
    nodes: Nodes,
    outwards: bool,
    distances: Vectors,
    stale: Flags,
) -> bool:
    """Relax the arcs of the stale nodes; return whether any distance has shrunk."""
    starts, targets = links
    improved = False
    for k in range(len(nodes)):
        v = nodes[np.uint64(k if outwards else len(nodes) - 1 - k)]
        if not stale[v]:
            continue
        stale[v] = False
        best = before = load_wide(distances, v)
        for arc in arcs_of(starts, v):
            length = lengths[arc] if len(lengths) else 1.0
            best = minimum(best, load_wide(distances, targets[arc]) + length)
        if any_lane(best < before):
            store(distances, v, best)
            improved = True
            for arc in arcs_of(back[0], v):
                stale[back[1][arc]] = True
    return improved


@allocator
def _order_along_shortest_paths(links: Links, lengths: Floats, nodes: Nodes) -> None:
    """Sort the nodes as Dijkstra's method finds them, from the first and from any it misses.

    Long chains of strong edges zigzag through a breadth-first order, but not through this one.
    """
    starts, targets = links
    nearest, count = np.full(len(starts) - 1, -np.inf), 0  # -inf: not to be placed (again).
    for v in nodes:
        nearest[v] = np.inf
    for seed in nodes.copy():
        heap, nearest[seed] = [(0.0, seed)], min(nearest[seed], 0.0)
        while heap:
            distance, u = heapq.heappop(heap)
            if distance != nearest[u]:
                continue
            nodes[count], nearest[u], count = u, -np.inf, count + 1
            for arc in arcs_of(starts, u):
                if distance + lengths[arc] < nearest[targets[arc]]:
                    nearest[targets[arc]] = distance + lengths[arc]
                    heapq.heappush(heap, (distance + lengths[arc], targets[arc]))
