"""Distances in binary graphs: breadth-first search towards hundreds of nodes at once.

Each node has a vector with one bit for each goal of the batch, set once the node can reach it.
A level is the OR of the neighbours' vectors, and the bits gained are paths of that length.
"""

import numpy as np

from netkin.kernels._buffers import new_vectors
from netkin.kernels._jit import allocator, inlined, kernel, step
from netkin.kernels._simd import VECTOR_BYTES, count_lane_ones, lane_sum, load, splat, store
from netkin.kernels._types import Flags, Floats, Integers, Vector, Vectors
from netkin.kernels.graph import _relaxation, _thin
from netkin.kernels.graph._packed import Nodes, reversed_arcs
from netkin.kernels.graph._path_sums import DISTANCE, INVERSE, REACHED, summarize_paths
from netkin.kernels.graph._traversal import (
    Links,
    batches_of,
    is_crowded,
    list_candidates,
    nearby_order,
)

GOALS = 8 * VECTOR_BYTES
_MOST_NODES_BY_LEVELS = 100  # In a long graph. Beyond, sweeps are faster.

# How many goals each node reaches, whether those are all, their number; the level; the sums.
type _Tally = tuple[Nodes, Flags, int, float, Floats]


@kernel
def measure_one(starts: Integers, targets: Nodes, directed: bool, rule: int) -> float:
    """Search and summarise a stack of one graph, in a single call."""
    value = np.empty(1)
    summarize_paths(sum_distances(starts, targets, directed), 1, rule, value)
    return float(value[0])


@allocator
def sum_distances(starts: Integers, targets: Nodes, directed: bool) -> Floats:
    """The sums of a whole stack, with one item for each graph."""
    back_starts, back_targets = reversed_arcs(starts, targets, directed)
    sums, stop = np.zeros((len(starts), 3, starts.shape[1] - 1)), np.zeros(1, np.bool_)
    add_binary_distances(starts, targets, back_starts, back_targets, 1, sums, 0, len(starts), stop)
    return sums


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
        if n > _MOST_NODES_BY_LEVELS and _thin.is_long(links, closed, lists[0]):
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
    """Add the paths to one batch of goals."""
    n = len(closed)
    reach, fresh = vectors[:n], vectors[n:]
    counts, changed, spare = lists[0], lists[1], lists[2]
    for v in range(n):
        store(reach, v, splat(reach, 0))
        counts[v], closed[v] = 0, False
    for bit, v in enumerate(goals):
        reach[v, bit >> 6] = np.uint64(1) << np.uint64(bit & 63)
        counts[v], changed[bit] = 1, v

    level, n_changed = 0.0, len(goals)
    while n_changed and not stop[0]:
        level += 1.0
        tally = counts, closed, len(goals), level, sums
        if is_crowded(n_changed, n):
            n_changed = _advance_all(links, reach, fresh, tally, spare, changed)
            reach, fresh = fresh, reach
        else:
            candidates = spare[: list_candidates(back, changed[:n_changed], closed, spare)]
            n_changed = _advance_some(links, candidates, reach, fresh, tally, changed)
    for v in range(n):
        sums[REACHED, v] += counts[v]


@inlined
def _advance_all(
    links: Links, reach: Vectors, fresh: Vectors, tally: _Tally, gains: Nodes, changed: Nodes
) -> int:
    """Write every node's next level to `fresh`.

    Returns how many changed, or 0 if none can change again. If they are few, they are listed.
    """
    counts, closed, _, _, _ = tally
    n, n_changed, n_closed = len(closed), 0, 0
    for v in range(n):
        if closed[v]:
            store(fresh, v, load(reach, v))
            gains[v] = 0
        else:
            bits = _with_neighbours(links, v, reach)
            store(fresh, v, bits)
            gains[v] = _count_bits(bits) - counts[v]
    for v in range(n):  # A loop of its own, as it vectorises.
        gain = gains[v]
        n_closed += _record(tally, v, gain)
        n_changed += gain > 0
    if n_closed == n:
        return 0
    if not is_crowded(n_changed, n):
        listed = np.uint64(0)
        for v in range(n):
            changed[listed] = v
            listed += np.uint64(gains[v] > 0)
    return n_changed


@inlined
def _advance_some(
    links: Links, candidates: Nodes, reach: Vectors, fresh: Vectors, tally: _Tally, changed: Nodes
) -> int:
    """Take the candidates to the next level in `reach`. List and count those that changed."""
    counts, n_changed = tally[0], np.uint64(0)
    for k in range(len(candidates)):
        store(fresh, k, _with_neighbours(links, candidates[k], reach))
    for k in range(len(candidates)):  # Only now, or a path could grow twice in one level.
        v, bits = candidates[k], load(fresh, k)
        store(reach, v, bits)
        gain = _count_bits(bits) - counts[v]
        _record(tally, v, gain)
        changed[n_changed] = v
        n_changed += np.uint64(gain > 0)
    return int(np.int64(n_changed))


@inlined
def _with_neighbours(links: Links, v: int, reach: Vectors) -> Vector:
    """A node's bits and its neighbours'.

    Rows are short, so the loop takes an arc from each end: it then needs no odd last turn.
    """
    starts, targets = links
    bits, one = load(reach, v), np.uint64(1)
    low, high = np.uint64(starts[np.uint64(v)]), np.uint64(starts[np.uint64(v) + one])
    while low < high:
        bits = bits | (load(reach, targets[low]) | load(reach, targets[high - one]))
        low, high = low + one, high - one
    return bits


@inlined
def _count_bits(bits: Vector) -> int:
    return int(np.int64(lane_sum(count_lane_ones(bits))))


@inlined
def _record(tally: _Tally, v: int, gain: int) -> bool:
    """Count the goals that a node reaches first at this level; tell if it has them all."""
    counts, closed, n_goals, level, sums = tally
    count = counts[v] + gain
    counts[v], closed[v] = count, count == n_goals
    sums[DISTANCE, v] += gain * level
    sums[INVERSE, v] += gain * (1.0 / level)
    return bool(count == n_goals)
