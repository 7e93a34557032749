"""Change some of a network's edges, and count the edges that two networks share."""

from typing import NamedTuple

import numpy as np

from netkin.kernels._jit import kernel
from netkin.kernels._random import Key, new_stream, next_below, next_uniform
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.simulate._rows import factor_network

ABSENT = 1e-12  # Inverting a covariance matrix leaves such weights where there is no edge.
STRONGEST, HALF = -1.0, -2.0


class Change(NamedTuple):
    """Multiply a share of the edges by one factor, and the others by another."""

    share: float  # Or STRONGEST, or HALF: then a coin decides on an odd edge out.
    factor: float
    others: float


@kernel
def change_edges(
    key: Key,
    streams: Integers,
    networks: Floats,
    change: Change,
    factor: Floats,
    changed: Floats,
    sound: Flags,
) -> None:
    """Fill `changed`, and tell which of those networks are positive definite."""
    p = networks.shape[1]
    edges = np.empty((p * p // 2 + 1, 2), np.uint32)
    for index in range(len(streams)):
        network, result, n_edges = networks[index], changed[index], 0
        for i in range(p):
            result[i, i] = 0.0
            for j in range(i + 1, p):
                result[i, j] = result[j, i] = network[i, j] * change.others
                edges[n_edges, 0], edges[n_edges, 1] = i, j
                n_edges += abs(network[i, j]) > ABSENT
        coin, state = next_uniform(new_stream(key, streams[index]))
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
        sound[index] = factor_network(result, factor)


@kernel
def count_edges(a: Floats, a_rows: Integers, b: Floats, b_rows: Integers, counts: Integers) -> None:
    """For pairs of networks, count the non-zero entries off the diagonal: a's, b's and shared."""
    p = a.shape[1]
    for pair in range(len(counts)):
        first, second = a[a_rows[pair]], b[b_rows[pair]]
        in_first = in_second = in_both = 0
        for i in range(p):
            for j in range(p):
                x, y = (abs(first[i, j]) > ABSENT) & (i != j), abs(second[i, j]) > ABSENT
                in_first += x
                in_second += y & (i != j)
                in_both += x & y
        counts[pair, 0], counts[pair, 1], counts[pair, 2] = in_first, in_second, in_both
