"""Random networks against the exact facts about their law."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from netkin import simulate
from netkin.kernels._jit import kernel
from netkin.kernels._random import new_stream
from netkin.kernels.simulate._variates import next_chi_square, next_normal
from netkin.simulate import wishart

CYCLE = nx.to_numpy_array(nx.cycle_graph(4))
LATTICE = nx.to_numpy_array(nx.grid_2d_graph(3, 3))
LEVEL = 1e-4  # Of the seeded tests of fit.


def assert_mean(draws, expected):
    """Within five standard errors, entry by entry."""
    allowed = 5 * draws.std(axis=0) / np.sqrt(len(draws)) + 1e-12
    np.testing.assert_array_less(np.abs(draws.mean(axis=0) - expected), allowed)


@pytest.fixture(params=["rejection", "gibbs"])
def sampler(request, monkeypatch):
    if request.param == "gibbs":
        monkeypatch.setattr(wishart, "_TRIES", 0)


@kernel
def fill_variates(key, df, out):
    state = new_stream(key, 0)
    for index in range(len(out)):
        out[index], state = next_chi_square(state, df) if df else next_normal(state)


def variates(count, df=0.0):
    out = np.empty(count)
    fill_variates(wishart.as_key(0), df, out)
    return out


def test_normal_numbers_are_right_into_the_tails():
    edges = np.array([-np.inf, *np.arange(-4.4, 4.41, 0.1), np.inf])
    counts = np.histogram(variates(4_000_000), edges)[0]
    assert stats.chisquare(counts, np.diff(stats.norm.cdf(edges)) * counts.sum()).pvalue > LEVEL


@pytest.mark.parametrize("df", [0.5, 1.0, 2.0, 3.5, 40.0, 1e9])
def test_chi_squared_numbers(df):
    assert stats.kstest(variates(50_000, df), stats.chi2(df).cdf).pvalue > LEVEL


@pytest.mark.usefixtures("sampler")
def test_the_four_cycle_has_a_mean_diagonal_of_five():
    draws = simulate.g_wishart(CYCLE, 3, size=60_000, rng=0)
    assert_mean(np.einsum("kii->k", draws) / 4, 5.0)


@pytest.mark.usefixtures("sampler")
@pytest.mark.parametrize("df", [2, 3, 25.5])
def test_marginals_on_a_graph_that_is_not_decomposable(df):
    draws = simulate.g_wishart(LATTICE, df, size=6000, rng=1)
    assert ((draws != 0) == (LATTICE + np.eye(9) != 0)).all()
    assert (draws == draws.mT).all()
    covs = np.linalg.inv(draws)
    for node in (0, 1, 4):
        diagonal = stats.chi2(df + LATTICE[node].sum())
        assert stats.kstest(draws[:, node, node], diagonal.cdf).pvalue > LEVEL
        assert stats.kstest(1 / covs[:, node, node], stats.chi2(df).cdf).pvalue > LEVEL


@pytest.mark.usefixtures("sampler")
def test_the_four_cycle_against_importance_sampling():
    """Weigh draws from a simple law by the density itself, which shares nothing with the kernel."""
    rng, count, df = np.random.default_rng(0), 300_000, 5
    diagonal = rng.chisquare(df + 2, (count, 4))
    edges = rng.uniform(-1, 1, (count, 4))
    scaled = np.tile(np.eye(4), (count, 1, 1))
    ring = np.arange(4), (np.arange(4) + 1) % 4
    scaled[:, ring[0], ring[1]] = scaled[:, ring[1], ring[0]] = edges
    values = np.linalg.eigvalsh(scaled)
    weights = np.where(values[:, 0] > 0, np.abs(values.prod(axis=1)) ** ((df - 2) / 2), 0)
    entries = edges * np.sqrt(diagonal[:, ring[0]] * diagonal[:, ring[1]])
    drawn = simulate.g_wishart(CYCLE, df, size=60_000, rng=2)[:, ring[0], ring[1]]
    for feature in (lambda x: (x**2).mean(axis=1), lambda x: np.sign(x.prod(axis=1))):
        assert_mean(feature(drawn), np.average(feature(entries), weights=weights))


def test_a_complete_graph_gives_the_wishart_law():
    scale = 0.6 ** np.abs(np.subtract.outer(range(5), range(5))) * np.outer(*[range(1, 6)] * 2)
    draws = simulate.g_wishart(1 - np.eye(5), 4, scale=scale, size=6000, rng=3)
    law = stats.wishart(4 + 5 - 1, np.linalg.inv(scale))
    assert_mean(draws, law.mean())
    assert_mean((draws - law.mean()) ** 2, law.var())


def test_with_a_scale_the_mean_covariance_is_known_on_the_edges():
    scale, free = 0.5 + 0.5 * np.eye(9), LATTICE + np.eye(9) != 0
    draws = simulate.g_wishart(LATTICE, 10, scale=scale, size=4000, rng=4)
    assert_mean(np.linalg.inv(draws)[:, free], scale[free] / (10 - 2))


def test_a_large_graph_with_few_degrees_of_freedom():
    graph = nx.to_numpy_array(nx.gnp_random_graph(31, 0.4, seed=0))
    draws = simulate.g_wishart(graph, 3, size=300, rng=5)
    assert_mean(np.einsum("kii->k", draws), 3 * 31 + graph.sum())
    assert np.linalg.eigvalsh(draws).min() > 0


def test_names_come_back():
    graph = pd.DataFrame(CYCLE, list("abcd"), list("abcd"))
    assert simulate.g_wishart(graph, 3, rng=0).loc["a", "c"] == 0


@pytest.mark.parametrize("density", [0.01, 0.3, 1.0])
def test_edges_are_independent_given_that_there_is_one(density):
    present = simulate.random_networks(4, density, df=9, size=20_000, rng=0) != 0
    pairs = present[:, *np.triu_indices(4, 1)].astype(float)
    some = 1 - (1 - density) ** 6
    assert pairs.sum(axis=1).min() >= 1
    assert_mean(pairs, density / some)
    assert_mean(pairs.sum(axis=1) == 1, stats.binom.pmf(1, 6, density) / some)


def test_the_edges_of_complete_networks_follow_a_beta_law():
    weights = simulate.random_networks(6, 1.0, df=7, size=10_000, rng=0)[:, 1, 4]
    shape = (7 + 6 - 2) / 2
    assert stats.kstest((weights + 1) / 2, stats.beta(shape, shape).cdf).pvalue > LEVEL


@pytest.mark.parametrize(("p", "density"), [(3, 0.5), (10, 0.1), (20, 0.9)])
def test_calibration_holds_for_other_seeds(p, density):
    networks = simulate.random_networks(p, density, edge_sd=0.12, size=4000, rng=1)
    assert np.sqrt(np.mean(networks[networks != 0] ** 2)) == pytest.approx(0.12, rel=0.025)
    networks = simulate.random_networks(p, density, strongest_edge=0.35, size=4000, rng=1)
    assert np.median(np.abs(networks).max(axis=(1, 2))) == pytest.approx(0.35, rel=0.025)


def test_the_coarser_calibration_of_large_networks():
    networks = simulate.random_networks(40, 0.3, size=100, rng=1)
    assert np.sqrt(np.mean(networks[networks != 0] ** 2)) == pytest.approx(0.15, rel=0.025)


def test_a_draw_depends_on_its_position_alone():
    many = simulate.random_networks(12, 0.4, df=5, size=400, rng=7, workers=3)
    few = simulate.random_networks(12, 0.4, df=5, size=150, rng=7, workers=1)
    np.testing.assert_array_equal(many[:150], few)
    np.testing.assert_array_equal(many[0], simulate.random_networks(12, 0.4, df=5, rng=7))
    assert len(np.unique(many.reshape(400, -1), axis=0)) == 400


def test_each_graph_of_a_stack_gets_its_own_draws():
    graphs = np.array([CYCLE, 1 - np.eye(4), np.zeros((4, 4))])
    one, three = (simulate.g_wishart(graphs, 3, size=3001, rng=0, workers=k) for k in (1, 3))
    np.testing.assert_array_equal(one, three)
    assert ((one != 0) == (graphs + np.eye(4) != 0)[:, None]).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simulate.g_wishart(CYCLE, 1), "df"),
        (lambda: simulate.g_wishart(np.triu(CYCLE), 3), "not symmetric"),
        (lambda: simulate.g_wishart(CYCLE, 3, scale=-np.eye(4)), "positive definite"),
        (lambda: simulate.g_wishart(CYCLE, 3, scale=np.eye(3)), "3"),
        (lambda: simulate.g_wishart(CYCLE, 3, scale=1 + 1e-9 * np.eye(4)), "nearly singular"),
        (lambda: simulate.random_networks(10, 0), "density"),
        (lambda: simulate.random_networks(10, 30), "density"),
        (lambda: simulate.random_networks(100_000, 0.1), "n_nodes"),
        (lambda: simulate.random_networks(10, 0.5, df=5, edge_sd=0.1), "only one"),
        (lambda: simulate.random_networks(10, 0.9, edge_sd=0.6), "out of reach"),
        (lambda: simulate.random_networks(10, 0.5, df=5, size=10**12), "limit|size"),
        (lambda: simulate.calibrate_df(10, 0.5), "Give one"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
