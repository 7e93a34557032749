"""Random splits of pooled rows into groups.

A split lists all row numbers: the first group's, then the second's, and so on.
"""

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import kernel
from netkin.kernels._random import new_stream, next_below, next_uniform, next_word
from netkin.kernels._types import Integers

_U = np.uint64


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
        needed, word = _U(n_first), _U(0)
        for row in range(n):
            if row % 2:  # Each half of a random word decides one row.
                word >>= _U(32)
            else:
                word, state = next_word(state)
            chosen = ((word & _U(0xFFFFFFFF)) * _U(n - row)) >> _U(32) < needed
            split[_U(n_first) - needed if chosen else _U(row) + needed] = row
            needed -= _U(chosen)


@kernel
def draw_within_strata(
    key: NDArray[np.uint64],
    first: int,
    groups: NDArray[np.uint32],
    members: NDArray[np.uint32],
    starts: Integers,
    bounds: Integers,
    splits: NDArray[np.uint32],
) -> None:
    """Like `draw_splits` for any number of groups, shuffling rows' `groups` within strata.

    Stratum s holds the rows `members[starts[s]:starts[s + 1]]`, and group g fills a split
    from `bounds[g]` on.
    """
    shuffled, ends = np.empty(len(groups), np.uint32), np.empty(len(bounds), np.int64)
    for k in range(len(splits)):
        state = new_stream(key, first + k)
        for stratum in range(len(starts) - 1):
            rows = members[starts[stratum] : starts[stratum + 1]]
            for at in range(len(rows)):
                other, state = next_below(state, at + 1)
                shuffled[rows[at]] = shuffled[rows[other]]
                shuffled[rows[other]] = groups[rows[at]]
        for group in range(len(bounds)):
            ends[group] = bounds[group]
        for row in range(len(groups)):
            splits[k, np.uint64(ends[shuffled[row]])] = row
            ends[shuffled[row]] += 1


@kernel
def draw_with_replacement(key: NDArray[np.uint64], first: int, draws: NDArray[np.uint32]) -> None:
    """Fill `draws` with bootstrap samples of row numbers, each in memory order."""
    n = draws.shape[1]
    times = np.zeros(n, np.uint32)
    for k in range(len(draws)):
        state = new_stream(key, first + k)
        for _ in range(n):
            row, state = next_below(state, n)
            times[row] += 1
        at = 0
        for row in range(n):
            for _ in range(times[row]):
                draws[k, at] = row
                at += 1
            times[row] = 0
