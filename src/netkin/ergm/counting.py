"""The counts of a model's terms in given graphs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from netkin.ergm.model import as_graphs, model_for
from netkin.kernels._types import Floats
from netkin.kernels.ergm._summary import measure_graphs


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
    counts = np.empty((len(graphs.starts), len(model.terms)))
    scratch = np.empty((1, model.readout.shape[1]))
    measure_graphs(graphs.starts, graphs.targets, model.readout, model.needs, scratch, counts)
    return counts.reshape(*graphs.stack_shape, len(model.terms))
