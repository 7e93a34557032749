import json
from pathlib import Path

import naive_correlations as slow
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import ndtr, ndtri
from scipy.stats import rankdata

import naive
import netkin
from benchmarks.suites.inputs import factor_model, normal_rows, survey_groups
from netkin._core.parallel import NEVER_SET
from netkin.kernels import _normal
from netkin.networks.correlating.pearson import pairwise_pearson
from netkin.networks.correlating.repair import nearest_correlation
from netkin.networks.correlating.scores import find_levels, group_scores
from netkin.networks.correlating.tables import correlate_rows, new_table, padded

METHODS = ["pearson", "spearman", "polychoric"]
COR_AUTO = json.loads((Path(__file__).parents[1] / "fixtures" / "cor_auto.json").read_text())


def mixed_rows(n, rng, loading=0.75):
    """Items of 2, 3, 5 and 7 levels, some skewed and one reversed, and two continuous columns."""
    z = normal_rows(factor_model(6, np.full(6, loading)), n, np.random.default_rng(rng))
    cuts = [[0.8], [-0.2, 1.3], [-1.5, -0.5, 0.1, 1], np.linspace(-1.5, 1.5, 6)]
    items = [np.digitize(z[:, j], each) for j, each in enumerate(cuts)]
    return np.column_stack([items[0], 10 - 5 * items[1], *items[2:], z[:, 4], np.exp(z[:, 5])])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("n", "loading", "gaps"), [(61, 0.5, 0), (300, 0.75, 0.2), (900, 0.97, 0.02)]
)
def test_correlations_match_slow_ones(method, n, loading, gaps):
    rows = slow.with_gaps(mixed_rows(n, n, loading), gaps, 0)
    ours = netkin.correlation(rows, method=method, missing="pairwise")
    assert_allclose(ours, slow.correlation(rows, method), atol=2e-7 if method[1] == "o" else 1e-13)
    complete = rows[~np.isnan(rows).any(axis=1)]
    assert_array_equal(*(netkin.correlation(each, method=method) for each in (rows, complete)))


@pytest.mark.parametrize("case", COR_AUTO["cases"])
def test_cor_auto_fixtures(case):
    given = COR_AUTO["cases"][case]
    rows = np.array(given["rows"], float)
    ours = netkin.correlation(rows, method="polychoric", missing="pairwise")
    assert_allclose(ours, given["correlation"], atol=1e-6)


def test_sparse_tables_reach_the_highest_likelihood():
    rng = np.random.default_rng(0)
    for _ in range(60):
        rho, n = rng.uniform(-0.95, 0.95), rng.integers(30, 300)
        z = normal_rows(np.array([[1, rho], [rho, 1]]), n, rng)
        x, y = (
            np.digitize(each, np.sort(rng.uniform(-1.3, 1.3, rng.integers(1, 7)))) for each in z.T
        )
        ours = netkin.correlation(np.column_stack([x, y]), method="polychoric")[0, 1]
        theirs = slow.polychoric(x.astype(float), y.astype(float))
        # At the bound the likelihood is too flat for a search by its values.
        assert ours == pytest.approx(theirs, abs=1e-6) or min(abs(ours), abs(theirs)) > 0.97


def test_a_far_outlier_does_not_derail_a_polyserial_correlation():
    z = normal_rows(np.array([[1, 0.98], [0.98, 1]]), 4000, np.random.default_rng(0))
    rows = np.column_stack([z[:, 0], z[:, 1] > 0])
    rows[0] = 30.0, 0.0
    ours = netkin.correlation(rows, method="polychoric")[0, 1]
    assert ours == pytest.approx(slow.polyserial(*rows.T), abs=1e-3)


@pytest.mark.parametrize("r", [0.8, -0.9, 0.99])
@pytest.mark.parametrize("careless", [(0, 6), (1, 5)])
def test_a_careless_row_does_not_cap_a_polychoric_correlation(r, careless):
    z = normal_rows(np.array([[1, abs(r)], [abs(r), 1]]), 3000, np.random.default_rng(0))
    rows = np.digitize(z, np.arange(-2.5, 3))
    rows[0] = careless
    rows[:, 1] *= int(np.sign(r))
    ours = netkin.correlation(rows, method="polychoric")[0, 1]
    assert ours == pytest.approx(slow.polychoric(*rows.T), abs=1e-7)


