"""Whole commands in a new process, beside the scripts that a user would run in their place.

A script whose loop would take minutes does a part of it, and states the seconds that it saved.
"""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.peers.measure import Row, check_agreement, has_r
from benchmarks.suites.cohorts import functional_networks
from benchmarks.suites.inputs import model_graph, random_networks, survey_groups
from netkin import simulate
from netkin.cli.demo_survey import simulate_survey

SCRIPTS = Path(__file__).with_name("scripts")
# One thread; and a checkout keeps its bytecode, as the installed peers do.
SETTINGS = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}
PEERS = {
    "compare.R": "qgraph",
    "power.R": "qgraph",
    "similarity.py": "NumPy",
    "graphs.py": "igraph",
    "connectomes.py": "igraph",
    "study.py": "igraph",
}


def rows():
    for command in (compare, similarity, graphs, connectomes, power, study):
        with tempfile.TemporaryDirectory() as folder:
            yield from command(Path(folder))


def run(folder, *command):
    """The better of two runs' seconds, and what was printed. Each writes to a new `out`."""
    best = np.inf
    for _ in range(2):
        with tempfile.TemporaryDirectory(dir=folder) as out:
            words = [out if word == "out" else str(word) for word in command]
            start = time.perf_counter()
            printed = subprocess.check_output(
                words, cwd=folder, env=os.environ | SETTINGS, stderr=subprocess.DEVNULL
            )
            best = min(best, time.perf_counter() - start)
    return best, printed


def row(folder, work, command, script, found, tolerance):
    """`found` takes netkin's JSON to the script's `results`, unless that prints the same JSON."""
    options = ["--workers", 1, "--seed", 0, *["--json"] * bool(found)]
    seconds, printed = run(folder, sys.executable, "-m", "netkin", *command.split(), *options)
    name, *arguments = script.split()
    peer, in_r = PEERS[name], name.endswith(".R")
    work = f"`netkin {command.split()[0]}{' --out' * ('--out' in command)}`: {work}"
    if not (has_r(peer) if in_r else importlib.util.find_spec(peer.lower())):
        return Row(work, f"{peer} script", 1, seconds, None)
    program = "Rscript" if in_r else sys.executable
    peer_seconds, answer = run(folder, program, SCRIPTS / name, *arguments)
    answer = json.loads(answer)
    if found:
        theirs = answer["results"] if "results" in answer else found(answer)
        check_agreement(work, found(json.loads(printed)), theirs, tolerance)
    return Row(work, f"{peer} script", 1, seconds, peer_seconds + answer.get("saved", 0))


def compare(folder):
    def write(groups):
        table = pd.concat({label: pd.DataFrame(each) for label, each in groups.items()})
        table.add_prefix("v").droplevel(1).to_csv(folder / "survey.csv", index_label="group")

    def survey_row(work, command, script="compare.R survey.csv"):
        def similarities(document):
            return [pair["similarity"] for pair in document["pairs"]]

        return row(folder, work, command, script, similarities, 1e-3)

    write(simulate_survey())
    yield survey_row("12 items, n = 1,500 and 1,100", "demo")
    command = "compare survey.csv --by group --resamples 999"
    write(dict(zip("ab", survey_groups(5, (100, 100), 0), strict=True)))
    yield survey_row("5 items, n = 100 each", command)
    write(dict(zip("abcd", survey_groups(21, (2000,) * 4, 0), strict=True)))
    yield survey_row("21 items, 4 groups of 2,000", f"{command} --no-early-stop")
    write(dict(zip("ab", survey_groups(21, (2000, 1700), 0), strict=True)))
    work = "21 items, n = 2,000 and 1,700"
    yield survey_row(work, command)
    yield survey_row(work, f"{command} --out out", "compare.R survey.csv out")


def similarity(folder):
    def scores(document):
        return [[pair["similarity"], pair["edge_correlation"]] for pair in document["pairs"]]

    def similarity_row(work, files):
        command, script = f"similarity {files}", f"similarity.py {files}"
        return row(folder, work, command, script, scores, 1e-9)

    for name, network in zip("ab", random_networks(2, 20, 0), strict=True):
        np.savetxt(folder / f"{name}.csv", network, delimiter=",")
    yield similarity_row("2 CSV files, p = 20", "a.csv b.csv")
    np.save(folder / "stack.npy", random_networks(500, 90, 0))
    yield similarity_row("500 networks, p = 90", "stack.npy")


def graphs(folder):
    def means(document):
        return [
            [[methods[way][side] for methods in document["measures"].values()] for way in ways]
            for side in "ab"
        ]

    ways = "raw", "matched", "baseline"
    command = "graphs a.csv b.csv --measures clustering path_length --rewiring 0.1"
    for sizes in ((70, 30), (500, 200)):
        for name, n in zip("ab", sizes, strict=True):
            np.savetxt(folder / f"{name}.csv", model_graph("small world", n, 10), "%d", ",")
        work = "{} and {} nodes".format(*sizes)
        yield row(folder, work, command, "graphs.py a.csv b.csv", means, 0.1)


def connectomes(folder):
    def areas(document):
        measures = "clustering", "path_length", "efficiency"
        return [document["subjects"][0]["areas"][name] for name in measures]

    for n_subjects, n_nodes, n_surrogates in ((12, 30, 10), (40, 90, 20)):
        halves = np.split(functional_networks(n_subjects, n_nodes, 0), 2)
        for name, half in zip("ab", halves, strict=True):
            np.save(folder / f"{name}.npy", half)
        work = f"{n_subjects} subjects, N = {n_nodes}, {n_surrogates} surrogates"
        command = f"connectomes a.npy b.npy --surrogates {n_surrogates}"
        yield row(folder, work, command, f"connectomes.py a.npy b.npy {n_surrogates}", areas, 1e-9)


def power(folder):
    pair = simulate.random_pairs(10, 0.3, "remove", edges="strongest", df=40, rng=0)
    for name, network in zip("ab", (pair.first, pair.second), strict=True):
        np.savetxt(folder / f"{name}.csv", network, delimiter=",")
    command = "power a.csv b.csv --n 500 --simulations 100"
    work = "10 nodes, 100 studies of n = 500"
    yield row(folder, work, command, "power.R a.csv b.csv 500 100", None, None)


def study(folder):
    command = "study random-graphs --replications 40 --out out"
    yield row(folder, "random-graphs, 40 replications", command, "study.py 40 out", None, None)
