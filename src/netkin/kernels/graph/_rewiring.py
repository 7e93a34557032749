"""Degree-preserving surrogates: run `_swaps.py`'s chain on copies of graphs."""

from typing import NamedTuple

import numpy as np

from netkin.kernels._jit import allocator, kernel, step
from netkin.kernels._random import Key, State, new_stream, shuffle
from netkin.kernels._types import Flags, Integers
from netkin.kernels.graph._components import reaches_all
from netkin.kernels.graph._copies import new_copies
from netkin.kernels.graph._edge_set import code_of, fits_bytes, new_edge_set, toggle
from netkin.kernels.graph._packed import EdgeLists, Nodes, Rows, group_by_target
from netkin.kernels.graph._small_swaps import rewire_small
from netkin.kernels.graph._sparse_swaps import is_sparse, rewire_sparse
from netkin.kernels.graph._swaps import TRIALS_BETWEEN_POLLS, Chain, try_swaps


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
    drawn = new_copies(offsets, originals[3], size, first, last)[0]
    is_plain = not (rules.directed or rules.connected or rules.towards_lattice)
    for k in range(first, last):
        g, own = k // size, slice(drawn[0][k - first], drawn[0][k - first + 1])
        sources, targets, state = drawn[1][own], drawn[2][own], new_stream(key, k)
        _copy(originals[1][offsets[g] :], sources)
        _copy(originals[2][offsets[g] :], targets)
        if is_plain and fits_bytes(n, len(sources)):
            successes[k] = rewire_small(n, sources, targets, trials[g], state, stop)
        elif is_plain and is_sparse(n, len(sources)):
            successes[k] = rewire_sparse(n, sources, targets, trials[g], state, stop)
        else:
            successes[k] = _rewire(n, (sources, targets), mutual[g], rules, trials[g], state, stop)
    return drawn


@step
def _copy(given: Nodes, into: Nodes) -> None:
    for k in range(len(into)):
        into[k] = given[k]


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
def _rewire(
    n: int,
    out: tuple[Nodes, Nodes],
    mutual: int,
    rules: Rules,
    trials: int,
    state: State,
    stop: Flags,
) -> int:
    """Run the trials on the edges in `out`, a window at a time, and return the successes.

    To stay connected, a window that ends disconnected is undone. With a fixed window that keeps
    the chain uniform, so the window adapts only in the first half of the trials.
    """
    count, positions = len(out[0]) - mutual, np.arange(n * rules.towards_lattice)
    edges = new_edge_set(n, count, rules.keep_mutual or not rules.directed)
    ends = np.empty(2 * count, np.uint32)
    chain = Chain(ends, mutual if rules.directed else count, edges, positions)
    _load(chain, *out)
    state = shuffle(state, positions)

    room = len(out[0]) * rules.connected
    saved = np.empty(room, np.uint32), np.empty(room, np.uint32)
    search = _new_search(n * rules.connected, room)
    window = 1 + room // 8 if rules.connected else TRIALS_BETWEEN_POLLS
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
    _unload(chain, out)
    return successes


type _Search = tuple[Rows, Flags, Nodes]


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
