"""Random graphs by number, so that threads can draw any part of a run and agree on it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from netkin._core.arrays import Names
from netkin._core.limits import MAX_RESAMPLES, check_result_size
from netkin._core.options import as_count
from netkin.graph.entries import check_size
from netkin.graph.packed import Graph
from netkin.graph.searches import run_graphs
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.graph._copies import EdgeLists
from netkin.kernels.graph._packed import Nodes


class Sampler(NamedTuple):
    """A source of random graphs."""

    n_nodes: int
    directed: bool
    nodes: Names | None
    edges: float  # In a graph, on average.
    seconds: float  # For a graph, roughly.
    draw_edges: Callable[[int, int, Flags], EdgeLists]

    def draw(self, first: int, last: int, stop: Flags) -> Graph:
        """The stack of draws `first` to `last`."""
        edges = self.draw_edges(first, last, stop)
        return Graph.from_edges(self.n_nodes, edges, self.directed, (last - first,), self.nodes)


def size_axes(size: int | None) -> tuple[int, ...]:
    """The leading axes that the option `size` asks for."""
    return () if size is None else (as_count("size", size, 0, MAX_RESAMPLES),)


def draw_all(
    sampler: Sampler, shape: tuple[int, ...], workers: int | None, progress: bool = False
) -> Graph:
    """The first draws, as a stack with these leading axes."""
    count = math.prod(shape)
    n_arcs = round(count * sampler.edges) * (1 if sampler.directed else 2)
    check_size("The result", sampler.n_nodes, n_arcs)
    check_result_size(count * sampler.n_nodes)
    parts: dict[int, Graph] = {}

    def task(first: int, last: int, stop: Flags) -> None:
        parts[first] = sampler.draw(first, last, stop)

    run_graphs(task, count, count * sampler.seconds, workers, progress)
    rows = parts[0].rows if len(parts) == 1 else _joined([parts[first] for first in sorted(parts)])
    return Graph.from_rows(rows, sampler.directed, shape, sampler.nodes)


def _joined(parts: list[Graph]) -> tuple[Integers, Nodes, Floats]:
    shifts = np.cumsum([0, *(len(part.targets) for part in parts[:-1])])
    return (
        np.concatenate([part.starts + shift for part, shift in zip(parts, shifts, strict=True)]),
        np.concatenate([part.targets for part in parts]),
        np.concatenate([part.weights for part in parts]),
    )
