"""Where nodes stand."""

from typing import Any

import numpy as np

from netkin._core.arrays import real_array
from netkin._core.options import as_choice
from netkin.kernels._types import Floats
from netkin.plot.inputs import as_networks

_KINDS = ("spring", "circle")
_ROUNDS = 200
_MOST_FORCES = 20_000_000  # Pairs times rounds: large networks settle for fewer rounds.
_FEWEST_ROUNDS = 30
_GRAVITY = 0.6  # Keeps unconnected parts from drifting off.
_GAP = 0.8  # The least distance, as a share of that in a square grid of as many nodes.


def layout(networks: Any, kind: str = "spring") -> Floats:
    """`(p, 2)` positions in the unit square, for one network or for several at once.

    "spring" is Fruchterman and Reingold's method on the mean absolute weights, after which
    nodes that crowd each other are moved apart. It uses no random numbers. "circle" runs
    clockwise from the top.

    Examples
    --------
    >>> from netkin import graph, plot
    >>> plot.layout(graph.ring_lattice(10, 2)).shape
    (10, 2)
    """
    return positions(as_choice("kind", kind, _KINDS), as_networks(networks, "networks")[0])


def positions(choice: Any, weights: Floats) -> Floats:
    """The positions that a `layout` option stands for, given `(networks, p, p)` weights."""
    p = weights.shape[-1]
    if not isinstance(choice, str):
        given = real_array(choice, "layout").astype(np.float64)
        if given.shape != (p, 2) or not np.isfinite(given).all():
            raise ValueError(f"layout must be 'spring', 'circle' or ({p}, 2) finite positions.")
        return given
    points = np.exp(1j * np.pi * (0.5 - 2.0 * np.arange(p) / p))  # As x + iy.
    pull = np.abs(weights).mean(axis=0)
    np.fill_diagonal(pull, 0.0)
    if as_choice("layout", choice, _KINDS) == "circle" or not pull.any() or p < 3:
        points = (points + 1 + 1j) / 2
    else:
        rounds = min(_ROUNDS, max(_FEWEST_ROUNDS, _MOST_FORCES // p**2))
        points = _spread(_settled(pull + pull.T, rounds), rounds // 2)
    return np.column_stack([points.real, points.imag])


def _settled(pull: Floats, rounds: int) -> Any:
    """Let all nodes repel each other, and edges attract by their weight."""
    p = len(pull)
    pull = pull * (2.0 * p / pull.sum())  # Dense networks would otherwise collapse.
    points = _start(pull)
    for step in np.linspace(0.15 * p**0.5, 0.005, rounds):
        apart = points[:, None] - points
        distance = np.maximum(np.abs(apart), 1e-3)
        force = (apart * (distance**-2 - pull * distance)).sum(axis=1) - _GRAVITY * points
        points = points + force * np.minimum(0.2, step / np.maximum(np.abs(force), 1e-12))
    return points


def _start(pull: Floats) -> Any:
    """A spiral's points, smoothed along the edges: neighbours start close, so few edges cross."""
    p = len(pull)
    spiral = np.sqrt((np.arange(p) + 0.5) / p) * np.exp(2.399963j * np.arange(p))
    walk = pull + 0.05 * pull.mean()
    walk /= walk.sum(axis=1, keepdims=True)
    xy = np.column_stack([spiral.real, spiral.imag])
    for number in range(1, _ROUNDS + 1):
        xy = xy + walk @ xy
        if number % 10 == 0:  # Often enough to keep the two coordinates from merging.
            xy = np.linalg.qr(xy - xy.mean(axis=0))[0]
    return 0.4 * p * (xy[:, 0] + 1j * xy[:, 1]) + 0.3 * spiral


def _spread(points: Any, rounds: int) -> Any:
    """Fill the unit square, and leave room for each node's label."""
    gap = _GAP / len(points) ** 0.5
    for _ in range(rounds):
        points = _unit(points.real) + 1j * _unit(points.imag)
        apart = points[:, None] - points
        distance = np.maximum(np.abs(apart), 1e-9)
        points = points + 0.4 * (apart * (gap / distance - 1.0).clip(0.0)).sum(axis=1)
    return _unit(points.real) + 1j * _unit(points.imag)


def _unit(values: Floats) -> Floats:
    return np.asarray(0.5 + (values - (values.max() + values.min()) / 2) / (np.ptp(values) or 1.0))
