"""Random streams that depend on a key and a replicate's number, and on nothing else.

The generator is Blackman and Vigna's xoshiro256++, seeded with SplitMix64 as they advise.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import step

type Key = NDArray[np.uint64]  # Four random words.
type State = tuple[np.uint64, np.uint64, np.uint64, np.uint64]

# Every constant is a uint64: mixed with a signed integer, the result would not be one.
_U = np.uint64


@step
def new_stream(key: Key, replicate: int) -> State:
    """The state of one replicate's stream."""
    offset = _U(replicate) * _U(0x9E3779B97F4A7C15)
    return (
        _mix(key[0] + offset),
        _mix(key[1] + offset),
        _mix(key[2] + offset),
        _mix(key[3] + offset),
    )


@step
def next_word(state: State) -> tuple[np.uint64, State]:
    """64 random bits, and the state after them."""
    s0, s1, s2, s3 = state
    word = _rotate(s0 + s3, _U(23)) + s0
    s2, s3 = s2 ^ s0, s3 ^ s1
    return word, (s0 ^ s3, s1 ^ s2, s2 ^ (s1 << _U(17)), _rotate(s3, _U(45)))


@step
def next_uniform(state: State) -> tuple[float, State]:
    """A number from [0, 1), and the state after it."""
    word, state = next_word(state)
    return float(np.int64(word >> _U(11))) * 2.0**-53, state


@step
def next_below(state: State, bound: int) -> tuple[int, State]:
    """A whole number from 0 to `bound` - 1, and the state after it."""
    uniform, state = next_uniform(state)
    return int(uniform * bound), state


@step
def _mix(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> _U(30))) * _U(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> _U(27))) * _U(0x94D049BB133111EB)
    return word ^ (word >> _U(31))


@step
def _rotate(word: np.uint64, bits: np.uint64) -> np.uint64:
    return (word << bits) | (word >> (_U(64) - bits))


@step
def shuffle(state: State, values: NDArray[Any]) -> State:
    """Put the values in a uniformly random order, and return the state after it."""
    for last in range(len(values) - 1, 0, -1):
        other, state = next_below(state, last + 1)
        values[last], values[other] = values[other], values[last]
    return state
