"""The latent null's allowance for skew."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import netkin
from netkin.kernels.resampling._latent_scores import map_scores
from netkin.networks.correlating.tables import padded
from netkin.networks.nulls.imputation import margin_of
from netkin.networks.nulls.skew import fading, fading_maps


def margins(*tables):
    return [[margin_of(column, None) for column in np.array(rows.T, float)] for rows in tables]


def test_only_a_discrete_column_with_other_thresholds_fades():
    x, y = np.random.default_rng(0).normal(size=(2, 20_000, 4))
    x[:, 1:] += 1
    tables = [
        np.column_stack([z[:, :2] > 0, np.digitize(z[:, 2], [-1, 0, 1, 2]), z[:, 3]])
        for z in (x, y)
    ]
    shifted, lead = fading(margins(*tables), np.array([True, True, True, False]), lead=1)
    assert_array_equal(lead, 0)
    assert_allclose(shifted[[0, 1, 3]], [0, 1 / 3, 0], atol=0.01)
    assert 0 < shifted[2] < shifted[1] / 4


@pytest.mark.parametrize("cuts", [[0], [1.8], [-1, 0, 1]])
def test_equal_margins_do_not_fade(cuts):
    studies = np.digitize(np.random.default_rng(0).normal(size=(50, 2, 300, 10)), cuts)
    assert sum(fading(margins(*each), np.ones(10, bool), lead=0).any() for each in studies) <= 1


def test_a_map_scales_correlations_and_keeps_variances_and_other_columns():
    scores = np.random.default_rng(0).multivariate_normal(np.zeros(4), 0.5 + 0.5 * np.eye(4), 1000)
    scores = (scores - scores.mean(axis=0)) * [1, 2, 1, 5]
    fadings = np.array([[0.0, 0.3, 0.6, 0.0], [-0.2, -0.1, 0.0, 0.0]])
    maps = fading_maps(scores, np.array([True, True, True, False]), fadings)
    for own, matrix in zip(fadings[:, :3], maps, strict=True):
        expected = np.corrcoef(scores[:, :3].T) * np.exp(-np.add.outer(own, own) / 2)
        np.fill_diagonal(expected, 1)
        mapped = scores @ matrix
        assert_allclose(np.corrcoef(mapped[:, :3].T), expected)
        assert_allclose(mapped.var(axis=0), scores.var(axis=0))
        assert_array_equal(mapped[:, 3], scores[:, 3])


@pytest.mark.parametrize("n", [4, 500])
def test_a_map_keeps_the_rank_of_nearly_equal_columns(n):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(n, 1)) + 0.1 * rng.normal(size=(n, 6))
    (matrix,) = fading_maps(scores, np.ones(6, bool), np.full((1, 6), -0.5))
    assert np.linalg.cond(matrix) < 3


@pytest.mark.parametrize("p", [3, 40])
def test_the_kernel_maps_like_numpy(p):
    rng = np.random.default_rng(0)
    source = padded(rng.normal(size=(37, p)), np.float32)
    matrix, mapped = rng.random((source.shape[1],) * 2, np.float32), np.empty_like(source)
    map_scores(source, matrix, mapped)
    assert_allclose(mapped, source @ matrix, atol=1e-4)


@pytest.mark.parametrize("rho", [0.1, 0.3, 0.6, 0.8])
def test_the_slope_of_a_tetrachoric_correlation_under_a_skewed_cause(rho):
    skewness, rng = 0.5, np.random.default_rng(0)
    cause = stats.pearson3(skewness).rvs((10**6, 1), random_state=rng)
    scores = np.sqrt(rho) * cause + np.sqrt(1 - rho) * rng.normal(size=(10**6, 2))
    low, high = (netkin.correlation(scores > cut, method="polychoric")[0, 1] for cut in (-0.5, 0.5))
    share = np.sqrt(rho) * (1 - rho) * (3 + rho) / (3 + 3 * rho)
    assert share < 1 / 3
    assert high - low == pytest.approx(skewness * share * rho, abs=0.01)


def test_the_order_of_the_groups_does_not_matter():
    x, y = np.random.default_rng(0).normal(size=(2, 400, 4)).cumsum(axis=2)
    x, y = x[:300] > 1.5, y > 0
    one, other = (netkin.compare(*pair, n_resamples=49, rng=0) for pair in ((x, y), (y, x)))
    for name, test in one.tests.items():
        assert_allclose(test.null_distribution, other.tests[name].null_distribution)
