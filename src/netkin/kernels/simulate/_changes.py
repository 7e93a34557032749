"""Change some of a network's edges, and count the edges that two networks share."""

from typing import NamedTuple

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._random import Key, State, new_stream, next_below, next_uniform
from netkin.kernels._types import Floats, Integers
from netkin.kernels.simulate._rows import factor_network, new_space

ABSENT = 1e-12  # Inverting a covariance matrix leaves such weights where there is no edge.
STRONGEST, HALF = -1.0, -2.0


class Change(NamedTuple):
    """Multiply a share of the edges by one factor, and the others by another."""

    share: float  # Or STRONGEST, or HALF: then a coin decides on an odd edge out.
    factor: float
    others: float


@kernel
def find_unfit(networks: Floats) -> tuple[int, int]:
    """The first network that is not positive definite, and the first without an edge; or -1."""
    p, empty = networks.shape[1], -1
    factor = new_space(1, p)[0]
    for index in range(len(networks)):
        network, has_edge = networks[index], False
        if not factor_network(network, factor):
            return index, empty
        for i in range(p):
            for j in range(np.uint64(i + 1), np.uint64(p)):
                has_edge |= abs(network[i, j]) > ABSENT
        if empty < 0 and not has_edge:
            empty = index
    return -1, empty


@kernel
def change_edges(
    key: Key,
    streams: Integers,
    networks: Floats,
    sources: Integers,
    change: Change,
    pending: Integers,
    first: Floats,
    second: Floats,
) -> int:
    """Fill `first[pending]` with `networks[sources]`, and `second[pending]` with them changed.

    Moves the pairs that are not positive definite to the front of `pending`, and counts them.
    """
    p, n_left = networks.shape[1], 0
    factor, edges = new_space(1, p)[0], np.empty((p * p // 2 + 1, 2), np.uint32)
    for index in range(len(pending)):
        pair, state = pending[index], new_stream(key, streams[index])
        n_edges = _copy_and_list(networks[sources[index]], first[pair], edges)
        _change(state, first[pair], edges[:n_edges], change, second[pair])
        pending[n_left] = pair
        n_left += not factor_network(second[pair], factor)
    return n_left


@step
def _copy_and_list(network: Floats, copy: Floats, edges: Integers) -> int:
    """Mirror the upper triangle into `copy`, list its edges, and count them."""
    n_edges = np.uint64(0)
    for i in range(np.uint64(len(network))):
        copy[i, i] = 0.0
        for j in range(i + np.uint64(1), np.uint64(len(network))):
            copy[i, j] = copy[j, i] = weight = network[i, j]
            edges[n_edges, 0], edges[n_edges, 1] = i, j
            n_edges += np.uint64(abs(weight) > ABSENT)
    return int(np.int64(n_edges))


@step
def _change(state: State, network: Floats, edges: Integers, change: Change, result: Floats) -> None:
    for i in range(len(network)):
        for j in range(len(network)):
            result[i, j] = network[i, j] * change.others
    n_edges = len(edges)
    coin, state = next_uniform(state)
    if change.share == HALF:
        n_chosen = (n_edges + (coin < 0.5)) // 2
    else:
        n_chosen = min(max(int(change.share * n_edges + 0.5 + 1e-9), 1), n_edges)
    for left in range(n_edges, n_edges - n_chosen, -1):
        pick, state = next_below(state, left)
        if change.share == STRONGEST:
            largest = 0.0
            for edge in range(left):
                weight = abs(network[edges[edge, 0], edges[edge, 1]])
                if weight > largest + ABSENT:  # Of ties, the first.
                    pick, largest = edge, weight
        a, b = edges[pick, 0], edges[pick, 1]
        result[a, b] = result[b, a] = network[a, b] * change.factor + 0.0  # Never -0.
        edges[pick, 0], edges[pick, 1] = edges[left - 1, 0], edges[left - 1, 1]


@kernel
def score_edges(a: Floats, a_rows: Integers, b: Floats, b_rows: Integers, scores: Floats) -> None:
    """For pairs of networks, the sensitivity, specificity and precision of b's edges for a's."""
    p = a.shape[1]
    for pair in range(len(scores)):
        first, second = a[a_rows[pair]], b[b_rows[pair]]
        present = found = both = 0
        for i in range(p):
            for j in range(p):
                x, y = (abs(first[i, j]) > ABSENT) & (i != j), abs(second[i, j]) > ABSENT
                present += x
                found += y & (i != j)
                both += x & y
        absent = p * (p - 1) - present
        scores[pair, 0] = both / present
        scores[pair, 1] = (absent - found + both) / absent
        scores[pair, 2] = both / found
