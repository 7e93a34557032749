"""Graph measures and surrogates, beside the fastest of igraph, NetworKit, rustworkx and bctpy."""

import importlib
import importlib.util
import time
from functools import cached_property, partial

import numpy as np

from benchmarks.peers.measure import Row, best_seconds, check_agreement, two_thread_gain
from benchmarks.suites.inputs import model_graph
from netkin import graph

USUAL = [("small world", 100, 10), ("small world", 200, 40), ("small world", 1000, 36)]
LARGE = ("small world", 10_000, 10)
AWKWARD = [("lattice", 1500, 10), ("lattice", 1500, 2), ("scale-free", 1500, 4)]
SURROGATES = 1000
# The peers rewire with a generator that is seeded already, so netkin does too.
RUNNING = np.random.default_rng(0)
TIMED_ONCE = 1.0  # A peer that takes more seconds than this.


def library(name):
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


igraph, networkit, rustworkx, bct, netneurotools = map(
    library, ["igraph", "networkit", "rustworkx", "bct", "netneurotools"]
)
if networkit:
    networkit.setNumberOfThreads(1)


class Case:
    """One graph in each library's own structure. The peers' weights are lengths."""

    def __init__(self, shape, n, k, weighted=False, make=model_graph):
        self.title = f"{shape}, N = {n:,}, k = {k}"
        self.n, self.ours = n, make(shape, n, k, weighted)
        _, sources, targets, weights = self.ours.edge_list()
        self.pairs = np.column_stack([sources, targets]).tolist()
        self.lengths = (1 / weights).tolist() if weighted else None

    @cached_property
    def array(self):
        return np.asarray(self.ours)

    @cached_property
    def igraph(self):
        return igraph.Graph(self.n, self.pairs)

    @cached_property
    def networkit(self):
        peer = networkit.Graph(self.n, weighted=bool(self.lengths))
        for k, pair in enumerate(self.pairs):
            peer.addEdge(*pair, self.lengths[k] if self.lengths else 1.0)
        return peer

    @cached_property
    def rustworkx(self):
        peer = rustworkx.PyGraph()
        peer.add_nodes_from(range(self.n))
        lengths = self.lengths or [1.0] * len(self.pairs)
        peer.add_edges_from([(*pair, each) for pair, each in zip(self.pairs, lengths, strict=True)])
        return peer


def with_strong_chain(shape, n, k, weighted):
    """The worst case for sweeps: shortest paths follow one chain through all nodes."""
    weights = 1e-4 * np.asarray(model_graph("random", n, k, weighted))
    chain = np.random.default_rng(0).permutation(n)
    weights[chain[:-1], chain[1:]] = weights[chain[1:], chain[:-1]] = 1.0
    return graph.Graph(weights)


def row(work, target, ours, peers, tolerance=1e-9, threads=False, per=1):
    """Time the fastest installed peer. `ours` takes `workers` and does `per` times the work."""
    installed, expected = {}, ours(workers=1)
    for name, call in peers.items():
        if library(name.split()[0].lower().replace("bctpy", "bct")):
            start = time.perf_counter()
            found = call()
            installed[name] = time.perf_counter() - start
            if tolerance:
                check_agreement(f"{work}, {name}", expected, found, tolerance * np.max(expected))
    gain = two_thread_gain(lambda workers: ours(workers=workers)) if threads else None
    if not installed:
        return Row(work, ", ".join(peers), target, best_seconds(ours)[0] / per, None, gain)
    fastest = min(installed, key=installed.get)
    if installed[fastest] > TIMED_ONCE:
        seconds = best_seconds(partial(ours, workers=1), budget=0.3)[0]
        return Row(work, fastest, target, seconds / per, installed[fastest], gain)
    # A first call can be slow, so every peer within reach of the best is timed properly.
    close = [name for name in installed if installed[name] < 2 * installed[fastest] + 0.02]
    seconds, *theirs = best_seconds(partial(ours, workers=1), *map(peers.get, close), budget=0.3)
    return Row(work, close[np.argmin(theirs)], target, seconds / per, min(theirs), gain)


def mean_distance(distances):
    return np.sum(distances) / (len(distances) * (len(distances) - 1))


def path_peers(case):
    peers = {"igraph": lambda: case.igraph.average_path_length(weights=case.lengths)}
    if case.lengths:
        peers["NetworKit"] = lambda: mean_distance(
            networkit.distance.APSP(case.networkit).run().getDistances(asarray=True)
        )
    if case.lengths and case.n <= 1000:
        peers["rustworkx"] = lambda: mean_distance(
            rustworkx.floyd_warshall_numpy(case.rustworkx, float, parallel_threshold=10**9)
        )
    return peers


def path_rows():
    targets = [20, 50, 50, 50, 2, 2, 50]
    for size, target in zip([*USUAL, LARGE, *AWKWARD], targets, strict=True):
        case = Case(*size)
        ours = partial(graph.path_length, case.ours)
        yield row(
            f"Path length: {case.title}", target, ours, path_peers(case), threads=size == LARGE
        )
    chain = Case("strong chain in a weak graph", 500, 10, True, with_strong_chain)
    for case in [*(Case(*size, weighted=True) for size in USUAL + AWKWARD), chain]:
        ours = partial(graph.path_length, case.ours)
        yield row(f"Weighted path length: {case.title}", 3, ours, path_peers(case))


def clustering_peers(case):
    coefficients = networkit and networkit.centrality.LocalClusteringCoefficient
    return {
        "igraph": lambda: case.igraph.transitivity_avglocal_undirected("zero"),
        "NetworKit": lambda: np.mean(coefficients(case.networkit, True).run().scores()),
    }


