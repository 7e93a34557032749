"""The search, clustering and rewiring kernels on binary graphs, for users' own compiled code."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import kernel
from netkin.kernels._types import Floats, Integers
from netkin.kernels.graph import _packed
from netkin.kernels.graph._breadth_first import sum_distances
from netkin.kernels.graph._packed import Nodes
from netkin.kernels.graph._path_sums import REACHABLE, summarize_paths
from netkin.kernels.graph._rewiring import SUCCESSES, draw_rewired
from netkin.kernels.graph._triangles import MEAN, count_triangles, summarize_triangles


class Graphs(NamedTuple):
    """A packed stack of binary graphs: these three attributes of a `netkin.graph.Graph`."""

    starts: Integers
    targets: Nodes
    directed: bool


@kernel
def pack_graphs(adjacency: NDArray[Any]) -> Graphs:
    """Pack the non-zero entries off the diagonals of an `(m, n, n)` stack."""
    count, n, columns = adjacency.shape
    if n != columns or n < 2:
        raise ValueError("adjacency must be an (m, n, n) stack with at least 2 nodes.")
    entries = adjacency.ravel()
    places = np.nonzero(entries)[0]
    values = np.empty(len(places))
    for k, place in enumerate(places):
        values[k] = 1.0 if np.isfinite(entries[place]) else np.nan
    starts, targets = np.empty((count, n + 1), np.int64), np.empty(len(places), np.uint32)
    kept, bad, _ = _packed.pack_entries(places, values, starts, targets, values)
    if bad >= 0:
        raise ValueError("adjacency has NaN or an infinity off the diagonal.")
    directed = False
    for found in _packed.inspect_symmetry(starts, targets, values):
        directed |= found[_packed.ASYMMETRY] > 0.0
    return Graphs(starts, targets[:kept], directed)


@kernel
def path_length(graphs: Graphs) -> Floats:
    """Each graph's mean distance over the pairs that have a path; NaN if there is none."""
    starts, targets, directed = graphs
    values = np.empty(len(starts))
    summarize_paths(sum_distances(starts, targets, directed), 1, REACHABLE, values)
    return values


@kernel
def clustering(graphs: Graphs) -> Floats:
    """Each undirected graph's mean clustering coefficient."""
    starts, targets, directed = graphs
    if directed:
        raise ValueError("This kernel is for undirected graphs. Use netkin.graph.clustering.")
    count = len(starts)
    sums, values = np.empty((count, 2, starts.shape[1] - 1)), np.empty(count)
    count_triangles(starts, targets, np.empty(0), sums, 0, count, np.zeros(1, np.bool_))
    summarize_triangles(sums, MEAN, values)
    return values


@kernel
def rewire(graphs: Graphs, seed: int, trials_per_edge: float = 10.0) -> tuple[Graphs, Integers]:
    """One degree-preserving surrogate of each graph, and the swaps that were made in it."""
    starts, targets, directed = graphs
    if not 0.0 <= trials_per_edge <= 1e9:
        raise ValueError("trials_per_edge must be from 0 to 1e9.")
    key = np.empty(4, np.uint64)
    for word in range(4):  # Far apart, or one seed's streams would share words with the next's.
        key[word] = np.uint64(4 * seed + word) * np.uint64(0xD1342543DE82EF95)
    count, none, stop = len(starts), np.empty(0, np.int64), np.zeros(1, np.bool_)
    rules, record = (directed, False, False, False), np.empty((count, 3), np.int64)
    inputs = starts, targets, np.empty(0), rules, none, none, float(trials_per_edge), key
    rows = draw_rewired(*inputs, 1, record, 0, count, stop)
    return Graphs(rows[0], rows[1], directed), record[:, SUCCESSES].copy()
