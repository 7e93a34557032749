"""The rows for group studies of connectomes."""

import importlib.util
import time

import numpy as np

from benchmarks.peers.measure import Row, best_seconds, check_agreement, two_thread_gain
from benchmarks.suites.cohorts import functional_networks
from netkin import graph

PERMUTATIONS = 4999
DENSITIES = np.linspace(0.05, 0.335, 20)
SURROGATES = 100
PEER_SURROGATES = 10  # igraph is timed on this many for each density of one subject.


def rows():
    yield clusters(60, 90, False, 10, peer_permutations=100)
    yield clusters(40, 90, True, 10, peer_permutations=100)
    yield clusters(24, 300, False, 2, peer_permutations=20)
    yield study(60, 90)


def timed(call):
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def clusters(n_subjects, n_nodes, paired, target, peer_permutations):
    groups = np.repeat([0, 1], n_subjects // 2)
    networks = functional_networks(n_subjects, n_nodes, 0, coupling=1.0 - 0.05 * groups)

    def ours(workers=1):
        return graph.network_based_statistic(
            networks, groups, paired=paired, n_resamples=PERMUTATIONS, rng=0, workers=workers
        )

    work = (
        f"Network-based statistic, a permutation, {n_subjects} {'paired ' * paired}networks, "
        f"N = {n_nodes}"
    )
    seconds, peer_seconds = best_seconds(ours, budget=0.0)[0] / PERMUTATIONS, None
    if importlib.util.find_spec("tfnbs"):
        from tfnbs.nbs_score import get_nbs_score
        from tfnbs.pairwise_stats import compute_p_val, compute_t_stat

        halves, kind = np.split(networks, 2), "paired" if paired else "two-sample"
        options = {"test_type": kind, "method": "nbs", "threshold": 3.1, "use_mp": False}
        peer_seconds = best_seconds(
            lambda: compute_p_val(*halves, peer_permutations, **options), budget=0.0
        )[0]
        peer_seconds /= peer_permutations
        t, found = compute_t_stat(*halves, test_type=kind), ours()
        check_agreement(work, found.t, t["g1>g2"] - t["g2>g1"], 1e-9)
        largest = max(get_nbs_score(side, 3.1).max() for side in t.values())
        check_agreement(work, found.clusters[0].size, largest, 0)
    gain = two_thread_gain(ours) if n_subjects == 60 else None
    return Row(work, "tfnbs", target, seconds, peer_seconds, gain)


def study(n_subjects, n_nodes):
    networks = functional_networks(n_subjects, n_nodes, 1)
    groups = np.repeat([0, 1], n_subjects // 2)

    def ours(workers, n_surrogates=SURROGATES):
        options = {"densities": DENSITIES, "measures": ("clustering", "path_length")}
        return graph.group_study(
            networks, groups, n_surrogates=n_surrogates, rng=0, workers=workers, **options
        )

    work = f"Group study, {n_subjects} subjects, N = {n_nodes}, 20 densities, 100 surrogates each"
    ours(1, n_surrogates=1)
    (found, seconds), peer_seconds = timed(lambda: ours(1)), None
    if importlib.util.find_spec("igraph"):
        observed, expected = igraph_curves(networks[0])
        (sample_seconds,) = best_seconds(lambda: igraph_curves(networks[0]), budget=0.0)
        peer_seconds = sample_seconds * n_subjects * SURROGATES / PEER_SURROGATES
        for name, raw, mean in zip(("clustering", "path_length"), observed, expected, strict=True):
            check_agreement(work, found.curves[name][0], raw, 1e-12)
            # Both have their own random surrogates.
            agreement = np.median(found.curves[f"{name}_ratio"][0] / (raw / mean))
            check_agreement(work, agreement, 1.0, 0.02)
    return Row(work, "igraph loop", 20, seconds, peer_seconds, seconds / timed(lambda: ours(2))[1])


def igraph_curves(matrix):
    """One subject's clustering and path length, and their means over surrogates."""
    import igraph

    def measures(each):
        return each.transitivity_avglocal_undirected(mode="zero"), each.average_path_length()

    def surrogate(each):
        copy = each.copy()
        copy.rewire(n=10 * each.ecount())
        return copy

    upper = np.triu_indices(len(matrix), 1)
    ranked = np.column_stack(upper)[np.argsort(-matrix[upper])].tolist()
    graphs = [igraph.Graph(len(matrix), ranked[: int(d * len(ranked) + 0.5)]) for d in DENSITIES]
    null = [[measures(surrogate(each)) for _ in range(PEER_SURROGATES)] for each in graphs]
    return np.transpose([measures(each) for each in graphs]), np.mean(null, axis=1).T
