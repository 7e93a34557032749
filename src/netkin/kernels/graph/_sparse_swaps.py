"""The chain of `_swaps.py` for large, sparse, undirected graphs.

A matrix or hash table of their edges outgrows the cache, and then every trial waits for memory.
But degrees never change, so each node can have a list of fixed room, and all lists fit in eight
bytes an edge. An edge is listed at its end of lower degree, which leaves even a hub a short list.

Lists lie in one table, by ascending degree: the node, the length, and then the neighbours. A node
goes by the place of its list, so the lower of an edge's ends says where to look.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import type_callable

from netkin.kernels._bits import lowest_one
from netkin.kernels._jit import allocator, inlined, step
from netkin.kernels._random import State, next_word
from netkin.kernels._simd import lowers
from netkin.kernels._types import Flags
from netkin.kernels._unaligned import prefetch
from netkin.kernels.graph._packed import Nodes
from netkin.kernels.graph._swaps import pick_ends

_U = np.uint64
_LENGTH, _FIRST = _U(1), _U(2)  # Places in a list.
_GROUP = 16  # Neighbours compared at once.
_TRIALS_AHEAD = 32


@step
def is_sparse(n: int, n_edges: int) -> bool:
    """Whether lists beat a bit for each pair of nodes: sooner once no cache holds those."""
    return n * n > (1500 if n < 2**14 else 400) * n_edges


@allocator
def rewire_sparse(
    n: int, sources: Nodes, targets: Nodes, trials: int, state: State, stop: Flags
) -> int:
    """Run the trials on a list of edges, in place, and return the successes."""
    ends = np.empty(2 * len(sources), np.uint32)
    table = np.zeros(len(ends) + 2 * n + _GROUP, np.uint32)
    places = _place_lists(n, sources, targets)
    for u in range(n):
        table[places[u]] = u
    for edge in range(len(sources)):
        a, b = places[sources[edge]], places[targets[edge]]
        ends[2 * edge], ends[2 * edge + 1] = a, b
        _add(table, _U(a), _U(b))
    successes = 0
    while trials > 0 and not stop[0]:
        _look_ahead(ends, table, min(trials, _TRIALS_AHEAD), state)
        done, state = _try_swaps(ends, table, min(trials, _TRIALS_AHEAD), state)
        successes, trials = successes + done, trials - _TRIALS_AHEAD
    for edge in range(len(sources)):
        sources[edge], targets[edge] = table[ends[2 * edge]], table[ends[2 * edge + 1]]
    return successes


@allocator
def _place_lists(n: int, sources: Nodes, targets: Nodes) -> Nodes:
    """Where each node's list starts: a counting sort by degree."""
    degrees, free = np.zeros(n, np.int64), np.zeros(n + 1, np.int64)
    for edge in range(len(sources)):
        degrees[sources[edge]] += 1
        degrees[targets[edge]] += 1
    for degree in degrees:
        free[degree + 1] += degree + 2
    for k in range(n):
        free[k + 1] += free[k]
    places = np.empty(n, np.uint32)
    for u, degree in enumerate(degrees):
        places[u] = free[degree]
        free[degree] += degree + 2
    return places


@inlined
def _look_ahead(ends: Nodes, table: Nodes, trials: int, state: State) -> None:
    """Fetch the lists that the next trials will touch, so that they wait for memory together."""
    for _ in range(trials):
        word, state = next_word(state)
        i, j = pick_ends(word, len(ends))
        for u in (ends[i ^ _U(1)], ends[j ^ _U(1)]):
            for v in (ends[i], ends[j]):
                length_at = int(np.int64(_U(min(u, v)) + _LENGTH))
                prefetch(table, length_at)
                prefetch(table, length_at + _GROUP)


@inlined
def _try_swaps(ends: Nodes, table: Nodes, trials: int, state: State) -> tuple[int, State]:
    successes = 0
    for _ in range(trials):
        word, state = next_word(state)
        i, j = pick_ends(word, len(ends))
        a, b, c, d = _U(ends[i ^ _U(1)]), _U(ends[i]), _U(ends[j ^ _U(1)]), _U(ends[j])
        if a == d or c == b or _find(table, a, d) or _find(table, c, b):
            continue  # Rare in a sparse graph, so the branch is predicted.
        ab, cd = _find(table, a, b), _find(table, c, d)  # Both, or one would wait for a write.
        _remove(table, min(a, b), ab)
        _remove(table, min(c, d), cd)
        _add(table, a, d)
        _add(table, c, b)
        ends[i], ends[j] = d, b
        successes += 1
    return successes, state


@inlined
def _find(table: Nodes, u: np.uint64, v: np.uint64) -> np.uint64:
    """An edge's place in the table, or 0."""
    at = min(u, v) + _FIRST
    end = at + _U(table[min(u, v) + _LENGTH])
    while True:
        # A match past the end is stale or another list's. The extra bit stands for none.
        found = at + _U(lowest_one(_matches(table, at, max(u, v)) | _U(1 << _GROUP)))
        at += _U(_GROUP)
        if found < min(at, end):
            return found
        if at >= end:
            return _U(0)


@inlined
def _add(table: Nodes, u: np.uint64, v: np.uint64) -> None:
    length = _U(table[min(u, v) + _LENGTH])
    table[min(u, v) + _FIRST + length], table[min(u, v) + _LENGTH] = max(u, v), length + _U(1)


@inlined
def _remove(table: Nodes, u: np.uint64, place: np.uint64) -> None:
    """The last neighbour in `u`'s list fills the gap."""
    length = _U(table[u + _LENGTH]) - _U(1)
    table[place], table[u + _LENGTH] = table[u + _FIRST + length], length


def _matches(table: Nodes, at: np.uint64, value: np.uint64) -> np.uint64:
    """A word whose bit `k` tells whether `table[at + k]` is the value, for a group of places."""
    return _U(sum(1 << int(k) for k in np.flatnonzero(table[at:][:_GROUP] == value)))


type_callable(_matches)(lambda context: lambda table, at, value: types.uint64)


@lowers(_matches, types.Array, types.uint64, types.uint64)
def _lower_matches(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    group, entry = ir.VectorType(cgutils.int32_t, _GROUP), cgutils.int32_t
    table = context.make_array(signature.args[0])(context, builder, values[0])
    address = builder.bitcast(builder.gep(table.data, [values[1]]), group.as_pointer())
    found = builder.load(address, align=4)
    first = builder.insert_element(group(None), builder.trunc(values[2], entry), entry(0))
    equal = builder.icmp_unsigned("==", found, builder.shuffle_vector(first, first, group(None)))
    return builder.zext(builder.bitcast(equal, ir.IntType(_GROUP)), ir.IntType(64))
