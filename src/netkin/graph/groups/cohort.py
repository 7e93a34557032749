"""The networks of a study's subjects, as one row of edge weights each."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.limits import check_limit
from netkin.graph.packed import Graph, as_graph, count_pairs
from netkin.kernels._types import Floats, Integers

MAX_SUBJECTS = 10_000
MAX_WEIGHTS = 250_000_000  # Subjects times pairs of nodes.


@dataclass(frozen=True)
class Cohort:
    """One network for each subject, all on the same nodes."""

    graph: Graph
    subjects: Names  # Their ids, or else how the user would index them.
    ends: Integers  # `(pairs, 2)`: the pairs of nodes that some subject connects.
    weights: Floats  # `(subjects, pairs)`

    @property
    def n_pairs(self) -> int:
        """The number of possible edges."""
        return count_pairs(self.graph.n_nodes, self.graph.directed)

    def as_matrix(self, values: Floats) -> Floats:
        """One value for each of `ends`, in a square matrix that is 0 elsewhere."""
        matrix = np.zeros(self.graph.shape[1:])
        matrix[self.ends[:, 0], self.ends[:, 1]] = values
        return matrix if self.graph.directed else matrix + matrix.T


def as_cohort(networks: Any, subjects: Iterable[Any] | None, directed: bool | None) -> Cohort:
    """Check a stack of networks, and the subjects' ids."""
    graph = as_graph(networks, "networks", directed)
    if len(graph.stack_shape) != 1:
        raise ValueError(
            "networks must be a (subjects, nodes, nodes) stack or a list of matrices, "
            f"but has the shape {graph.shape}."
        )
    m, n = graph.n_graphs, graph.n_nodes
    check_limit("There are {} subjects", m, MAX_SUBJECTS, "Use a sample of them.")
    size = m * count_pairs(n, graph.directed)
    check_limit("Subjects times pairs of nodes make {}", size, MAX_WEIGHTS, "Use fewer nodes.")
    names = [f"networks[{i}]" for i in range(m)] if subjects is None else list(map(str, subjects))
    if len(names) != m:
        raise ValueError(f"subjects has {len(names):,} ids for {m:,} networks.")

    offsets, sources, targets, values = graph.edge_list()
    places = sources.astype(np.int64) * n + targets
    used = np.zeros(n * n, np.bool_)
    used[places] = True
    if not used.any():
        raise ValueError("No subject's network has an edge.")
    column = np.cumsum(used) - 1
    weights = np.zeros((m, column[-1] + 1))
    for row, start, stop in zip(weights, offsets, offsets[1:], strict=False):
        row[column[places[start:stop]]] = values[start:stop] if graph.weighted else 1.0
    ends = np.column_stack(np.divmod(np.flatnonzero(used), n))
    return Cohort(graph, tuple(names), ends, weights)
