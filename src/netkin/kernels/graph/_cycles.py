"""Counts of simple directed cycles, each from its highest-ranked node, the root.

A depth-first search lists all but the last two nodes of a cycle. `ways_home[w]` counts the paths
from `w` to the root by way of one node that the search has not used, which stands for those two.
"""

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._types import Flags, Integers
from netkin.kernels.graph._packed import Nodes
from netkin.kernels.graph._skeleton import (
    IN,
    MUTUAL,
    OUT,
    Skeleton,
    mark_neighbours,
    new_skeleton,
)


@kernel
def count_cycles(
    length: int,
    starts: Integers,
    targets: Nodes,
    n_parts: int,
    first: int,
    last: int,
    out: Integers,
    stop: Flags,
) -> None:
    """Add to `out[item, 0]` the cycles of `length` nodes, which is at least 3."""
    n = starts.shape[1] - 1
    states, ways_home = np.zeros(n, np.uint32), np.zeros(n, np.int64)
    path, cursors = np.empty(length - 2, np.int64), np.empty(length - 2, np.int64)
    for item in range(first, last):
        skeleton = new_skeleton(starts[item // n_parts], targets)
        for root in range(item % n_parts, n, n_parts):
            if stop[0]:
                return
            mark_neighbours(skeleton, root, MUTUAL, states)
            _offer_all(skeleton, root, 1, ways_home)
            out[item, 0] += _search(skeleton, root, states, ways_home, path, cursors, stop)
            _offer_all(skeleton, root, -1, ways_home)
            mark_neighbours(skeleton, root, 0, states)


@step
def _offer_all(skeleton: Skeleton, root: int, change: int, ways_home: Integers) -> None:
    for e in range(skeleton.split[root], skeleton.begin[root + 1]):
        if skeleton.entries[e] & IN:
            _offer(skeleton, int(skeleton.entries[e] >> 2), change, ways_home)


@step
def _offer(skeleton: Skeleton, node: int, change: int, ways_home: Integers) -> None:
    """Add or withdraw `node` as the last one before the root."""
    for e in range(skeleton.begin[node], skeleton.begin[node + 1]):
        ways_home[skeleton.entries[e] >> 2] += change * int(skeleton.entries[e] >> 1 & 1)


@step
def _search(
    skeleton: Skeleton,
    root: int,
    states: Nodes,
    ways_home: Integers,
    path: Integers,
    cursors: Integers,
    stop: Flags,
) -> int:
    begin, _, entries, rank, _ = skeleton
    # A node on the path is lifted above the root's rank, which bars it like any higher node.
    ceiling, lift = rank[root], 1 << 62
    depth, total = 0, 0
    path[0], cursors[0] = root, begin[root]
    while not stop[0]:
        node = path[depth]
        if depth == len(path) - 1:
            for e in range(begin[node], begin[node + 1]):
                w = entries[e] >> 2
                total += ways_home[w] * (int(entries[e] & OUT) & int(rank[w] < ceiling))
        elif cursors[depth] < begin[node + 1]:
            entry = entries[cursors[depth]]
            cursors[depth] += 1
            node = int(entry >> 2)
            if entry & OUT and rank[node] < ceiling:
                depth += 1
                path[depth], cursors[depth] = node, begin[node]
                rank[node] += lift
                if states[node] & IN:
                    _offer(skeleton, node, -1, ways_home)
            continue
        if depth == 0:
            break
        rank[node] -= lift
        if states[node] & IN:
            _offer(skeleton, node, 1, ways_home)
        depth -= 1
    return total
