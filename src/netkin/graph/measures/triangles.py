"""Clustering coefficients."""

from functools import partial
from typing import Any

import numpy as np

from netkin._core.errors import warn
from netkin._core.options import as_choice, as_flag
from netkin._core.parallel import runs_inline
from netkin.graph.packed import NO_WEIGHTS, Graph, as_graph
from netkin.graph.searches import run_graphs
from netkin.graph.weights import check_positive, relative_weights, uses_weights
from netkin.kernels._types import Floats
from netkin.kernels.graph import _triangles

METHODS = ("onnela", "barrat", "zhang", "neighbors")


def clustering(
    g: Any,
    *,
    method: str = "onnela",
    low_degree: str = "zero",
    weighted: bool = True,
    nodal: bool = False,
    directed: bool | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """The clustering coefficient C: the mean over nodes of the share of linked neighbours.

    Directed graphs get Fagiolo's form, which counts triangles of every orientation.

    Parameters
    ----------
    method
        How weights count, after division by the largest: "onnela" (the geometric mean of a
        triangle's), "barrat" (the two at the node) or "zhang" (their product). These agree on
        binary graphs. "neighbors" ignores weights, and is the density of arcs among a node's
        in- and out-neighbours.
    low_degree
        A node with under two neighbours counts as "zero", or is left out with "skip" (igraph's
        default), which makes its nodal value NaN.
    g, weighted, nodal, directed, workers, progress
        As for `path_length`.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.clustering(graph.ring_lattice(20, 4))
    0.5
    """
    graph = as_graph(g, "g", directed)
    skip = as_choice("low_degree", low_degree, ("zero", "skip")) == "skip"
    if as_flag("nodal", nodal):
        rule = _triangles.NODAL_OF_DEFINED if skip else _triangles.NODAL
        return _measure(graph, rule, method, weighted, workers, progress)
    rule = _triangles.MEAN_OF_DEFINED if skip else _triangles.MEAN
    values = _measure(graph, rule, method, weighted, workers, progress)
    if skip and np.isnan(values).any():
        warn(f"{graph.label(np.argmax(values))} has no node with two neighbours, so C is NaN.")
    return values


def transitivity(
    g: Any,
    *,
    method: str = "onnela",
    weighted: bool = True,
    directed: bool | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """The share of linked neighbours, pooled over nodes; 0 if no node has two neighbours.

    The options are those of `clustering`.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.transitivity([[0, 1, 1, 1], [1, 0, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]])
    0.6
    """
    graph = as_graph(g, "g", directed)
    return _measure(graph, _triangles.POOLED, method, weighted, workers, progress)


def _measure(
    graph: Graph, rule: int, method: str, weighted: bool, workers: int | None, progress: bool
) -> Any:
    as_choice("method", method, METHODS)
    weighted = uses_weights(graph, weighted) and method != "neighbors"
    starts, targets, n = graph.starts, graph.targets, graph.n_nodes
    count, nodal = len(starts), rule >= _triangles.NODAL
    seconds = 1e-12 * (len(targets) * (1000 + n) + 10_000 * n * count)
    if graph.directed or (weighted and (method != "barrat" or n > _triangles.FEW_NODES)):
        links, closed, wedges = _terms(graph, method, weighted)
        inputs = links.starts, links.targets, closed, wedges, method != "neighbors"
        kernel, seconds = partial(_triangles.sum_triangles, *inputs), 8.0 * seconds
    else:
        weights = NO_WEIGHTS
        if weighted:
            check_positive(graph, "clustering")
            weights = graph.weights  # Barrat's coefficient does not depend on their scale.
        if not (nodal or graph.stack_shape) and runs_inline(seconds, workers, progress):
            # A small graph's count takes no longer than the Python below.
            return _triangles.measure_one(starts, targets, weights, rule)
        kernel = partial(_triangles.count_triangles, starts, targets, weights)
    sums, values = np.empty((count, 2, n)), np.empty(count * n if nodal else count)
    run_graphs(partial(kernel, sums), count, seconds, workers, progress)
    if graph.directed:
        sums[:, _triangles.OPEN] *= 2.0  # Two arcs can link a pair of neighbours.
    _triangles.summarize_triangles(sums, rule, values)
    return graph.shaped(values.reshape(-1, n) if nodal else values)


def _terms(
    graph: Graph, method: str, weighted: bool
) -> tuple[Graph, tuple[Floats, Floats, Floats], tuple[Floats, Floats]]:
    """The undirected edges, and their values in the closed and the open sum of `_triangles.py`."""
    links, arcs = _undirected(graph, np.ones(len(graph.targets)))
    if method == "neighbors":
        ones = np.ones(len(arcs))
        return links, (ones, arcs, ones), (ones, ones)
    if not weighted:
        return links, (arcs, arcs, arcs), (arcs, arcs)
    weights = relative_weights(graph, "clustering")
    values = _undirected(graph, np.cbrt(weights) if method == "onnela" else weights)[1]
    if method == "barrat":
        return links, (values, arcs, arcs), (values, arcs)
    return links, (values, values, values), (values, values) if method == "zhang" else (arcs, arcs)


def _undirected(graph: Graph, values: Floats) -> tuple[Graph, Floats]:
    """The edges regardless of direction, and for each the sum of its arcs' positive values."""
    if not graph.directed:
        return graph, values
    both_ways = graph.with_rows((graph.starts, graph.targets, values), True).symmetrized()
    return both_ways, both_ways.weights
