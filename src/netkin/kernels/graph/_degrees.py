"""Degrees and strengths."""

from typing import Any

from numpy.typing import NDArray

from netkin.kernels._jit import kernel
from netkin.kernels._types import Floats, Integers
from netkin.kernels.graph._packed import Nodes, arcs_of


@kernel
def add_arcs(
    starts: Integers,
    targets: Nodes,
    weights: Floats,
    outgoing: bool,
    incoming: bool,
    totals: NDArray[Any],
) -> None:
    """Add each arc's weight, or 1 without weights, to the total of one or both of its ends."""
    for g in range(len(starts)):
        rows, own = starts[g], totals[g]
        if outgoing and len(weights):
            for u in range(len(own)):
                total = 0.0
                for arc in arcs_of(rows, u):
                    total += weights[arc]
                own[u] += total
        elif outgoing:
            for u in range(len(own)):
                own[u] += rows[u + 1] - rows[u]
        if incoming:
            for arc in range(rows[0], rows[-1]):
                own[targets[arc]] += weights[arc] if len(weights) else 1
