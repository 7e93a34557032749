import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import netkin
from benchmarks.suites.inputs import normal_rows, ring_model, survey_groups
from netkin._core.pvalues import adjust_pvalues
from netkin.networks.nulls.resampling import Resampler

CHANGED = np.linalg.inv(ring_model(6, 0.25))
CHANGED[0, 3] = CHANGED[3, 0] = -0.35
X, Y = (
    pd.DataFrame(normal_rows(cov, 600, np.random.default_rng(seed)), columns=list("abcdef"))
    for seed, cov in enumerate([np.linalg.inv(CHANGED), ring_model(6, 0.25)])
)


@pytest.fixture(scope="module")
def result():
    return netkin.compare(X, Y, rng=0)


def step_down(observed, null):
    """Westfall and Young's algorithm, one test at a time."""
    left, adjusted, floor = list(np.argsort(-observed)), np.empty(len(observed)), 0
    while left:
        count = (null[:, left].max(axis=1) >= observed[left[0]] - 1e-7).sum()
        adjusted[left.pop(0)] = floor = max(floor, (count + 1) / (len(null) + 1))
    return adjusted


def test_pvalues_equal_a_plain_loop_over_stored_networks(monkeypatch):
    kept, draw = [], Resampler.draw
    monkeypatch.setattr(Resampler, "draw", lambda *args: kept.append(draw(*args)) or kept[-1])
    result = netkin.compare(X, Y, n_resamples=199, rng=0)
    null = np.concatenate([each.weights for each in kept], axis=1)
    assert null.shape == (2, 199, 6, 6)
    for tests, measure in [
        (result.edges, lambda w: w[np.triu_indices(6, 1)]),
        (result.nodes, lambda w: np.concatenate([abs(w).sum(axis=0), w.sum(axis=0)])),
    ]:
        observed = measure(result.networks[0].weights) - measure(result.networks[1].weights)
        gaps = np.array([abs(measure(a) - measure(b)) for a, b in zip(*null, strict=True)])
        assert_allclose(tests.difference, observed, atol=1e-12)
        assert_allclose(tests.raw_pvalue, ((gaps >= abs(observed) - 1e-7).sum(axis=0) + 1) / 200)
        assert_allclose(tests.pvalue, step_down(abs(observed), gaps))


def test_the_changed_edge_and_its_nodes_are_found(result):
    assert result.edges.to_frame().query("pvalue <= 0.05")[["a", "b"]].values.tolist() == [
        ["a", "d"]
    ]
    assert set(result.nodes.node[result.nodes.pvalue <= 0.05]) == {"a", "d"}
    assert result.edges.pvalue.min() == result.tests["max_difference"].pvalue
    assert "Edges that differ at 0.05: 1 of 15" in repr(result)
    assert "\na, d " in repr(result)


def test_shares_and_the_distribution_add_up_to_the_distance(result):
    squared = netkin.distance(*result.networks) ** 2
    assert_allclose(result.edges.share * squared, 4 / 6 * result.edges.difference**2)
    assert result.edges.share.sum() == pytest.approx(1)
    assert (result.edges.distribution != 0).all()
    assert 4 / 6 * (result.edges.distribution**2).sum() == pytest.approx(squared)
    assert not netkin.compare(X, X, n_resamples=3).edges.share.any()


@pytest.mark.parametrize("adjust", ["holm", "bonferroni", "fdr", "none"])
def test_other_adjustments(result, adjust):
    other = netkin.compare(X, Y, adjust=adjust, rng=0)
    assert_array_equal(other.edges.pvalue, adjust_pvalues(result.edges.raw_pvalue, adjust))
    assert_array_equal(other.nodes.pvalue, adjust_pvalues(result.nodes.raw_pvalue, adjust))


def test_holm_gets_the_resamples_that_it_needs():
    assert netkin.compare(X, Y, adjust="holm", alpha=0.01).n_resamples == 2999
    with pytest.raises(ValueError, match=r"too few for any of 15 tests.*at least 299"):
        netkin.compare(X, Y, adjust="holm", n_resamples=298)


def test_a_subset_equals_the_same_rows_of_the_full_result(result):
    nodes, edges = result.nodes.to_frame(), result.edges.to_frame()
    for wanted in (["d"], ["f", "b"]):
        expected = nodes[nodes.node.isin(wanted)].reset_index(drop=True)
        assert result.nodes.select(wanted).to_frame().equals(expected)
        expected = edges[edges.a.isin(wanted) | edges.b.isin(wanted)].reset_index(drop=True)
        assert result.edges.select(wanted).to_frame().equals(expected)
    assert repr(result.nodes.select("d")) == repr(result.nodes.select(["d"]))
    with pytest.raises(ValueError, match="no nodes 'z'"):
        result.nodes.select(["z"])


def test_memory_does_not_grow_with_resamples_times_edges():
    x, y = survey_groups(30, (200, 200), 0)

    def peak(n_resamples):
        tracemalloc.start()
        netkin.compare(x, y, model="pcor", n_resamples=n_resamples, workers=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)
    assert peak(32_000) - peak(16_000) < 16_000 * 100  # One resample's edges take 3,480 bytes.
