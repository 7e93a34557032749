"""Ising networks, against a slow solver, the optimality conditions and IsingFit."""

import itertools
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import chisquare

import netkin
from benchmarks.suites.binary_inputs import ising_population, ising_rows
from netkin._core.options import as_key
from netkin._core.samples import as_sample
from netkin.kernels.resampling._tilted_splits import draw_tilted_splits
from netkin.networks.estimating.ising import IsingSettings, fit_ising, fit_ising_rows
from netkin.networks.nulls.ising_null import ThresholdSplits

GO = np.zeros(1, bool)
needs_reference = pytest.mark.skipif("NETKIN_REFERENCE" not in os.environ, reason="no reference")


def answers(n, p, seed=0, shift=0.0):
    weights, thresholds = ising_population(p, 0)
    return ising_rows(weights, thresholds + shift, n, seed)


def naive_node(others, response, gamma):
    """The fit of least EBIC, by quasi-Newton steps on positive and negative parts."""
    n, q = others.shape
    spread = others.std(axis=0)
    scores = (others - others.mean(axis=0)) / spread

    def objective(parts, penalty):
        log_odds = parts[0] + scores @ (parts[1 : q + 1] - parts[q + 1 :])
        miss = (expit(log_odds) - response) / n
        loss = np.mean(np.logaddexp(0, log_odds) - response * log_odds)
        slope = miss @ scores
        return loss + penalty * parts[1:].sum(), np.r_[miss.sum(), penalty + slope, penalty - slope]

    parts, fits, losses = np.zeros(2 * q + 1), [], []
    bounds, options = [(None, None)] + [(0, None)] * 2 * q, {"ftol": 0, "gtol": 1e-10}
    for penalty in abs(response @ scores).max() / n * 1e-4 ** (np.arange(100) / 99) * (1 + 1e-9):
        parts = minimize(objective, parts, (penalty,), jac=True, bounds=bounds, options=options).x
        slopes = (parts[1 : q + 1] - parts[q + 1 :]) / spread
        slopes[abs(slopes) < 1e-6] = 0
        cost = np.count_nonzero(slopes) * (np.log(n) + 2 * gamma * np.log(q))
        intercept = parts[0] - slopes @ others.mean(axis=0)
        losses.append(objective(parts, 0)[0])
        fits.append((2 * n * losses[-1] + cost, intercept, slopes))
        if len(losses) >= 5 and losses[-2] - losses[-1] < 1e-5 * losses[0]:
            break
    return min(fits, key=lambda fit: fit[0])[1:]


@pytest.mark.parametrize(("n", "p", "gamma"), [(1500, 2, 0.25), (300, 5, 0.0), (250, 9, 0.25)])
def test_matches_a_slow_solver(n, p, gamma):
    rows = answers(n, p)
    slopes, thresholds = np.zeros((p, p)), np.zeros(p)
    for node in range(p):
        rest = np.arange(p) != node
        thresholds[node], slopes[node, rest] = naive_node(rows[:, rest], rows[:, node], gamma)
    assert slopes.any()
    either = (slopes + slopes.T) / 2
    for rule, expected in (("or", either), ("and", either * (slopes * slopes.T != 0))):
        network = netkin.estimate(rows, model="ising", gamma=gamma, rule=rule)
        np.testing.assert_allclose(network.weights, expected, atol=1e-5)
        np.testing.assert_allclose(network.thresholds, thresholds, atol=1e-5)


def determined(n):
    rows = answers(n, 10)
    return np.column_stack([rows, rows[:, 0] * rows[:, 1], rows[:, :3].sum(axis=1) > 1])


@pytest.mark.parametrize(
    "rows",
    [answers(400, 33), answers(40, 20), answers(3000, 13, shift=-2), determined(500)],
    ids=["wide", "few rows", "rare answers", "separable"],
)
def test_each_regression_is_optimal(rows):
    fit = fit_ising(as_sample(rows, "rows"), IsingSettings())
    misses = rows - expit(rows @ fit.coefficients.T + fit.thresholds)
    pull = misses.T @ rows / len(rows) / rows.std(axis=0) / fit.penalties[:, None]
    np.fill_diagonal(pull, 0)
    used = fit.coefficients != 0
    assert used.any()
    np.testing.assert_allclose(misses.mean(axis=0), 0, atol=1e-7)
    np.testing.assert_allclose(pull[used], np.sign(fit.coefficients[used]), atol=1e-3)
    assert abs(pull[~used]).max() < 1 + 1e-3


