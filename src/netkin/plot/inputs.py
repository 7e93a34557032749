"""From whatever stands for networks to their weights and names."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.limits import check_limit
from netkin._core.stacks import as_stack, check_weights
from netkin.graph.entries import is_dense
from netkin.graph.packed import as_graph
from netkin.kernels._types import Floats

MAX_DRAWN_NODES = 2_000
MAX_PANELS = 100


def as_networks(value: Any, name: str, nodes: Sequence[Any] | None = None) -> tuple[Floats, Names]:
    """`(networks, p, p)` weights that are safe to change, and the nodes' names or positions."""
    if not is_dense(value):
        value = as_graph(value, name)
        _check_size(name, value.n_nodes, value.n_graphs)  # Before it becomes dense.
    stack = as_stack(value, name)
    _check_size(name, stack.p, stack.size)
    weights = np.array(stack.chunk(0, stack.size))
    for matrix in weights:
        diagonal = matrix.diagonal()
        if np.allclose(diagonal, 1.0) or not np.isfinite(diagonal).any():
            np.fill_diagonal(matrix, 0.0)
    if not np.isfinite(weights).all():
        check_weights(stack, range(stack.size), stack.chunk(0, stack.size))
    return weights, as_names(nodes, "nodes", stack.nodes or range(stack.p))


def as_network(value: Any, name: str, nodes: Sequence[Any] | None = None) -> tuple[Floats, Names]:
    """The same for exactly one network."""
    weights, names = as_networks(value, name, nodes)
    if len(weights) != 1:
        raise ValueError(f"{name} must be one network, but holds {len(weights):,}.")
    return weights[0], names


def as_names(given: Sequence[Any] | None, option: str, default: Sequence[Any]) -> Names:
    """The names in an option, which must be as many as the default ones."""
    if isinstance(given, str) or (given is not None and len(given) != len(default)):
        raise ValueError(f"{option} must be a list of {len(default):,} names.")
    return tuple(map(str, default if given is None else given))


def check_kind(value: object, kind: type, name: str, source: str) -> None:
    """Refuse the result of another analysis."""
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be {source}, not a {type(value).__name__}.")


def _check_size(name: str, n_nodes: int, n_networks: int) -> None:
    if n_networks == 0:
        raise ValueError(f"{name} holds no network.")
    check_limit(name + " has {} nodes", n_nodes, MAX_DRAWN_NODES, "Draw a part of it.")
    check_limit(name + " holds {} networks", n_networks, MAX_PANELS, "Draw some, or their mean.")
