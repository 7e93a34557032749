"""The rows for thresholds."""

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
    stack = connectivity(1, 332)
    yield beside("Threshold, 332 nodes, by value", "bctpy", bctpy_value, stack, value=0.3)
    yield beside("Threshold, 332 nodes, by value", "NumPy `>=`", numpy_value, stack, value=0.3)
    work = "Threshold, 332 nodes, connected"
    yield beside(work, "SciPy spanning tree", scipy_connected, stack, connected=True)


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
    """The NumPy and SciPy versions check nothing, and keep all ties."""
    kept = (stack[:, None] >= cutoffs[..., None, None]).astype(float)
    nodes = np.arange(stack.shape[-1])
    kept[..., nodes, nodes] = 0
    return kept


def numpy_density(stack, density):
    upper = stack[:, *np.triu_indices(stack.shape[-1], 1)]
    ranks = upper.shape[1] - (np.ravel(density) * upper.shape[1] + 0.5 + 1e-9).astype(int)
    ranked = np.sort(upper) if len(ranks) > 1 else np.partition(upper, ranks[0])
    return at_least(stack, ranked[:, ranks])


def numpy_value(stack, value):
    return at_least(stack, np.full((1, 1), value))


def scipy_connected(stack, connected):
    trees = [minimum_spanning_tree(-np.triu(w, 1).clip(0)) for w in stack]
    return at_least(stack, np.array([[-tree.data.max()] for tree in trees]))
