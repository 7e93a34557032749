"""Random graphs that keep something of a given one: its degrees, or its number of edges."""

import math
from functools import partial
from typing import Any

import numpy as np

from netkin._core.errors import warn
from netkin._core.options import as_flag, as_key, as_number
from netkin.graph.chance.models import ring_sampler
from netkin.graph.chance.sampling import Sampler, draw_all, first_rows, size_axes
from netkin.graph.measures.connectivity import count_components
from netkin.graph.packed import Graph, as_graph
from netkin.kernels._types import Integers
from netkin.kernels.graph._models import UNIFORM
from netkin.kernels.graph._packed import edge_offsets
from netkin.kernels.graph._rewiring import REWIRABLE, SUCCESSES, TRIALS, Rules, draw_rewired

_MOST_TRIALS_PER_EDGE = 1e9
_SECONDS_PER_TRIAL = 8e-9
_NO_ORDER: tuple[Integers, Integers] = np.empty(0, np.int64), np.empty(0, np.int64)


class Rewired(Graph):
    """The result of `rewire`: a `Graph`, and how far its chain moved.

    Attributes
    ----------
    trials, successes
        The swaps tried and made; arrays for a stack.
    rewirable
        False where no other graph has these degrees, so that nothing was tried.
    """

    trials: Any
    successes: Any
    rewirable: Any

    def __repr__(self) -> str:
        made, tried = np.sum(self.successes), np.sum(self.trials)
        return f"{super().__repr__()}; {made:,} swaps in {tried:,} trials"


