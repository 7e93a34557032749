"""Simulated inputs, shared by the benchmarks and the tests."""

import numpy as np


def random_networks(m, p, rng, directed=False):
    entries = np.random.default_rng(rng).normal(scale=0.1, size=(m, p, p))
    if directed:
        return entries
    lower = np.tril(entries, -1)
    return lower + lower.transpose(0, 2, 1)


def as_correlation(cov):
    scale = np.sqrt(np.einsum("...ii->...i", cov))
    return cov / scale[..., None] / scale[..., None, :]


def factor_model(p, loading, factors=1, between=0.3):
    """Items that load on one of several correlated factors."""
    factor = np.arange(p) % factors
    corr = np.where(factor[:, None] == factor, 1.0, between) * np.outer(loading, loading)
    np.fill_diagonal(corr, 1.0)
    return corr


def random_graph_model(p, density, rng):
    """A network of mostly positive edges of mixed size, scaled to be positive definite."""
    size = rng.uniform(0.1, 0.4, (p, p)) * rng.choice([1, -1], (p, p), p=[0.8, 0.2])
    weights = np.tril(size * (rng.random((p, p)) < density), -1)
    weights += weights.T
    weights /= max(1.0, np.linalg.eigvalsh(weights)[-1] / 0.85)
    return as_correlation(np.linalg.inv(np.eye(p) - weights))


def ring_model(p, weight):
    ring = np.roll(np.eye(p), 1, axis=1)
    return np.linalg.inv(np.eye(p) - weight * (ring + ring.T))


def population(kind, p, rng):
    if kind == "sparse":
        return random_graph_model(p, min(1.0, 3 / p), rng)
    if kind == "dense":
        return random_graph_model(p, 0.7, rng)
    if kind == "one factor":
        return factor_model(p, rng.uniform(0.7, 0.9, p))
    if kind == "survey":
        return factor_model(p, rng.uniform(0.45, 0.75, p), factors=max(1, p // 5))
    if kind == "chain":
        return 0.9 ** np.abs(np.subtract.outer(range(p), range(p)))
    raise ValueError(kind)


def normal_rows(cov, n, rng):
    return rng.standard_normal((n, len(cov))) @ np.linalg.cholesky(cov).T


def likert_rows(cov, n, rng):
    return 1.0 + np.digitize(normal_rows(cov, n, rng), [-1.3, -0.6, 0.0, 0.6, 1.3])


def sample_correlations(kind, m, p, n, rng):
    """Correlation matrices of `m` samples, each from a population of its own."""
    rng = np.random.default_rng(rng)
    return np.array(
        [np.corrcoef(normal_rows(population(kind, p, rng), n, rng).T) for _ in range(m)]
    )


def survey_groups(p, sizes, rng):
    """Six-point answers of groups that share one network."""
    rng = np.random.default_rng(rng)
    cov = population("survey", p, rng)
    return [likert_rows(cov, n, rng) for n in sizes]


def model_graph(shape, n, k, weighted=False):
    """One graph, with its nodes in random order so that no layout helps."""
    from netkin import graph

    rng = np.random.default_rng(0)
    model = {
        "small world": lambda: graph.watts_strogatz(n, k, 0.1, rng=rng),
        "random": lambda: graph.erdos_renyi(n, k, rng=rng),
        "directed": lambda: graph.erdos_renyi(n, k, directed=True, rng=rng),
        "lattice": lambda: graph.ring_lattice(n, k),
        "scale-free": lambda: graph.barabasi_albert(n, k, rng=rng),
    }[shape]()
    offsets, sources, targets, weights = model.edge_list()
    order = rng.permutation(n).astype(np.uint32)
    weights = rng.uniform(0.1, 1, len(sources)) if weighted else weights
    edges = offsets, order[sources], order[targets], weights
    return graph.Graph.from_edges(n, edges, model.directed, ())
