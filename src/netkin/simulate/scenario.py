"""The two populations of a power analysis, from networks or from pilot data."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netkin._core.options import as_number
from netkin._core.stacks import Stack, aligned
from netkin.kernels._types import Floats
from netkin.networks.correcting.corrected import CorrectedSimilarity, corrected_similarity
from netkin.networks.estimating.estimation import estimate
from netkin.networks.estimating.estimator import Estimator
from netkin.networks.pairs import distance
from netkin.simulate.gaussian import likert_samples, normal_samples
from netkin.simulate.inputs import as_weights, in_node_order, not_a_population, undirected
from netkin.simulate.ising import ising_samples, ising_thresholds


@dataclass(frozen=True)
class Scenario:
    """Two networks `(2, p, p)`, and the kind of answers that their samples have."""

    networks: Floats
    answers: str  # "normal", "Likert" or "0/1"
    levels: int | None
    thresholds: Any
    pilot: CorrectedSimilarity | None

    def sample(self, group: int, n: int, rng: np.random.Generator) -> Any:
        """One group's rows."""
        network = self.networks[group]
        if self.answers == "normal":
            return normal_samples(network, n, rng=rng, workers=1)
        if self.answers == "0/1":
            return ising_samples(network, n, thresholds=self.thresholds[group], rng=rng, workers=1)
        return likert_samples(
            network, n, levels=self.levels, thresholds=self.thresholds, rng=rng, workers=1
        )


def checked_scenario(
    a: Any,
    b: Any,
    names: tuple[str, str],
    estimator: Estimator,
    similarity: float | None,
    levels: int | None,
    thresholds: Any,
) -> Scenario:
    """Check `power`'s arguments on the populations."""
    is_pilot = _is_table(a)
    if is_pilot != _is_table(b):
        raise ValueError(
            f"{names[0]} and {names[1]} must both be square networks, or both be pilot data."
        )
    answers = _answers(estimator, is_pilot, levels, thresholds)
    pilot = None
    if is_pilot:
        options: dict[str, Any] = {
            "correlation": estimator.correlation,
            "missing": estimator.missing,
        }
        try:
            pilot = corrected_similarity(a, b, **options)
        except ValueError as error:
            raise ValueError(
                f"In the pilot, x is {names[0]} and y is {names[1]}. {error}"
            ) from None
        a, b = (estimate(rows, model="pcor", **options) for rows in (a, b))
        similarity = pilot.estimate if similarity is None else similarity
    first = as_weights(a, names[0])
    stacks = first, aligned(as_weights(b, names[1]), first)
    networks = np.array([_one_network(stack, answers) for stack in stacks])
    if similarity is not None:
        networks = _at_similarity(networks, as_number("similarity", similarity, 1e-3, 1.0), answers)
    if answers == "0/1":
        both = replace(first, array=np.array([stack.array for stack in stacks]))
        thresholds = ising_thresholds([a, b], both, thresholds)
    elif "ising" in (getattr(a, "model", None), getattr(b, "model", None)):
        raise ValueError("The networks are Ising networks, so they need model='ising'.")
    else:
        thresholds = in_node_order(thresholds, first)
    return Scenario(networks, answers, levels, thresholds, pilot)


def _is_table(value: Any) -> bool:
    """Pilot data are never square: the corrected sF needs several rows for each variable."""
    shape = np.shape(value)
    return len(shape) == 2 and shape[0] > shape[1]


def _answers(estimator: Estimator, is_pilot: bool, levels: int | None, thresholds: Any) -> str:
    if estimator.model == "ising":
        if is_pilot:
            raise ValueError(
                "Ising networks have no corrected sF, so a pilot's difference cannot be freed of "
                "its noise. Pass two networks with the difference that you want to detect."
            )
        if levels is not None:
            raise ValueError("An Ising network's answers are 0 and 1, so leave out levels.")
        return "0/1"
    is_likert = levels is not None or thresholds is not None
    is_latent = estimator.correlation == "polychoric"
    if is_latent and not is_likert:
        raise ValueError("Polychoric correlations are for Likert answers: give their levels.")
    if is_pilot and is_likert and not is_latent:
        raise ValueError(
            "The pilot's answers are coarse already, and cutting them again would weaken the "
            "edges twice. Leave out levels and thresholds, or use polychoric correlations."
        )
    return "Likert" if is_likert else "normal"


def _one_network(stack: Stack, answers: str) -> Floats:
    if stack.shape:
        raise ValueError(f"{stack.name} must be one network, not a stack {stack.array.shape}.")
    network: Floats = undirected(stack, 0, 1)[0].copy()
    np.fill_diagonal(network, 0.0)
    if answers != "0/1" and not _has_population(network):
        raise not_a_population(stack, 0)
    return network


def _has_population(networks: Floats) -> bool:
    return bool(np.linalg.eigvalsh(networks).max() < 1.0 - 1e-9)


def _at_similarity(networks: Floats, similarity: float, answers: str) -> Floats:
    """Move two networks towards their mean, or away from it, until their sF is `similarity`."""
    found, wanted = distance(*networks), 1.0 / similarity - 1.0
    if wanted and not found:
        raise ValueError("The networks are the same, so there is no difference to scale.")
    mean = networks.mean(axis=0)
    moved = np.asarray(mean + (networks - mean) * (wanted / found if wanted else 0.0))
    if answers != "0/1" and not _has_population(moved):
        raise ValueError(
            f"No two populations differ in this way by as much as a similarity of {similarity:g}: "
            f"the networks' own is {1 / (1 + found):.3f}. Choose a higher one."
        )
    return moved
