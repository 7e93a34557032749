"""The rows for many groups, and for tests of edges and nodes."""

import itertools
import os
from pathlib import Path

import numpy as np
import pandas as pd

import netkin
from benchmarks.many_groups import simulate
from benchmarks.peers.measure import Row, best_seconds, check_agreement, run_r

PEER_SPLITS = 16  # qgraph is timed on this many permutations of each pair.


def rows():
    studies = {"simulated, 21 items": simulate(3)}
    if "NETKIN_REFERENCE" in os.environ:
        path = Path(os.environ["NETKIN_REFERENCE"], "survey", "data", "ess9_values.csv")
        ess = pd.read_csv(path, index_col="cntry").dropna()
        studies["European Social Survey"] = {c: ess.loc[c].to_numpy() for c in ("IE", "NO", "PL")}
    for name, tables in studies.items():
        yield from study_rows(name, tables)


def study_rows(name, tables):
    pairs = list(itertools.combinations(tables.values(), 2))
    answers = [qgraph_loop(x, y) for x, y in pairs]
    peer = f"qgraph {answers[0]['version']}" if answers[0] else "qgraph"
    peer_seconds = [answer["seconds"] for answer in answers if answer]

    def many(workers):
        return netkin.compare_groups(tables, early_stop=False, rng=0, workers=workers)

    def two(workers):
        return netkin.compare(*pairs[0], n_resamples=1999, rng=0, workers=workers)

    result = many(1)
    for pair, answer in zip(result.pairs, answers, strict=True):
        if answer:
            check_agreement(name, list(pair.statistics.values()), answer["results"][0], 1e-6)
    # A permutation of k groups for the omnibus test has as many fits as k / 2 of a pair.
    count = result.n_resamples * (len(pairs) + len(tables) / 2)
    one, both = best_seconds(lambda: many(1), lambda: many(2))
    theirs = np.mean(peer_seconds) if peer_seconds else None
    yield Row(f"One permutation, 3 groups: {name}", peer, 100, one / count, theirs, one / both)

    one, both = best_seconds(lambda: two(1), lambda: two(2))
    work, theirs = f"One permutation, edge and node tests: {name}", next(iter(peer_seconds), None)
    yield Row(work, peer, 100, one / 1999, theirs, one / both)


def qgraph_loop(x, y):
    """The observed split, for agreement, then random ones. R tests no edges, to its advantage."""
    rng = np.random.default_rng(0)
    splits = [rng.permutation(len(x) + len(y))[: len(x)] for _ in range(PEER_SPLITS - 1)]
    job = {"rows": np.vstack([x, y]), "splits": [np.arange(len(x)), *splits], "rounds": 1}
    return run_r("qgraph.R", "qgraph", job)
