"""Quick local timings: `pytest benchmarks/test_quick.py`."""

import pytest

import netkin
from benchmarks.suites.inputs import random_networks, sample_correlations, survey_groups


def test_paired_similarity(benchmark):
    a, b = random_networks(5000, 20, 0), random_networks(5000, 20, 1)
    assert benchmark(netkin.similarity, a, b, workers=1).shape == (5000,)


def test_all_pairs(benchmark):
    nets = random_networks(2000, 20, 0)
    assert benchmark(netkin.pairwise_similarity, nets, workers=1).shape == (2000, 2000)


def test_partial_correlation(benchmark):
    corrs = sample_correlations("survey", 1000, 20, 100, 0)
    assert benchmark(netkin.partial_correlation, corrs, workers=1).shape == corrs.shape


@pytest.mark.parametrize("kind", ["sparse", "survey", "one factor"])
def test_glasso_stack(benchmark, kind):
    corrs = sample_correlations(kind, 256, 20, 1000, 0)
    assert benchmark(netkin.ebic_glasso, corrs, 1000, workers=1).converged.all()


def test_compare(benchmark):
    x, y = survey_groups(21, (2000, 1700), 0)
    assert benchmark(netkin.compare, x, y, rng=0, workers=1).n_failed == 0
