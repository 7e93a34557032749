"""Degree-preserving surrogates: run `_swaps.py`'s chain on copies of graphs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import allocator, kernel, step
from netkin.kernels._random import Key, State, new_stream, shuffle
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.graph._components import reaches_all
from netkin.kernels.graph._copies import new_copies
from netkin.kernels.graph._edge_set import code_of, fits_bytes, new_edge_set, toggle
from netkin.kernels.graph._packed import Nodes, Rows, group_by_target, list_edges, pack_edges
from netkin.kernels.graph._rewirable import is_unique
from netkin.kernels.graph._small_swaps import rewire_small
from netkin.kernels.graph._sparse_swaps import is_sparse, rewire_sparse
from netkin.kernels.graph._swaps import TRIALS_BETWEEN_POLLS, Chain, try_swaps

TRIALS, SUCCESSES, REWIRABLE = range(3)  # The columns of a run's record.


class Rules(NamedTuple):
    """What the chain must keep, besides the degrees."""

    directed: bool
    keep_mutual: bool
    connected: bool
    towards_lattice: bool


@kernel
def draw_rewired(
    starts: Integers,
    targets: Nodes,
    weights: Floats,
    options: tuple[bool, bool, bool, bool],
    order: Integers,
    mutual: Integers,
    trials_per_edge: float,
    key: Key,
    size: int,
    record: Integers,
    first: int,
    last: int,
    stop: Flags,
) -> Rows:
    """Draws `first` to `last`, `size` for each graph in turn, and their rows of `record`.

    `options` are the `Rules`. Only `keep_mutual` needs `mutual`, each graph's number of such
    pairs, and an `order` of each graph's arcs: one arc of each pair, the one-way arcs by ascending
    source, and then the pairs' other arcs in the same order as the first.
    """
    rules, n = Rules(*options), starts.shape[1] - 1
    lowest = first // size
    given = list_edges(starts[lowest : -(-last // size)], targets, weights, rules.directed)
    drawn = new_copies(given[0], given[3], size, first - lowest * size, last - lowest * size)[0]
    is_plain = not (rules.directed or rules.connected or rules.towards_lattice)
    rewirable = False
    for k in range(first, last):
        g, own = k // size, slice(drawn[0][k - first], drawn[0][k - first + 1])
        edges, start = (drawn[1][own], drawn[2][own]), given[0][g - lowest]
        own_order = order[starts[g, 0] :]
        _copy(given[1][start:], own_order, edges[0])
        _copy(given[2][start:], own_order, edges[1])
        if rules.keep_mutual:
            _copy(given[3][start:], own_order, drawn[3][own])
        if k == first or k % size == 0:
            rewirable = not is_unique(starts[g], targets, rules.directed)
        trials = int(np.ceil(len(edges[0]) * trials_per_edge)) * rewirable
        state = new_stream(key, k)
        if is_plain and fits_bytes(n, len(edges[0])):
            successes = rewire_small(n, *edges, trials, state, stop)
        elif is_plain and is_sparse(n, len(edges[0])):
            successes = rewire_sparse(n, *edges, trials, state, stop)
        else:
            n_mutual = mutual[g] if rules.keep_mutual else 0
            successes = _rewire(n, edges, n_mutual, rules, trials, state, stop)
        record[k, TRIALS], record[k, SUCCESSES], record[k, REWIRABLE] = trials, successes, rewirable
    return pack_edges(n, drawn, rules.directed)


@step
def _copy(given: NDArray[Any], order: Integers, into: NDArray[Any]) -> None:
    for k in range(len(into)):
        into[k] = given[order[k]] if len(order) else given[k]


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
