"""G-Wishart precision matrices, on any graph.

With the identity as its scale, a draw is exact if rejection sampling succeeds. It works on the
Cholesky factor (Atay-Kayis and Massam, 2005): an edge's entry is normal, and a non-edge's is
whatever keeps the precision at zero. Accepting with the chance exp(-s / 2), for s the sum of
squares of the latter, gives the G-Wishart law.

That chance is tiny for large graphs with few degrees of freedom. After some tries a Gibbs
sampler takes over, which draws one node's row at a time given the others.
"""

import math
from typing import NamedTuple

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._random import Key, State, new_stream, next_uniform
from netkin.kernels._simd import LANES64, broadcast, load, store
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.simulate._rows import cholesky, mix_rows, new_space
from netkin.kernels.simulate._variates import next_chi_square, next_exponential, next_normal


class Wishart(NamedTuple):
    """The law, and the effort spent on a draw."""

    df: float
    scale: Floats
    tries: int  # Of rejection sampling; 0 unless `scale` is the identity.
    sweeps: int


@kernel
def draw_graphs(key: Key, streams: Integers, density: float, graphs: Flags) -> None:
    """Make each pair of nodes an edge with the chance `density`, given at least one edge."""
    p = graphs.shape[1]
    n_pairs, log_absent = p * (p - 1) // 2, math.log1p(-density)
    for index in range(len(streams)):
        uniform, state = next_uniform(new_stream(key, streams[index]))
        # The first edge's place is geometric, cut off at the last pair.
        place = math.log1p(uniform * math.expm1(n_pairs * log_absent)) / log_absent
        before_first = min(int(place), n_pairs - 1)
        for i in range(p):
            graphs[index, i, i] = False
            for j in range(i):
                uniform, state = next_uniform(state)
                is_edge = (before_first == 0) | ((before_first < 0) & (uniform < density))
                graphs[index, i, j] = graphs[index, j, i] = is_edge
                before_first -= 1


