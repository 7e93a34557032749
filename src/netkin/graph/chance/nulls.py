"""Measures over surrogates that are drawn, measured and discarded a few at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import real_array
from netkin._core.frames import as_frame
from netkin._core.limits import MAX_RESAMPLES, check_result_size
from netkin._core.options import as_choice, as_count
from netkin._core.text import printable, table
from netkin.graph.chance.sampling import Sampler
from netkin.graph.chance.surrogates import Swaps, edge_count_sampler, swap_rules
from netkin.graph.measures.named import Measure, as_measures
from netkin.graph.packed import Graph, as_graph
from netkin.graph.searches import run_graphs
from netkin.kernels._types import Flags, Floats
from netkin.kernels.graph._models import UNIFORM

NULLS = ("degree", "mutual", "shuffle", "lattice")


@dataclass(frozen=True, eq=False, repr=False)
class SurrogateMeasures:
    """The result of `surrogate_measures`. Each dict is keyed by measure.

    Attributes
    ----------
    observed, mean, sd
        The graph's value, and the surrogates' mean and standard deviation; arrays for a stack.
    null
        Every surrogate's value, on an axis after the stack's.
    null_model, n_surrogates
        What was drawn.
    """

    observed: dict[str, Any]
    mean: dict[str, Any]
    sd: dict[str, Any]
    null: dict[str, Floats]
    null_model: str
    n_surrogates: int

    def __repr__(self) -> str:
        title = f"Measures against {self.n_surrogates:,} surrogates (null: {self.null_model})"
        if any(np.ndim(value) for value in self.observed.values()):
            title += "; means over the stack or the nodes"
        columns = self.observed, self.mean, self.sd
        rows = [
            [printable(name), *(f"{np.mean(column[name]):.4g}" for column in columns)]
            for name in self.observed
        ]
        return f"{title}\n\n{table([['Measure', 'Observed', 'Null mean', 'Null SD'], *rows])}"

    def to_frame(self) -> Any:
        """A pandas frame with one row per measure and value; `index` counts those in C order."""
        sizes = [np.size(value) for value in self.observed.values()]
        columns = {"observed": self.observed, "mean": self.mean, "sd": self.sd}
        return as_frame(
            {"measure": np.repeat(list(self.observed), sizes)}
            | {"index": np.concatenate([np.arange(size) for size in sizes])}
            | {name: np.concatenate(list(each.values()), None) for name, each in columns.items()}
        )


def surrogate_measures(
    g: Any,
    measures: Any = ("clustering", "path_length"),
    *,
    null: str = "degree",
    n_surrogates: int = 1000,
    trials_per_edge: float = 10,
    connected: bool = False,
    directed: bool | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> SurrogateMeasures:
    """Some measures of a graph, and of each of its surrogates. Only the values are kept.

    Parameters
    ----------
    measures
        Names from `docs/graphs.md`, or functions from a stack of graphs (a `Graph`) to an array
        with one row for each. A dict gives them labels.
    null
        "degree" for `rewire`, "mutual" for that with `keep_mutual`, "shuffle" for `shuffle`, or
        "lattice" for `latticize`. With the same `rng`, these give the same surrogates.
    g, trials_per_edge, connected, directed, rng, workers, progress
        As for `rewire`.

    Examples
    --------
    >>> from netkin import graph
    >>> result = graph.surrogate_measures(graph.ring_lattice(100, 10), "clustering", rng=0)
    >>> round(result.observed["clustering"], 2), round(result.mean["clustering"], 2)
    (0.67, 0.08)
    """
    graph, functions = as_graph(g, "g", directed), as_measures(measures)
    size = as_count("n_surrogates", n_surrogates, 1, MAX_RESAMPLES)
    by_swaps = as_choice("null", null, NULLS) in ("degree", "mutual")
    if connected is not False and not by_swaps:
        raise ValueError("connected applies only to the nulls 'degree' and 'mutual'.")
    observed = {name: apply_measure(name, each, graph.flat()) for name, each in functions.items()}
    check_result_size(size * sum(each.size for each in observed.values()), "Use fewer surrogates.")

    if by_swaps:
        rules = swap_rules(graph, null == "mutual", connected)
        swaps = Swaps(graph, size, trials_per_edge, rules, rng)
        values = measure_draws(swaps.sampler, functions, observed, size, workers, progress)
        swaps.report_unchanged()
    else:
        sampler = edge_count_sampler(graph, UNIFORM if null == "shuffle" else 0.0, size, rng)
        values = measure_draws(sampler, functions, observed, size, workers, progress)

    with np.errstate(invalid="ignore", divide="ignore"):  # Infinite lengths; one surrogate.
        means = {name: each.mean(axis=1) for name, each in values.items()}
        sds = {
            name: each.std(axis=1) * np.sqrt(size / np.float64(size - 1))
            for name, each in values.items()
        }
    fields = (
        {name: graph.shaped(each) for name, each in field.items()}
        for field in (observed, means, sds, values)
    )
    return SurrogateMeasures(next(fields), next(fields), next(fields), next(fields), null, size)


def measure_draws(
    sampler: Sampler,
    functions: dict[str, Measure],
    observed: dict[str, Floats],
    size: int,
    workers: int | None,
    progress: bool,
) -> dict[str, Floats]:
    """Each measure's `(graphs, size, ...)` values."""
    total = size * len(next(iter(observed.values())))
    values = {name: np.empty((total, *each.shape[1:])) for name, each in observed.items()}

    def task(first: int, last: int, stop: Flags) -> None:
        drawn = sampler.draw(first, last, stop)
        drawn.name = "surrogates"
        for name, function in functions.items():
            if first < last and not stop[0]:
                values[name][first:last] = apply_measure(
                    name, function, drawn, values[name].shape[1:]
                )

    run_graphs(task, total, total * sampler.seconds, workers, progress)
    return {name: each.reshape(-1, size, *each.shape[1:]) for name, each in values.items()}


def apply_measure(
    name: str, measure: Measure, graphs: Graph, shape: tuple[int, ...] | None = None
) -> Floats:
    """A measure of a stack, checked to give one row for each graph, of `shape` if that is known."""
    values = real_array(measure(graphs), f"The result of the measure {name!r}").astype(np.float64)
    if values.shape != (graphs.n_graphs, *(values.shape[1:] if shape is None else shape)):
        raise ValueError(
            f"The measure {name!r} gave the shape {values.shape} for a stack of "
            f"{graphs.n_graphs:,} graphs. It must give one row for each, always of one shape."
        )
    return values
