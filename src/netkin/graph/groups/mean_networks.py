"""A permutation test on the similarity sF between two groups' mean networks."""

import numpy as np

from netkin._core.parallel import run_chunks
from netkin._core.pvalues import PermutationTest, resampled_pvalues
from netkin.graph.groups.cohort import Cohort
from netkin.graph.groups.linear_model import ROUNDING, LinearModel
from netkin.kernels._random import Key
from netkin.kernels._types import Flags, Floats

_SCATTER_ROUNDS = 8


def similarity_test(
    cohort: Cohort, model: LinearModel, key: Key, n_resamples: int
) -> PermutationTest:
    """Place sF of the adjusted mean networks among its values under permutation.

    A squared distance sums the noise of thousands of edges, so it lies very close to that
    noise's expected size. Covariates, or a smaller group that scatters more, change that size
    from one permutation to the next by enough to decide the test. Each permuted distance is
    therefore rescaled to the noise of the observed one. For equally large or paired groups
    without covariates, that changes nothing.
    """
    residuals = model.outcome_residuals(cohort.weights)
    products = residuals @ residuals.T  # With these, a permutation's cost is free of the edges.
    scatter = _scatter(np.diag(products), model.nuisance)

    def signal_to_noise(contrasts: Floats) -> Floats:
        contrasts = model.residuals(contrasts.T).T
        signal = np.einsum("ij,ij->i", contrasts @ products, contrasts).clip(0.0)
        noise = contrasts**2 @ scatter
        ratios = np.zeros(len(noise))
        np.divide(signal, noise, out=ratios, where=noise > ROUNDING * scatter.mean())
        return ratios

    null = np.empty(n_resamples)

    def task(start: int, stop: int, flag: Flags) -> None:
        null[start:stop] = signal_to_noise(model.table[model.draw(key, start, stop), 0])

    seconds = 2e-8 * model.n + 5e-11 * model.n**2
    run_chunks(task, n_resamples, seconds_each=seconds, multiple=64, workers=1)  # BLAS has threads.
    observed = signal_to_noise(model.contrast[None])[0]
    pvalue = float(resampled_pvalues(observed, null, "greater", ROUNDING))

    entries_a_pair = 1 if cohort.graph.directed else 2
    observed_noise = model.contrast**2 @ scatter / model.contrast_length**2
    to_squared_distance = observed_noise * entries_a_pair / (cohort.graph.n_nodes / 2)
    similarities = 1.0 / (1.0 + np.sqrt(np.append(null, observed) * to_squared_distance))
    return PermutationTest(float(similarities[-1]), pvalue, similarities[:-1], "less")


def _scatter(squares: Floats, nuisance: Floats) -> Floats:
    """Each subject's own variance, summed over edges, from its residuals' sum of squares.

    A residual holds a little of everyone's noise. The variances are scaled until they predict
    the sums of squares, which keeps them positive; the first rounds do nearly all of it.
    """
    leverage = (nuisance**2).sum(axis=1)
    scatter = squares
    for _ in range(_SCATTER_ROUNDS):
        shared = np.einsum("ij,ij->i", nuisance @ ((nuisance.T * scatter) @ nuisance), nuisance)
        predicted = scatter * (1.0 - 2.0 * leverage) + shared
        usable = predicted > ROUNDING * squares.mean()
        scatter = scatter * np.divide(squares, predicted, out=np.zeros(len(squares)), where=usable)
    return scatter