def rewire(
    g: Any,
    size: int | None = None,
    *,
    trials_per_edge: float = 10,
    connected: bool = False,
    keep_mutual: bool = False,
    directed: bool | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Rewired:
    """Maslov-Sneppen surrogates: random graphs with the same (in- and out-) degrees.

    The chain is uniform over those graphs: a failed trial counts as a step, and directed
    3-cycles can reverse. Weights travel with their edges, so strengths change. A graph that
    cannot be rewired comes back unchanged, with a warning.

    Parameters
    ----------
    g, directed
        A graph or a stack; see `Graph`.
    size
        Surrogates for each graph, on a new last axis of the stack. None gives one, and no axis.
    trials_per_edge
        Swaps tried, for each edge.
    connected
        Keep a (strongly) connected graph so.
    keep_mutual
        Keep each node's numbers of mutual, outgoing and incoming one-way links.
    rng
        Anything `numpy.random.default_rng` takes. The result does not depend on `workers`.
    workers, progress
        Threads to use (by default one per CPU), and whether to show a progress bar.

    Examples
    --------
    >>> from netkin import graph
    >>> surrogate = graph.rewire(graph.ring_lattice(100, 10), rng=0)
    >>> surrogate.trials, graph.max_degree(surrogate)
    (5000, 10)
    """
    graph = as_graph(g, "g", directed)
    rules = swap_rules(graph, keep_mutual, connected)
    return _rewired(graph, size, trials_per_edge, rules, rng, workers, progress)


def shuffle(
    g: Any,
    size: int | None = None,
    *,
    directed: bool | None = None,
    rng: Any = None,
    workers: int | None = None,
) -> Graph:
    """Surrogates with the same edges, weights and all, between random pairs of nodes.

    The options are those of `rewire`.
    """
    graph, axes = as_graph(g, "g", directed), size_axes(size)
    sampler = edge_count_sampler(graph, UNIFORM, math.prod(axes) or 1, rng)
    return draw_all(sampler, graph.stack_shape + axes, workers)


def latticize(
    g: Any,
    size: int | None = None,
    *,
    keep_degrees: bool = False,
    trials_per_edge: float = 100,
    connected: bool = False,
    directed: bool | None = None,
    rng: Any = None,
    workers: int | None = None,
) -> Graph:
    """Lattice surrogates: the ring lattice with as many edges, and the weights dealt at random.

    Parameters
    ----------
    keep_degrees
        Instead, put the nodes on a ring in random order, and make those of `rewire`'s swaps that
        do not lengthen the edges. That is a greedy search, not a uniform sample.
    trials_per_edge, connected
        As for `rewire`; only with `keep_degrees`.
    g, size, directed, rng, workers
        As for `rewire`.
    """
    graph, axes = as_graph(g, "g", directed), size_axes(size)
    if as_flag("keep_degrees", keep_degrees):
        rules = swap_rules(graph, False, connected)._replace(towards_lattice=True)
        return _rewired(graph, size, trials_per_edge, rules, rng, workers, False)
    if connected is not False:
        raise ValueError("connected applies only with keep_degrees=True.")
    sampler = edge_count_sampler(graph, 0.0, math.prod(axes) or 1, rng)
    return draw_all(sampler, graph.stack_shape + axes, workers)


def edge_count_sampler(graph: Graph, p: float, size: int, rng: Any) -> Sampler:
    """`size` Watts-Strogatz or `UNIFORM` graphs with each graph's edge count and weights."""
    offsets, weights = edge_offsets(graph.starts, graph.directed), graph.weights
    if len(weights):
        weights = graph.edge_list()[3]
    return ring_sampler(graph.n_nodes, offsets, weights, graph.directed, p, size, rng, graph.nodes)


def swap_rules(graph: Graph, keep_mutual: bool, connected: bool) -> Rules:
    """Check what the swaps are asked to keep."""
    if as_flag("connected", connected):
        count = count_components(graph)
        if (count > 1).any():
            worst = count.argmax()
            raise ValueError(
                f"connected=True keeps a graph connected, but {graph.label(worst)} has "
                f"{count[worst]:,} {'strong ' * graph.directed}components."
            )
    keep_mutual = as_flag("keep_mutual", keep_mutual) and graph.directed
    return Rules(graph.directed, keep_mutual, bool(connected), False)


class Swaps:
    """A run of `size` degree-preserving surrogates for each graph, and its record."""

    def __init__(
        self, graph: Graph, size: int, trials_per_edge: float, rules: Rules, rng: Any
    ) -> None:
        each = as_number("trials_per_edge", trials_per_edge, 0.0, _MOST_TRIALS_PER_EDGE)
        n, count = graph.n_nodes, len(graph.starts)
        self._graph, self._size = graph, size
        self.record = np.empty((count * size, 3), np.int64)
        order, mutual = _mutual_first(graph) if rules.keep_mutual else _NO_ORDER
        draw = partial(
            draw_rewired, graph.starts, graph.targets, graph.weights, (*rules,), order, mutual,
            each, as_key(rng), size or 1, self.record,
        )  # fmt: skip
        n_edges = len(graph.targets) / ((count or 1) * (1 if graph.directed else 2))
        seconds = _SECONDS_PER_TRIAL * (n_edges * (each + 2) * (1 + 9 * rules.connected) + n)
        self.sampler = Sampler(n, graph.directed, graph.nodes, n_edges, seconds, draw)

    def report_unchanged(self) -> None:
        """After the run, warn of graphs for which no swap was made at all."""
        if np.count_nonzero(self.record) == self.record.size:
            return
        by_graph = self.record.reshape(-1, self._size, 3)
        trials, rewirable = by_graph[:, 0, TRIALS], by_graph[:, 0, REWIRABLE] > 0
        moved = by_graph[:, :, SUCCESSES].any(axis=1)
        stuck = np.flatnonzero(~rewirable | (~moved & (trials > 0)))
        if len(stuck):
            first = stuck[0]
            cause = (
                f"no swap succeeded in {trials[first]:,} trials"
                if rewirable[first]
                else "no other graph has its degrees"
            )
            others = f" So do {len(stuck) - 1:,} more graphs." if len(stuck) > 1 else ""
            warn(
                f"{self._graph.label(first)} cannot be rewired: {cause}. "
                f"It comes back unchanged.{others}"
            )


def _rewired(
    graph: Graph,
    size: int | None,
    trials_per_edge: float,
    rules: Rules,
    rng: Any,
    workers: int | None,
    progress: bool,
) -> Rewired:
    axes = size_axes(size)
    swaps = Swaps(graph, axes[0] if axes else 1, trials_per_edge, rules, rng)
    rows = first_rows(swaps.sampler, len(swaps.record), workers, progress)
    swaps.report_unchanged()
    result = Rewired.from_rows(rows, graph.directed, graph.stack_shape + axes, graph.nodes)
    result.trials, result.successes, rewirable = result.shaped_columns(swaps.record)
    result.rewirable = rewirable > 0
    return result


def _mutual_first(graph: Graph) -> tuple[Integers, Integers]:
    """The order of each graph's arcs that `draw_rewired` asks for, and its mutual pairs."""
    offsets, sources, targets, _ = graph.edge_list()
    n, which = graph.n_nodes, np.repeat(np.arange(graph.n_graphs), np.diff(offsets))
    places, mirrors = (which * n + sources) * n + targets, (which * n + targets) * n + sources
    is_mutual = np.isin(mirrors, places, assume_unique=True)
    is_reverse = is_mutual & (sources > targets)
    section = np.where(is_mutual, 2 * is_reverse, 1)
    order = np.lexsort((np.where(is_reverse, mirrors, places), section, which))
    return order - offsets[which], np.bincount(which[is_reverse], minlength=graph.n_graphs)
