"""The networks that generators are given, and the names that go back on their results."""

import math
from typing import Any

import numpy as np

from netkin._core.arrays import Names, real_array
from netkin._core.frames import as_frame
from netkin._core.limits import MAX_ROWS, check_result_size
from netkin._core.options import as_count
from netkin._core.stacks import Stack, check_weights
from netkin.graph.sampling import size_axes
from netkin.kernels._types import Floats, Integers

_ROUNDING = 1e-6  # float32 passes.


def undirected(stack: Stack, start: int, stop: int) -> Floats:
    """Consecutive networks for a kernel, which must ignore their diagonals."""
    networks = stack.chunk(start, stop)
    if check_weights(stack, range(start, stop), networks):
        return networks
    for index, network in enumerate(networks, start):
        diagonal = np.diag(network)
        if np.isfinite(diagonal).any() and not any(
            np.allclose(diagonal, value, rtol=0, atol=_ROUNDING) for value in (0, 1)
        ):
            raise ValueError(
                f"{stack.label(index)} has self-loops, or is a covariance matrix: its diagonal is "
                "not 0. For a covariance matrix, pass netkin.partial_correlation of it."
            )
        if not np.allclose(network, network.T, rtol=0, atol=_ROUNDING, equal_nan=True):
            raise ValueError(
                f"{stack.label(index)} is not symmetric, and only undirected networks can be "
                "simulated. Fill both triangles alike."
            )
    return networks


def sources(start: int, stop: int, size: int) -> tuple[int, int, Integers]:
    """With `size` draws a network: the networks behind a range of draws, and each draw's."""
    first = start // size
    return (
        first,
        -(-stop // size) if stop > start else first,
        np.arange(start, stop) // size - first,
    )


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
    if not np.isfinite(array).all():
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
