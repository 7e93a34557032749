import math
import pickle

import naive_ergm as naive
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit

from netkin import ergm
from netkin.ergm import degeneracy, pseudo
from netkin.ergm.model import Model
from netkin.ergm.terms import as_terms


def from_arcs(n, arcs, directed):
    ties = np.zeros((n, n), bool)
    ties[tuple(np.array([list(map(int, arc)) for arc in arcs.split()]).T)] = True
    return ties if directed else ties | ties.T


SIX = from_arcs(6, "01 02 12 23 34 24 45 05", False)
GAPPED = from_arcs(6, "01 02 03 04 05 12 13 14 15", False)  # Few graphs have a gwesp like it.
FOUR = from_arcs(4, "01 10 12 23 30 02", True)
KARATE = nx.karate_club_graph()


@pytest.mark.parametrize(
    ("ties", "terms", "fixed"),
    [
        (SIX, ["edges", "triangles"], False),
        (SIX, ["edges", "kstar(2)", "gwesp(0.5)"], False),
        (GAPPED, ["edges", "gwesp(0.5)"], False),
        (SIX, ["triangles", "kstar(2)"], True),
        (FOUR, ["edges", "mutual", "021C"], False),
        (FOUR, ["asymmetric", "ttriple"], False),
        (FOUR, ["mutual", "gwesp(0.5)"], True),
        (FOUR, ["mutual"], True),
    ],
)
def test_monte_carlo_fit_matches_enumeration(ties, terms, fixed):
    directed = ties is FOUR
    coef, stderr, log_likelihood = naive.exact_fit(ties, terms, directed, fixed)
    fit = ergm.fit(ties, terms, fixed_edges=fixed, effective_size=20_000, rng=0)
    assert fit.method == "mcmle"
    assert (np.abs(fit.coef - coef) < 4 * fit.coef_error).all()
    assert (fit.coef_error < 0.015 * stderr).all()
    assert_allclose(fit.stderr, stderr, rtol=0.05)
    assert abs(fit.log_likelihood - log_likelihood) < 4 * fit.log_likelihood_error < 0.1
    assert fit.null_log_likelihood == pytest.approx(
        -math.log(len(naive.rivals(ties, directed, fixed)))
    )


@pytest.mark.parametrize("terms", [["edges"], ["edges", "mutual"], ["asymmetric"]])
def test_independent_dyads_are_fitted_exactly(terms):
    coef, stderr, log_likelihood = naive.exact_fit(FOUR, terms, True, False)
    fit = ergm.fit(FOUR, terms)
    assert (fit.method, fit.n_proposals) == ("exact", 0)
    assert_allclose([*fit.coef, *fit.stderr], [*coef, *stderr], atol=1e-7)
    assert fit.aic == pytest.approx(2 * len(terms) - 2 * log_likelihood)
    assert fit.explained_deviance == pytest.approx(24 * math.log(2) + 2 * log_likelihood)


def test_monte_carlo_errors_are_honest():
    ties = naive.random_ties(16, 0.3, True, 0)
    fits = [ergm.fit(ties, "edges + mutual + 021C", rng=seed, workers=1) for seed in range(30)]
    values = np.array([[*fit.coef, fit.log_likelihood] for fit in fits])
    stated = np.array([[*fit.coef_error, fit.log_likelihood_error] for fit in fits])
    assert_allclose(values.std(axis=0, ddof=1), stated.mean(axis=0), rtol=0.4)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("fixed", [True, False])
def test_pseudo_likelihood_solves_the_logistic_regression(directed, fixed, monkeypatch):
    monkeypatch.setattr(pseudo, "_BLOCK_ENTRIES", 100)
    ties, terms = naive.random_ties(12, 0.4, directed, 0), ["201", "gwesp(0.5)", "edges"]
    cases = ~np.eye(12, dtype=bool) if directed else np.triu(np.ones((12, 12), bool), 1)
    changes = naive.change_statistics(ties, terms, directed)[cases]
    fit = ergm.fit(ties, terms[: 3 - fixed], method="mple", fixed_edges=fixed)
    chance = ergm.tie_probabilities(fit)[cases]
    if not fixed:
        assert_allclose(chance, expit(changes @ fit.coef))
    assert_allclose((ties[cases] - chance) @ changes, 0, atol=1e-7)
    covariance = np.linalg.inv((changes.T * chance * (1 - chance)) @ changes)
    assert_allclose(fit.stderr, np.diag(covariance)[: 3 - fixed] ** 0.5, rtol=1e-5)
    expected = np.log(np.where(ties[cases], chance, 1 - chance)).sum()
    assert fit.log_likelihood == pytest.approx(expected)
    assert "pseudo-likelihood" in repr(fit)


