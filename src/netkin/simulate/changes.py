"""Pairs of population networks, the second a manipulation of the first."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import Names, for_kernel
from netkin._core.frames import as_frame
from netkin._core.options import as_choice, as_count, as_generator, as_key, as_number
from netkin._core.parallel import run_chunks
from netkin._core.stacks import index_label
from netkin.kernels._random import Key
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.simulate._changes import HALF, STRONGEST, Change, change_edges, find_unfit
from netkin.networks.pairs import similarity
from netkin.simulate.inputs import as_weights, new_draws, not_a_population, undirected
from netkin.simulate.populations import random_source
from netkin.simulate.wishart import seconds_per_draw

MAX_DRAWS = 1_000_000
_FACTORS = {"halve": 0.5, "remove": 0.0, "flip": -1.0}
_EVERYWHERE = {
    "dampen": Change(0.0, 0.8, 0.8),
    "jitter": Change(HALF, 1.25, 0.8),
    "none": Change(0.0, 1.0, 1.0),
}
CHANGES = (*_FACTORS, *_EVERYWHERE)


@dataclass(frozen=True, eq=False, repr=False)
class NetworkPairs:
    """Networks before and after a change. Both are positive definite.

    Attributes
    ----------
    first, second
        `(p, p)` each, or two stacks.
    redraws
        For each pair, the draws that were dropped because `second` was not positive definite.
    nodes
        The nodes' names, or None.
    """

    first: Floats
    second: Floats
    redraws: Any
    nodes: Names | None = None

    @property
    def redraw_share(self) -> float:
        """The share of all draws that was dropped. If it is large, the pairs are a selection."""
        dropped = int(np.sum(self.redraws))
        return dropped / max(dropped + np.size(self.redraws), 1)

    def __repr__(self) -> str:
        return (
            f"Network pairs: {np.size(self.redraws):,} of {self.first.shape[-1]} nodes; "
            f"{self.redraw_share:.1%} of the draws were not positive definite and drawn again"
        )

    def to_frame(self) -> Any:
        """A pandas frame with each pair's sF and redraws."""
        similarities = np.ravel(similarity(self.first, self.second))
        return as_frame({"similarity": similarities, "redraws": np.ravel(self.redraws)})


