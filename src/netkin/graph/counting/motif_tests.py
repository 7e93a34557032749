"""Counts of small subgraphs against their counts in surrogates."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.frames import as_frame
from netkin._core.options import as_choice, as_count
from netkin._core.pvalues import (
    ADJUSTMENTS,
    ALTERNATIVES,
    adjust_pvalues,
    pvalue_text,
    resampled_pvalues,
)
from netkin._core.text import table, wrap
from netkin.graph.chance.nulls import surrogate_measures
from netkin.graph.counting.census import DYAD_NAMES, TRIAD_NAMES, dyad_census, triad_census
from netkin.graph.counting.subgraph_classes import connected_classes, triads
from netkin.graph.counting.subgraphs import KINDS, cycles, motif_classes, motifs, stars
from netkin.graph.packed import Graph, as_graph
from netkin.kernels._types import Flags, Floats, Integers

_NULLS = {
    "degree": "that keep every node's degrees",
    "mutual": "that keep every node's degrees, the mutual one too",
    "shuffle": "that keep the number of edges",
    "lattice": "that are ring lattices with as many edges",
}
_MOST_ROWS = 20
_LEVEL = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class MotifTest:
    """The result of `motif_test`. Arrays end in one item for each of the `names`.

    Attributes
    ----------
    names
        What was counted. Motifs go by their number in the Brain Connectivity Toolbox.
    observed, mean, sd
        The graph's counts, and the surrogates' mean and standard deviation.
    z
        (observed - mean) / sd. NaN where `fixed`, and infinite where only the graph differs.
    pvalues, adjusted
        (count + 1) / (surrogates + 1), doubled if two-sided; then adjusted within each graph.
    fixed
        Where the graph and all surrogates have the same count. That is no test: its p-values
        are 1, and the adjustment leaves it out.
    null_distribution
        The surrogates' counts, `(..., n_surrogates, len(names))`.
    null, alternative, adjust
        The options.
    """

    names: Names
    observed: Integers
    mean: Floats
    sd: Floats
    z: Floats
    pvalues: Floats
    adjusted: Floats
    fixed: Flags
    null_distribution: Floats
    null: str
    alternative: str
    adjust: str

    def to_frame(self) -> Any:
        """A pandas frame with one row per count; graphs of a stack are numbered in C order."""
        which, name = np.divmod(np.arange(self.z.size), len(self.names))
        fields = ("observed", "mean", "sd", "z", "pvalues", "adjusted", "fixed")
        return as_frame(
            ({"graph": which} if self.z.ndim > 1 else {})
            | {"motif": np.array(self.names)[name]}
            | {field.replace("pvalues", "pvalue"): getattr(self, field).ravel() for field in fields}
        )

    def __repr__(self) -> str:
        n_surrogates = self.null_distribution.shape[-2]
        sided = (
            "two-sided" if self.alternative == "two-sided" else f"one-sided ({self.alternative})"
        )
        heading = (
            f"Counts against {n_surrogates:,} surrogates {_NULLS[self.null]}. "
            f"P-values are {sided}; adjustment: {self.adjust}."
        )
        varies = ~self.fixed.reshape(-1, len(self.names))
        tested = np.flatnonzero(varies.any(axis=0))
        notes = []
        if len(tested) > _MOST_ROWS:
            strength = np.abs(np.where(self.fixed, 0, self.z)).reshape(varies.shape).mean(axis=0)
            notes.append(f"Shown: the {_MOST_ROWS} of {len(tested)} with the largest |z|.")
            tested = np.sort(np.argsort(-strength, kind="stable")[:_MOST_ROWS])
        if not varies.any(axis=0).all():
            n_fixed = np.count_nonzero(~varies.any(axis=0))
            notes.append(f"Not shown: {n_fixed} whose count is the same in every surrogate.")
        family = varies.sum(axis=1).max(initial=1) if self.adjust in ("holm", "bonferroni") else 1
        smallest = family * (2 if self.alternative == "two-sided" else 1) / (n_surrogates + 1)
        if smallest > _LEVEL:
            notes.append(f"Too few surrogates for an adjusted p-value to reach {_LEVEL}.")
        if self.null == "lattice":
            notes.append("Lattices are no random sample, so these p-values only describe.")
        rows = self._graph_rows(tested) if self.z.ndim == 1 else self._stack_rows(tested)
        return "\n".join(
            [wrap(heading), *([table(rows)] if len(tested) else []), *map(wrap, notes)]
        )

    def _graph_rows(self, shown: Integers) -> list[list[str]]:
        return [["", "observed", "mean", "sd", "z", "p", "adjusted"]] + [
            [
                self.names[k],
                f"{self.observed[k]:,}",
                *(f"{values[k]:,.1f}" for values in (self.mean, self.sd, self.z)),
                *(pvalue_text(values[k]) for values in (self.pvalues, self.adjusted)),
            ]
            for k in shown
        ]

    def _stack_rows(self, shown: Integers) -> list[list[str]]:
        z = self.z.reshape(-1, len(self.names))
        passed = self.adjusted.reshape(z.shape) <= _LEVEL
        above, below = ((passed & side).sum(axis=0) for side in (z > 0, z < 0))
        return [[f"Of {len(z):,} graphs, at {_LEVEL}:", "above", "below"]] + [
            [self.names[k], f"{above[k]:,}", f"{below[k]:,}"] for k in shown
        ]


def motif_test(
    g: Any,
    count: str | None = None,
    *,
    size: Any = None,
    kind: str | None = None,
    null: str = "degree",
    n_surrogates: int | None = None,
    trials_per_edge: float = 10,
    alternative: str = "two-sided",
    adjust: str = "holm",
    directed: bool | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> MotifTest:
    """Test whether small subgraphs are more or less frequent than in surrogates.

    Parameters
    ----------
    g, directed
        A graph or a stack, as `Graph` takes them. Weights are ignored.
    count
        "triads" (all 16), "dyads", "motifs", "stars" or "cycles". By default "triads", or
        "motifs" if `size` or `kind` is given.
    size, kind
        For motifs, as in `motifs`. For stars and cycles, `size` is one k or several; by default
        2 and 3 for stars, and 3 and 4 for cycles.
    null
        What surrogates keep: "degree", each node's in- and out-degree; "mutual", its mutual
        degree too; "shuffle", only the number of edges. "lattice" is the ring with as many.
    n_surrogates
        By default 1,000, or for a directed graph 50 for each count if that is more, so that an
        adjusted p-value can reach 0.05.
    trials_per_edge
        As in `rewire`.
    alternative
        "two-sided", "greater" (over-represented) or "less".
    adjust
        "holm", "bonferroni", "fdr" or "none", over each graph's counts.
    rng
        A seed or a NumPy Generator.
    workers
        Threads to use; by default, one per available CPU.
    progress
        Show a progress bar.

    Returns
    -------
    MotifTest

    Examples
    --------
    >>> from netkin import graph
    >>> result = graph.motif_test(graph.ring_lattice(40, 4), "cycles", size=3, rng=0)
    >>> result.names, result.observed, result.pvalues.round(3)
    (('3-cycles',), array([40]), array([0.002]))
    """
    graph = as_graph(g, "g", directed).binary()
    as_choice("null", null, tuple(_NULLS))
    as_choice("alternative", alternative, ALTERNATIVES)
    as_choice("adjust", adjust, ADJUSTMENTS)
    names, counter = _counter(count, size, kind, graph.directed)
    if n_surrogates is None:
        n_surrogates = max(1000, 50 * len(names) * graph.directed)
    observed = counter(graph)
    drawn = surrogate_measures(
        graph,
        {"counts": counter},
        null=null,
        n_surrogates=as_count("n_surrogates", n_surrogates, 2),
        trials_per_edge=trials_per_edge,
        rng=rng,
        workers=workers,
        progress=progress,
    ).null["counts"]
    # Differences are small whole numbers, where counts of 003 can be so large that they all tie.
    excess = np.moveaxis(drawn, -2, 0) - observed.astype(np.float64)
    shift, sd = excess.mean(axis=0), excess.std(axis=0, ddof=1)
    fixed: Flags = (shift == 0) & (sd == 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        z = -shift / sd
    pvalues = resampled_pvalues(np.zeros(observed.shape), excess, alternative)
    adjusted = np.ones(observed.shape)
    for index in np.ndindex(graph.stack_shape):
        adjusted[index][~fixed[index]] = adjust_pvalues(pvalues[index][~fixed[index]], adjust)
    summary = observed, observed + shift, sd, z, pvalues, adjusted, fixed
    return MotifTest(names, *summary, drawn, null, alternative, adjust)


def _counter(
    count: str | None, size: Any, kind: str | None, directed: bool
) -> tuple[Names, Callable[[Graph], Integers]]:
    """The names of the counts, and a function that takes them on one thread."""
    if count is None:
        count = "triads" if size is None and kind is None else "motifs"
    as_choice("count", count, ("triads", "dyads", "motifs", "stars", "cycles"))
    if kind is not None and count != "motifs":
        raise ValueError(f"kind is for motifs, not for {count}. Leave it out.")
    if size is not None and count in ("triads", "dyads"):
        raise ValueError(f"size is for motifs, stars and cycles, not for {count}. Leave it out.")
    if count == "triads":
        return TRIAD_NAMES, lambda g: triad_census(g, workers=1)
    if count == "dyads":
        return DYAD_NAMES, lambda g: dyad_census(g, workers=1)
    if count == "motifs":
        size = 3 if size is None else size
        chosen = "structural" if kind is None else as_choice("kind", kind, KINDS)
        return _motif_names(size), lambda g: motifs(g, size=size, kind=chosen, workers=1)
    default = (2, 3) if count == "stars" else (3, 4)
    given = np.ravel(default if size is None else size).tolist()
    sizes = list(dict.fromkeys(as_count("size", k, 1) for k in given))
    if not sizes:
        raise ValueError("size is empty. Give one k or several.")
    if count == "cycles":
        names = tuple(f"{k}-cycles" for k in sizes)
        return names, lambda g: np.stack([cycles(g, k, workers=1) for k in sizes], axis=-1)
    kinds = [(k, mode) for mode in (("out", "in") if directed else (None,)) for k in sizes]
    names = tuple(f"{k}-{mode or ''}stars" for k, mode in kinds)
    return names, lambda g: np.stack([stars(g, k, mode=mode) for k, mode in kinds], axis=-1)


def _motif_names(size: int) -> Names:
    numbers = range(1, len(motif_classes(size)) + 1)
    if size == 4:
        return tuple(map(str, numbers))
    as_triads = triads().of_code[connected_classes(3).codes]
    return tuple(f"{k} ({TRIAD_NAMES[t]})" for k, t in zip(numbers, as_triads, strict=True))
