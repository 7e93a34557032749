"""The networks that generators are given, and the names that go back on their results."""

import math
from typing import Any

import numpy as np

from netkin._core.arrays import Names, is_frame, order_of, real_array
from netkin._core.frames import as_frame
from netkin._core.limits import MAX_ROWS, check_result_size
from netkin._core.options import as_count
from netkin._core.stacks import Stack, check_weights
from netkin.graph.chance.sampling import size_axes
from netkin.kernels._types import Floats
from netkin.networks.estimating.partial import as_covariances

_ROUNDING = 1e-6  # float32 passes.


def undirected(stack: Stack, start: int, stop: int) -> Floats:
    """Consecutive networks for a kernel, which must ignore their diagonals."""
    networks = stack.chunk(start, stop)
    if check_weights(stack, range(start, stop), networks):
        return networks
    for index, network in enumerate(networks, start):
        _refuse_self_loops(np.diag(network), stack.label(index))
        if not np.allclose(network, network.T, rtol=0, atol=_ROUNDING, equal_nan=True):
            raise ValueError(
                f"{stack.label(index)} is not symmetric, and only undirected networks can be "
                "simulated. Fill both triangles alike."
            )
    return networks


def as_weights(network: Any, name: str) -> Stack:
    """Networks whose weights are used, and which must therefore be no correlation matrices."""
    stack = as_covariances(network, name)
    if np.count_nonzero(stack.array[..., 0, 0]):
        diagonals = stack.array.diagonal(axis1=-2, axis2=-1)
        for index in np.flatnonzero(np.abs(diagonals[..., 0] - 1.0) <= _ROUNDING):
            check_diagonal(diagonals[np.unravel_index(index, stack.shape)], stack.label(index))
    return stack


def check_diagonal(diagonal: Floats, label: str) -> None:
    """Refuse the diagonal of a covariance or correlation matrix.

    Some programs write ones beside partial correlations too, but nothing tells those from weak
    correlations, which would give another population without any error.
    """
    if np.allclose(diagonal, 1.0, rtol=0, atol=_ROUNDING):
        raise ValueError(
            f"{label} has ones on its diagonal, as a correlation matrix does. If it is one, pass "
            "netkin.partial_correlation of it. If it is a network, set its diagonal to 0."
        )
    _refuse_self_loops(diagonal, label)


def _refuse_self_loops(diagonal: Floats, label: str) -> None:
    if np.isfinite(diagonal).any() and not any(
        np.allclose(diagonal, value, rtol=0, atol=_ROUNDING) for value in (0, 1)
    ):
        raise ValueError(
            f"{label} has self-loops, or is a covariance matrix: its diagonal is not 0. "
            "For a covariance matrix, pass netkin.partial_correlation of it."
        )


def as_partial_correlations(network: Any) -> Stack:
    """The networks behind normal samples."""
    parts = network if isinstance(network, list | tuple) else [network]
    if any(getattr(part, "model", None) == "ising" for part in parts):
        raise ValueError(
            "network holds log odds ratios, not partial correlations: use ising_samples."
        )
    return as_weights(network, "network")


def in_node_order(thresholds: Any, stack: Stack) -> Any:
    """Put a mapping, or the rows of a pandas series or frame, in the order of the named nodes."""
    if not (stack.nodes and hasattr(thresholds, "items")):
        return thresholds
    by_node = dict(thresholds.iterrows() if is_frame(thresholds) else thresholds.items())
    values = list(by_node.values())
    if list(by_node) == list(range(len(values))):  # Pandas' default labels name nothing.
        return values
    order = order_of(list(map(str, by_node)), stack.nodes, "thresholds", stack.name)
    return [values[index] for index in order]


def sources(stack: Stack, start: int, stop: int, size: int) -> Floats:
    """With `size` draws a network, the `undirected` networks behind a range of draws."""
    first = start // size
    return undirected(stack, first, -(-stop // size) if stop > start else first)


def new_draws(stack: Stack, size: int | None, *each: int) -> tuple[Floats, tuple[int, ...], int]:
    """Room for all draws of the shape `each`, the shape to return, and the draws a network."""
    shape = (*stack.shape, *size_axes(size))
    check_result_size(math.prod((*shape, *each)), "Draw fewer at a time.")
    return np.empty((math.prod(shape), *each)), (*shape, *each), size or 1


def as_rows(n: object) -> int:
    """Check a number of rows."""
    return as_count("n", n, 1, MAX_ROWS)


def finite(value: Any, name: str) -> Floats:
    """An array of finite numbers."""
    array = real_array(value, name).astype(np.float64)
    if np.count_nonzero(np.isfinite(array)) < array.size:
        raise ValueError(f"{name} cannot hold NaN or infinite values.")
    return array


def not_a_population(stack: Stack, index: int) -> ValueError:
    """The error for partial correlations that no normal distribution has."""
    network = stack.chunk(index, index + 1)[0].copy()
    np.fill_diagonal(network, 0.0)
    largest = np.linalg.eigvalsh(network)[-1]
    return ValueError(
        f"No population has the partial correlations in {stack.label(index)}: the identity minus "
        f"them is not positive definite. Multiply them by less than {1 / largest:.3g}; or, if "
        "they are plain correlations, pass netkin.partial_correlation of them."
    )


def named(values: Floats, nodes: Names | None, *, rows_too: bool = False) -> Any:
    """One table over named nodes as a pandas frame; anything else as it is."""
    if nodes is None or values.ndim != 2:
        return values
    frame = as_frame(dict(zip(nodes, values.T, strict=True)))
    return frame.set_axis(list(nodes)) if rows_too else frame
