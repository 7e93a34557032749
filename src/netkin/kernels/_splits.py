"""Random splits of pooled rows into two groups.

A split lists all row numbers: the first group's, then the second's.
"""

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import kernel
from netkin.kernels._random import new_stream, next_uniform


@kernel
def draw_splits(
    key: NDArray[np.uint64], first: int, n_first: int, paired: bool, splits: NDArray[np.uint32]
) -> None:
    """Fill `splits` with replicates `first`, `first + 1` and so on.

    Paired rows, `i` and `n_first + i`, swap groups on a coin toss. Otherwise every choice of
    `n_first` rows is equally likely.
    """
    n = splits.shape[1]
    for k in range(len(splits)):
        split, state = splits[k], new_stream(key, first + k)
        if paired:
            for row in range(n_first):
                uniform, state = next_uniform(state)
                shift = n_first * (uniform < 0.5)
                split[row], split[n_first + row] = row + shift, row + n_first - shift
            continue
        # Selection sampling, as it leaves rows in memory order, which a shuffle does not.
        taken = 0
        for row in range(n):
            uniform, state = next_uniform(state)
            chosen = int(uniform * (n - row)) < n_first - taken
            split[np.uint64(taken if chosen else n_first + row - taken)] = row
            taken += chosen
