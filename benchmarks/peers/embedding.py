"""`netkin.kernels` in a user's compiled loop, beside what the user would write or call instead."""

from functools import partial

import numba
import numpy as np

import netkin
from benchmarks.peers.graphs import Case
from benchmarks.peers.measure import timed_row
from benchmarks.suites.inputs import random_networks, sample_correlations
from netkin import kernels

REPEATS = 20  # Of each graph, in a stack.


@numba.njit
def our_distances(a, b):
    return np.array([kernels.distance(a[k], b[k]) for k in range(len(a))])


@numba.njit
def our_similarities(a, b):
    return np.array([kernels.similarity(a[k], b[k]) for k in range(len(a))])


@numba.njit(fastmath=True)
def own_distances(a, b):
    m, p, _ = a.shape
    out = np.empty(m)
    for k in range(m):
        x, y, total = a[k].ravel(), b[k].ravel(), 0.0
        for i in range(p * p):
            total += (x[i] - y[i]) ** 2
        out[k] = np.sqrt(total / (p / 2))
    return out


@numba.njit
def own_similarities(a, b):
    return 1 / (1 + own_distances(a, b))


@numba.njit
def our_networks(corrs):
    return kernels.partial_correlation(corrs)[0]


@numba.njit
def own_networks(corrs):
    out = np.empty_like(corrs)
    for k in range(len(corrs)):
        precision = np.linalg.inv(corrs[k])
        scale = 1 / np.sqrt(np.diag(precision))
        out[k] = -precision * np.outer(scale, scale)
        np.fill_diagonal(out[k], 0.0)
    return out


@numba.njit
def our_fits(corrs):
    return kernels.ebic_glasso(corrs, 1000.0).weights


@numba.njit
def our_clustering(stack):
    return kernels.clustering(kernels.pack_graphs(stack))


@numba.njit
def our_path_length(stack):
    return kernels.path_length(kernels.pack_graphs(stack))


@numba.njit
def our_surrogates(stack):
    return kernels.clustering(kernels.rewire(kernels.pack_graphs(stack), 0)[0])


def rows():
    for m, p in ((20_000, 5), (20, 150)):
        size, pair = f"{m:,} of p = {p}", [random_networks(m, p, seed) for seed in (0, 1)]
        corrs = np.resize(sample_correlations("survey", 20, p, 3 * p, 0), (m, p, p))
        for name, peer, ours, theirs, inputs in (
            ("distance", "a Numba loop", our_distances, own_distances, pair),
            ("similarity", "a Numba loop", our_similarities, own_similarities, pair),
            ("partial_correlation", "Numba's `inv`", our_networks, own_networks, [corrs]),
        ):
            calls = partial(ours, *inputs), partial(theirs, *inputs)
            yield timed_row(f"`kernels.{name}`: {size}", peer, *calls)
    for m, p in ((512, 5), (32, 40)):
        yield glasso_row(sample_correlations("survey", m, p, 1000, 0))
    for size in (("small world", 60, 6), ("scale-free", 700, 6)):
        yield from graph_rows(Case(*size))


def glasso_row(corrs):
    """No other solver can be called from compiled code, so the peer is netkin's own function."""
    return timed_row(
        f"`kernels.ebic_glasso`: {len(corrs)} of p = {corrs.shape[1]}",
        "`netkin.ebic_glasso`",
        partial(our_fits, corrs),
        lambda: netkin.ebic_glasso(corrs, 1000, workers=1).weights,
        tolerance=1e-6,
    )


def graph_rows(case):
    """Both sides start from arrays, so `pack_graphs` is timed too."""
    stack = np.repeat(case.array[None] != 0, REPEATS, axis=0)

    def by_igraph(measure):
        kind = type(case.igraph)
        return [measure(kind(case.n, np.argwhere(np.triu(each)).tolist())) for each in stack]

    def clustering(g):
        return g.transitivity_avglocal_undirected("zero")

    def rewired(g):
        g.rewire(10 * g.ecount())
        return clustering(g)

    for name, ours, theirs, tolerance in (
        ("clustering", our_clustering, clustering, 1e-9),
        ("path_length", our_path_length, lambda g: g.average_path_length(), 1e-9),
        ("rewire", our_surrogates, rewired, 0.02),
    ):
        work = f"`kernels.pack_graphs`, `{name}`: {REPEATS} x {case.title}"
        calls = partial(ours, stack), partial(by_igraph, theirs)
        yield timed_row(work, "igraph", *calls, tolerance=tolerance, summary=np.mean)
