"""Faults that users have reported in other tools' tests of networks, one test each."""

import numpy as np
import pandas as pd
import pytest

import netkin
from benchmarks.suites.inputs import normal_rows, ring_model, survey_groups

X, Y = (pd.DataFrame(rows, columns=list("abcde")) for rows in survey_groups(5, (300, 200), 0))


def pvalues(result):
    whole = [test.pvalue for test in result.tests.values()]
    return np.concatenate([whole, result.edges.pvalue, result.nodes.pvalue])


@pytest.mark.parametrize("correlation", ["pearson", "spearman", "polychoric"])
def test_mixed_items_give_numbers_and_never_a_silent_nan(correlation):
    noise = np.random.default_rng(0).normal(size=300)
    x, y = (each.assign(a=each.a > 3, b=each.b + noise[: len(each)]) for each in (X, Y))
    result = netkin.compare(x, y, correlation=correlation, n_resamples=39, rng=0)
    assert np.isfinite([test.null_distribution for test in result.tests.values()]).all()
    assert np.isfinite(pvalues(result)).all()


def test_missing_values_follow_a_stated_rule_and_n_is_reported():
    x = X.copy()
    x.loc[:19, "a"] = np.nan
    for missing, n in (("listwise", 280), ("pairwise", 292)):  # 4 of 10 pairs have 280 rows.
        result = netkin.compare(x, Y, missing=missing, n_resamples=19)
        assert result.networks[0].n == n
        assert f"{missing} deletion" in repr(result)
        assert f"\nx      {n} " in repr(result)


def test_a_constant_item_is_named_and_a_nearly_constant_one_runs():
    with pytest.raises(ValueError, match="y has constant columns: 'c'"):
        netkin.compare(X, Y.assign(c=1))
    x, y = (each.assign(c=each.index == 0) for each in (X, Y))
    result = netkin.compare(x, y, null="permutation", n_resamples=99, rng=0)
    assert result.n_constant > 0
    assert f"In {result.n_constant} resamples a column was constant" in repr(result)
    assert np.isfinite(pvalues(result)).all()


@pytest.mark.parametrize("adjust", ["max", "holm", "fdr"])
def test_no_pvalue_is_or_prints_as_zero(adjust):
    y = Y * [1, -1, 1, -1, 1]
    result = netkin.compare(X, y, model="pcor", adjust=adjust, n_resamples=10_000, rng=0)
    assert pvalues(result).min() == 1 / 10_001
    assert " 0.000100\n" in repr(result)


def test_each_named_node_has_its_own_result():
    result = netkin.compare(X, Y, n_resamples=19)
    a, b = (np.abs(network.weights).sum(axis=0) for network in result.networks)
    named = [result.nodes.select(node).difference[0] for node in "edcba"]
    assert named == pytest.approx((a - b)[::-1])


def test_adjacency_matrices_have_an_sf_but_no_test():
    a, b = (netkin.estimate(each).weights for each in (X, Y))
    assert 0 < netkin.similarity(a, b) < 1
    with pytest.raises(ValueError, match="raw data are needed"):
        netkin.compare(a, b)
    with pytest.raises(ValueError, match="raw data are needed"):
        netkin.compare_groups({"a": a, "b": b})


def test_a_directed_network_is_compared_on_all_its_entries():
    def cross_lagged(rows):
        """From the first variable to the last is the lower triangle's corner."""
        rows = np.asarray(rows)
        return np.tril(np.corrcoef(rows.T), -1) + 0.1 * np.triu(np.ones((4, 4)), 1)

    rng = np.random.default_rng(0)
    x, y = (normal_rows(ring_model(4, 0.1), 400, rng) for _ in range(2))
    y[:, 3] += y[:, 0]
    result = netkin.compare(x, y, model=cross_lagged, n_resamples=99, rng=0)
    a, b = cross_lagged(x), cross_lagged(y)
    assert result.tests["max_difference"].statistic == pytest.approx(abs(a - b)[3, 0])
    assert result.tests["strength"].statistic == pytest.approx(abs(abs(a).sum() - abs(b).sum()))
    assert len(result.edges) == 12
    assert result.edges.to_frame().query("a == 3 and b == 0").pvalue.item() == 0.01
    nodes = result.nodes.to_frame().set_index(["measure", "node"]).difference
    assert nodes["out_expected_influence"].tolist() == pytest.approx((a - b).sum(axis=1))
    assert nodes["in_expected_influence"].tolist() == pytest.approx((a - b).sum(axis=0))


def test_failed_resamples_are_counted_and_do_not_end_the_run():
    tables = {}
    for label, rows in zip("abc", survey_groups(4, (60, 60, 60), 0), strict=True):
        rows[:, 1] = rows[:, 0] + (np.arange(60) == 0)  # Equal but for one row of each group.
        tables[label] = rows
    with pytest.warns(netkin.ConvergenceWarning, match="count as extreme"):
        result = netkin.compare_groups(tables, model="pcor", standardize=False, rng=0)
    assert all(pair.n_failed > 0 for pair in result.pairs)
    assert not result.different.any()
    assert sum("could not be estimated" in note for note in result.notes) == 2


def test_the_order_of_named_columns_changes_nothing():
    expected = netkin.compare_groups({"x": X, "y": Y, "z": Y[:150]}, rng=0)
    found = netkin.compare_groups(
        {"x": X, "y": Y[list("edcba")], "z": Y[:150][list("baced")]}, rng=0
    )
    assert repr(found) == repr(expected)
