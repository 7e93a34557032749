"""Which graphs have others with the same degrees, and so are worth rewiring."""

import numpy as np

from netkin.kernels._jit import allocator
from netkin.kernels._types import Integers
from netkin.kernels.graph._packed import Nodes


@allocator
def is_unique(starts: Integers, targets: Nodes, directed: bool) -> bool:
    """Whether no other graph has these degrees, which makes it a threshold (di)graph.

    With nodes ranked by out-degree and then in-degree, that holds if and only if every node's
    arcs come from the highest-ranking others.
    """
    n, highest, linked = len(starts) - 1, 0, 0
    for u in range(n):
        degree = starts[u + 1] - starts[u]
        highest, linked = max(highest, degree), linked + (degree > 0)
    if not directed and highest < linked - 1:  # Nearly every graph fails at its first node.
        return False
    outgoing, incoming, rank = np.empty(n, np.int64), np.zeros(n, np.int64), np.empty(n, np.int64)
    for u in range(n):
        outgoing[u], rank[u] = starts[u + 1] - starts[u], u
    for v in targets[starts[0] : starts[n]]:
        incoming[v] += 1
    for place, u in enumerate(_by_descending(outgoing, _by_descending(incoming, rank))):
        rank[u] = place
    for u in range(n):
        for v in targets[starts[u] : starts[u + 1]]:
            if rank[u] - (rank[v] < rank[u]) >= incoming[v]:
                return False
    return True


@allocator
def _by_descending(degrees: Integers, nodes: Integers) -> Integers:
    """A stable counting sort of the nodes."""
    n = len(nodes)
    places, order = np.zeros(n + 1, np.int64), np.empty(n, np.int64)
    for u in nodes:
        places[n - degrees[u]] += 1
    for k in range(n):
        places[k + 1] += places[k]
    for u in nodes:
        order[places[n - 1 - degrees[u]]] = u
        places[n - 1 - degrees[u]] += 1
    return order
