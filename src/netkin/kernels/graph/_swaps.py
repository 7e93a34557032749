"""Maslov-Sneppen swaps: a Markov chain that is uniform over the graphs with given degrees.

Every move is proposed as often as the move that undoes it, and a failed trial is a step like any
other. Retrying until success would favour the graphs that have many swaps.
"""

from typing import NamedTuple

import numpy as np

from netkin.kernels._jit import inlined, step
from netkin.kernels._random import State, next_word
from netkin.kernels._types import Integers
from netkin.kernels.graph._edge_set import BITS, BYTES, EdgeSet, code_of, contains, toggle
from netkin.kernels.graph._packed import Nodes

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
    # The usual cases get copies of the loop with their options as constants: a third faster.
    if edges.symmetric and 2 * two_way == len(ends) and not len(positions):
        if edges.layout == BYTES:
            return _try_swaps(_usual(chain, BYTES), trials, state, False)
        if edges.layout == BITS:
            return _try_swaps(_usual(chain, BITS), trials, state, False)
    return _try_swaps(chain, trials, state, True)


@inlined
def _usual(chain: Chain, layout: int) -> Chain:
    edges = EdgeSet(chain.edges.table, chain.edges.flags, chain.edges.n_nodes, True, layout)
    return Chain(chain.ends, chain.two_way, edges, chain.positions)


@inlined
def _try_swaps(chain: Chain, trials: int, state: State, general: bool) -> tuple[int, State]:
    ends, edges = chain.ends, chain.edges
    n_ends, boundary = _U(len(ends)), _U(2 * chain.two_way)
    successes = 0
    for _ in range(trials):
        word, state = next_word(state)
        i = (word >> _U(32)) * n_ends >> _U(32)
        one_way = general and i >= boundary
        low, span = (boundary, n_ends - boundary) if one_way else (_U(0), boundary)
        j = low + ((word & _U(0xFFFFFFFF)) * span >> _U(32))
        i, j = i | _U(one_way), j | _U(one_way)  # An arc gives up its target, an edge either end.
        a, b, c, d = ends[i ^ _U(1)], ends[i], ends[j ^ _U(1)], ends[j]
        if one_way and b == c:
            successes += _reverse_cycle(chain, i, j)
            continue
        ad, cb = code_of(edges, a, d), code_of(edges, c, b)
        # No branch on `valid`: it is unpredictable, and a miss costs more than the whole trial.
        valid = (a != d) & (c != b) & (not contains(edges, ad)) & (not contains(edges, cb))
        if general and len(chain.positions):
            valid &= _span(chain, a, d) + _span(chain, c, b) <= _span(chain, a, b) + _span(
                chain, c, d
            )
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
