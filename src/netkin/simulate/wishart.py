"""The G-Wishart law: precision matrices that are zero where a graph has no edge."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.limits import check_limit
from netkin._core.options import as_count, as_key, as_number
from netkin._core.parallel import NEVER_SET, run_chunks
from netkin._core.stacks import Stack, aligned, as_stack
from netkin.kernels._random import Key
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.simulate._g_wishart import Wishart, draw_graphs, draw_precisions, repeat_graphs
from netkin.simulate.inputs import finite, named, new_draws, sources

MAX_RANDOM_NODES = 500
MAX_SWEEPS = 100_000
LOWEST_DF, HIGHEST_DF = 2.0, 1e9
_TRIES = 500
_SWEEPS = 20  # Even at the lowest df, the start is no longer seen after five.
_FORGOTTEN = 1e-4  # What may be left of the Gibbs sampler's start.


def g_wishart(
    graph: Any,
    df: float,
    *,
    scale: Any = None,
    size: int | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """Precision matrices K with the density `det(K)^((df - 2) / 2) exp(-tr(scale K) / 2)`.

    K is zero where `graph` has no edge, and the graph need not be decomposable. With the default
    scale, `K[i, i]` is chi-squared with `df` plus node i's degree as its degrees of freedom.

    Parameters
    ----------
    graph
        An undirected graph `(p, p)`, or a stack. Non-zero entries are edges.
    df
        The degrees of freedom, BDgraph's `b`: any number from 2 up.
    scale
        A positive definite `(p, p)` matrix, BDgraph's `D`; by default the identity.
    size
        Draws for each graph, on an axis of their own.
    rng, workers, progress
        As for `random_networks`.

    Examples
    --------
    >>> from netkin import simulate
    >>> cycle = [[0, 1, 0, 1], [1, 0, 1, 0], [0, 1, 0, 1], [1, 0, 1, 0]]
    >>> draws = simulate.g_wishart(cycle, 3, size=200_000, rng=0)
    >>> float(draws[:, 0, 0].mean().round(1)), bool(draws[:, 0, 2].any())
    (5.0, False)
    """
    stack = as_stack(graph, "graph")
    p = stack.p
    check_limit("graph has {} nodes", p, MAX_RANDOM_NODES, "Use fewer nodes.")
    law = wishart_law(p, df)
    if scale is not None:
        law = _with_scale(law, aligned(as_stack(scale, "scale"), stack))
    draws, shape, each = new_draws(stack, size, p, p)
    key = as_key(rng)

    def task(start: int, stop: int, flag: Flags) -> None:
        graphs = np.empty((stop - start, p, p), np.bool_)
        repeat_graphs(sources(stack, start, stop, each), start, each, graphs)
        draw_precisions(key, np.arange(start, stop), graphs, law, False, draws[start:stop], flag)

    run_chunks(
        task,
        len(draws),
        seconds_each=seconds_per_draw(law),
        open_ended=True,
        workers=workers,
        progress=progress,
    )
    if np.count_nonzero(np.isnan(draws[:, 0, 0])):
        raise ValueError("A draw was singular to rounding. Use a larger df or a milder scale.")
    return named(draws.reshape(shape), stack.nodes, rows_too=True)


def wishart_law(p: int, df: float) -> Wishart:
    """The law with the identity as its scale."""
    df = as_number("df", df, LOWEST_DF, HIGHEST_DF)
    return Wishart(df, np.eye(p), _TRIES, _SWEEPS)


def _with_scale(law: Wishart, scale: Stack) -> Wishart:
    matrix = np.ascontiguousarray(finite(scale.array, "scale"))
    if scale.shape or not np.allclose(matrix, matrix.T) or np.linalg.eigvalsh(matrix)[0] <= 0:
        raise ValueError("scale must be one symmetric, positive definite matrix.")
    if np.array_equal(matrix, law.scale):
        return law
    # On a complete graph, the sweeps forget their start at the rate of Gauss-Seidel on `scale`.
    rate = np.abs(np.linalg.eigvals(np.linalg.solve(np.tril(matrix), np.triu(matrix, 1)))).max()
    extra = math.ceil(math.log(_FORGOTTEN) / math.log(min(max(rate, _FORGOTTEN), 1 - 1e-12)))
    check_limit(
        "scale is so nearly singular that a draw needs {} sweeps",
        law.sweeps + extra,
        MAX_SWEEPS,
        "Add a little to its diagonal.",
    )
    return Wishart(law.df, matrix, 0, law.sweeps + extra)


def seconds_per_draw(law: Wishart) -> float:
    """A rough cost, for sizing chunks."""
    p = len(law.scale)
    if law.tries and p < law.df:
        return 3e-8 * p**2
    return law.sweeps * (2e-8 * p**2 + 3e-10 * p**3)


@dataclass(frozen=True)
class RandomNetworks:
    """Networks on random graphs. Each depends on the keys and on its stream's number alone."""

    density: float
    law: Wishart
    graph_key: Key
    weight_key: Key

    @classmethod
    def checked(
        cls, n_nodes: int, density: float, df: float, rng: np.random.Generator
    ) -> RandomNetworks:
        """Check the arguments, and take the keys from `rng`."""
        p, density = as_graph_law(n_nodes, density)
        return cls(density, wishart_law(p, df), as_key(rng), as_key(rng))

    @property
    def p(self) -> int:
        """Nodes in each network."""
        return len(self.law.scale)

    def draw(self, streams: Integers, stop: Flags = NEVER_SET, out: Floats | None = None) -> Floats:
        """The networks of these streams; unfinished if `stop` has been set."""
        graphs = np.empty((len(streams), self.p, self.p), np.bool_)
        out = np.empty(graphs.shape) if out is None else out
        draw_graphs(self.graph_key, streams, self.density, graphs)
        draw_precisions(self.weight_key, streams, graphs, self.law, True, out, stop)
        return out

    def first(self, count: int, workers: int | None, progress: bool = False) -> Floats:
        """The networks of the first `count` streams."""
        networks = np.empty((count, self.p, self.p))

        def task(start: int, stop: int, flag: Flags) -> None:
            self.draw(np.arange(start, stop), flag, networks[start:stop])

        seconds = seconds_per_draw(self.law)
        run_chunks(
            task, count, seconds_each=seconds, open_ended=True, workers=workers, progress=progress
        )
        return networks


def as_graph_law(n_nodes: int, density: float) -> tuple[int, float]:
    """Check the size and the density of random graphs."""
    return as_count("n_nodes", n_nodes, 2, MAX_RANDOM_NODES), as_number("density", density, 1e-9, 1)
