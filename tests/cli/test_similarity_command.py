import json

import numpy as np
import pandas as pd
import pytest

import netkin
from benchmarks.suites.cohorts import noise_networks
from netkin.cli.main import main

STACK = noise_networks(12, 5, 0)
NAMES = list("vwxyz")


@pytest.fixture
def run(tmp_path, capsys):
    def run_on(*matrices, options=("--json",)):
        for name, matrix, step in zip("abc", matrices, (1, -1, 1), strict=False):
            frame = pd.DataFrame(matrix, NAMES, NAMES)
            frame.iloc[::step, ::step].to_csv(tmp_path / f"{name}.csv")
        code = main(["similarity", str(tmp_path), *options])
        out, error = capsys.readouterr()
        return error if code else json.loads(out) if "--json" in options else out

    return run_on


def test_every_pair_as_the_library_gives_it(run):
    printed = run(*STACK[:3], options=("--json", "--spearman"))
    assert (printed["networks"], printed["nodes"]) == (list("abc"), NAMES)
    assert printed["similarity"] == pytest.approx(netkin.pairwise_similarity(STACK[:3]))
    assert printed["pairs"][2] == {
        "a": "b",
        "b": "c",
        "similarity": pytest.approx(netkin.similarity(*STACK[1:3])),
        "distance": pytest.approx(netkin.distance(*STACK[1:3])),
        "edge_correlation": pytest.approx(netkin.edge_correlation(*STACK[1:3], method="spearman")),
    }


@pytest.mark.parametrize("diagonal", [1.0, np.nan, np.inf, np.arange(5) / 9])
def test_the_diagonal_counts_as_in_the_library(run, diagonal):
    a, b = np.diag(np.arange(5) / 20) + STACK[0], STACK[1].copy()
    np.fill_diagonal(b, diagonal)
    assert run(a, b)["pairs"][0]["similarity"] == pytest.approx(netkin.similarity(a, b))
    assert "--ignore-diagonal" in run(a, b, options=())
    without = run(a, b, options=("--json", "--ignore-diagonal"))
    assert without["pairs"][0]["similarity"] == pytest.approx(netkin.similarity(*STACK[:2]))


def test_too_few_or_empty_networks(run):
    assert "Give at least two" in run(STACK[0])
    assert run(STACK[0], np.zeros((5, 5)))["pairs"][0]["edge_correlation"] is None


@pytest.mark.parametrize("method", ["pearson", "spearman"])
@pytest.mark.parametrize("directed", [False, True])
def test_edge_correlations_of_all_pairs(tmp_path, capsys, method, directed):
    stack = np.random.default_rng(0).normal(size=STACK.shape) if directed else STACK
    stack = stack.round(1) + 1e6 * (1 - np.eye(5))
    stack[3] = 0.1 * (1 - np.eye(5))
    np.save(tmp_path / "all.npy", stack)
    options = ["--json", *["--spearman"] * (method == "spearman"), *["--directed"] * directed]
    assert main(["similarity", str(tmp_path / "all.npy"), *options]) == 0
    found = [pair["edge_correlation"] for pair in json.loads(capsys.readouterr().out)["pairs"]]
    first, second = np.triu_indices(len(stack), 1)
    with pytest.warns(netkin.NetkinWarning, match="undefined"):
        expected = netkin.edge_correlation(stack[first], stack[second], method=method)
    np.testing.assert_allclose(np.array(found, float), expected, atol=1e-8)


@pytest.mark.parametrize("options", [(), ("--spearman",)])
def test_rounding_makes_neither_ranks_nor_variance(run, options):
    noise = 1e-16 * np.sign(STACK[1])
    sparse, equal = np.where(STACK[0] > 0, STACK[0], 0.0), 0.1 * (1 - np.eye(5))
    pairs = run(sparse + noise, sparse - noise, equal + noise, options=("--json", *options))[
        "pairs"
    ]
    assert [pair["edge_correlation"] for pair in pairs] == [1.0, None, None]


def test_a_long_table_is_cut_short(tmp_path, capsys):
    np.save(tmp_path / "all.npy", STACK)
    assert main(["similarity", str(tmp_path / "all.npy")]) == 0
    printed = capsys.readouterr().out
    assert "Of 66 pairs" in printed
    assert printed.count("\nall ") == 20


def test_the_folder_of_results(run, tmp_path):
    run(*STACK[:2], options=("--out", str(tmp_path / "out")))
    pairs = pd.read_csv(tmp_path / "out" / "tables" / "pairs.csv")
    assert pairs.similarity[0] == pytest.approx(netkin.similarity(*STACK[:2]))
    assert (tmp_path / "out" / "figures" / "difference.png").exists()
