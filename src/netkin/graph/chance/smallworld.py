"""The small-world index."""

from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np

from netkin._core.errors import warn
from netkin._core.frames import as_frame
from netkin._core.options import as_choice, as_flag, as_generator
from netkin._core.text import table
from netkin.graph.chance.nulls import SurrogateMeasures, surrogate_measures
from netkin.graph.measures import paths, triangles
from netkin.graph.packed import as_graph

_LATTICES = 16  # They differ only in their longest edges and their weights, so few are enough.


@dataclass(frozen=True, eq=False, repr=False)
class SmallWorld:
    """The result of `small_world`. For a stack, the numbers are arrays.

    Attributes
    ----------
    index
        `clustering_ratio / path_length_ratio`, also called sigma.
    clustering_ratio, path_length_ratio
        C and L, each over its mean in the surrogates.
    omega
        L_random / L - C / C_lattice, where C_lattice is the ring lattice's C, or the graph's own
        if that is higher. It is above -1, and near 0 for a small world. It passes 1 only if the
        graph's paths are shorter than the surrogates'. NaN if neither has a triangle.
    clustering, path_length
        C, the mean of the nodes' coefficients, and L.
    surrogates
        Both measures in every surrogate.
    """

    index: Any
    clustering_ratio: Any
    path_length_ratio: Any
    omega: Any
    clustering: Any
    path_length: Any
    surrogates: SurrogateMeasures

    def _numbers(self) -> dict[str, Any]:
        return {field.name: np.ravel(getattr(self, field.name)) for field in fields(self)[:-1]}

    def __repr__(self) -> str:
        title = (
            f"Small-world index against {self.surrogates.n_surrogates:,} surrogates "
            f"(null: {self.surrogates.null_model})"
        )
        if np.ndim(self.index):
            title += f"; means over {np.size(self.index):,} graphs"
        rows = [[name, f"{values.mean():.4g}"] for name, values in self._numbers().items()]
        return f"{title}\n\n{table(rows)}"

    def to_frame(self) -> Any:
        """A pandas frame with one row per graph, in C order."""
        return as_frame(self._numbers())


def small_world(
    g: Any,
    *,
    null: str = "degree",
    n_surrogates: int = 1000,
    method: str = "onnela",
    disconnected: str = "reachable",
    weighted: bool = True,
    trials_per_edge: float = 10,
    connected: bool = False,
    directed: bool | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> SmallWorld:
    """The small-world index (C / C_random) / (L / L_random).

    C is the mean clustering coefficient, not the transitivity.

    Parameters
    ----------
    null
        "degree", "mutual" or "shuffle", as for `surrogate_measures`.
    method
        As for `clustering`.
    disconnected, weighted
        As for `path_length`.
    g, trials_per_edge, connected, directed, rng, workers, progress
        As for `rewire`.

    Examples
    --------
    >>> from netkin import graph
    >>> result = graph.small_world(graph.watts_strogatz(100, 10, 0.1, rng=0), rng=0)
    >>> result.clustering_ratio > 5, result.path_length_ratio < 1.3
    (True, True)
    """
    graph, generator = as_graph(g, "g", directed), as_generator(rng)
    graph = graph if as_flag("weighted", weighted) else graph.binary()
    measures = {
        "clustering": partial(triangles.clustering, method=method, workers=1),
        "path_length": partial(paths.path_length, disconnected=disconnected, workers=1),
    }
    run = partial(surrogate_measures, graph, rng=generator, workers=workers)
    random = run(
        measures,
        null=as_choice("null", null, ("degree", "mutual", "shuffle")),
        n_surrogates=n_surrogates,
        trials_per_edge=trials_per_edge,
        connected=connected,
        progress=progress,
    )
    lattice = run(measures["clustering"], null="lattice", n_surrogates=min(_LATTICES, n_surrogates))
    c, length = (np.ravel(random.observed[name]) for name in measures)
    with np.errstate(invalid="ignore", divide="ignore"):
        c_ratio = c / np.ravel(random.mean["clustering"])
        length_ratio = length / np.ravel(random.mean["path_length"])
        index = c_ratio / length_ratio
        omega = 1.0 / length_ratio - c / np.maximum(c, np.ravel(lattice.mean["clustering"]))
    undefined = ~(np.isfinite(index) & np.isfinite(length_ratio))
    if undefined.any():
        first = undefined.argmax()
        no_length = np.isfinite(c_ratio[first])
        cause = "a path length is not finite" if no_length else "no surrogate has a triangle"
        warn(f"The small-world index of {graph.label(first)} is undefined: {cause}.")
    numbers = [graph.shaped(each) for each in (index, c_ratio, length_ratio, omega, c, length)]
    return SmallWorld(*numbers, surrogates=random)  # type: ignore[misc]
