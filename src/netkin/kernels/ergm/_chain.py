"""A Metropolis-Hastings chain over graphs, and the statistics of its draws.

A proposal draws a dyad of one kind and gives it another, so it costs the same at any density, and
a mutual dyad can come or go in one step. A chain that keeps the edge count changes two at once.
"""

import math

import numpy as np

from netkin.kernels._jit import inlined, kernel, step
from netkin.kernels._random import Key, State, new_stream, next_uniform, next_word
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels._unaligned import prefetch
from netkin.kernels.ergm._dyads import (
    ASYMMETRIC,
    MUTUAL,
    NULL,
    Dyads,
    Needs,
    Rows,
    dyad_state,
    energy_change,
    set_dyad,
)
from netkin.kernels.ergm._summary import measure

NO_KIND = -1
# `moves` has this many equally likely rows, and lists each move as often as its reverse. A row is
# (from, to, growth of kind `to`), then the same for a second dyad or NO_KIND.
N_MOVES = 64

_U = np.uint64


@kernel
def run_chain(
    rows: Rows,
    dyads: Dyads,
    bounds: Integers,
    moves: Integers,
    energies: Floats,
    readout: Floats,
    needs: Needs,
    key: Key,
    stream: int,
    burn_in: int,
    interval: int,
    most_tied: int,
    summary: Floats,
    statistics: Floats,
    graphs: Rows,
    stop: Flags,
) -> None:
    """After `burn_in` proposals, make a draw every `interval` proposals.

    Fills a row of `statistics` for each, and of `graphs` unless that is empty. The chain freezes
    once more than `most_tied` dyads hold a tie.
    """
    state = new_stream(key, stream)
    for draw in range(len(statistics)):
        count = interval if draw else burn_in + interval
        state = _advance(rows, dyads, bounds, moves, energies, needs, state, count, most_tied, stop)
        if stop[0]:
            return
        measure(rows, dyads, bounds, readout, needs, summary, statistics[draw])
        if len(graphs):
            for node in range(len(rows)):
                for word in range(rows.shape[2]):
                    graphs[draw, node, word] = rows[node, 0, word]


@step
def _advance(
    rows: Rows,
    dyads: Dyads,
    bounds: Integers,
    moves: Integers,
    energies: Floats,
    needs: Needs,
    state: State,
    count: int,
    most_tied: int,
    stop: Flags,
) -> State:
    for _ in range(count):
        if stop[0] or bounds[NULL] > most_tied:
            break
        word, state = next_word(state)
        uniform, state = next_uniform(state)
        # Null dyads outgrow the cache, so fetch the one that the next word would pick.
        prefetch(dyads, _pick(bounds, NULL, NULL, 0, next_word(state)[0])[0])
        move = word & _U(N_MOVES - 1)
        source, target = moves[move, 0], moves[move, 1]
        slot, forward, backward = _pick(bounds, source, target, moves[move, 2], word)
        if forward == 0:
            continue
        i, j, old, new = _propose(rows, dyads[slot], target, word)
        gain = energy_change(rows, i, j, old, new, energies, needs)
        source2, target2 = moves[move, 3], moves[move, 4]
        if source2 == NO_KIND:
            if _accepts(uniform, gain, forward, backward):
                set_dyad(rows, i, j, old, new)
                _change_kind(dyads, bounds, slot, source, target, slot)
            continue
        word, state = next_word(state)
        slot2, forward2, backward2 = _pick(bounds, source2, target2, moves[move, 5], word)
        if forward2 == 0 or slot2 == slot:
            continue
        set_dyad(rows, i, j, old, new)
        i2, j2, old2, new2 = _propose(rows, dyads[slot2], target2, word)
        gain += energy_change(rows, i2, j2, old2, new2, energies, needs)
        if _accepts(uniform, gain, forward * forward2, backward * backward2):
            set_dyad(rows, i2, j2, old2, new2)
            slot2 = _change_kind(dyads, bounds, slot, source, target, slot2)
            _change_kind(dyads, bounds, slot2, source2, target2, slot2)
        else:
            set_dyad(rows, i, j, new, old)
    return state


@inlined
def _pick(
    bounds: Integers, source: int, target: int, growth: int, word: np.uint64
) -> tuple[int, int, int]:
    """The slot of a random dyad of kind `source`; the numbers of such proposals, and reverses."""
    size = bounds[source + 1] - bounds[source]
    # The top 40 bits: there are fewer than 2 ** 24 dyads.
    slot = bounds[source] + np.int64(((word >> _U(24)) * _U(size)) >> _U(40))
    size_after = bounds[target + 1] - bounds[target] + growth
    # A dyad that turns asymmetric can point either way.
    return slot, size << (target & 1), size_after << (source & 1)


@inlined
def _propose(rows: Rows, dyad: int, kind: int, word: np.uint64) -> tuple[int, int, int, int]:
    """A dyad's nodes, its state, and another state of this kind."""
    i, j = int(np.int64(dyad >> 16)), int(np.int64(dyad & 0xFFFF))
    old = dyad_state(rows, i, j)
    arc = 1 + int(np.int64((word >> _U(8)) & _U(1)))
    arc = arc ^ 3 if arc == old else arc
    return i, j, old, arc if kind == ASYMMETRIC else 3 * (kind == MUTUAL)


@inlined
def _accepts(uniform: float, gain: float, forward: int, backward: int) -> bool:
    return uniform * backward < forward * math.exp(min(gain, 100.0))


@inlined
def _change_kind(
    dyads: Dyads, bounds: Integers, slot: int, kind: int, new_kind: int, watched: int
) -> int:
    """Swap a dyad across the bounds into its new kind. Returns where slot `watched` has gone."""
    while kind != new_kind:
        rises = int(new_kind > kind)
        bound = kind + rises
        edge = bounds[bound] - rises
        dyads[slot], dyads[edge] = dyads[edge], dyads[slot]
        watched = slot if watched == edge else watched
        bounds[bound] += 1 - 2 * rises
        slot, kind = edge, kind + 2 * rises - 1
    return watched
