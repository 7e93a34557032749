import pickle

import naive_ergm as naive
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter
from scipy.special import chdtrc, softmax

from netkin import ergm
from netkin.ergm import simulation
from netkin.ergm.draws import effective_sizes

MODELS = {
    True: {"mutual": 0.7, "021C": -0.4, "030T": 0.3, "istar(2)": -0.2, "gwesp(0.5)": 0.2},
    False: {"edges": -0.3, "triangles": 0.5, "kstar(3)": -0.2, "gwesp(0.5)": -0.2},
}


@pytest.mark.parametrize(
    ("n", "directed", "n_edges"),
    [(4, True, None), (5, False, None), (5, False, 4), *((4, True, m) for m in (1, 5, 6, 10))],
)
def test_every_graph_is_drawn_with_its_exact_probability(n, directed, n_edges):
    terms, coef = list(MODELS[directed]), list(MODELS[directed].values())
    start = naive.all_graphs(n, directed)[2 ** (n_edges or 0) - 1]
    fixed = n_edges is not None
    graphs = naive.rivals(start, directed, fixed)
    expected = 60_000 * softmax(naive.statistics(graphs, terms, directed) @ coef)
    options = {"fixed_edges": fixed, "directed": directed, "interval": 100, "rng": 0}
    drawn = np.asarray(ergm.simulate(start, terms, coef, size=60_000, **options), bool)
    place = 2 ** np.arange(n * n)
    codes = drawn.reshape(len(drawn), -1) @ place
    seen = dict(zip(*np.unique(codes, return_counts=True), strict=True))
    counts = np.array([seen.get(code, 0) for code in graphs.reshape(len(graphs), -1) @ place])
    assert counts.sum() == 60_000
    chi_square = ((counts - expected) ** 2 / expected).sum()
    assert chdtrc(len(graphs) - 1, chi_square) > 0.001


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(("n", "fixed"), [(70, True), (70, False), (130, True)])
def test_statistics_are_those_of_the_graphs(directed, n, fixed):
    start, terms = naive.random_ties(n, 7 / n, directed, 0), list(MODELS[directed])
    coef = np.array(list(MODELS[directed].values())) / 10
    options = {"size": 7, "fixed_edges": fixed, "interval": 500, "rng": 1}
    graphs = ergm.simulate(start, terms, coef, workers=1, **options)
    counts = ergm.simulate(start, terms, coef, output="statistics", workers=3, **options)
    assert_allclose(counts, naive.statistics(np.asarray(graphs), terms, directed))
    assert (np.asarray(graphs).sum(axis=(1, 2)) == start.sum()).all() == fixed


def test_default_draws_forget_the_start_and_each_other():
    edges = ergm.simulate(np.zeros((60, 60)), "edges", [0.0], size=400, output="statistics", rng=0)
    scores = (edges[:, 0] - 1770 / 2) / np.sqrt(1770 / 4)
    assert abs(scores.mean()) < 0.2
    assert np.abs(scores).max() < 4.5
    assert abs(np.corrcoef(scores[1:], scores[:-1])[0, 1]) < 0.2


def test_chains_that_never_settle_are_reported(monkeypatch):
    monkeypatch.setattr(simulation, "proposal_cap", lambda sweep: 500_000)
    with pytest.raises(ergm.ConvergenceError, match="did not settle"):
        ergm.simulate(naive.random_ties(40, 0.1, False, 0), "triangles", 9, fixed_edges=True, rng=0)


def test_a_fit_supplies_the_model_and_the_names():
    named = nx.relabel_nodes(nx.DiGraph(naive.random_ties(12, 0.3, True, 0)), str)
    fit = ergm.fit(named, "mutual", fixed_edges=True, rng=0)
    drawn = ergm.simulate(fit, rng=0)
    assert (drawn.shape, drawn.n_edges) == ((12, 12), named.number_of_edges())
    assert drawn.nodes == tuple(named)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"coef": None}, "give terms and coef"),
        ({"coef": [1, 2]}, "one number for each"),
        ({"coef": [np.nan]}, "finite"),
        ({"coef": {"edges": "one"}}, "must be numbers"),
        ({"coef": {"triangles": 1}}, "only coef has"),
        ({"size": 0}, "size"),
        ({"size": 10**8}, "output='statistics'"),
        ({"interval": 0}, "interval"),
        ({"output": "stats"}, "output"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ergm.simulate(naive.random_ties(20, 0.5, True, 0), "edges", **{"coef": [0]} | arguments)


def test_effective_size_of_an_autoregression():
    series = lfilter([1], [1, -0.8], np.random.default_rng(0).normal(size=(4, 20_000, 1)), axis=1)
    assert effective_sizes(series) == pytest.approx(80_000 * 0.2 / 1.8, rel=0.15)
    series[0] += 20
    assert effective_sizes(series) < 6


@pytest.mark.parametrize("directed", [True, False])
def test_goodness_of_fit_counts_match_networkx(directed):
    ties = naive.random_ties(70, 0.035, directed, 0)
    checks = ergm.goodness_of_fit(ergm.fit(ties, "edges"), n_simulations=40, rng=0)
    panels, each = checks.panels, 1 if directed else 2

    def assert_histogram(panel, values, each=1):
        assert_array_equal(panel.observed * each, np.bincount(values, minlength=len(panel.labels)))

    assert_histogram(panels["out_degree" if directed else "degree"], ties.sum(axis=1))
    assert_histogram(panels["in_degree" if directed else "degree"], ties.sum(axis=0))
    assert_histogram(panels["shared_partners"], (1 * ties @ ties)[ties], each)
    distances, panel = nx.floyd_warshall_numpy(nx.DiGraph(ties)), panels["distance"]
    assert list(panel.observed * each) == [(distances == float(d)).sum() for d in panel.labels]
    assert (panel.simulated.sum(axis=1) == 70 * 69 / each).all()
    census = nx.triadic_census(nx.DiGraph(ties))
    assert list(panels["triads"].observed) == [census[name] for name in panels["triads"].labels]
    frame = pickle.loads(pickle.dumps(checks)).to_frame()
    assert ((frame.observed < frame.low) | (frame.observed > frame.high)).mean() < 0.1


def test_goodness_of_fit_shows_what_a_model_misses():
    fit = ergm.fit(nx.watts_strogatz_graph(40, 6, 0.1, seed=0), "edges")
    checks = ergm.goodness_of_fit(fit, rng=0)
    assert not checks.panels["model"].outside.any()
    assert checks.panels["triads"].outside[-1]
    assert checks.panels["triads"].pvalues[-1] == pytest.approx(2 / 101)
    assert "95% bands of 100" in repr(checks)


def test_named_coefficients_follow_their_terms():
    fit = ergm.fit(np.random.default_rng(0).random((20, 20)) < 0.2, "edges + mutual")
    options = {"size": 8, "output": "statistics", "rng": 0}
    expected = ergm.simulate(fit, "mutual + edges", fit.coef[::-1], **options)
    for coef in (None, fit.to_frame().set_index("term")["coef"]):
        assert_array_equal(ergm.simulate(fit, "mutual + edges", coef, **options), expected)
    with pytest.raises(ValueError, match="only terms has 'ttriple'"):
        ergm.simulate(fit, "edges + ttriple")
