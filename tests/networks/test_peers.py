"""Parity with qgraph and NCT: on the project's fixtures, and on real data where it is at hand."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import naive
import netkin
from netkin.networks import resampling

FIXTURES = json.loads((Path(__file__).parents[1] / "fixtures" / "qgraph.json").read_text())["cases"]
SURVEY = Path(os.environ.get("NETKIN_REFERENCE", "missing"), "survey")
needs_reference = pytest.mark.skipif(
    "NETKIN_REFERENCE" not in os.environ, reason="NETKIN_REFERENCE is not set"
)
GLASSO_FILES = sorted(path.name for path in SURVEY.glob("values/glasso_*.json"))
# qgraph refits at glasso's default tolerance of 1e-4, whatever it is told.
REFIT_TOLERANCE = 1e-4
# Permutations in which qgraph picks another penalty at NCT's tolerance than at a tight one.
INEXACT_IN_NCT = {"ess9_DE_IT": [13]}


def reference(name):
    return json.loads((SURVEY / "values" / name).read_text())


def rows_of(values, selection):
    table = pd.read_csv(SURVEY / "data" / values["data_file"])
    if selection != "all":
        column, label = selection.split(" == ")
        table = table[table[column] == (int(label) if label.isdigit() else label)]
    return table[values["columns"]]


@pytest.mark.parametrize("case", FIXTURES)
def test_qgraph_fixtures(case):
    rows = np.array([list(map(int, column)) for column in FIXTURES[case]["columns"]]).T
    for fit in FIXTURES[case]["fits"]:
        weights = netkin.estimate(rows, **fit["options"]).weights
        ours, theirs = weights[np.triu_indices(len(weights), 1)], np.ravel(fit["weights"])
        tolerance = REFIT_TOLERANCE if fit["options"].get("refit") else 1e-6
        assert_allclose(ours, theirs, rtol=0, atol=tolerance, err_msg=str(fit["options"]))
        assert_array_equal(ours != 0, theirs != 0)


@needs_reference
def test_reference_folder_is_complete():
    assert len(GLASSO_FILES) >= 26


@needs_reference
@pytest.mark.parametrize("name", GLASSO_FILES)
def test_tight_qgraph_solutions(name):
    values = reference(name)
    for fit in values["fits"]:
        tight = fit["tight"]
        ours = netkin.ebic_glasso(values["correlation"], values["n"], gamma=fit["gamma"])
        assert ours.penalty == pytest.approx(tight["lambda"], rel=1e-12)
        assert ours.n_edges == tight["edges"]
        assert ours.ebic == pytest.approx(tight["ebic_path"][tight["index0"]], rel=1e-8)
        assert_array_equal(ours.weights != 0, np.array(tight["weights"]) != 0)
        assert_allclose(ours.weights, tight["weights"], rtol=0, atol=1e-6)

    if values["correlation_type"] == "Pearson" and values["missing_data"].startswith("listwise"):
        rows = rows_of(values, values["rows"])
        assert_allclose(netkin.correlation(rows), values["correlation"], rtol=0, atol=1e-12)
        network = netkin.estimate(rows, gamma=fit["gamma"])
        assert network.n == values["n"]
        assert_allclose(network.weights, tight["weights"], rtol=0, atol=1e-6)

    for option, theirs in values.get("options_gamma_0.5_tight", {}).items():
        options = {"penalty_ratio": 0.1} if option.startswith("lambda") else {option: True}
        ours = netkin.ebic_glasso(values["correlation"], values["n"], **options)
        tolerance = REFIT_TOLERANCE if option == "refit" else 1e-6
        assert_allclose(ours.weights, theirs, rtol=0, atol=tolerance, err_msg=option)


@needs_reference
@pytest.mark.parametrize("name", ["ess9_DE_BE", "ess9_DE_IT", "bfi_gender"])
def test_nct_statistics_and_replayed_permutations(name, monkeypatch):
    values = reference(f"nct_{name}.json")
    x, y = (rows_of(values, selection) for selection in values["rows"].split(" against "))
    (n_x, n_y), drawn = values["n"], values["first_permutations"]

    def replay(key, first, n_first, paired, splits):
        for k, split in enumerate(splits):
            to_x = np.array(drawn[first + k])
            both = [to_x, np.setdiff1d(np.arange(n_x + n_y), to_x)]
            # netkin pools the smaller group first.
            split[:] = (
                np.concatenate(both)
                if n_x <= n_y
                else (np.concatenate(both[::-1]) + n_y) % (n_x + n_y)
            )

    monkeypatch.setattr(resampling, "draw_splits", replay)
    result = netkin.compare(x, y, standardize=False, n_resamples=len(drawn))
    assert [network.n for network in result.networks] == values["n"]
    assert result.edge_correlation == pytest.approx(values["scor"], abs=1e-4)
    inexact = INEXACT_IN_NCT.get(name, [])
    exact = np.setdiff1d(np.arange(len(drawn)), inexact)
    # NCT solves to 1e-4, which leaves each weight within 4e-5; S sums over a hundred of them.
    for ours, theirs, tolerance in [
        ("max_difference", "M", 8e-5),
        ("strength", "S", 1e-3),
        ("similarity", "sF", 8e-5),
    ]:
        test = result.tests[ours]
        assert test.statistic == pytest.approx(values[theirs], abs=tolerance)
        expected = np.array(values[f"{theirs}_perm"])[exact]
        assert_allclose(test.null_distribution[exact], expected, rtol=0, atol=tolerance)
    pooled = pd.concat([x, y]).dropna().to_numpy()
    for k in inexact:
        halves = pooled[drawn[k]], np.delete(pooled, drawn[k], axis=0)
        a, b = (naive.ebic_glasso(np.corrcoef(half.T), len(half))[0] for half in halves)
        ours = result.tests["similarity"].null_distribution[k]
        assert ours == pytest.approx(naive.similarity(a, b), abs=1e-7)
