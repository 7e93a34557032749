"""Run a kernel that searches from every node, over a stack and over threads."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from netkin._core.parallel import NEVER_SET, Task, run_chunks, runs_inline
from netkin.graph.packed import Graph
from netkin.kernels._types import Floats
from netkin.kernels.graph._packed import reversed_arcs

# A few large graphs are cut into this many parts in all, so that threads can share them.
# Each part sets up its own search, so a short job gets fewer.
_MOST_PARTS, _SECONDS_PER_PART = 64, 0.005


class Search(NamedTuple):
    """A kernel, and what its caller needs to know of it."""

    kernel: Callable[..., None]
    goals: int  # How many it searches for at once.
    rows: int  # Sums for each node.
    seconds: float  # Roughly, for each arc and batch of goals.

    def seconds_for(self, graph: Graph) -> float:
        """A rough cost."""
        n, arcs = graph.n_nodes, len(graph.targets)
        linked = n if n <= arcs else arcs + 1  # Isolated goals cost next to nothing.
        return self.seconds * -(-linked // self.goals) * (arcs + 4 * graph.starts.size)


def search_all(
    search: Search, graph: Graph, given: Floats | None, workers: int | None, progress: bool
) -> tuple[Floats, int]:
    """The kernel's `(items, rows, n)` sums, and the number of items for each graph.

    `given` goes to a kernel that takes the arcs' lengths or the nodes' sizes.
    """
    n, count = graph.n_nodes, len(graph.starts)
    batches, seconds = -(-n // search.goals), search.seconds_for(graph)
    in_all = min(2 * math.ceil(seconds / _SECONDS_PER_PART / 2), _MOST_PARTS)
    parts = min(batches, in_all // count) if 0 < count < in_all and seconds > 1e-3 else 1
    links = graph.starts, graph.targets
    arrays = *links, *reversed_arcs(*links, graph.directed)
    sums = np.zeros((count * parts, search.rows, n))
    if given is None:
        task = partial(search.kernel, *arrays, parts, sums)
    else:
        task = partial(search.kernel, *arrays, given, parts, sums)
    run_graphs(task, len(sums), seconds, workers, progress)
    return sums, parts


def run_graphs(task: Task, total: int, seconds: float, workers: int | None, progress: bool) -> None:
    """Run `total` items that take about `seconds` in all; stay open to Ctrl-C if one is long."""
    if runs_inline(seconds, workers, progress):
        task(0, total, NEVER_SET)
        return
    each = max(seconds / total, 1e-9) if total else 1.0
    run_chunks(
        task, total, seconds_each=each, workers=workers, open_ended=each > 1e-3, progress=progress
    )