def test_swapping_a_columns_codes_only_turns_its_signs():
    rows, signs = answers(400, 7), np.array([1, -1, 1, 1, -1, 1, 1])
    plain = netkin.estimate(rows, model="ising").weights
    swapped = netkin.estimate(rows == (signs > 0), model="ising").weights
    np.testing.assert_allclose(swapped, plain * np.outer(signs, signs), atol=1e-6)


def test_a_stack_equals_single_fits_and_flags_constant_columns():
    rows = answers(300, 10)
    picks = np.random.default_rng(0).integers(300, size=(4, 200))
    picks[2] = np.resize(np.flatnonzero(rows[:, 3]), 200)
    weights, status, constant = fit_ising_rows(rows, picks, IsingSettings(), GO)
    assert not status.any()
    assert constant.tolist() == [False, False, True, False]
    assert not weights[2, 3].any()
    for found, pick in zip(weights, picks, strict=True):
        varies = rows[pick].std(axis=0) > 0
        alone = netkin.estimate(rows[pick][:, varies], model="ising")
        np.testing.assert_allclose(found[varies][:, varies], alone.weights, atol=1e-7)


def test_bad_columns_are_named():
    table = pd.DataFrame(answers(200, 4), columns=list("abcd"))
    for changed, error, message in (
        (table.assign(b=table.b + 1), ValueError, "such as 2, in columns 'b'"),
        (table.assign(c="yes"), TypeError, "'c'"),
        (table.assign(d=1), ValueError, "constant columns: 'd'"),
        (table.assign(d=1 - table.a), ValueError, "opposite in every row: 'a', 'd'"),
        (np.eye(400, 301), ValueError, "the limit is 300"),
    ):
        with pytest.raises(error, match=message):
            netkin.estimate(changed, model="ising")
    with pytest.raises(ValueError, match="rule must be"):
        netkin.estimate(table, model="ising", rule="both")


def test_a_nearly_constant_column_gets_no_edges_and_a_threshold_of_the_right_sign():
    table = pd.DataFrame(answers(200, 4), columns=list("abcd"))
    with pytest.warns(netkin.NetkinWarning, match="all rows but one .* 'e'"):
        network = netkin.estimate(table.assign(e=table.index > 0), model="ising")
    assert network.thresholds[4] == pytest.approx(np.log(199))
    expected = np.pad(netkin.estimate(table, model="ising").weights, (0, 1))
    np.testing.assert_allclose(network.weights, expected, atol=1e-9)


@pytest.mark.parametrize("dtype", ["boolean", "Int8", "category"])
def test_labelled_and_nullable_columns_equal_plain_ones(dtype):
    rows = answers(200, 4)
    rows[5, 2] = np.nan
    network = netkin.estimate(pd.DataFrame(rows).astype(dtype), model="ising")
    assert network.n_dropped == 1
    np.testing.assert_array_equal(network.weights, netkin.estimate(rows, model="ising").weights)


def test_tilted_splits_have_the_exact_probabilities():
    odds = np.exp(np.random.default_rng(0).normal(size=(6, 3)) * 0.6)
    group_at, blocks = np.array([0, 0, 1, 1, 2, 2]), np.array([0, 1, 0, 1, 0, 0])
    splits, start = np.empty((20_000, 6), np.uint32), np.arange(6, dtype=np.uint32)
    places, ends = np.argsort(blocks, kind="stable"), np.array([4, 6])
    draw_tilted_splits(
        as_key(0), np.arange(len(splits)), odds, group_at, places, ends, start, 30, splits
    )
    allowed = [s for s in itertools.permutations(range(6)) if (blocks[list(s)] == blocks).all()]
    found, counts = np.unique(splits, axis=0, return_counts=True)
    np.testing.assert_array_equal(found, allowed)
    expected = odds[found, group_at].prod(axis=1)
    assert chisquare(counts, expected * len(splits) / expected.sum()).pvalue > 0.001


