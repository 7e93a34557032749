"""Degree-preserving surrogates: run `_swaps.py`'s chain on copies of graphs."""

from typing import NamedTuple

import numpy as np

from netkin.kernels._jit import allocator, kernel, step
from netkin.kernels._random import Key, State, new_stream, shuffle
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.graph._components import reaches_all
from netkin.kernels.graph._copies import EdgeLists, new_copies
from netkin.kernels.graph._edge_set import clear, code_of, new_edge_set, toggle
from netkin.kernels.graph._packed import Nodes, group_by_target
from netkin.kernels.graph._swaps import Chain, try_swaps

_TRIALS_BETWEEN_POLLS = 2**18


class Rules(NamedTuple):
    """What the chain must keep, besides the degrees."""

    directed: bool
    keep_mutual: bool
    connected: bool
    towards_lattice: bool


@kernel
def draw_rewired(
    n: int,
    originals: EdgeLists,
    mutual: Integers,
    trials: Integers,
    options: tuple[bool, bool, bool, bool],
    key: Key,
    size: int,
    successes: Integers,
    first: int,
    last: int,
    stop: Flags,
) -> EdgeLists:
    """Draws `first` to `last`, `size` for each original in turn; `options` are the `Rules`.

    Arcs are listed by ascending source, except for the `mutual` pairs that are to stay so: those
    come first, and their reverse arcs last, in the same order.
    """
    rules, offsets = Rules(*options), originals[0]
    drawn, longest = new_copies(offsets, originals[3], size, first, last)
    edges = new_edge_set(n, longest, rules.keep_mutual or not rules.directed)
    ends, positions = np.empty(2 * longest, np.uint32), np.arange(n * rules.towards_lattice)
    for k in range(first, last):
        g, own = k // size, slice(drawn[0][k - first], drawn[0][k - first + 1])
        count = offsets[g + 1] - offsets[g] - mutual[g]
        chain = Chain(ends[: 2 * count], mutual[g] if rules.directed else count, edges, positions)
        if k > first:
            clear(edges)
        _load(chain, originals[1][offsets[g] :], originals[2][offsets[g] :])
        for v in range(len(positions)):
            positions[v] = v
        state = shuffle(new_stream(key, k), positions)
        out = drawn[1][own], drawn[2][own]
        successes[k] = _run(chain, n, rules, trials[g], state, out, stop)
        _unload(chain, out)
    return drawn


@step
def _load(chain: Chain, sources: Nodes, targets: Nodes) -> None:
    for edge in range(len(chain.ends) // 2):
        chain.ends[2 * edge], chain.ends[2 * edge + 1] = sources[edge], targets[edge]
    _toggle_all(chain)


@step
def _toggle_all(chain: Chain) -> None:
    for edge in range(len(chain.ends) // 2):
        toggle(chain.edges, code_of(chain.edges, chain.ends[2 * edge], chain.ends[2 * edge + 1]))


@step
def _unload(chain: Chain, out: tuple[Nodes, Nodes]) -> None:
    sources, targets = out
    count = len(chain.ends) // 2
    for edge in range(count):
        sources[edge], targets[edge] = chain.ends[2 * edge], chain.ends[2 * edge + 1]
    for edge in range(len(sources) - count):
        sources[count + edge], targets[count + edge] = targets[edge], sources[edge]


@allocator
def _run(
    chain: Chain,
    n: int,
    rules: Rules,
    trials: int,
    state: State,
    out: tuple[Nodes, Nodes],
    stop: Flags,
) -> int:
    """Run the trials a window at a time, and return the successes.

    To stay connected, a window that ends disconnected is undone. With a fixed window that keeps
    the chain uniform, so the window adapts only in the first half of the trials.
    """
    room = len(out[0]) * rules.connected
    saved = np.empty(room, np.uint32), np.empty(room, np.uint32)
    search = _new_search(n * rules.connected, room)
    window = 1 + room // 8 if rules.connected else _TRIALS_BETWEEN_POLLS
    left, successes = trials, 0
    while left > 0 and not stop[0]:
        if rules.connected:
            _unload(chain, saved)
        done, state = try_swaps(chain, min(window, left), state)
        left -= window
        if rules.connected:
            if done:
                _unload(chain, out)
            broken = done > 0 and not _is_connected(out, rules.directed, search)
            if broken:
                _toggle_all(chain)
                _load(chain, *saved)
                done = 0
            if 2 * left > trials:
                window = max(window // 2, 1) if broken else min(window + 1 + window // 8, room)
        successes += done
    return successes


_Search = tuple[tuple[Integers, Nodes, Floats], Flags, Nodes]


@allocator
def _new_search(n: int, n_edges: int) -> _Search:
    rows = np.empty(n + 1, np.int64), np.empty(2 * n_edges, np.uint32), np.empty(0)
    return rows, np.empty(n, np.bool_), np.empty(n + 1, np.uint32)


@step
def _is_connected(edges: tuple[Nodes, Nodes], directed: bool, search: _Search) -> bool:
    rows, seen, queue = search
    every_edge = range(np.uint64(0), np.uint64(len(edges[0])))
    for turn in range(2 if directed else 1):
        group_by_target(every_edge, edges[turn], edges[1 - turn], rows[2], directed, rows)
        if not reaches_all((rows[0], rows[1]), seen, queue):
            return False
    return True
