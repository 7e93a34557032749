"""Betweenness in weighted graphs.

Distances come from the sweeps of `_relaxation.py`. The arcs on shortest paths to one goal form
little more than a tree, over which Brandes's two passes are cheap.
"""

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._simd import lane_bits, load_wide
from netkin.kernels._types import Flags, Floats, Integers, Vectors
from netkin.kernels.graph._packed import Nodes, arcs_of, most_arcs
from netkin.kernels.graph._relaxation import GOALS, fill_rows, new_table, relax
from netkin.kernels.graph._traversal import Links, batches_of, nearby_order

# Paths whose lengths differ by less than this share are equally short: sums round differently.
_TIE = 1e-13


@kernel
def add_weighted_betweenness(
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
    """Add ordered pairs' shares to `sums[first:last]`, which has `parts` items for each graph."""
    n, room = starts.shape[1] - 1, most_arcs(starts[first // parts : last // parts + 1]) + 1
    distances = new_table(n, np.inf)
    queue, stale = np.empty(n + 1, np.uint32), np.empty(n, np.bool_)
    tight, steps = np.empty((room, 3), np.uint32), np.empty((room, 2), np.uint32)
    lists, values = np.empty((4, n + 1), np.uint32), np.empty((2, n))
    for item in range(first, last):
        g = item // parts
        links, back = (starts[g], targets), (back_starts[g], back_targets)
        order = nearby_order(back, GOALS)
        for at in batches_of(item, parts, n, GOALS):
            goals = order[at : at + GOALS]
            nodes = queue[: relax(links, back, lengths, goals, distances, queue, stale, stop)]
            if stop[0]:
                return
            n_tight = _list_tight_arcs(links, lengths, nodes, distances, tight)
            for lane, goal in enumerate(goals):
                n_steps = _pick_lane(tight[:n_tight], lane, steps)
                _add_dependencies(steps[:n_steps], goal, nodes, lists, values, sums[item, 0])
            fill_rows(distances, nodes, np.inf)


@step
def _list_tight_arcs(
    links: Links, lengths: Floats, nodes: Nodes, distances: Vectors, tight: Nodes
) -> int:
    """List the arcs on a shortest path in some lane: both ends, and those lanes as bits."""
    starts, targets = links
    count = np.uint64(0)
    for v in nodes:
        here = load_wide(distances, v)
        longest = here * (1.0 + _TIE)
        for arc in arcs_of(starts, v):
            there = load_wide(distances, targets[arc])
            lanes = lane_bits((there + lengths[arc] < longest) & (there < here))
            tight[count, 0], tight[count, 1], tight[count, 2] = v, targets[arc], lanes
            count += np.uint64(lanes != 0)
    return int(np.int64(count))


@step
def _pick_lane(tight: Nodes, lane: int, steps: Nodes) -> int:
    count = np.uint64(0)
    for k in range(len(tight)):
        steps[count, 0], steps[count, 1] = tight[k, 0], tight[k, 1]
        count += np.uint64(tight[k, 2] >> np.uint32(lane) & np.uint32(1))
    return int(np.int64(count))


@step
def _add_dependencies(
    steps: Nodes, goal: int, nodes: Nodes, lists: Nodes, values: Floats, sums: Floats
) -> None:
    """`steps` are the arcs on shortest paths to the goal, grouped by the node that they leave."""
    order, begins, ends = lists[0, : _farthest_first(steps, goal, nodes, lists)], lists[1], lists[2]
    paths, shares = values[0], values[1]
    paths[goal], shares[goal] = 1.0, 0.0
    for v in order[::-1]:
        count = 0.0
        for k in range(np.uint64(begins[v]), np.uint64(ends[v])):
            count += paths[steps[k, 1]]
        paths[v], shares[v] = count, 0.0
    for v in order:
        sums[v] += paths[v] * shares[v]
        share = 1.0 / paths[v] + shares[v]
        for k in range(np.uint64(begins[v]), np.uint64(ends[v])):
            shares[steps[k, 1]] += share


@step
def _farthest_first(steps: Nodes, goal: int, nodes: Nodes, lists: Nodes) -> int:
    """List each node that reaches the goal before those it steps to; return how many do."""
    order, begins, ends, waiting = lists[0], lists[1], lists[2], lists[3]
    for v in nodes:
        begins[v] = ends[v] = waiting[v] = 0
    waiting[goal] = 1  # So that it is never listed.
    for k in range(len(steps)):
        ends[steps[k, 0]] = k + 1
        begins[steps[len(steps) - 1 - k, 0]] = len(steps) - 1 - k
        waiting[steps[k, 1]] += 1
    head = tail = np.uint64(0)
    for v in nodes:
        order[tail] = v
        tail += np.uint64((waiting[v] == 0) & (ends[v] > 0))
    while head < tail:
        for k in range(np.uint64(begins[order[head]]), np.uint64(ends[order[head]])):
            u = order[tail] = steps[k, 1]
            waiting[u] -= 1
            tail += np.uint64(waiting[u] == 0)
        head += np.uint64(1)
    return int(np.int64(tail))
