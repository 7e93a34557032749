"""The corrected sF's parts against slow versions. tests/validation has its coverage."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netkin
from benchmarks.suites.inputs import survey_groups
from netkin.networks.correcting import influence
from netkin.networks.correcting.distance_interval import Distance, _Law, true_squared_distance
from netkin.networks.correcting.influence import Influence, distance_from_influence


@pytest.fixture(scope="module")
def groups():
    x, y = survey_groups(8, (400, 400), 0)
    y[:, 1] += y[:, 0]
    return x, y


def numbers(result):
    return pytest.approx([result.low, result.estimate, result.high], abs=1e-5)


def edges_of(rows):
    return netkin.partial_correlation(np.cov(rows.T))[np.triu_indices(rows.shape[1], 1)]


def test_influence_is_what_leaving_a_row_out_changes(groups):
    rows = groups[1]
    found = Influence(rows, 0)
    changes = np.array([edges_of(rows) - edges_of(np.delete(rows, i, 0)) for i in range(400)])
    np.testing.assert_allclose(found.edges, edges_of(rows), atol=1e-12)
    np.testing.assert_allclose(found.of_rows(slice(None)).T, changes, rtol=0.04, atol=5e-5)


def test_variances_are_unbiased_with_heavy_tails_and_few_rows():
    rng = np.random.default_rng(0)
    samples = rng.normal(size=(1500, 80, 12)) / np.sqrt(rng.chisquare(4, (1500, 80, 1)))
    found = [Influence(rows, 0) for rows in samples]
    true_total = np.mean([each.edges @ each.edges for each in found])
    assert np.mean([each.total for each in found]) == pytest.approx(true_total, rel=0.025)


@pytest.mark.parametrize("most_edges", [0, 1000])
def test_outlying_rows_are_not_taken_for_noise_along_a_true_difference(most_edges, monkeypatch):
    monkeypatch.setattr(influence, "_MOST_EDGES_FOR_COVARIANCE", most_edges)
    rng = np.random.default_rng(0)
    samples = rng.normal(size=(400, 2, 200, 10)) / np.sqrt(rng.chisquare(5, (400, 2, 200, 1)))
    found = [distance_from_influence(Influence(x, 0), Influence(y, 0), False) for x, y in samples]
    assert abs(sum(each.along for each in found)) < 0.25 * sum(each.squares for each in found)


@pytest.mark.parametrize("paired", [False, True])
def test_blocks_of_rows_agree_with_the_covariance_matrix(groups, paired, monkeypatch):
    a, b = (Influence(rows, 0) for rows in groups)
    exact = distance_from_influence(a, b, paired)
    monkeypatch.setattr(influence, "_MOST_EDGES_FOR_COVARIANCE", 0)
    sampled = distance_from_influence(a, b, paired)
    assert sampled.total == pytest.approx(exact.total, rel=1e-5)
    assert sampled.squares == pytest.approx(exact.squares, rel=0.05)
    assert sampled.along == pytest.approx(exact.along, rel=0.05)


def test_many_variables_need_little_memory():
    x, y = np.random.default_rng(0).normal(size=(2, 700, 200))
    netkin.corrected_similarity(x[:, :3], y[:, :3])
    tracemalloc.start()
    result = netkin.corrected_similarity(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # The edges' covariance matrix would take 1.6 GB.
    assert result.uncorrected < 0.5 < 0.7 < result.low


@pytest.mark.parametrize(("df", "shift"), [(3, 0), (10, 4), (45, 0), (190, 500)])
def test_the_law_is_a_noncentral_chi_square(df, shift):
    for level in (0.025, 0.5, 0.975):
        score = _Law(df, df, 1.0).score(stats.ncx2.ppf(level, df, shift), shift)
        assert stats.norm.cdf(score) == pytest.approx(level, abs=0.002 if df > 3 else 0.006)


@pytest.mark.parametrize(
    ("score", "expected"), [(-2.0, (0, 0.62)), (0.0, (0, 1.96)), (2.0, (0.35, 3.96))]
)
def test_intervals_are_feldman_and_cousins_for_a_normal_mean(score, expected):
    """Their Table X, which has two decimals."""
    _, low, high = true_squared_distance(Distance(1e5 + score, 1e5, 0.5, 0.0), 0.95)
    assert (low, high) == pytest.approx(expected, abs=0.011)


def test_order_scale_and_names_do_not_matter(groups):
    x, y = (pd.DataFrame(rows, columns=list("abcdefgh")) for rows in groups)
    result = netkin.corrected_similarity(x, y)
    other = netkin.corrected_similarity(y[::-1] * 1e-9, 1e6 + x[list("hgfedcba")])
    assert [other.low, other.estimate, other.high] == numbers(result)
    narrow = netkin.corrected_similarity(x, y, confidence=0.8)
    assert result.low < narrow.low < narrow.estimate == result.estimate < narrow.high < result.high
    assert pickle.loads(pickle.dumps(result)) == result
    assert f"{result.low:.3f} to {result.high:.3f}" in repr(result)
    assert result.to_frame().estimate.item() == result.estimate


def test_copies_are_identical_and_only_pairing_makes_that_certain(groups):
    x = groups[0]
    alone, paired = (netkin.corrected_similarity(x, x, paired=flag) for flag in (False, True))
    assert alone.low < alone.estimate == alone.high == 1
    assert paired.low == paired.estimate == paired.high == 1


def test_an_answer_that_one_person_gave_changes_little(groups):
    x, y = (np.column_stack([rows, np.arange(400) == 7]) for rows in groups)
    result = netkin.corrected_similarity(x, y)
    assert result.estimate == pytest.approx(netkin.corrected_similarity(*groups).estimate, abs=0.04)
    assert 0.03 < result.high - result.low < 0.2


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"paired": True},
        {"covariates": 7},
        {"correlation": "spearman"},
        {"correlation": "polychoric"},
        {"missing": "pairwise"},
    ],
    ids=str,
)
def test_a_comparison_holds_the_same_result(groups, options):
    x, y = groups[0].copy(), np.minimum(groups[1], 7)
    x[::9, 2] = np.nan
    alone = netkin.corrected_similarity(x, y, workers=2, **options)
    within = netkin.compare(x, y, n_resamples=1, workers=1, **options).corrected
    assert [within.low, within.estimate, within.high] == numbers(alone)
    assert (alone != netkin.corrected_similarity(x, y)) == bool(options)


def test_where_it_does_not_apply_the_reason_is_given(groups):
    x, y = groups
    with pytest.raises(
        ValueError, match="y has too few rows: 43, and 8 variables need at least 44"
    ):
        netkin.corrected_similarity(x, y[:43])
    with pytest.raises(ValueError, match="at least 88"):
        netkin.corrected_similarity(x[:60], y, correlation="spearman")
    with pytest.raises(ValueError, match="duplicate columns"):
        netkin.corrected_similarity(x[:, [0, 1, 1]], y[:, :3])
    with pytest.raises(ValueError, match="confidence must be"):
        netkin.corrected_similarity(x, y, confidence=95)
    for result, reason in (
        (netkin.compare(x, y[:43], n_resamples=1), "too few rows"),
        (netkin.compare(x > 3, y > 3, model="ising", n_resamples=1), "log odds ratios"),
    ):
        assert result.corrected is None
        assert reason in " ".join(repr(result).split())


def test_halves_that_are_not_positive_definite_are_a_reason():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 100, 1)) + rng.normal(scale=0.4, size=(2, 100, 8))
    x[rng.random(x.shape) < 0.25] = np.nan
    with pytest.raises(ValueError, match="of random halves of its 100 rows"):
        netkin.corrected_similarity(x, y, missing="pairwise")
