"""Random graphs by number, so that threads can draw any part of a run and agree on it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from netkin._core.arrays import Names
from netkin._core.limits import MAX_RESAMPLES, check_result_size
from netkin._core.options import as_count
from netkin._core.parallel import NEVER_SET, runs_inline
from netkin.graph.entries import check_size
from netkin.graph.packed import Graph
from netkin.graph.searches import run_graphs
from netkin.kernels._types import Flags
from netkin.kernels.graph._packed import Rows


class Sampler(NamedTuple):
    """A source of random graphs."""

    n_nodes: int
    directed: bool
    nodes: Names | None
    edges: float  # In a graph, on average.
    seconds: float  # For a graph, roughly.
    draw_rows: Callable[[int, int, Flags], Rows]

    def draw(self, first: int, last: int, stop: Flags) -> Graph:
        """The stack of draws `first` to `last`."""
        rows = self.draw_rows(first, last, stop)
        return Graph.from_rows(rows, self.directed, (last - first,), self.nodes)


def size_axes(size: int | None) -> tuple[int, ...]:
    """The leading axes that the option `size` asks for."""
    return () if size is None else (as_count("size", size, 0, MAX_RESAMPLES),)


def draw_all(sampler: Sampler, shape: tuple[int, ...], workers: int | None) -> Graph:
    """The first draws, as a stack with these leading axes."""
    rows = first_rows(sampler, math.prod(shape), workers, False)
    return Graph.from_rows(rows, sampler.directed, shape, sampler.nodes)


def first_rows(sampler: Sampler, count: int, workers: int | None, progress: bool) -> Rows:
    """The first `count` draws, packed."""
    n, directed, _, edges, seconds, draw_rows = sampler
    check_size("The result", n, round(count * edges) * (1 if directed else 2))
    check_result_size(count * n)
    if runs_inline(count * seconds, workers, progress):
        return draw_rows(0, count, NEVER_SET)
    return _in_parts(sampler, count, workers, progress)


def _in_parts(sampler: Sampler, count: int, workers: int | None, progress: bool) -> Rows:
    parts: dict[int, Rows] = {}

    def task(first: int, last: int, stop: Flags) -> None:
        parts[first] = sampler.draw_rows(first, last, stop)

    run_graphs(task, count, count * sampler.seconds, workers, progress)
    return parts[0] if len(parts) == 1 else _joined([parts[first] for first in sorted(parts)])


def _joined(parts: list[Rows]) -> Rows:
    starts, targets, weights = zip(*parts, strict=True)
    shifts = np.cumsum([0, *map(len, targets[:-1])])
    shifted = [part + shift for part, shift in zip(starts, shifts, strict=True)]
    return np.concatenate(shifted), np.concatenate(targets), np.concatenate(weights)