@kernel
def repeat_graphs(networks: Floats, start: int, size: int, graphs: Flags) -> None:
    """Fill in the graphs behind the draws from `start` on. Each network has `size` draws."""
    for index in range(len(graphs)):
        network = networks[(start + index) // size - start // size]
        for i in range(len(network)):
            for j in range(i, len(network)):
                graphs[index, i, j] = graphs[index, j, i] = (network[i, j] != 0) & (i != j)


@kernel
def draw_precisions(
    key: Key,
    streams: Integers,
    graphs: Flags,
    law: Wishart,
    as_networks: bool,
    out: Floats,
    stop: Flags,
) -> None:
    """Draw a precision matrix for each graph, or the partial correlations of one."""
    p = graphs.shape[1]
    space, nodes, scores = new_space(3, p), np.empty(p, np.int64), np.empty(p, np.int64)
    for index in range(len(streams)):
        if stop[0]:
            return
        graph, precision, state = graphs[index], out[index], new_stream(key, streams[index])
        _elimination_order(graph, nodes, scores)
        accepted = False
        for _ in range(law.tries):
            accepted, state = _propose(state, graph, nodes, law.df, space[0], space[1])
            if accepted:
                for i in range(p):
                    for j in range(i, p):
                        a, b = np.uint64(nodes[i]), np.uint64(nodes[j])
                        precision[a, b] = precision[b, a] = space[1, i, j]
                break
        if not accepted:
            _gibbs(state, graph, law, nodes, space[1], space[2], precision, stop)
        if as_networks:
            _to_network(precision, space[0, p])


@step
def _elimination_order(graph: Flags, order: Integers, scores: Integers) -> None:
    """Maximum cardinality search, ties by degree: a decomposable graph then needs one try."""
    p = len(graph)
    for i in range(p):
        degree = 0
        for j in range(p):
            degree += graph[i, j]
        scores[i] = degree * p + i  # The node rides along, so that a plain maximum finds it.
    for place in range(p - 1, -1, -1):
        best = 0
        for j in range(p):
            best = max(best, scores[j])
        node = order[place] = best % p
        scores[node] = -(p**3)
        for j in range(p):
            scores[j] += p * p * graph[node, j]


@step
def _propose(
    state: State, graph: Flags, order: Integers, df: float, factor: Floats, precision: Floats
) -> tuple[bool, State]:
    """One try, which fills the upper triangle of `precision` with the nodes in `order`."""
    p, sums = len(graph), factor[-1]
    allowance, state = next_exponential(state)  # Drawn first, so that a try can end early.
    for i in range(p):
        edges, row, entries = graph[order[i]], factor[i], precision[i]
        n_later = 0
        for j in range(np.uint64(i + 1), np.uint64(p)):
            n_later += edges[np.uint64(order[j])]
        square, state = next_chi_square(state, df + n_later)
        mix_rows(factor, i, factor, (0, i), (i, p))
        diagonal, entries[i] = math.sqrt(square), sums[i] + square
        reciprocal = 1.0 / diagonal
        for j in range(np.uint64(i + 1), np.uint64(p)):
            # A wasted normal number costs less than a branch that cannot be predicted.
            z, state = next_normal(state)
            present = np.float64(edges[np.uint64(order[j])])
            forced = (present - 1.0) * sums[j] * reciprocal
            row[j] = present * z + forced
            entries[j] = present * (sums[j] + diagonal * z) + 0.0  # Never -0.
            allowance -= 0.5 * forced * forced
        if not allowance >= 0.0:
            return False, state
    return True, state


@step
def _gibbs(
    state: State,
    graph: Flags,
    law: Wishart,
    near: Integers,
    inverse: Floats,
    factor: Floats,
    precision: Floats,
    stop: Flags,
) -> None:
    """Sweep over the rows from a diagonal start, keeping the precision's `inverse` up to date."""
    p, row = len(graph), inverse[-1]
    for i in range(len(inverse)):
        for j in range(inverse.shape[1]):
            inverse[i, j] = 0.0
    for i in range(p):
        for j in range(p):
            precision[i, j] = 0.0
        inverse[i, i] = law.scale[i, i] / law.df
    for turn in range(law.sweeps * p):
        if stop[0]:
            return
        node, degree = turn % p, 0
        for j in range(p):
            row[j] = inverse[node, j]
            near[degree] = j
            degree += graph[node, j]
        _add_outer(inverse, p, -1.0 / row[node])  # Now the inverse of the other nodes' block.
        state = _draw_edges(state, inverse, law.scale[node], node, near[:degree], factor)
        edges = factor[p]
        for j in range(p):
            row[j] = 0.0
        for a in range(degree):
            precision[node, near[a]] = precision[near[a], node] = edges[a]
            for j in range(np.uint64(p)):
                row[j] += edges[a] * inverse[near[a], j]
        remainder, state = next_chi_square(state, law.df)
        precision[node, node] = remainder = remainder / law.scale[node, node]
        for a in range(degree):
            precision[node, node] += edges[a] * row[near[a]]
        row[node] = -1.0
        _add_outer(inverse, p, 1.0 / remainder)


@step
def _draw_edges(
    state: State, inverse: Floats, scale: Floats, node: int, near: Integers, factor: Floats
) -> State:
    """Draw a node's entries towards its neighbours, into the first spare row of `factor`.

    With C the neighbours' block of `inverse` times the node's own scale, they are normal with the
    covariance C^-1 and the mean -C^-1 `scale[near]`.
    """
    degree, edges = len(near), factor[len(scale)]
    for a in range(degree):
        edges[a] = -scale[near[a]]
        for b in range(np.uint64(a), np.uint64(degree)):
            factor[a, b] = scale[node] * inverse[near[a], np.uint64(near[b])]
    spoiled = 0.0 if cholesky(factor, degree) else math.nan
    for a in range(degree):
        solved = edges[a] / factor[a, a]
        for b in range(np.uint64(a + 1), np.uint64(degree)):
            edges[b] -= solved * factor[a, b]
        z, state = next_normal(state)
        edges[a] = solved + z + spoiled
    for a in range(degree - 1, -1, -1):
        total = edges[a]
        for b in range(np.uint64(a + 1), np.uint64(degree)):
            total -= factor[a, b] * edges[b]
        edges[a] = total / factor[a, a]
    return state


@step
def _add_outer(matrix: Floats, p: int, weight: float) -> None:
    """Add `weight` times the outer product of the matrix's last row with itself."""
    per_row = matrix.shape[1] // LANES64
    last = (len(matrix) - 1) * per_row
    for i in range(p):
        entry = broadcast(matrix, last * LANES64 + i)
        for vector in range(per_row):
            # The weight comes last, which keeps the matrix exactly symmetric.
            product = entry * load(matrix, last + vector)
            at = i * per_row + vector
            store(matrix, at, load(matrix, at) + product * weight)


@step
def _to_network(precision: Floats, scales: Floats) -> None:
    for i in range(len(precision)):
        scales[i], precision[i, i] = 1.0 / math.sqrt(precision[i, i]), 0.0
    for i in range(len(precision)):
        for j in range(len(precision)):
            precision[i, j] = 0.0 - precision[i, j] * (scales[i] * scales[j])
