"""Random splits of pooled rows into groups.

A group's rows are a subset, with one bit a row: row i is bit i % 32 of word i // 32. Splits are
`(groups, replicates, words)`, and each depends on the key and its replicate's number alone.
"""

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._bits import count_ones, lowest_one
from netkin.kernels._jit import kernel, step
from netkin.kernels._random import Key, State, new_stream, next_below, next_word
from netkin.kernels._types import Integers

type Subsets = NDArray[np.uint32]
type Rows = NDArray[np.uint32]  # One choice of row numbers per replicate.

WORD_ROWS = 32
_CHANCE_BITS = 10
_U = np.uint64


def new_splits(n_groups: int, count: int, n: int) -> Subsets:
    """Empty groups for `count` splits of `n` rows."""
    return np.zeros((n_groups, count, -(-n // WORD_ROWS)), np.uint32)


def draw_splits(key: Key, first: int, n_first: int, paired: bool, splits: Rows) -> None:
    """List the splits of `draw_two_groups` from replicate `first` on, the first group first."""
    count, n = splits.shape
    groups = new_splits(2, count, n)
    draw_two_groups(key, np.arange(first, first + count), n_first, n, paired, groups)
    for subsets, start in zip(groups, (0, n_first), strict=True):
        list_rows(subsets, start, splits)


@kernel
def draw_two_groups(
    key: Key, numbers: Integers, n_first: int, n: int, paired: bool, splits: Subsets
) -> None:
    """Fill empty `splits` of `n` rows with the replicates `numbers`.

    Paired rows, `i` and `n_first + i`, swap groups on a coin toss. Otherwise every choice of
    `n_first` rows is equally likely.
    """
    last_rows = (1 << ((n - 1) % WORD_ROWS + 1)) - 1
    for k in range(len(numbers)):
        first, second, state = splits[0, k], splits[1, k], new_stream(key, numbers[k])
        if paired:
            for person in range(n_first):
                swaps, state = next_below(state, 2)
                _flip(first, person + swaps * n_first)
        else:
            _choose(state, n_first, n, last_rows, first)
        for word in range(len(first)):
            second[word] = ~first[word]
        second[-1] &= last_rows


@step
def _choose(state: State, wanted: int, n: int, last_rows: int, subset: Subsets) -> None:
    """Take each row with about the right chance, then add or drop random rows until the count fits.

    Both stages treat all rows alike, so every subset of that size is equally likely.
    """
    chance, count, taken = (wanted << _CHANCE_BITS) // (n + 1), 0, _U(0)
    for word in range(len(subset)):
        if word % 2:  # One draw serves two words.
            taken >>= _U(WORD_ROWS)
        else:
            taken, state = _biased_bits(state, chance)
        subset[word] = taken & _U(last_rows if word == len(subset) - 1 else 2**WORD_ROWS - 1)
        count += count_ones(_U(subset[word]))
    while count != wanted:
        row, state = next_below(state, n)
        if (subset[row // WORD_ROWS] >> row % WORD_ROWS & 1) == (count > wanted):
            _flip(subset, row)
            count += 1 if count < wanted else -1


@step
def _biased_bits(state: State, chance: int) -> tuple[np.uint64, State]:
    """64 bits, each set with a chance whose binary digits after the point are `chance`'s."""
    bits = _U(0)
    for digit in range(_CHANCE_BITS):  # `|` takes a chance q to (1 + q) / 2, and `&` to q / 2.
        coins, state = next_word(state)
        bits = bits | coins if chance >> digit & 1 else bits & coins
    return bits, state


@step
def _flip(subset: Subsets, row: int) -> None:
    subset[_U(row) // _U(WORD_ROWS)] ^= _U(1) << _U(row) % _U(WORD_ROWS)


@kernel
def draw_within_strata(
    key: Key, numbers: Integers, groups: Rows, members: Rows, starts: Integers, splits: Subsets
) -> None:
    """Like `draw_two_groups` for any number of groups, shuffling rows' `groups` within strata.

    Stratum s holds the rows `members[starts[s]:starts[s + 1]]`.
    """
    shuffled = np.empty(len(groups), np.uint32)
    for k in range(len(numbers)):
        state = new_stream(key, numbers[k])
        for stratum in range(len(starts) - 1):
            rows = members[starts[stratum] : starts[stratum + 1]]
            for at in range(len(rows)):
                other, state = next_below(state, at + 1)
                shuffled[rows[at]] = shuffled[rows[other]]
                shuffled[rows[other]] = groups[rows[at]]
        for row in range(len(groups)):
            _flip(splits[shuffled[row], k], row)


@kernel
def list_rows(subsets: Subsets, start: int, rows: Rows) -> None:
    """Write each subset's row numbers, in memory order, into `rows` from column `start` on."""
    for k in range(len(subsets)):
        at = _U(start)
        for word in range(subsets.shape[1]):
            left = _U(subsets[k, word])
            while left:
                rows[k, at] = word * WORD_ROWS + lowest_one(left)
                at, left = at + _U(1), left & (left - _U(1))


@kernel
def draw_with_replacement(key: Key, first: int, draws: Rows) -> None:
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
