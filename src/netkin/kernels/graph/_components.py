"""Connected components."""

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._types import Flags, Integers
from netkin.kernels.graph._packed import Nodes
from netkin.kernels.graph._traversal import Links, spread


@kernel
def label_components(
    starts: Integers, targets: Nodes, back_starts: Integers, back_targets: Nodes, directed: bool
) -> tuple[Integers, Integers, Integers]:
    """Each graph's (strong) components: the nodes' labels, their number, the largest's size.

    The largest has the label 0; of equal ones, the one with the lowest node.
    """
    count, n = len(starts), starts.shape[1] - 1
    labels = np.empty((count, n), np.int64)
    n_components, largest = np.zeros(count, np.int64), np.zeros(count, np.int64)
    seeds, queue, seen = np.empty(n, np.uint32), np.empty(n + 1, np.uint32), np.empty(n, np.bool_)
    cursors, sizes = np.empty(n, np.int64), np.empty(n, np.int64)
    for g in range(count):
        for v in range(n):
            seeds[v], seen[v] = v, False
        if directed:  # Kosaraju: in this order, a search of the reversed graph cannot escape.
            _last_finished_first((starts[g], targets), cursors, queue, seeds)
        for k in range(n):
            if not seen[seeds[k]]:
                size = spread((back_starts[g], back_targets), seeds[k : k + 1], seen, queue)
                for v in queue[:size]:
                    labels[g, v] = n_components[g]
                sizes[n_components[g]] = size
                n_components[g] += 1
        largest[g] = _put_largest_first(labels[g], sizes)
    return labels, n_components, largest


@step
def _last_finished_first(links: Links, cursors: Integers, stack: Nodes, order: Nodes) -> None:
    """Order the nodes by when a depth-first search is done with them, the last one first."""
    starts, targets = links
    unfinished = len(order)
    for v in range(len(order)):
        cursors[v] = -1
    for root in range(len(order)):
        if cursors[root] >= 0:
            continue
        depth, stack[0], cursors[root] = 0, root, starts[root]
        while depth >= 0:
            u = stack[depth]
            arc, end = np.uint64(cursors[u]), np.uint64(starts[u + 1])
            while arc < end and cursors[targets[arc]] >= 0:
                arc += np.uint64(1)
            cursors[u] = arc
            if arc < end:
                depth += 1
                stack[depth], cursors[targets[arc]] = targets[arc], starts[targets[arc]]
            else:
                depth, unfinished = depth - 1, unfinished - 1
                order[unfinished] = u


@step
def _put_largest_first(labels: Integers, sizes: Integers) -> int:
    best = labels[0]
    for label in labels:
        if sizes[label] > sizes[best]:
            best = label
    if best:
        for v, label in enumerate(labels):
            labels[v] = 0 if label == best else label + (label < best)
    return int(sizes[best])


@step
def reaches_all(links: Links, seen: Flags, queue: Nodes) -> bool:
    """Whether node 0 can reach every node."""
    for v in range(len(seen)):
        seen[v] = False
    queue[0] = 0
    return spread(links, queue[:1], seen, queue) == len(seen)
