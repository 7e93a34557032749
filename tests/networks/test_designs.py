"""Ids, strata, covariates and a user's own model; and resampled networks against plain loops."""

import naive_correlations as slow
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import naive
import netkin
from benchmarks.suites.inputs import normal_rows, population, survey_groups
from netkin._core.options import as_key
from netkin.networks.estimating.design import checked_groups
from netkin.networks.estimating.estimator import Estimator
from netkin.networks.nulls.resampling import Resampler

ITEMS = list("abcde")
METHODS = ["pearson", "spearman", "polychoric"]


def frames(*sizes, rng=0):
    return [pd.DataFrame(rows, columns=ITEMS) for rows in survey_groups(5, sizes, rng)]


def resampler(tables, design=None, **options):
    estimator = Estimator.checked(**options)
    groups = checked_groups(tables, list("xyz")[: len(tables)], estimator, **(design or {}))
    p = groups.samples[0].values.shape[1]
    return Resampler(groups, estimator, np.zeros((len(tables), p, p)), as_key(0))


def draw(source, start, stop):
    return source.draw(np.arange(start, stop), np.zeros(1, bool))


def resampled_rows(tables, count, design=None, **options):
    """What a user's function is given, by group, then replicate; groups must ascend in size."""
    seen = []

    def spy(rows):
        seen.append(rows)
        return np.zeros((rows.shape[1],) * 2)

    source = resampler(tables, design, model=spy, **options)
    for replicate in range(count):
        draw(source, replicate, replicate + 1)
    return [seen[group :: len(tables)] for group in range(len(tables))]


def nulls(result):
    return np.array([test.null_distribution for test in result.tests.values()])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("sizes", "gaps"), [((120, 170), 0.1), ((90, 100, 130), 0)])
