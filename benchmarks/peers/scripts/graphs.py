"""In place of `netkin graphs A B --measures clustering path_length --rewiring 0.1`."""

import json
import random
import sys

import numpy as np
from igraph import Graph

DRAWS = 200


def measures(g):
    return g.transitivity_avglocal_undirected("zero"), g.average_path_length()


def mean(draw):
    return np.mean([measures(draw()) for _ in range(DRAWS)], axis=0).tolist()


def small_world(n, k):
    """igraph's own model moves both ends of an edge, so it takes half the probability."""
    return Graph.Watts_Strogatz(1, n, k // 2, 0.05)


def remedies(g, density):
    n, m = g.vcount(), g.ecount()
    kept = round(density * n * (n - 1) / 2)
    raw = matched = measures(g)
    if kept < m:
        matched = mean(lambda: g.subgraph_edges(random.sample(range(m), kept), False))
    mean(lambda: Graph.Erdos_Renyi(n, m=m))  # For the ratio, and with the lattice for the range.
    measures(Graph.Watts_Strogatz(1, n, m // n, 0))
    return raw, matched, mean(lambda: small_world(n, 2 * m // n))


matrices = [np.loadtxt(file, delimiter=",") for file in sys.argv[1:]]
graphs = [Graph(len(each), np.argwhere(np.triu(each)).tolist()) for each in matrices]
sparsest = min(g.density() for g in graphs)
print(json.dumps({"results": [remedies(g, sparsest) for g in graphs]}))
