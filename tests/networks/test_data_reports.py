"""Faults with data and estimation that users of NCT, qgraph and bootnet have reported."""

import naive_correlations as slow
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import netkin
from benchmarks.suites.inputs import factor_model, normal_rows, survey_groups


def pvalues(result):
    return np.array([test.pvalue for test in result.tests.values()])


@pytest.mark.parametrize("method", ["pearson", "spearman", "polychoric"])
def test_mixed_ordinal_binary_and_continuous_data_give_numbers(method):
    x, y = survey_groups(6, (900, 500), 0)
    for rows in (x, y):
        rows[:, 0] = rows[:, 0] > 3
        rows[:, 1] += np.random.default_rng(0).exponential(size=len(rows))
    result = netkin.compare(x, y, correlation=method, n_resamples=39, rng=0)
    assert np.isfinite([test.null_distribution for test in result.tests.values()]).all()
    assert ((pvalues(result) > 0) & (pvalues(result) <= 1)).all()


def test_missing_values_follow_a_rule_and_n_is_reported():
    x, y = (slow.with_gaps(rows, 0.05, 0) for rows in survey_groups(6, (300, 300), 0))
    complete = int((~np.isnan(x).any(axis=1)).sum())
    for missing, n in [("listwise", complete), ("pairwise", slow.pair_count(x))]:
        result = netkin.compare(x, y, missing=missing, n_resamples=39, rng=0)
        assert result.networks[0].n == pytest.approx(n)
        assert f"{round(n, 1):g}" in repr(result)


@pytest.mark.parametrize("method", ["pearson", "spearman", "polychoric"])
def test_a_nearly_constant_item_is_counted_and_a_constant_one_named(method):
    x, y = (pd.DataFrame(rows).add_prefix("q") for rows in survey_groups(8, (175, 838), 0))
    x["q3"], y["q3"] = (x.index == 0) + 1, (y.index < 2) + 1
    options = {"correlation": method, "n_resamples": 99, "rng": 0, "repair": True}
    result = netkin.compare(x, y, **options)
    assert result.n_constant > 0
    assert result.n_failed == 0
    with pytest.raises(ValueError, match="x has constant columns: 'q3'"):
        netkin.compare(x.assign(q3=1), y, **options)


def test_n_comes_from_the_data_and_a_column_count_is_questioned():
    rows = survey_groups(6, [300], 0)[0]
    assert netkin.estimate(rows).n == 300
    with pytest.warns(netkin.NetkinWarning, match="not of columns"):
        netkin.ebic_glasso(netkin.correlation(rows), 6)


@pytest.mark.parametrize("function", [netkin.estimate, netkin.correlation, netkin.bootstrap_edges])
def test_data_and_correlation_matrices_are_not_mixed_up(function):
    rows = survey_groups(6, [300], 0)[0]
    with pytest.raises(ValueError, match="raw data are needed"):
        function(np.corrcoef(rows.T))
    with pytest.raises(ValueError, match="looks like raw data"):
        netkin.ebic_glasso(rows, 300)


def skewed_items(n, rng):
    z = normal_rows(factor_model(20, np.full(20, 0.7)), n, np.random.default_rng(rng))
    return np.digitize(z, [0.4, 1.1, 1.7])


def test_resamples_that_are_not_positive_definite_are_counted():
    x, y = skewed_items(260, 0), skewed_items(190, 1)
    options = {"correlation": "polychoric", "n_resamples": 99, "rng": 0}
    with pytest.warns(netkin.ConvergenceWarning, match="repair=True") as caught:
        edges = netkin.bootstrap_edges(x, **options)
    assert f"{edges.n_failed} of 99 resamples" in str(caught[0].message)
    assert np.isfinite(edges.low).all()
    assert netkin.bootstrap_edges(x, repair=True, **options).n_failed == 0
    with pytest.raises(ValueError, match="leaves too few for intervals"):
        netkin.bootstrap_edges(y[:140], **options)

    x = skewed_items(130, 0)
    with pytest.warns(netkin.ConvergenceWarning):
        result = netkin.compare(x, y, **options)
    assert (pvalues(result) >= (result.n_failed + 1) / 100).all()
    assert netkin.compare(x, y, repair=True, **options).n_failed == 0


def test_an_indefinite_polychoric_matrix_gives_its_eigenvalue():
    rows = skewed_items(60, 0)
    smallest = np.linalg.eigvalsh(netkin.correlation(rows, method="polychoric"))[0]
    with pytest.raises(ValueError, match=f"eigenvalue is {smallest:.3g}.*spearman.*repair=True"):
        netkin.estimate(rows, correlation="polychoric")
    network = netkin.estimate(rows, correlation="polychoric", repair=True)
    assert network.repaired == pytest.approx(smallest)


def test_labelled_and_faulty_binary_columns():
    frame = pd.DataFrame(survey_groups(4, [300], 0)[0] > 3, columns=list("abcd"))
    expected = netkin.estimate(frame, model="ising").weights
    for dtype in ("Int8", "category", "boolean"):
        assert_array_equal(netkin.estimate(frame.astype(dtype), model="ising").weights, expected)
    for column, message in [
        (frame.c.map({False: "no", True: "yes"}).astype("category"), "non-numbers: 'c'"),
        (frame.c + 1, "coded 0 and 1.*'c'"),
        (0, "constant columns: 'c'"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            netkin.estimate(frame.assign(c=column), model="ising")
