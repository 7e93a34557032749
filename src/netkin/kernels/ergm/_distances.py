"""The distribution of distances in packed graphs."""

import numpy as np

from netkin.kernels._bits import count_ones, lowest_one
from netkin.kernels._jit import kernel, step
from netkin.kernels._types import Integers
from netkin.kernels.ergm._dyads import NULL, Rows
from netkin.kernels.ergm._loading import load_graph, new_rows
from netkin.kernels.graph._packed import Nodes


@kernel
def count_distances(starts: Integers, targets: Nodes) -> Integers:
    """Each graph's ordered pairs at each distance from 1 up."""
    n = starts.shape[1] - 1
    rows, counts = new_rows(n), np.zeros((len(starts), n), np.int64)
    no_dyads, bounds = np.empty(0, np.uint32), np.empty(NULL + 2, np.int64)
    scratch = np.empty((3, rows.shape[2]), np.uint64)
    for g in range(len(starts)):
        load_graph(starts[g], targets, rows, no_dyads, bounds)
        _search_from_each(rows, scratch, counts[g])
    return counts


@step
def _search_from_each(rows: Rows, scratch: Rows, counts: Integers) -> None:
    n, _, n_words = rows.shape
    seen, frontier, reached = scratch[0], scratch[1], scratch[2]
    for source in range(n):
        for word in range(n_words):
            seen[word] = frontier[word] = reached[word] = 0
        seen[source >> 6] = frontier[source >> 6] = np.uint64(1) << np.uint64(source & 63)
        for distance in range(1, n):
            for word in range(n_words):
                bits = frontier[word]
                while bits:
                    node = 64 * word + lowest_one(bits)
                    bits &= bits - np.uint64(1)
                    for other in range(n_words):
                        reached[other] |= rows[node, 0, other]
            found = 0
            for word in range(n_words):
                frontier[word] = reached[word] & ~seen[word]
                seen[word] |= reached[word]
                found += count_ones(frontier[word])
            if found == 0:
                break
            counts[distance] += found
