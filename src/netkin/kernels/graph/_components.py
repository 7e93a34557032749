"""Connected components."""

import numpy as np

from netkin.kernels._jit import inlined, kernel, step
from netkin.kernels._types import Flags, Integers
from netkin.kernels.graph._packed import Nodes, arcs_of, reversed_arcs
from netkin.kernels.graph._traversal import Links, extend_queue, spread

COUNT, LARGEST = range(2)  # The columns of `totals`: the components, and the largest's nodes.


@kernel
def label_components(
    starts: Integers, targets: Nodes, directed: bool, labels: Integers, totals: Integers
) -> None:
    """Each graph's (strong) components: the nodes' labels, and a row of `totals`.

    The largest has the label 0; of equal ones, the one with the lowest node.
    """
    n = labels.shape[1]
    back_starts, back_targets = reversed_arcs(starts, targets, directed)
    scratch = np.empty((2, n + 1), np.uint32), np.empty(n, np.bool_), np.empty(n, np.int64)
    for g in range(len(starts)):
        links, back = (starts[g], targets), (back_starts[g], back_targets)
        count, largest = _label(links, back, directed, scratch, labels[g])
        totals[g, COUNT], totals[g, LARGEST] = count, largest


@kernel
def count_outsiders(labels: Integers, totals: Integers) -> None:
    """Replace each node's label by the number of nodes in other components, and add those up."""
    for g in range(len(labels)):
        own, sizes, total = labels[g], np.zeros(labels.shape[1], np.int64), 0
        for label in own:
            sizes[label] += 1
        for v in range(len(own)):
            own[v] = len(own) - sizes[own[v]]
            total += own[v]
        totals[g] = total


@step
def _label(
    links: Links,
    back: Links,
    directed: bool,
    scratch: tuple[Nodes, Flags, Integers],
    labels: Integers,
) -> tuple[int, int]:
    lists, seen, sizes = scratch
    n, count = len(labels), 1
    seeds, queue = lists[0, :n], lists[1]
    for v in range(n):
        seeds[v], seen[v], labels[v] = v, False, 0
    if directed:  # Kosaraju: in this order, a search of the reversed graph cannot escape.
        _last_finished_first(links, sizes, queue, seeds)
    sizes[0] = _first_component(links, back, seeds[0], seen, queue)
    if sizes[0] == n:
        return 1, n
    for k in range(n):
        if not seen[seeds[k]]:
            sizes[count] = spread(back, seeds[k : k + 1], seen, queue)
            for v in queue[: sizes[count]]:
                labels[v] = count
            count += 1
    return count, _put_largest_first(labels, sizes)


@inlined
def _first_component(links: Links, back: Links, seed: int, seen: Flags, queue: Nodes) -> int:
    """Like `spread` along `back`, but quick for a component that holds every node.

    Once a good share is seen, each other node finds a seen neighbour among its first few.
    """
    starts, targets = links
    n, queue[0], seen[seed] = len(seen), seed, True
    size = extend_queue(back, seen, queue, 1, n // 3)
    if size < n // 3:
        return size
    for _ in range(2):  # Twice, for the few whose neighbours all came later.
        for v in range(n):
            if not seen[v]:
                for arc in arcs_of(starts, v):
                    if seen[targets[arc]]:
                        queue[size], seen[v], size = v, True, size + 1
                        break
        if size == n:
            break
    return extend_queue(back, seen, queue, size, n)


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
