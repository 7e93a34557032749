"""Sums over the triangles at each node of undirected graphs, and coefficients made of them.

Every clustering coefficient is a ratio of two sums over ordered pairs j, h of node i's
neighbours. The closed sum adds `first[ij] * across[jh] * second[ih]`, and the open sum adds
`first[ij] * second[ih]`, for some values on the arcs. Kernels fill a `(graphs, 2, n)` array.
"""

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._bits import count_ones
from netkin.kernels._buffers import fill_zeros, new_vectors
from netkin.kernels._jit import inlined, kernel, step
from netkin.kernels._simd import (
    LANES64,
    VECTOR_BYTES,
    count_lane_ones,
    lane_sum,
    load,
    splat,
    where,
)
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels._unaligned import load_part
from netkin.kernels.graph._packed import Nodes, arcs_of, most_arcs
from netkin.kernels.graph._traversal import Links

type Words = NDArray[np.uint64]

CLOSED, OPEN = range(2)
MEAN, MEAN_OF_DEFINED, POOLED, NODAL, NODAL_OF_DEFINED = range(5)  # The nodal rules come last.

_U = np.uint64
_BITS = 8 * VECTOR_BYTES
_NARROW, _MIDDLING, _WIDE = 2, 4, 16  # Words of a row of bits that are compared at a time.
# Full rows beat lists while they are at most this many vectors for each neighbour of a node.
_BIT_VECTORS_PER_NEIGHBOUR = 0.5
_VALUE_VECTORS_PER_NEIGHBOUR = 1.0
# Up to so many nodes, rows of bits are never much slower than lists.
FEW_NODES = 4 * _BITS


@kernel
def measure_one(starts: Integers, targets: Nodes, weights: Floats, rule: int) -> float:
    """Count and average a stack of one graph, in a single call."""
    sums = np.empty((1, 2, starts.shape[1] - 1))
    count_triangles(starts, targets, weights, sums, 0, 1, np.zeros(1, np.bool_))
    return _average(sums[0, CLOSED], sums[0, OPEN], rule)


