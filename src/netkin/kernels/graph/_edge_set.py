"""A set of edges: a byte or bit for every pair of nodes or, if that is too large, a hash table."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import allocator, inlined, step

_U = np.uint64
_EMPTY = _U(0)  # The code of a self-loop, which is never stored.
_PLACES_PER_EDGE = 6  # At least. Sparse tables rarely need a second probe.
_MOST_BIT_WORDS_PER_EDGE, _MOST_BIT_WORDS = 64, 2**22
_MOST_BYTES_PER_EDGE, _MOST_BYTES = 128, 2**20

# Bytes are fastest while they fit the cache, as updates of different edges never wait in line.
BYTES, BITS, HASHED = range(3)


class EdgeSet(NamedTuple):
    """Edges as codes; see `code_of`."""

    table: NDArray[np.uint64]
    flags: NDArray[np.uint8]  # The same memory.
    n_nodes: np.uint64
    symmetric: bool  # u-v and v-u are the same edge.
    layout: int


@step
def fits_bytes(n_nodes: int, most_edges: int) -> bool:
    """Whether a byte for each pair of nodes fits the cache, and is worth clearing."""
    return n_nodes * n_nodes <= min(_MOST_BYTES_PER_EDGE * most_edges, _MOST_BYTES)


@allocator
def new_edge_set(n_nodes: int, most_edges: int, symmetric: bool) -> EdgeSet:
    """An empty set."""
    pairs, places = n_nodes * n_nodes, 64
    while places < _PLACES_PER_EDGE * most_edges:
        places *= 2
    if fits_bytes(n_nodes, most_edges):
        layout, words = BYTES, pairs // 8 + 1
    elif pairs // 64 < max(places, min(_MOST_BIT_WORDS_PER_EDGE * most_edges, _MOST_BIT_WORDS)):
        layout, words = BITS, pairs // 64 + 1
    else:
        layout, words = HASHED, places
    table = np.zeros(words, _U)
    return EdgeSet(table, table.view(np.uint8), _U(n_nodes), symmetric, layout)


@step
def clear(edges: EdgeSet) -> None:
    """Remove all edges."""
    for at in range(len(edges.table)):
        edges.table[at] = _EMPTY


@inlined
def code_of(edges: EdgeSet, u: int, v: int) -> np.uint64:
    """The edge's place in the adjacency matrix; in its upper triangle if that is symmetric."""
    forward, backward = _U(u) * edges.n_nodes + _U(v), _U(v) * edges.n_nodes + _U(u)
    return min(forward, backward) if edges.symmetric else forward


@inlined
def contains(edges: EdgeSet, code: np.uint64) -> bool:
    """Whether the edge is in the set."""
    if edges.layout == BYTES:
        return bool(edges.flags[code])
    if edges.layout == HASHED:
        return bool(edges.table[_find(edges.table, code)] != _EMPTY)
    return bool(edges.table[code >> _U(6)] >> (code & _U(63)) & _U(1))


@inlined
def toggle(edges: EdgeSet, code: np.uint64, wanted: bool = True) -> None:
    """Add an absent edge or remove a present one, if `wanted`; only hashing branches on that."""
    if edges.layout == BYTES:
        edges.flags[code] ^= np.uint8(wanted)
    elif edges.layout == BITS:
        edges.table[code >> _U(6)] ^= _U(wanted) << (code & _U(63))
    elif wanted:
        _toggle_hashed(edges.table, code)


@inlined
def _home(table: NDArray[np.uint64], code: np.uint64) -> np.uint64:
    return (code * _U(0x9E3779B97F4A7C15) >> _U(32)) & _U(len(table) - 1)


@inlined
def _find(table: NDArray[np.uint64], code: np.uint64) -> np.uint64:
    """The code's place, or the empty one where it would go."""
    at = _home(table, code)
    while (table[at] != code) & (table[at] != _EMPTY):
        at = (at + _U(1)) & _U(len(table) - 1)
    return at


@step
def _toggle_hashed(table: NDArray[np.uint64], code: np.uint64) -> None:
    hole, mask = _find(table, code), _U(len(table) - 1)
    if table[hole] == _EMPTY:
        table[hole] = code
        return
    # Move later codes of the run back, or the hole would hide them from their searches.
    at = (hole + _U(1)) & mask
    while table[at] != _EMPTY:
        if (at - _home(table, table[at])) & mask >= (at - hole) & mask:
            table[hole], hole = table[at], at
        at = (at + _U(1)) & mask
    table[hole] = _EMPTY
