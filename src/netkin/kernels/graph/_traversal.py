"""What the searches from many sources at once have in common."""

import numpy as np

from netkin.kernels._jit import allocator, inlined, step
from netkin.kernels._types import Flags, Integers
from netkin.kernels.graph._packed import Nodes, arcs_of

# One graph's row starts, and the stack's targets.
type Links = tuple[Integers, Nodes]


@allocator
def nearby_order(links: Links, batch_size: int) -> Nodes:
    """Order the nodes so that each batch of them lies close together.

    Searches from nearby sources reach a node at nearly the same level, and so share their work.
    """
    n = len(links[0]) - 1
    order = np.empty(n, np.uint32)
    for u in range(n):
        order[u] = u
    if n > batch_size:
        seeds, placed = np.empty(n, np.uint32), np.empty(n, np.bool_)
        _grow_balls(links, order, n, placed, seeds)
        _grow_balls(links, seeds, batch_size, placed, order)
    return order


@step
def _grow_balls(links: Links, seeds: Nodes, size: int, placed: Flags, order: Nodes) -> None:
    """Fill `order` breadth first, and start again at the next free seed after `size` nodes."""
    starts, targets = links
    for u in range(len(placed)):
        placed[u] = False
    filled = 0
    for seed in seeds:
        if placed[seed]:
            continue
        head, full = filled, (filled // size + 1) * size
        order[filled], placed[seed] = seed, True
        filled += 1
        while head < filled < full:
            for arc in arcs_of(starts, order[head]):
                v = targets[arc]
                if not placed[v] and filled < full:
                    order[filled], placed[v] = v, True
                    filled += 1
            head += 1


@inlined
def is_crowded(n_changed: int, n: int) -> bool:
    """Whether so many nodes have changed that listing their neighbours is wasted work."""
    return 4 * n_changed > n


@inlined
def list_candidates(back: Links, changed: Nodes, closed: Flags, candidates: Nodes) -> int:
    """List and close the open nodes that have an arc to a changed one; return how many.

    The caller opens again those that can still change. `candidates` has a spare place.
    """
    starts, targets = back
    count = np.uint64(0)
    if is_crowded(len(changed), len(closed)):
        for v in range(len(closed)):
            candidates[count] = v
            count += np.uint64(not closed[v])
            closed[v] = True
    else:
        for k in range(len(changed)):
            for arc in arcs_of(starts, changed[k]):
                v = candidates[count] = targets[arc]
                count += np.uint64(not closed[v])
                closed[v] = True
    return int(np.int64(count))


@step
def batches_of(item: int, parts: int, n: int, batch_size: int) -> range:
    """Where the batches start that one of a graph's `parts` searches from."""
    return range(item % parts * batch_size, n, parts * batch_size)


@step
def spread(links: Links, seeds: Nodes, seen: Flags, queue: Nodes) -> int:
    """Mark as seen and queue what the seeds reach, nearest first; return how many nodes.

    `queue` has a spare place.
    """
    for k, v in enumerate(seeds):
        queue[k], seen[v] = v, True
    return extend_queue(links, seen, queue, len(seeds), len(seen))


@inlined
def extend_queue(links: Links, seen: Flags, queue: Nodes, size: int, enough: int) -> int:
    """Search on from the `size` nodes in the queue until it has `enough`; return its new size."""
    starts, targets = links
    head, tail = np.uint64(0), np.uint64(size)
    while head < tail < np.uint64(enough):
        for arc in arcs_of(starts, queue[head]):
            v = targets[arc]
            queue[tail] = v  # Written always and kept sometimes: a branch would often be missed.
            tail += np.uint64(not seen[v])
            seen[v] = True
        head += np.uint64(1)
    return int(np.int64(tail))