@pytest.mark.parametrize("standardize", [False, True])
def test_resampled_networks_match_a_plain_loop(method, sizes, gaps, standardize):
    tables = [slow.with_gaps(rows, gaps, len(rows)) for rows in survey_groups(4, sizes, 1)]
    tables[0] = np.minimum(tables[0], 4)
    design = {"standardize": standardize}
    found = draw(resampler(tables, design, correlation=method, missing="pairwise"), 0, 3)
    for ours, given in zip(
        found.weights, resampled_rows(tables, 3, design, missing="pairwise"), strict=True
    ):
        for weights, rows in zip(ours, given, strict=True):
            expected = naive.ebic_glasso(slow.correlation(rows, method), slow.pair_count(rows))[0]
            assert_allclose(weights, expected, atol=5e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_continuous_rows_and_covariates_match_a_plain_loop(method, gaps):
    rng = np.random.default_rng(0)
    x, y = (normal_rows(population("survey", 5, rng), n, rng) for n in (80, 110))
    for rows in (x, y):
        rows[:, 0] = rows[:, 0] > 0.3
        rows[:, :4] = slow.with_gaps(rows[:, :4], gaps, rng)
    options = {"model": "pcor", "correlation": method, "missing": "pairwise"}
    found = draw(resampler([x, y], {"standardize": False, "covariates": 4}, **options), 0, 2)
    given = resampled_rows([x, y], 2, {"standardize": False}, missing="pairwise")
    observed = netkin.estimate(x, covariates=4, **options).weights
    pairs = [(observed, x), *zip(found.weights.reshape(-1, 4, 4), given[0] + given[1], strict=True)]
    for weights, rows in pairs:
        corr = slow.partial_out(slow.correlation(rows, method), 4)
        assert_allclose(weights, naive.partial_correlation(corr), atol=1e-6)


def test_replicates_do_not_depend_on_the_range_or_the_workers():
    x, y = (slow.with_gaps(rows, 0.05, 0) for rows in survey_groups(5, (150, 200), 0))
    source = resampler([x, y], missing="pairwise")
    assert_allclose(draw(source, 27, 70).weights, draw(source, 0, 80).weights[:, 27:70], atol=1e-7)
    one, two = (netkin.compare(x, y, missing="pairwise", rng=0, workers=w) for w in (1, 2))
    assert_array_equal(nulls(one), nulls(two))


def test_the_latent_null_keeps_each_groups_answers_and_gaps():
    x, y = survey_groups(5, (600, 900), 0)
    x, y = 10 * np.maximum(x, 4), slow.with_gaps(y, [0.3, 0, 0, 0, 0.1], 0)
    for given, drawn in zip((x, y), resampled_rows([x, y], 64, missing="pairwise"), strict=True):
        ours, theirs = (
            pd.DataFrame(rows).apply(pd.Series.value_counts, normalize=True, dropna=False)
            for rows in (np.vstack(drawn), given)
        )
        assert_allclose(ours.sort_index(), theirs.sort_index(), atol=0.03)


def test_the_latent_null_cuts_a_score_with_a_floor_and_many_levels():
    x, y = np.random.default_rng(0).normal(size=(2, 600, 3))
    x, y = x.clip(0.5), slow.with_gaps(y.clip(-1), [0.3, 0, 0], 0)
    for given, drawn in zip((x, y), resampled_rows([x, y], 64, missing="pairwise"), strict=True):
        ours, theirs = (pd.DataFrame(rows) for rows in (np.vstack(drawn), given))
        assert_allclose(ours.isna().mean(), theirs.isna().mean(), atol=0.03)
        assert_allclose(*(each.quantile([0.1, 0.5, 0.8]) for each in (ours, theirs)), atol=0.1)


@pytest.mark.parametrize("shift", [0, 1])
def test_a_large_shift_in_the_answers_is_noted(shift):
    x, y = np.random.default_rng(0).normal(size=(2, 300, 4)).cumsum(axis=2)
    result = netkin.compare(x + 1.5 * shift > 0, y > 0, n_resamples=19, rng=0)
    assert any("answers differ in level" in note for note in result.notes) == bool(shift)


def test_with_equal_margins_the_latent_null_permutes_whole_rows():
    x = survey_groups(5, [200], 0)[0]
    y = np.random.default_rng(0).permuted(x, axis=0)
    first, second = resampled_rows([x, y], 2)
    assert sorted(np.vstack([first[1], second[1]]).tolist()) == sorted(np.vstack([x, y]).tolist())
    assert sorted(first[1].tolist()) != sorted(x.tolist())


@pytest.mark.parametrize(
    ("scale", "options", "null"),
    [
        ("likert", {}, "latent"),
        ("likert", {"null": "permutation"}, "permutation"),
        ("likert", {"standardize": False}, "permutation"),
        ("floor", {}, "latent"),
        ("normal", {}, "permutation"),
        ("gaps", {"missing": "pairwise"}, "latent"),
        ("binary", {"model": "ising"}, "model"),
        ("binary", {"model": "ising", "standardize": False}, "permutation"),
    ],
)
def test_the_null_suits_the_data(scale, options, null):
    z = np.random.default_rng(0).normal(size=(2, 100, 4))
    scales = {"likert": z.round(), "floor": z.clip(0), "binary": z > 0, "normal": z}
    x, y = scales.get(scale, slow.with_gaps(z, 0.1, 0))
    result = netkin.compare(x, y, n_resamples=19, rng=0, **options)
    assert (result.method.null, result.n_failed) == (null, 0)


def test_ids_match_rows_in_any_order():
    x, y = frames(120, 120)
    expected = netkin.compare(x[5:110], y[5:110], paired=True, n_resamples=39, rng=0)
    for ids in (np.arange(120), 2**60 + np.arange(120), [f"p{k}" for k in range(120)]):
        a, b = x.assign(who=ids)[:110], y.assign(who=ids)[5:].sample(frac=1, random_state=0)
        for table in (b, pl.DataFrame(b.to_dict("list"))):
            result = netkin.compare(a, table, id="who", n_resamples=39, rng=0)
            assert_array_equal(nulls(result), nulls(expected))
            assert [(each.n, each.n_dropped) for each in result.networks] == [(105, 5), (105, 10)]


@pytest.mark.parametrize("design", [{"strata": ["site", "sex"]}, {"id": "who"}])
def test_rows_stay_within_their_stratum_or_person(design):
    tables, rng = [], np.random.default_rng(0)
    for group in range(3):
        site, sex = rng.integers(3, size=60), rng.integers(2, size=60)
        columns = {"site": np.array(list("pqr"))[site], "sex": sex, "who": np.arange(60)}
        wanted = {name: columns[name] for name in np.ravel(list(design.values()))}
        block = np.arange(60) if "id" in design else 2 * site + sex
        tables.append(pd.DataFrame({"block": block, "row": 60 * group + np.arange(60), **wanted}))
    drawn = np.array(resampled_rows(tables, 4, design | {"standardize": False}))
    for table, replicates in zip(tables, drawn, strict=True):
        assert (np.sort(replicates[:, :, 0]) == np.sort(table.block)).all()
        assert (np.sort(replicates[:, :, 1]) != table.row.to_numpy()).any(axis=1).all()
    assert_array_equal(np.sort(drawn[:, 3, :, 1].ravel()), np.arange(180))


def test_covariates_are_regressed_out():
    (x,), rng = frames(300), np.random.default_rng(0)
    age, site = rng.normal(40, 10, 300), rng.integers(3, size=300)
    x = x + (0.1 * age + site**2)[:, None]
    design = np.column_stack([age, np.eye(3)[site]])[1:]
    expected = netkin.estimate(x[1:] - design @ np.linalg.lstsq(design, x[1:])[0])
    age[0] = np.nan
    for sites in (np.array(list("pqr"))[site], pd.Categorical(site)):
        table = x.assign(age=age, months=12 * age, site=sites, wave=1)
        names = ["age", "months", "site", "wave"]
        network = netkin.estimate(table, covariates=names)
        assert (network.nodes, network.n, network.n_dropped) == (tuple(ITEMS), 299, 1)
        assert_allclose(network.weights, expected.weights, atol=1e-7)
    for method in METHODS:
        options = {"covariates": names, "correlation": method, "n_resamples": 39, "rng": 0}
        result = netkin.compare(table[:150], table[150:].query("site != 1"), **options)
        assert (result.n_failed, result.n_constant) == (0, 0)


@pytest.mark.parametrize(("method", "gaps"), [("pearson", 0.2), ("spearman", 0.2), ("spearman", 0)])
def test_the_null_has_the_noise_that_covariates_add_with_gaps_or_ranks(method, gaps):
    rng = np.random.default_rng(0)
    options = {"model": "pcor", "correlation": method, "missing": "pairwise"}

    def group():
        age = rng.normal(size=(1000, 1))
        return np.hstack([slow.with_gaps(rng.normal(size=(1000, 4)) + 3 * age, gaps, rng), age])

    fresh = [netkin.estimate(group(), covariates=4, **options).weights for _ in range(400)]
    sources = [resampler([group(), group()], {"covariates": 4}, **options) for _ in range(8)]
    drawn = np.hstack([draw(source, 0, 64).weights for source in sources])
    noise = np.square(drawn[0] - drawn[1]).mean() / 2
    assert noise == pytest.approx(np.var(fresh, axis=0).mean(), rel=0.15)


def test_a_function_gives_the_built_in_test():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(90, 4)).cumsum(axis=1), 5 + 3 * rng.normal(size=(70, 4))

    def pcor(rows):
        return naive.partial_correlation(np.corrcoef(rows.T)) + np.eye(rows.shape[1])

    for options in ({}, {"covariates": 3}):
        ours, theirs = (
            netkin.compare(x, y, model=model, n_resamples=39, rng=0, **options)
            for model in (pcor, "pcor")
        )
        assert_allclose(nulls(ours), nulls(theirs), atol=1e-9)
    for given, drawn in zip((y, x), resampled_rows([y, x], 50), strict=True):
        assert_allclose(np.vstack(drawn).mean(axis=0), given.mean(axis=0), atol=0.2)
        assert_allclose(np.vstack(drawn).std(axis=0), given.std(axis=0), rtol=0.06)


