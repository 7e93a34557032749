"""Counts of motifs, stars and cycles."""

import functools
from typing import Any

import numpy as np

from netkin._core.limits import check_limit
from netkin._core.options import as_choice, as_count
from netkin.graph.counting.census import dyad_census, triad_census
from netkin.graph.counting.parts import count_in_parts, mean_degree
from netkin.graph.counting.subgraph_classes import (
    adjacency_of,
    connected_classes,
    sparse_tables,
    triads,
)
from netkin.graph.measures.degree import count_edges
from netkin.graph.packed import Graph, as_graph
from netkin.kernels._types import Integers
from netkin.kernels.graph._cycles import count_cycles
from netkin.kernels.graph._degrees import count_stars
from netkin.kernels.graph._tetrads import count_tetrads

KINDS = ("structural", "functional")
MAX_COUNT = 9 * 10**18  # Just within 64 bits.
MAX_CYCLE_LENGTH = 12
MAX_CYCLE_STEPS = 10**13  # Hours of work.

_NEVER_OVERFLOWS = 20_000  # Nodes: a count of 4-node motifs is below their number to the fourth.


def motifs(
    g: Any,
    *,
    size: int = 3,
    kind: str = "structural",
    directed: bool | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Integers:
    """Counts of Sporns and Kötter's motifs, in the Brain Connectivity Toolbox's class order.

    A structural motif is a weakly connected induced subgraph. A functional motif is any subset
    of a structural motif's arcs that still connects all of its nodes. Weights are ignored, and
    an undirected edge is two arcs. `motif_classes` shows the classes.

    Parameters
    ----------
    g, directed
        A graph or a stack, as `Graph` takes them.
    size
        Nodes in a motif: 3 or 4.
    kind
        "structural" or "functional".
    workers
        Threads to use; by default, one per available CPU.
    progress
        Show a progress bar.

    Returns
    -------
    numpy.ndarray
        `(..., 13)` or `(..., 199)` whole numbers. The toolbox's class 1 is at index 0.

    Examples
    --------
    >>> from netkin import graph
    >>> ring = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    >>> graph.motifs(ring)
    array([0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0])
    >>> graph.motifs(ring, kind="functional")
    array([0, 3, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0])
    """
    classes = connected_classes(_as_size(size))
    functional = as_choice("kind", kind, KINDS) == "functional"
    graph, width = as_graph(g, "g", directed), len(classes.codes)
    if size == 3:
        census = triad_census(graph, workers=workers, progress=progress)
        counts = census[..., triads().of_code[classes.codes]]
        return counts @ classes.contained if functional else counts
    _check_tetrads_fit(graph)
    n, degree = graph.n_nodes, mean_degree(graph)
    seconds = n * degree * (6e-8 + 8e-9 * degree + 1e-10 * degree**3 / n)
    count = functools.partial(count_tetrads, classes.of_code)
    to_induced, contained = sparse_tables(size)
    counts = to_induced @ count_in_parts(count, graph, width, seconds, workers, progress).T
    counts = contained @ counts if functional else counts
    return np.ascontiguousarray(counts.T).reshape(*graph.stack_shape, width)


def motif_classes(size: int = 3) -> Integers:
    """An adjacency matrix for each class that `motifs` counts: `(13, 3, 3)` or `(199, 4, 4)`.

    Examples
    --------
    >>> motif_classes(3)[8]
    array([[0, 1, 1],
           [1, 0, 0],
           [1, 0, 0]])
    """
    return adjacency_of(connected_classes(_as_size(size)).codes, size)


def _as_size(size: object) -> int:
    nodes = as_count("size", size, 0)
    if nodes not in (3, 4):
        raise ValueError(f"size must be 3 or 4, not {size}. For pairs of nodes, use dyad_census.")
    return nodes


def _check_tetrads_fit(graph: Graph) -> None:
    if graph.n_nodes > _NEVER_OVERFLOWS:
        # Each copy of a class spans a star or a path, which bounds their number.
        degrees = count_edges(graph, "all")
        bound = 4 * (degrees.astype(np.float64) ** 3).sum(axis=1).max(initial=0)
        what = "With such hubs, a count of 4-node motifs could reach {}"
        check_limit(what, int(bound), MAX_COUNT, "Use size=3, or leave the hubs out.")


def stars(g: Any, k: int = 2, *, mode: str | None = None, directed: bool | None = None) -> Any:
    """The number of k-stars: the sum over nodes of (degree choose k). Weights are ignored.

    Parameters
    ----------
    g, directed
        A graph or a stack, as `Graph` takes them.
    k
        Edges in a star.
    mode
        "out" or "in": whether the arcs leave or reach the centre. Directed graphs need it.

    Returns
    -------
    int or numpy.ndarray
        One count for each graph.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.stars([[0, 1, 1, 1], [1, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0]], 2)
    3
    """
    graph, k = as_graph(g, "g", directed), as_count("k", k, 1)
    if mode is None and graph.directed:
        raise ValueError('g is directed, so say which stars to count: mode="out" or mode="in".')
    degrees = count_edges(graph, "out" if mode is None else as_choice("mode", mode, ("out", "in")))
    counts = np.empty(len(degrees), np.int64)
    too_many = count_stars(degrees, min(k, graph.n_nodes), MAX_COUNT, counts)
    if too_many >= 0:
        raise ValueError(
            f"{graph.label(too_many)} has more {k}-stars than the limit of "
            f"{MAX_COUNT:.0e}. Use a smaller k."
        )
    return graph.shaped(counts)


def cycles(
    g: Any,
    k: int = 3,
    *,
    directed: bool | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """The number of simple cycles of k nodes, each counted once. Weights are ignored.

    Cycles may have chords. In a directed graph they follow the arcs, so a triangle of mutual
    dyads holds two 3-cycles, and a mutual dyad is a 2-cycle.

    Parameters
    ----------
    g, directed
        A graph or a stack, as `Graph` takes them.
    k
        The length, up to 12. Each further node multiplies the time by about the mean degree.
    workers
        Threads to use; by default, one per available CPU.
    progress
        Show a progress bar.

    Returns
    -------
    int or numpy.ndarray
        One count for each graph.

    Examples
    --------
    >>> import numpy as np
    >>> from netkin import graph
    >>> graph.cycles(np.ones((4, 4)), 3), graph.cycles(np.ones((4, 4)), 4)
    (4, 3)
    """
    graph = as_graph(g, "g", directed)
    k = as_count("k", k, 2 if graph.directed else 3, MAX_CYCLE_LENGTH)
    if k == 2:
        return graph.shaped(dyad_census(graph, workers=workers).reshape(-1, 3)[:, 0])
    degree = mean_degree(graph)
    steps = graph.n_nodes * (degree**2 + degree ** (k - 2) / (k - 2))
    what = f"Cycles of {k} nodes would take about {{}} steps a graph"
    check_limit(what, int(steps), MAX_CYCLE_STEPS, "Use a smaller k, or a sparser graph.")
    count = functools.partial(count_cycles, k)
    found = count_in_parts(count, graph, 1, 2e-9 * steps, workers, progress)[:, 0]
    return graph.shaped(found if graph.directed else found // 2)
