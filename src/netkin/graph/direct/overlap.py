"""What pairs of graphs have in common, each by the cheapest route.

Pair by pair, the work follows the edges. When every graph meets many others and the graphs are
not very sparse, it pays to lay each out once: as bits, or with weights for a matrix product.
"""

import itertools
import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin._core.parallel import count_workers, run_chunks
from netkin.graph.direct.pairs import Pairs
from netkin.graph.packed import Graph
from netkin.kernels._panels import PANEL_PAIR
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.graph import _overlap
from netkin.kernels.graph._overlap import PRODUCT_TILE, WORD_GROUP, Words, row_offset
from netkin.kernels.graph._packed import Rows, weight_ranges
from netkin.networks.pairwise import dot_products

type Centred = tuple[Rows, Floats]  # A stack, and the mean to take off each graph.

_FEWEST_PARTNERS = 4
_SPARSEST_BITS, _SPARSEST_VECTORS = 0.002, 0.02  # Densities.
# Up to here, skipping the zeros is quicker. It needs a tile of whole vectors in the cache.
_DENSEST_SKIPPED, _LONGEST_SKIPPED = 0.3, 2**16
_BLOCK_ENTRIES = 2**23  # 64 MiB.


class Moments(NamedTuple):
    """The covariance and variances of weights, divided by any `scales` first. They broadcast."""

    covariance: Floats
    a_variance: Floats
    b_variance: Floats
    scales: tuple[Floats, ...] = ()


def shared_arcs(pairs: Pairs, workers: int | None) -> Integers:
    """How many entries are edges in both graphs."""
    a, b = pairs.a, pairs.b
    if _suits_bits(pairs):
        return _count_bits(pairs, False, workers)
    first, second = pairs.listed()
    out = np.empty(len(first), np.int64)

    def task(start: int, stop: int, flag: Flags) -> None:
        part = slice(start, stop)
        _overlap.count_shared(a.rows, b.rows, first[part], second[part], out[part])

    run_chunks(task, len(out), seconds_each=_seconds_a_pair(pairs), workers=workers)
    return pairs.spread(out)


def differing_entries(pairs: Pairs, workers: int | None) -> Integers:
    """How many entries are edges in only one graph, or have unequal weights."""
    if pairs.weighted:
        a, b = ((_weighted_rows(side), np.zeros(side.n_graphs)) for side in (pairs.a, pairs.b))
        found = _compare_weights(pairs, a, b, workers)
        out = pairs.spread((found[_overlap.SHARED] + found[_overlap.EQUAL]).astype(np.int64))
    elif _suits_bits(pairs):
        return _count_bits(pairs, True, workers)
    else:
        out = shared_arcs(pairs, workers)
        out *= 2
    np.subtract(pairs.a.arc_counts[pairs.first], out, out=out)
    out += pairs.b.arc_counts[pairs.second]
    return out


def binary_moments(pairs: Pairs, shared: Integers) -> Moments:
    """The moments of binary graphs that have this many arcs in common."""
    size = float(pairs.n_entries)
    a, b = pairs.a.arc_counts[pairs.first] * 1.0, pairs.b.arc_counts[pairs.second] * 1.0
    covariance: Floats = np.multiply(shared, size, dtype=np.float64)
    covariance -= a * b
    covariance /= size**2
    return Moments(covariance, a * (size - a) / size**2, b * (size - b) / size**2)


def moments(pairs: Pairs, workers: int | None) -> Moments:
    """The second moments of the graphs' entries."""
    if not pairs.weighted:
        return binary_moments(pairs, shared_arcs(pairs, workers))
    a, b, rest = _centred(pairs)
    return Moments(_products(pairs, a, b, workers), *rest)


def extreme_moments(pairs: Pairs, workers: int | None) -> Moments:
    """The moments with both graphs' entries sorted oppositely, and alike, on a first axis."""
    count_workers(workers)
    if pairs.weighted:
        a, b, rest = _centred(pairs)
        sums, differences = _folded_products(pairs, a, b, workers)
        return Moments(np.array([sums - differences, sums + differences]), *rest)
    one, other = pairs.a.arc_counts[pairs.first], pairs.b.arc_counts[pairs.second]
    fewest = np.maximum(one + other - pairs.n_entries, 0)
    return binary_moments(pairs, np.array([fewest, np.minimum(one, other)]))


