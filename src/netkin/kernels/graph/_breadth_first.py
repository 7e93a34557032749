"""Distances in binary graphs: breadth-first search towards hundreds of nodes at once.

Each node has a vector with one bit for each goal of the batch, set once the node can reach it.
A level is the OR of the neighbours' vectors, and the bits gained are paths of that length.
"""

import numpy as np

from netkin.kernels._buffers import new_vectors
from netkin.kernels._jit import kernel, step
from netkin.kernels._simd import VECTOR_BYTES, count_lane_ones, lane_sum, load, splat, store
from netkin.kernels._types import Flags, Floats, Integers, Vectors
from netkin.kernels.graph import _relaxation, _thin
from netkin.kernels.graph._packed import Nodes, arcs_of
from netkin.kernels.graph._path_sums import DISTANCE, INVERSE, REACHED, summarize_paths
from netkin.kernels.graph._traversal import Links, batches_of, list_candidates, nearby_order

GOALS = 8 * VECTOR_BYTES


@kernel
def measure_binary_paths(
    starts: Integers,
    targets: Nodes,
    back_starts: Integers,
    back_targets: Nodes,
    rule: int,
    nodal: bool,
) -> tuple[Floats, int]:
    """Search and summarise in one call, for jobs too small for threads."""
    sums, stop = np.zeros((len(starts), 3, starts.shape[1] - 1)), np.zeros(1, np.bool_)
    add_binary_distances(starts, targets, back_starts, back_targets, 1, sums, 0, len(starts), stop)
    return summarize_paths(sums, 1, rule, nodal)


@kernel
def add_binary_distances(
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
    """Add to `sums[first:last]`, which has `parts` items for each graph; see `_path_sums.py`."""
    n = starts.shape[1] - 1
    vectors = new_vectors(2 * n, np.uint64)
    lists, closed = np.empty((3, n + 1), np.uint32), np.empty(n, np.bool_)
    for item in range(first, last):
        g = item // parts
        links, back = (starts[g], targets), (back_starts[g], back_targets)
        if _thin.is_long(links, closed, lists[0]):
            batches = batches_of(item, parts, n, _relaxation.GOALS)
            _relaxation.add_distances(links, back, np.empty(0), batches, sums[item], stop)
            continue
        order = nearby_order(back, GOALS)
        for at in batches_of(item, parts, n, GOALS):
            _search(links, back, order[at : at + GOALS], vectors, lists, closed, sums[item], stop)


@step
def _search(
    links: Links,
    back: Links,
    goals: Nodes,
    vectors: Vectors,
    lists: Nodes,
    closed: Flags,
    sums: Floats,
    stop: Flags,
) -> None:
    starts, targets = links
    n = len(closed)
    reach, fresh = vectors[:n], vectors[n:]
    counts, changed, candidates = lists[0], lists[1], lists[2]
    for v in range(n):
        store(reach, v, splat(reach, 0))
        counts[v], closed[v] = 0, False
    for bit, v in enumerate(goals):
        reach[v, bit >> 6] = np.uint64(1) << np.uint64(bit & 63)
        counts[v], changed[bit] = 1, v

    distances, inverses = sums[DISTANCE], sums[INVERSE]
    level, n_changed = 0.0, np.uint64(len(goals))
    while n_changed and not stop[0]:
        level += 1.0
        n_candidates = list_candidates(back, changed[:n_changed], closed, candidates)
        for k in range(n_candidates):
            bits = load(reach, candidates[k])
            for arc in arcs_of(starts, candidates[k]):
                bits = bits | load(reach, targets[arc])
            store(fresh, k, bits)
        n_changed, inverse = np.uint64(0), 1.0 / level
        for k in range(n_candidates):  # Only now, or a path could grow twice in one level.
            v, bits = candidates[k], load(fresh, k)
            store(reach, v, bits)
            count = np.int64(lane_sum(count_lane_ones(bits)))
            gained = count - np.int64(counts[v])
            counts[v], closed[v] = count, count == len(goals)
            distances[v] += gained * level
            inverses[v] += gained * inverse
            changed[n_changed] = v
            n_changed += np.uint64(gained > 0)
    for v in range(n):
        sums[REACHED, v] += counts[v]
