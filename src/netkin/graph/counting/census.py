"""The dyad and triad census."""

import math
from typing import Any

import numpy as np

from netkin._core.parallel import run_chunks
from netkin.graph.counting.parts import count_in_parts, mean_degree
from netkin.graph.counting.subgraph_classes import triads
from netkin.graph.packed import as_graph
from netkin.kernels._types import Flags, Integers
from netkin.kernels.graph import _census
from netkin.kernels.graph._triads import TRIAD_NAMES

__all__ = ["DYAD_NAMES", "TRIAD_NAMES", "dyad_census", "triad_census"]

DYAD_NAMES = ("mutual", "asymmetric", "null")


def dyad_census(g: Any, *, directed: bool | None = None, workers: int | None = None) -> Integers:
    """The numbers of mutual, asymmetric and null dyads: pairs of nodes with two, one or no arcs.

    Weights are ignored, and an undirected edge is a mutual dyad.

    Parameters
    ----------
    g, directed
        A graph or a stack, as `Graph` takes them.
    workers
        Threads to use; by default, one per available CPU.

    Returns
    -------
    numpy.ndarray
        `(..., 3)` whole numbers.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.dyad_census([[0, 1, 0], [1, 0, 1], [0, 0, 0]])
    array([1, 1, 1])
    """
    graph = as_graph(g, "g", directed)
    arcs = graph.arc_counts
    mutual = arcs // 2

    def task(start: int, stop: int, flag: Flags) -> None:
        if graph.directed:
            _census.count_mutual(graph.starts[start:stop], graph.targets, mutual[start:stop])

    seconds = 3e-9 * graph.n_nodes * (1 + mean_degree(graph))
    run_chunks(task, graph.n_graphs, seconds_each=seconds, workers=workers)
    out = np.empty((graph.n_graphs, 3), np.int64)
    out[:, 0], out[:, 1] = mutual, arcs - 2 * mutual
    out[:, 2] = math.comb(graph.n_nodes, 2) - arcs + mutual
    return out.reshape(*graph.stack_shape, 3)


def triad_census(
    g: Any, *, directed: bool | None = None, workers: int | None = None, progress: bool = False
) -> Integers:
    """The number of triples of nodes in each of Davis and Leinhardt's 16 classes.

    The order is 003, 012, 102, 021D, 021U, 021C, 111D, 111U, 030T, 030C, 201, 120D, 120U, 120C,
    210, 300, as in `TRIAD_NAMES`. The digits count mutual, asymmetric and null dyads. Weights are
    ignored, and an undirected edge is a mutual dyad.

    Parameters
    ----------
    g, directed
        A graph or a stack, as `Graph` takes them.
    workers
        Threads to use; by default, one per available CPU.
    progress
        Show a progress bar.

    Returns
    -------
    numpy.ndarray
        `(..., 16)` whole numbers.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.triad_census([[0, 1, 0], [0, 0, 1], [1, 0, 0]])  # One 030C.
    array([0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0])
    """
    graph = as_graph(g, "g", directed)
    seconds = 5e-10 * graph.n_nodes * mean_degree(graph) ** 2
    copies = count_in_parts(_census.count_triads, graph, 16, seconds, workers, progress)
    copies[:, 0] = math.comb(graph.n_nodes, 3)
    return (copies @ triads().to_induced).reshape(*graph.stack_shape, 16)