def _centred(pairs: Pairs) -> tuple[Centred, Centred, tuple[Floats, Floats, tuple[Floats, ...]]]:
    """Both sides, and their `Moments` after the covariance."""
    a, a_variance, a_scale = own = _scaled(pairs.a)
    b, b_variance, b_scale = own if pairs.b is pairs.a else _scaled(pairs.b)
    sides = (a_scale, pairs.first), (b_scale, pairs.second)
    scales = tuple(scale[indices] for scale, indices in sides if scale is not None)
    return a, b, (a_variance[pairs.first], b_variance[pairs.second], scales)


def _products(pairs: Pairs, a: Centred, b: Centred, workers: int | None) -> Floats:
    """Means of products of centred entries."""
    if not _suits_panels(pairs) or _density(pairs) < _SPARSEST_VECTORS:
        sums = _compare_weights(pairs, a, b, workers)[_overlap.PRODUCTS]
        return pairs.spread(sums / pairs.n_entries)
    n, half = pairs.a.n_nodes, pairs.undirected
    size, count = row_offset(n, n, half), count_workers(workers)
    # Not centring a dense graph would lose digits, so every graph has to be sparse.
    if size <= _LONGEST_SKIPPED and pairs.a.arc_counts.max() <= _DENSEST_SKIPPED * pairs.n_entries:
        table = _sparse_products(a, b, half, size, count)
    else:
        table = _dense_products(a, b, half, count)
    table /= size
    return _pick(pairs, table)


def _is_table(pairs: Pairs) -> bool:
    """Whether there are several pairs, in which every graph of `a` meets every one of `b`."""
    return _FEWEST_PARTNERS <= math.prod(pairs.shape) == pairs.a.n_graphs * pairs.b.n_graphs


def _suits_bits(pairs: Pairs) -> bool:
    return _is_table(pairs) and _density(pairs) >= _SPARSEST_BITS


def _suits_panels(pairs: Pairs) -> bool:
    """Whether this is a table with enough graphs on both sides to pay for a matrix product."""
    return _is_table(pairs) and min(pairs.a.n_graphs, pairs.b.n_graphs) >= _FEWEST_PARTNERS


def _density(pairs: Pairs) -> float:
    a, b = pairs.a, pairs.b
    return (len(a.targets) + len(b.targets)) / ((a.n_graphs + b.n_graphs) * pairs.n_entries)


def _pick(pairs: Pairs, table: NDArray[Any]) -> NDArray[Any]:
    """From each graph of `a` against each of `b`, to the result's shape."""
    if table.shape == pairs.shape and pairs.first.shape == (len(table), 1):
        return table
    return np.asarray(table[pairs.first, pairs.second])


def _seconds_a_pair(pairs: Pairs) -> float:
    return _seconds_a_graph(pairs.a) + _seconds_a_graph(pairs.b)


def _seconds_a_graph(graph: Graph) -> float:
    return 5e-9 + 1e-9 * (len(graph.targets) / max(graph.n_graphs, 1) + 2.5 * graph.n_nodes)


