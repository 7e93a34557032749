"""How a graph's measures change as edges or nodes are removed at random."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from netkin._core.frames import as_frame
from netkin._core.options import as_choice, as_count, as_key
from netkin._core.text import note, printable, table
from netkin.graph.chance.sampling import Sampler
from netkin.graph.measures.named import as_measures
from netkin.graph.packed import Graph
from netkin.graph.sizes.draws import MAX_DRAWS, Gauge, Simulation
from netkin.graph.sizes.inputs import one_graph
from netkin.graph.thresholding.cutoffs import as_levels, nearest_count
from netkin.kernels._random import Key
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.graph._packed import EdgeLists, Nodes, Rows, pack_edges
from netkin.kernels.resampling._splits import draw_splits

_DEFAULT_SHARES = np.linspace(1, 0.3, 8)
_FEWEST_EDGES = 10  # On average, or some samples of nodes would have none.
_AVERAGE_DEGREE = "average degree of the sample"
_SECONDS_PER_EDGE = 2e-8
_BIAS = {
    "degree": "Removing edges at random makes a graph more random. Clustering falls in step with "
    "the edges, which it does not in a sparser graph of the same kind.",
    "size": "Removing nodes at random keeps the density, so the average degree falls too, and "
    "the sample need not have the graph's topology.",
}


@dataclass(frozen=True, eq=False, repr=False)
class Dependence:
    """The result of `dependence`. Every array has one entry for each level.

    Attributes
    ----------
    on
        "degree" or "size".
    n_nodes, degree
        The samples' size, and their mean average degree.
    mean, sd
        For each measure, its mean and standard deviation over the samples.
    """

    on: str
    n_nodes: Integers
    degree: Floats
    mean: dict[str, Floats]
    sd: dict[str, Floats]

    def __repr__(self) -> str:
        rows = [["Nodes", "Degree", *(f"{printable(name)} (sd)" for name in self.mean)]]
        for k, (n, degree) in enumerate(zip(self.n_nodes, self.degree, strict=True)):
            cells = [
                f"{self.mean[name][k]:.4g} ({self._shown_sd(name, k):.2g})" for name in self.mean
            ]
            rows.append([f"{n:,}", f"{degree:.4g}", *cells])
        return f"{table(rows)}\n\n{note(_BIAS[self.on])}"

    def _shown_sd(self, name: str, level: int) -> float:
        sd = float(self.sd[name][level])
        return sd if sd > 1e-12 * abs(self.mean[name][level]) else 0.0  # Mere rounding.

    def to_frame(self) -> Any:
        """A pandas frame with one row for each measure and level."""
        return as_frame(
            {
                "measure": np.repeat(list(self.mean), len(self.degree)),
                "n_nodes": np.tile(self.n_nodes, len(self.mean)),
                "degree": np.tile(self.degree, len(self.mean)),
                "mean": np.concatenate(list(self.mean.values())),
                "sd": np.concatenate(list(self.sd.values())),
            }
        )


def dependence(
    g: Any,
    measures: Any = ("clustering", "path_length"),
    *,
    on: str = "degree",
    levels: ArrayLike | None = None,
    n_draws: int = 200,
    weighted: bool = True,
    directed: bool | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Dependence:
    """Estimate how measures depend on average degree or size, by removing edges or nodes at random.

    The estimate is biased towards random graphs (van Wijk et al., Figure 6): keeping half the
    edges halves the clustering, although a sparser graph of the same kind may lose almost none.

    Parameters
    ----------
    g
        One graph.
    measures
        As in `surrogate_measures`, each giving one number a graph.
    on
        "degree" removes edges; "size" removes nodes, with their edges.
    levels
        The average degrees, or numbers of nodes, to go down to. By default, from 100% to 30% of
        the graph's own in steps of 10%, but no size at which under 10 edges are expected.
    n_draws
        Samples at each level.
    weighted, directed, rng, workers, progress
        As for `normalize`.

    Examples
    --------
    >>> from netkin import graph
    >>> found = graph.dependence(graph.ring_lattice(100, 20), levels=[20, 10], rng=0)
    >>> whole, half = found.mean["clustering"].tolist()
    >>> round(whole, 2), round(half / whole, 1)
    (0.71, 0.5)
    """
    on = as_choice("on", on, tuple(_BIAS))
    n_draws = as_count("n_draws", n_draws, 2, MAX_DRAWS)
    given = one_graph(g, "g", directed, weighted)
    n, simulation = given.n_nodes, Simulation(rng, workers, progress)
    whole, own_level = (given.n_edges, len(given.targets) / n) if on == "degree" else (n, n)
    fewest = 1 if on == "degree" else 2
    if levels is None:
        counts = np.unique(nearest_count(_DEFAULT_SHARES * whole).clip(fewest))[::-1]
        if on == "size":
            counts = counts[given.n_edges * (counts / n) ** 2 >= min(_FEWEST_EDGES, given.n_edges)]
    else:
        counts = nearest_count(as_levels("levels", levels, own_level).ravel() * whole / own_level)
    if counts.min() < fewest:
        raise ValueError(
            "levels must leave at least one edge and two nodes. They are average degrees or "
            "numbers of nodes, not shares."
        )
    remove = fewer_edges if on == "degree" else _fewer_nodes
    gauge = Gauge(as_measures(measures) | {_AVERAGE_DEGREE: lambda s: s.arc_counts / s.n_nodes})
    gauge.observe(given)  # So that what cannot be measured is reported for the graph itself.
    edges = given.edge_list()
    samplers = [remove(given, edges, count, simulation.generator) for count in counts.tolist()]
    found = simulation.read_all(gauge, samplers, n_draws, given.name)
    return Dependence(
        on,
        counts if on == "size" else np.full(len(counts), n),
        found.pop(_AVERAGE_DEGREE).mean(axis=1),
        {name: values.mean(axis=1) for name, values in found.items()},
        {name: values.std(axis=1, ddof=1) for name, values in found.items()},
    )


def fewer_edges(
    graph: Graph, edges: EdgeLists, count: int, rng: Any, priority: Floats | None = None
) -> Sampler:
    """Draws of `count` of a graph's `edges`: those of highest `priority`, with ties at random."""
    _, sources, targets, weights = edges
    key, priority = as_key(rng), np.zeros(len(sources)) if priority is None else priority
    cutoff = np.partition(priority, -count)[-count]

    def draw_rows(first: int, last: int, stop: Flags) -> Rows:
        sure, tied = np.flatnonzero(priority > cutoff), np.flatnonzero(priority == cutoff)
        lucky = tied[_subsets(key, first, last, len(tied), count - len(sure))]
        kept = np.hstack([np.tile(sure, (last - first, 1)), lucky]).ravel()
        kept_weights = weights[kept] if graph.weighted else weights
        drawn = np.arange(last - first + 1) * count, sources[kept], targets[kept], kept_weights
        return pack_edges(graph.n_nodes, drawn, graph.directed)

    seconds = _SECONDS_PER_EDGE * len(sources)
    return Sampler(graph.n_nodes, graph.directed, graph.nodes, count, seconds, draw_rows)


