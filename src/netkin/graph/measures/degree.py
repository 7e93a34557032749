"""Measures that need only each node's own edges."""

from typing import Any

import numpy as np

from netkin._core.options import as_choice, as_flag, as_number
from netkin.graph.packed import NO_WEIGHTS, Graph, as_graph
from netkin.kernels._types import Floats, Integers
from netkin.kernels.graph._degrees import add_arcs, count_arcs, longest_row

_MODES = ("all", "in", "out")
_WHOLE = np.dtype(np.int64)


def degrees(g: Any, *, mode: str = "all", directed: bool | None = None) -> Any:
    """Each node's number of edges, whatever their weights.

    Parameters
    ----------
    g, directed
        A graph or a stack; see `Graph`.
    mode
        For a directed graph: the arcs "in", the arcs "out", or "all", their sum.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.degrees([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    array([1, 2, 1])
    """
    graph = as_graph(g, "g", directed)
    shape = graph.shape[:-1] if graph.stack_shape else graph.n_nodes
    if mode != "all":
        as_choice("mode", mode, _MODES)
    if graph.directed and mode != "out":
        return _add_up(graph, mode, NO_WEIGHTS).astype(_WHOLE).reshape(shape)
    counts = np.empty(shape, _WHOLE)
    count_arcs(graph.starts, counts)
    return counts


def strengths(g: Any, *, mode: str = "all", directed: bool | None = None) -> Any:
    """Each node's sum of weights, with their signs. The options are those of `degrees`."""
    graph = as_graph(g, "g", directed)
    return graph.shaped(_add_up(graph, mode, graph.weights))


def degree_distribution(g: Any, *, mode: str = "all", directed: bool | None = None) -> Any:
    """The share of nodes of degree 0, 1 and so on, up to the largest in the stack.

    The options are those of `degrees`.
    """
    graph = as_graph(g, "g", directed)
    counts = count_edges(graph, mode)
    if not graph.stack_shape:
        return np.bincount(counts[0]) / graph.n_nodes
    width = counts.max(initial=0) + 1
    cells = counts + width * np.arange(len(counts))[:, None]
    histograms = np.bincount(cells.ravel(), minlength=width * len(counts))
    return graph.shaped(histograms.reshape(-1, width) / graph.n_nodes)


def max_degree(g: Any, *, mode: str = "all", directed: bool | None = None) -> Any:
    """The largest degree. The options are those of `degrees`."""
    graph = as_graph(g, "g", directed)
    if graph.stack_shape or graph.directed or mode != "all":
        return graph.shaped(count_edges(graph, mode).max(axis=1))
    return longest_row(graph.starts)


def density(g: Any, *, directed: bool | None = None) -> Any:
    """The share of possible edges that are present."""
    graph = as_graph(g, "g", directed)
    arcs = graph.shaped(graph.arc_counts) if graph.stack_shape else len(graph.targets)
    return arcs / (graph.n_nodes * (graph.n_nodes - 1))


def hubs(
    g: Any,
    *,
    sd: float = 0.0,
    nodal: bool = False,
    mode: str = "all",
    directed: bool | None = None,
) -> Any:
    """The number of hubs: nodes whose degree is above the mean.

    Parameters
    ----------
    sd
        By how many standard deviations (with divisor n - 1) it must be above; 1 is common too.
    nodal
        Say for each node whether it is a hub.
    g, mode, directed
        As for `degrees`.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.hubs([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    1
    """
    graph = as_graph(g, "g", directed)
    counts = count_edges(graph, mode)
    bar = counts.sum(axis=1, keepdims=True) / graph.n_nodes
    if as_number("sd", sd, 0.0, 100.0):
        bar += sd * counts.std(axis=1, ddof=1, keepdims=True)
    is_hub = counts > bar
    return graph.shaped(is_hub if as_flag("nodal", nodal) else is_hub.sum(axis=1))


def count_edges(graph: Graph, mode: str) -> Integers:
    """Degrees, with one row for each graph."""
    counts: Integers = degrees(graph, mode=mode).reshape(-1, graph.n_nodes)
    return counts


def _add_up(graph: Graph, mode: str, weights: Floats) -> Floats:
    incoming = as_choice("mode", mode, _MODES) != "out" and graph.directed
    outgoing = mode != "in" or not graph.directed
    totals = np.zeros((graph.n_graphs, graph.n_nodes))
    add_arcs(graph.starts, graph.targets, weights, outgoing, incoming, totals)
    return totals
