"""The log-likelihood, by path sampling from a model whose normalising constant is known."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from netkin.ergm.chains import N_CHAINS, Chains
from netkin.ergm.draws import effective_sizes
from netkin.ergm.model import Model
from netkin.ergm.terms import Term
from netkin.kernels._types import Floats

_FIRST_STAGES, _MOST_STAGES = 16, 128
_FEWEST_DRAWS = 16
_SETTLING_DRAWS = 16


@dataclass(frozen=True)
class Normalizer:
    """The log of the sum of `exp(coef @ statistics)` over all graphs."""

    value: float
    error: float
    travelled: float  # How far the path changed the log-likelihood.


def log_graph_count(model: Model, n_edges: int | None) -> float:
    """The log of the number of graphs: all of them, or those with `n_edges`."""
    if n_edges is None:
        return model.n_pairs * math.log(2)
    return log_choose(model.n_pairs, n_edges)


def log_choose(n: int, k: int) -> float:
    """The log of a binomial coefficient."""
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def normalizers(
    model: Model, chains: Chains, coef: Floats, n_draws: int, spend: Callable[[int], None]
) -> Iterator[Normalizer]:
    """Ever more precise estimates, starting from `n_draws` draws a chain.

    The path is a straight line to `coef` from independent dyads with the census that the chains
    have now. Half of the chains walk it each way, so that their lags cancel, and so that
    hysteresis shows in the error.
    """
    census = np.mean([state.census for state in chains.states], axis=0) + 0.5
    mutual, asymmetric = np.log(census[:2] / census[2] / (1, 2))
    worth = np.array([0, asymmetric, asymmetric, mutual])
    base = _independent_normalizer(model, chains, asymmetric, mutual)
    joint = Model([*model.terms, Term("base", dyads=worth)], model.n, model.directed)
    origin = np.append(np.zeros_like(coef), 1)
    direction = np.append(coef, -1)
    observed = float(chains.start.measure(joint) @ direction)
    half, n_stages = N_CHAINS // 2, _FIRST_STAGES
    while True:
        length = max(_FEWEST_DRAWS, n_draws // n_stages)
        burn_in, settling = length // 4 * chains.interval, _SETTLING_DRAWS + length
        spend(N_CHAINS * (n_stages * burn_in + (n_stages * length + settling) * chains.interval))
        nodes, weights = np.polynomial.legendre.leggauss(n_stages)
        times, weights = (nodes + 1) / 2, weights / 2
        path = origin + times[:, None] * direction
        paths = np.stack([path] * half + [path[::-1]] * half)
        chains.restart()
        chains.run(joint, paths[:, :1], 1, (settling - 1) * chains.interval)
        slopes = chains.run(joint, paths, length, burn_in) @ direction
        slopes[half:] = slopes[half:, ::-1]
        integrals = slopes.mean(axis=2) @ weights
        variances = slopes.var(axis=(0, 2))
        noise = variances / effective_sizes(slopes.swapaxes(1, 2))
        lag = (integrals[half:].mean() - integrals[:half].mean()) / 2
        missed = _missed_jumps(times, slopes.mean(axis=(0, 2)), variances, noise)
        chance = float(weights**2 @ noise)
        error = math.sqrt(max(chance, lag**2) + missed**2)
        yield Normalizer(base + float(integrals.mean()), error, abs(observed - integrals.mean()))
        n_draws, n_stages = 2 * n_stages * length, min(2 * n_stages, _MOST_STAGES)


def _missed_jumps(times: Floats, means: Floats, variances: Floats, noise: Floats) -> float:
    """The area in doubt where the mean rises by more than its slope, the variance, allows."""
    widths = np.diff(times)
    allowed = widths * np.maximum(variances[1:], variances[:-1])
    excess = np.diff(means) - allowed - 3 * np.sqrt(noise[1:] + noise[:-1])
    return float(widths @ np.maximum(excess, 0)) / 2


def _independent_normalizer(
    model: Model, chains: Chains, asymmetric: float, mutual: float
) -> float:
    """The log normalising constant when only the two kinds of tied dyad have coefficients."""
    if not chains.fixed_edges:
        weight = math.exp(mutual) + 2 * math.exp(asymmetric) * model.directed
        return model.n_dyads * math.log1p(weight)
    n_mutual, n_asymmetric, _ = map(int, chains.start.census)
    if not model.directed:
        return log_choose(model.n_dyads, n_mutual) + mutual * n_mutual
    n_arcs = 2 * n_mutual + n_asymmetric
    mutuals = np.arange(max(0, n_arcs - model.n_dyads), n_arcs // 2 + 1)
    singles = n_arcs - 2 * mutuals
    kinds = np.array([mutuals, singles, model.n_dyads - mutuals - singles])
    ways = gammaln(model.n_dyads + 1) - gammaln(kinds + 1).sum(axis=0) + singles * math.log(2)
    return float(np.logaddexp.reduce(ways + mutual * mutuals + asymmetric * singles))
