"""The layout of packed graphs, and the ways into it.

A stack of graphs is three arrays, in compressed sparse rows. Node `u` of graph `g` has the arcs
`starts[g, u]` to `starts[g, u + 1]`, which index `targets` and `weights`. Rows are sorted and
follow each other without gaps. There are no self-loops, an undirected edge is in both rows, and
binary graphs have no weights.
"""

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import allocator, inlined, kernel, step
from netkin.kernels._types import Floats, Integers

type Nodes = NDArray[np.uint32]
# `starts`, `targets` and `weights`.
type Rows = tuple[Integers, Nodes, Floats]
# Where each graph's edges start and end; and their sources, targets and weights (or none).
type EdgeLists = tuple[Integers, Nodes, Nodes, Floats]

# The columns of `inspect_symmetry`'s result.
LARGEST, ASYMMETRY, ABOVE, BELOW = range(4)


@step
def arcs_of(starts: Integers, node: int) -> range:
    """A node's arcs. They are unsigned, which spares each lookup a test for negative indices."""
    at = np.uint64(node)
    return range(np.uint64(starts[at]), np.uint64(starts[at + np.uint64(1)]))


@step
def most_arcs(starts: Integers) -> int:
    """The most arcs that any of these graphs has."""
    most = 0
    for g in range(len(starts)):
        most = max(most, starts[g, -1] - starts[g, 0])
    return most


@kernel
def count_outside(weights: Floats, low: float, high: float) -> int:
    """The number of weights below `low` or above `high`."""
    count = 0
    for arc in range(len(weights)):
        count += (weights[arc] < low) | (weights[arc] > high)
    return count


@kernel
def weight_ranges(starts: Integers, weights: Floats) -> Floats:
    """Two rows: each graph's smallest and largest weight, or 1 if it has no edges."""
    ranges = np.ones((2, len(starts)))
    for g in range(len(starts)):
        own = weights[starts[g, 0] : starts[g, -1]]
        if len(own):
            low = high = own[0]
            for weight in own:
                low, high = min(low, weight), max(high, weight)
            ranges[0, g], ranges[1, g] = low, high
    return ranges


@kernel
def pack_entries(
    places: Integers, values: Floats, starts: Integers, targets: Nodes, weights: Floats
) -> tuple[int, int, bool]:
    """Pack the non-zero entries of a stack, given their ascending flat indices.

    Returns the number of arcs, the first entry that is not finite (or -1), and whether all
    weights are 1.
    """
    n = starts.shape[1] - 1
    entry = kept = 0
    binary = True
    for g in range(len(starts)):
        for u in range(n):
            starts[g, u] = kept
            row = (g * n + u) * n
            while entry < len(places) and places[np.uint64(entry)] < row + n:
                v, value = places[np.uint64(entry)] - row, values[np.uint64(entry)]
                if v != u:
                    if not np.isfinite(value):
                        return kept, entry, binary
                    targets[np.uint64(kept)], weights[np.uint64(kept)] = v, value
                    binary &= value == 1.0
                    kept += 1
                entry += 1
        starts[g, n] = kept
    return kept, -1, binary


@kernel
def inspect_symmetry(starts: Integers, targets: Nodes, weights: Floats) -> Floats:
    """Each graph's largest weight, largest asymmetry, and arcs above and below the diagonal."""
    n = starts.shape[1] - 1
    found = np.empty((len(starts), 4))
    unmatched = np.empty(n, np.uint64)  # Each row's first arc whose mirror image is still to come.
    for g in range(len(starts)):
        rows = starts[g]
        largest = gap = 0.0
        above = 0
        for u in range(n):
            unmatched[u] = rows[u]
        for u in range(n):
            for arc in range(unmatched[u], np.uint64(rows[u + 1])):
                v, mirror = targets[arc], 0.0
                if v > u:
                    above += 1
                    at, end = unmatched[v], np.uint64(rows[v + 1])
                    while at < end and targets[at] <= u:
                        if targets[at] == u:
                            mirror = weights[at]
                        else:
                            gap = max(gap, abs(weights[at]))
                        at += np.uint64(1)
                    unmatched[v] = at
                gap = max(gap, abs(weights[arc] - mirror))
                largest = max(largest, abs(weights[arc]))
        found[g, LARGEST], found[g, ASYMMETRY] = max(largest, gap), gap
        found[g, ABOVE], found[g, BELOW] = above, rows[n] - rows[0] - above
    return found


@step
def _transpose(rows: Rows, new: Rows, first: int, is_symmetric: bool) -> None:
    """Reverse one graph's arcs, into the places from `first` on. Its rows come out sorted."""
    (starts, targets, weights), (new_starts, new_targets, new_weights) = rows, new
    n, cursors = len(starts) - 1, new_starts[1:]
    for u in range(n):
        cursors[u] = starts[u + 1] - starts[u] if is_symmetric else 0
    if not is_symmetric:
        for arc in range(np.uint64(starts[0]), np.uint64(starts[n])):
            cursors[targets[arc]] += 1
    _counts_to_cursors(new_starts, first)
    for u in range(n):
        for arc in arcs_of(starts, u):
            _append(cursors, targets[arc], u, new_targets, new_weights, weights, arc)