def test_the_normal_distribution():
    x = np.linspace(-8, 8, 1001)
    density, below = _normal.density_and_cdf(x)
    assert_allclose(density, np.exp(-x * x / 2) / np.sqrt(2 * np.pi), rtol=1e-12)
    assert_allclose(below, ndtr(x), rtol=1e-11)
    shares = [1e-7, 0.001, 0.2, 0.5, 0.7, 0.9999]
    assert_allclose([_normal.quantile(each) for each in shares], ndtri(shares), atol=1e-12)


def test_a_gap_is_no_level():
    rows = mixed_rows(300, 0)[:, 2:4]
    gappy = np.vstack([rows, [np.nan, np.nan], [np.nan, 3]])
    ours = netkin.correlation(gappy, method="polychoric", missing="pairwise")
    assert ours[0, 1] == pytest.approx(slow.polychoric(*gappy.T), abs=1e-7)


@pytest.mark.parametrize("method", METHODS)
def test_pairwise_deletion_uses_the_mean_pair_count(method):
    rows = slow.with_gaps(survey_groups(6, [400], 0)[0], 0.15, 0)
    rows[7] = np.nan
    network = netkin.estimate(rows, correlation=method, missing="pairwise")
    assert (network.n, network.n_dropped) == (pytest.approx(slow.pair_count(rows)), 1)
    expected = naive.ebic_glasso(slow.correlation(rows, method), network.n)[0]
    assert_allclose(network.weights, expected, atol=1e-6)
    assert f"n = {network.n:.1f} a pair" in repr(network)


@pytest.mark.parametrize("method", METHODS)
def test_a_pair_without_a_correlation_is_named(method):
    frame = pd.DataFrame(survey_groups(4, [100], 0)[0], columns=list("abcd"))
    apart = frame.assign(b=frame.b[:51], d=frame.d[49:])
    tied = frame.assign(b=frame.b.where(frame.d == 3))
    for data, message in [
        (apart, "'b', 'd' have no correlation: 2 rows"),
        (tied, "'b', 'd' have no correlation.*constant"),
        (frame.assign(c=np.nan), "without any answer: 'c'"),
    ]:
        with pytest.raises(ValueError, match=message):
            netkin.estimate(data, correlation=method, missing="pairwise")


def indefinite_rows():
    """Each pair is seen in other rows, with correlations that no three variables can have."""
    rng, rows = np.random.default_rng(0), np.full((300, 3), np.nan)
    for block, (pair, r) in enumerate([([0, 1], 0.8), ([1, 2], 0.8), ([0, 2], -0.8)]):
        rows[100 * block : 100 * (block + 1), pair] = normal_rows(
            np.array([[1, r], [r, 1]]), 100, rng
        )
    return rows


def test_an_indefinite_matrix_is_repaired_only_on_request():
    rows = indefinite_rows()
    smallest = np.linalg.eigvalsh(netkin.correlation(rows, missing="pairwise"))[0]
    with pytest.raises(ValueError, match=f"eigenvalue is {smallest:.3g}.*listwise.*repair=True"):
        netkin.estimate(rows, missing="pairwise")
    network = netkin.estimate(rows, missing="pairwise", repair=True)
    repaired = netkin.correlation(rows, missing="pairwise", repair=True)
    assert network.repaired == pytest.approx(smallest)
    assert "repaired" in repr(network)
    assert_allclose(network.weights, netkin.ebic_glasso(repaired, 100).weights, atol=1e-7)
    assert netkin.estimate(mixed_rows(200, 0), repair=True).repaired is None


def test_the_repair_gives_highams_example():
    found = nearest_correlation(np.array([[1.0, 1, 0], [1, 1, 1], [0, 1, 1]]))
    assert_allclose(found[0], [1, 0.7607, 0.1573], atol=1e-4)
    assert np.linalg.eigvalsh(found)[0] > 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("gaps", [0, 0.05])
