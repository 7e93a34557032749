"""Normal, Likert and Ising rows, and sample covariances, against their exact laws."""

import functools
import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import naive
import netkin
from netkin import simulate
from netkin.simulate import ising

NETWORK = simulate.random_networks(7, 0.6, df=6, rng=0)
LEVEL = 1e-4  # Of the seeded tests of fit.
SAMPLERS = [
    simulate.normal_samples,
    simulate.likert_samples,
    simulate.sample_covariances,
    simulate.ising_samples,
    functools.partial(simulate.ising_samples, n_sweeps=3),
]


def correlation_of(network):
    cov = np.linalg.inv(np.eye(len(network)) - network)
    return cov / np.sqrt(np.outer(np.diag(cov), np.diag(cov)))


@pytest.mark.parametrize("p", [2, 3, 4, 5, 8, 9, 17, 40])
def test_implied_correlation(p):
    networks = simulate.random_networks(p, 0.5, df=p + 3, size=3, rng=p)
    for network, found in zip(networks, simulate.implied_correlation(networks), strict=True):
        np.testing.assert_allclose(found, correlation_of(network), atol=1e-10)
        np.testing.assert_allclose(naive.partial_correlation(found), network, atol=1e-10)


@pytest.mark.parametrize("p", [2, 7, 18])
def test_whitened_normal_rows_are_independent_standard_normal_numbers(p):
    networks = simulate.random_networks(p, 0.6, df=p + 2, size=2, rng=0)
    for network, rows in zip(
        networks, simulate.normal_samples(networks, 20_001, rng=1), strict=True
    ):
        white = np.linalg.solve(np.linalg.cholesky(correlation_of(network)), rows.T).T
        assert stats.kstest(white.ravel(), "norm").pvalue > LEVEL
        lagged = np.hstack([white[256:], white[255:-1], white[:-256]])
        assert np.abs(np.corrcoef(lagged.T) - np.eye(3 * p)).max() < 5 / np.sqrt(len(lagged))


@pytest.mark.parametrize("n", [8, 30, 10**9])
def test_sample_covariances_follow_the_wishart_law(n):
    covs = simulate.sample_covariances(NETWORK, n, size=20_000, rng=2)
    corr = correlation_of(NETWORK)
    for direction in (*np.eye(7)[[0, 6]], np.arange(7) - 2.0):
        variance = direction @ covs @ direction / (direction @ corr @ direction)
        assert stats.kstest(variance * (n - 1), stats.chi2(n - 1).cdf).pvalue > LEVEL
    for node in (0, 6):
        residual = np.linalg.inv(corr)[node, node] / np.linalg.inv(covs)[:, node, node]
        assert stats.kstest(residual * (n - 1), stats.chi2(n - 7).cdf).pvalue > LEVEL


def test_likert_answers_are_the_normal_rows_cut():
    scores = simulate.normal_samples(NETWORK, 1001, rng=3)
    cuts = np.sort(np.random.default_rng(0).normal(size=(7, 3)))
    expected = 1 + (scores[:, :, None] > cuts).sum(axis=2)
    np.testing.assert_array_equal(
        simulate.likert_samples(NETWORK, 1001, thresholds=cuts, rng=3), expected
    )
    np.testing.assert_array_equal(
        simulate.likert_samples(NETWORK, 1001, levels=7, rng=3), np.ceil(7 * stats.norm.cdf(scores))
    )


@pytest.mark.parametrize("method", ["table", "coupling", "gibbs"])
def test_ising_rows_against_all_states(method, monkeypatch):
    if method == "coupling":
        monkeypatch.setattr(ising, "MOST_TABULATED", 0)
    rng = np.random.default_rng(0)
    weights = np.triu(rng.normal(size=(5, 5)), 1)
    weights, thresholds = weights + weights.T, rng.normal(size=5) / 2
    states = np.array(list(itertools.product([0, 1], repeat=5)))
    chances = np.exp([thresholds @ x + x @ weights @ x / 2 for x in states])
    sweeps = 30 if method == "gibbs" else None
    rows = simulate.ising_samples(weights, 40_000, thresholds=thresholds, n_sweeps=sweeps, rng=1)
    counts = np.bincount((rows @ 2 ** np.arange(4, -1, -1)).astype(int), minlength=32)
    assert stats.chisquare(counts, chances / chances.sum() * len(rows)).pvalue > LEVEL


