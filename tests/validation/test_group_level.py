"""False rejections of the omnibus, pair, edge and node tests. With `-s` this prints the tables
of docs/groups.md and docs/statistics.md; NETKIN_DATA_SETS sets the size of each row."""

import os

import numpy as np
import pytest
from scipy.stats import binom

import netkin
from benchmarks.suites.inputs import as_correlation, likert_rows, normal_rows, ring_model
from netkin._core.pvalues import adjust_pvalues

DATA_SETS = int(os.environ.get("NETKIN_DATA_SETS", "60"))
RING = as_correlation(ring_model(8, 0.25))
PRECISION = np.linalg.inv(ring_model(8, 0.25))
PRECISION[0, 4] = PRECISION[4, 0] = -0.25
ONE_MORE_EDGE = as_correlation(np.linalg.inv(PRECISION))
SIZES = (150, 300, 300, 600)


def equal(rng, sizes):
    return [normal_rows(RING, n, rng) for n in sizes]


def shifted(rng, sizes):
    return [index + (1 + index / 2) * rows for index, rows in enumerate(equal(rng, sizes))]


def likert(rng, sizes):
    return [likert_rows(RING, n, rng) for n in sizes]


def paired(rng, sizes):
    person = normal_rows(RING, 300, rng)
    return [person + normal_rows(RING, 300, rng) for _ in sizes]


def last_differs(rng, sizes):
    return [*equal(rng, sizes[:-1]), normal_rows(ONE_MORE_EDGE, sizes[-1], rng)]


def most_by_chance(data_sets):
    return binom.ppf(0.999, data_sets, 0.05) / data_sets


def check(name, outcomes, false_rejections):
    rates = {key: np.mean([each[key] for each in outcomes]) for key in outcomes[0]}
    print(f"\n{name}: " + ", ".join(f"{key} {rate:.3f}" for key, rate in rates.items()))
    for key in false_rejections:
        assert rates[key] <= most_by_chance(len(outcomes)), key
    return rates


@pytest.mark.parametrize("draw", [equal, shifted, likert, paired, last_differs])
def test_many_groups(draw):
    rng, outcomes = np.random.default_rng(0), []
    options = {"paired": draw is paired, "n_resamples": 239, "rng": rng, "workers": 1}
    # One edge of 28 is a chi-square's noncentrality of about 20 on 84 degrees of freedom at
    # SIZES, which has under even odds. Three times the rows make it plain.
    sizes = [3 * n for n in SIZES] if draw is last_differs else SIZES
    for _ in range(DATA_SETS):
        result = netkin.compare_groups(dict(enumerate(draw(rng, sizes))), **options)
        is_null = np.array([draw is not last_differs or "3" not in p.labels for p in result.pairs])
        raw = np.array([pair.raw_pvalues["similarity"] for pair in result.pairs])
        outcome = {"omnibus": result.omnibus.pvalue <= 0.05, "one pair": raw[0] <= 0.05}
        outcome["one pair at 0.5"] = raw[0] <= 0.5  # Where early stopping sets the p-value.
        for adjust in ("holm", "bonferroni", "fdr"):
            rejected = adjust_pvalues(raw, adjust) <= 0.05 + 1e-12
            false = rejected[is_null].sum()
            outcome[adjust] = false / max(rejected.sum(), 1) if adjust == "fdr" else false > 0
        outcomes.append(outcome)
    held = ["one pair", "holm", "bonferroni", "fdr"] + ["omnibus"] * (draw is not last_differs)
    rates = check(draw.__name__, outcomes, held)
    assert abs(rates["one pair at 0.5"] - 0.5) < 3.3 * (0.25 / DATA_SETS) ** 0.5
    assert draw is not last_differs or rates["omnibus"] > 0.5


@pytest.mark.parametrize(
    ("draw", "sizes"),
    [
        (equal, (300, 300)),
        (shifted, (150, 600)),
        (likert, (300, 300)),
        (paired, (300, 300)),
        (last_differs, (300, 300)),
        (last_differs, (2000, 2000)),
    ],
)
@pytest.mark.parametrize("model", ["glasso", "pcor"])
def test_edges_and_nodes(draw, sizes, model):
    rng = np.random.default_rng(1)
    options = {"paired": draw is paired, "n_resamples": 99, "rng": rng, "workers": 1}
    changed = [0, 4] if draw is last_differs else []

    def outcome():
        result = netkin.compare(*draw(rng, sizes), model=model, **options)
        edges, nodes = result.edges, result.nodes
        is_changed = np.isin(edges.a, changed) & np.isin(edges.b, changed)
        return {
            "edge": (edges.pvalue[~is_changed] <= 0.05).any(),
            "node": (nodes.pvalue[~np.isin(nodes.node, changed)] <= 0.05).any(),
            "one edge, unadjusted": edges.raw_pvalue[0] <= 0.05,
            "changed edge found": (edges.pvalue[is_changed] <= 0.05).any(),
        }

    held = ["edge", "node", "one edge, unadjusted"]
    outcomes = [outcome() for _ in range(DATA_SETS)]
    # A rate that looks high is judged on twenty times the data, and so by a much closer bound.
    if any(np.mean([each[key] for each in outcomes]) > most_by_chance(DATA_SETS) for key in held):
        outcomes += [outcome() for _ in range(19 * DATA_SETS)]
    rates = check(f"{model}, {draw.__name__}, {sizes}", outcomes, held)
    assert min(sizes) < 2000 or rates["changed edge found"] > 0.9
