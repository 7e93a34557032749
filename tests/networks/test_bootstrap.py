import pickle

import naive_correlations as slow
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import naive
import netkin
from benchmarks.suites.inputs import as_correlation, normal_rows, ring_model, survey_groups

ROWS = survey_groups(4, [150], 0)[0]


@pytest.mark.parametrize("method", ["pearson", "spearman", "polychoric"])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_intervals_match_a_plain_loop(method, gaps):
    def model(rows):
        return naive.partial_correlation(slow.correlation(rows, method))

    rows = slow.with_gaps(ROWS, gaps, 0)
    options = {"missing": "pairwise", "n_resamples": 7, "confidence": 0.5, "rng": 0}
    ours = netkin.bootstrap_edges(rows, model="pcor", correlation=method, **options)
    theirs = netkin.bootstrap_edges(rows, model=model, **options)
    for field in ("low", "high", "mean"):
        assert_allclose(getattr(ours, field), getattr(theirs, field), atol=1e-6)


def test_intervals_cover_the_true_edges():
    corr, rng = as_correlation(ring_model(6, 0.3)), np.random.default_rng(0)
    truth, covered = naive.partial_correlation(corr), []
    for _ in range(150):
        rows = normal_rows(corr, 300, rng)
        edges = netkin.bootstrap_edges(rows, model="pcor", n_resamples=199, rng=rng, workers=1)
        covered.append(((edges.low <= truth) & (truth <= edges.high))[np.triu_indices(6, 1)])
    assert 0.93 < np.mean(covered) < 0.97


def test_the_result():
    frame = pd.DataFrame(ROWS, columns=["a", "b\n", "c", "d"])
    edges = netkin.bootstrap_edges(frame, rng=0, workers=1)
    assert_array_equal(edges.low, netkin.bootstrap_edges(frame, rng=0, workers=2).low)
    assert_array_equal(edges.network.weights, netkin.estimate(frame).weights)
    assert_array_equal(edges.high, edges.high.T)
    row = edges.to_frame().iloc[2]
    assert (row.a, row.b, row.low, row.inclusion) == (
        "a",
        "d",
        edges.low[0, 3],
        edges.inclusion[0, 3],
    )
    assert "a - 'b\\n'" in repr(pickle.loads(pickle.dumps(edges)))
    binary = netkin.bootstrap_edges(ROWS > 3, model="ising", n_resamples=39, rng=0)
    assert (binary.low <= binary.high).all()
    assert binary.high.max() > 0


def test_too_few_and_too_many_resamples_are_refused():
    with pytest.raises(ValueError, match="95% intervals must be at least 39"):
        netkin.bootstrap_edges(ROWS, n_resamples=20)
    with pytest.raises(ValueError, match="the limit is"):
        netkin.bootstrap_edges(ROWS, n_resamples=10**8)
