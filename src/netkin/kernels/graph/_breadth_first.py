"""Distances in binary graphs: breadth-first search towards hundreds of nodes at once.

Each node has a vector with one bit for each goal of the batch, set once the node can reach it.
A level is the OR of the neighbours' vectors, and the bits gained are paths of that length.
"""

import numpy as np

from netkin.kernels._buffers import new_vectors
from netkin.kernels._jit import kernel, step
from netkin.kernels._simd import VECTOR_BYTES, count_lane_ones, lane_sum, load, splat, store
from netkin.kernels._types import Flags, Floats, Integers, Vectors
from netkin.kernels.graph._packed import Nodes, arcs_of
from netkin.kernels.graph._path_sums import DISTANCE, INVERSE, REACHED
from netkin.kernels.graph._traversal import Links, batches_of, list_candidates, nearby_order

GOALS = 8 * VECTOR_BYTES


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
    lists, listed = np.empty((3, n + 1), np.uint32), np.zeros(n, np.bool_)
    for item in range(first, last):
        g = item // parts
        links, back = (starts[g], targets), (back_starts[g], back_targets)
        order = nearby_order(back, GOALS)
        for at in batches_of(item, parts, n, GOALS):
            _search(links, back, order[at : at + GOALS], vectors, lists, listed, sums[item], stop)


@step
def _search(
    links: Links,
    back: Links,
    goals: Nodes,
    vectors: Vectors,
    lists: Nodes,
    listed: Flags,
    sums: Floats,
    stop: Flags,
) -> None:
    starts, targets = links
    n = len(listed)
    reach, fresh = vectors[:n], vectors[n:]
    counts, changed, candidates = lists[0], lists[1], lists[2]
    for v in range(n):
        store(reach, v, splat(reach, 0))
        counts[v] = 0
    for bit, v in enumerate(goals):
        reach[v, bit >> 6] = np.uint64(1) << np.uint64(bit & 63)
        counts[v], changed[bit] = 1, v

    level, n_changed, missing = 0.0, len(goals), (n - 1) * len(goals)
    while n_changed and missing and not stop[0]:
        level += 1.0
        inverse = 1.0 / level
        n_candidates = list_candidates(back, changed[:n_changed], listed, candidates)
        n_changed = 0
        for v in candidates[:n_candidates]:
            if counts[v] == len(goals):
                continue
            bits = load(reach, v)
            for arc in arcs_of(starts, v):
                bits = bits | load(reach, targets[arc])
            count = np.int64(lane_sum(count_lane_ones(bits)))
            gained = count - np.int64(counts[v])
            counts[v] = count
            sums[DISTANCE, v] += gained * level
            sums[INVERSE, v] += gained * inverse
            missing -= gained
            store(fresh, n_changed, bits)
            changed[np.uint64(n_changed)] = v
            n_changed += gained > 0
        for k in range(n_changed):  # Only now, or a path could grow twice in one level.
            store(reach, changed[k], load(fresh, k))
    for v in range(n):
        sums[REACHED, v] += counts[v]
