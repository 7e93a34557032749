"""A graph as an undirected one whose edges carry their dyad's state, for counting subgraphs.

Nodes are ranked by degree. Counting each subgraph from one end of that order keeps the work
near linear in the edges, hubs or not (Chiba and Nishizeki, 1985).
"""

from typing import NamedTuple

import numpy as np

from netkin.kernels._jit import allocator, step
from netkin.kernels._types import Integers
from netkin.kernels.graph._packed import Nodes

OUT, IN, MUTUAL = 1, 2, 3  # A dyad's state, as seen from the node whose row it is in.


class Skeleton(NamedTuple):
    """Row `u` has higher-ranked nodes from `begin[u]` on, and lower ones from `split[u]` on."""

    begin: Nodes
    split: Nodes
    entries: Nodes  # node << 2 | state
    rank: Integers  # Distinct, but not consecutive.
    degrees: Integers  # (nodes, 4): by state.


@step
def flipped(state: int) -> int:
    """A dyad's state as seen from its other node."""
    return (state >> 1) | (state & 1) << 1


@allocator
def new_skeleton(starts: Integers, targets: Nodes) -> Skeleton:
    """The skeleton of the graph whose rows begin at `starts`."""
    n, n_arcs = len(starts) - 1, starts[-1] - starts[0]
    rank = np.empty(n, np.int64)
    # Filling `sources` moves each count up by one place, to where its row ends.
    source_starts, sources = np.zeros(n + 2, np.uint32), np.empty(n_arcs, np.uint32)
    for v in targets[starts[0] : starts[n]]:
        source_starts[v + 2] += 1
    for u in range(n):
        rank[u] = (starts[u + 1] - starts[u] + source_starts[u + 2]) * n + u
        source_starts[u + 2] += source_starts[u + 1]
    for u in range(n):
        for v in targets[starts[u] : starts[u + 1]]:
            sources[source_starts[v + 1]] = u
            source_starts[v + 1] += 1

    begin, split = np.zeros(n + 1, np.uint32), np.empty(n, np.uint32)
    entries, degrees = np.empty(2 * n_arcs + 1, np.uint32), np.zeros((n, 4), np.int64)
    states = np.zeros(n, np.uint32)
    size = 0
    for u in range(n):
        first = middle = size
        for v in targets[starts[u] : starts[u + 1]]:
            entries[size], states[v] = v, OUT
            size += 1
        for v in sources[source_starts[u] : source_starts[u + 1]]:
            entries[size] = v
            size += int(states[v] == 0)
            states[v] |= IN
        for e in range(first, size):
            v = entries[e]
            entries[e] = entries[middle]
            entries[middle] = v << 2 | states[v]
            middle += int(rank[v] > rank[u])
            degrees[u, states[v]] += 1
            states[v] = 0
        split[u], begin[u + 1] = middle, size
    return Skeleton(begin, split, entries, rank, degrees)


@step
def mark_neighbours(skeleton: Skeleton, u: int, mask: int, states: Nodes) -> None:
    """Note the state of each of `u`'s dyads with a mask of MUTUAL; wipe the notes with 0."""
    for e in range(skeleton.begin[u], skeleton.begin[u + 1]):
        states[skeleton.entries[e] >> 2] = skeleton.entries[e] & mask