def test_workers_change_nothing_and_the_result_travels():
    one, three = (ergm.fit(KARATE, "edges + gwesp(0.25)", rng=5, workers=w) for w in (1, 3))
    assert_array_equal(one.coef, three.coef)
    assert repr(pickle.loads(pickle.dumps(one))) == repr(three)
    assert list(one.to_frame().term) == ["edges", "gwesp(0.25)"]
    assert one.pvalues.max() < 0.01
    drawn = ergm.simulate(one, size=400, output="statistics", rng=0)
    assert (np.abs(drawn.mean(axis=0) - one.observed) < 0.3 * drawn.std(axis=0)).all()


@pytest.mark.parametrize(
    ("graph", "terms", "method", "message"),
    [
        (KARATE, "edges + triangles", "mle", "degenerate"),
        (KARATE, "edges + kstar(2)", "mle", "degenerate"),
        (nx.cycle_graph(8), "edges + triangles", "mle", "no 'triangles'"),
        (nx.cycle_graph(8), "edges + kstar(2)", "mle", "infinite"),
        (nx.cycle_graph(8), "edges + kstar(2)", "mple", "perfectly"),
        (nx.DiGraph(nx.cycle_graph(8)), "edges + mutual", "mle", "infinite"),
        (np.zeros((5, 5)), "edges", "mle", "no edges"),
        (np.corrcoef(np.random.default_rng(0).random((5, 9))), "edges", "mle", "Threshold"),
    ],
)
def test_degenerate_models_give_no_estimates(graph, terms, method, message):
    with pytest.raises(ergm.DegenerateModelError, match=message):
        ergm.fit(graph, terms, method=method, rng=0)


def test_estimates_that_only_hold_locally_are_refused():
    """The chains stay near this sparse graph, yet the complete graph outweighs all they see."""
    graph = nx.watts_strogatz_graph(100, 4, 0.6, seed=2)
    local = ergm.fit(graph, "edges + triangles", method="mple")
    complete = np.array([math.comb(100, 2), math.comb(100, 3)])
    assert (complete - local.observed) @ local.coef > 1000
    with pytest.raises(ergm.DegenerateModelError, match="more weight to quite different"):
        ergm.fit(graph, "edges + triangles", rng=0)


@pytest.mark.parametrize("directed", [True, False])
def test_mean_statistics_of_independent_dyads(directed):
    terms = ["edges", "201", "triangles", "gwesp(1)", "ostar(2)" if directed else "kstar(2)"]
    means, entropy = degeneracy._independent_dyads(Model(as_terms(terms, 4, directed), 4, directed))
    graphs = naive.all_graphs(4, directed)
    assert entropy.max() == pytest.approx(math.log(len(graphs)))
    assert_allclose(means[entropy.argmax()], naive.statistics(graphs, terms, directed).mean(axis=0))


def test_the_cap_on_proposals_is_reported():
    with pytest.raises(ergm.ConvergenceError, match="within 100,000 proposals"):
        ergm.fit(KARATE, "edges + gwesp(0.5)", max_proposals=100_000, rng=0)


@pytest.mark.parametrize(
    ("graph", "terms", "options", "message"),
    [
        (FOUR, "edges + mutual + asymmetric", {}, "'edges', 'mutual', 'asymmetric' are redundant"),
        (FOUR, "mutual + asymmetric", {"fixed_edges": True}, "fixed edge count"),
        (KARATE, "edges + kstar(2) + triangles + 201", {}, r"terms 'kstar\(2\)', 'tri"),
        (FOUR, "edges + mutual", {"fixed_edges": True}, "cannot vary"),
        (FOUR, "edges", {"method": "MCMLE"}, "method"),
        (FOUR, "edges", {"effective_size": 5}, "effective_size"),
        (np.array([FOUR, FOUR]), "edges", {}, "stack"),
        (np.ones((2, 2)), "edges", {}, "at least 3"),
        (np.where(FOUR, np.nan, 0), "edges", {}, "NaN"),
        (sparse.csr_array((5001, 5001)), "edges", {}, "limit is 5,000"),
    ],
)
def test_bad_arguments(graph, terms, options, message):
    with pytest.raises(ValueError, match=message):
        ergm.fit(graph, terms, **options)
