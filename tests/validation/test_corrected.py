"""Coverage and error of the corrected sF. With `-s` this prints docs/corrected.md's tables.

NETKIN_CORRECTED_DATA_SETS sets the data sets in a cell, and turns on all cells.
"""

import itertools
import os

import numpy as np
import pytest
from scipy.stats import binom
from validation.scenarios import (
    SCENARIOS,
    draw_groups,
    likert_covariance,
    populations,
    true_similarity,
)

import netkin
from benchmarks.suites.inputs import as_correlation

FULL = "NETKIN_CORRECTED_DATA_SETS" in os.environ
DATA_SETS = int(os.environ.get("NETKIN_CORRECTED_DATA_SETS", 150))
DATA_SETS_PER_POPULATION = 10
CHANCE = 0.001  # Of a cell on a bound being taken to miss it.
ROWS = ("normal", "t5", "Likert")


def run_cell(scenario, p, sizes, rows, data_sets, stability=0.0, gaps=0.0, **options):
    """Each data set's error, and whether its interval covers."""
    rng = np.random.default_rng([1, SCENARIOS.index(scenario), p, *sizes, ROWS.index(rows)])
    errors, covered = np.empty(data_sets), np.empty(data_sets, bool)
    for index in range(data_sets):
        if index % DATA_SETS_PER_POPULATION == 0:
            corrs = populations(scenario, p, rng)
            truth = true_similarity(*(target(corr, rows, options) for corr in corrs))
        groups = draw_groups(corrs, sizes, rows, rng, stability)
        if gaps:
            groups = [np.where(rng.random(each.shape) < gaps, np.nan, each) for each in groups]
        if "covariates" in options:
            groups = [with_covariates(each, rng) for each in groups]
            options["covariates"] = [p, p + 1, p + 2]
        found = netkin.corrected_similarity(*groups, paired=stability > 0, workers=1, **options)
        errors[index], covered[index] = found.estimate - truth, found.low <= truth <= found.high
    return errors, covered


def target(corr, rows, options):
    """The population's matrix of the correlations in use."""
    if options.get("correlation") == "spearman":
        return 6 / np.pi * np.arcsin(corr / 2)
    if rows == "Likert" and options.get("correlation") != "polychoric":
        return as_correlation(likert_covariance(corr))
    return corr


def with_covariates(group, rng):
    covariates = rng.normal(size=(len(group), 3))
    return np.hstack([group + covariates @ rng.normal(size=(3, group.shape[1])), covariates])


def check(title, cells, data_sets, **design):
    """No cell may miss a bound by more than chance explains, and nor may all cells together."""
    results = {cell: run_cell(*cell, data_sets, **design) for cell in cells}
    coverage = {cell: covered.mean() for cell, (_, covered) in results.items()}
    medians = {cell: np.median(errors) for cell, (errors, _) in results.items()}
    worst = max(medians, key=lambda cell: abs(medians[cell]))
    errors, covered = map(np.concatenate, zip(*results.values(), strict=True))
    print(
        f"\n{title}: {len(cells)} cells of {data_sets}, coverage {covered.mean():.3f}"
        f" ({min(coverage.values()):.3f} to {max(coverage.values()):.3f}),"
        f" worst median error {medians[worst]:+.3f} {worst},"
        f" median absolute error {np.median(abs(errors)):.3f}"
    )
    for cell in cells:
        if not 0.92 <= coverage[cell] <= 0.98 or abs(medians[cell]) >= 0.04:
            print(f"  {cell}: coverage {coverage[cell]:.3f}, median error {medians[cell]:+.3f}")
    for cell, (errors, hits) in results.items():
        assert hits.sum() >= binom.ppf(CHANCE, data_sets, 0.92), cell
        assert cell[0] == "identical" or hits.sum() <= binom.isf(CHANCE, data_sets, 0.98), cell
        beyond = max((errors >= 0.04).sum(), (errors <= -0.04).sum())
        assert beyond <= binom.isf(CHANCE, data_sets, 0.5), cell
    assert 0.92 <= covered.mean() <= 0.98


@pytest.mark.parametrize("rows", ROWS)
def test_small_groups(rows):
    scenarios = SCENARIOS if FULL else ["identical", "half reversed"]
    cells = list(itertools.product(scenarios, (10, 20), [(200, 200)], [rows]))
    check(f"200, {rows}", cells, DATA_SETS)


@pytest.mark.parametrize("sizes", [(200, 1000), (500, 500), (2000, 2000), (10_000, 10_000)])
def test_unequal_and_larger_groups(sizes):
    """Each scenario and p once, with the kinds of rows taking turns."""
    if not FULL and sizes != (200, 1000):
        pytest.skip("part of the full study")
    pairs = itertools.product(SCENARIOS if FULL else ["dampened"], (10, 20))
    cells = [(*pair, sizes, rows) for pair, rows in zip(pairs, itertools.cycle(ROWS))]
    check(str(sizes), cells, DATA_SETS // (1 if not FULL else 4 if min(sizes) <= 2000 else 8))


DESIGNS = {
    "paired": (200, "t5", {"stability": 0.7}),
    "covariates": (200, "normal", {"covariates": True}),
    "Spearman": (300, "normal", {"correlation": "spearman"}),
    "Spearman, paired": (300, "normal", {"correlation": "spearman", "stability": 0.7}),
    "pairwise": (500, "Likert", {"missing": "pairwise", "gaps": 0.1}),
    "polychoric": (1000, "Likert", {"correlation": "polychoric"}),
}


@pytest.mark.parametrize("name", DESIGNS)
def test_other_designs(name):
    n, rows, design = DESIGNS[name]
    from_halves = "correlation" in design or "missing" in design
    if not FULL and name not in ("paired", "pairwise"):
        pytest.skip("part of the full study")
    nodes = (10, 20) if FULL and not from_halves else (10,)
    scenarios = ["identical", "strongest removed", "two factors"]
    cells = list(itertools.product(scenarios, nodes, [(n, n)], [rows]))
    slowness = (20 if name == "polychoric" else 5) if from_halves else 2
    check(name, cells, DATA_SETS // slowness, **design)
