"""Where nodes stand."""

from typing import Any

import numpy as np

from netkin._core.arrays import real_array
from netkin._core.options import as_choice
from netkin.kernels._springs import settle, smooth, spread
from netkin.kernels._types import Floats
from netkin.plot.inputs import as_networks

_KINDS = ("spring", "circle")
_ROUNDS = 200
_MOST_FORCES = 20_000_000  # Pairs times rounds: large networks settle for fewer rounds.
_FEWEST_ROUNDS = 30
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
    pull = np.abs(weights).mean(axis=0)
    np.fill_diagonal(pull, 0.0)
    if as_choice("layout", choice, _KINDS) == "circle" or not pull.any() or p < 3:
        angles = 2.0 * np.pi * np.arange(p) / p
        return np.column_stack([(np.sin(angles) + 1.0) / 2, (np.cos(angles) + 1.0) / 2])
    pull = np.ascontiguousarray(pull + pull.T)
    pull *= 2.0 * p / pull.sum()  # Dense networks would otherwise collapse.
    rounds = min(_ROUNDS, max(_FEWEST_ROUNDS, _MOST_FORCES // p**2))
    x, y = _start(pull)
    settle(pull, np.linspace(0.15 * p**0.5, 0.005, rounds), x, y)
    spread(_GAP / p**0.5, rounds // 2, x, y)
    return np.column_stack([x, y])


def _start(pull: Floats) -> Floats:
    """A spiral's points, smoothed along the edges: neighbours start close, so few edges cross."""
    p = len(pull)
    spiral = np.sqrt((np.arange(p) + 0.5) / p) * np.exp(2.399963j * np.arange(p))
    walk = pull + 0.05 * pull.mean()
    walk /= walk.sum(axis=1, keepdims=True)
    walk += np.eye(p)  # Each point keeps a share of its own place.
    start = np.array([spiral.real, spiral.imag])
    smoothed = start.copy()
    smooth(walk, _ROUNDS, *smoothed)
    return np.asarray(0.4 * p * smoothed + 0.3 * start)
