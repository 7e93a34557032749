"""Each row of docs/limits.md is tried past its limit, in a process with little memory to spare."""

import contextlib
import json
import os
import re
import subprocess
import sys
from io import StringIO
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow
import pytest
from pyarrow import parquet
from scipy import sparse

import netkin
from netkin import ergm, graph, grid, io, plot, simulate
from netkin.cli.main import main

PAGE = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
STATED = dict(re.findall(r"^\| ([^|]+) \| (\d[^|]*) \|$", PAGE, re.MULTILINE))
SPARE_BYTES = 2**29
HUGE = 10**12

ROWS = np.random.default_rng(0).normal(size=(600, 4))
NETWORK = np.array([[0.0, 0.3], [0.3, 0.0]])


def ones(*shape):
    """An array of any shape that takes no memory until it is copied."""
    return np.broadcast_to(1.0, shape)


def chain(n):
    return sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(n, n))


def star(n):
    spokes = sparse.coo_array((np.ones(n - 1), (np.zeros(n - 1, int), np.arange(1, n))), (n, n))
    return spokes + spokes.T


def cohort(m, n=6):
    halves = np.random.default_rng(0).random((m, n, n))
    return halves + halves.transpose(0, 2, 1), np.arange(m) % 2


def hollow_file(name, size):
    """A file whose bytes take no room on the disk."""
    with open(name, "wb") as file:
        file.truncate(size)
    return name


def many_networks_to_the_command():
    np.save("many.npy", np.broadcast_to(NETWORK, (2_001, 2, 2)))
    with contextlib.redirect_stderr(StringIO()) as printed:
        assert main(["similarity", "many.npy"])
    raise ValueError(printed.getvalue())


def workbook_with_a_far_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD100000"] = 1
    book.save("far.xlsx")
    return "far.xlsx"


def parquet_of_gaps():
    gaps = pyarrow.nulls(10_000_000)
    parquet.write_table(pyarrow.table({f"q{k}": gaps for k in range(51)}), "gaps.parquet")
    return "gaps.parquet"


