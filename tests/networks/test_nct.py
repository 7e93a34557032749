"""Two groups against NCT, and many groups against qgraph, on real data."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from naive_correlations import as_subsets
from numpy.testing import assert_allclose

import naive
import netkin
from netkin._core.pvalues import resampled_pvalues
from netkin.networks.nulls import splits

SURVEY = Path(os.environ.get("NETKIN_REFERENCE", "missing"), "survey")
pytestmark = pytest.mark.skipif(
    "NETKIN_REFERENCE" not in os.environ, reason="NETKIN_REFERENCE is not set"
)
# The peers solve to 1e-4, which leaves each weight within 4e-5 and a difference within twice that.
EDGE, SUM = 8e-5, 1e-3
# Permutations in which qgraph picks another penalty at NCT's tolerance than at a tight one.
INEXACT_IN_NCT = {"ess9_DE_IT": [13]}


def load(name):
    values = json.loads((SURVEY / "values" / f"{name}.json").read_text())
    return values, pd.read_csv(SURVEY / "data" / values["data_file"])


def nct_case(name):
    values, table = load(f"nct_{name}")
    selections = [each.split(" == ") for each in values["rows"].split(",")[0].split(" against ")]
    return values, [table[table[by].astype(str) == at][values["columns"]] for by, at in selections]


@pytest.mark.parametrize("name", ["ess9_DE_BE", "ess9_DE_IT", "bfi_gender", "sai_paired"])
def test_nct_edges_nodes_and_pvalues(name):
    from scipy.stats import hypergeom

    values, groups = nct_case(name)
    options = {"paired": "paired" in name, "standardize": False, "n_resamples": 3999, "rng": 0}
    result = netkin.compare(*groups, **options)
    upper = np.triu_indices(len(values["columns"]), 1)
    assert_allclose(abs(result.edges.difference), np.array(values["E"])[upper], atol=EDGE)
    theirs = np.ravel(values["centrality_difference"], order="F")
    assert_allclose(result.nodes.difference, theirs, atol=SUM)
    for key in "MS":
        found = resampled_pvalues(values[key], np.array(values[f"{key}_perm"]), "greater")
        assert found == pytest.approx(values[f"{key}_p"])

    # NCT drew other permutations, so its counts and ours must pass Fisher's exact test.
    whole = [result.tests[key].pvalue for key in ("max_difference", "strength")]
    ours = np.concatenate([whole, result.edges.raw_pvalue, result.nodes.raw_pvalue])
    parts = np.array(values["E_p"])[upper], np.ravel(values["centrality_p"], order="F")
    counts = np.rint(np.concatenate([[values["M_p"], values["S_p"]], *parts]) * 201 - 1)
    law = hypergeom(3999 + 200, np.rint(ours * 4000 - 1) + counts, 200)
    tails = np.minimum(law.cdf(counts), law.sf(counts - 1))
    assert tails.min() > 0.01 / (2 * len(tails))


def replay(monkeypatch, in_first):
    def draw(key, numbers, n_first, n, paired, groups):
        groups[:] = as_subsets(np.array([in_first[numbers], ~in_first[numbers]]))

    monkeypatch.setattr(splits, "draw_two_groups", draw)


@pytest.mark.parametrize("name", ["ess9_DE_BE", "ess9_DE_IT", "bfi_gender"])
def test_nct_statistics_and_replayed_permutations(name, monkeypatch):
    values, (x, y) = nct_case(name)
    (n_x, n_y), drawn = values["n"], values["first_permutations"]

    to_x = np.array([np.isin(np.arange(n_x + n_y), each) for each in drawn])
    # netkin pools the smaller group first.
    replay(monkeypatch, to_x if n_x <= n_y else ~np.roll(to_x, n_y, axis=1))
    result = netkin.compare(x, y, standardize=False, n_resamples=len(drawn))
    assert [network.n for network in result.networks] == values["n"]
    assert result.edge_correlation == pytest.approx(values["scor"], abs=1e-4)
    inexact = INEXACT_IN_NCT.get(name, [])
    exact = np.setdiff1d(np.arange(len(drawn)), inexact)
    for ours, theirs, tolerance in [
        ("max_difference", "M", EDGE),
        ("strength", "S", SUM),
        ("similarity", "sF", EDGE),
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


def test_nct_paired_permutations_replayed(monkeypatch):
    values, groups = nct_case("sai_paired")
    swaps = np.array(values["first_permutations"])
    replay(monkeypatch, np.hstack([swaps == 0, swaps == 1]))
    result = netkin.compare(*groups, paired=True, standardize=False, n_resamples=len(swaps))
    assert result.edge_correlation == pytest.approx(values["scor"], abs=1e-4)
    for test, key, atol in zip(
        result.tests.values(), ("M", "S", "sF"), (EDGE, SUM, EDGE), strict=True
    ):
        assert test.statistic == pytest.approx(values[key], abs=atol)
        assert_allclose(test.null_distribution, values[f"{key}_perm"][: len(swaps)], atol=atol)


@pytest.mark.parametrize("name", ["ess9", "ess11"])
@pytest.mark.parametrize("fit", ["plain", "threshold"])
def test_all_pairs_of_countries(name, fit):
    values, table = load(f"pairs_{name}")
    options = {"threshold": fit == "threshold", "adjust": "none", "n_resamples": 19, "rng": 0}
    result = netkin.compare_groups(table, by="cntry", **options)
    assert list(result.labels) == values["countries"]
    assert [network.n for network in result.networks] == values["n"]
    assert [network.n_edges for network in result.networks] == values[fit]["edges"]
    assert_allclose(result.similarity, values[fit]["sF"], atol=EDGE)
    assert_allclose(result.edge_correlation, values[fit]["scor"], atol=1e-4)
