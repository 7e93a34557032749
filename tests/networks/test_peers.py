"""Parity with qgraph and NCT: on the project's fixtures, and on real data where it is at hand."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import netkin

FIXTURES = json.loads((Path(__file__).parents[1] / "fixtures" / "qgraph.json").read_text())["cases"]
SURVEY = Path(os.environ.get("NETKIN_REFERENCE", "missing"), "survey")
needs_reference = pytest.mark.skipif(
    "NETKIN_REFERENCE" not in os.environ, reason="NETKIN_REFERENCE is not set"
)
GLASSO_FILES = sorted(path.name for path in SURVEY.glob("values/glasso_*.json"))
# qgraph refits at glasso's default tolerance of 1e-4, whatever it is told.
REFIT_TOLERANCE = 1e-4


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
@pytest.mark.parametrize(
    "name", ["ability_listwise", "bdi_listwise", "bfi_listwise", "bfi_pairwise"]
)
def test_cor_auto(name):
    values = reference(f"polychoric_{name}.json")
    rows = rows_of(values, values["rows"])
    ours = netkin.correlation(rows, method="polychoric", missing=values["missing_data"])
    assert_allclose(ours, values["correlation"], rtol=0, atol=1e-6)


@needs_reference
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("bfi_pairwise", {"missing": "pairwise"}),
        ("bfi_spearman", {"correlation": "spearman"}),
        ("bfi_listwise_polychoric", {"correlation": "polychoric"}),
        ("bdi_listwise_polychoric", {"correlation": "polychoric"}),
    ],
)
def test_qgraph_from_other_correlations(name, options):
    values = reference(f"glasso_{name}.json")
    for fit in values["fits"]:
        network = netkin.estimate(rows_of(values, values["rows"]), gamma=fit["gamma"], **options)
        assert network.n == pytest.approx(values["n"], rel=1e-12)
        assert network.n_edges == fit["tight"]["edges"]
        assert_allclose(network.weights, fit["tight"]["weights"], rtol=0, atol=1e-6)
