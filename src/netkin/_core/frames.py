"""Results as pandas frames."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import Names
from netkin._core.errors import import_extra
from netkin.kernels._types import Floats


def as_frame(columns: Mapping[str, Any]) -> Any:
    """A pandas frame of these columns."""
    return import_extra("pandas", "to_frame()").DataFrame(columns)


def frame_of_rows(rows: Sequence[Mapping[str, Any]]) -> Any:
    """A pandas frame of rows that all have the same names."""
    return as_frame({name: [row[name] for row in rows] for name in rows[0]})


def node_labels(nodes: Names | None, n_nodes: int) -> NDArray[Any]:
    """What a frame calls each node: its name, or else its position."""
    return np.array(nodes) if nodes else np.arange(n_nodes)


def edge_frame(weights: Floats, nodes: Names | None) -> Any:
    """One row per pair of nodes; for a stack, per network (numbered in C order) and pair."""
    p = weights.shape[-1]
    names = node_labels(nodes, p)
    first, second = np.triu_indices(p, 1)
    edges = weights[..., first, second].reshape(-1, len(first))
    columns = {"network": np.repeat(np.arange(len(edges)), len(first))} if weights.ndim > 2 else {}
    columns["a"], columns["b"] = (
        np.tile(names[first], len(edges)),
        np.tile(names[second], len(edges)),
    )
    return as_frame({**columns, "weight": edges.ravel()})
