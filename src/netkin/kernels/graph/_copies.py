"""Numbered copies of edge lists, which the kernels that draw graphs then change."""

import numpy as np

from netkin.kernels._jit import allocator
from netkin.kernels._types import Floats, Integers
from netkin.kernels.graph._packed import EdgeLists


@allocator
def new_copies(
    offsets: Integers, weights: Floats, size: int, first: int, last: int
) -> tuple[EdgeLists, int]:
    """Edge lists for draws `first` to `last`, with only the weights filled in; and the longest.

    Draw `k` takes its number of edges, and their weights, from original `k // size`.
    """
    places, longest = np.zeros(last - first + 1, np.int64), 0
    for k in range(first, last):
        count = offsets[k // size + 1] - offsets[k // size]
        places[k - first + 1], longest = places[k - first] + count, max(longest, count)
    copied = np.empty(places[-1] if len(weights) else 0)
    if len(weights):
        for k in range(first, last):
            own, into = weights[offsets[k // size] :], copied[places[k - first] :]
            for edge in range(places[k - first + 1] - places[k - first]):
                into[edge] = own[edge]
    sources, targets = np.empty(places[-1], np.uint32), np.empty(places[-1], np.uint32)
    return (places, sources, targets, copied), longest
