"""The public functions that no other area times: each one's worst ratio, small input or large.

With NETKIN_ALL_CASES set, every case gets a row.
"""

import itertools
import math
import os
import tempfile
from functools import partial

import numpy as np
import pandas as pd
from igraph import Graph
from scipy.optimize import brentq
from scipy.stats import norm

import netkin
from benchmarks.peers.graphs import Case
from benchmarks.peers.measure import timed_row
from benchmarks.peers.networks import numpy_pcor
from benchmarks.suites.inputs import model_graph, random_networks, survey_groups
from netkin import ergm, graph, grid, simulate
from netkin.simulate.calibration import _search

# A case is a name, a peer, both calls, and `timed_row`'s options.
UNCHECKED = {"tolerance": None}


def rows():
    for cases, *sizes in (
        (estimates, (100, 5), (5000, 40)),
        (measures, (60, 4), (2000, 20)),
        (models, (60, 4), (20_000, 20)),
        (chance, (60, 4), (500, 10)),
        (classes, (3,), (4,)),
        (distances, (2, 20), (200, 90)),
        (populations, (1, 10), (1000, 30)),
        (complete_networks, (1, 10), (1000, 30)),
        (samples, (100, 5), (100_000, 15)),
        (ergm_counts, (20, 4), (300, 10)),
        (ergm_comparisons, (3, 20), (10, 150)),
        (grids, (10, 10), (100, 100)),
    ):
        timed = {}
        for size in sizes:
            title = cases.__doc__.format(*size).rstrip(".")
            for name, peer, ours, theirs, options in cases(*size):
                found = timed_row(f"`{name}`: {title}", peer, ours, theirs, budget=0.05, **options)
                timed.setdefault(name, []).append(found)
        for both in timed.values():
            worst = min(both, key=lambda row: row.peer_seconds / row.seconds)
            yield from both if os.environ.get("NETKIN_ALL_CASES") else [worst]


def estimates(n, p):
    """{:,} x {}."""
    (x, y), rng = survey_groups(p, (n, n), 0), np.random.default_rng(0)

    def network(rows):
        return numpy_pcor(np.cov(rows.T)[None])[0]

    def bootstrap():
        draws = [network(x[rng.integers(n, size=n)]) for _ in range(200)]
        return np.quantile(draws, 0.025, axis=0)[np.triu_indices(p, 1)]

    def our_bootstrap():
        found = netkin.bootstrap_edges(x, n_resamples=200, model="pcor", rng=0, workers=1)
        return found.low[np.triu_indices(p, 1)]

    def corrected():
        """What noise adds to the squared distance, by the bootstrap."""
        a, b = network(x), network(y)
        draws = [[network(g[rng.integers(n, size=n)]) for _ in range(100)] for g in (x, y)]
        squared = ((a - b) ** 2).sum() - np.var(draws, axis=1, ddof=1).sum()
        return 1 / (1 + math.sqrt(max(squared, 0) / (p / 2)))

    def our_corrected():
        return netkin.corrected_similarity(x, y, workers=1).estimate

    ours = partial(netkin.estimate, x, model="pcor")
    yield "estimate, pcor", "NumPy", lambda: ours().weights, partial(network, x), {}
    yield "bootstrap_edges, pcor", "NumPy", our_bootstrap, bootstrap, {"tolerance": 1.5 / n**0.5}
    yield "corrected_similarity", "NumPy bootstrap", our_corrected, corrected, {"tolerance": 0.05}


