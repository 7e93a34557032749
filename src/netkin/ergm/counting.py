"""The counts of a model's terms in given graphs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from netkin.ergm.chains import State
from netkin.ergm.model import as_graphs, model_for
from netkin.kernels._types import Floats


def statistics(graph: Any, terms: Sequence[str] | str, *, directed: bool | None = None) -> Floats:
    """Count a model's terms in a graph or a stack. The last axis is the terms'.

    Examples
    --------
    >>> from netkin import ergm
    >>> kite = [[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 1], [0, 0, 1, 0]]
    >>> ergm.statistics(kite, ["edges", "kstar(2)", "triangles"])
    array([4., 5., 1.])
    """
    graphs = as_graphs(graph, "graph", directed)
    model = model_for(terms, graphs)
    counts = np.empty((graphs.n_graphs, len(model.terms)))
    for index, row in enumerate(counts):
        row[:] = State.of_graph(graphs, index, can_move=False).measure(model)[0]
    return counts.reshape(*graphs.stack_shape, len(model.terms))
