"""Betweenness, and how much one node dominates it."""

import math
from typing import Any

import numpy as np

from netkin._core.options import as_flag
from netkin.graph.packed import NO_WEIGHTS, Graph, as_graph
from netkin.graph.searches import Search, search_all
from netkin.graph.weights import positive_range, uses_weights
from netkin.kernels._types import Floats
from netkin.kernels.graph import _betweenness, _relaxation, _weighted_betweenness
from netkin.kernels.graph._trees import fold_trees

_BINARY = Search(_betweenness.add_binary_betweenness, _betweenness.GOALS, 1, 4e-9)
_WEIGHTED = Search(_weighted_betweenness.add_weighted_betweenness, _relaxation.GOALS, 1, 3e-8)

# Beyond this ratio of weights, a strong edge's length drowns in the rounding of a weak one's.
_WIDEST_RANGE = 1e12


def betweenness(
    g: Any,
    *,
    normalized: bool = False,
    weighted: bool = True,
    directed: bool | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """Each node's share of the shortest paths between two others, summed over those pairs.

    An undirected pair counts once, as in igraph; the Brain Connectivity Toolbox counts it twice.

    Parameters
    ----------
    normalized
        Divide by the number of pairs of other nodes.
    g, weighted, directed, workers, progress
        As for `path_length`.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.betweenness([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    array([0., 1., 0.])
    """
    graph = as_graph(g, "g", directed)
    normalized = as_flag("normalized", normalized)
    return graph.shaped(_shares(graph, normalized, weighted, workers, progress))


def central_point_dominance(
    g: Any,
    *,
    weighted: bool = True,
    directed: bool | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """Freeman's mean gap between the largest normalised betweenness and the other nodes'.

    It is 1 for a star and 0 if all nodes are alike. The options are those of `path_length`.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.central_point_dominance([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    1.0
    """
    graph = as_graph(g, "g", directed)
    values = _shares(graph, True, weighted, workers, progress)
    gaps = values.max(axis=1, keepdims=True) - values
    return graph.shaped(gaps.sum(axis=1) / (graph.n_nodes - 1))


def _shares(
    graph: Graph, normalized: bool, weighted: bool, workers: int | None, progress: bool
) -> Floats:
    n = graph.n_nodes
    values = np.zeros((len(graph.starts), n))
    if uses_weights(graph, weighted):
        smallest, largest = positive_range(graph, "betweenness")
        too_wide = smallest * _WIDEST_RANGE < largest
        if too_wide.any():
            raise ValueError(
                f"{graph.label(too_wide.argmax())} has weights more than {_WIDEST_RANGE:g} times "
                "apart, so equally short paths cannot be told from others. Drop the weakest "
                "edges with graph.threshold."
            )
        sums, parts = search_all(_WEIGHTED, graph, 1.0 / graph.weights, workers, progress)
    else:
        sizes, core = values + 1.0, graph
        if not graph.directed:
            rows = fold_trees(graph.starts, graph.targets, sizes, values)
            core = graph.with_rows((*rows, NO_WEIGHTS), False)
        sums, parts = search_all(_BINARY, core, sizes, workers, progress)
    values += sums[:, 0] if parts == 1 else sums.reshape(-1, parts, n).sum(axis=1)
    if not math.isfinite(values.sum()):
        overflowed = ~np.isfinite(values).all(axis=1)
        raise ValueError(
            f"{graph.label(overflowed.argmax())} has more than 1e308 shortest paths between two "
            "nodes, too many to count."
        )
    return values / (max((n - 1) * (n - 2), 1) if normalized else 1 if graph.directed else 2)
