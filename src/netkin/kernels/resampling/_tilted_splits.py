"""Splits of pooled rows in which each row leans towards some groups.

A split's probability is proportional to exp(sum of each row's `leaning` to its group), among the
splits that keep each group's size within each block. Here a split lists all row numbers: the
first group's, then the second's, and so on.
"""

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import kernel
from netkin.kernels._random import Key, new_stream, next_below, next_uniform
from netkin.kernels._types import Floats, Integers


@kernel
def draw_tilted_splits(
    key: Key,
    numbers: Integers,
    odds: Floats,
    group_at: Integers,
    places: Integers,
    block_ends: Integers,
    start: NDArray[np.uint32],
    sweeps: int,
    splits: NDArray[np.uint32],
) -> None:
    """Fill `splits` with the replicates `numbers`, each by random swaps from `start`.

    `odds` is exp(leaning), `(rows, groups)`. `group_at` is the group of each place in a split, and
    `places` lists the places block by block. Swaps are accepted by Barker's rule. Each picks its
    places afresh, which makes the chain reversible.
    """
    for k in range(len(splits)):
        split, state, begin = splits[k], new_stream(key, numbers[k]), 0
        for place in range(len(start)):
            split[place] = start[place]
        for end in block_ends:
            size = end - begin
            for _ in range(sweeps * size):
                i, state = next_below(state, size)
                j, state = next_below(state, size)
                uniform, state = next_uniform(state)
                here, there = np.uint64(places[begin + i]), np.uint64(places[begin + j])
                ours, theirs = np.uint64(group_at[here]), np.uint64(group_at[there])
                a, b = split[here], split[there]
                stay, move = odds[a, ours] * odds[b, theirs], odds[a, theirs] * odds[b, ours]
                swaps = uniform * (stay + move) < move
                split[here], split[there] = (b if swaps else a), (a if swaps else b)
            begin = end
