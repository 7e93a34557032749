"""How often the group tests reject a true null. With `-s` this prints docs/connectomes.md's table.

NETKIN_STUDY_DATA_SETS sets the number of simulated studies in each row.
"""

import os

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.suites.cohorts import functional_networks, noise_networks
from netkin import graph

DATA_SETS = int(os.environ.get("NETKIN_STUDY_DATA_SETS", 25))
N_NODES = 24


def alike(rng, groups):
    return functional_networks(len(groups), N_NODES, rng, rng.uniform(0.7, 1.3, len(groups))), {}


def older(rng, groups):
    """The groups differ by 1.5 SD in age, and each edge changes with age at its own rate."""
    age = rng.normal(size=len(groups)) + 1.5 * (groups - 0.5)
    change = 0.05 * age[:, None, None] * noise_networks(1, N_NODES, rng)
    networks = functional_networks(len(groups), N_NODES, rng, 1.0 + 0.08 * age) + change
    return networks, {"covariates": {"age": age, "motion": rng.normal(size=len(groups))}}


def older_unadjusted(rng, groups):
    return older(rng, groups)[0], {}


def paired(rng, groups):
    networks, options = older(rng, groups)
    person = 0.1 * noise_networks(len(groups) // 2, N_NODES, rng)
    return networks + np.tile(person, (2, 1, 1)), options | {"paired": True}


def noisier(rng, groups):
    """The same mean network, and 1.5 times the SD in the first group."""
    spread = np.where(groups, 0.1, 0.15)[:, None, None]
    noise = spread * noise_networks(len(groups), N_NODES, rng)
    return functional_networks(1, N_NODES, rng) + noise, {}


def noisier_pooled(rng, groups):
    return noisier(rng, groups)[0], {"equal_var": True}


def rejections(simulate, sizes):
    """Counts for overall connectivity, any measure, any cluster of edges, and sF."""
    rng, groups = np.random.default_rng(sizes), np.repeat([0, 1], sizes)
    counts = np.zeros(4, int)
    for _ in range(DATA_SETS):
        networks, options = simulate(rng, groups)
        options |= {"densities": (0.2, 0.3), "n_surrogates": 2, "edge_threshold": 2.5}
        study = graph.group_study(networks, groups, n_resamples=99, rng=rng, workers=1, **options)
        measures = min(each.adjusted_pvalue for each in study.tests.values())
        found = study.connectivity.pvalue, measures, study.edges.pvalue, study.similarity.pvalue
        counts += np.array(found) <= 0.05
    print(f"\n{simulate.__name__} {sizes}: {(counts / DATA_SETS).round(3)}")
    return counts


MOST_BY_CHANCE = binom.ppf(0.9995, DATA_SETS, 0.05)


@pytest.mark.parametrize(
    ("simulate", "sizes"),
    [(alike, (12, 24)), (older, (12, 24)), (older, (8, 8)), (paired, (15, 15))],
)
def test_all_tests_hold_their_level(simulate, sizes):
    assert rejections(simulate, sizes).max() <= MOST_BY_CHANCE


def test_a_covariate_that_is_left_out_shows_as_a_difference():
    assert rejections(older_unadjusted, (12, 24))[2:].min() > MOST_BY_CHANCE


def test_a_noisier_group_is_not_taken_for_another_mean_network():
    # Noise does change the measures and the mean of positive weights, so those are not null.
    assert rejections(noisier, (12, 24))[2:].max() <= MOST_BY_CHANCE
    assert rejections(noisier_pooled, (12, 24))[2] > rejections(noisier, (24, 12))[2]
