"""Each function's worst ratio over sizes, shapes and memory layouts that nothing was tuned to.

With NETKIN_ALL_CASES set, every case gets a row.
"""

import itertools
import os
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import rankdata

import netkin
from benchmarks.peers import graphs
from benchmarks.peers.measure import Row, best_seconds, check_agreement
from benchmarks.peers.networks import numpy_gram, numpy_pcor
from benchmarks.suites.inputs import random_networks, sample_correlations
from netkin import graph

LAYOUTS = {
    "float64": np.asarray,
    "float32": partial(np.asarray, dtype=np.float32),
    "Fortran order": np.asfortranarray,
}
STACKS = [(1, 5), (1, 40), (1, 150), (100_000, 5), (2000, 40), (100, 150)]
GRAPHS = [("lattice", 60, 4), ("scale-free", 700, 6), ("random", 300, 200), ("random", 2000, 1.5)]


def rows():
    for function, cases in (
        ("similarity", paired(netkin.similarity, numpy_sf)),
        ("edge_correlation", paired(netkin.edge_correlation, numpy_scor)),
        ("edge_correlation, Spearman", paired(spearman_scor, partial(numpy_scor, ranked=True))),
        ("pairwise_similarity", all_pairs()),
        ("partial_correlation", partial_correlations()),
        *((f"correlation, {rule}", correlations(rule)) for rule in CORRELATIONS),
        *((f"graph.{name}", graph_measure(name)) for name in IGRAPH),
    ):
        timed = [time_case(function, *case) for case in cases]
        if os.environ.get("NETKIN_ALL_CASES"):
            yield from timed
        else:
            yield min(timed, key=lambda row: row.peer_seconds / row.seconds)


def time_case(function, title, peer, ours, theirs):
    work, expected = f"`{function}`: {title}", theirs()
    check_agreement(work, ours(), expected, 1e-3 * max(1, np.max(expected)))  # Peers in float32.
    return Row(work, peer, 1, *best_seconds(ours, theirs, budget=0.05))


def stacks(make, sizes=STACKS):
    for (m, p), (layout, convert) in itertools.product(sizes, LAYOUTS.items()):
        arrays = [convert(each[0] if m == 1 else each) for each in make(m, p)]
        yield f"{m:,} of p = {p}, {layout}", arrays


def paired(ours, theirs):
    for title, pair in stacks(lambda m, p: [random_networks(m, p, seed) for seed in (0, 1)]):
        yield title, "NumPy", partial(ours, *pair, workers=1), partial(theirs, *pair)


def all_pairs():
    sizes = [(30, 5), (3000, 5), (30, 40), (1000, 40), (300, 150)]
    for title, (nets,) in stacks(lambda m, p: [random_networks(m, p, 0)], sizes):
        ours = partial(netkin.pairwise_similarity, nets, workers=1)
        yield title, "NumPy Gram trick", ours, partial(numpy_gram, nets)


def partial_correlations():
    def make(m, p):
        return [np.resize(sample_correlations("survey", min(m, 50), p, 3 * p, 0), (m, p, p))]

    for title, (corrs,) in stacks(make):
        ours = partial(netkin.partial_correlation, corrs, workers=1)
        yield title, "NumPy `inv`", ours, partial(numpy_pcor, corrs.reshape(-1, *corrs.shape[-2:]))


CORRELATIONS = {
    "Pearson": ({}, "NumPy", lambda rows: np.corrcoef(rows, rowvar=False)),
    "Spearman": (
        {"method": "spearman"},
        "SciPy",
        lambda rows: np.corrcoef(rankdata(rows, axis=0), rowvar=False),
    ),
    "pairwise": ({"missing": "pairwise"}, "pandas", lambda rows: pd.DataFrame(rows).corr()),
}


def correlations(rule):
    options, peer, theirs = CORRELATIONS[rule]
    rng = np.random.default_rng(0)
    for n, p in [(100, 5), (100, 40), (100_000, 5), (100_000, 40), (5000, 150)]:
        skewed = rng.lognormal(size=(n, p)).cumsum(axis=1)
        if rule == "pairwise":
            skewed[rng.random((n, p)) < 0.1] = np.nan
        for layout, convert in (LAYOUTS | {"data frame": pd.DataFrame}).items():
            data = convert(skewed)
            ours = partial(netkin.correlation, data, **options)
            yield f"{n:,} x {p}, {layout}", peer, ours, partial(theirs, data)


def igraph_efficiency(peer):
    return np.mean(peer.harmonic_centrality())


IGRAPH = {
    "path_length": lambda peer: peer.average_path_length(),
    "efficiency": igraph_efficiency,
    "clustering": lambda peer: peer.transitivity_avglocal_undirected("zero"),
    "transitivity": lambda peer: peer.transitivity_undirected("zero"),
    "betweenness": lambda peer: peer.betweenness(),
    "degrees": lambda peer: peer.degree(),
}


def graph_measure(name):
    options = {} if name == "degrees" else {"workers": 1}
    for size in GRAPHS:
        case = graphs.Case(*size)
        ours = partial(getattr(graph, name), case.ours, **options)
        yield case.title, "igraph", ours, partial(IGRAPH[name], case.igraph)


def spearman_scor(a, b, workers):
    return netkin.edge_correlation(a, b, method="spearman", workers=workers)


def numpy_sf(a, b):
    return 1 / (1 + np.linalg.norm(a - b, axis=(-2, -1)) / np.sqrt(a.shape[-1] / 2))


def numpy_scor(a, b, ranked=False):
    i, j = np.tril_indices(a.shape[-1], -1)
    x, y = (rankdata(each[..., i, j], axis=-1) if ranked else each[..., i, j] for each in (a, b))
    x, y = x - x.mean(axis=-1, keepdims=True), y - y.mean(axis=-1, keepdims=True)
    return np.vecdot(x, y) / np.sqrt(np.vecdot(x, x) * np.vecdot(y, y))