def manipulate(
    network: Any,
    change: str | float,
    *,
    edges: str | float | None = None,
    size: int | None = None,
    max_draws: int = 1000,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> NetworkPairs:
    """Change a network's edges, as in Study II of Ulitzsch, Khanna, Rhemtulla and Domingue.

    Parameters
    ----------
    network
        Partial correlations `(p, p)`, or a stack.
    change
        "halve", "remove" or "flip" the chosen `edges`, or a number to multiply them by. Or, for
        all edges: "dampen" (times 0.8), "jitter" (a random half times 1.25 and the others times
        0.8) or "none".
    edges
        "strongest", or a share of the edges that are present, chosen at random. Their number
        is rounded, halves up, and at least 1.
    size
        Changed versions of each network, on an axis of their own.
    max_draws
        Edges are chosen again until the result is positive definite, at most so many times.
        After that it is an error.
    rng, workers, progress
        As for `random_networks`.

    Examples
    --------
    >>> from netkin import simulate
    >>> network = [[0, 0.4, 0], [0.4, 0, 0.2], [0, 0.2, 0]]
    >>> simulate.manipulate(network, "flip", edges="strongest").second[1]
    array([-0.4,  0. ,  0.2])
    """
    stack, how = as_weights(network, "network"), _as_change(change, edges)
    first, shape, each = new_draws(stack, size, stack.p, stack.p)
    key = as_key(rng)
    given = undirected(stack, 0, stack.size)
    unsound, empty = find_unfit(given)
    if unsound >= 0:
        raise not_a_population(stack, unsound)
    if edges is not None and empty >= 0:
        raise ValueError(f"{stack.label(empty)} has no edge to change.")
    max_draws = as_count("max_draws", max_draws, 1, MAX_DRAWS)
    is_random = how.factor != how.others and how.share not in (STRONGEST, 1.0)
    job = _Redraws(key, how, max_draws if is_random else 1, first, shape[:-2])
    job.run(lambda pairs, *_: (given, pairs // each), 5e-9 * stack.p**2, workers, progress)
    return job.result(stack.nodes)


def random_pairs(
    n_nodes: int,
    density: float,
    change: str | float,
    *,
    edges: str | float | None = None,
    df: float | None = None,
    edge_sd: float | None = None,
    strongest_edge: float | None = None,
    size: int | None = None,
    max_draws: int = 1000,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> NetworkPairs:
    """Draw `random_networks` and `manipulate` them; the arguments are theirs.

    Where the result is not positive definite, the first network is drawn again too.

    Examples
    --------
    >>> from netkin import simulate
    >>> pairs = simulate.random_pairs(10, 0.5, "remove", edges=0.2, size=100, rng=0)
    >>> pairs
    Network pairs: 100 of 10 nodes; 0.0% of the draws were not positive definite and drawn again
    >>> pairs.second.shape
    (100, 10, 10)
    """
    how, generator = _as_change(change, edges), as_generator(rng)
    max_draws = as_count("max_draws", max_draws, 1, MAX_DRAWS)
    source, shape = random_source(n_nodes, density, (df, edge_sd, strongest_edge), size, generator)
    first = np.empty((math.prod(shape), source.p, source.p))
    job = _Redraws(as_key(generator), how, max_draws, first, shape)

    def draw_first(pairs: Integers, streams: Integers, flag: Flags) -> tuple[Floats, Integers]:
        return for_kernel(source.draw(streams, flag)), np.arange(len(pairs))

    job.run(draw_first, seconds_per_draw(source.law), workers, progress)
    return job.result(None)


def _as_change(change: str | float, edges: str | float | None) -> Change:
    if isinstance(change, str) and as_choice("change", change, CHANGES) in _EVERYWHERE:
        if edges is not None:
            raise ValueError(f"{change!r} applies to all edges, so leave out edges.")
        return _EVERYWHERE[change]
    factor = _FACTORS[change] if isinstance(change, str) else as_number("change", change, -1e6, 1e6)
    if edges is None or (isinstance(edges, str) and edges != "strongest"):
        raise ValueError(f"{change!r} needs edges='strongest' or a share, such as edges=0.2.")
    share = STRONGEST if isinstance(edges, str) else as_number("edges", edges, 1e-9, 1.0)
    return Change(share, factor, 1.0)


class _Redraws:
    """Draws each pair until its second network is positive definite."""

    def __init__(
        self, key: Key, change: Change, max_draws: int, first: Floats, shape: tuple[int, ...]
    ) -> None:
        self._key, self._change, self._max_draws, self._shape = key, change, max_draws, shape
        self._p, self._sides = first.shape[-1], (first, np.empty(first.shape))
        self._redraws = np.zeros(len(first), np.int64)

    def run(
        self,
        draw_first: Callable[[Integers, Integers, Flags], tuple[Floats, Integers]],
        seconds_each: float,
        workers: int | None,
        progress: bool,
    ) -> None:
        """`draw_first` takes the pairs' numbers, their random streams and the flag to stop.

        It returns networks, and for each pair the index of its own.
        """

        def task(start: int, stop: int, flag: Flags) -> None:
            pending, streams = np.arange(start, stop), np.arange(start, stop)
            for n_drawn in range(1, self._max_draws + 1):
                networks, sources = draw_first(pending, streams, flag)
                n_left = change_edges(
                    self._key, streams, networks, sources, self._change, pending, *self._sides
                )
                if flag[0] or not n_left:
                    return
                pending = pending[:n_left]
                self._redraws[pending], streams = n_drawn, pending + (n_drawn << 32)
            pair = index_label("pair", self._shape, pending[0]) if self._shape else "the pair"
            more = " Or raise max_draws." if self._max_draws > 1 else ""
            raise ValueError(
                f"The changed network of {pair} was not positive definite in any of "
                f"{self._max_draws:,} draws. Use weaker edges, or a milder change.{more}"
            )

        run_chunks(
            task,
            len(self._redraws),
            seconds_each=seconds_each,
            multiple=max(1, 25_600 // self._p**2),  # Each round costs some Python.
            open_ended=True,
            workers=workers,
            progress=progress,
        )

    def result(self, nodes: Names | None) -> NetworkPairs:
        """The pairs in the user's shape."""
        (first, second), shape = self._sides, (*self._shape, self._p, self._p)
        redraws = self._redraws.reshape(self._shape) if self._shape else int(self._redraws[0])
        return NetworkPairs(first.reshape(shape), second.reshape(shape), redraws, nodes)
