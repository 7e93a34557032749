"""From a graph to what a chain holds: its bit rows, and its dyads by kind."""

import numpy as np

from netkin.kernels._bits import lowest_one
from netkin.kernels._jit import allocator, kernel
from netkin.kernels._types import Integers
from netkin.kernels.ergm._dyads import (
    ASYMMETRIC,
    MUTUAL,
    N_PLANES,
    NULL,
    Dyads,
    Rows,
    count_degrees,
)
from netkin.kernels.graph._packed import Nodes, arcs_of

_U = np.uint64


@allocator
def new_rows(n: int) -> Rows:
    """Room for the bit rows of `n` nodes."""
    return np.empty((n, N_PLANES, -(-n // 64)), np.uint64)


@kernel
def load_graph(
    starts: Integers, targets: Nodes, rows: Rows, dyads: Dyads, bounds: Integers
) -> None:
    """Fill `rows` with one graph, and list as many of its dyads as there is room for."""
    n = len(rows)
    for at in range(rows.size):
        rows.flat[at] = 0
    for i in range(n):
        for arc in arcs_of(starts, i):
            target = _U(targets[arc])
            rows[i, 0, target >> _U(6)] |= _U(1) << (target & _U(63))
            rows[target, 1, i >> 6] |= _U(1) << _U(i & 63)
    for i in range(n):
        count_degrees(rows, i)
    slot = 0
    for kind in range(NULL + 1):
        bounds[kind] = slot
        for i in range(n if slot < len(dyads) else 0):
            later = ~_U(1) << _U(i & 63)  # Each dyad is listed at its first node.
            for word in range(i >> 6, rows.shape[2]):
                sends, receives = rows[i, 0, word], rows[i, 1, word]
                if kind == MUTUAL:
                    partners = sends & receives
                elif kind == ASYMMETRIC:
                    partners = sends ^ receives
                else:
                    partners = ~(sends | receives)
                partners, later = partners & later, ~_U(0)
                while partners and slot < len(dyads):
                    j = 64 * word + lowest_one(partners)
                    if j < n:
                        dyads[slot] = i << 16 | j
                        slot += 1
                    partners &= partners - _U(1)
    bounds[NULL + 1] = n * (n - 1) // 2
