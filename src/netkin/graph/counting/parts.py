"""Share a counting kernel's work out over graphs, and over parts of large ones."""

from collections.abc import Callable

import numpy as np

from netkin._core.limits import check_result_size
from netkin._core.parallel import run_chunks
from netkin.graph.packed import Graph
from netkin.kernels._types import Flags, Integers

_SETUP_SECONDS = 1.5e-8  # For each arc and node.
_SETUPS_A_PART = 30  # Every part repeats the setup, so it has to be much longer than that.
_MOST_PARTS = 256


def mean_degree(graph: Graph) -> float:
    """Arcs per node, over the whole stack."""
    return len(graph.targets) / max(graph.n_graphs * graph.n_nodes, 1)


def count_in_parts(
    count: Callable[..., None],
    graph: Graph,
    width: int,
    seconds: float,
    workers: int | None,
    progress: bool,
) -> Integers:
    """Run a counting kernel that takes about `seconds` a graph; give `(graphs, width)` counts."""
    check_result_size(graph.n_graphs * width)
    setup = 2e-6 + _SETUP_SECONDS * graph.n_nodes * (1 + mean_degree(graph))
    wanted = min(seconds / (_SETUPS_A_PART * setup), _MOST_PARTS / max(graph.n_graphs, 1))
    n_parts = 1 << max(min(int(wanted), graph.n_nodes).bit_length() - 1, 0)
    out = np.zeros((graph.n_graphs * n_parts, width), np.int64)

    def task(start: int, stop: int, flag: Flags) -> None:
        count(graph.starts, graph.targets, n_parts, start, stop, out, flag)

    each = setup + seconds / n_parts
    run_chunks(
        task, len(out), seconds_each=each, workers=workers, open_ended=True, progress=progress
    )
    return out if n_parts == 1 else out.reshape(-1, n_parts, width).sum(axis=1)
