"""The rows for exponential random graph models."""

import importlib.metadata
import importlib.util
import os
from pathlib import Path

import numpy as np

from benchmarks.peers.measure import Row, best_seconds, check_agreement, run_r, two_thread_gain
from benchmarks.suites.ergm import MODELS, local_ties
from netkin import ergm
from netkin.kernels.graph._triads import TRIAD_NAMES

DRAWS = 100
SEEDS = 4  # A fit's time depends on its seed, so netkin's is the mean over these.


def rows():
    triads, gwesp = MODELS["triads"][0], MODELS["gwesp"][0]
    for n in (50, 500):
        yield proposals(f"N = {n}", local_ties(n, 6, True), triads, False, 10)
    yield proposals("N = 200", local_ties(200, 6, False), gwesp, False, 2)
    yield fits("N = 30", local_ties(30, 6, True), triads, False, 10)
    yield fits("N = 100", local_ties(100, 6, False), gwesp, False, 2)
    if "NETKIN_REFERENCE" in os.environ:
        file = Path(os.environ["NETKIN_REFERENCE"], "graph", "data", "macaque_visual30.csv")
        macaque = np.zeros((30, 30), bool)
        macaque[tuple(np.loadtxt(file, int, delimiter=",", skiprows=1).T[:2])] = True
        for row in (proposals, fits):
            yield row("macaque", macaque, ["asymmetric", "201"], False, 10)
            yield row("macaque", macaque, ["201"], True, 10)


def describe(job, data, terms, fixed_edges):
    return f"ERGM {job}, {data}, {' + '.join(terms)}{', edges fixed' * fixed_edges}"


def statnet_formula(terms):
    return " + ".join(
        f"triadcensus({TRIAD_NAMES.index(term)})"
        if term in TRIAD_NAMES
        else term.replace(")", ", fixed=TRUE)")
        for term in terms
    )


def proposals(data, ties, terms, fixed_edges, target):
    fit = ergm.fit(ties, terms, fixed_edges=fixed_edges, effective_size=100, rng=0)
    interval = max(2000, 20 * len(ties))
    work = describe(f"proposals ({DRAWS * interval:,})", data, terms, fixed_edges)

    def ours(workers=1, size=DRAWS):
        options = {"interval": interval, "burn_in": 0, "output": "statistics"}
        return ergm.simulate(fit, size=size, rng=0, workers=workers, **options)

    gain = two_thread_gain(lambda workers: ours(workers, 2_000_000 // interval))
    if importlib.util.find_spec("ergmx") is None:
        return Row(work, "ergmx", target, best_seconds(ours)[0], None, gain)
    import ergmx
    import igraph

    start = igraph.Graph.Adjacency(ties.tolist(), "directed" if fit.graph.directed else "max")
    options = {"interval": interval, "burnin": 0, "output": "stats", "seed": 0}
    options["constraints"] = "edges" if fixed_edges else None

    def theirs():
        return np.asarray(ergmx.simulate(start, statnet_formula(terms), fit.coef, DRAWS, **options))

    spread = ours().std(axis=0)
    check_agreement(work, ours().mean(axis=0) / spread, theirs().mean(axis=0) / spread, 1)
    peer = f"ergmx {importlib.metadata.version('ergmx')}"
    return Row(work, peer, target, *best_seconds(ours, theirs, budget=0.5), gain)


def fits(data, ties, terms, fixed_edges, target):
    """Both sides use their defaults, and both estimate the log-likelihood."""
    work, results = describe("fit", data, terms, fixed_edges), {}

    def ours():
        for seed in range(SEEDS):
            results[seed] = ergm.fit(ties, terms, fixed_edges=fixed_edges, rng=seed, workers=1)

    seconds, fit = best_seconds(ours, budget=0)[0] / SEEDS, results[0]
    job = {"ties": ties * 1, "directed": fit.graph.directed, "fixed_edges": fixed_edges}
    answer = run_r("ergm.R", "ergm", job | {"formula": statnet_formula(terms)})
    if answer is None:
        return Row(work, "statnet's ergm", target, seconds, None)
    check_agreement(work, fit.coef / fit.stderr, answer["coef"] / fit.stderr, 0.5)
    return Row(work, f"statnet's ergm {answer['version']}", target, seconds, answer["seconds"])
