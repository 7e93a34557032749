"""Connected components."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.frames import as_frame
from netkin._core.options import as_flag
from netkin.graph.packed import NO_WEIGHTS, Graph, as_graph
from netkin.kernels._types import Integers
from netkin.kernels.graph._components import COUNT, label_components


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Components:
    """The result of `components`.

    Attributes
    ----------
    count, largest
        The number of components, and the nodes in the largest; arrays for a stack.
    labels
        Each node's component, numbered from 0, which is the largest.
    nodes
        The nodes' names, or None.
    """

    count: Any
    largest: Any
    labels: Integers
    nodes: Names | None

    def __init__(self, count: Any, largest: Any, labels: Integers, nodes: Names | None) -> None:
        # A frozen dataclass's own would take longer than the search of a small graph.
        own = self.__dict__
        own["count"], own["largest"], own["labels"], own["nodes"] = count, largest, labels, nodes

    def __repr__(self) -> str:
        n = self.labels.shape[-1]
        return f"Components(count={self.count}, largest={self.largest} of {n:,} nodes)"

    def to_frame(self) -> Any:
        """A pandas frame with one row per node; graphs of a stack are numbered in C order."""
        which, node = np.divmod(np.arange(self.labels.size), self.labels.shape[-1])
        return as_frame(
            ({"graph": which} if self.labels.ndim > 1 else {})
            | {"node": np.array(self.nodes)[node] if self.nodes else node}
            | {"component": self.labels.ravel()}
        )


def components(g: Any, *, strong: bool = True, directed: bool | None = None) -> Components:
    """The sets of nodes that can all reach each other.

    Parameters
    ----------
    g, directed
        A graph or a stack; see `Graph`.
    strong
        Paths follow the arcs' directions. False ignores them.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.components([[0, 0, 0], [0, 0, 1], [0, 1, 0]]).labels
    array([1, 0, 0])
    """
    graph = as_graph(g, "g", directed)
    if not as_flag("strong", strong) and graph.directed:
        graph = graph.binary().symmetrized()
    labels, totals = find_components(graph)
    count, largest = graph.shaped_columns(totals)
    return Components(count, largest, graph.shaped(labels), graph.nodes)


def find_components(graph: Graph) -> tuple[Integers, Integers]:
    """The (strong) components' labels, and their number and largest size; a row for each graph."""
    size = len(graph.starts)
    labels, totals = np.empty((size, graph.n_nodes), np.int64), np.empty((size, 2), np.int64)
    label_components(graph.starts, graph.targets, graph.directed, labels, totals)
    return labels, totals


def count_components(graph: Graph) -> Integers:
    """Each graph's number of (strong) components."""
    return find_components(graph)[1][:, COUNT]


def largest_component(graph: Graph) -> Graph:
    """The same nodes, with only the edges inside the largest (strong) component."""
    labels = find_components(graph)[0]
    if not labels.any():
        return graph
    inside = labels.ravel() == 0
    rows = graph.arc_rows()
    keep = inside[rows] & inside[rows - rows % graph.n_nodes + graph.targets]
    starts = np.concatenate([[0], np.cumsum(keep)])[graph.starts]
    weights = graph.weights[keep] if graph.weighted else NO_WEIGHTS
    return graph.with_rows((starts, graph.targets[keep], weights), graph.directed)
