"""Simulated 0/1 answers, shared by the benchmarks and the tests."""

import numpy as np


def ising_population(p, rng, degree=3):
    """Positive edges, and thresholds that leave each answer about as likely as not."""
    rng = np.random.default_rng(rng)
    weights = np.tril(rng.uniform(0.5, 1.3, (p, p)) * (rng.random((p, p)) < degree / (p - 1)), -1)
    weights += weights.T
    return weights, rng.normal(0, 0.3, p) - weights.sum(axis=1) / 2


def ising_rows(weights, thresholds, n, rng, sweeps=40):
    """Independent rows by Gibbs sampling. `thresholds` can differ by row."""
    rng = np.random.default_rng(rng)
    rows = rng.integers(2, size=(len(weights), n)).astype(float)
    thresholds = np.broadcast_to(thresholds, rows.T.shape).T
    for _ in range(sweeps):
        noise = rng.logistic(size=rows.shape)
        for node in range(len(weights)):
            rows[node] = weights[node] @ rows + thresholds[node] > noise[node]
    return rows.T
