import pickle
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import netkin
from benchmarks.suites.cohorts import noise_networks, symmetric
from netkin._core.options import as_key
from netkin.graph.groups.cohort import as_cohort
from netkin.graph.groups.design import as_design
from netkin.graph.groups.linear_model import LinearModel, effects
from netkin.graph.groups.mean_networks import similarity_test
from netkin.graph.groups.nbs import network_based_statistic as nbs

N = 9
UPPER = np.triu_indices(N, 1)
NETWORKS = noise_networks(20, N, 0)
GROUPS = np.array(["a"] * 7 + ["b"] * 13)
HALVES = np.repeat(["a", "b"], 10)
AGE = np.random.default_rng(1).normal(40, 10, 20) + 8 * (GROUPS == "a")
SITE = ["x", "y", "z", "y"] * 5
KEY = as_key(5)


def model_of(groups, covariates=None, paired=False, equal_var=False):
    subjects = tuple(map(str, range(len(groups))))
    options = {"covariates": covariates, "paired": paired, "equal_var": equal_var}
    return LinearModel(as_design(subjects, groups, labels=None, **options))


def naive_t(y, x, nuisance, equal_var):
    design = np.column_stack([x, nuisance])
    solver = np.linalg.pinv(design)
    squares = (y - design @ solver @ y) ** 2
    if equal_var:
        variance = squares.sum(axis=0) / (len(y) - design.shape[1]) * (solver[0] @ solver[0])
    else:
        variance = (solver[0] ** 2 / (1 - np.diag(design @ solver))) @ squares
    return solver[0] @ y / np.sqrt(variance)


def freedman_lane(y, nuisance, rows):
    """The covariates' fit plus the rearranged residuals."""
    fitted = nuisance @ np.linalg.lstsq(nuisance, y)[0]
    moved = np.empty_like(y)
    moved[rows % len(y)] = np.where(rows[:, None] < len(y), 1, -1) * (y - fitted)
    return fitted + moved


def naive_sizes(t, threshold, size):
    sizes = []
    for excess in (t - threshold, -t - threshold):
        found = nx.Graph()
        found.add_weighted_edges_from(e for e in zip(*UPPER, excess, strict=True) if e[2] > 0)
        weight = "weight" if size == "intensity" else None
        sizes += [found.subgraph(part).size(weight) for part in nx.connected_components(found)]
    return sorted(sizes, reverse=True)


@pytest.mark.parametrize("equal_var", [False, True])
def test_t_is_scipys(equal_var):
    found = nbs(NETWORKS, GROUPS, equal_var=equal_var, n_resamples=1)
    edges = NETWORKS[:, *UPPER]
    expected = stats.ttest_ind(edges[:7], edges[7:], equal_var=equal_var).statistic
    np.testing.assert_allclose(found.t[UPPER], expected, atol=1e-12)
    difference = NETWORKS[:7].mean(axis=0) - NETWORKS[7:].mean(axis=0)
    np.testing.assert_allclose(found.difference, difference, atol=1e-12)
    paired = nbs(NETWORKS, HALVES, paired=True, equal_var=equal_var, n_resamples=1)
    np.testing.assert_allclose(paired.t[UPPER], stats.ttest_rel(edges[:10], edges[10:]).statistic)


@pytest.mark.parametrize("size", ["extent", "intensity"])
@pytest.mark.parametrize("equal_var", [False, True])
@pytest.mark.parametrize("paired", [False, True])
def test_every_permutation_matches_a_refit(paired, equal_var, size):
    edges = NETWORKS[:, *UPPER]
    if paired:
        groups, covariates = HALVES, {"age": AGE}
        y, x, nuisance = edges[:10] - edges[10:], np.ones(10), (AGE[:10] - AGE[10:])[:, None]
    else:
        groups, covariates = GROUPS, {"age": AGE, "site": SITE}
        y, x, nuisance = edges, GROUPS == "a", np.column_stack([AGE, pd.get_dummies(SITE)])
    options = {"covariates": covariates, "paired": paired, "equal_var": equal_var}
    found = nbs(NETWORKS, groups, threshold=1.2, size=size, n_resamples=30, rng=5, **options)
    t = naive_t(y, x, nuisance, equal_var)
    null = [
        naive_sizes(naive_t(freedman_lane(y, nuisance, rows), x, nuisance, equal_var), 1.2, size)[0]
        for rows in model_of(groups, **options).draw(KEY, 0, 30)
    ]
    sizes = naive_sizes(t, 1.2, size)
    np.testing.assert_allclose(found.t[UPPER], t, atol=1e-10)
    np.testing.assert_allclose(found.null_distribution, null, atol=1e-8)
    np.testing.assert_allclose([each.size for each in found.clusters], sizes, atol=1e-8)
    expected = [(1 + np.sum(np.array(null) >= each)) / 31 for each in sizes]
    assert [each.pvalue for each in found.clusters] == expected


