import pickle

import numpy as np
import pandas as pd
import pytest
from naive_correlations import listed
from numpy.testing import assert_allclose, assert_array_equal

import naive
import netkin
from benchmarks.suites.inputs import survey_groups
from netkin.networks.nulls import splits

X, Y = survey_groups(7, (260, 150), 0)


def nulls(result):
    return np.array([test.null_distribution for test in result.tests.values()])


@pytest.fixture
def drawn(monkeypatch):
    """The splits that `compare` draws, by number; its pool has the smaller group first."""
    found, draw = {}, splits.draw_two_groups

    def spy(key, numbers, n_first, n, paired, groups):
        draw(key, numbers, n_first, n, paired, groups)
        found.update(zip(numbers.tolist(), listed(groups), strict=True))

    monkeypatch.setattr(splits, "draw_two_groups", spy)
    return found


def naive_statistics(first, second, constant=((), ())):
    networks = []
    for rows, columns in zip((first, second), constant, strict=True):
        varying = np.setdiff1d(np.arange(rows.shape[1]), columns)
        corr = np.eye(rows.shape[1])
        corr[np.ix_(varying, varying)] = np.corrcoef(rows[:, varying].T)
        networks.append(naive.ebic_glasso(corr, len(rows))[0])
    a, b = networks
    strengths = [np.abs(np.tril(each)).sum() for each in networks]
    return np.abs(a - b).max(), abs(strengths[0] - strengths[1]), naive.similarity(a, b)


def z_scores(rows):
    deviations, limit = rows - rows.mean(axis=0), 3 * rows.std(axis=0)
    return deviations / np.sqrt((deviations.clip(-limit, limit) ** 2).mean(axis=0))


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("paired", [True, False])
def test_null_distribution_matches_a_plain_loop(drawn, standardize, paired):
    small, large = Y, 2 * X[: len(Y) if paired else None] + 1
    x, y = (small, large) if paired else (large, small)
    options = {"standardize": standardize, "paired": paired, "null": "permutation"}
    result = netkin.compare(x, y, n_resamples=21, rng=0, **options)
    observed = [test.statistic for test in result.tests.values()]
    assert_allclose(observed, naive_statistics(x, y), atol=1e-7)
    pooled = np.vstack([z_scores(each) if standardize else each for each in (small, large)])
    expected = [naive_statistics(*np.split(pooled[drawn[k]], [len(small)])) for k in range(21)]
    assert_allclose(nulls(result).T, expected, atol=1e-7)


@pytest.mark.parametrize("standardize", [True, False])
def test_a_constant_column_is_isolated_and_counted(drawn, standardize):
    small, large = Y.copy(), X.copy()
    for rows in (small, large):
        rows[:, 2] = np.arange(len(rows)) == 0
    result = netkin.compare(
        small, large, n_resamples=40, standardize=standardize, null="permutation", rng=0
    )
    answers = np.vstack([small, large])
    pooled = np.vstack([z_scores(small), z_scores(large)]) if standardize else answers
    count = 0
    for k in range(40):
        halves = np.split(drawn[k], [len(small)])
        constant = [np.flatnonzero(np.ptp(answers[half], axis=0) == 0) for half in halves]
        count += any(map(len, constant))
        expected = naive_statistics(*(pooled[half] for half in halves), constant)
        assert_allclose(nulls(result)[:, k], expected, atol=1e-7)
    assert 0 < result.n_constant == count
    assert f"In {count} resamples a column was constant" in repr(result)


def test_an_outlier_does_not_spoil_the_other_groups_covariances(drawn):
    small = Y.copy()
    small[0, 3] = 1e7
    result = netkin.compare(small, X, n_resamples=12, standardize=False, rng=0)
    pooled = np.vstack([small, X])
    expected = [naive_statistics(*np.split(pooled[drawn[k]], [len(Y)])) for k in range(12)]
    assert_allclose(nulls(result).T, expected, atol=1e-5)


def test_failed_permutations_count_as_extreme():
    x, y = X.copy(), Y.copy()
    for rows in (x, y):  # Two columns that differ in one row of each group.
        rows[1:, 1] = rows[1:, 0]
        rows[0, 1] = rows[0, 0] + 1
    with pytest.warns(netkin.ConvergenceWarning, match="count as extreme"):
        result = netkin.compare(x, y, model="pcor", standardize=False, n_resamples=99, rng=0)
    assert 0 < result.n_failed == np.isnan(nulls(result)[0]).sum()
    assert all(test.pvalue >= (result.n_failed + 1) / 100 for test in result.tests.values())
    assert netkin.compare(x, y, standardize=False, n_resamples=99, rng=0).n_failed == 0


def test_a_group_against_itself():
    result = netkin.compare(X, X, n_resamples=50, paired=True, rng=0)
    assert result.similarity == result.edge_correlation == 1.0
    assert [test.pvalue for test in result.tests.values()] == [1.0] * 3


