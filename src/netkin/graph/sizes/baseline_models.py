"""Baseline graphs that match an observed one in nodes, edges and weights."""

import bisect
from collections.abc import Callable
from typing import Any

import numpy as np

from netkin._core.options import as_choice, as_key
from netkin.graph.chance.models import barabasi_albert
from netkin.graph.chance.sampling import Sampler
from netkin.graph.chance.surrogates import edge_count_sampler
from netkin.graph.chance.theory import MODELS
from netkin.graph.packed import NO_WEIGHTS, Graph, as_graph
from netkin.kernels._types import Flags
from netkin.kernels.graph._models import UNIFORM
from netkin.kernels.graph._packed import Rows, pack_edges

# From a number of nodes, an average degree and a generator to one graph.
type Model = Callable[[int, float, np.random.Generator], Any]

_SECONDS_PER_CALL = 2e-4
_SECONDS_PER_EDGE = 1e-7


def as_baseline(baseline: Any) -> str:
    """Check a model's name or function, and return its title."""
    if callable(baseline):
        return str(getattr(getattr(baseline, "func", baseline), "__name__", "custom"))
    return as_choice("baseline", baseline, MODELS)


def baseline_sampler(graph: Graph, baseline: Any, p: float | None, size: int, rng: Any) -> Sampler:
    """Draws from a checked `baseline`; `p` is Watts and Strogatz's, and None for the others."""
    if callable(baseline):
        return _function_sampler(graph, baseline, rng)
    if baseline == "barabasi_albert":
        return _function_sampler(graph, _scale_free(graph), rng)
    return edge_count_sampler(graph, UNIFORM if baseline == "erdos_renyi" else p or 0.0, size, rng)


def _scale_free(graph: Graph) -> Model:
    """The first nodes have too few others to link to, so later ones must make up for that."""
    n, ends = graph.n_nodes, 1 if graph.directed else 2

    def draw(links: int, rng: Any = 0) -> Graph:
        return barabasi_albert(n, links * ends / n, directed=graph.directed, rng=rng, workers=1)

    choices = range(n, n * (n - 1) // ends + 1)
    low = bisect.bisect_left(choices, graph.n_edges)
    high = min(bisect.bisect_left(choices, 2 * graph.n_edges + 2), len(choices))
    at = bisect.bisect_left(
        choices, graph.n_edges, low, high, key=lambda links: draw(links).n_edges
    )
    if graph.n_edges < n - 1 or at == len(choices):
        raise ValueError(
            f"No Barabasi-Albert graph has the {n:,} nodes and {graph.n_edges:,} edges of "
            f"{graph.name}. Choose another baseline."
        )
    return lambda n, k, generator: draw(choices[at], generator)


def _function_sampler(graph: Graph, model: Model, rng: Any) -> Sampler:
    n, key, weights = graph.n_nodes, as_key(rng).tolist(), graph.edge_list()[3]

    def draw_one(number: int) -> tuple[Any, ...]:
        generator = np.random.default_rng([*key, number])
        drawn = as_graph(
            model(n, len(graph.targets) / n, generator), "The baseline", graph.directed
        )
        if drawn.shape != (n, n):
            raise ValueError(
                f"The baseline must return one graph of {n:,} nodes, not the shape {drawn.shape}."
            )
        _, sources, targets, own = drawn.edge_list()
        if not graph.weighted:
            return sources, targets, NO_WEIGHTS
        if not drawn.weighted:
            own = generator.choice(weights, len(sources), replace=len(sources) > len(weights))
        return sources, targets, own

    def draw_rows(first: int, last: int, stop: Flags) -> Rows:
        nothing = np.empty(0, np.uint32), np.empty(0, np.uint32), NO_WEIGHTS
        sources, targets, values = zip(nothing, *map(draw_one, range(first, last)), strict=True)
        offsets = np.cumsum([len(each) for each in sources])
        drawn = offsets, np.concatenate(sources), np.concatenate(targets), np.concatenate(values)
        return pack_edges(n, drawn, graph.directed)

    seconds = _SECONDS_PER_CALL + _SECONDS_PER_EDGE * graph.n_edges
    return Sampler(n, graph.directed, graph.nodes, graph.n_edges, seconds, draw_rows)
