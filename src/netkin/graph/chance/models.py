"""The four model graphs of van Wijk et al., each given by its size n and mean degree k."""

import math
from functools import partial
from typing import Any

import numpy as np

from netkin._core.arrays import Names, real_array
from netkin._core.limits import MAX_GRAPH_NODES
from netkin._core.options import as_count, as_flag, as_key, as_number
from netkin.graph.chance.sampling import Sampler, draw_all, size_axes
from netkin.graph.packed import NO_WEIGHTS, Graph
from netkin.kernels._types import Floats, Integers
from netkin.kernels.graph._models import UNIFORM, draw_preferential, draw_rings

_SECONDS_PER_EDGE = 2e-8


def watts_strogatz(
    n: int,
    k: float,
    p: float,
    size: int | None = None,
    *,
    weights: Any = None,
    directed: bool = False,
    rng: Any = None,
    workers: int | None = None,
) -> Graph:
    """A ring lattice in which each edge has one end moved, with probability p, to a free node.

    This is the model as published, and networkx's. igraph moves both ends.

    Parameters
    ----------
    n, k
        Nodes, and mean degree (out-degree if directed). There are `round(n * k / 2)` edges, or
        `round(n * k)` arcs.
    size
        The number of graphs in a stack; None gives one graph.
    weights
        One for each edge, dealt out at random.
    rng
        Anything `numpy.random.default_rng` takes. The result does not depend on `workers`.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.watts_strogatz(100, 10, 0.1, size=50, rng=0)
    Graph stack (50,): 100 nodes, 500 edges, undirected, binary
    """
    return _ring_model(n, k, as_number("p", p, 0.0, 1.0), size, weights, directed, rng, workers)


def ring_lattice(
    n: int,
    k: float,
    size: int | None = None,
    *,
    weights: Any = None,
    directed: bool = False,
    rng: Any = None,
    workers: int | None = None,
) -> Graph:
    """Nodes on a ring, each linked to its k nearest. The options are those of `watts_strogatz`.

    Unless k is even, the longest edges are a random choice among those of their length.
    """
    return _ring_model(n, k, 0.0, size, weights, directed, rng, workers)


def erdos_renyi(
    n: int,
    k: float,
    size: int | None = None,
    *,
    weights: Any = None,
    directed: bool = False,
    rng: Any = None,
    workers: int | None = None,
) -> Graph:
    """A uniform choice among the graphs of mean degree k. The options are `watts_strogatz`'s."""
    return _ring_model(n, k, UNIFORM, size, weights, directed, rng, workers)


def barabasi_albert(
    n: int,
    k: float,
    size: int | None = None,
    *,
    appeal: float = 0.0,
    directed: bool = False,
    rng: Any = None,
    workers: int | None = None,
) -> Graph:
    """A scale-free graph: each new node links to k / 2 earlier ones, chosen by their degree.

    The first nodes link to all before them, so the mean degree falls a little short of k.

    Parameters
    ----------
    appeal
        Added to every degree. 0 is the model as published; igraph's default is 1.
    directed
        Each new node sends k arcs.
    n, size, rng, workers
        As for `watts_strogatz`.
    """
    n, directed = as_count("n", n, 2, MAX_GRAPH_NODES), as_flag("directed", directed)
    ends = 1 if directed else 2
    each = as_number("k", k, ends, max(n - 1, ends)) / ends
    draw = partial(
        draw_preferential, n, each, as_number("appeal", appeal, 0.0, 1e6), directed, as_key(rng)
    )
    n_edges = each * (n - (each + 1) / 2)  # Exactly so, if `each` is whole.
    sampler = Sampler(n, directed, None, n_edges, _SECONDS_PER_EDGE * n_edges, draw)
    return draw_all(sampler, size_axes(size), workers)


def ring_sampler(
    n: int,
    offsets: Integers,
    weights: Floats,
    directed: bool,
    p: float,
    size: int,
    rng: Any,
    nodes: Names | None = None,
) -> Sampler:
    """`size` draws for each list of weights that `offsets` marks; `p` may be `UNIFORM`."""
    n_edges = offsets.item(-1) / (len(offsets) - 1 or 1)
    draw = partial(draw_rings, n, offsets, weights, directed, p, as_key(rng), size)
    return Sampler(n, directed, nodes, n_edges, _SECONDS_PER_EDGE * (n_edges + n), draw)


def _ring_model(
    n: int,
    k: float,
    p: float,
    size: int | None,
    weights: Any,
    directed: bool,
    rng: Any,
    workers: int | None,
) -> Graph:
    n, directed = as_count("n", n, 2, MAX_GRAPH_NODES), as_flag("directed", directed)
    n_edges = int(n * as_number("k", k, 0, n - 1) / (1 if directed else 2) + 0.5)
    shape = size_axes(size)
    values = NO_WEIGHTS if weights is None else _edge_weights(weights, n_edges)
    sampler = ring_sampler(
        n, np.array([0, n_edges]), values, directed, p, math.prod(shape) or 1, rng
    )
    return draw_all(sampler, shape, workers)


def _edge_weights(weights: Any, n_edges: int) -> Floats:
    values = np.array(real_array(weights, "weights"), np.float64)
    if values.shape != (n_edges,):
        raise ValueError(
            f"weights must hold one number for each of the {n_edges:,} edges, "
            f"but has the shape {values.shape}."
        )
    if not (np.isfinite(values).all() and values.all()):
        raise ValueError("weights must be finite and not 0, which stands for no edge.")
    return values