CASES = {
    "Numbers in a result, which is 16 GiB": [
        lambda: netkin.pairwise_similarity(ones(46_341, 2, 2)),
        lambda: netkin.pairwise_similarity(ones(65_537, 2, 2), condensed=True),
        lambda: netkin.similarity(ones(10**5, 1, 2, 2), ones(10**5, 2, 2)),
        lambda: netkin.partial_correlation(ones(10**9, 2, 2)),
        lambda: netkin.ebic_glasso(ones(10**9, 2, 2), 100),
        lambda: graph.hamming(graph.ring_lattice(4, 2, size=50_000)),
        lambda: np.asarray(graph.Graph(chain(50_000))),
        lambda: simulate.normal_samples(NETWORK, 10**6, size=10**6),
        lambda: simulate.random_networks(100, 0.1, df=200, size=10**6),
    ],
    "Permutations, bootstrap resamples, surrogates or draws": [
        lambda: netkin.compare(ROWS[:300], ROWS[300:], n_resamples=HUGE),
        lambda: netkin.compare_groups({"a": ROWS[:300], "b": ROWS[300:]}, n_resamples=HUGE),
        lambda: netkin.bootstrap_edges(ROWS, n_resamples=HUGE),
        lambda: graph.rewire(chain(9), size=HUGE),
        lambda: graph.small_world(chain(9), n_surrogates=HUGE),
        lambda: graph.normalize(chain(9), n_surrogates=HUGE),
        lambda: graph.motif_test(chain(9), n_surrogates=HUGE),
        lambda: ergm.simulate(chain(9), ["edges"], [0.0], size=HUGE),
        lambda: simulate.sample_covariances(NETWORK, 100, size=HUGE),
    ],
    "`workers`": [
        lambda: netkin.similarity(NETWORK, NETWORK, workers=HUGE),
        lambda: netkin.pairwise_similarity([NETWORK, NETWORK], workers=HUGE),
        lambda: grid.run(lambda a, rng: {"b": a}, {"a": 1}, 1, workers=HUGE),
    ],
    "Variables in data or a covariance matrix": [
        lambda: netkin.estimate(ones(400_000, 1_001)),
        lambda: netkin.ebic_glasso(ones(15_000, 15_000), 10**6),
        lambda: simulate.factor_loadings(HUGE),
    ],
    "Variables in an Ising network": [
        lambda: netkin.estimate(np.eye(400, 301), model="ising"),
        lambda: simulate.ising_samples(np.zeros((301, 301)), 10),
    ],
    "Rows in a group": [
        lambda: netkin.compare(ones(10**9, 2), ROWS),
        lambda: simulate.likert_samples(NETWORK, HUGE),
    ],
    "Rows times variables in a group": [lambda: netkin.correlation(ones(10**7, 51))],
    "Groups": [lambda: netkin.compare_groups(dict.fromkeys(range(201), ROWS))],
    "Covariates, counting each category": [
        lambda: netkin.estimate(
            pd.DataFrame(ROWS).assign(town=[f"t{k}" for k in range(600)]), covariates="town"
        ),
    ],
    "Penalties": [lambda: netkin.ebic_glasso(np.eye(2), 100, n_penalties=HUGE)],
    "Bootstrap resamples times edges": [lambda: netkin.bootstrap_edges(ROWS, n_resamples=10**8)],
    "Nodes in a given network, or in a dense graph": [
        lambda: netkin.similarity(ones(20_001, 20_001), ones(20_001, 20_001)),
        lambda: graph.degrees(ones(20_001, 20_001)),
        lambda: netkin.similarity(graph.Graph(chain(20_001)), graph.Graph(chain(20_001))),
        lambda: io.read_networks("edges.csv", n_nodes=HUGE),
    ],
    "Absolute edge weight in a given network": [lambda: netkin.distance(NETWORK, 1e101 * NETWORK)],
    "Networks in `netkin similarity`": [many_networks_to_the_command],
    "Nodes in a sparse graph": [
        lambda: graph.degrees(sparse.coo_array((10**9, 10**9))),
        lambda: graph.erdos_renyi(HUGE, 4),
        lambda: graph.barabasi_albert(HUGE, 4),
    ],
    "Non-zero entries in a graph or a stack": [
        lambda: graph.ring_lattice(10**6, 1_000),
        lambda: graph.shuffle(chain(100), size=10**7),
        lambda: graph.degrees(np.broadcast_to(True, (60_000, 100, 100))),
    ],
    "Levels in a sweep of thresholds": [lambda: graph.threshold(NETWORK, density=ones(HUGE))],
    "`trials_per_edge`": [lambda: graph.rewire(chain(9), trials_per_edge=HUGE)],
    "`n_draws`": [
        lambda: graph.compare(chain(9), chain(8), n_draws=HUGE),
        lambda: graph.baseline_test(chain(9), chain(8), n_draws=HUGE),
        lambda: graph.dependence(chain(9), n_draws=HUGE),
    ],
    "Length of a cycle": [lambda: graph.cycles(chain(20), 13)],
    "Estimated steps for cycles, about N x degree^(k - 2) / (k - 2)": [
        lambda: graph.cycles(ones(100, 100), 12),
    ],
    "A count of stars or 4-node motifs": [lambda: graph.stars(star(1_000), 100)],
    "Nodes in `structural_distance`": [
        lambda: graph.structural_distance(chain(5_001), chain(5_001))
    ],
    "Nodes of one class in its exact method": [
        lambda: graph.structural_distance(chain(19), star(19), method="exact"),
    ],
    "Sweeps of its search": [lambda: graph.structural_distance(chain(9), star(9), n_sweeps=HUGE)],
    "Subjects": [lambda: graph.network_based_statistic(*cohort(10_001))],
    "Subjects times pairs of nodes": [
        lambda: graph.group_study([chain(10_000)] * 6, [0, 1] * 3),
    ],
    "Columns of the subjects' covariates": [
        lambda: graph.network_based_statistic(*cohort(600), covariates=np.eye(600, 501)),
    ],
    "Densities": [lambda: graph.group_study(*cohort(8), densities=np.linspace(0.1, 0.5, 1_001))],
    "Surrogates of each subject's graph": [
        lambda: graph.group_study(*cohort(8), n_surrogates=HUGE)
    ],
    "Permutations of subjects": [
        lambda: graph.group_study(*cohort(8), n_resamples=HUGE),
        lambda: graph.network_based_statistic(*cohort(8), n_resamples=HUGE),
    ],
    "Nodes in a model": [lambda: ergm.fit(chain(5_001), ["edges"])],
    "Terms": [lambda: ergm.fit(chain(9), [f"gwesp({k / 10})" for k in range(51)])],
    "Edges in a star term": [lambda: ergm.statistics(chain(30), ["kstar(21)"])],
    "Decay": [lambda: ergm.statistics(chain(9), ["gwesp(21)"])],
    "Absolute coefficient": [lambda: ergm.simulate(chain(9), ["edges"], [HUGE])],
    "`effective_size`": [lambda: ergm.fit(chain(9), ["edges"], effective_size=HUGE)],
    "`max_proposals` or `interval`": [
        lambda: ergm.fit(chain(9), ["edges"], max_proposals=10**30),
        lambda: ergm.simulate(chain(9), ["edges"], [0.0], interval=10**30),
    ],
    "Networks in `compare_networks`": [
        lambda: ergm.compare_networks([chain(9)] * 2_001, ["edges"])
    ],
    "Nodes in a random network": [
        lambda: simulate.random_networks(HUGE, 0.1),
        lambda: simulate.g_wishart(np.zeros((501, 501)), 3),
    ],
    "Gibbs sweeps for a draw": [
        lambda: simulate.ising_samples(NETWORK, 10, n_sweeps=HUGE),
        lambda: simulate.g_wishart(NETWORK > 0, 3, scale=1 + 1e-9 * np.eye(2)),
    ],
    "Levels of a Likert item": [lambda: simulate.likert_samples(NETWORK, 10, levels=HUGE)],
    "`max_draws`": [lambda: simulate.manipulate(NETWORK, "halve", edges=1.0, max_draws=HUGE)],
    "Sample sizes times simulations in `power`": [
        lambda: simulate.power(NETWORK, NETWORK, n_simulations=HUGE),
    ],
    "Cells in a grid": [
        lambda: grid.run(dict, dict.fromkeys("abcd", range(1_000)), 1),
        lambda: grid.run(dict, {"a": range(HUGE)}, 1),
    ],
    "Replications of a cell": [lambda: grid.run(dict, {"a": 1}, HUGE)],
    "Nodes in a drawing": [lambda: plot.network(chain(15_000))],
    "Networks in a figure": [lambda: plot.networks(ones(10**9, 2, 2))],
    "Panels in a figure": [lambda: plot.grid(HUGE), lambda: plot.panels(1_000, 1_000)],
    "A text, Excel, SPSS, Stata or rds file, or the columns read from Parquet": [
        lambda kind=kind: io.read_table(hollow_file(f"large.{kind}", 2**30 + 1))
        for kind in ("csv", "xls", "sav", "dta", "rds")
    ],
    "A NumPy or MATLAB file": [
        lambda kind=kind: io.read_networks(hollow_file(f"large.{kind}", 2**32 + 1))
        for kind in ("npy", "mat")
    ],
    "A GraphML file": [lambda: io.read_networks(hollow_file("large.graphml", 2**28 + 1))],
    "Cells in a workbook, or in a table that holds networks": [
        lambda: io.read_table(workbook_with_a_far_cell()),
    ],
    "Cells read from SPSS, Stata or Parquet": [lambda: io.read_table(parquet_of_gaps())],
}


