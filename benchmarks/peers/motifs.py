"""The rows for subgraph counts and direct comparison. Each library gets its own structure."""

import importlib.util
import itertools

import numpy as np
from scipy.optimize import quadratic_assignment
from scipy.spatial.distance import squareform

from benchmarks.peers.measure import Row, best_seconds, check_agreement, two_thread_gain
from benchmarks.suites.motifs import connectomes, small_world_arcs
from netkin import graph
from netkin.graph.counting.subgraphs import motif_classes

igraph = importlib.import_module("igraph") if importlib.util.find_spec("igraph") else None


def rows():
    yield from counts()
    yield from comparisons()


def beside(work, peer, target, ours, theirs, *, threads=False, tolerance=0):
    """`ours` takes the number of workers."""
    gain = two_thread_gain(ours) if threads else None
    if peer.startswith("igraph") and igraph is None:
        return Row(work, peer, target, *best_seconds(lambda: ours(1), budget=0.2), None, gain)
    if tolerance is not None:
        check_agreement(work, ours(1), theirs(), tolerance)
    return Row(work, peer, target, *best_seconds(lambda: ours(1), theirs, budget=0.2), gain)


def both_forms(n, k):
    arcs = small_world_arcs(n, k, 0)
    return graph.Graph(arcs), igraph and igraph.Graph(n, np.transpose(arcs.nonzero()), True)


def counts():
    for n, k, target in ((100, 10, 10), (200, 40, 10), (1000, 36, 10), (10_000, 10, 2)):
        yield count_row(f"Triad census, N = {n:,}, k = {k}", target, n, k, *TRIADS)
    yield count_row("Dyad census, N = 1,000, k = 36", 2, 1000, 36, *DYADS)
    for n, k in ((100, 10), (200, 24), (3000, 10)):
        yield count_row(f"4-node motifs, N = {n:,}, k = {k}", 2, n, k, *TETRADS)
    yield count_row("5-cycles, N = 100, k = 10", 2, 100, 10, *CYCLES)
    yield stack_row()
    yield motif_test_row()


def count_row(work, target, n, k, ours, theirs):
    g, peer = both_forms(n, k)
    return beside(work, "igraph", target, lambda w: ours(g, workers=w), lambda: theirs(peer))


TETRAD_CLASSES = igraph and [
    igraph.Graph.Adjacency(m.tolist()).isoclass() for m in motif_classes(4)
]
TRIADS = graph.triad_census, lambda peer: tuple(peer.triad_census())
DYADS = graph.dyad_census, lambda peer: tuple(peer.dyad_census())
TETRADS = (
    lambda g, workers: graph.motifs(g, size=4, workers=workers),
    lambda peer: np.take(peer.motifs_randesu(4), TETRAD_CLASSES),
)
CYCLES = (
    lambda g, workers: graph.cycles(g, 5, workers=workers),
    lambda peer: len(peer.simple_cycles(min=5, max=5)),
)


def stack_row():
    stack = graph.rewire(small_world_arcs(200, 40, 0), size=300, trials_per_edge=1, rng=0)
    peers = igraph and [igraph.Graph.Adjacency(matrix) for matrix in np.asarray(stack[:5])]

    def ours(workers):
        return graph.triad_census(stack, workers=workers)

    def theirs():
        return [tuple(peer.triad_census()) for peer in peers]

    work = "Triad census, stack, N = 200, k = 40, each graph"
    row = beside(work, "igraph", 10, ours, theirs, threads=True, tolerance=None)
    row.seconds /= len(stack)
    if igraph:
        check_agreement(work, ours(1)[:5], theirs(), 0)
        row.peer_seconds /= len(peers)
    return row


def motif_test_row():
    g, peer = both_forms(100, 10)

    def ours(workers, n_surrogates=2000):
        return graph.motif_test(g, n_surrogates=n_surrogates, rng=0, workers=workers)

    def theirs():
        censuses = []
        for _ in range(200):
            copy = peer.copy()
            copy.rewire(10 * peer.ecount())
            censuses.append(tuple(copy.triad_census()))
        return np.mean(censuses, axis=0)

    work = "Triad test, 200 surrogates, N = 100"
    if igraph:
        found = ours(1)
        check_agreement(work, (theirs() - found.mean) / np.maximum(found.sd, 1), 0, 0.4)
    row = beside(work, "igraph loop", 2, lambda w: ours(w, 200), theirs, tolerance=None)
    row.two_thread_gain = two_thread_gain(ours)
    return row


def comparisons():
    yield from all_pairs(connectomes(1000, 90, 0.15, 0, weighted=True))
    yield against_one(connectomes(1000, 90, 0.15, 0))
    yield exact_row(connectomes(1, 8, 0.5, 0)[0], connectomes(1, 8, 0.5, 1)[0])
    yield search_row(connectomes(1, 90, 0.15, 0)[0], connectomes(1, 90, 0.15, 1)[0])


def all_pairs(stack):
    weighted = graph.Graph(stack)
    binary, vectors = weighted.binary(), np.array([squareform(matrix) for matrix in stack])
    ones = (vectors > 0).astype(np.float32)

    def gram_trick():
        sizes = ones.sum(axis=1)
        return 2 * (sizes[:, None] + sizes - 2 * (ones @ ones.T))

    work = "all pairs of 1,000 graphs, N = 90"
    yield beside(
        f"Hamming distance, {work}",
        "NumPy Gram trick, float32",
        2,
        lambda workers: graph.hamming(binary, workers=workers),
        gram_trick,
        threads=True,
    )
    noisy = vectors + np.random.default_rng(0).random(vectors.shape)
    complete = graph.Graph(np.array([squareform(vector) for vector in noisy]))
    for kind, g, given in (
        ("binary", binary, ones),
        ("weighted", weighted, vectors),
        ("weighted and complete", complete, noisy),
    ):
        yield beside(
            f"Correlation, {kind}, {work}",
            "NumPy `corrcoef`",
            2,
            lambda workers, g=g: graph.correlation(g, workers=workers),
            lambda given=given: np.corrcoef(given),
            tolerance=1e-12,
        )


def against_one(stack):
    g, one = graph.Graph(stack), graph.Graph(stack[0])
    return beside(
        "Hamming distance, 1,000 graphs against one, N = 90",
        "NumPy `!=`",
        2,
        lambda workers: graph.hamming(g, one, workers=workers),
        lambda: np.count_nonzero(stack != stack[0], axis=(1, 2)),
    )


def exact_row(a, b):
    orders = np.array(list(itertools.permutations(range(len(a)))))
    return beside(
        "Structural distance, exact, N = 8",
        "NumPy enumeration",
        2,
        lambda workers: graph.structural_distance(a, b, rng=0, workers=workers).distance,
        lambda: (a != b[orders[:, :, None], orders[:, None, :]]).sum(axis=(1, 2)).min(),
    )


def search_row(a, b):
    def ours(workers):
        return graph.structural_distance(a, b, rng=0, workers=workers).distance

    def theirs():
        options = {"maximize": True, "P0": "randomized", "rng": np.random.default_rng(0)}
        runs = (quadratic_assignment(1.0 * a, 1.0 * b, options=options) for _ in range(20))
        return min((a != b[np.ix_(run.col_ind, run.col_ind)]).sum() for run in runs)

    work, peer = "Structural distance, search, N = 90", "SciPy FAQ, best of 20 starts"
    if ours(1) > theirs():
        raise SystemExit(f"{work}: the peer finds a smaller distance")
    return beside(work, peer, 2, ours, theirs, tolerance=None)
