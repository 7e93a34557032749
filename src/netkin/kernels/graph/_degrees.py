"""Degrees and strengths."""

from netkin.kernels._jit import kernel
from netkin.kernels._types import Floats, Integers
from netkin.kernels.graph._packed import Nodes, arcs_of


@kernel
def count_arcs(starts: Integers, counts: Integers) -> None:
    """Fill `counts`, of any shape, with the length of each node's row."""
    n = starts.shape[1] - 1
    for g in range(len(starts)):
        for u in range(n):
            counts.flat[g * n + u] = starts[g, u + 1] - starts[g, u]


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