def test_a_real_difference_is_found():
    result = netkin.compare(X, Y * [1, -1, 1, -1, 1, 1, 1], n_resamples=199, rng=0)
    assert result.tests["similarity"].pvalue == result.tests["max_difference"].pvalue == 1 / 200
    assert result.similarity < result.chance_interval[0] < result.chance_similarity


def test_standardizing_makes_the_null_blind_to_level_and_spread():
    plain, moved = (netkin.compare(X, y, n_resamples=30, rng=1) for y in (Y, 3 * Y + 10))
    assert_allclose(nulls(moved), nulls(plain), atol=1e-7)


def test_the_seed_decides_the_permutations():
    first, again, other = (netkin.compare(X, Y, n_resamples=20, rng=seed) for seed in (1, 1, 2))
    assert_array_equal(nulls(first), nulls(again))
    assert not np.allclose(nulls(first), nulls(other))


def test_bootstrap_intervals_are_each_groups_and_change_no_pvalue():
    plain, result = (netkin.compare(X, Y, n_resamples=39, bootstrap=n, rng=0) for n in (None, 99))
    assert_array_equal(nulls(result), nulls(plain))
    assert plain.intervals is None
    assert_array_equal(
        result.intervals[0].low, netkin.bootstrap_edges(X, n_resamples=99, rng=0).low
    )
    assert result.intervals[1].network.n == len(Y)
    assert repr(result).count("95% bootstrap intervals from 99 resamples") == 2


@pytest.mark.parametrize(
    "options", [{}, {"correlation": "spearman"}, {"correlation": "polychoric"}, {"paired": True}]
)
def test_the_corrected_similarity_follows_the_options(options):
    result = netkin.compare(X[:150], Y, n_resamples=1, **options)
    assert vars(result.corrected) == vars(netkin.corrected_similarity(X[:150], Y, **options))
    assert f"{result.corrected.low:.3f} to" in repr(result)


def test_the_report_says_why_there_is_no_corrected_similarity():
    for result in (
        netkin.compare(X, Y[:30], n_resamples=1),
        netkin.compare(X > 3, Y > 3, model="ising", n_resamples=1),
    ):
        assert result.corrected is None
        assert f"No corrected sF: {result.corrected_reason}" in " ".join(repr(result).split())


def test_columns_are_matched_by_name():
    x, y = (pd.DataFrame(rows, columns=list("abcdefg")) for rows in (X, Y))
    expected = netkin.compare(x, y, n_resamples=20, rng=0)
    assert repr(netkin.compare(x, y[list("gfedcba")], n_resamples=20, rng=0)) == repr(expected)
    with pytest.raises(ValueError, match="only x has 'g'; only y has 'h'"):
        netkin.compare(x, y.rename(columns={"g": "h"}))


def test_a_pair_is_dropped_if_either_row_has_a_gap():
    x, y = X[:150].copy(), Y.copy()
    x[0, 0] = y[1, 1] = np.nan
    result = netkin.compare(x, y, paired=True, n_resamples=5)
    assert [(network.n, network.n_dropped) for network in result.networks] == [(148, 2)] * 2


def test_paired_frames_in_different_orders_are_refused():
    x, y = pd.DataFrame(X[:150]), pd.DataFrame(Y)
    with pytest.raises(ValueError, match="same index labels in another order"):
        netkin.compare(x, y[::-1], paired=True)


def test_empty_networks_say_that_scor_is_undefined():
    result = netkin.compare(*np.random.default_rng(1).normal(size=(2, 100, 8)), n_resamples=20)
    assert np.isnan(result.edge_correlation)
    assert "scor is undefined" in repr(result)


def test_results_pickle_and_make_frames():
    result = netkin.compare(X, Y, n_resamples=20, labels=["old", "young"])
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert result.to_frame().test.tolist() == ["max_difference", "strength", "similarity"]
    assert len(result.tests["strength"].to_frame()) == 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": np.corrcoef(Y.T)}, "y is square and symmetric, but raw data are needed"),
        ({"y": Y[:, :5]}, "x has 7 variables and y has 5"),
        ({"y": Y[:6], "labels": ["a", "b"]}, "Group 'b' has too few rows"),
        ({"paired": True}, "260 rows and y has 150"),
        ({"n_resamples": 0}, "at least 1"),
        ({"n_resamples": 10**12}, "the limit is"),
        ({"n_resamples": 99.5}, "whole number"),
        ({"standardize": "no"}, "True or False"),
        ({"labels": ["a", "a"]}, "two different names"),
        ({"labels": 3}, "two different names"),
        ({"rng": -1}, "rng must be"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        netkin.compare(**{"x": X, "y": Y} | options)


def test_fitted_networks_are_refused():
    with pytest.raises(TypeError, match="fitted network, but raw data are needed"):
        netkin.compare(netkin.estimate(X), netkin.estimate(Y))
