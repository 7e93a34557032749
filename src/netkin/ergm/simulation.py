"""Graphs drawn from a model."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from netkin._core.arrays import order_of
from netkin._core.limits import check_result_size
from netkin._core.options import as_choice, as_count, as_flag, as_key
from netkin._core.parallel import count_workers, progress_bar
from netkin.ergm.chains import MAX_PROPOSALS, N_CHAINS, Chains, State, proposal_cap, unpack
from netkin.ergm.draws import effective_sizes
from netkin.ergm.errors import ConvergenceError
from netkin.ergm.model import Model, as_one_graph, model_for
from netkin.ergm.results import Fit
from netkin.ergm.terms import as_terms
from netkin.graph.packed import NO_WEIGHTS, Graph
from netkin.kernels._types import Flags, Floats

MAX_SIMULATIONS = 100_000_000
MAX_COEFFICIENT = 1e6

_PILOT_DRAWS = 48
_BURN_IN_DRAWS = 16
_BLOCK_PROPOSALS = 2_000_000  # A chain's, between two looks at the progress bar.
_BLOCK_PAIRS = 1 << 22  # A chain's, in the adjacency matrices that it holds at once.


def simulate(
    source: Any,
    terms: Sequence[str] | str | None = None,
    coef: Any = None,
    *,
    size: int | None = None,
    output: str = "graphs",
    fixed_edges: bool | None = None,
    directed: bool | None = None,
    interval: int | None = None,
    burn_in: int | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """Draw graphs from a fitted model, or from given terms and coefficients.

    Parameters
    ----------
    source
        A `Fit`, or the graph to start from. A graph needs `terms` and `coef`; with a `Fit` they,
        and `fixed_edges`, default to its own.
    terms, coef
        As for `fit`, and a number for each term: in their order, or by name in a mapping.
    size
        How many graphs; by default one, not in a stack.
    output
        "graphs" gives a `Graph`, and "statistics" only their statistics, as (size, terms).
    interval, burn_in
        The proposals between two draws, and before the first, in each of four chains. By default
        a pilot run finds an interval that makes draws nearly independent, or raises
        `ConvergenceError`. With an `interval`, `burn_in` defaults to 16 of them.

    Examples
    --------
    >>> import numpy as np
    >>> from netkin import ergm
    >>> graphs = ergm.simulate(np.zeros((20, 20)), "edges + gwesp(0.5)", [-3, 0.5], size=10, rng=0)
    >>> graphs.shape
    (10, 20, 20)
    """
    if isinstance(source, Fit):
        terms = source.terms if terms is None else terms
        coef = dict(zip(source.terms, source.coef, strict=True)) if coef is None else coef
        fixed_edges = source.fixed_edges if fixed_edges is None else fixed_edges
        source = source.graph
    if terms is None or coef is None:
        raise TypeError("To simulate from a graph, give terms and coef too. Or pass a Fit.")
    graph = as_one_graph(source, "source", directed)
    model = model_for(terms, graph)
    count = 1 if size is None else as_count("size", size, 1, MAX_SIMULATIONS)
    wants_graphs = as_choice("output", output, ("graphs", "statistics")) == "graphs"
    check_result_size(count * len(model.terms))
    if wants_graphs:
        check_result_size(count * (graph.n_nodes + 2 * graph.n_edges), "Use output='statistics'.")
    fixed = fixed_edges is not None and as_flag("fixed_edges", fixed_edges)
    coef = _as_coefficients(coef, model)
    chains = Chains(
        State.of_graph(graph), graph.directed, fixed, as_key(rng), count_workers(workers)
    )
    settle(chains, model, coef, interval, burn_in)
    blocks = draw_blocks(chains, model, coef, count, wants_graphs, progress)
    if not wants_graphs:
        counts = np.concatenate([block for block, _ in blocks])
        return counts[0] if size is None else counts
    return packed((ties for _, ties in blocks), graph, () if size is None else (count,))


def _as_coefficients(coef: Any, model: Model) -> Floats:
    if hasattr(coef, "items") and all(isinstance(name, str) for name, _ in coef.items()):
        names, numbers = [name for name, _ in coef.items()], [each for _, each in coef.items()]
        named = [term.name for term in as_terms(names, model.n, model.directed)]
        coef = [numbers[at] for at in order_of(named, model.names, "coef", "terms")]
    try:
        values = np.atleast_1d(np.asarray(coef, float))
    except TypeError, ValueError:
        raise TypeError(f"coef must be numbers in the order of terms, not {coef!r}.") from None
    if values.shape != (len(model.terms),):
        raise ValueError(
            f"coef has shape {values.shape}, but there are {len(model.terms)} terms. "
            "Give one number for each."
        )
    if not np.abs(values).max() <= MAX_COEFFICIENT:
        raise ValueError(f"coef must be finite, and at most {MAX_COEFFICIENT:,.0f} in size.")
    return values


def settle(
    chains: Chains, model: Model, coef: Floats, interval: int | None, burn_in: int | None
) -> None:
    """Burn the chains in, and set their interval."""
    if interval is not None:
        interval = as_count("interval", interval, 1, MAX_PROPOSALS)
        burn_in = _BURN_IN_DRAWS * interval if burn_in is None else burn_in
    if burn_in is not None:
        chains.interval = as_count("burn_in", burn_in, 0, _BURN_IN_DRAWS * MAX_PROPOSALS)
        chains.run(model, coef, 1, 0)
    chains.interval = _pilot_interval(chains, model, coef) if interval is None else interval


def _pilot_interval(chains: Chains, model: Model, coef: Floats) -> int:
    """Double the interval until a run shows neither drift nor much autocorrelation."""
    edges = as_terms("edges", model.n, model.directed)
    watched = Model(model.terms + edges, model.n, model.directed)
    chains.interval, before = chains.start.sweep, chains.n_proposals
    while True:
        sweep = max(state.sweep for state in chains.states)
        chains.interval = max(chains.interval, sweep)
        needed = chains.n_proposals - before + N_CHAINS * _PILOT_DRAWS * chains.interval
        if needed > proposal_cap(sweep):
            raise ConvergenceError(
                f"The chains did not settle within {proposal_cap(sweep):,} proposals; the model "
                "may be degenerate. Pass interval= to take their draws regardless."
            )
        draws = chains.run(watched, np.append(coef, 0), _PILOT_DRAWS, 0)[:, 0]
        draws_per_independent = N_CHAINS * _PILOT_DRAWS / float(effective_sizes(draws).min())
        if draws_per_independent < 3:
            return math.ceil(2 * draws_per_independent) * chains.interval
        chains.interval *= 2


def draw_blocks(
    chains: Chains, model: Model, coef: Floats, count: int, with_ties: bool, progress: bool
) -> Iterator[tuple[Floats, Flags]]:
    """Statistics, and adjacency matrices if asked for, of `count` draws in bounded blocks."""
    most = _BLOCK_PROPOSALS // chains.interval
    most = max(1, min(most, _BLOCK_PAIRS // model.n**2) if with_ties else most)
    n_words = chains.start.rows.shape[2]
    with progress_bar(count, progress) as show:
        for done in range(0, count, N_CHAINS * most):
            left = count - done
            length = min(most, -(-left // N_CHAINS))
            rows = np.empty((N_CHAINS, length * with_ties, model.n, n_words), np.uint64)
            counts = chains.run(model, coef, length, 0, rows).reshape(-1, len(coef))
            yield counts[:left], unpack(rows.reshape(-1, model.n, n_words)[:left], model.n)
            show(min(count, done + N_CHAINS * most))


def packed(blocks: Iterable[Flags], like: Graph, stack_shape: tuple[int, ...]) -> Graph:
    """Blocks of adjacency matrices as one stack."""
    degrees, targets, n_arcs = [], [], 0
    for ties in blocks:
        degrees.append(ties.sum(axis=2))
        targets.append((np.flatnonzero(ties) % like.n_nodes).astype(np.uint32))
        n_arcs += len(targets[-1])
        check_result_size(n_arcs, "Use output='statistics'.")
    ends = np.cumsum(np.concatenate(degrees)).reshape(-1, like.n_nodes)
    starts = np.column_stack([np.append(0, ends[:-1, -1]), ends])
    rows = starts, np.concatenate(targets), NO_WEIGHTS
    return Graph.from_rows(rows, like.directed, stack_shape, like.nodes)