def _count_bits(pairs: Pairs, differing: bool, workers: int | None) -> Integers:
    a, b, half = pairs.a, pairs.b, pairs.undirected
    n_words = WORD_GROUP * -(-row_offset(a.n_nodes, a.n_nodes, half) // (64 * WORD_GROUP))

    def as_bits(graph: Graph) -> Words:
        bits = np.zeros((n_words, graph.n_graphs), np.uint64)
        fill = partial(_overlap.fill_bits, graph.starts, graph.targets, half, bits)
        seconds = _seconds_a_graph(graph)
        run_chunks(fill, graph.n_graphs, seconds_each=seconds, workers=workers, multiple=8)
        return bits

    a_bits = as_bits(a)
    b_bits = a_bits if b is a else as_bits(b)
    out = np.zeros((a.n_graphs, b.n_graphs), np.int64)
    arcs = a.arc_counts, b.arc_counts
    task = partial(_overlap.count_bits, a_bits, b_bits, arcs, differing, half, out)
    seconds = 1e-10 * n_words * (b.n_graphs + 16)
    run_chunks(task, a.n_graphs, seconds_each=seconds, workers=workers, multiple=4)
    return _pick(pairs, out)


def _weighted_rows(graph: Graph) -> Rows:
    weights = graph.weights if graph.weighted else np.ones(len(graph.targets))
    return graph.starts, graph.targets, weights


def _scaled(graph: Graph) -> tuple[Centred, Floats, Floats | None]:
    """A stack whose weights are safe to multiply, its variances, and the scales if it took any."""
    starts, targets, weights = _weighted_rows(graph)
    summary, scales = np.empty((2, len(starts))), None
    if not _overlap.fill_means_and_variances(starts, weights, summary):
        scales = np.abs(weight_ranges(starts, weights)).max(axis=0)
        weights = weights / scales.repeat(graph.arc_counts)
        _overlap.fill_means_and_variances(starts, weights, summary)
    return ((starts, targets, weights), summary[0]), summary[1], scales


def _compare_weights(pairs: Pairs, a: Centred, b: Centred, workers: int | None) -> Floats:
    first, second = pairs.listed()
    out = np.empty((3, len(first)))

    def task(start: int, stop: int, flag: Flags) -> None:
        _overlap.compare_weights(a[0], b[0], a[1], b[1], first, second, start, stop, out)

    run_chunks(task, len(first), seconds_each=2 * _seconds_a_pair(pairs), workers=workers)
    return out


def _sparse_products(a: Centred, b: Centred, half: bool, size: int, workers: int) -> Floats:
    within, out = b[0] is a[0], np.empty((len(a[1]), len(b[1])))
    left = _overlap.list_places(a[0], half)
    right = left if within else _overlap.list_places(b[0], half)

    def task(start: int, stop: int, flag: Flags) -> None:
        for tile in range(start, stop):
            _overlap.multiply_sparse(left, right, b[1], size, within, tile, out)

    seconds = 1e-9 * (len(left[1]) + 5 * size)
    run_chunks(task, -(-len(b[1]) // PRODUCT_TILE), seconds_each=seconds, workers=workers)
    return out


def _dense_products(a: Centred, b: Centred, half: bool, workers: int) -> Floats:
    """A block of nodes at a time."""
    n = a[0][0].shape[1] - 1
    step = max(1, _BLOCK_ENTRIES // (n * max(len(a[1]), len(b[1]), PANEL_PAIR)))

    def block(side: Centred, first: int) -> Floats:
        last = min(first + step, n)
        out = np.empty((len(side[1]), row_offset(last, n, half) - row_offset(first, n, half)))
        _overlap.fill_centred(*side, half, first, last, out)
        return out

    def product(first: int) -> Floats:
        left = block(a, first)
        return dot_products(left, left if b[0] is a[0] else block(b, first), workers)

    start = int(half)  # Node 0 has no entry below the diagonal.
    total = product(start)
    for first in range(start + step, n, step):
        total += product(first)
    return total


def _folded_products(pairs: Pairs, a: Centred, b: Centred, workers: int | None) -> Floats:
    """Mean products of the two parts of `fold_sorted`, each counted half.

    Reversing a vector keeps its sums and negates its differences, so these give both extremes.
    """
    n, half, is_table = pairs.a.n_nodes, pairs.undirected, _suits_panels(pairs)
    size, ours = row_offset(n, n, half), _sorted_weights(a[0], half)
    theirs = ours if b[0] is a[0] else _sorted_weights(b[0], half)
    # From here inwards, a graph's entries are all equal.
    middle = min(size // 2, max(ours.longest, theirs.longest))
    step = 1 + _BLOCK_ENTRIES // (
        1 + 2 * (len(a[1]) + len(b[1]) if is_table else math.prod(pairs.shape))
    )

    def block(weights: _Sorted, means: Floats, first: int) -> Floats:
        out = np.empty((2, len(means), min(step, middle + 1 - first)))
        _overlap.fold_sorted(weights.offsets, weights.values, means, size, first, middle, out)
        return out

    def product(first: int) -> Any:
        left = block(ours, a[1], first)
        right = left if theirs is ours else block(theirs, b[1], first)
        if not is_table:
            ones, others = left.take(pairs.first, axis=1), right.take(pairs.second, axis=1)
            return np.vecdot(ones, others)
        tables = (
            dot_products(x, x if right is left else y, workers)
            for x, y in zip(left, right, strict=True)
        )
        return np.array([_pick(pairs, table) for table in tables])

    total: Floats = product(0)
    for first in range(step, middle + 1, step):
        total += product(first)
    total /= 2 * size
    return total


class _Sorted(NamedTuple):
    """Each graph's weights in rising order."""

    offsets: Integers
    values: Floats
    longest: int


def _sorted_weights(rows: Rows, half: bool) -> _Sorted:
    offsets, _, weights = _overlap.list_places(rows, half)
    longest = 0
    for start, stop in itertools.pairwise(offsets.tolist()):
        weights[start:stop].sort()
        longest = max(longest, stop - start)
    return _Sorted(offsets, weights, longest)
