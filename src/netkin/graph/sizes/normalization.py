"""Measures relative to random graphs, or to the range from random graphs to a lattice."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from netkin._core.errors import warn
from netkin._core.frames import as_frame
from netkin._core.limits import MAX_RESAMPLES
from netkin._core.options import as_choice, as_count, as_flag, as_generator
from netkin._core.text import printable, table
from netkin.graph.chance.nulls import SurrogateMeasures, surrogate_measures
from netkin.graph.measures.named import as_measures
from netkin.graph.packed import as_graph
from netkin.kernels._types import Floats

# What each kind of random graph shares with the observed one.
KEPT_BY_NULL = {
    "degree": "the same degrees",
    "mutual": "the same degrees and mutual degrees",
    "shuffle": "the same number of edges",
}
RANDOM_NULLS = tuple(KEPT_BY_NULL)
WHY_UNDEFINED = {
    "ratio": "the surrogates' mean is 0, or a value is not finite",
    "range": "the lattice's value cannot be told from the random graphs', or is not finite",
}
_ERRORS_TO_TELL_APART = 4
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class Normalized:
    """The result of `normalize`. Each dict is keyed by measure, and holds arrays for a stack.

    Attributes
    ----------
    values, stderr
        The normalised measures, and their standard errors from the limited number of surrogates.
    observed, random, lattice
        The graph's own value, and the means of the random graphs and the lattices (None for
        the method "ratio").
    method, null, n_surrogates
        What was done.
    """

    values: dict[str, Any]
    stderr: dict[str, Any]
    observed: dict[str, Any]
    random: dict[str, Any]
    lattice: dict[str, Any] | None
    method: str
    null: str
    n_surrogates: int

    def _columns(self) -> dict[str, dict[str, Any]]:
        references = {"random": self.random} | ({"lattice": self.lattice} if self.lattice else {})
        return {
            "observed": self.observed,
            **references,
            "value": self.values,
            "stderr": self.stderr,
        }

    def __repr__(self) -> str:
        title = f"Normalised by {self.method}: {self.n_surrogates:,} surrogates (null: {self.null})"
        if any(np.ndim(value) for value in self.values.values()):
            title += "\nMeans over the stack or the nodes"
        columns = self._columns()
        rows = [
            [printable(name), *(f"{np.mean(column[name]):.4g}" for column in columns.values())]
            for name in self.values
        ]
        return f"{title}\n\n{table([['Measure', *map(str.capitalize, columns)], *rows])}"

    def to_frame(self) -> Any:
        """A pandas frame with one row per measure and value; `index` counts those in C order."""
        sizes = [np.size(value) for value in self.values.values()]
        return as_frame(
            {"measure": np.repeat(list(self.values), sizes)}
            | {"index": np.concatenate([np.arange(size) for size in sizes])}
            | {key: np.concatenate([*each.values()], None) for key, each in self._columns().items()}
        )


def normalize(
    g: Any,
    measures: Any = ("clustering", "path_length"),
    *,
    method: str = "ratio",
    null: str = "degree",
    n_surrogates: int = 1000,
    trials_per_edge: float = 10,
    weighted: bool = True,
    directed: bool | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Normalized:
    """Express measures relative to reference graphs of the same size, density and weights.

    Neither method removes all dependence on size and density; see docs/comparing-graphs.md.

    Parameters
    ----------
    g, measures
        One graph or a stack, and any measures that `surrogate_measures` takes.
    method
        "ratio" is X / X_random. "range" is (X - X_random) / (X_lattice - X_random): 0 for a
        random graph and 1 for a ring lattice, though real graphs can lie outside. Where either
        is undefined it is NaN, with a warning.
    null
        The random graphs: "degree" keeps each node's degree, "mutual" also its mutual arcs, and
        "shuffle" only the number of edges.
    n_surrogates, trials_per_edge, directed, rng, workers, progress
        As for `surrogate_measures`.
    weighted
        False ignores the weights.

    Examples
    --------
    >>> from netkin import graph
    >>> lattice = graph.ring_lattice(100, 10)
    >>> round(graph.normalize(lattice, null="shuffle", rng=0).values["clustering"], 1)
    6.6
    >>> round(graph.normalize(lattice, method="range", rng=0).values["clustering"], 1)
    1.0
    """
    method = as_choice("method", method, tuple(WHY_UNDEFINED))
    graph = as_graph(g, "g", directed)
    run = partial(
        surrogate_measures,
        graph if as_flag("weighted", weighted) else graph.binary(),
        as_measures(measures),
        n_surrogates=as_count("n_surrogates", n_surrogates, 2, MAX_RESAMPLES),
        rng=as_generator(rng),
        workers=workers,
        progress=progress,
    )
    random = run(null=as_choice("null", null, RANDOM_NULLS), trials_per_edge=trials_per_edge)
    result = normalized(random, run(null="lattice") if method == "range" else None)
    for name, values in result.values.items():
        undefined = np.flatnonzero(np.isnan(values))
        if len(undefined):
            label = graph.label(undefined[0] * graph.n_graphs // np.size(values))
            warn(f"The normalised {name!r} of {label} is NaN: {WHY_UNDEFINED[method]}.")
    return result


def normalized(random: SurrogateMeasures, lattice: SurrogateMeasures | None) -> Normalized:
    """By the range if there are lattices, and otherwise by ratio. NaN where undefined."""
    values, errors = {}, {}
    for name, observed in random.observed.items():
        with np.errstate(invalid="ignore", divide="ignore"):
            mean, error = _mean_and_error(random, name)
            if lattice:
                top, top_error = _mean_and_error(lattice, name)
                span = np.abs(top - mean)
                value = (observed - mean) / (top - mean) + 0.0  # Never -0.
                noise = _ERRORS_TO_TELL_APART * np.hypot(error, top_error)
                defined = span > noise + _ROUNDING * np.abs(mean)
                error = np.hypot((1 - value) * error, value * top_error) / span
            else:
                value, defined = observed / mean, np.isfinite(mean)
                error = np.abs(value / mean) * error
        defined &= np.isfinite(value)
        values[name], errors[name] = (_plain(np.where(defined, x, np.nan)) for x in (value, error))
    return Normalized(
        values,
        errors,
        random.observed,
        random.mean,
        lattice.mean if lattice else None,
        "range" if lattice else "ratio",
        random.null_model,
        random.n_surrogates,
    )


def _mean_and_error(found: SurrogateMeasures, name: str) -> tuple[Floats, Floats]:
    return np.asarray(found.mean[name]), np.asarray(found.sd[name]) / found.n_surrogates**0.5


def _plain(values: Floats) -> Any:
    return values if values.ndim else values.item()
