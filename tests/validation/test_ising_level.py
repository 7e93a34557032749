"""Rejection rates for Ising networks. With `-s` this prints docs/ising.md's table.

NETKIN_ISING_DATA_SETS sets the data sets in a cell, and turns on all cells.
"""

import os

import numpy as np
import pytest
from scipy.stats import binom

import netkin
from benchmarks.suites.binary_inputs import ising_population, ising_rows

FULL = "NETKIN_ISING_DATA_SETS" in os.environ
DATA_SETS = int(os.environ.get("NETKIN_ISING_DATA_SETS", 60))
P = 8
ALL, MIXED = np.ones(P), np.resize([1.0, -1.0], P)

# Each group's rows and its shift of the thresholds; then the design.
CELLS = {
    "equal thresholds": ([(300, 0), (300, 0)], None),
    "all 0.5 lower": ([(300, -0.5), (300, 0)], None),
    "all 1 lower": ([(300, -1), (300, 0)], None),
    "0.5 lower and higher, unequal groups": ([(150, -0.5), (600, 0.5)], None),
    "half 1 lower, half 1 higher": ([(300, MIXED), (300, 0)], None),
    "all 1 lower, paired": ([(300, -1), (300, 0)], "paired"),
    "all 1 lower, strata": ([(300, -1), (300, 0)], "strata"),
    "three groups": ([(200, -1), (200, 0), (200, 0.5)], None),
}


def draw(groups, design, rng, change=0.0):
    weights, thresholds = ising_population(P, rng)
    networks = [weights.copy() for _ in groups]
    networks[0][[0, 1], [1, 0]] += change
    if design == "paired":  # One model of both occasions, in which each answer tends to recur.
        joint = np.block([[networks[0], np.eye(P)], [np.eye(P), networks[1]]])
        both = np.concatenate([thresholds + shift - 0.5 for _, shift in groups])
        return np.hsplit(ising_rows(joint, both, groups[0][0], rng), 2)
    tables = [
        ising_rows(network, thresholds + shift, n, rng)
        for network, (n, shift) in zip(networks, groups, strict=True)
    ]
    if design == "strata":
        return [np.column_stack([table, rng.integers(10, size=len(table))]) for table in tables]
    return tables


def rejection_rates(name, null, data_sets, change=0.0):
    groups, design = CELLS[name]
    rng = np.random.default_rng(list(CELLS).index(name))
    options = {"model": "ising", "null": null, "n_resamples": 19, "rng": rng, "workers": 1}
    options |= {"paired": design == "paired", "strata": P if design == "strata" else None}
    rejected = []
    for _ in range(data_sets):
        tables = draw(groups, design, rng, change)
        if len(tables) == 2:
            tests = netkin.compare(*tables, **options).tests.values()
        else:
            tests = [
                netkin.compare_groups(dict(enumerate(tables)), adjust="none", **options).omnibus
            ]
        rejected.append([test.pvalue <= 0.05 for test in tests])
    rates = np.mean(rejected, axis=0)
    print(f"\n{name}, {null}, {change=}, {data_sets}: M, S, sF or omnibus = {rates.round(3)}")
    return rates


pytestmark = pytest.mark.filterwarnings("ignore:.*all rows but one:netkin.NetkinWarning")


@pytest.mark.parametrize("name", CELLS if FULL else ["all 1 lower"])
def test_the_default_holds_its_level(name):
    rates = rejection_rates(name, "auto", DATA_SETS)
    assert rates.max() <= binom.isf(0.001, DATA_SETS, 0.05) / DATA_SETS


@pytest.mark.parametrize("name", list(CELLS)[1:5] if FULL else ["all 1 lower"])
def test_plain_permutation_does_not(name):
    assert rejection_rates(name, "permutation", max(DATA_SETS // 3, 60)).max() > 0.1


@pytest.mark.skipif(not FULL, reason="part of the full study")
@pytest.mark.parametrize("null", ["auto", "permutation"])
def test_a_changed_edge_is_found(null):
    assert rejection_rates("equal thresholds", null, DATA_SETS // 3, change=-2.0)[0] > 0.3
