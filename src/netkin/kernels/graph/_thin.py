"""Searches from one node at a time, for graphs that are little more than paths or trees.

There, searches from different nodes have almost no work in common, and plain ones are faster.
Their loops are `while` loops, which the compiler does not unroll: a row has about two arcs.
"""

import numpy as np

from netkin.kernels._jit import step
from netkin.kernels._types import Flags, Floats
from netkin.kernels.graph._packed import Nodes
from netkin.kernels.graph._path_sums import DISTANCE, INVERSE, REACHED
from netkin.kernels.graph._traversal import Links

_ARCS_PER_NODE = 2.5
_NODES_PER_LEVEL = 6.0
ROOM_PER_NODE = 3  # In the lists of a treelike graph's arcs.
_ONE = np.uint64(1)
_UNSEEN = np.uint32(2**32 - 1)


@step
def is_treelike(links: Links) -> bool:
    """Whether there are hardly more edges than a tree has."""
    starts = links[0]
    return bool(starts[-1] - starts[0] <= _ARCS_PER_NODE * (len(starts) - 1))


@step
def is_pathlike(links: Links, queue: Nodes, visitor: Nodes) -> bool:
    """Whether a search from node 0 finds most of the graph, a few nodes to a level."""
    if not is_treelike(links):
        return False
    _forget(visitor)
    distance, _, reached = _sum_from(links, 0, queue, visitor)
    mean_distance = distance / reached  # Half the number of levels.
    return 2 * reached > len(links[0]) and reached < 2.0 * _NODES_PER_LEVEL * mean_distance


@step
def add_distances(
    links: Links, sources: range, queue: Nodes, visitor: Nodes, sums: Floats, stop: Flags
) -> None:
    """Write the sources' sums over their paths."""
    _forget(visitor)
    for source in sources:
        if stop[0]:
            return
        found = _sum_from(links, source, queue, visitor)
        sums[DISTANCE, source], sums[INVERSE, source], sums[REACHED, source] = found


@step
def _forget(marks: Nodes) -> None:
    for v in range(len(marks)):
        marks[v] = _UNSEEN


@step
def _sum_from(
    links: Links, source: int, queue: Nodes, visitor: Nodes
) -> tuple[float, float, float]:
    starts, targets = links
    queue[0] = visitor[source] = source
    head, tail = np.uint64(0), _ONE
    level = distance = inverse = 0.0
    while head < tail:
        level, end = level + 1.0, tail
        while head < end:
            arc, last = np.uint64(starts[queue[head]]), np.uint64(starts[queue[head] + _ONE])
            while arc < last:
                v, arc = targets[arc], arc + _ONE
                if visitor[v] != source:
                    visitor[v], queue[tail], tail = source, v, tail + _ONE
            head += _ONE
        gained = float(np.int64(tail - end))
        distance, inverse = distance + gained * level, inverse + gained / level
    return distance, inverse, float(np.int64(tail))


@step
def add_dependencies(
    links: Links, sources: range, lists: Nodes, values: Floats, sums: Floats, stop: Flags
) -> None:
    """Brandes's passes: list the arcs on shortest paths, and then go back along them."""
    starts, targets = links
    queue, levels, tails, heads = lists[0], lists[1], lists[2], lists[3]
    paths, shares = values[0], values[1]
    _forget(levels)
    for source in sources:
        if stop[0]:
            return
        queue[0], levels[source], paths[source] = source, 0, 1.0
        head, tail, n_steps = np.uint64(0), _ONE, np.uint64(0)
        while head < tail:
            u, head = queue[head], head + _ONE
            level, count, shares[u] = levels[u] + np.uint32(1), paths[u], 0.0
            arc, last = np.uint64(starts[u]), np.uint64(starts[u + _ONE])
            while arc < last:
                v, arc = targets[arc], arc + _ONE
                if levels[v] < level:
                    continue
                if levels[v] == _UNSEEN:
                    levels[v], paths[v], queue[tail], tail = level, count, v, tail + _ONE
                else:
                    paths[v] += count
                tails[n_steps], heads[n_steps], n_steps = u, v, n_steps + _ONE
        while n_steps:
            n_steps -= _ONE
            shares[tails[n_steps]] += 1.0 / paths[heads[n_steps]] + shares[heads[n_steps]]
        levels[source] = _UNSEEN
        for k in range(_ONE, tail):
            v = queue[k]
            sums[v] += paths[v] * shares[v]
            levels[v] = _UNSEEN
