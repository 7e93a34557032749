"""Fold the trees that hang from an undirected graph into the nodes they hang from.

Paths within a tree are unique, so its betweenness follows from the sizes of its branches, and
only the core that remains has to be searched (Baglioni et al., 2012).
"""

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.graph._packed import Nodes, arcs_of
from netkin.kernels.graph._traversal import Links, spread


@kernel
def fold_trees(starts: Integers, targets: Nodes, sizes: Floats, pairs: Floats) -> Links:
    """The cores' rows, in which folded nodes are isolated.

    `sizes`, ones at first, become the nodes that each stands for. `pairs` gains the ordered pairs
    whose paths pass through a node on their way into or out of one of its trees.
    """
    n = starts.shape[1] - 1
    core_starts, core_targets, kept = np.empty_like(starts), np.empty_like(targets), 0
    degrees, queue, seen = np.empty(n, np.int64), np.empty(n + 1, np.uint32), np.empty(n, np.bool_)
    for g in range(len(starts)):
        _fold((starts[g], targets), degrees, queue, seen, sizes[g], pairs[g])
        for u in range(n):
            core_starts[g, u] = kept
            for arc in arcs_of(starts[g], u):
                core_targets[kept] = targets[arc]
                kept += (degrees[u] > 0) & (degrees[targets[arc]] > 0)
        core_starts[g, n] = kept
    return core_starts, core_targets[:kept]


@step
def _fold(
    links: Links, degrees: Integers, queue: Nodes, seen: Flags, sizes: Floats, pairs: Floats
) -> None:
    """Take off leaves until none is left, one component at a time."""
    starts, targets = links
    for v in range(len(seen)):
        degrees[v], seen[v] = starts[v + 1] - starts[v], False
    for root in range(len(seen)):
        if seen[root]:
            continue
        queue[0] = root
        component = queue[: spread(links, queue[:1], seen, queue)]
        for leaf in component:
            while degrees[leaf] == 1:
                arc = starts[leaf]
                while not degrees[targets[arc]]:
                    arc += 1
                stem = targets[arc]
                degrees[leaf], degrees[stem] = 0, degrees[stem] - 1
                sizes[stem] += sizes[leaf]
                pairs[stem] += 2.0 * sizes[leaf] * (len(component) - sizes[stem])
                leaf = stem
