import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import naive
import netkin
from benchmarks.suites.inputs import survey_groups

ROWS = survey_groups(5, [200], 0)[0]
FRAME = pd.DataFrame(ROWS, columns=list("abcde"))


def test_estimate_is_the_model_of_the_correlations():
    corr = np.corrcoef(ROWS.T)
    assert_allclose(netkin.correlation(ROWS), corr, atol=1e-14)
    assert_allclose(netkin.estimate(ROWS).weights, naive.ebic_glasso(corr, 200)[0], atol=1e-7)
    assert_allclose(netkin.estimate(ROWS, model="pcor").weights, naive.partial_correlation(corr))


@pytest.mark.parametrize("change", [lambda x: x + 1e12, lambda x: x * 1e200, lambda x: x * 1e-200])
def test_correlations_survive_extreme_scales(change):
    assert_allclose(netkin.correlation(change(ROWS)), np.corrcoef(ROWS.T), atol=1e-13)


def test_missing_values_of_every_kind_are_dropped_and_counted():
    gappy = ROWS.copy()
    gappy[[0, 1, 1], [2, 0, 4]] = np.nan
    frame = pd.DataFrame(gappy, columns=list("abcde"))
    expected = netkin.estimate(ROWS[2:]).weights
    for data in (
        gappy,
        np.ma.array(ROWS, mask=np.isnan(gappy)),
        np.where(np.isnan(gappy), None, gappy).tolist(),
        frame,
        frame.astype("Int64"),
        frame.astype("Int64").astype(object),
        frame.astype("category"),
        pl.DataFrame(gappy).fill_nan(None).cast(pl.Int8),
    ):
        network = netkin.estimate(data)
        assert (network.n, network.n_dropped) == (198, 2)
        assert_allclose(network.weights, expected, atol=1e-9)
    assert np.isnan(gappy).sum() == 3


def test_a_network_keeps_its_names_and_is_matched_by_them():
    network = netkin.estimate(FRAME)
    assert network.nodes == tuple("abcde")
    assert network.to_frame().iloc[0].tolist() == ["a", "b", network.weights[0, 1]]
    assert "n = 200" in repr(network)
    assert netkin.similarity(network, netkin.estimate(FRAME[list("edcab")])) > 1 - 1e-7


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (FRAME.assign(c=3), "constant columns: 'c'"),
        (FRAME.assign(c=[0.3, 0.1 + 0.2] * 100), "constant columns: 'c'"),
        (FRAME.assign(name="x", when=pd.Timestamp(0)), "non-numbers: 'name', 'when'"),
        (pl.DataFrame(ROWS).with_columns(name=pl.lit("x")), "non-numbers: 'name'"),
        (FRAME.assign(f=7 - FRAME.b), "duplicate columns.*'b', 'f'"),
        (FRAME.set_axis(list("abcda"), axis=1), "duplicate column names: 'a'"),
        (FRAME.assign(total=FRAME.a + FRAME.c), "'a', 'c', 'total' is a linear combination"),
        (FRAME.assign(d=np.inf), "infinite values in columns 'd'"),
        (FRAME.assign(e=np.nan), "0 complete rows.*gaps are in columns 'e'"),
        (FRAME[:5], "too few rows: 5 complete rows for 5 variables"),
        (FRAME[:0], "too few rows"),
        (FRAME.corr(), "square and symmetric.*ebic_glasso"),
        (ROWS[:, 0], "at least 2 variables"),
        (pl.DataFrame(ROWS).lazy(), "table in memory"),
        ("survey.csv", "found a str"),
        (np.broadcast_to(0.0, (10**9, 5)), "1,000,000,000 rows; the limit"),
        (np.broadcast_to(0.0, (10**6, 900)), "cells; the limit"),
        (np.broadcast_to(0.0, (20, 5000)), "5,000 variables; the limit"),
    ],
)
def test_bad_data_are_refused_with_the_cause(data, message):
    with pytest.raises((ValueError, TypeError), match=message):
        netkin.estimate(data)


@pytest.mark.parametrize(
    "options",
    [
        {"model": "lasso"},
        {"correlation": "kendall"},
        {"missing": "mean"},
        {"model": "pcor", "refit": True},
    ],
)
def test_unknown_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        netkin.estimate(ROWS, **options)


@pytest.mark.parametrize("convert", [np.asarray, np.asfortranarray, np.float32, pd.DataFrame])
@pytest.mark.parametrize("offset", [0, 1e4])
def test_pearson_over_many_blocks_of_sorted_rows(convert, offset):
    rows = np.random.default_rng(0).lognormal(size=(25_601, 4)).cumsum(axis=1)
    data = convert(rows[rows[:, 0].argsort()] + offset)
    assert_allclose(netkin.correlation(data), np.corrcoef(np.asarray(data, float).T), atol=1e-12)


@pytest.mark.parametrize(("value", "message"), [(0.1, "constant"), (np.inf, "infinite")])
def test_correlation_refuses_a_bad_column(value, message):
    rows = np.random.default_rng(0).normal(size=(50, 3))
    rows[:, 1] = value
    with pytest.raises(ValueError, match=message):
        netkin.correlation(rows)
