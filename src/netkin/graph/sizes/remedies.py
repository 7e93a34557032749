"""One graph of a comparison, thinned to match the other, and normalised."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from netkin._core.text import printable
from netkin.graph.chance.nulls import surrogate_measures
from netkin.graph.chance.sampling import draw_all
from netkin.graph.packed import Graph
from netkin.graph.sizes.draws import SMALL_WORLD, Gauge, Simulation, TooSparseError
from netkin.graph.sizes.normalization import WHY_UNDEFINED, normalized
from netkin.graph.sizes.subsampling import fewer_edges
from netkin.graph.thresholding.cutoffs import nearest_count

_NOISY = 0.05  # A relative simulation error that is worth a note.


@dataclass(frozen=True)
class Remedies:
    """The remedies that take one graph at a time. They add to `notes`."""

    graph: Graph
    gauge: Gauge
    n_draws: int
    simulation: Simulation
    notes: list[str]

    def thinned(self, share: float, given: Graph) -> dict[str, float] | None:
        """Measures of a share of the edges, chosen by `given`'s weights. None if that is all."""
        graph, simulation = self.graph, self.simulation
        count = max(1, int(nearest_count(np.array(share * graph.n_edges))))
        if count == graph.n_edges:
            return None
        strengths = given.edge_list()[3] if given.weighted else np.ones(graph.n_edges)
        ranked = np.sort(strengths)[::-1]
        is_random = ranked[count - 1] == ranked[count]
        if ranked[0] == ranked[-1]:
            self.notes.append(
                f"{printable(graph.name)} was matched by removing edges at random, which makes a "
                "graph more random and lowers its clustering. Weights would allow a better choice."
            )
        sampler = fewer_edges(graph, graph.edge_list(), count, simulation.generator, strengths)
        thinned = f"Thinned to {count:,} edges, {printable(graph.name)}"
        if count < graph.n_nodes:
            self.notes.append(
                f"{thinned} has fewer edges than nodes, so its matched values say little. "
                "Matching by degree instead may keep more."
            )
        try:
            gauge = self.gauge.calibrated(draw_all(sampler, (), 1), self.n_draws, simulation)
        except TooSparseError:
            gauge = replace(self.gauge, scale=math.nan)
            if SMALL_WORLD in gauge.names:
                self.notes.append(f"{thinned} is too sparse for a small-world index.")
        found = simulation.read(gauge, sampler, self.n_draws if is_random else 1, graph.name)
        return {name: float(found[name].mean()) for name in gauge.names}

    def normalized(self, null: str) -> dict[str, dict[str, float]]:
        """Measures by ratio and by range."""
        run = partial(
            surrogate_measures,
            self.graph,
            self.gauge.functions,
            n_surrogates=self.n_draws,
            rng=self.simulation.generator,
            workers=self.simulation.workers,
            progress=self.simulation.progress,
        )
        random = run(null=null)
        found = {}
        for result in (normalized(random, None), normalized(random, run(null="lattice"))):
            found[result.method] = result.values
            for name in (name for name in self.gauge.names if name in result.values):
                value, error = result.values[name], result.stderr[name]
                subject = (
                    f"The {result.method} of {printable(name)} for {printable(self.graph.name)}"
                )
                if math.isnan(value):
                    self.notes.append(f"{subject} is undefined: {WHY_UNDEFINED[result.method]}.")
                elif error > _NOISY * max(abs(value), result.method == "range"):
                    self.notes.append(f"{subject} has a simulation error of {error:.2g}.")
        if self.gauge.has_index and null != "shuffle":
            found["ratio"][self.gauge.key(SMALL_WORLD)] = self.gauge.index(found["ratio"])
        return found
