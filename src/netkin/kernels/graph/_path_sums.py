"""From each node's sums over its shortest paths to the measures made of them.

The searches fill an `(items, 3, n)` array. A graph has several consecutive items when its goals
are shared out among threads.
"""

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._types import Floats

# The rows of an item: the sums of distances and of their inverses, and the number of nodes
# that can be reached, the node itself included.
DISTANCE, INVERSE, REACHED = range(3)

REACHABLE, HARMONIC, INFINITE, EFFICIENCY, UNREACHABLE = range(5)


@kernel
def summarize_paths(sums: Floats, parts: int, rule: int, values: Floats) -> None:
    """Fill a flat array with each graph's value or, if it is that long, each node's."""
    n = sums.shape[2]
    group = n if len(values) * parts == len(sums) else 1
    for k in range(len(values)):
        g, first = divmod(k * group, n)
        distance = inverse = reached = 0.0
        for item in sums[g * parts : (g + 1) * parts]:
            for v in range(np.uint64(first), np.uint64(first + group)):
                distance += item[DISTANCE, v]
                inverse += item[INVERSE, v]
                reached += item[REACHED, v]
        values[k] = _value(rule, distance, inverse, reached - group, group * (n - 1.0))


@step
def _value(rule: int, distance: float, inverse: float, reached: float, pairs: float) -> float:
    if rule == REACHABLE:
        return distance / reached if reached else np.nan
    if rule == HARMONIC:
        return pairs / inverse if reached else np.inf
    if rule == INFINITE:
        return distance / pairs if reached == pairs else np.inf
    return inverse / pairs if rule == EFFICIENCY else (pairs - reached) / pairs
