"""Distances in weighted graphs: Bellman-Ford sweeps towards one goal in each SIMD lane.

Dijkstra's method visits nodes in another order for every goal, so it cannot use vectors. Sweeps
relax each arc several times, but for a whole batch of goals at once.
"""

import numpy as np

from netkin.kernels._bits import count_ones
from netkin.kernels._buffers import new_vectors
from netkin.kernels._jit import kernel, step
from netkin.kernels._simd import (
    LANES64,
    WIDE,
    any_lane,
    lane_bits,
    lane_sum,
    load_wide,
    minimum,
    store,
    where,
)
from netkin.kernels._types import Flags, Floats, Integers, Vectors
from netkin.kernels.graph._packed import Nodes, arcs_of
from netkin.kernels.graph._path_sums import DISTANCE, INVERSE, REACHED
from netkin.kernels.graph._traversal import Links, batches_of, nearby_order, spread

GOALS = WIDE * LANES64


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
    n = starts.shape[1] - 1
    distances = new_vectors(WIDE * n, np.float64).reshape((n, GOALS))
    queue, stale = np.empty(n + 1, np.uint32), np.empty(n, np.bool_)
    for item in range(first, last):
        g = item // parts
        links, back = (starts[g], targets), (back_starts[g], back_targets)
        order = nearby_order(back, GOALS)
        for at in batches_of(item, parts, n, GOALS):
            if stop[0]:
                return
            goals = order[at : at + GOALS]
            for v in queue[: relax(links, back, lengths, goals, distances, queue, stale, stop)]:
                found = load_wide(distances, v)
                reached = found < np.inf
                sums[item, DISTANCE, v] += lane_sum(where(reached, found, 0.0))
                sums[item, INVERSE, v] += lane_sum(where(found > 0.0, 1.0 / found, 0.0))
                sums[item, REACHED, v] += count_ones(lane_bits(reached))


@step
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
    """Fill in every node's distances to the goals; return how many nodes `queue` then lists.

    Those are the ones that can reach a goal. Each sweep settles at least one more arc of every
    shortest path, so there are at most n.
    """
    starts, targets = links
    for v in range(len(stale)):
        stale[v] = False
        for lane in range(GOALS):
            distances[v, lane] = np.inf
    for lane, v in enumerate(goals):
        distances[v, lane] = 0.0
    # Sweeping outwards and inwards by turns settles a path in one go if it does not zigzag.
    nodes = queue[: spread(back, goals, stale, queue)]
    outwards = improved = True
    while improved and not stop[0]:
        improved = False
        for k in range(len(nodes)):
            v = nodes[np.uint64(k if outwards else len(nodes) - 1 - k)]
            if not stale[v]:
                continue
            stale[v] = False
            best = before = load_wide(distances, v)
            for arc in arcs_of(starts, v):
                best = minimum(best, load_wide(distances, targets[arc]) + lengths[arc])
            if any_lane(best < before):
                store(distances, v, best)
                improved = True
                for arc in arcs_of(back[0], v):
                    stale[back[1][arc]] = True
        outwards = not outwards
    return len(nodes)
