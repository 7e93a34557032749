"""Measuring one graph, and random graphs that are made to match it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netkin._core.options import as_flag, as_generator
from netkin._core.parallel import count_workers, progress_bar
from netkin.graph.chance.nulls import apply_measure, measure_draws
from netkin.graph.chance.sampling import Sampler
from netkin.graph.chance.smallworld import small_world
from netkin.graph.chance.surrogates import edge_count_sampler
from netkin.graph.measures.named import MEASURES, Measure, as_measures
from netkin.graph.packed import Graph
from netkin.kernels._types import Floats
from netkin.kernels.graph._models import UNIFORM

MAX_DRAWS = 1_000_000
SMALL_WORLD = "small_world"
_PARTS = ("clustering", "path_length")

type Values = dict[str, Floats]  # By measure, with one number for each graph.


class TooSparseError(ValueError):
    """The small-world index has no value."""


def _marked(measure: Any) -> Any:
    """The function stands for the index only to pass `as_measures`; it is never called."""
    if not isinstance(measure, str) or measure in MEASURES:
        return measure
    if measure != SMALL_WORLD:
        raise ValueError(
            f"{measure!r} is no measure. Choose from {SMALL_WORLD}, {', '.join(MEASURES)}."
        )
    return small_world


@dataclass(frozen=True)
class Gauge:
    """What to read off graphs.

    The small-world index is clustering over path length, on a scale that shuffled graphs set.
    Graphs with the same nodes, edge count and weights share that scale.
    """

    functions: dict[str, Measure]
    names: tuple[str, ...] = ()  # Those that the user asked for, in order.
    has_index: bool = False
    scale: float = 1.0

    @classmethod
    def of(cls, measures: Any) -> Gauge:
        """Check what `as_measures` takes, in which "small_world" may stand too."""
        if isinstance(measures, Mapping):
            marked: Any = {label: _marked(each) for label, each in measures.items()}
        else:
            is_list = isinstance(measures, Iterable) and not isinstance(measures, str)
            marked = [_marked(each) for each in (measures if is_list else [measures])]
        functions = as_measures(marked)
        plain = {name: each for name, each in functions.items() if each is not small_world}
        labels = [name for name in functions if name not in plain]
        if labels not in ([], [SMALL_WORLD]):
            raise ValueError(f"The measure {SMALL_WORLD!r} cannot be given another label.")
        gauge = cls(plain, tuple(functions))
        return gauge.including(SMALL_WORLD) if labels else gauge

    def key(self, built_in: str) -> str:
        """A built-in measure's label, which gives way if the user's function has that name."""
        function = MEASURES.get(built_in)
        is_free = self.functions.get(built_in, function) is function
        return built_in if is_free else f"built-in {built_in}"

    def including(self, built_in: str) -> Gauge:
        """With a measure that the method needs, whether or not it was asked for."""
        is_index = built_in == SMALL_WORLD
        needed = {self.key(name): MEASURES[name] for name in (_PARTS if is_index else [built_in])}
        return replace(self, functions=self.functions | needed, has_index=self.has_index | is_index)

    def index(self, values: Mapping[str, Any]) -> Any:
        """Clustering over path length."""
        return values[self.key(_PARTS[0])] / values[self.key(_PARTS[1])]

    def calibrated(self, graph: Graph, n_surrogates: int, simulation: Simulation) -> Gauge:
        """With the small-world index on the scale for graphs like this one."""
        if not self.has_index:
            return self
        parts = Gauge({part: MEASURES[part] for part in _PARTS})
        parts.observe(graph)  # So that bad weights are reported for the graph itself.
        shuffled = edge_count_sampler(graph, UNIFORM, n_surrogates, simulation.generator)
        found = simulation.read(parts, shuffled, n_surrogates, graph.name)
        clustering, path_length = (found[part].mean() for part in _PARTS)
        if not clustering:
            raise TooSparseError(
                f"{graph.name} is too sparse for a small-world index: none of its shuffled copies "
                "has a triangle. Keep more edges, or use other measures and another baseline."
            )
        return replace(self, scale=path_length / clustering)

    def observe(self, graph: Graph) -> Values:
        """The readings of one graph."""
        found = {
            name: apply_measure(name, each, graph.flat()) for name, each in self.functions.items()
        }
        return self.finish(found, graph.name)

    def finish(self, found: Values, source: str) -> Values:
        """Check the functions' values, and add the index."""
        for name, values in found.items():
            if values.ndim > 1:
                raise ValueError(f"The measure {name!r} must give one number for each graph.")
            if not np.isfinite(values).all():
                raise ValueError(
                    f"The measure {name!r} is not finite for {source}. Use one that is defined "
                    "for all such graphs, however few their edges, such as 'efficiency'."
                )
        if self.has_index:
            found[self.key(SMALL_WORLD)] = self.scale * self.index(found)
        return found


class Simulation:
    """The random numbers, threads and progress bar that all draws of one call share."""

    def __init__(self, rng: Any, workers: int | None, progress: bool) -> None:
        self.generator = as_generator(rng)
        self.workers, self.progress = count_workers(workers), as_flag("progress", progress)

    def read(self, gauge: Gauge, sampler: Sampler, n_draws: int, name: str) -> Values:
        """The readings of draws that were made to match the graph `name`."""
        return self._read(gauge, sampler, n_draws, name, self.progress)

    def read_all(self, gauge: Gauge, samplers: list[Sampler], n_draws: int, name: str) -> Values:
        """The same, with one row for each sampler."""
        rows = []
        with progress_bar(len(samplers), self.progress) as show:
            for sampler in samplers:
                rows.append(self._read(gauge, sampler, n_draws, name, False))
                show(len(rows))
        return {measure: np.array([row[measure] for row in rows]) for measure in rows[0]}

    def _read(self, gauge: Gauge, sampler: Sampler, size: int, name: str, show: bool) -> Values:
        shapes = dict.fromkeys(gauge.functions, np.empty(1))
        found = measure_draws(sampler, gauge.functions, shapes, size, self.workers, show)
        values = {measure: each[0] for measure, each in found.items()}
        return gauge.finish(values, f"some graphs drawn to match {name}")
