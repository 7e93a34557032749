import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.covariance import graphical_lasso

import naive
import netkin
from benchmarks.suites.inputs import factor_model, normal_rows, sample_correlations
from netkin._core.stacks import as_stack
from netkin.kernels.glasso._fits import GlassoSettings
from netkin.networks.estimating.glasso import fit_stack

KINDS = ["sparse", "dense", "survey", "one factor"]


def assert_matches_naive(corrs, n, **options):
    fits = netkin.ebic_glasso(corrs, n, **options)
    for k, corr in enumerate(corrs):
        weights, penalty, ebic = naive.ebic_glasso(corr, n, **options)
        assert fits.penalty[k] == pytest.approx(penalty, rel=1e-10)
        assert fits.ebic[k] == pytest.approx(ebic, rel=1e-7, abs=1e-7 * n)
        assert_allclose(fits.weights[k], weights, rtol=0, atol=1e-7)
        assert fits.n_edges[k] == np.count_nonzero(weights) // 2


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("p", "n"), [(2, 30), (3, 100), (9, 12), (10, 300), (13, 20_000)])
def test_matches_a_slow_exact_solver(kind, p, n):
    assert_matches_naive(sample_correlations(kind, 19, p, n, p), n)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "options",
    [
        {"threshold": True},
        {"refit": True},
        {"threshold": True, "refit": True},
        {"gamma": 0.0},
        {"n_penalties": 2},
        {"n_penalties": 3},
        {"n_penalties": 257, "penalty_ratio": 0.001},
    ],
    ids=str,
)
def test_options_match_a_slow_exact_solver(kind, options):
    assert_matches_naive(sample_correlations(kind, 18, 8, 400, 1), 400, **options)


def test_matches_scikit_learn_at_the_chosen_penalty():
    corr = sample_correlations("survey", 1, 12, 500, 0)[0]
    fit = netkin.ebic_glasso(corr, 500)
    _, precision = graphical_lasso(corr, fit.penalty, tol=1e-10, enet_tol=1e-12, max_iter=1000)
    assert_allclose(fit.weights, naive.weights_of(precision), rtol=0, atol=1e-7)


@given(st.sampled_from(KINDS), st.integers(2, 24), st.integers(1, 20))
def test_a_fit_ignores_its_neighbours_node_order_and_scale(kind, p, m):
    corrs = sample_correlations(kind, m, p, 300, m)
    order, scale = np.random.default_rng(p).permutation(p), np.linspace(-3.1, 50, p)
    alone = netkin.ebic_glasso((corrs[-1] * np.outer(scale, scale))[np.ix_(order, order)], 300)
    in_stack = netkin.ebic_glasso(corrs, 300).weights[-1] * np.sign(np.outer(scale, scale))
    assert_allclose(alone.weights, in_stack[np.ix_(order, order)], rtol=0, atol=1e-7)


def optimality_violation(corr, fit):
    """Rebuild K from the weights, as inverse(K) has a unit diagonal, and check the conditions."""
    cov = np.linalg.inv(np.eye(len(corr)) - fit.weights)
    slack = cov / np.sqrt(np.outer(np.diag(cov), np.diag(cov))) - corr
    on_edges = np.abs(slack + fit.penalty * np.sign(fit.weights))
    return np.where(fit.weights != 0, on_edges, np.abs(slack) - fit.penalty).max()


def hard_populations():
    lags = np.abs(np.subtract.outer(range(30), range(30)))
    twins = np.kron(factor_model(10, np.full(10, 0.6)), [[1, 0.9999], [0.9999, 1]])
    return {
        "chain": (0.98**lags, 5000),
        "almost one variable": (factor_model(25, np.full(25, 0.999)), 500),
        "near duplicates": (twins, 1000),
        "one spare row": (factor_model(40, np.full(40, 0.9), factors=4), 41),
        "wide": (factor_model(200, np.full(200, 0.6), factors=20), 3000),
    }


@pytest.mark.parametrize("name", hard_populations())
def test_hard_problems_meet_the_optimality_conditions(name):
    cov, n = hard_populations()[name]
    corr = np.corrcoef(normal_rows(cov, n, np.random.default_rng(0)).T)
    fit = netkin.ebic_glasso(corr, n)
    assert fit.converged
    assert optimality_violation(corr, fit) < 1e-6


def test_uncorrelated_variables_give_an_empty_network():
    fit = netkin.ebic_glasso(np.eye(5), 100, threshold=True, refit=True)
    assert (fit.n_edges, fit.penalty, fit.ebic) == (0, 0.0, 500.0)
    assert not fit.weights.any()


def test_n_can_differ_by_matrix():
    corr = sample_correlations("survey", 1, 10, 500, 0)[0]
    sizes = np.array([[50, 500.5, 10**7]])
    fits = netkin.ebic_glasso(np.tile(corr, (2, 3, 1, 1)), sizes)
    assert fits.n_edges[1].tolist() == [netkin.ebic_glasso(corr, n).n_edges for n in sizes[0]]
    assert len(set(fits.n_edges[1])) == 3


def test_the_cap_on_steps_is_reported():
    stack = as_stack(sample_correlations("survey", 3, 15, 500, 0), "corr")
    with pytest.warns(netkin.ConvergenceWarning, match=r"cap of 1 steps on 3 of 3.*corr\[0\]"):
        fits = fit_stack(stack, 500, GlassoSettings(max_steps=1), None, False)
    assert not fits.converged.any()
    assert np.isfinite(fits.weights).all()


def test_the_column_count_as_n_gives_a_warning_at_the_callers_line():
    with pytest.warns(netkin.NetkinWarning, match="too small for 6 variables") as caught:
        netkin.ebic_glasso(np.eye(6) + 0.5, 6)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": np.nan}, "n is the number of rows"),
        ({"n": -5}, "n is the number of rows"),
        ({"n": [100, 200]}, "one per matrix"),
        ({"gamma": -1}, "gamma must be from 0"),
        ({"gamma": np.nan}, "gamma must be from 0"),
        ({"n_penalties": 1}, "at least 2"),
        ({"n_penalties": 10**9}, "the limit is"),
        ({"penalty_ratio": 0}, "penalty_ratio"),
        ({"penalty_ratio": 1}, "penalty_ratio"),
        ({"threshold": 0.1}, "True or False"),
        ({"workers": 0}, "workers must be at least 1"),
        ({"corr": np.ones((100, 3))}, "looks like raw data"),
        ({"corr": np.broadcast_to(1.0, (5000, 5000))}, "5,000 variables; the limit"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        netkin.ebic_glasso(**{"corr": np.eye(3), "n": 100} | options)


def test_results_print_pickle_and_make_frames():
    fits = netkin.ebic_glasso(sample_correlations("dense", 4, 5, 300, 0), 300)
    assert "shape (4,)" in repr(fits)
    assert_array_equal(pickle.loads(pickle.dumps(fits)).weights, fits.weights)
    frame = fits.to_frame()
    assert len(frame) == 40
    assert_array_equal(frame.weight, fits.weights[frame.network, frame.a, frame.b])
    assert netkin.pairwise_similarity(fits).shape == (4, 4)
    assert netkin.ebic_glasso(np.empty((0, 5, 5)), 300).weights.shape == (0, 5, 5)
