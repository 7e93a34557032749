"""The distribution of distances in a graph of bit rows."""

import numpy as np

from netkin.kernels._bits import count_ones, lowest_one
from netkin.kernels._jit import kernel
from netkin.kernels._types import Integers
from netkin.kernels.ergm._dyads import Rows


@kernel
def count_distances(rows: Rows, scratch: Rows, counts: Integers) -> None:
    """Add the ordered pairs at each distance from 1 up to `counts`. `scratch` is three rows."""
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