def test_neighbours_on_a_long_ising_chain_agree_independently():
    chain = 2.0 * (np.eye(30, k=1) + np.eye(30, k=-1))
    agreeing = (np.diff(simulate.ising_samples(chain, 2000, rng=0)) == 0).sum()
    assert stats.binomtest(agreeing, 2000 * 29, 1 / (1 + np.exp(-1))).pvalue > LEVEL


def test_an_ising_estimate_brings_its_thresholds_and_names():
    rows = simulate.ising_samples(3 * NETWORK, 5000, thresholds=np.linspace(-2, 1, 7), rng=0)
    table = pd.DataFrame(rows, columns=list("abcdefg"))
    again = simulate.ising_samples(netkin.estimate(table, model="ising"), 5000, rng=1)
    pd.testing.assert_series_equal(again.mean(), table.mean(), atol=0.04)


def test_named_thresholds_are_matched_by_name():
    network = pd.DataFrame(np.zeros((2, 2)), ["a", "b"], ["a", "b"])
    rows = simulate.ising_samples(network, 9, thresholds={"b": -50, "a": 50}, rng=0)
    assert rows.mean().to_dict() == {"a": 1, "b": 0}
    cuts = pd.DataFrame([[-9, -8], [8, 9]], ["b", "a"])
    rows = simulate.likert_samples(network, 9, thresholds=cuts, rng=0)
    assert rows.mean().to_dict() == {"a": 1, "b": 3}


@pytest.mark.parametrize("sample", SAMPLERS)
def test_workers_and_layout_do_not_matter(sample):
    networks = simulate.random_networks(7, 0.5, df=9, size=6, rng=0).reshape(2, 3, 7, 7)
    size = 2000 if sample is simulate.sample_covariances else 40
    one = sample(networks, 300, size=size, rng=5, workers=1)
    stored = np.asfortranarray(np.where(np.eye(7), np.nan, networks))
    np.testing.assert_array_equal(one, sample(stored, 300, size=size, rng=5, workers=3))
    assert one.shape[:3] == (2, 3, size)
    assert len({each.tobytes() for each in one.reshape(6 * size, -1)}) == 6 * size


@pytest.mark.parametrize("sample", SAMPLERS)
def test_every_sampler_refuses_what_is_no_network(sample):
    gap = np.where(NETWORK.max() == NETWORK, np.nan, NETWORK)
    for network, n, message in [
        (gap, 50, "NaN|missing"),
        (np.triu(NETWORK), 50, "not symmetric"),
        (2 * correlation_of(NETWORK), 50, "covariance matrix"),
        ([NETWORK, correlation_of(NETWORK / 4)], 50, r"network\[1\] has ones on its diagonal"),
        (NETWORK[:3], 50, "square"),
        (NETWORK, 0, "n"),
    ]:
        with pytest.raises(ValueError, match=message):
            sample(network, n)


@pytest.mark.parametrize("sample", SAMPLERS[:3])
def test_the_network_without_a_population_is_named(sample):
    with pytest.raises(ValueError, match=r"network\[2\].* less than 0\.833"):
        sample([np.zeros((3, 3))] * 2 + [0.6 * (1 - np.eye(3))], 2000, size=500)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simulate.sample_covariances(NETWORK, 7), "7 nodes"),
        (lambda: simulate.normal_samples(NETWORK, 10**7, size=10**4), "limit"),
        (lambda: simulate.likert_samples(NETWORK, 9, levels=3, thresholds=[0]), "not both"),
        (lambda: simulate.likert_samples(NETWORK, 9, thresholds=[1, 0]), "must rise"),
        (lambda: simulate.likert_samples(NETWORK, 9, thresholds=np.zeros((3, 2))), "shape"),
        (lambda: simulate.ising_samples(NETWORK, 9, thresholds=[0, 1]), "each of 7"),
        (lambda: simulate.ising_samples(3 * (1 - np.eye(25)), 9, rng=0), "too strongly"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_estimates_of_the_other_model_are_refused():
    rows = simulate.ising_samples(NETWORK, 3000, rng=0)
    with pytest.raises(ValueError, match="model='ising'"):
        simulate.ising_samples(netkin.estimate(rows), 9)
    with pytest.raises(ValueError, match="ising_samples"):
        simulate.normal_samples(netkin.estimate(rows, model="ising"), 9)
