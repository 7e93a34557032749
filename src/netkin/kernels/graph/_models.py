"""Random graphs with a given number of edges."""

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._random import Key, State, new_stream, next_below, next_uniform, shuffle
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.graph._copies import new_copies
from netkin.kernels.graph._edge_set import EdgeSet, clear, code_of, contains, new_edge_set, toggle
from netkin.kernels.graph._packed import Nodes, Rows, pack_edges

UNIFORM = -1.0  # In place of a rewiring probability: every set of edges is equally likely.


@kernel
def draw_rings(
    n: int,
    offsets: Integers,
    weights: Floats,
    directed: bool,
    p: float,
    key: Key,
    size: int,
    first: int,
    last: int,
    stop: Flags,
) -> Rows:
    """Ring lattices with a share `p` of their edges moved, and weights dealt out at random."""
    drawn, longest = new_copies(offsets, weights, size, first, last)
    edges = new_edge_set(n, longest if p else 0, not directed)  # A lattice needs none.
    degrees = np.empty(n, np.int64)
    for k in range(last - first):
        own, state = slice(drawn[0][k], drawn[0][k + 1]), new_stream(key, first + k)
        sources, targets = drawn[1][own], drawn[2][own]
        if k:
            clear(edges)
        if p == UNIFORM:
            state = _choose_pairs(n, edges, sources, targets, state)
        else:
            state = _fill_shells(n, directed, sources, targets, state)
            if p > 0.0:
                state = _move_far_ends(p, edges, degrees, sources, targets, state)
        shuffle(state, drawn[3][own])
    return pack_edges(n, drawn, directed)


@step
def _ring_pair(n: int, directed: bool, shell: int, place: int) -> tuple[int, int]:
    """The `place`-th edge that spans `shell` steps; from `n` on, the arcs that run backwards."""
    u, reach = (place, shell) if place < n or not directed else (place - n, n - shell)
    return u, u + reach - n * (u + reach >= n)


@step
def _choose_pairs(n: int, edges: EdgeSet, sources: Nodes, targets: Nodes, state: State) -> State:
    """Floyd's sample without replacement, which takes one draw an edge at any density.

    All are drawn before any is looked up: in a short loop, look-ups wait for memory together.
    """
    directed = not edges.symmetric
    per_shell = 2 * n if directed else n
    spare = (n - 1) * per_shell // 2 - len(sources)
    for edge in range(len(sources)):
        pair, state = next_below(state, spare + edge + 1)
        shell, place = divmod(pair, per_shell)
        sources[edge], targets[edge] = _ring_pair(n, directed, shell + 1, place)
    for edge in range(len(sources)):
        if contains(edges, code_of(edges, sources[edge], targets[edge])):
            shell, place = divmod(spare + edge, per_shell)
            sources[edge], targets[edge] = _ring_pair(n, directed, shell + 1, place)
        toggle(edges, code_of(edges, sources[edge], targets[edge]))
    return state


@step
def _fill_shells(n: int, directed: bool, sources: Nodes, targets: Nodes, state: State) -> State:
    """Link nearest neighbours first; the last shell gets a random choice of its edges."""
    edge = shell = 0
    while edge < len(sources):
        shell += 1
        room = (2 * n if directed else n) // (2 if 2 * shell == n else 1)
        is_whole = len(sources) - edge >= room
        for place in range(room):
            if not is_whole:
                rank, state = next_below(state, room - place)
                if rank >= len(sources) - edge:
                    continue
            sources[edge], targets[edge] = _ring_pair(n, directed, shell, place)
            edge += 1
    return state


@step
def _move_far_ends(
    p: float, edges: EdgeSet, degrees: Integers, sources: Nodes, targets: Nodes, state: State
) -> State:
    n = len(degrees)
    for u in range(n):
        degrees[u] = 0
    for edge in range(len(sources)):
        toggle(edges, code_of(edges, sources[edge], targets[edge]))
        degrees[sources[edge]] += 1
        degrees[targets[edge]] += edges.symmetric
    for edge in range(len(sources)):
        u, old = int(np.int64(sources[edge])), targets[edge]
        uniform, state = next_uniform(state)
        if uniform < p and degrees[u] < n - 1:  # Then a free node exists, and the search ends.
            v = u
            while v == u or contains(edges, code_of(edges, u, v)):
                v, state = next_below(state, n)
            toggle(edges, code_of(edges, u, old))
            toggle(edges, code_of(edges, u, v))
            targets[edge] = v
            degrees[old] -= edges.symmetric
            degrees[v] += edges.symmetric
    return state


@kernel
def draw_preferential(
    n: int, each: float, appeal: float, directed: bool, key: Key, first: int, last: int, stop: Flags
) -> Rows:
    """Nodes link to `each` earlier ones on average, in proportion to degree plus `appeal`."""
    offsets, quotas = np.zeros(2, np.int64), np.empty(n, np.int64)
    for u in range(n):
        quotas[u] = min(int(each * (u + 1)) - int(each * u), u)
        offsets[1] += quotas[u]
    drawn, _ = new_copies(offsets, np.empty(0), max(last, 1), first, last)
    chosen_by = np.empty(n, np.int64)
    for k in range(last - first):
        sources, targets = drawn[1][drawn[0][k] :], drawn[2][drawn[0][k] :]
        state, edge = new_stream(key, first + k), 0
        for u in range(n):
            chosen_by[u], n_ends, full = -1, 2 * edge, edge + quotas[u]
            while edge < full:
                if quotas[u] == u:
                    v = full - edge - 1
                else:
                    # A uniform end of an earlier edge is a node drawn by its degree.
                    uniform, state = next_uniform(state)
                    end = int(uniform * (n_ends + appeal * u))
                    if end < n_ends:
                        v = np.int64((sources if end & 1 else targets)[end >> 1])
                    else:
                        v, state = next_below(state, u)
                if chosen_by[v] != u:
                    chosen_by[v], sources[edge], targets[edge] = u, u, v
                    edge += 1
    return pack_edges(n, drawn, directed)
