"""Stacks of square matrices: networks, or correlation matrices."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import Names, for_kernel, frame_values, is_frame, order_of, real_array
from netkin._core.limits import MAX_NODES, check_limit
from netkin.kernels._inspection import LARGEST_WEIGHT, inspect_networks
from netkin.kernels._types import Floats, Integers
from netkin.kernels._unweaving import unweave


@dataclass(slots=True)
class Stack:
    """A `(..., p, p)` array as the user gave it, which is converted a chunk at a time."""

    name: str  # The argument's, for messages.
    array: NDArray[Any]
    nodes: Names | None
    p: int = field(init=False)  # Nodes in each matrix.
    shape: tuple[int, ...] = field(init=False)  # The leading axes; empty for one matrix.
    size: int = field(init=False)  # The number of matrices.

    def __post_init__(self) -> None:
        self.p, self.shape = self.array.shape[-1], self.array.shape[:-2]
        self.size = math.prod(self.shape)

    @property
    def is_woven(self) -> bool:
        """Whether these are floats in Fortran order, which stores each entry of all together."""
        array = self.array
        return array.ndim == 3 and self.size > 1 and array.flags.fnc and array.dtype.kind == "f"

    @property
    def by_entry(self) -> NDArray[Any]:
        """A woven stack for a kernel: `[j, i]` holds the entry (i, j) of all matrices."""
        return for_kernel(self.array.T, None)

    @property
    def float_type(self) -> type:
        """For kernels that read float32 too, and so spare its conversion."""
        return np.float32 if self.array.dtype == np.float32 else np.float64

    def label(self, flat_index: int | np.intp) -> str:
        """Name one matrix as the user would index it."""
        return index_label(self.name, self.shape, flat_index)

    def node_label(self, node: int | np.intp) -> str | int:
        """A node's name, or else its position."""
        return self.nodes[node] if self.nodes else int(node)

    def take(self, flat_indices: Integers) -> NDArray[Any]:
        """Copy some matrices into an `(m, p, p)` array."""
        array = self.array if self.shape else self.array[None]
        return array[np.unravel_index(flat_indices, array.shape[:-2])]

    def chunk(self, start: int, stop: int, dtype: Any = np.float64) -> Floats:
        """Consecutive matrices, ready for a kernel."""
        if self.is_woven:
            matrices = np.empty(self.array[start:stop].shape, dtype)
            unweave(self.by_entry, start, matrices)
            return for_kernel(matrices, dtype)
        if self.array.ndim <= 3 or self.array.flags.c_contiguous:
            return for_kernel(self.array.reshape(-1, self.p, self.p)[start:stop], dtype)
        return for_kernel(self.take(np.arange(start, stop)), dtype)


def index_label(name: str, shape: tuple[int, ...], flat_index: int | np.intp) -> str:
    """Name one matrix of a stack with these leading axes, as the user would index it."""
    index = ", ".join(str(i) for i in np.unravel_index(flat_index, shape))
    return f"{name}[{index}]" if shape else name


def as_stack(value: Any, name: str) -> Stack:
    """Check the shape of an array, a frame, a fitted result, or a list of those."""
    nodes = None
    if type(value) is np.ndarray:  # The usual case first: small calls are mostly these checks.
        array = real_array(value, name)
    elif _is_result(value):
        _check_nodes(name, getattr(value, "n_nodes", 0))  # Before a sparse graph becomes dense.
        array = np.asarray(value) if hasattr(value, "__array__") else value.weights
        nodes = value.nodes
    elif is_frame(value):
        array, nodes = _frame_matrix(value, name)
    elif _holds_names(value):
        parts = [as_stack(part, f"{name}[{index}]") for index, part in enumerate(value)]
        lead = next((part for part in parts if part.nodes), parts[0])
        array, nodes = real_array([aligned(part, lead).array for part in parts], name), lead.nodes
    else:
        array = real_array(value, name)

    if array.ndim < 2 or array.shape[-1] != array.shape[-2]:
        hint = " It looks like raw data: pass that to netkin.estimate." if array.ndim == 2 else ""
        raise ValueError(
            f"{name} must be a square matrix or a (..., p, p) stack, "
            f"but has the shape {array.shape}.{hint}"
        )
    if array.shape[-1] < 2:
        raise ValueError(f"{name} must have at least 2 nodes, but has {array.shape[-1]}.")
    _check_nodes(name, array.shape[-1])
    return Stack(name, array, nodes)


def _check_nodes(name: str, n_nodes: int) -> None:
    check_limit(name + " has {} nodes", n_nodes, MAX_NODES, "Use fewer nodes.")


def _is_result(value: object) -> bool:
    # A frame's columns are attributes too, and could have these names.
    return hasattr(value, "weights") and hasattr(value, "nodes") and not is_frame(value)


def _holds_names(value: object) -> bool:
    """Whether this is a list, however nested, with a result or a frame in it."""
    if not isinstance(value, Sequence) or not value or np.isscalar(value[0]):
        return False
    return any(_is_result(part) or is_frame(part) or _holds_names(part) for part in value)


def _frame_matrix(frame: Any, name: str) -> tuple[NDArray[Any], Names]:
    """A frame's matrix, with its rows in the order of its columns if they are labelled."""
    array, nodes = frame_values(frame, name)
    index = list(getattr(frame, "index", ())) if len(array) == len(nodes) else []
    rows = [str(label) for label in index]
    if any(isinstance(label, str) for label in index) or set(rows) == set(nodes):
        array = array[order_of(rows, nodes, f"{name}'s rows", f"{name}'s columns")]
    return array, nodes


def aligned(stack: Stack, lead: Stack) -> Stack:
    """Put `stack`'s nodes in `lead`'s order. Without names on both, position decides."""
    if stack.nodes and lead.nodes and stack.nodes != lead.nodes:
        order = np.array(order_of(stack.nodes, lead.nodes, stack.name, lead.name))
        return replace(stack, array=stack.array[..., order[:, None], order], nodes=lead.nodes)
    if stack.p != lead.p:
        raise ValueError(
            f"{lead.name} has {lead.p} nodes and {stack.name} has {stack.p}; "
            "networks can be compared only over the same nodes."
        )
    return stack


def check_weights(stack: Stack, indices: Integers | range, networks: NDArray[Any]) -> bool:
    """Refuse NaN or infinite weights in `networks`, which are `stack`'s at `indices`.

    Returns whether they are all symmetric and without self-loops.
    """
    bad, undirected = inspect_networks(networks)
    if bad < 0:
        return undirected
    network = networks[bad].astype(np.float64)
    unusable = ~(np.abs(network) <= LARGEST_WEIGHT)
    between_nodes = unusable & ~np.eye(stack.p, dtype=bool)
    i, j = np.argwhere(between_nodes if between_nodes.any() else unusable)[0]
    raise ValueError(
        f"{stack.label(indices[bad])} has the weight {network[i, j]:g} at "
        f"({stack.node_label(i)!r}, {stack.node_label(j)!r}). Weights cannot be NaN or infinite, "
        f"or beyond {LARGEST_WEIGHT:g}; use 0 for an absent edge."
    )
