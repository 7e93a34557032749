import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import naive
import netkin
from benchmarks.suites.inputs import sample_correlations


@given(st.integers(1, 20), st.integers(2, 30))
def test_matches_lapack_at_any_scale(m, p):
    corrs = sample_correlations("survey", m, p, 2 * p + 3, m)
    scale = np.geomspace(1e-30, 1e30, p)
    networks = netkin.partial_correlation(corrs * np.outer(scale, scale))
    assert_allclose(networks, [naive.partial_correlation(each) for each in corrs], atol=1e-12)
    assert_array_equal(networks, networks.transpose(0, 2, 1))


def test_matches_the_correlation_of_residuals():
    rows = np.random.default_rng(0).normal(size=(80, 5)).cumsum(axis=1)
    others = np.column_stack([np.ones(80), rows[:, 2:]])
    residuals = rows[:, :2] - others @ np.linalg.lstsq(others, rows[:, :2])[0]
    network = netkin.partial_correlation(np.cov(rows.T))
    assert network[0, 1] == pytest.approx(np.corrcoef(residuals.T)[0, 1])


def test_large_matrices_alone_and_in_stacks():
    corrs = sample_correlations("survey", 6, 131, 300, 0)
    stacked = netkin.partial_correlation(corrs.reshape(2, 3, 131, 131))
    assert_allclose(stacked[1, 0], naive.partial_correlation(corrs[3]), atol=1e-12)
    assert_allclose(netkin.partial_correlation(corrs[3]), stacked[1, 0], atol=1e-12)


def faulty(p):
    rows = np.random.default_rng(0).normal(size=(3 * p, p))
    good = np.corrcoef(rows.T)
    total = np.corrcoef(np.column_stack([rows[:, :-1], rows[:, 0] + rows[:, 1]]).T)
    indefinite, gap, infinite = good.copy(), good.copy(), good.copy()
    indefinite[0, 1] = indefinite[1, 0] = 1.5
    gap[0, 2], infinite[1, 1] = np.nan, np.inf
    return good, [
        (total, rf"singular.*variables 0, 1, {p - 1}\."),
        (total.astype(np.float32), "singular"),
        (np.corrcoef(rows[:p].T), "singular"),
        (indefinite, "indefinite.*smallest eigenvalue is -0"),
        (gap, r"nan at \(0, 2\)"),
        (infinite, r"inf at \(1, 1\)"),
        (np.tril(good), "not symmetric"),
        (good - np.eye(p), "Is it a network"),
    ]


@pytest.mark.parametrize("p", [5, 130])
@pytest.mark.parametrize(
    "function", [netkin.partial_correlation, lambda s: netkin.ebic_glasso(s, 500)]
)
def test_a_bad_matrix_is_named_by_its_index(function, p):
    good, faults = faulty(p)
    for bad, message in faults:
        stack = np.tile(good.astype(bad.dtype), (2, 3, 1, 1))
        stack[1, 1:] = bad
        with pytest.raises(ValueError, match=rf"\[1, 1\] .*{message}"):
            function(stack)
        with pytest.raises(ValueError, match=message):
            function(bad)


@pytest.mark.parametrize("p", [5, 11])
def test_a_bad_matrix_spoils_no_other_of_its_batch(p):
    good, faults = faulty(p)
    stack = np.array([each for bad, _ in faults[2:] for each in (good, good, bad)])
    networks, status = netkin.kernels.partial_correlation(np.asfortranarray(stack))
    is_bad = np.arange(len(stack)) % 3 == 2
    assert_array_equal(status != 0, is_bad)
    assert np.isnan(networks[is_bad]).all()
    assert_allclose(networks[~is_bad] - naive.partial_correlation(good), 0, atol=1e-12)


def test_the_first_bad_matrix_is_named_for_any_workers():
    stack = np.tile(np.eye(10), (100_000, 1, 1))
    stack[[60_000, 61_000, 99_999]] = 1.0
    for workers in (1, 5):
        with pytest.raises(ValueError, match=r"cov\[60000\]"):
            netkin.partial_correlation(stack, workers=workers)


def test_a_frame_keeps_its_names():
    corr, names = sample_correlations("dense", 1, 3, 50, 0)[0], ["a", "b", "c"]
    for frame in (pd.DataFrame(corr, names, names), pl.DataFrame(corr, schema=names)):
        network = netkin.partial_correlation(frame)
        assert list(network.columns) == names
        assert_allclose(network.to_numpy(), naive.partial_correlation(corr))
