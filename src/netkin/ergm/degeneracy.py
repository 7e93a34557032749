"""Checks that a model can be estimated, and that its weight lies where the chains have been."""

import math

import numpy as np
from scipy.special import entr, gammaln, xlogy

from netkin._core.errors import listing
from netkin.ergm.chains import State
from netkin.ergm.draws import whitening
from netkin.ergm.errors import DegenerateModelError, degenerate
from netkin.ergm.likelihood import log_choose
from netkin.ergm.mle import Estimate
from netkin.ergm.model import Model
from netkin.ergm.pseudo import Design, change_blocks
from netkin.kernels._types import Flags, Floats

_LOG_ODDS = np.array([-30.0, -8, -6, -4, -3, -2, -1, -0.5, 0, 0.5, 1, 2, 3, 4, 6, 8, 30])
_FEWEST_CASES = 2_000


def check_identified(model: Model, design: Design, fixed_edges: bool) -> None:
    """Refuse terms of which some combination is the same in every graph."""
    if fixed_edges and "edges" in model.names:
        raise ValueError("With fixed_edges=True the term 'edges' cannot vary. Drop it.")
    if not _dependent_columns(design.changes, fixed_edges).any():
        return
    # The observed graph may merely lack some configuration; random graphs lack none.
    generator, cases = np.random.default_rng(0), []
    for density in np.linspace(0.05, 0.95, 4 + _FEWEST_CASES // model.n_pairs):
        ties = generator.random((model.n, model.n), np.float32) < density
        ties = ties & ~np.eye(model.n, dtype=bool) if model.directed else _mirrored(ties)
        block = next(change_blocks(model, State.of_matrix(ties), model.energies))[1]
        cases.append(block[:, np.eye(block.shape[1], model.n) == 0].T)
    dependent = _dependent_columns(np.concatenate(cases), fixed_edges)
    if dependent.any():
        names = [name for name, flag in zip(model.names, dependent, strict=False) if flag]
        raise ValueError(
            f"The terms {listing(names)} are redundant: one follows from the others"
            f"{' and the fixed edge count' if fixed_edges else ''}. Drop one."
        )


def _dependent_columns(changes: Floats, intercept: bool) -> Flags:
    columns = np.column_stack([changes, np.ones(len(changes))]) if intercept else changes
    columns = columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-300)
    values, vectors = np.linalg.eigh(columns.T @ columns)
    dependent: Flags = (np.abs(vectors[:, values < 1e-11]) > 1e-5).any(axis=1)
    return dependent


def _mirrored(ties: Flags) -> Flags:
    upper = np.triu(ties, 1)
    mirrored: Flags = upper | upper.T
    return mirrored


def check_interior(model: Model, state: State, observed: Floats) -> None:
    """Refuse a graph whose statistics are plainly as extreme as can be."""
    n_mutual, _, n_null = state.census
    if model.n_dyads == n_null:
        raise DegenerateModelError("The graph has no edges, so there is nothing to model.")
    if model.n_dyads == n_mutual:
        raise DegenerateModelError(
            "The graph is complete, and weights are not modelled. Threshold it first."
        )
    absent = [name for name, count in zip(model.names, observed, strict=True) if count == 0]
    if absent:
        raise DegenerateModelError(
            f"The graph has no {listing(absent)}, so the coefficient is minus infinity. "
            "Drop the term."
        )


def check_far_graphs(
    model: Model, observed: Floats, estimate: Estimate, normalizer: float, n_edges: int | None
) -> None:
    """Refuse estimates that hold only because the chains never reached much likelier graphs.

    For any distribution of graphs, mean energy plus entropy is at most the log normalising
    constant. `normalizer` is an upper limit on what the chains found. A distribution that comes
    close, far from the observed graph, would have dominated the variance had they been there.
    """
    statistics, entropy = (
        _independent_dyads(model) if n_edges is None else _packed_graphs(model, n_edges)
    )
    white = whitening(estimate.spread)
    assert white is not None  # The estimate would not exist.
    squared_distances = (((statistics - observed) @ white) ** 2).sum(axis=1)
    log_shares = statistics @ estimate.coef + entropy - normalizer
    log_variances = log_shares + np.log1p(squared_distances)
    worst = int(log_variances.argmax())
    if log_variances[worst] > math.log(4 * len(observed)):
        term = int(
            (np.abs(statistics[worst] - observed) / np.diag(estimate.spread) ** 0.5).argmax()
        )
        cause = (
            "the coefficients that hold its graphs near the observed one give more weight to "
            f"quite different graphs ({model.names[term]} is {observed[term]:,.6g}, and "
            f"{statistics[worst, term]:,.6g} in those)"
        )
        raise degenerate(cause, model.names, n_edges is not None)


def _independent_dyads(model: Model) -> tuple[Floats, Floats]:
    """The mean statistics and the entropy of graphs with independent dyads, over a grid."""
    grid = np.meshgrid(_LOG_ODDS if model.directed else [-np.inf], _LOG_ODDS)
    asymmetric, mutual = np.exp(grid).reshape(2, -1)
    dyads = np.column_stack([np.ones_like(mutual), asymmetric, asymmetric, mutual])
    dyads /= dyads.sum(axis=1, keepdims=True)
    triads = np.einsum("ga,gb,gc->gabc", dyads, dyads, dyads).reshape(len(dyads), -1)
    density, n = np.minimum(dyads[:, 1] + dyads[:, 3], 1), model.n
    means = np.zeros((len(dyads), len(model.terms)))
    for mean, term in zip(means.T, model.terms, strict=True):
        if term.dyads is not None:
            mean += model.n_dyads * (dyads @ term.dyads)
        if term.triads is not None:
            mean += math.comb(n, 3) * (triads @ term.triads)
        for by_degree in (term.senders, term.receivers):
            if by_degree is not None:
                mean += n * (_binomial(n - 1, density) @ by_degree)
        if term.partners is not None:
            mean += model.n_pairs * density * (_binomial(n - 2, density**2) @ term.partners[:-1])
    return means, model.n_dyads * entr(dyads).sum(axis=1)


def _binomial(n: int, chances: Floats) -> Floats:
    k, p = np.arange(n + 1), chances[:, None]
    ways = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
    probabilities: Floats = np.exp(ways + xlogy(k, p) + xlogy(n - k, 1 - p))
    return probabilities


def _packed_graphs(model: Model, n_edges: int) -> tuple[Floats, Floats]:
    """The statistics of graphs with all edges in a clique or at hubs, and their labellings."""
    n, statistics, entropy = model.n, [], []
    low, high = np.triu_indices(n, 1)
    mutual_pairs, left = divmod(n_edges, 2) if model.directed else (n_edges, 0)
    for first, second in ((low, high), np.tril_indices(n, -1)):
        ties = np.zeros((n, n), bool)
        ties[first[: mutual_pairs + left], second[: mutual_pairs + left]] = True
        ties[second[:mutual_pairs], first[:mutual_pairs]] = True
        statistics.append(State.of_matrix(ties).measure(model))
        # Relabelling gives at least as many graphs as there are ways to place the busiest nodes.
        degrees = ties.sum(axis=1)
        entropy.append(log_choose(n, int((degrees == degrees.max()).sum())))
    return np.array(statistics), np.array(entropy)
