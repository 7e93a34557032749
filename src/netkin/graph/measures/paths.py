"""Measures of shortest paths."""

import math
from typing import Any

import numpy as np

from netkin._core.errors import warn
from netkin._core.options import as_choice, as_flag
from netkin._core.parallel import count_workers, runs_inline
from netkin.graph.measures.connectivity import find_components, largest_component
from netkin.graph.packed import Graph, as_graph
from netkin.graph.searches import Search, search_all
from netkin.graph.weights import check_positive, uses_weights
from netkin.kernels.graph import _breadth_first, _path_sums, _relaxation
from netkin.kernels.graph._components import count_outsiders

_BINARY = Search(_breadth_first.add_binary_distances, _breadth_first.GOALS, 3, 4e-9)
_WEIGHTED = Search(_relaxation.add_weighted_distances, _relaxation.GOALS, 3, 1e-8)
_RULES = {
    "reachable": _path_sums.REACHABLE,
    "harmonic": _path_sums.HARMONIC,
    "largest": _path_sums.REACHABLE,
    "inf": _path_sums.INFINITE,
}
DISCONNECTED = tuple(_RULES)


def path_length(
    g: Any,
    *,
    disconnected: str = "reachable",
    weighted: bool = True,
    nodal: bool = False,
    directed: bool | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """The characteristic path length L: the mean distance between two different nodes.

    Parameters
    ----------
    g, directed
        A graph or a stack; see `Graph`.
    disconnected
        The rule for pairs without a path. "reachable" leaves them out, as igraph does.
        "harmonic" takes the harmonic mean, 1 / efficiency. "largest" keeps only the largest
        (strong) component. "inf" gives infinity, as the Brain Connectivity Toolbox does.
    weighted
        An edge of weight w has the length 1 / w. False counts steps instead.
    nodal
        Give each node's mean distance to the others; NaN if the rule leaves it none.
    workers, progress
        Threads to use (by default one per CPU), and whether to show a progress bar.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.path_length(graph.ring_lattice(5, 2))
    1.5
    """
    graph = as_graph(g, "g", directed)
    rule = _RULES[as_choice("disconnected", disconnected, DISCONNECTED)]
    if disconnected == "largest":
        graph = largest_component(graph)
    return _measure(graph, rule, weighted, nodal, workers, progress)


def efficiency(
    g: Any,
    *,
    weighted: bool = True,
    nodal: bool = False,
    directed: bool | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """Global efficiency: the mean of 1 / distance, which is 0 for a pair without a path.

    The options are those of `path_length`.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.efficiency(graph.ring_lattice(5, 2))
    0.75
    """
    graph = as_graph(g, "g", directed)
    return _measure(graph, _path_sums.EFFICIENCY, weighted, nodal, workers, progress)


def unreachable_share(
    g: Any,
    *,
    nodal: bool = False,
    directed: bool | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """The share of ordered pairs of nodes without a path. The options are `path_length`'s.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.unreachable_share([[0, 1], [0, 0]], directed=True)
    0.5
    """
    graph = as_graph(g, "g", directed)
    if graph.directed:
        return _measure(graph, _path_sums.UNREACHABLE, False, nodal, workers, progress)
    # A node reaches just its component, and finding those is too quick for threads or a bar.
    count_workers(workers)
    as_flag("progress", progress)
    n, missed = graph.n_nodes, find_components(graph)[0]
    totals = np.empty(len(missed), np.int64)
    count_outsiders(missed, totals)
    if as_flag("nodal", nodal):
        return graph.shaped(missed) / (n - 1)
    return graph.shaped(totals) / (n * (n - 1))


def _measure(
    graph: Graph, rule: int, weighted: bool, nodal: bool, workers: int | None, progress: bool
) -> Any:
    nodal = as_flag("nodal", nodal)
    if uses_weights(graph, weighted):
        check_positive(graph, "path lengths")
        sums, parts = search_all(_WEIGHTED, graph, 1.0 / graph.weights, workers, progress)
    else:
        is_one = not (nodal or graph.stack_shape)
        if is_one and runs_inline(_BINARY.seconds_for(graph), workers, progress):
            # A small graph's search takes no longer than the Python below.
            value = _breadth_first.measure_one(graph.starts, graph.targets, graph.directed, rule)
            if not math.isnan(value):
                return value
        sums, parts = search_all(_BINARY, graph, None, workers, progress)
    values = np.empty(graph.n_graphs * (graph.n_nodes if nodal else 1))
    _path_sums.summarize_paths(sums, parts, rule, values)
    if nodal:
        return graph.shaped(values.reshape(-1, graph.n_nodes))
    if np.count_nonzero(np.isnan(values)):
        warn(f"{graph.label(values.argmax())} has no pair of nodes to average over, so L is NaN.")
    return graph.shaped(values)
