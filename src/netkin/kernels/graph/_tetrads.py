"""Counts of the connected subgraphs on four nodes, of which only the cliques are listed.

The code of nodes `a, b, c, d` extends a triple's: `ab | ac << 2 | bc << 4 | ad << 6 | bd << 8 |
cd << 10`. A node's *link* to the pair `a, b` is `ac | bc << 2`. Stars, paths, tailed triangles,
squares and diamonds all follow from counts of dyads by state and of nodes by link.
"""

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._types import Flags, Integers
from netkin.kernels.graph._packed import Nodes
from netkin.kernels.graph._skeleton import (
    MUTUAL,
    Skeleton,
    flipped,
    mark_neighbours,
    new_skeleton,
)

N_CODES = 4096
_LINKS = np.array([ac | bc << 2 for bc in (1, 2, 3) for ac in (1, 2, 3)], np.uint32)


@kernel
def count_tetrads(
    classes: Integers,
    starts: Integers,
    targets: Nodes,
    n_parts: int,
    first: int,
    last: int,
    out: Integers,
    stop: Flags,
) -> None:
    """Add to `out[item]` the copies of each class, whatever stands in its null dyads."""
    n = starts.shape[1] - 1
    states, nodes = np.zeros(n, np.uint32), np.empty(n + 1, np.uint32)
    links, shared = np.zeros((n, 16), np.uint32), np.zeros(16, np.uint32)
    as_fourth = np.full(n, N_CODES, np.uint32)
    for item in range(first, last):
        skeleton = new_skeleton(starts[item // n_parts], targets)
        by_code = np.zeros(2 * N_CODES, np.int64)  # The upper half takes what does not count.
        for a in range(item % n_parts, n, n_parts):
            if stop[0]:
                return
            mark_neighbours(skeleton, a, MUTUAL, states)
            _add_stars(skeleton.degrees[a], by_code)
            _add_around_edges(skeleton, a, states, shared, by_code)
            _add_squares(skeleton, a, links, nodes, by_code)
            _add_cliques(skeleton, a, states, as_fourth, nodes, by_code)
            mark_neighbours(skeleton, a, 0, states)
        for code in range(N_CODES):
            if by_code[code]:
                out[item, classes[code]] += by_code[code]


@step
def _add_stars(degrees: Integers, by_code: Integers) -> None:
    for ab in range(1, 4):
        for ac in range(ab, 4):
            pairs = degrees[ab] * (degrees[ac] - int(ac == ab)) // (1 + int(ac == ab))
            for ad in range(ac, 4):
                alike = int(ad == ab) + int(ad == ac)
                by_code[ab | ac << 2 | ad << 6] += pairs * (degrees[ad] - alike) // (1 + alike)


@step
def _add_around_edges(
    skeleton: Skeleton, a: int, states: Nodes, shared: Nodes, by_code: Integers
) -> None:
    """The paths and diamonds with `ab` in the middle, and the triangles with a tail opposite."""
    begin, split, entries, _, degrees = skeleton
    for e in range(split[a], begin[a + 1]):
        b, ab = entries[e] >> 2, entries[e] & 3
        for f in range(begin[b], begin[b + 1]):
            c = entries[f] >> 2
            if states[c]:
                link = states[c] | (entries[f] & 3) << 2
                shared[link] += 1
                for cd in range(1, 4):
                    by_code[ab | link << 2 | cd << 10] += degrees[c, cd]
        for link in _LINKS:
            ac, bd, count = link & 3, link >> 2, int(shared[link])
            ends = (degrees[a, ac] - int(ac == ab)) * (degrees[b, bd] - int(bd == flipped(ab)))
            by_code[ab | ac << 2 | bd << 8] += ends - count  # A path's ends differ.
            by_code[ab | link << 2 | flipped(ac) << 10] -= count  # A tail leaves the triangle.
            by_code[ab | link << 2 | flipped(bd) << 10] -= count
        _drain_pairs(shared, ab, by_code)


@step
def _add_squares(
    skeleton: Skeleton, a: int, links: Nodes, reached: Nodes, by_code: Integers
) -> None:
    """The squares whose highest node is `a`. `links[b, 0]` counts all paths to `b`."""
    begin, split, entries, rank, _ = skeleton
    n_reached = 0
    for e in range(split[a], begin[a + 1]):
        c, ac = entries[e] >> 2, entries[e] & 3
        for f in range(begin[c], begin[c + 1]):
            b = entries[f] >> 2
            if rank[b] < rank[a]:
                reached[n_reached] = b
                n_reached += int(links[b, 0] == 0)
                links[b, 0] += 1
                links[b, ac | flipped(entries[f] & 3) << 2] += 1
    for b in reached[:n_reached]:
        if links[b, 0] > 1:
            _drain_pairs(links[b], 0, by_code)
        for link in range(16):
            links[b, link] = 0


@step
def _drain_pairs(counts: Nodes, ab: int, by_code: Integers) -> None:
    """Add every pair `c, d` of the nodes that are counted by link, and zero the counts."""
    for one in _LINKS:
        count = int(counts[one])
        if count:
            counts[one] = 0
            by_code[ab | one << 2 | one << 6] += count * (count - 1) // 2
            for other in _LINKS:
                by_code[ab | one << 2 | other << 6] += count * int(counts[other])


@step
def _add_cliques(
    skeleton: Skeleton,
    a: int,
    states: Nodes,
    as_fourth: Nodes,
    shared: Nodes,
    by_code: Integers,
) -> None:
    """The cliques whose lowest node is `a`. `as_fourth` is a node's part of the code as `d`."""
    begin, split, entries, _, _ = skeleton
    for e in range(begin[a], split[a]):
        b, ab = entries[e] >> 2, entries[e] & 3
        n_shared = 0
        for f in range(begin[b], split[b]):
            c = entries[f] >> 2
            if states[c]:
                shared[n_shared] = c
                as_fourth[c] = states[c] << 6 | (entries[f] & 3) << 8
                n_shared += 1
        if n_shared > 1:
            for c in shared[:n_shared]:
                triangle = ab | as_fourth[c] >> 4
                for f in range(begin[c], split[c]):
                    by_code[triangle | as_fourth[entries[f] >> 2] | (entries[f] & 3) << 10] += 1
        for c in shared[:n_shared]:
            as_fourth[c] = N_CODES
