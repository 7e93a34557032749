"""Pairs of populations after Ulitzsch et al.'s two studies, and rows drawn from them."""

from typing import Any

import numpy as np
from scipy.special import ndtr, owens_t

from netkin import simulate

ROWS = ("normal", "t5", "Likert")
LIKERT_CUTS = np.array([-1.5, -0.7, 0.2, 1.1])
_DENSITIES = (0.1, 0.3, 0.5, 0.7, 0.9)
_CHANGES: dict[str, tuple[str, str | float | None]] = {
    "identical": ("none", None),
    "dampened": ("dampen", None),
    "jittered": ("jitter", None),
    "strongest halved": ("halve", "strongest"),
    "strongest removed": ("remove", "strongest"),
    "strongest flipped": ("flip", "strongest"),
    "half halved": ("halve", 0.5),
    "half removed": ("remove", 0.5),
    "half flipped": ("flip", 0.5),
}
SCENARIOS = (*_CHANGES, "two factors", "cross-loadings")


def correlation_pairs(scenario: str, p: int, size: int, rng: Any) -> Any:
    """The populations' correlation matrices, `(size, 2, p, p)`."""
    if scenario in _CHANGES:
        change, edges = _CHANGES[scenario]
        density = rng.choice(_DENSITIES)
        pairs = simulate.random_pairs(
            p, density, change, edges=edges, strongest_edge=0.4, size=size, rng=rng, workers=1
        )
        networks = np.stack([pairs.first, pairs.second], axis=1)
    elif scenario == "two factors":
        networks = simulate.factor_network(simulate.factor_loadings(p), correlation=[1, 0.5])
    else:
        loadings = [
            simulate.factor_loadings(p, loading=0.5, n_cross=4, cross_loading=cross)
            for cross in (0.0, 0.25)
        ]
        networks = simulate.factor_network(loadings, correlation=0.3, error_variances=0.75)
    return np.broadcast_to(simulate.implied_correlation(networks, workers=1), (size, 2, p, p))


def likert_covariance(corr: Any) -> Any:
    """The exact covariances of normal variables cut at `LIKERT_CUTS`, by Owen's formula."""
    h, k = LIKERT_CUTS[:, None], LIKERT_CUTS
    rho = np.minimum(corr, 1 - 1e-14)[..., None, None]
    # The formula's terms come in pairs that swap h and k, and all pairs of cuts are summed.
    both_below = ndtr(h) - 0.5 * (h * k < 0)
    both_below = both_below - 2 * owens_t(h, (k - rho * h) / (h * np.sqrt(1 - rho**2)))
    return (both_below - ndtr(h) * ndtr(k)).sum(axis=(-2, -1))


def draw_groups(
    corrs: Any, sizes: tuple[int, int], rows: str, rng: Any, stability: float = 0.0
) -> list[Any]:
    """Both groups' rows. With `stability`, the same people's, correlated that much over time."""
    scores = [rng.standard_normal((n, corrs.shape[-1])) for n in sizes]
    if stability:
        scores[1] = stability * scores[0] + np.sqrt(1 - stability**2) * scores[1]
    groups = [z @ root.T for z, root in zip(scores, np.linalg.cholesky(corrs), strict=True)]
    if rows == "Likert":
        return [sum((group > cut).view(np.uint8) for cut in LIKERT_CUTS) for group in groups]
    if rows == "t5":
        spreads = [np.sqrt(5 / rng.chisquare(5, (n, 1))) for n in sizes]
        return [groups[0] * spreads[0], groups[1] * spreads[0 if stability else 1]]
    return groups
