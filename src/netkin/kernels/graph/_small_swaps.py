"""The chain of `_swaps.py` for undirected graphs of up to 1,024 nodes, in half the time.

Most of a trial goes on finding four edges' places in a triangular matrix. Here nodes have labels
of which no two pairs have the same XOR, so one instruction gives an edge's place, from its ends
in either order. Node x has the label (x**3, x) in the field of 2**k elements: there, x + y and
x**3 + y**3 give x * y, and a sum and a product fix a pair.
"""

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import allocator, inlined, step
from netkin.kernels._random import State, next_word
from netkin.kernels._types import Flags
from netkin.kernels.graph._packed import Nodes
from netkin.kernels.graph._swaps import TRIALS_BETWEEN_POLLS, pick_ends

_U = np.uint64
_FREE, _TAKEN = -1, 0  # All bits or none, so that they serve as masks.
# A primitive polynomial of each degree k, as bits, up to the most nodes that `fits_bytes` admits.
_POLYNOMIALS = (0x1, 0x3, 0x7, 0xB, 0x13, 0x25, 0x43, 0x83, 0x11D, 0x211, 0x409)


@allocator
def rewire_small(
    n: int, sources: Nodes, targets: Nodes, trials: int, state: State, stop: Flags
) -> int:
    """Run the trials on a list of edges, in place, and return the successes."""
    labels, ends = _new_labels(n), np.empty(2 * len(sources), np.uint32)
    free = np.empty(len(labels) * len(labels), np.int8)
    for place in range(len(free)):
        free[place] = _FREE
    free[0] = _TAKEN  # The place of every self-loop.
    for edge in range(len(sources)):
        a, b = labels[sources[edge]], labels[targets[edge]]
        ends[2 * edge], ends[2 * edge + 1], free[_U(a ^ b)] = a, b, _TAKEN
    successes = 0
    while trials > 0 and not stop[0]:
        done, state = _try_swaps(ends, free, min(trials, TRIALS_BETWEEN_POLLS), state)
        successes, trials = successes + done, trials - TRIALS_BETWEEN_POLLS
    node_bits = np.uint32(len(labels) - 1)
    for edge in range(len(sources)):
        sources[edge], targets[edge] = ends[2 * edge] & node_bits, ends[2 * edge + 1] & node_bits
    return successes


@allocator
def _new_labels(n: int) -> Nodes:
    """The labels of 2**k nodes, at least `n`."""
    k = 1
    while 1 << k < n:
        k += 1
    labels, polynomial = np.zeros(1 << k, np.uint32), _POLYNOMIALS[k]
    x = cube = 1
    for _ in range(len(labels) - 1):  # The powers of 2 run through all elements but 0.
        labels[x] = cube << k | x
        x = _doubled(x, polynomial)
        cube = _doubled(_doubled(_doubled(cube, polynomial), polynomial), polynomial)
    return labels


@inlined
def _doubled(element: int, polynomial: int) -> int:
    return min(element << 1, element << 1 ^ polynomial)  # Whichever lacks the bit k.


@step
def _try_swaps(ends: Nodes, free: NDArray[np.int8], trials: int, state: State) -> tuple[int, State]:
    """A failed trial writes back what it found, as a branch would often be missed.

    Updates are in place, since holding on to the values read would take more registers than exist.
    """
    successes = 0
    for _ in range(_U(trials)):
        word, state = next_word(state)
        i, j = pick_ends(word, len(ends))
        a, b, c, d = _U(ends[i ^ _U(1)]), _U(ends[i]), _U(ends[j ^ _U(1)]), _U(ends[j])
        valid = np.int64(free[a ^ d]) & np.int64(free[c ^ b])
        free[a ^ b] = free[c ^ d] = valid
        free[a ^ d] ^= valid
        free[c ^ b] ^= valid
        change = np.uint32(np.int64(b ^ d) & valid)
        ends[i] ^= change
        ends[j] ^= change
        successes -= int(valid)
    return successes, state