@pytest.mark.parametrize(("paired", "n", "count"), [(False, 4, 24), (True, 6, 8)])
def test_all_rearrangements_are_equally_likely(paired, n, count):
    rows = model_of(["a", "b"] * (n // 2), paired=paired).draw(KEY, 0, 12_000)
    seen = Counter(map(tuple, rows))
    assert len(seen) == count
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


def test_effects_match_the_exact_test_and_a_stepwise_maximum():
    values = np.random.default_rng(3).normal(size=(10, 3))
    values[:4] += [2.5, 1.0, 0.0]
    model, x = model_of(["a"] * 4 + ["b"] * 6), np.arange(10) < 4
    found = effects(model, values, KEY, 20_000, 1)

    def absolute_t(a, b, axis):
        return np.abs(stats.ttest_ind(a, b, axis=axis, equal_var=False).statistic)

    exact = stats.permutation_test((values[x], values[~x]), absolute_t, alternative="greater")
    np.testing.assert_allclose([each.pvalue for each in found], exact.pvalue, atol=0.012)
    order = np.argsort(-exact.statistic)
    stepwise = [
        np.mean(exact.null_distribution[:, order[k:]].max(axis=1) >= exact.statistic[at] - 1e-9)
        for k, at in enumerate(order)
    ]
    adjusted = [found[at].adjusted_pvalue for at in order]
    np.testing.assert_allclose(adjusted, np.maximum.accumulate(stepwise), atol=0.012)
    np.testing.assert_allclose(found[0].means, [values[x, 0].mean(), values[~x, 0].mean()])


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_equal_groups_get_the_plain_permutation_test_on_sf(paired, directed):
    networks = NETWORKS + directed * np.triu(NETWORKS[::-1] ** 2)
    model = model_of(HALVES, paired=paired)
    found = similarity_test(as_cohort(networks, None, None), model, KEY, 40)
    rows = model.draw(KEY, 0, 40)
    firsts = np.hstack([rows < 10, rows >= 10]) if paired else rows < 10
    observed, *null = (
        netkin.similarity(networks[first].mean(axis=0), networks[~first].mean(axis=0))
        for first in [HALVES == "a", *firsts]
    )
    np.testing.assert_allclose([found.statistic, *found.null_distribution], [observed, *null])
    assert found.pvalue == (1 + np.sum(np.array(null) <= observed + 1e-12)) / 41


def test_results_do_not_depend_on_workers_units_or_the_kind_of_table():
    networks = noise_networks(20, 40, 1)
    columns = {"age": AGE, "site": SITE}
    first, *others = (
        nbs(scale * networks, GROUPS, covariates=table, n_resamples=999, rng=1, workers=workers)
        for scale, table, workers in [
            (1.0, columns, 1),
            (1e-12, pd.DataFrame(columns), 3),
            (1e9, pl.DataFrame(columns), 2),
            (1.0, np.column_stack([AGE + 2e7, pd.get_dummies(SITE)]), 1),
        ]
    )
    for other in others:
        np.testing.assert_array_equal(other.null_distribution, first.null_distribution)
        np.testing.assert_allclose(other.t, first.t, atol=1e-7)


def test_pairs_are_matched_by_person():
    order = np.random.default_rng(0).permutation(20)
    people = np.tile(np.arange(10), 2)
    found = nbs(
        NETWORKS[order], HALVES[order], paired=people[order], covariates={"x": people[order]}
    )
    np.testing.assert_allclose(found.t, nbs(NETWORKS, HALVES, paired=True, n_resamples=1).t)
    assert found.covariates == ()
    assert "the same within each pair" in " ".join(str(found).split())


def test_a_planted_cluster_is_found_with_its_names_and_direction():
    effect = np.zeros((N, N))
    effect[0, 1:4] = 6.0
    networks = NETWORKS + (GROUPS == "b")[:, None, None] * symmetric(effect)
    names = list("ABCDEFGHI")
    frames = [pd.DataFrame(each, names, names) for each in networks]
    frames[3] = frames[3].iloc[::-1, ::-1]
    found = pickle.loads(pickle.dumps(nbs(frames, GROUPS, threshold=5, rng=0)))
    assert found.to_frame()[["a", "b"]].to_numpy().tolist() == [["A", x] for x in "BCD"]
    assert (found.clusters[0].stronger_in, found.clusters[0].n_nodes) == ("b", 4)
    assert found.pvalue < 0.002
    nothing = nbs(networks, GROUPS, threshold=5, alternative="greater")
    assert (nothing.pvalue, len(nothing.to_frame())) == (1.0, 0)
    assert "no edge has t > 5" in str(nothing)
    assert nbs(networks, GROUPS, threshold=5, alternative="greater", labels="ba").pvalue < 0.01


def test_arcs_are_tested_one_by_one():
    networks = np.random.default_rng(0).normal(size=(20, N, N))
    networks[:7, [4, 4], [1, 6]] += 8.0
    assert nbs(networks, GROUPS, threshold=6).clusters[0].edges.tolist() == [[4, 1], [4, 6]]


def test_edges_without_variance():
    networks = NETWORKS.copy()
    networks[:, 0, 1:4] = np.column_stack([np.full(20, 0.1), np.zeros(20), GROUPS == "a"])
    t = nbs(symmetric(networks), GROUPS, n_resamples=9).t
    assert t[0, 1] == t[0, 2] == 0.0
    assert t[0, 3] == pytest.approx(1e10)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": GROUPS[1:]}, "19 values for 20 networks"),
        ({"groups": [*GROUPS[1:], "c"]}, "exactly two labels"),
        ({"groups": ["a"] + ["b"] * 19}, "'a' has one network"),
        ({"groups": [None, *GROUPS[1:]]}, r"no value for 'networks\[0\]'"),
        ({"groups": "group"}, "one value for each network"),
        ({"labels": ["a", "c"]}, "labels must put"),
        ({"covariates": {"age": [np.nan, *AGE[1:]]}, "subjects": range(7, 27)}, "'age'.* for '7'"),
        ({"covariates": pd.Series([pd.NA, *range(19)], dtype="Int64")}, "has no value"),
        ({"covariates": {"age": [np.inf, *AGE[1:]]}}, "infinite"),
        ({"covariates": {"age": ["?", *AGE[1:]]}}, "all numbers or all text"),
        ({"covariates": {"age": AGE.astype(str)}}, "too many for a category"),
        ({"covariates": {"scanner": GROUPS}}, "tell the groups apart"),
        ({"covariates": NETWORKS[:, *UPPER][:, :18]}, "too few for the covariates"),
        ({"groups": pd.Series(GROUPS), "covariates": pd.Series(AGE)[::-1]}, "different orders"),
        ({"paired": True}, "equally large"),
        ({"paired": range(20)}, "exactly one network in each group"),
        ({"networks": NETWORKS[0]}, "stack"),
        ({"networks": 0 * NETWORKS}, "No subject's network has an edge"),
        ({"networks": np.triu(NETWORKS)}, "triangular"),
        ({"threshold": -1}, "threshold"),
        ({"n_resamples": 10**9}, "limit"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        nbs(**{"networks": NETWORKS, "groups": GROUPS, **options})


def test_numbered_groups_are_ordered_by_value():
    found = nbs(NETWORKS, np.where(GROUPS == "a", 2, 10), n_resamples=9)
    assert found.design.labels == ("2", "10")
    np.testing.assert_array_equal(found.t, nbs(NETWORKS, GROUPS, n_resamples=9).t)


def test_a_shuffled_series_in_a_mapping_of_covariates_is_refused():
    with pytest.raises(ValueError, match=r"covariates\['age'\] have their rows in different"):
        nbs(NETWORKS, pd.Series(GROUPS), covariates={"age": pd.Series(AGE).sort_values()})