def clustering_rows():
    sizes = [*USUAL, LARGE, ("lattice", 10_000, 10), ("scale-free", 10_000, 10)]
    for size, target in zip(sizes, [3, 8, 8, 2, 2, 2], strict=True):
        case = Case(*size)
        ours = partial(graph.clustering, case.ours)
        yield row(f"Clustering: {case.title}", target, ours, clustering_peers(case))
    for size in USUAL[:2]:
        yield from weighted_clustering_rows(Case(*size, weighted=True))


def weighted_clustering_rows(case):
    ours, scaled = partial(graph.clustering, case.ours), case.array / case.array.max()
    peers = {"bctpy": lambda: bct.clustering_coef_wu(scaled).mean()}
    yield row(f"Onnela's clustering: {case.title}", 2, ours, peers)
    weights = [1 / length for length in case.lengths]
    peers = {
        "igraph": lambda: np.mean(case.igraph.transitivity_local_undirected(None, "zero", weights))
    }
    yield row(f"Barrat's clustering: {case.title}", 2, partial(ours, method="barrat"), peers)


def betweenness_row(case):
    peers = {"igraph": lambda: case.igraph.betweenness(weights=case.lengths)}
    if not case.lengths:
        peers["rustworkx"] = lambda: list(
            rustworkx.betweenness_centrality(
                case.rustworkx, False, parallel_threshold=10**9
            ).values()
        )
    if not case.lengths and case.n <= 200:
        peers["bctpy"] = lambda: bct.betweenness_bin(case.array) / 2
    work = f"{'Weighted b' if case.lengths else 'B'}etweenness: {case.title}"
    return row(work, 2, partial(graph.betweenness, case.ours), peers, threads=case.n == 1000)


def other_rows(case):
    def by_lapack():
        eigenvalues = np.linalg.eigvalsh(np.diag(case.array.sum(axis=1)) - case.array)
        return eigenvalues[1] / eigenvalues[-1]

    ours = partial(graph.synchronizability, case.ours)
    yield row(f"Synchronizability: {case.title}", 2, ours, {"NumPy `eigvalsh`": by_lapack})
    peers = {"igraph": lambda: len(case.igraph.connected_components())}
    yield row(
        f"Components: {case.title}", 2, lambda workers: graph.components(case.ours).count, peers
    )


def array_rows(case):
    def converted():
        return igraph.Graph(case.n, np.argwhere(np.triu(case.array)).tolist())

    for work, ours, theirs in (
        ("Path length", graph.path_length, lambda: converted().average_path_length()),
        (
            "Clustering",
            graph.clustering,
            lambda: converted().transitivity_avglocal_undirected("zero"),
        ),
    ):
        work = f"{work} from a NumPy array: {case.title}"
        yield row(work, None, partial(ours, case.array), {"igraph": theirs})


def rewiring_row(case, size, target):
    def by_networkit():
        switching = networkit.randomization.EdgeSwitching(case.networkit, 10.0, False)
        switching.run()
        return switching.getGraph()

    ours = partial(graph.rewire, case.ours, size, rng=RUNNING)
    work = f"Rewiring, {f'each of {size}' if size else 'one surrogate'}: {case.title}"
    return row(work, target, ours, {"NetworKit": by_networkit}, None, bool(size), size or 1)


def successful_swap_row():
    case, peer_seconds = Case("small world", 90, 10), None
    ours = partial(graph.rewire, case.ours, rng=RUNNING, workers=1)
    if netneurotools:
        theirs = partial(library("netneurotools.networks").randmio_und, case.array, 10)
        seconds, peer_seconds = best_seconds(ours, theirs, budget=0.3)
        peer_seconds /= theirs()[1]
    else:
        seconds = best_seconds(ours, budget=0.3)[0]
    seconds /= ours().successes
    return Row(
        f"1,000 successful swaps: {case.title}",
        "netneurotools",
        5,
        1000 * seconds,
        peer_seconds and 1000 * peer_seconds,
    )


def small_world_row():
    case = Case(*USUAL[0])

    def both(peer):
        return np.array([peer.transitivity_avglocal_undirected("zero"), peer.average_path_length()])

    def by_igraph():
        total = 0
        for _ in range(SURROGATES):
            surrogate = case.igraph.copy()
            surrogate.rewire(10 * surrogate.ecount())
            total += both(surrogate)
        c_ratio, length_ratio = both(case.igraph) / (total / SURROGATES)
        return c_ratio / length_ratio

    def ours(workers):
        return graph.small_world(case.ours, n_surrogates=SURROGATES, rng=0, workers=workers).index

    work = f"Small-world index, {SURROGATES:,} surrogates: {case.title}"
    return row(work, 20, ours, {"igraph loop": by_igraph}, tolerance=0.02, threads=True)


def rows():
    yield from path_rows()
    yield from clustering_rows()
    for size in [USUAL[0], USUAL[2], *AWKWARD, ("random", 1000, 2.4)]:
        yield betweenness_row(Case(*size))
    for size in [USUAL[0], USUAL[2]]:
        yield betweenness_row(Case(*size, weighted=True))
        yield from other_rows(Case(*size))
        yield from array_rows(Case(*size))
    yield rewiring_row(Case(*USUAL[0]), 1000, 15)
    for size, target in zip([*USUAL, LARGE], [15, 15, 15, 5], strict=True):
        yield rewiring_row(Case(*size), None, target)
    yield successful_swap_row()
    yield small_world_row()
