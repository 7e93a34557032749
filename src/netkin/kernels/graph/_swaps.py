"""Maslov-Sneppen swaps: a Markov chain that is uniform over the graphs with given degrees.

Every move is proposed as often as the move that undoes it, and a failed trial is a step like any
other. Retrying until success would favour the graphs that have many swaps.

`_small_swaps.py` and `_sparse_swaps.py` take the same steps faster, for undirected graphs that
need keep nothing but their degrees.
"""

from typing import NamedTuple

import numpy as np

from netkin.kernels._jit import inlined, step
from netkin.kernels._random import State, next_word
from netkin.kernels._types import Integers
from netkin.kernels.graph._edge_set import BITS, EdgeSet, code_of, contains, toggle
from netkin.kernels.graph._packed import Nodes

TRIALS_BETWEEN_POLLS = 2**18  # Of the flag that tells a kernel to stop.
_U = np.uint64


class Chain(NamedTuple):
    """One graph while it is rewired."""

    ends: Nodes  # Source and target by turns. One-way arcs keep their sources, which ascend.
    two_way: int  # So many edges at the start have no direction; they swap only among themselves.
    edges: EdgeSet
    positions: Integers  # If there are any: places on a ring, where edges must not get longer.


@step
def try_swaps(chain: Chain, trials: int, state: State) -> tuple[int, State]:
    """Try to turn a-b, c-d into a-d, c-b, `trials` times; return the successes and the state."""
    ends, two_way, edges, positions = chain
    is_plain = edges.symmetric and 2 * two_way == len(ends) and not len(positions)
    if is_plain and edges.layout == BITS:
        # A copy of the loop with its options as constants is a third faster.
        bits = EdgeSet(edges.table, edges.flags, edges.n_nodes, True, BITS)
        return _try_swaps(Chain(ends, two_way, bits, positions), trials, state, False)
    return _try_swaps(chain, trials, state, True)


@inlined
def pick_ends(word: np.uint64, n_ends: int) -> tuple[np.uint64, np.uint64]:
    """Two places below `n_ends`, one from each half of a random word."""
    return (word >> _U(32)) * _U(n_ends) >> _U(32), (word & _U(0xFFFFFFFF)) * _U(n_ends) >> _U(32)


@inlined
def _try_swaps(chain: Chain, trials: int, state: State, general: bool) -> tuple[int, State]:
    ends, edges = chain.ends, chain.edges
    boundary, successes = 2 * chain.two_way, 0
    for _ in range(trials):
        word, state = next_word(state)
        i = pick_ends(word, len(ends))[0]
        one_way = general and i >= _U(boundary)
        low, span = (boundary, len(ends) - boundary) if one_way else (0, boundary)
        j = _U(low) + pick_ends(word, span)[1]
        i, j = i | _U(one_way), j | _U(one_way)  # An arc gives up its target, an edge either end.
        a, b, c, d = ends[i ^ _U(1)], ends[i], ends[j ^ _U(1)], ends[j]
        if one_way and b == c:
            successes += _reverse_cycle(chain, i, j)
            continue
        ad, cb = code_of(edges, a, d), code_of(edges, c, b)
        # No branch on `valid`: it is unpredictable, and a miss costs more than the whole trial.
        valid = (a != d) & (c != b) & (not contains(edges, ad)) & (not contains(edges, cb))
        if general and len(chain.positions):
            before = _span(chain, a, b) + _span(chain, c, d)
            valid &= _span(chain, a, d) + _span(chain, c, b) <= before
        toggle(edges, code_of(edges, a, b), valid)
        toggle(edges, code_of(edges, c, d), valid)
        toggle(edges, ad, valid)
        toggle(edges, cb, valid)
        change = (b ^ d) * np.uint32(valid)
        ends[i], ends[j] = b ^ change, d ^ change
        successes += valid
    return successes, state


@step
def _span(chain: Chain, u: int, v: int) -> int:
    steps = abs(chain.positions[u] - chain.positions[v])
    return int(min(steps, len(chain.positions) - steps))


@step
def _reverse_cycle(chain: Chain, i: np.uint64, j: np.uint64) -> bool:
    """Turn a > b > d > a round, if it is there. No sequence of swaps is sure to do that."""
    ends, edges = chain.ends, chain.edges
    a, b, d = ends[i - _U(1)], ends[i], ends[j]
    if a == d or not contains(edges, code_of(edges, d, a)):
        return False
    arcs = (a, b), (b, d), (d, a)
    if not edges.symmetric:
        for u, v in arcs:
            if contains(edges, code_of(edges, v, u)):
                return False
    closing = _find_arc(chain, d, a)
    if closing < 0:
        return False
    for u, v in arcs:
        toggle(edges, code_of(edges, u, v))
        toggle(edges, code_of(edges, v, u))
    ends[i], ends[j], ends[2 * closing + 1] = d, a, b
    return True


@step
def _find_arc(chain: Chain, source: int, target: int) -> int:
    ends = chain.ends
    low, high = chain.two_way, len(ends) // 2
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ends[2 * middle] < source else (low, middle)
    while 2 * low < len(ends) and ends[2 * low] == source:
        if ends[2 * low + 1] == target:
            return low
        low += 1
    return -1
