"""What a comparison of two groups shares with one of many: the fits, and each pair's effects."""

import copy
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.options import as_count, as_key
from netkin._core.stacks import as_stack
from netkin.kernels._types import Floats
from netkin.networks.correcting.corrected import (
    MODEL_REASONS,
    CorrectedSimilarity,
    GroupEdges,
    corrected_or_reason,
    group_edges,
)
from netkin.networks.estimating.design import Groups
from netkin.networks.estimating.estimator import Estimator
from netkin.networks.nulls.bootstrap import EdgeIntervals, bootstrap_sample
from netkin.networks.nulls.permutation import STATISTICS, Null, statistics
from netkin.networks.nulls.resampling import Resampler
from netkin.networks.pairs import correlate_edges


@dataclass(frozen=True)
class Method:
    """How the networks were estimated and resampled.

    Attributes
    ----------
    model, correlation, missing, repair, gamma
        As for `estimate`; a function of the user's is the model "custom". `gamma` is None for a
        model without a penalty.
    paired, standardized, null, description
        How the resamples were drawn; `description` says it in words.
    notes
        What was done to the rows beforehand, and any limit of the null for these groups.
    """

    model: str
    correlation: str
    missing: str
    repair: bool
    gamma: float | None
    paired: bool
    standardized: bool
    null: str
    description: str
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class PairEffects:
    """How alike two groups' networks are; see `Comparison` for the attributes."""

    labels: tuple[str, str]
    similarity: float
    edge_correlation: float
    corrected: CorrectedSimilarity | None
    corrected_reason: str | None
    chance_similarity: float
    chance_interval: tuple[float, float]
    n_resamples: int
    n_constant: int
    n_failed: int


class Study:
    """Groups' networks, each estimated once however many pairs it is in."""

    def __init__(
        self, labels: Names, groups: Groups, estimator: Estimator, workers: int | None
    ) -> None:
        self._workers = workers
        self.labels, self._groups, self._estimator = labels, groups, estimator
        self.networks = tuple(estimator.fit(sample) for sample in groups.samples)
        self.weights = np.array([network.weights for network in self.networks])
        self.directed = any(network.directed for network in self.networks)
        self._edges = [self._group_edges(index) for index in range(len(labels))]
        self._corrections: dict[tuple[int, int], CorrectedSimilarity | str] = {}

    def resampler(self, indices: list[int], rng: np.random.Generator) -> Resampler:
        """Draws these groups' networks as they would be if the groups had one network."""
        groups = self._groups.select(indices)
        return Resampler(groups, self._estimator, self.weights[indices], as_key(rng))

    def bootstrap(
        self, n_resamples: int | None, rng: np.random.Generator, progress: bool
    ) -> tuple[EdgeIntervals, ...] | None:
        """Each group's edge intervals, if any resamples are asked for."""
        if n_resamples is None:
            return None
        own_rng = copy.deepcopy(rng)  # Asking for intervals must not change the p-values.
        return tuple(
            bootstrap_sample(
                sample,
                self._estimator,
                n_resamples=as_count("bootstrap", n_resamples, 1),
                rng=own_rng,
                workers=self._workers,
                progress=progress,
            )
            for sample in self._groups.samples
        )

    def method(self, resampler: Resampler) -> Method:
        """The settings, for a report."""
        estimator, groups = self._estimator, self._groups
        return Method(
            estimator.model,
            estimator.correlation,
            estimator.missing,
            estimator.repair,
            estimator.settings.gamma if estimator.model in ("glasso", "ising") else None,
            groups.paired,
            groups.standardize,
            resampler.null,
            resampler.description,
            (*groups.notes, *resampler.notes),
        )

    def statistics(self, i: int, j: int) -> Floats:
        """The observed `STATISTICS` of two groups."""
        return statistics(self.weights[i : i + 1], self.weights[j : j + 1], self.directed)[:, 0]

    def effects(self, i: int, j: int, null: Null) -> dict[str, Any]:
        """The fields of two groups' `PairEffects`."""
        row = list(STATISTICS).index("similarity")
        by_chance = null.values[row, ~np.isnan(null.values[row])]
        levels = (0.025, 0.5, 0.975)
        low, mid, high = np.quantile(by_chance, levels) if len(by_chance) else [math.nan] * 3
        found = self._corrected(i, j)
        a, b = (as_stack(self.networks[index], self.labels[index]) for index in (i, j))
        return {
            "labels": (self.labels[i], self.labels[j]),
            "similarity": float(self.statistics(i, j)[row]),
            "edge_correlation": correlate_edges(a, b, False, 1),
            "corrected": None if isinstance(found, str) else found,
            "corrected_reason": found if isinstance(found, str) else None,
            "chance_similarity": float(mid),
            "chance_interval": (float(low), float(high)),
            "n_resamples": null.n_resamples,
            "n_constant": null.n_constant,
            "n_failed": null.n_failed,
        }

    def prepare_correction(self) -> None:
        """Do the serial part of two groups' corrected sF now, for `effects` to find."""
        if all(not isinstance(each, str) and each.is_plain for each in self._edges):
            self._corrected(0, 1)

    def _corrected(self, i: int, j: int) -> CorrectedSimilarity | str:
        if (i, j) not in self._corrections:
            a, b = self._edges[i], self._edges[j]
            self._corrections[i, j] = corrected_or_reason(a, b, paired=self._groups.paired)
        return self._corrections[i, j]

    def _group_edges(self, index: int) -> GroupEdges | str:
        if self._estimator.model in MODEL_REASONS:
            return MODEL_REASONS[self._estimator.model]
        return group_edges(self._groups.samples[index], self._estimator.correlation, self._workers)
