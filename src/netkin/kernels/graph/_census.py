"""Counts of dyads and triads.

Here, in `_tetrads.py` and in `_cycles.py`, item `i` of a job is part `i % n_parts` of graph
`i // n_parts`. A part counts from every `n_parts`-th node, so that threads can share one graph.
"""

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._types import Flags, Integers
from netkin.kernels.graph._packed import Nodes
from netkin.kernels.graph._skeleton import (
    MUTUAL,
    Skeleton,
    mark_neighbours,
    new_skeleton,
)
from netkin.kernels.graph._triads import TRIAD_CLASS


@kernel
def count_mutual(starts: Integers, targets: Nodes, out: Integers) -> None:
    """Each graph's number of dyads with both arcs."""
    n = starts.shape[1] - 1
    cursors = np.empty(n, np.uint64)  # Unsigned, which spares the test for negative indices.
    for graph in range(len(starts)):
        rows, total = starts[graph], 0
        for u in range(n):
            cursors[u] = rows[u]
        # Rows are sorted and `u` only rises, so each row is searched once in all.
        for u in range(n):
            for arc in range(cursors[u], np.uint64(rows[u + 1])):
                v = targets[arc]
                if v > u:
                    at, end = cursors[v], np.uint64(rows[v + 1])
                    while at < end and targets[at] < u:
                        at += np.uint64(1)
                    found = at < end and targets[at] == u
                    total, cursors[v] = total + int(found), at + np.uint64(found)
        out[graph] = total


@kernel
def count_triads(
    starts: Integers,
    targets: Nodes,
    n_parts: int,
    first: int,
    last: int,
    out: Integers,
    stop: Flags,
) -> None:
    """Add to `out[item]` the copies of each triad but 003, whatever stands in its null dyads."""
    n = starts.shape[1] - 1
    states = np.zeros(n, np.uint32)
    for item in range(first, last):
        skeleton = new_skeleton(starts[item // n_parts], targets)
        by_code = np.zeros(64, np.int64)
        for a in range(item % n_parts, n, n_parts):
            if stop[0]:
                return
            mark_neighbours(skeleton, a, MUTUAL, states)
            _add_triads(skeleton, a, states, by_code)
            mark_neighbours(skeleton, a, 0, states)
        for code in range(64):
            if code >> 2 & 3:
                out[item, TRIAD_CLASS[code]] += by_code[code]


@step
def _add_triads(skeleton: Skeleton, a: int, states: Nodes, by_code: Integers) -> None:
    """Only codes with an `ac` dyad count. The others take what a branch would have skipped."""
    begin, split, entries, _, degrees = skeleton
    for e in range(begin[a], split[a]):
        b, ab = entries[e] >> 2, entries[e] & 3
        by_code[ab << 2] += len(states) - 2
        for f in range(begin[b], split[b]):
            by_code[ab | states[entries[f] >> 2] << 2 | (entries[f] & 3) << 4] += 1
    for one in range(1, 4):
        by_code[one | one << 2] += degrees[a, one] * (degrees[a, one] - 1) // 2
        for other in range(1, one):
            by_code[one | other << 2] += degrees[a, one] * degrees[a, other]
