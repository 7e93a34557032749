"""Degrees and strengths."""

import numpy as np

from netkin.kernels._jit import kernel
from netkin.kernels._types import Floats, Integers
from netkin.kernels.graph._packed import Nodes, arcs_of


@kernel
def count_arcs(starts: Integers, counts: Integers) -> None:
    """Fill `counts`, of any shape, with the length of each node's row."""
    n = starts.shape[1] - 1
    for g in range(len(starts)):
        rows, first = starts[g], np.uint64(g * n)
        for u in range(n):  # An unsigned index lets this vectorise.
            counts.flat[first + np.uint64(u)] = rows[u + 1] - rows[u]


@kernel
def longest_row(starts: Integers) -> int:
    """The most arcs that leave any node of the first graph."""
    longest = 0
    for u in range(starts.shape[1] - 1):
        longest = max(longest, starts[0, u + 1] - starts[0, u])
    return longest


@kernel
def count_stars(degrees: Integers, k: int, limit: int, counts: Integers) -> int:
    """Fill in each row's sum of (degree choose k). Return the first to reach `limit`, or -1."""
    highest = 0
    for degree in degrees.flat:
        highest = max(highest, int(degree))
    ways = np.zeros(highest + 1, np.int64)  # By degree.
    for d in range(k, len(ways)):
        if d == k:
            ways[d] = 1
        elif float(ways[d - 1]) * d / (d - k) < limit:
            whole, rest = divmod(ways[d - 1], d - k)  # Divided first, so that nothing overflows.
            ways[d] = whole * d + rest * d // (d - k)
        else:
            ways[d] = limit
    for g in range(len(degrees)):
        total = 0
        for u in range(degrees.shape[1]):
            if ways[degrees[g, u]] >= limit - total:
                return g
            total += ways[degrees[g, u]]
        counts[g] = total
    return -1


@kernel
def add_arcs(
    starts: Integers,
    targets: Nodes,
    weights: Floats,
    outgoing: bool,
    incoming: bool,
    totals: Floats,
) -> None:
    """Add each arc's weight, or 1 without weights, to the total of one or both of its ends."""
    for g in range(len(starts)):
        rows, own = starts[g], totals[g]
        if outgoing:
            for u in range(len(own)):
                total = 0.0 if len(weights) else float(rows[u + 1] - rows[u])
                if len(weights):
                    for arc in arcs_of(rows, u):
                        total += weights[arc]
                own[u] += total
        if incoming:
            for arc in range(rows[0], rows[-1]):
                own[targets[arc]] += weights[arc] if len(weights) else 1.0