def measures(n, k):
    """Random, N = {:,}, k = {}."""
    case, weighted = Case("random", n, k), Case("random", n, k, True)
    g, peer, weights = case.ours, case.igraph, [1 / each for each in weighted.lengths]
    heavy = Graph(n, weighted.pairs, edge_attrs={"weight": weights})

    def degrees():
        return np.array(peer.degree())

    def unreachable():
        sizes = np.array(peer.connected_components().sizes())
        return 1 - (sizes * (sizes - 1)).sum() / (n * (n - 1))

    def dominance():
        shares = np.array(peer.betweenness()) / math.comb(n - 1, 2)
        return (shares.max() - shares).sum() / (n - 1)

    def normalized():
        drawn = (Graph.Erdos_Renyi(n, m=g.n_edges) for _ in range(20))
        return peer.transitivity_undirected() / np.mean(
            [x.transitivity_undirected() for x in drawn]
        )

    def our_normalized():
        options = {"null": "shuffle", "n_surrogates": 20, "rng": 0, "workers": 1}
        return graph.normalize(g, "transitivity", **options).values["transitivity"]

    for name, options, theirs in (
        ("density", {}, peer.density),
        ("max_degree", {}, peer.maxdegree),
        ("hubs", {}, lambda: np.count_nonzero((found := degrees()) > found.mean())),
        ("degree_distribution", {}, lambda: np.bincount(peer.degree()) / n),
        ("stars", {}, lambda: (found := degrees()) @ (found - 1) // 2),
        ("unreachable_share", {"workers": 1}, unreachable),
        ("central_point_dominance", {"workers": 1}, dominance),
    ):
        yield f"graph.{name}", "igraph", partial(getattr(graph, name), g, **options), theirs, {}
    ours = partial(graph.strengths, weighted.ours)
    yield "graph.strengths", "igraph", ours, partial(heavy.strength, weights="weight"), {}
    yield "graph.normalize", "igraph loop", our_normalized, normalized, {"tolerance": 0.5}


def models(n, k):
    """N = {:,}, k = {}."""
    g, m = model_graph("scale-free", n, k), n * k // 2

    def edges(drawn):
        return (drawn.ecount() if isinstance(drawn, Graph) else drawn.n_edges) / m

    ring = partial(Graph.Watts_Strogatz, 1, n, k // 2)
    for name, arguments, theirs in (
        ("ring_lattice", (n, k), partial(ring, 0)),
        ("erdos_renyi", (n, k), partial(Graph.Erdos_Renyi, n, m=m)),
        ("watts_strogatz", (n, k, 0.1), partial(ring, 0.05)),  # igraph moves both ends.
        ("barabasi_albert", (n, k), partial(Graph.Barabasi, n, k // 2)),
        ("shuffle", (g,), partial(Graph.Erdos_Renyi, n, m=g.n_edges)),
        ("latticize", (g,), partial(ring, 0)),
    ):
        ours = partial(getattr(graph, name), *arguments, rng=np.random.default_rng(0), workers=1)
        yield f"graph.{name}", "igraph", ours, theirs, {"summary": edges, "tolerance": 0.03}


def chance(n, k):
    """Small world, N = {}, k = {}."""
    case, options = Case("small world", n, k), {"rng": 0, "workers": 1}

    def clustering(g):
        return g.transitivity_avglocal_undirected("zero")

    def surrogates():
        copies = [case.igraph.copy() for _ in range(20)]
        for each in copies:
            each.rewire(10 * each.ecount())
        return np.mean([clustering(each) for each in copies])

    def our_surrogates():
        found = graph.surrogate_measures(case.ours, "clustering", n_surrogates=20, **options)
        return found.mean["clustering"]

    def fitted():
        chances = np.linspace(1, 0, 13) ** 2
        means = [
            np.mean([clustering(Graph.Watts_Strogatz(1, n, k // 2, p / 2)) for _ in range(20)])
            for p in chances
        ]
        return np.interp(clustering(case.igraph), means, chances)

    def our_fit():
        return graph.fit_watts_strogatz(case.ours, fit_to="clustering", n_draws=20, **options).p

    def lattice():
        ring = Graph.Watts_Strogatz(1, n, k // 2, 0)
        return ring.average_path_length(), clustering(ring)

    def our_lattice():
        found = graph.model_expressions("ring_lattice", n, k)
        return found.path_length.exact, found.clustering.exact

    roughly = {"tolerance": 0.05}
    yield "graph.surrogate_measures", "igraph loop", our_surrogates, surrogates, roughly
    yield "graph.fit_watts_strogatz", "igraph loop", our_fit, fitted, roughly
    yield "graph.model_expressions", "igraph, on the lattice", our_lattice, lattice, {}


def classes(size):
    """{} nodes."""

    def connected():
        graphs = (Graph.Isoclass(size, k, directed=True) for k in range({3: 16, 4: 218}[size]))
        return np.array([g.get_adjacency().data for g in graphs if g.is_connected("weak")])

    ours = partial(graph.motif_classes, size)
    yield "graph.motif_classes", "igraph", ours, connected, {"summary": np.sum}


def distances(m, n):
    """All pairs of {} graphs, N = {}."""
    weights, upper = random_networks(m, n, 0), np.triu_indices(n, 1)
    binary = weights > 0.05
    packed, packed_binary = graph.Graph(weights), graph.Graph(binary)

    def covariance():
        return np.cov(weights[:, *upper], bias=True)

    def highest(scale):
        ranked = np.sort(weights[:, *upper], axis=1)
        ranked -= ranked.mean(axis=1, keepdims=True)
        ranked /= ranked.std(axis=1, keepdims=True) if scale else 1
        ranked @ ranked[:, ::-1].T  # The lowest.
        return ranked @ ranked.T / ranked.shape[1]

    def costa():
        ties = binary[:, *upper].astype(np.float32)
        both, ones = (ties @ ties.T).astype(float), ties.sum(axis=1, dtype=float)
        neither = ties.shape[1] - ones[:, None] - ones + both
        return np.sqrt(both * neither / (ones * (ties.shape[1] - ones))[:, None])

    def our_highest(function):
        return function(packed, workers=1).high

    yield "graph.covariance", "NumPy", partial(graph.covariance, packed, workers=1), covariance, {}
    ours = partial(graph.costa_similarity, packed_binary, workers=1)
    yield "graph.costa_similarity", "NumPy", ours, costa, {}
    for name, scale in (("covariance_range", False), ("correlation_range", True)):
        ours = partial(our_highest, getattr(graph, name))
        yield f"graph.{name}", "NumPy", ours, partial(highest, scale), {}


def populations(m, p):
    """{:,} of p = {}."""
    rng, identity, upper = np.random.default_rng(0), np.eye(p), np.triu_indices(p, 1)
    networks = simulate.random_networks(p, 0.3, df=100, size=m, rng=0)
    estimated = networks * (np.abs(networks) > 0.05) + 0.0
    loadings = np.tile(simulate.factor_loadings(p), (m, 1, 1))

    def implied():
        cov = np.linalg.inv(identity - networks)
        scale = np.einsum("kii->ki", cov) ** -0.5
        return cov * scale[:, None] * scale[:, :, None]

    def factor_covariance():
        return np.where(identity, 1.0, loadings @ loadings.mT)

    def dampened():
        np.linalg.cholesky(identity - 0.8 * networks)
        return 0.8 * networks

    def recovery():
        a, b = networks[:, *upper], estimated[:, *upper]
        np.linalg.norm(a - b, axis=1)  # For sF.
        x, y = a - a.mean(axis=1, keepdims=True), b - b.mean(axis=1, keepdims=True)
        np.vecdot(x, y) / np.sqrt(np.vecdot(x, x) * np.vecdot(y, y))  # scor.
        present, _, both = (np.count_nonzero(each, axis=1) for each in (a, b, a * b))
        return both / present

    def own_loadings():
        return np.repeat(0.7 * np.eye(2), p // 2, axis=0)

    ours = partial(simulate.factor_loadings, p)
    yield "simulate.factor_loadings", "NumPy", ours, own_loadings, {}
    ours = partial(simulate.implied_correlation, networks, workers=1)
    yield "simulate.implied_correlation", "NumPy", ours, implied, {}
    ours = partial(simulate.factor_covariance, loadings)
    yield "simulate.factor_covariance", "NumPy", ours, factor_covariance, {}
    ours = partial(simulate.factor_network, loadings, workers=1)
    yield "simulate.factor_network", "NumPy", ours, lambda: numpy_pcor(factor_covariance()), {}
    change = partial(simulate.manipulate, networks, "dampen", rng=rng, workers=1)
    yield "simulate.manipulate", "NumPy", lambda: change().second, dampened, {}
    scores = partial(simulate.recovery, networks, estimated, workers=1)
    yield "simulate.recovery", "NumPy", lambda: scores().sensitivity, recovery, {}


def complete_networks(m, p):
    """{:,} of p = {}, complete."""
    rng, identity = np.random.default_rng(0), np.eye(p)

    def wishart(df=50, count=m):
        """Bartlett's decomposition. NumPy has no sampler for graphs that are not complete."""
        roots = np.tril(rng.normal(size=(count, p, p)), -1)
        roots += identity * np.sqrt(rng.chisquare(df - 1 + p - np.arange(p), (count, 1, p)))
        return roots @ roots.mT

    def networks(*law):
        precision = wishart(*law)
        scale = np.einsum("kii->ki", precision) ** -0.5
        return identity - precision * scale[:, None] * scale[:, :, None]

    def dampened():
        second = 0.8 * networks()
        np.linalg.cholesky(identity - second)
        return second

    def edge_sd(stack):
        return np.sqrt(np.vdot(stack, stack) / (len(stack) * p * (p - 1)))

    def calibrated():
        count = 200_000 // math.comb(p, 2)  # As many edges as netkin draws.
        return brentq(lambda df: edge_sd(networks(df, count)) - 0.1, 3, 300, rtol=0.006)

    def our_calibrated():
        _search.cache_clear()
        return simulate.calibrate_df(p, 1.0, edge_sd=0.1)

    options, alike = {"size": m, "rng": rng, "workers": 1}, {"summary": edge_sd, "tolerance": 0.08}
    ours = partial(simulate.g_wishart, 1 - identity, 50, **options)
    diagonal = {"summary": lambda draws: np.einsum("kii", draws).mean() / p, "tolerance": 20}
    yield "simulate.g_wishart", "NumPy", ours, wishart, diagonal
    ours = partial(simulate.random_networks, p, 1.0, df=50, **options)
    yield "simulate.random_networks", "NumPy", ours, networks, alike
    pairs = partial(simulate.random_pairs, p, 1.0, "dampen", df=50, **options)
    yield "simulate.random_pairs", "NumPy", lambda: pairs().second, dampened, alike
    yield "simulate.calibrate_df", "SciPy `brentq`", our_calibrated, calibrated, {"tolerance": 5}


def samples(n, p):
    """{:,} x {}."""
    rng, network = np.random.default_rng(0), simulate.random_networks(p, 0.3, df=60, rng=0)
    cuts, thresholds = norm.ppf([0.2, 0.4, 0.6, 0.8]), np.full(p, -0.2)

    def likert():
        cov = np.linalg.inv(np.eye(p) - network)
        root = np.linalg.cholesky(cov).T / np.sqrt(np.diag(cov))
        return 1 + np.digitize(rng.standard_normal((n, p)) @ root, cuts)

    def ising():
        states = (np.arange(2**p)[:, None] >> np.arange(p) & 1).astype(float)
        chances = np.exp(states @ thresholds + np.vecdot(states @ network, states) / 2)
        return states[rng.choice(2**p, n, p=chances / chances.sum())]

    means = {"summary": np.mean, "tolerance": 6 / n**0.5}
    for name, cut, theirs in (("likert", cuts, likert), ("ising", thresholds, ising)):
        draw = getattr(simulate, f"{name}_samples")
        ours = partial(draw, network, n, thresholds=cut, rng=rng, workers=1)
        yield f"simulate.{name}_samples", "NumPy", ours, theirs, means


def ergm_counts(n, k):
    """N = {}, k = {}."""
    case, terms = Case("small world", n, k), ["edges", "kstar(2)", "triangles"]
    fit = ergm.fit(case.ours, terms, method="mple")

    def statistics():
        degrees = np.array(case.igraph.degree())
        stars = degrees @ (degrees - 1) / 2
        return [case.igraph.ecount(), stars, case.igraph.transitivity_undirected() * stars / 3]

    def probabilities():
        ties, degrees = case.array, case.array.sum(axis=1)
        changes = 1, degrees[:, None] + degrees - 2 * ties, ties @ ties
        logits = sum(coef * change for coef, change in zip(fit.coef, changes, strict=True))
        return (1 - np.eye(n)) / (1 + np.exp(-logits))

    def profiles():
        """Of a model of edges alone, which igraph can draw."""
        drawn = (Graph.Erdos_Renyi(n, case.igraph.density()) for _ in range(100))
        return [
            (g.degree(), g.path_length_hist(), g.motifs_randesu(), g.list_triangles())
            for g in drawn
        ]

    ours = partial(ergm.statistics, case.ours, terms)
    yield "ergm.statistics", "igraph", ours, statistics, {"tolerance": 1e-6}
    ours = partial(ergm.tie_probabilities, fit)
    yield "ergm.tie_probabilities", "NumPy", ours, probabilities, {}
    ours = partial(ergm.goodness_of_fit, ergm.fit(case.ours, "edges"), rng=0, workers=1)
    yield "ergm.goodness_of_fit, edges", "igraph loop", ours, profiles, UNCHECKED


def ergm_comparisons(m, n):
    """{} fits, N = {}."""
    stack = graph.watts_strogatz(n, 6, 0.3, m, rng=0)
    fits = [ergm.fit(each, "edges + triangles", method="mple") for each in stack]
    matrices, upper = np.asarray(stack, float), np.triu_indices(n, 1)

    def distances():
        coefs, out = np.array([fit.coef for fit in fits]), np.empty((m, m))
        for k, ties in enumerate(matrices):
            chances = 1 / (1 + np.exp(-coefs[:, :1] - coefs[:, 1:] * (ties @ ties)[upper]))
            out[k] = np.sqrt(((chances - chances[k]) ** 2).mean(axis=1))
        return out

    def akaike_weights():
        aic = np.array([fit.aic for fit in rivals])
        support = np.exp((aic.min() - aic) / 2)
        return support / support.sum()

    compare = partial(ergm.compare_networks, fits, standardize=False, match_density=False)
    yield "ergm.compare_networks", "NumPy", lambda: compare().distance, distances, {}
    rivals = [ergm.fit(stack[0], f"edges + gwesp({k / m})", method="mple") for k in range(m)]
    ours = partial(ergm.compare_models, rivals)
    yield "ergm.compare_models", "NumPy", lambda: ours().weights, akaike_weights, {}


def grids(n_cells, replications):
    """{} cells x {} replications of one draw."""

    def trial(level, rng):
        return {"x": rng.random()}

    def loop():
        cases = itertools.product(range(n_cells), range(replications))
        return pd.DataFrame(
            {"level": level, "replication": k, **trial(level, np.random.default_rng([level, k]))}
            for level, k in cases
        )

    run = partial(grid.run, trial, {"level": range(n_cells)}, replications, workers=1)
    shape = {"summary": np.shape}
    yield "grid.run", "a Python loop", lambda: run().to_frame(), loop, shape
    with tempfile.TemporaryDirectory() as folder:
        run(folder=f"{folder}/grid").to_frame().to_parquet(f"{folder}/rows.parquet")
        theirs = partial(pd.read_parquet, f"{folder}/rows.parquet")
        yield "grid.load", "pandas", lambda: grid.load(f"{folder}/grid").to_frame(), theirs, shape