@pytest.mark.parametrize("blocks", [np.arange(6000) % count for count in (1, 2000, 7)])
def test_splits_keep_each_groups_thresholds(blocks):
    shifts = np.array([-0.6, 0.0, 0.6])
    groups = np.array([answers(2000, 6, seed, shift) for seed, shift in enumerate(shifts)])
    pooled = np.concatenate(groups).astype(np.uint8)
    null = ThresholdSplits(pooled, np.arange(4) * 2000, blocks, as_key(0))
    np.testing.assert_allclose(null.thresholds.mean(axis=1), shifts, atol=0.08)
    splits = null.draw(np.arange(20))
    np.testing.assert_array_equal(null.draw(np.array([7, 8])), splits[7:9])
    assert (np.sort(splits) == np.arange(6000)).all()
    assert blocks is None or (blocks[splits] == blocks).all()
    assert (splits[:, :2000] >= 2000).mean() > 0.3
    means = pooled[splits].reshape(20, 3, 2000, 6).mean(axis=(0, 2))
    np.testing.assert_allclose(means, groups.mean(axis=1), atol=0.02)


def test_groups_that_one_answer_gives_away_still_get_a_test():
    x, y = answers(300, 6, 1, -1.5), answers(300, 6, 2, 1.5)
    x[:, 0], y[:, 0] = np.arange(300) < 3, np.arange(300) >= 3
    results = [
        netkin.compare(x, y, model="ising", n_resamples=39, rng=0, workers=w) for w in (1, 2)
    ]
    first, second = (result.tests["strength"].null_distribution for result in results)
    assert np.isfinite(first).all()
    np.testing.assert_array_equal(first, second)


def reference(name):
    folder = Path(os.environ["NETKIN_REFERENCE"], "survey")
    values = json.loads((folder / "values" / f"{name}.json").read_text())
    return values, pd.read_csv(folder / "data" / values["data_file"])


@needs_reference
@pytest.mark.parametrize("name", ["ising_ability", "ising_ptsd"])
def test_matches_isingfit(name):
    values, table = reference(name)
    sample = as_sample(table[values["columns"]].dropna(), name)
    for case in values["fits"]:
        fit = fit_ising(sample, IsingSettings(case["gamma"], "and" if case["AND"] else "or"))
        expected = case["tight"]
        np.testing.assert_allclose(fit.weights, expected["weights"], atol=1e-6)
        np.testing.assert_allclose(fit.thresholds, expected["thresholds"], atol=1e-6)
        np.testing.assert_allclose(fit.coefficients, expected["nodewise_coefficients"], atol=1e-6)
        np.testing.assert_allclose(fit.penalties, expected["lambda"], rtol=1e-9)


@needs_reference
def test_replays_nct():
    values, table = reference("nct_bdi_binary_sex")
    groups = [table.loc[table.sex == sex, values["columns"]].dropna() > 0 for sex in "FM"]
    result = netkin.compare(*groups, model="ising", n_resamples=1)
    for network, name in zip(result.networks, ("network1", "network2"), strict=True):
        np.testing.assert_allclose(network.weights, values[name], atol=1e-3)
    assert result.similarity == pytest.approx(values["sF"], abs=1e-4)
    pooled, first = np.concatenate(groups), np.array(values["first_permutations"])
    second = np.array([np.setdiff1d(np.arange(len(pooled)), rows) for rows in first])
    a, b = (fit_ising_rows(pooled, rows, IsingSettings(), GO)[0] for rows in (first, second))
    np.testing.assert_allclose(abs(a - b).max(axis=(1, 2)), values["M_perm"][:20], atol=1e-3)
    # NCT runs glmnet at its default tolerance, which in these two picks another penalty.
    same = ~np.isin(np.arange(20), [8, 17])
    strength = abs((abs(a) - abs(b)).sum(axis=(1, 2))) / 2
    np.testing.assert_allclose(strength[same], np.array(values["S_perm"][:20])[same], atol=5e-3)
    similarity = netkin.similarity(a, b)
    np.testing.assert_allclose(similarity[same], np.array(values["sF_perm"][:20])[same], atol=1e-3)