def _fewer_nodes(graph: Graph, edges: EdgeLists, count: int, rng: Any) -> Sampler:
    _, sources, targets, weights = edges
    n, key = graph.n_nodes, as_key(rng)

    def draw_rows(first: int, last: int, stop: Flags) -> Rows:
        stays = np.zeros((last - first, n), np.bool_)
        np.put_along_axis(stays, _subsets(key, first, last, n, count), True, axis=1)
        renamed = (stays.cumsum(axis=1) - 1).astype(np.uint32)
        sample, kept = np.nonzero(stays[:, sources] & stays[:, targets])
        drawn = (
            np.searchsorted(sample, np.arange(last - first + 1)),
            renamed[sample, sources[kept]],
            renamed[sample, targets[kept]],
            weights[kept] if graph.weighted else weights,
        )
        return pack_edges(count, drawn, graph.directed)

    mean_edges, seconds = len(sources) * (count / n) ** 2, _SECONDS_PER_EDGE * (len(sources) + n)
    return Sampler(count, graph.directed, None, mean_edges, seconds, draw_rows)


def _subsets(key: Key, first: int, last: int, total: int, count: int) -> Nodes:
    """For each draw, `count` different numbers below `total`."""
    splits = np.empty((last - first, total), np.uint32)
    draw_splits(key, first, count, False, splits)
    return splits[:, :count]