def try_all():
    """Print what each case raises, with the memory capped at a little more than it takes now."""
    import resource

    pages = int(Path("/proc/self/statm").read_text().split()[0])
    cap = pages * resource.getpagesize() + SPARE_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    print(json.dumps({row: list(map(outcome, calls)) for row, calls in CASES.items()}))


def outcome(call):
    try:
        call()
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return "It was not refused."


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("Only Linux enforces the cap on memory.")
    done = subprocess.run(
        [sys.executable, __file__],
        cwd=tmp_path_factory.mktemp("limits"),
        # Each arena of malloc, and Arrow's own allocator, reserves addresses that the cap counts.
        env=os.environ | {"MALLOC_ARENA_MAX": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def numbers(text):
    found = re.findall(r"(\d[\d,]*(?:e\+?\d+)?)( [GM]iB)?", text)
    units = {"": 1, " MiB": 2**20, " GiB": 2**30}
    return [float(digits.replace(",", "")) * units[unit] for digits, unit in found]


def test_every_stated_limit_is_tried():
    assert list(STATED) == list(CASES)


@pytest.mark.parametrize("row", CASES)
def test_the_refusal_names_the_stated_limit(row, outcomes):
    (limit,) = numbers(STATED[row])
    for message in outcomes[row]:
        assert message.startswith("ValueError: ")
        assert limit in numbers(message), message


if __name__ == "__main__":
    try_all()