def test_a_function_may_be_directed_and_its_failures_are_counted():
    x, y = np.random.default_rng(0).normal(size=(2, 50, 3))
    calls = []

    def model(rows):
        calls.append(None)
        if len(calls) == 5:
            raise np.linalg.LinAlgError
        return np.triu(np.cov(rows.T), 1) * (np.nan if len(calls) == 8 else 1)

    with pytest.warns(netkin.ConvergenceWarning):
        result = netkin.compare(x, y, model=model, n_resamples=19, rng=0, workers=1)
    assert result.n_failed == 2
    assert (result.networks[0].n_edges, len(result.networks[0].to_frame())) == (3, 9)
    with pytest.raises(TypeError, match=r"shape \(3, 3\), not \(50, 3\)"):
        netkin.estimate(x, model=lambda rows: rows)
    with pytest.raises(ValueError, match="NaN or infinite weights for data"):
        netkin.estimate(x, model=lambda rows: np.full((3, 3), np.nan))


X, Y = (table.assign(who=np.arange(60), site=list("pqr") * 20) for table in frames(60, 60))
BOTH = {"id": "who", "covariates": "site"}


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (Y, {"id": "name"}, "id: x has no column 'name'"),
        (Y, {"strata": X.site}, "names of columns"),
        (Y.assign(who=Y.who // 2), BOTH, "y has several rows for the ids 0, 1"),
        (
            Y.assign(who=Y.who.astype(str)),
            BOTH,
            "No id occurs in every group: x has 0, 1; y has '0'",
        ),
        (Y, {"id": "who", "strata": "site"}, "leave out strata"),
        (Y.assign(site="s"), {"strata": ["who", "site"]}, "No stratum occurs in more than one"),
        (Y.assign(site=Y.who.astype(str)), BOTH, "'site' holds numbers that are stored as text"),
        (Y.assign(who=2 * Y.b), {"covariates": ["who", "site"]}, "fully explain columns 'b'"),
        (Y, BOTH | {"null": "latent", "standardize": False}, "rules out"),
        (Y, BOTH | {"null": "model"}, "is for model='ising'"),
        (Y, BOTH | {"model": "ising"}, "Covariates cannot be regressed out"),
        (
            Y,
            BOTH | {"model": np.cov, "correlation": "spearman"},
            "no use for the option correlation",
        ),
        (Y, BOTH | {"model": "pcor", "repair": True}, "no use for the option repair"),
    ],
)
def test_a_faulty_design_is_refused(y, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        netkin.compare(X, y, n_resamples=19, **options)