@kernel
def count_triangles(
    starts: Integers,
    targets: Nodes,
    weights: Floats,
    sums: Floats,
    begin: int,
    end: int,
    stop: Flags,
) -> None:
    """Fill `sums[begin:end]` where all values are 1, except that `first` may be `weights`.

    Those make it Barrat's coefficient. They need rows of bits, and so are for `FEW_NODES`.
    """
    n = starts.shape[1] - 1
    fewest_arcs = 0.0 if len(weights) else n * -(-n // _BITS) / _BIT_VECTORS_PER_NEIGHBOUR
    width = _NARROW if n <= 64 * _NARROW else _MIDDLING if n <= 64 * _MIDDLING else _WIDE
    bits = np.empty(n * width * (most_arcs(starts[begin:end]) >= fewest_arcs), np.uint64)
    for g in range(begin, end):
        links, closed = (starts[g], targets), sums[g, CLOSED]
        n_arcs = starts[g, n] - starts[g, 0]
        _count_wedges(starts[g], weights, sums[g])
        if n_arcs < fewest_arcs:
            upper = np.empty(n + 1, np.int64), np.empty(n_arcs // 2 + 1, np.uint32)
            _keep_arcs_to_higher_degrees(links, sums[g, OPEN], upper)
            _count_by_lists(upper, np.zeros((2, n), np.int64), closed, stop)
        elif width == _NARROW:  # Each width is a constant in its call, and so is unrolled.
            _count_by_bits(links, weights, bits, _NARROW, closed, stop)
        elif width == _MIDDLING:
            _count_by_bits(links, weights, bits, _MIDDLING, closed, stop)
        else:
            _count_by_bits(links, weights, bits, _WIDE, closed, stop)


@inlined
def _count_wedges(starts: Integers, weights: Floats, sums: Floats) -> None:
    """Fill the open sums, and clear the closed ones."""
    closed, wedges = sums[CLOSED], sums[OPEN]
    for v in range(len(wedges)):
        degree = float(starts[v + 1] - starts[v])
        strength = _strength(starts, v, weights) if len(weights) else degree
        closed[v], wedges[v] = 0.0, strength * max(degree - 1.0, 0.0)


@inlined
def _strength(starts: Integers, v: int, weights: Floats) -> float:
    total = 0.0
    for arc in arcs_of(starts, v):
        total += weights[arc]
    return total


@inlined
def _count_by_bits(
    links: Links, weights: Floats, bits: Words, width: int, closed: Floats, stop: Flags
) -> None:
    """Count the neighbours that each edge's ends share, among `width` words' nodes at a time."""
    starts, targets = links
    for first in range(0, len(closed), 64 * width):
        if stop[0]:
            return
        _mark_neighbours(links, first, width, bits)
        for u in range(len(closed)):
            total = 0.0
            for arc in arcs_of(starts, u):
                v = targets[arc]
                if v > u:
                    break
                on_edge = float(_count_shared(bits, u, v, width))
                if len(weights):
                    on_edge *= weights[arc]
                total += on_edge
                closed[v] += on_edge
            closed[u] += total


@inlined
def _count_shared(bits: Words, u: int, v: int, width: int) -> int:
    if width < _WIDE:  # Adding up a vector's lanes would take longer than counting these words.
        count = 0
        for word in range(_U(width)):
            count += count_ones(bits[_U(u * width) + word] & bits[v * _U(width) + word])
        return count
    counts, parts = splat(bits, 0), _WIDE // LANES64
    for part in range(parts):
        counts = counts + count_lane_ones(
            load(bits, u * parts + part) & load(bits, v * parts + part)
        )
    return int(np.int64(lane_sum(counts)))


@inlined
def _mark_neighbours(links: Links, first: int, width: int, bits: Words) -> None:
    """Give each node `width` words, whose bits tell its neighbours from node `first` on."""
    starts, targets = links
    for at in range(len(bits)):
        bits[at] = 0
    for place in range(min(64 * width, len(starts) - 1 - first)):
        # By columns, as successive updates of one word would wait for each other.
        word, bit = _U(place >> 6), _U(1) << _U(place & 63)
        for arc in arcs_of(starts, first + place):
            bits[targets[arc] * _U(width) + word] |= bit


@step
def _keep_arcs_to_higher_degrees(links: Links, rank: Floats, upper: Links) -> None:
    """Give each edge to its end of lower rank, which leaves even a hub a short list."""
    starts, targets = links
    kept = _U(0)
    for u in range(len(rank)):
        upper[0][u], own = kept, rank[u]
        for arc in arcs_of(starts, u):
            v = upper[1][kept] = targets[arc]
            kept += _U((rank[v] > own) | ((rank[v] == own) & (v > u)))
    upper[0][-1] = kept


@step
def _count_by_lists(upper: Links, scratch: Integers, closed: Floats, stop: Flags) -> None:
    starts, targets = upper
    is_neighbour, counts = scratch[0], scratch[1]
    for u in range(len(closed)):
        if stop[0]:
            return
        for arc in arcs_of(starts, u):
            is_neighbour[targets[arc]] = 1
        at_u = 0
        for arc in arcs_of(starts, u):
            at_v = 0
            for onward in arcs_of(starts, targets[arc]):
                w = targets[onward]
                counts[w] += is_neighbour[w]
                at_v += is_neighbour[w]
            counts[targets[arc]] += at_v
            at_u += at_v
        counts[u] += at_u
        for arc in arcs_of(starts, u):
            is_neighbour[targets[arc]] = 0
    for u in range(len(closed)):
        closed[u] = 2 * counts[u]


@kernel
def sum_triangles(
    starts: Integers,
    targets: Nodes,
    closed_values: tuple[Floats, Floats, Floats],
    open_values: tuple[Floats, Floats],
    alike: bool,
    sums: Floats,
    begin: int,
    end: int,
    stop: Flags,
) -> None:
    """Fill `sums[begin:end]`. `alike` says that `across` and `second` are the same values."""
    n = starts.shape[1] - 1
    width = -(-n // LANES64)
    fewest_arcs = n * width / _VALUE_VECTORS_PER_NEIGHBOUR if alike else np.inf
    matrix = new_vectors(n * width * (most_arcs(starts[begin:end]) >= fewest_arcs), np.float64)
    rows = np.zeros((2, n))
    for g in range(begin, end):
        links = starts[g], targets
        for v in range(n):
            sums[g, CLOSED, v], sums[g, OPEN, v] = 0.0, _open_sum(starts[g], v, open_values)
        if starts[g, n] - starts[g, 0] >= fewest_arcs:
            full = matrix.reshape((n, width * LANES64))
            _sum_by_rows(links, closed_values, full, sums[g, CLOSED], stop)
        else:
            _sum_by_lists(links, closed_values, alike, rows, sums[g, CLOSED], stop)


@inlined
def _open_sum(starts: Integers, v: int, values: tuple[Floats, Floats]) -> float:
    """Each arc against those before it; the square of a sum less the squares would cancel."""
    total = firsts = seconds = 0.0
    for arc in arcs_of(starts, v):
        total += values[0][arc] * seconds + values[1][arc] * firsts
        firsts, seconds = firsts + values[0][arc], seconds + values[1][arc]
    return total


@step
def _sum_by_rows(
    links: Links, values: tuple[Floats, Floats, Floats], full: Floats, closed: Floats, stop: Flags
) -> None:
    starts, targets = links
    first, across, _ = values
    fill_zeros(full)
    for u in range(len(closed)):
        if stop[0]:
            return
        for arc in arcs_of(starts, u):
            full[u, targets[arc]] = across[arc]
        for arc in arcs_of(starts, u):
            v = targets[arc]
            if v > u:
                break
            shared = splat(full, 0.0)
            for part in range(full.shape[1] // LANES64):
                shared = shared + load(full[u], part) * load(full[v], part)
            on_edge = first[arc] * lane_sum(shared)
            closed[u] += on_edge
            closed[v] += on_edge


@step
def _sum_by_lists(
    links: Links,
    values: tuple[Floats, Floats, Floats],
    alike: bool,
    rows: Floats,
    closed: Floats,
    stop: Flags,
) -> None:
    """For each edge, spread out the longer of its ends' rows and run through the shorter."""
    starts, targets = links
    first, across, second = values
    for u in range(len(closed)):
        if stop[0]:
            return
        for arc in arcs_of(starts, u):
            rows[0, targets[arc]], rows[1, targets[arc]] = second[arc], across[arc]
        for arc in arcs_of(starts, u):
            v = int(np.int64(targets[arc]))
            if (starts[v + 1] - starts[v], v) < (starts[u + 1] - starts[u], u):
                at_u = _dot(links, v, across, rows[0])
                closed[u] += first[arc] * at_u
                closed[v] += first[arc] * (at_u if alike else _dot(links, v, second, rows[1]))
        for arc in arcs_of(starts, u):
            rows[0, targets[arc]] = rows[1, targets[arc]] = 0.0


@inlined
def _dot(links: Links, v: int, values: Floats, row: Floats) -> float:
    total = 0.0
    for arc in arcs_of(links[0], v):
        total += values[arc] * row[links[1][arc]]
    return total


@kernel
def summarize_triangles(sums: Floats, rule: int, values: Floats) -> None:
    """Fill a flat array with each graph's coefficient, or each node's."""
    count, n = len(sums), sums.shape[2]
    nodal = rule >= NODAL
    for g in range(count):
        closed, wedges = sums[g, CLOSED], sums[g, OPEN]
        if nodal:
            undefined = 0.0 if rule == NODAL else np.nan
            for v in range(n):
                values[g * n + v] = closed[v] / wedges[v] if wedges[v] else undefined
        else:
            values[g] = _average(closed, wedges, rule)


@step
def _average(closed: Floats, wedges: Floats, rule: int) -> float:
    """Not a `reduction`, whose last digit would depend on the kernel that it is compiled into."""
    n = len(closed)
    zeros = all_closed = all_wedges = ratios = counts = splat(closed, 0.0)
    for v in range(0, n, LANES64):
        top, bottom = load_part(closed, v, n - v, zeros), load_part(wedges, v, n - v, zeros)
        all_closed, all_wedges = all_closed + top, all_wedges + bottom
        ratios = ratios + top / where(bottom > 0.0, bottom, 1.0)
        counts = where(bottom > 0.0, counts + 1.0, counts)
    defined = lane_sum(counts)
    if rule == POOLED:
        return float(lane_sum(all_closed) / lane_sum(all_wedges)) if defined else 0.0
    if rule == MEAN:
        return float(lane_sum(ratios) / n)
    return float(lane_sum(ratios) / defined) if defined else np.nan
