"""Pairs of population networks after Ulitzsch et al.'s two studies, and rows drawn from them."""

import numpy as np
from scipy.special import ndtr, owens_t

from benchmarks.suites.inputs import as_correlation, factor_model

LIKERT_CUTS = np.array([-1.5, -0.7, 0.2, 1.1])


def network_of(cov):
    return np.eye(len(cov)) - as_correlation(np.linalg.inv(cov))


def true_similarity(first, second):
    gap = network_of(first) - network_of(second)
    return 1 / (1 + np.linalg.norm(gap) / np.sqrt(len(gap) / 2))


def change_strongest(factor):
    def change(edges, rng):
        return np.where(abs(edges) == abs(edges).max(), factor, 1.0)

    return change


def change_share(share, factor, others=1.0):
    def change(edges, rng):
        return np.where(rng.permutation(len(edges)) < share * len(edges), factor, others)

    return change


# What each edge of network 1 is multiplied by.
CHANGES = {
    "identical": change_share(0.0, 1.0),
    "dampened": change_share(1.0, 0.8),
    "jittered": change_share(0.5, 1.25, 0.8),
    "strongest halved": change_strongest(0.5),
    "strongest removed": change_strongest(0.0),
    "strongest reversed": change_strongest(-1.0),
    "half halved": change_share(0.5, 0.5),
    "half removed": change_share(0.5, 0.0),
    "half reversed": change_share(0.5, -1.0),
}
SCENARIOS = [*CHANGES, "two factors", "cross-loadings"]


def populations(scenario, p, rng):
    """Two correlation matrices."""
    loadings = np.full(p, 0.7)
    if scenario == "two factors":
        return factor_model(p, loadings), factor_model(p, loadings, factors=2, between=0.5)
    if scenario == "cross-loadings":
        simple = 0.5 * (np.arange(p)[:, None] % 2 == [0, 1])
        crossed = simple + 0.25 * (simple == 0) * (np.arange(p) < 4)[:, None]
        covs = (each @ [[1, 0.3], [0.3, 1]] @ each.T for each in (simple, crossed))
        return tuple(as_correlation(cov + 0.75 * np.eye(p)) for cov in covs)
    pairs = np.array(np.triu_indices(p, 1))
    for _ in range(100_000):
        density = rng.choice([0.3, 0.5, 0.7])
        i, j = pairs[:, rng.permutation(pairs.shape[1]) < density * pairs.shape[1]]
        edges = rng.normal(0, 0.15, len(i))
        weights = np.zeros((2, p, p))
        weights[:, i, j] = weights[:, j, i] = edges, edges * CHANGES[scenario](edges, rng)
        if np.linalg.eigvalsh(weights).max() < 0.95:
            return tuple(as_correlation(np.linalg.inv(np.eye(p) - weights)))
    raise AssertionError("no positive definite pair")


def likert_covariance(corr):
    """The exact covariance of normal variables cut at `LIKERT_CUTS`, by Owen's formula."""
    h, k = LIKERT_CUTS[:, None, None, None], LIKERT_CUTS[:, None, None]
    rho = np.minimum(corr, 1 - 1e-14)
    root = np.sqrt(1 - rho**2)
    both = (ndtr(h) + ndtr(k)) / 2 - 0.5 * (h * k < 0)
    both = both - owens_t(h, (k - rho * h) / (h * root)) - owens_t(k, (h - rho * k) / (k * root))
    return (both - ndtr(h) * ndtr(k)).sum(axis=(0, 1))


def draw_groups(corrs, sizes, rows, rng, stability=0.0):
    """Both groups' rows. With `stability`, the same people's, correlated that much over time."""
    p = len(corrs[0])
    scores = [rng.standard_normal((n, p)) for n in sizes]
    if stability:
        scores[1] = stability * scores[0] + np.sqrt(1 - stability**2) * scores[1]
    groups = [z @ np.linalg.cholesky(corr).T for z, corr in zip(scores, corrs, strict=True)]
    if rows == "Likert":
        return [sum((group > cut) * 1.0 for cut in LIKERT_CUTS) for group in groups]
    if rows == "t5":
        spreads = [np.sqrt(5 / rng.chisquare(5, (n, 1))) for n in sizes]
        return [group * spreads[0 if stability else g] for g, group in enumerate(groups)]
    return groups