@step
def _counts_to_cursors(starts: Integers, first: int) -> None:
    """Turn row `u`'s length, at `u + 1`, into its start. Filling the row makes that its end."""
    starts[0] = first
    for u in range(1, len(starts)):
        starts[u], first = first, first + starts[u]


@inlined
def _append(
    cursors: Integers, u: int, v: int, targets: Nodes, weights: Floats, given: Floats, index: int
) -> None:
    at = np.uint64(cursors[u])
    cursors[u] += 1
    targets[at] = v
    if len(given):
        weights[at] = given[index]


@kernel
def transpose_all(starts: Integers, targets: Nodes, weights: Floats) -> Rows:
    """A stack with all arcs reversed."""
    new = np.empty_like(starts), np.empty_like(targets), np.empty_like(weights)
    for g in range(len(starts)):
        _transpose((starts[g], targets, weights), (new[0][g], new[1], new[2]), starts[g, 0], False)
    return new


@allocator
def reversed_arcs(starts: Integers, targets: Nodes, directed: bool) -> tuple[Integers, Nodes]:
    """`starts` and `targets` with all arcs reversed, which an undirected stack has already."""
    if not directed:
        return starts, targets
    back = transpose_all(starts, targets, np.empty(0))
    return back[0], back[1]


@kernel
def add_all(first: Rows, second: Rows) -> Rows:
    """The sum of two stacks' adjacency matrices."""
    n = first[0].shape[1] - 1
    room = len(first[1]) + len(second[1])
    starts, targets, weights = np.empty_like(first[0]), np.empty(room, np.uint32), np.empty(room)
    kept = 0
    for g in range(len(starts)):
        for u in range(n):
            starts[g, u] = kept
            i, i_end = first[0][g, u], first[0][g, u + 1]
            j, j_end = second[0][g, u], second[0][g, u + 1]
            while i < i_end or j < j_end:
                a = first[1][i] if i < i_end else n
                b = second[1][j] if j < j_end else n
                total = 0.0
                if a <= b:
                    total += first[2][i] if len(first[2]) else 1.0
                    i += 1
                if b <= a:
                    total += second[2][j] if len(second[2]) else 1.0
                    j += 1
                targets[kept], weights[kept] = min(a, b), total
                kept += total != 0.0
        starts[g, n] = kept
    return starts, targets[:kept], weights[:kept]


@kernel
def pack_edges(n: int, edges: EdgeLists, directed: bool) -> Rows:
    """Pack lists of distinct edges in any order.

    Two counting sorts, by target and then by source, leave every row sorted.
    """
    offsets, sources, ends, given = edges
    copies, longest = 1 if directed else 2, 0
    starts = np.empty((len(offsets) - 1, n + 1), np.int64)
    targets, weights = np.empty(copies * len(ends), np.uint32), np.empty(copies * len(given))
    for g in range(len(starts)):
        longest = max(longest, copies * (offsets[g + 1] - offsets[g]))
    back = (
        np.empty(n + 1, np.int64),
        np.empty(longest, np.uint32),
        np.empty(longest if len(given) else 0),
    )
    for g in range(len(starts)):
        own = range(np.uint64(offsets[g]), np.uint64(offsets[g + 1]))
        group_by_target(own, sources, ends, given, directed, back)
        _transpose(back, (starts[g], targets, weights), copies * offsets[g], not directed)
    return starts, targets, weights


@step
def group_by_target(
    edges: range, sources: Nodes, ends: Nodes, given: Floats, directed: bool, back: Rows
) -> None:
    """Fill `back` with the reversed graph of some edges. Its rows are not sorted."""
    starts, targets, weights = back
    for u in range(len(starts)):
        starts[u] = 0
    cursors = starts[1:]
    for edge in edges:
        cursors[ends[edge]] += 1
        cursors[sources[edge]] += not directed
    _counts_to_cursors(starts, 0)
    for edge in edges:
        _append(cursors, ends[edge], sources[edge], targets, weights, given, edge)
        if not directed:
            _append(cursors, sources[edge], ends[edge], targets, weights, given, edge)


@kernel
def edge_offsets(starts: Integers, directed: bool) -> Integers:
    """Where the edges of some successive graphs of a stack start and end, in a list of them."""
    offsets = np.zeros(len(starts) + 1, np.int64)
    for g in range(len(starts)):
        offsets[g + 1] = (starts[g, -1] - starts[0, 0]) // (1 if directed else 2)
    return offsets


@kernel
def list_edges(starts: Integers, targets: Nodes, weights: Floats, directed: bool) -> EdgeLists:
    """The inverse of `pack_edges`; edges come in the order of the (upper triangle's) rows."""
    offsets = edge_offsets(starts, directed)
    size, kept = offsets[-1], np.uint64(0)
    sources, ends = np.empty(size, np.uint32), np.empty(size, np.uint32)
    kept_weights = np.empty(size if len(weights) else 0)
    for g in range(len(starts)):
        rows = starts[g]
        for u in range(len(rows) - 1):
            if kept == np.uint64(size):  # Or the next arc would be written past the end.
                break
            for arc in arcs_of(rows, u):
                v = targets[arc]
                sources[kept], ends[kept] = u, v  # Written always and kept sometimes: no branch.
                if len(weights):
                    kept_weights[kept] = weights[arc]
                kept += np.uint64(directed | (v > u))
    return offsets, sources, ends, kept_weights
