"""Measures from the eigenvalues of the Laplacian."""

from typing import Any

import numpy as np

from netkin._core.errors import ConvergenceWarning, warn
from netkin.graph.measures.connectivity import count_components
from netkin.graph.measures.degree import strengths
from netkin.graph.packed import Graph, as_graph
from netkin.graph.searches import run_graphs
from netkin.graph.weights import relative_weights, uses_weights
from netkin.kernels._types import Flags, Floats
from netkin.kernels.graph._lanczos import laplacian_extremes

_STEPS_PER_NODE, _FEWEST_STEPS = 5, 200
_LARGEST_DENSE = 4000  # Nodes up to which all eigenvalues are found if the iteration stalls.
_LARGEST_DIRECT, _FEWEST_DIRECT = 24, 8  # Nodes and graphs for which that is faster anyway.


def synchronizability(
    g: Any,
    *,
    weighted: bool = True,
    directed: bool | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """The Laplacian's second smallest eigenvalue over its largest; 0 for a disconnected graph.

    Higher values synchronise more easily; some authors report the inverse. A directed graph is
    added to its transpose first. The options are those of `path_length`.

    Examples
    --------
    >>> from netkin import graph
    >>> round(graph.synchronizability(graph.ring_lattice(4, 2)), 12)
    0.5
    """
    graph = as_graph(g, "g", directed)
    if uses_weights(graph, weighted):
        weights = relative_weights(graph, "synchronizability")
        graph = graph.with_rows((graph.starts, graph.targets, weights), graph.directed)
    else:
        graph = graph.binary()
    graph = graph.symmetrized() if graph.directed else graph
    connected = count_components(graph) == 1
    values, converged = np.zeros(graph.n_graphs), np.ones(graph.n_graphs, np.bool_)
    most_steps = _FEWEST_STEPS + _STEPS_PER_NODE * graph.n_nodes

    def task(start: int, stop: int, flag: Flags) -> None:
        wanted = start + np.flatnonzero(connected[start:stop])
        if graph.n_nodes <= _LARGEST_DIRECT and len(wanted) >= _FEWEST_DIRECT:
            values[wanted] = _from_all_eigenvalues(graph.take(wanted))
            return
        for k in wanted:
            low, high, converged[k] = laplacian_extremes(
                graph.starts[k], graph.targets, graph.weights, most_steps, flag
            )
            values[k] = low / high

    run_graphs(task, graph.n_graphs, 2e-7 * len(graph.targets), workers, progress)
    for k in np.flatnonzero(~converged):
        if graph.n_nodes <= _LARGEST_DENSE:
            values[k] = _from_all_eigenvalues(graph.take(np.array(k)))
        else:
            warn(
                f"The eigenvalues of {graph.label(k)} had not settled after {most_steps:,} steps, "
                "so its synchronizability is an upper bound.",
                ConvergenceWarning,
            )
    return graph.shaped(values)


def _from_all_eigenvalues(graph: Graph) -> Floats:
    laplacian, nodes = -np.asarray(graph), np.arange(graph.n_nodes)
    laplacian[..., nodes, nodes] = strengths(graph)
    eigenvalues = np.linalg.eigvalsh(laplacian)
    ratios: Floats = np.maximum(eigenvalues[..., 1] / eigenvalues[..., -1], 0.0)
    return ratios
