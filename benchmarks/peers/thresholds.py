"""The rows for thresholds, and for comparisons across size and density."""

import importlib.util

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from benchmarks.peers.measure import Row, best_seconds, check_agreement
from benchmarks.suites.thresholds import DENSITIES, connectivity
from netkin import graph


def rows():
    for count, n, densities in (
        (1, 90, 0.1),
        (1, 332, 0.1),
        (1, 1000, 0.1),
        (200, 90, 0.1),
        (20, 200, 0.3),
        (1, 200, DENSITIES),
        (20, 90, DENSITIES),
    ):
        stack = connectivity(count, n)
        level = f"{len(densities)} densities" if np.ndim(densities) else f"density {densities}"
        work = f"Threshold, {count} x {n:,} nodes, {level}"
        yield beside(work, "bctpy", bctpy_density, stack, density=densities)
        yield beside(work, "NumPy `partition`, `sort`", numpy_density, stack, density=densities)
    counts = np.round(100 * connectivity(16, 332))
    work = "Threshold, 16 x 332 nodes, tied counts, density 0.1"
    yield beside(work, "NumPy stable `argsort`", numpy_with_ties, counts, density=0.1)
    stack = connectivity(1, 332)
    yield beside("Threshold, 332 nodes, by value", "bctpy", bctpy_value, stack, value=0.3)
    yield beside("Threshold, 332 nodes, by value", "NumPy `>=`", numpy_value, stack, value=0.3)
    work = "Threshold, 332 nodes, connected"
    yield beside(work, "SciPy spanning tree", scipy_connected, stack, connected=True)
    yield baseline()
    yield dependence()


def beside(work, peer, theirs, stack, **rule):
    def ours():
        return graph.threshold(stack, workers=1, **rule)

    if peer == "bctpy" and not importlib.util.find_spec("bct"):
        return Row(work, peer, 2, best_seconds(ours, budget=0.3)[0], None)
    check_agreement(work, ours(), theirs(stack, **rule), 0)
    return Row(work, peer, 2, *best_seconds(ours, lambda: theirs(stack, **rule), budget=0.3))


def bctpy_density(stack, density):
    import bct

    return [
        [bct.binarize(bct.threshold_proportional(w, d), copy=False) for d in np.ravel(density)]
        for w in stack
    ]


def bctpy_value(stack, value):
    import bct

    return [bct.binarize(bct.threshold_absolute(w, value), copy=False) for w in stack]


def at_least(stack, cutoffs):
    """No NumPy or SciPy version checks its input, and those that end here keep all ties."""
    kept = (stack[:, None] >= cutoffs[..., None, None]).astype(float)
    nodes = np.arange(stack.shape[-1])
    kept[..., nodes, nodes] = 0
    return kept


def numpy_density(stack, density):
    upper = stack[:, *np.triu_indices(stack.shape[-1], 1)]
    ranks = upper.shape[1] - (np.ravel(density) * upper.shape[1] + 0.5 + 1e-9).astype(int)
    ranked = np.sort(upper) if len(ranks) > 1 else np.partition(upper, ranks[0])
    return at_least(stack, ranked[:, ranks])


def numpy_with_ties(stack, density):
    pairs = np.array(np.triu_indices(stack.shape[-1], 1))
    order = np.argsort(-stack[:, *pairs], kind="stable")[:, : int(density * pairs.shape[1] + 0.5)]
    kept = np.zeros(stack.shape)
    kept[np.arange(len(stack))[:, None], *pairs[:, order]] = 1
    return kept + kept.swapaxes(1, 2)


def numpy_value(stack, value):
    return at_least(stack, np.full((1, 1), value))


def scipy_connected(stack, connected):
    trees = [minimum_spanning_tree(-np.triu(w, 1).clip(0)) for w in stack]
    return at_least(stack, np.array([[-tree.data.max()] for tree in trees]))


def beside_igraph(work, ours, theirs):
    """Both give mean clustering and path length over random graphs, so they agree only roughly."""
    if not importlib.util.find_spec("igraph"):
        return Row(work, "igraph loop", 2, best_seconds(ours, budget=0.3)[0], None)
    check_agreement(work, np.divide(ours(), theirs()), 1, 0.03)
    return Row(work, "igraph loop", 2, *best_seconds(ours, theirs, budget=0.3))


def igraph_means(graphs):
    values = [(g.transitivity_avglocal_undirected("zero"), g.average_path_length()) for g in graphs]
    return np.mean(values, axis=0)


def baseline(draws=200):
    pair = [graph.watts_strogatz(n, 10, 0.1, rng=0) for n in (200, 66)]

    def ours():
        options = {"baseline": "erdos_renyi", "n_draws": draws, "rng": 0, "workers": 1}
        tests = graph.baseline_test(*pair, ("clustering", "path_length"), **options).tests
        return np.transpose([test.expected for test in tests.values()])

    def theirs():
        from igraph import Graph

        sizes = [(g.n_nodes, g.n_edges) for g in pair]
        return [igraph_means(Graph.Erdos_Renyi(n, m=m) for _ in range(draws)) for n, m in sizes]

    return beside_igraph(f"Baseline test, 200 and 66 nodes, {draws} draws", ours, theirs)


def dependence(draws=200, degrees=(9, 7, 5)):
    g, rng = graph.watts_strogatz(100, 10, 0.1, rng=0), np.random.default_rng(0)

    def ours():
        found = graph.dependence(g, levels=degrees, n_draws=draws, rng=0, workers=1)
        return np.transpose([*found.mean.values()])

    def theirs():
        from igraph import Graph

        whole = Graph.Adjacency(np.asarray(g).tolist(), "undirected")

        def sample(k):
            kept = rng.choice(g.n_edges, 50 * k, replace=False).tolist()
            return whole.subgraph_edges(kept, delete_vertices=False)

        return [igraph_means(sample(k) for _ in range(draws)) for k in degrees]

    return beside_igraph(f"Dependence on degree, 100 nodes, 3 x {draws} draws", ours, theirs)