def test_duplicate_columns_are_refused(method, gaps):
    rows = slow.with_gaps(survey_groups(4, [200], 0)[0], gaps, 0)
    with pytest.raises(ValueError, match="correlate perfectly"):
        netkin.estimate(rows[:, [0, 1, 2, 3, 1]], correlation=method, missing="pairwise")


@pytest.mark.parametrize(("n", "p"), [(40, 2), (129, 9), (700, 17)])
@pytest.mark.parametrize(("offset", "first"), [(0, 0), (1e9, 0), (0, 1e3)])
def test_the_one_pass_route_for_gaps_agrees_with_the_checked_one(n, p, offset, first):
    rows = slow.with_gaps(np.random.default_rng(0).normal(size=(n, p)).cumsum(axis=1), 0.2, 0)
    rows[0, :2] = first, np.nan  # An outlier as the origin, in a row that the first pair lacks.
    rows += offset
    assert (pairwise_pearson(rows) is None) == bool(first)
    ours = netkin.correlation(rows, missing="pairwise")
    assert_allclose(ours, pd.DataFrame(rows - offset).corr(), atol=1e-10)


@pytest.mark.parametrize("n_levels", [1, 5, 16, 17, 300])
def test_levels_are_the_distinct_answers(n_levels):
    rng = np.random.default_rng(0)
    column = rng.choice([*rng.normal(size=n_levels), np.nan], 500)
    expected, expected_places = np.unique(column, return_inverse=True)
    found, places = find_levels(column)
    assert_array_equal(found, expected[:-1])
    assert_array_equal(places, expected_places)


def test_group_scores_cap_what_an_outlier_adds_to_the_spread():
    rng = np.random.default_rng(0)
    rows, weights = slow.with_gaps(rng.standard_t(2, (300, 5)), 0.1, 0), rng.random(300)
    centred = np.ma.masked_invalid(rows)
    centred -= np.ma.average(centred, 0, weights)
    capped = np.ma.minimum(centred**2, 9 * np.ma.average(centred**2, 0, weights))
    expected = centred / np.sqrt(np.ma.average(capped, 0, weights))
    assert_allclose(group_scores(rows, weights), expected.filled(np.nan), atol=1e-12)


@pytest.mark.parametrize("method", ["pearson", "polychoric"])
@pytest.mark.parametrize("outlier", [1e4, 1e7, -1e7, 1e15])
@pytest.mark.parametrize("row", [0, 50])
def test_an_outlier_costs_no_digits_in_pairs_that_lack_its_row(method, outlier, row):
    rows = slow.with_gaps(np.random.default_rng(0).normal(size=(300, 4)).cumsum(axis=1), 0.1, 0)
    rows[row] = outlier, np.nan, 0.5, np.nan
    ours = netkin.correlation(rows, method=method, missing="pairwise")
    for i, j in zip(*np.triu_indices(4, 1), strict=True):
        shared = rows[~np.isnan(rows[:, [i, j]]).any(axis=1)]
        assert ours[i, j] == pytest.approx(np.corrcoef(shared.T)[i, j], abs=1e-11)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-6), (np.float64, 1e-13)])
@pytest.mark.parametrize(("n", "p"), [(30, 2), (128, 7), (1000, 17)])
def test_ranks_of_short_scales_match_scipy(dtype, tolerance, n, p):
    rng = np.random.default_rng(0)
    answers = rng.integers(np.linspace(16, 2, p).astype(int), size=(n, p))
    table = new_table(padded(answers), np.ones(p, bool), p)
    assert table.has_short_scales
    table = table._replace(values=padded(table.values[:, :p], dtype))
    rows = rng.integers(n, size=(3, n), dtype=np.uint32)
    expected = [np.corrcoef(rankdata(answers[each], axis=0).T) for each in rows]
    assert_allclose(correlate_rows(table, "spearman", rows, NEVER_SET), expected, atol=tolerance)
