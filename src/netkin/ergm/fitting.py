"""Fit a model to a graph."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from netkin._core.options import as_choice, as_count, as_flag, as_key
from netkin._core.parallel import count_workers, progress_bar
from netkin.ergm.chains import MAX_PROPOSALS, Chains, State, proposal_cap
from netkin.ergm.degeneracy import check_far_graphs, check_identified, check_interior
from netkin.ergm.draws import tilt
from netkin.ergm.errors import ConvergenceError, DegenerateModelError
from netkin.ergm.likelihood import log_graph_count, normalizers
from netkin.ergm.mle import maximize
from netkin.ergm.model import Model, as_one_graph, model_for
from netkin.ergm.pseudo import Design, design_of, regress
from netkin.ergm.results import Fit
from netkin.graph.packed import Graph
from netkin.kernels._types import Floats

MAX_EFFECTIVE_SIZE = 1_000_000

_EFFECTIVE_SIZE = 400


def fit(
    graph: Any,
    terms: Sequence[str] | str,
    *,
    method: str = "mle",
    fixed_edges: bool = False,
    directed: bool | None = None,
    effective_size: int = _EFFECTIVE_SIZE,
    max_proposals: int | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Fit:
    """Fit an exponential random graph model: P(y) is proportional to exp(coef @ statistics(y)).

    Parameters
    ----------
    graph
        One graph, as `netkin.graph.Graph` takes it. Every non-zero entry is a tie.
    terms
        Names, in a list or joined by "+": "edges", "mutual", "asymmetric", a triad such as "201"
        or "021C", "triangles", "ttriple", "ctriple", "twopath", "kstar(2)", "istar(2)",
        "ostar(2)", "gwesp(0.5)". docs/ergm.md defines them.
    method
        "mle" is maximum likelihood: exact if dyads are independent, else by Monte Carlo.
        "mple" is maximum pseudo-likelihood: quick, but blind to degeneracy.
    fixed_edges
        Allow only graphs with the observed number of edges.
    effective_size
        The independent draws that the estimates must rest on. Their Monte Carlo error is about
        the standard error over the root of this.
    max_proposals
        The cap on the sampler's work. By default 300 million, plus 40,000 for each node and
        tied pair; more in proportion for a larger `effective_size`.
    progress
        Show how much of that cap is used.

    Raises
    ------
    DegenerateModelError
        If no finite coefficients make the model's graphs resemble this one.
    ConvergenceError
        If `max_proposals` was not enough.

    Examples
    --------
    >>> import numpy as np
    >>> from netkin import ergm
    >>> ties = np.random.default_rng(0).random((20, 20)) < 0.2
    >>> result = ergm.fit(ties, ["edges", "mutual"])
    >>> result.terms, result.coef.shape, result.method
    (('edges', 'mutual'), (2,), 'exact')
    """
    method = as_choice("method", method, ("mle", "mple"))
    fixed_edges, progress = as_flag("fixed_edges", fixed_edges), as_flag("progress", progress)
    effective_size = as_count("effective_size", effective_size, 100, MAX_EFFECTIVE_SIZE)
    if max_proposals is not None:
        max_proposals = as_count("max_proposals", max_proposals, 1, MAX_PROPOSALS)
    key, workers = as_key(rng), count_workers(workers)
    checked = as_one_graph(graph, "graph", directed)
    model, state = model_for(terms, checked), State.of_graph(checked)
    observed, design = state.measure(model), design_of(model, state)
    check_identified(model, design, fixed_edges)
    check_interior(model, state, observed)
    if method == "mple":
        return _fit_pseudo(checked, model, observed, design, fixed_edges)
    if model.has_independent_dyads and not fixed_edges:
        return _fit_exact(checked, model, observed, design)
    chains = Chains(state, model.directed, fixed_edges, key, workers)
    scale = max(1, effective_size / _EFFECTIVE_SIZE)
    cap = max_proposals or round(proposal_cap(state.sweep) * scale)
    with progress_bar(cap, progress) as show:

        def spend(proposals: int) -> None:
            show(chains.n_proposals)
            if chains.n_proposals + proposals > cap:
                raise ConvergenceError(
                    f"The fit did not converge within {cap:,} proposals. The chains mix slowly, "
                    "as they do when a model is close to degenerate. Change the terms, or raise "
                    "max_proposals."
                )

        return _fit_by_simulation(checked, model, observed, design, chains, effective_size, spend)


def _fit_pseudo(
    graph: Graph, model: Model, observed: Floats, design: Design, fixed_edges: bool
) -> Fit:
    """With the edge count fixed, an intercept stands in for the constraint."""
    regression = design.with_intercept() if fixed_edges else design
    found = regress(regression)
    if found is None:
        raise DegenerateModelError(
            "The pseudo-likelihood has no single finite maximum: the terms predict some ties "
            "perfectly, or do not vary in this graph. Drop a term, or try method='mle'."
        )
    q, density = len(observed), graph.n_edges / model.n_pairs if fixed_edges else 0.5
    null = model.n_pairs * (density * math.log(density) + (1 - density) * math.log1p(-density))
    estimates = found[0][:q], found[1][:q, :q], np.zeros(q)
    likelihoods = regression.log_likelihood(found[0]), 0.0, null
    return Fit(model.names, observed, *estimates, *likelihoods, "mple", graph, fixed_edges, design)


def _fit_exact(graph: Graph, model: Model, observed: Floats, design: Design) -> Fit:
    """Each dyad takes one of its states, independently."""
    states = np.array([term.dyads for term in model.terms]).T[:: 1 if model.directed else 3]
    found = tilt(states - observed / model.n_dyads)
    if found is None:
        raise DegenerateModelError(
            "The graph lacks mutual, asymmetric or null dyads altogether, so a coefficient is "
            "infinite. Drop a term."
        )
    coef, spread = found
    value = float(coef @ observed - model.n_dyads * np.logaddexp.reduce(states @ coef))
    estimates = coef, np.linalg.inv(model.n_dyads * spread).astype(float), np.zeros_like(coef)
    likelihoods = value, 0.0, -log_graph_count(model, None)
    return Fit(model.names, observed, *estimates, *likelihoods, "exact", graph, False, design)


def _fit_by_simulation(
    graph: Graph,
    model: Model,
    observed: Floats,
    design: Design,
    chains: Chains,
    effective_size: int,
    spend: Callable[[int], None],
) -> Fit:
    n_edges = graph.n_edges if chains.fixed_edges else None
    safe = np.zeros(len(observed))
    if "edges" in model.names:
        safe[model.names.index("edges")] = math.log(graph.n_edges / (model.n_pairs - graph.n_edges))
        # Graphs far denser than the observed one are slow to simulate, and already an answer.
        chains.most_tied = 4 * graph.n_edges + 1000
    found = regress(design.with_intercept() if chains.fixed_edges else design, ridge=0.1)
    guess = safe if found is None else found[0][: len(safe)]
    estimate = maximize(model, chains, observed, (safe, guess), effective_size, spend)
    precision = math.sqrt(_EFFECTIVE_SIZE / effective_size)
    n_draws = min(estimate.n_draws, 8 * effective_size)  # Most of the path mixes well.
    for normalizer in normalizers(model, chains, estimate.coef, n_draws, spend):
        upper_limit = normalizer.value + 4 * normalizer.error
        check_far_graphs(model, observed, estimate, upper_limit, n_edges)
        if normalizer.error <= precision * max(0.5, 0.01 * normalizer.travelled):
            break
    return Fit(
        terms=model.names,
        observed=observed,
        coef=estimate.coef,
        covariance=estimate.covariance,
        coef_error=estimate.error,
        log_likelihood=float(estimate.coef @ observed) - normalizer.value,
        log_likelihood_error=normalizer.error,
        null_log_likelihood=-log_graph_count(model, n_edges),
        method="mcmle",
        graph=graph,
        fixed_edges=chains.fixed_edges,
        _design=design,
        n_proposals=chains.n_proposals,
    )
