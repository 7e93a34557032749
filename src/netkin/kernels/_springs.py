"""Forces between all pairs of points in the plane, for laying out a drawing."""

import math

import numpy as np

from netkin.kernels._jit import kernel, reduction, step
from netkin.kernels._types import Floats

_GRAVITY = 0.6  # Keeps unconnected parts from drifting off.


@kernel
def smooth(walk: Floats, rounds: int, x: Floats, y: Floats) -> None:
    """Multiply by `walk` again and again. Centred and orthonormal, x and y cannot merge."""
    products = np.empty((2, len(x)))
    for _ in range(rounds):
        for i in range(len(x)):
            products[0, i], products[1, i] = _dot(walk[i], x), _dot(walk[i], y)
        _standardize(products[0], x)
        overlap = _dot(products[1], x)
        for i in range(len(x)):
            products[1, i] -= overlap * x[i]
        _standardize(products[1], y)


@kernel
def settle(pull: Floats, longest_moves: Floats, x: Floats, y: Floats) -> None:
    """Fruchterman and Reingold's rounds: all points repel each other, and attract by `pull`."""
    moves = np.empty((2, len(x)))
    for longest in longest_moves:
        for i in range(len(x)):
            along_x, along_y = _force(pull[i], i, x, y)
            along_x, along_y = along_x - _GRAVITY * x[i], along_y - _GRAVITY * y[i]
            share = min(0.2, longest / max(math.sqrt(along_x**2 + along_y**2), 1e-12))
            moves[0, i], moves[1, i] = share * along_x, share * along_y
        for i in range(len(x)):
            x[i] += moves[0, i]
            y[i] += moves[1, i]


@kernel
def spread(gap: float, rounds: int, x: Floats, y: Floats) -> None:
    """Fill the unit square, and push points apart that are closer than `gap`."""
    moves = np.zeros((2, len(x)))
    for _ in range(rounds):
        _move_and_fit(x, moves[0])
        _move_and_fit(y, moves[1])
        for i in range(len(x)):
            moves[0, i], moves[1, i] = _push(gap, i, x, y)
    _move_and_fit(x, moves[0])
    _move_and_fit(y, moves[1])


@reduction
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@step
def _standardize(values: Floats, out: Floats) -> None:
    """Centre the values, and scale them to a length of 1."""
    mean = 0.0
    for i in range(len(values)):
        mean += values[i] / len(values)
    for i in range(len(values)):
        out[i] = values[i] - mean
    scale = 1.0 / math.sqrt(_dot(out, out))
    for i in range(len(values)):
        out[i] *= scale


@reduction
def _force(pull: Floats, i: int, x: Floats, y: Floats) -> tuple[float, float]:
    along_x = along_y = 0.0
    for j in range(len(x)):
        dx, dy = x[i] - x[j], y[i] - y[j]
        squared = max(dx * dx + dy * dy, 1e-6)
        size = 1.0 / squared - pull[j] * math.sqrt(squared)
        along_x += size * dx
        along_y += size * dy
    return along_x, along_y


@reduction
def _push(gap: float, i: int, x: Floats, y: Floats) -> tuple[float, float]:
    along_x = along_y = 0.0
    for j in range(len(x)):
        dx, dy = x[i] - x[j], y[i] - y[j]
        size = max(gap / math.sqrt(max(dx * dx + dy * dy, 1e-18)) - 1.0, 0.0)
        along_x += size * dx
        along_y += size * dy
    return 0.4 * along_x, 0.4 * along_y


@step
def _move_and_fit(values: Floats, moves: Floats) -> None:
    """Add the moves, and stretch the result to run from 0 to 1."""
    low, high = math.inf, -math.inf
    for i in range(len(values)):
        values[i] += moves[i]
        low, high = min(low, values[i]), max(high, values[i])
    for i in range(len(values)):
        values[i] = (values[i] - low) / (high - low) if high > low else 0.5
