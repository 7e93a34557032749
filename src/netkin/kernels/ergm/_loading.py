"""From a graph to what a chain holds: its bit rows, and its dyads by kind."""

import numpy as np

from netkin.kernels._bits import lowest_one
from netkin.kernels._jit import kernel
from netkin.kernels._types import Integers
from netkin.kernels.ergm._chain import ASYMMETRIC, MUTUAL, NULL, Dyads
from netkin.kernels.ergm._dyads import Rows, toggle
from netkin.kernels.graph._packed import Nodes

_U = np.uint64


@kernel
def load_graph(
    starts: Integers, targets: Nodes, rows: Rows, dyads: Dyads, bounds: Integers
) -> None:
    """Set one graph's arcs in empty `rows`, and list as many of its dyads as there is room for."""
    n = len(rows)
    for i in range(n):
        for arc in range(starts[i], starts[i + 1]):
            toggle(rows, i, int(np.int64(targets[arc])), 1)
    slot = 0
    for kind in range(NULL + 1):
        bounds[kind] = slot
        for i in range(n):
            for word in range(i >> 6, rows.shape[2]):
                sends, receives = rows[i, 0, word], rows[i, 1, word]
                if kind == MUTUAL:
                    partners = sends & receives
                elif kind == ASYMMETRIC:
                    partners = sends ^ receives
                else:
                    partners = ~(sends | receives)
                while partners and slot < len(dyads):
                    j = 64 * word + lowest_one(partners)
                    if i < j < n:
                        dyads[slot] = i << 16 | j
                        slot += 1
                    partners &= partners - _U(1)
    bounds[NULL + 1] = n * (n - 1) // 2
