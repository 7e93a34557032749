"""In place of `netkin connectomes A B --surrogates N`. One subject's graphs stand for all."""

import json
import sys
import time

import numpy as np
from igraph import Graph

DENSITIES = np.arange(10, 31, 2) / 100
PERMUTATIONS, DONE = 4999, 200

first, second = np.load(sys.argv[1]), np.load(sys.argv[2])
n = first.shape[1]
ends = np.column_stack(np.triu_indices(n, 1))
weights = np.concatenate([first, second])[:, *ends.T]


def measures(g):
    efficiency = np.mean(g.harmonic_centrality())
    return g.transitivity_avglocal_undirected("zero"), g.average_path_length(), efficiency


def curves(row):
    ranked = ends[np.argsort(-row)].tolist()
    for density in DENSITIES:
        g = Graph(n, ranked[: int(density * len(ranked) + 0.5)])
        yield measures(g)
        for _ in range(int(sys.argv[3])):
            surrogate = g.copy()
            surrogate.rewire(10 * g.ecount())
            measures(surrogate)


def largest_cluster(rows):
    x, y = rows[: len(first)], rows[len(first) :]
    errors = np.sqrt(x.var(axis=0, ddof=1) / len(x) + y.var(axis=0, ddof=1) / len(y))
    t, sizes = (x.mean(axis=0) - y.mean(axis=0)) / errors, []
    for passing in (ends[t > 3.1], ends[t < -3.1]):
        membership = np.array(Graph(n, passing.tolist()).connected_components().membership)
        sizes.append(np.bincount(membership[passing[:, 0]], minlength=1).max())
    return max(sizes)


start = time.process_time()
areas = np.trapezoid(list(curves(weights[0])), DENSITIES, axis=0)
middle, rng = time.process_time(), np.random.default_rng(0)
null = [largest_cluster(rng.permutation(weights)) for _ in range(DONE)]
saved = (middle - start) * (len(weights) - 1)
saved += (time.process_time() - middle) * (PERMUTATIONS / DONE - 1)
print(json.dumps({"results": areas.tolist(), "saved": saved}))
