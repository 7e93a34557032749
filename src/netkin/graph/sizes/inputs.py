"""Checks of arguments that must be single graphs."""

from collections.abc import Sequence
from typing import Any

from netkin._core.options import as_flag
from netkin.graph.packed import Graph, as_graph


def one_graph(value: Any, name: str, directed: bool | None, weighted: bool) -> Graph:
    """Check an argument that must be a single graph with edges."""
    given = as_graph(value, name, directed)
    if given.stack_shape:
        raise ValueError(f"{name} must be one graph, but is a stack of the shape {given.shape}.")
    if not given.n_edges:
        raise ValueError(f"{name} has no edges. If it was thresholded, keep more of them.")
    graph = given.with_rows(given.rows, given.directed)  # The user's own keeps its name.
    graph.name = name
    return graph if as_flag("weighted", weighted) else graph.binary()


def two_graphs(
    a: Any, b: Any, labels: Sequence[str], directed: bool | None, weighted: bool
) -> tuple[Graph, Graph]:
    """Check two single graphs, and name them by their labels."""
    if isinstance(labels, str) or len(labels) != 2:
        raise ValueError(f"labels must be two names, not {labels!r}.")
    first, second = map(str, labels)
    return one_graph(a, first, directed, weighted), one_graph(b, second, directed, weighted)
