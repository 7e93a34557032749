"""What two graphs on the same nodes have in common, pair by pair or for all pairs at once.

For all pairs, a graph becomes a vector of its entries off the diagonal, row after row. With
`half`, which suits undirected graphs, the vector holds only the entries below the diagonal.
"""

import math

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._bits import count_ones
from netkin.kernels._buffers import new_vectors
from netkin.kernels._jit import kernel, reduction, step
from netkin.kernels._simd import LANES64, load, splat, store
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.graph._packed import Nodes, Rows, arcs_of

type Listed = tuple[Integers, Nodes, Floats]  # See `list_places`.
type Words = NDArray[np.uint64]

WORD_GROUP = 4  # `count_bits` takes this many words at a time.
PRODUCT_TILE = 3 * LANES64  # Graphs.
_TILE, _COUNTS_AT_ONCE = 1024, 4096  # Graphs and pairs that stay in the first-level cache.
_SAFE_SQUARE = 1e100  # Of weights: products of their variances neither overflow nor vanish.

# The rows of `compare_weights`' result.
SHARED, EQUAL, PRODUCTS = range(3)


@kernel
def list_pairs(n_stacks: int, m: int) -> Integers:
    """Two rows: the graphs of each pair `i <= j`, within successive stacks of `m`."""
    pairs, at = np.empty((2, n_stacks * m * (m + 1) // 2), np.int64), 0
    for i in range(n_stacks * m):
        for j in range(i, (i // m + 1) * m):
            pairs[0, at], pairs[1, at] = i, j
            at += 1
    return pairs


@kernel
def place_pairs(n_stacks: int, m: int) -> Integers:
    """For each stack, where `list_pairs` has the pair `i, j` or its mirror image."""
    places, at = np.empty((n_stacks, m, m), np.int64), 0
    for stack in range(n_stacks):
        for i in range(m):
            for j in range(i, m):
                places[stack, i, j] = places[stack, j, i] = at
                at += 1
    return places


@kernel
def count_shared(a: Rows, b: Rows, first: Integers, second: Integers, out: Integers) -> None:
    """The arcs that graph `first[i]` of `a` shares with graph `second[i]` of `b`."""
    n = a[0].shape[1] - 1
    seen_in = np.full(n, -1)
    for pair in range(len(first)):
        a_starts, b_starts, total = a[0][first[pair]], b[0][second[pair]], 0
        for u in range(n):
            row = pair * n + u
            for arc in arcs_of(a_starts, u):
                seen_in[a[1][arc]] = row
            for arc in arcs_of(b_starts, u):
                total += int(seen_in[b[1][arc]] == row)
        out[pair] = total


@kernel
def compare_weights(
    a: Rows,
    b: Rows,
    a_means: Floats,
    b_means: Floats,
    first: Integers,
    second: Integers,
    start: int,
    stop: int,
    out: Floats,
) -> None:
    """Each pair's shared arcs, those of equal weight, and the products of centred entries."""
    n = a[0].shape[1] - 1
    row = np.zeros(n)
    for pair in range(start, stop):
        a_starts, b_starts = a[0][first[pair]], b[0][second[pair]]
        a_mean, b_mean = a_means[first[pair]], b_means[second[pair]]
        shared = equal = 0
        in_b = in_a_only = 0.0
        for u in range(n):
            for arc in arcs_of(a_starts, u):
                row[a[1][arc]] = a[2][arc]
            for arc in arcs_of(b_starts, u):
                weight, row[b[1][arc]] = row[b[1][arc]], 0.0
                shared += int(weight != 0.0)
                equal += int(weight == b[2][arc])
                in_b += (weight - a_mean) * (b[2][arc] - b_mean)
            for arc in arcs_of(a_starts, u):
                weight, row[a[1][arc]] = row[a[1][arc]], 0.0
                in_a_only += (weight - a_mean) * int(weight != 0.0)
        either = a_starts[n] - a_starts[0] + b_starts[n] - b_starts[0] - shared
        out[SHARED, pair], out[EQUAL, pair] = shared, equal
        out[PRODUCTS, pair] = in_b - in_a_only * b_mean + (n * (n - 1) - either) * a_mean * b_mean


@kernel
def fill_means_and_variances(starts: Integers, weights: Floats, out: Floats) -> bool:
    """Two rows, of each graph's entries. Constant entries have a variance of exactly 0.

    Returns whether all weights are of a size that is safe to multiply.
    """
    n, safe = starts.shape[1] - 1, True
    for graph in range(len(starts)):
        own = weights[starts[graph, 0] : starts[graph, n]]
        mean, variance = _mean_and_variance(own, n * (n - 1))
        out[0, graph], out[1, graph] = mean, variance
        safe &= len(own) == 0 or 1.0 / _SAFE_SQUARE < mean * mean + variance < _SAFE_SQUARE
    return safe


@reduction
def _mean_and_variance(weights: Floats, n_entries: int) -> tuple[float, float]:
    total = squares = 0.0
    differing = n_zeros = n_entries - len(weights)
    for k in range(len(weights)):
        total += weights[k]
        differing += weights[k] != weights[0]
    if not differing:
        return weights[0], 0.0
    mean = total / n_entries
    for k in range(len(weights)):
        squares += (weights[k] - mean) ** 2
    return mean, (squares + n_zeros * mean**2) / n_entries


@step
def row_offset(u: int, n: int, half: bool) -> int:
    """Where row `u` starts in a graph's vector."""
    return u * (u - 1) // 2 if half else u * (n - 1)


@kernel
def fill_centred(rows: Rows, means: Floats, half: bool, first: int, last: int, out: Floats) -> None:
    """Rows `first` to `last` of each graph's vector, less its mean."""
    starts, targets, weights = rows
    for graph in range(len(starts)):
        _fill_centred(starts[graph], targets, weights, means[graph], half, first, last, out[graph])


@step
def _fill_centred(
    starts: Integers,
    targets: Nodes,
    weights: Floats,
    mean: float,
    half: bool,
    first: int,
    last: int,
    vector: Floats,
) -> None:
    n = len(starts) - 1
    for u in range(first, last):
        row = vector[row_offset(u, n, half) - row_offset(first, n, half) :][: u if half else n - 1]
        if starts[u + 1] - starts[u] == n - 1:  # A full row needs no look at its targets.
            own = weights[starts[u] :]
            for place in range(len(row)):
                row[place] = own[place] - mean
            continue
        for place in range(len(row)):
            row[place] = -mean
        for arc in arcs_of(starts, u):
            v = targets[arc]
            if half and v > u:
                break
            row[np.uint64(v - int(v > u))] = weights[arc] - mean


@kernel
def fold_sorted(
    offsets: Integers,
    values: Floats,
    means: Floats,
    size: int,
    first: int,
    middle: int,
    out: Floats,
) -> None:
    """Fold each graph's sorted, centred vector in the middle, from the place `first` on.

    `values` holds each graph's weights in rising order. `out[0]` gets the sums of the entries that
    meet, and `out[1]` their differences. The place `middle` stands for all from there inwards.
    """
    for graph in range(len(means)):
        own, mean = values[offsets[graph] : offsets[graph + 1]], means[graph]
        for k in range(out.shape[2]):
            low = high = 0.0
            place, zeros = first + k, size - len(own)
            # An entry is a negative weight, or a positive one pushed up by the zeros, or else 0.
            if place < len(own):
                low, high = min(own[place], 0.0), max(own[len(own) - 1 - place], 0.0)
            if place >= zeros:
                low += max(own[place - zeros], 0.0)
                high += min(own[size - 1 - place], 0.0)
            out[0, graph, k], out[1, graph, k] = (low - mean) + (high - mean), high - low
            if place == middle:
                out[0, graph, k] *= math.sqrt(size / 2 - middle)
                out[1, graph, k] = 0.0


@kernel
def fill_bits(
    starts: Integers, targets: Nodes, half: bool, out: Words, first: int, last: int, stop: Flags
) -> None:
    """Set a bit for each edge of graphs `first` to `last` in `out`, which is `(words, graphs)`."""
    n = starts.shape[1] - 1
    for graph in range(first, last):
        for u in range(n):
            for arc in arcs_of(starts[graph], u):
                v = targets[arc]
                if half and v > u:
                    break
                place = np.uint64(row_offset(u, n, half) + v - int(v > u))
                out[place >> np.uint64(6), graph] |= np.uint64(1) << (place & np.uint64(63))


@kernel
def count_bits(
    a: Words,
    b: Words,
    arcs: tuple[Integers, Integers],
    differing: bool,
    half: bool,
    out: Integers,
    first: int,
    last: int,
    stop: Flags,
) -> None:
    """Fill rows `first` to `last` of the zeros `out` with the arcs shared with each graph of `b`.

    With `differing`, count instead those of the two sides' `arcs` that are not shared.
    """
    n_rows, (a_arcs, b_arcs) = max(4, _COUNTS_AT_ONCE // b.shape[1]), arcs
    for row in range(first, last, n_rows):
        _count_rows(a, b, row, min(row + n_rows, last), out)
        for i in range(row, min(row + n_rows, last)):
            counts, own = out[i], a_arcs[i]
            for j in range(len(counts)):
                shared = counts[j] << half
                counts[j] = own + b_arcs[j] - 2 * shared if differing else shared


@step
def _count_rows(a: Words, b: Words, first: int, last: int, out: Integers) -> None:
    for low in range(0, b.shape[1], _TILE):
        tile = range(np.uint64(low), np.uint64(min(low + _TILE, b.shape[1])))
        for word in range(0, len(a), WORD_GROUP):
            b0, b1, b2, b3 = b[word], b[word + 1], b[word + 2], b[word + 3]
            for i in range(first, last):
                a0, a1, a2, a3 = a[word, i], a[word + 1, i], a[word + 2, i], a[word + 3, i]
                counts = out[i]
                for j in tile:
                    counts[j] += (
                        count_ones(a0 & b0[j])
                        + count_ones(a1 & b1[j])
                        + count_ones(a2 & b2[j])
                        + count_ones(a3 & b3[j])
                    )


@kernel
def list_places(rows: Rows, half: bool) -> Listed:
    """Where each graph's edges start and end, their places in its vector, and their weights."""
    starts, targets, weights = rows
    n, size = starts.shape[1] - 1, len(targets) // (2 if half else 1)
    offsets = np.zeros(len(starts) + 1, np.int64)
    places, values, kept = np.empty(size, np.uint32), np.empty(size), 0
    for graph in range(len(starts)):
        for u in range(n):
            for arc in arcs_of(starts[graph], u):
                v = targets[arc]
                if half and v > u:
                    break
                places[kept], values[kept] = row_offset(u, n, half) + v - int(v > u), weights[arc]
                kept += 1
        offsets[graph + 1] = kept
    return offsets, places, values


@kernel
def multiply_sparse(
    a: Listed, b: Listed, b_means: Floats, size: int, within: bool, tile: int, out: Floats
) -> None:
    """Products of the vectors of `a` with the `tile`-th `PRODUCT_TILE` centred ones of `b`.

    Centred vectors sum to 0, so `a` need not be centred and only its edges count.
    """
    low = tile * PRODUCT_TILE
    width = min(PRODUCT_TILE, len(b_means) - low)
    vectors, sums = new_vectors(3 * size, np.float64), np.zeros(PRODUCT_TILE)
    columns = vectors.reshape((size, PRODUCT_TILE))
    for lane in range(width):
        sums[lane] = -b_means[low + lane]
    for index in range(3 * size):
        store(vectors, index, load(sums, index % 3))
    for lane in range(width):
        for edge in arcs_of(b[0], low + lane):
            columns[b[1][edge], lane] += b[2][edge]
    for i in range(low + width if within else len(out)):
        first = second = third = splat(sums, 0.0)
        for edge in arcs_of(a[0], i):
            at, weight = 3 * int(a[1][edge]), a[2][edge]
            first = first + load(vectors, at) * weight
            second = second + load(vectors, at + 1) * weight
            third = third + load(vectors, at + 2) * weight
        store(sums, 0, first)
        store(sums, 1, second)
        store(sums, 2, third)
        for lane in range(width):
            out[i, low + lane] = sums[lane]
            if within:
                out[low + lane, i] = sums[lane]
