"""The studies of Ulitzsch et al., beside the numbers that their paper prints."""

import math

import pandas as pd
import pytest

from netkin import studies
from netkin.cli.main import main
from netkin.studies.ulitzsch import finite_sample

FIGURES = {
    "latent-correlation": ["figure-6"],
    "cross-loadings": ["figure-7"],
    "single-edge": ["figure-8"],
    "multiple-edges": ["figure-9"],
    "micro-differences": ["figure-10"],
    "finite-sample": ["figure-11", "figure-12", "figure-13", "figure-14"],
    "scenarios": ["table-1"],
}


def values(table, column="similarity", **levels):
    for name, level in levels.items():
        table = table[table[name] == level]
    assert len(table)
    return table[column].to_numpy()


@pytest.mark.parametrize("name", FIGURES)
def test_the_quick_run_saves_a_table_and_the_figures(name, tmp_path):
    assert main(["study", name, "--quick", "--out", str(tmp_path), "--workers", "1"]) == 0
    assert sorted(path.stem for path in tmp_path.glob("*.png")) == FIGURES[name]
    table = pd.read_csv(tmp_path / "results.csv")
    assert table["median" if name == "finite-sample" else "similarity"].between(0.3, 1).all()


def test_study_one_to_the_printed_digits():
    table = studies.run("latent-correlation", workers=1).table
    assert values(table, correlation=-0.9).round(2).tolist() == [0.65, 0.74]
    assert table["similarity"].agg(["min", "max"]).round(2).tolist() == [0.62, 0.98]
    table = studies.run("cross-loadings", workers=1).table
    assert set(values(table, p=10, n_cross=2, lambda_star=0.5).round(2)) == {0.90}
    assert set(values(table, p=20, n_cross=2, lambda_star=0.5).round(2)) == {0.93}


def test_single_edges_reproduce_with_larger_edges_than_stated():
    table = studies.run("single-edge", workers=1).table
    printed = {"halve": (0.89, 0.92), "remove": (0.79, 0.85), "flip": (0.66, 0.74)}
    for change, by_nodes in printed.items():
        for p, value in zip((10, 20), by_nodes, strict=True):
            found = values(table, change=change, p=p, edge_size="strongest edge .40")
            assert found.mean() == pytest.approx(value, abs=0.02)
    assert values(table, change="flip", p=10, density=0.1, edge_size="edge sd .15") > 0.74


def test_table_one_holds_but_for_its_missing_edges():
    table = studies.run("scenarios", workers=1).table
    table = table[table["edge_size"] != "edge sd .15"]
    holds = table["similarity"].round(1) == table["printed"]
    assert holds.tolist() == (table["scenario"] != "remove").tolist()


def test_the_finite_sample_study_has_the_papers_size():
    design = finite_sample.design(quick=False)
    assert sum(math.prod(map(len, each.values())) for each in design.factors) == 1980
    assert design.replications == 500


def test_small_samples_pull_similarity_from_both_ends():
    table = studies.run("finite-sample", quick=True, replications=40, workers=1).table
    small, large = values(table, "median", change="none", density=0.9)
    assert small + 0.1 < large < 0.97  # Equal dense networks never come near 1.
    flipped = {"change": "flip", "share": 0.9, "density": 0.9}
    small, large = values(table, "median", **flipped) - values(table, "true_median", **flipped)
    assert small > 0.05
    assert abs(large) < 0.01
