"""Goodness of fit: the observed graph among graphs simulated from its model."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.frames import as_frame
from netkin._core.limits import check_result_size
from netkin._core.options import as_count, as_key, as_number
from netkin._core.parallel import count_workers
from netkin._core.pvalues import resampled_pvalues
from netkin._core.text import table, wrap
from netkin.ergm.chains import Chains, State
from netkin.ergm.model import Model, model_for
from netkin.ergm.results import Fit, as_fit
from netkin.ergm.simulation import MAX_SIMULATIONS, draw_blocks, packed, settle
from netkin.ergm.terms import UNDIRECTED_TRIADS, Term, as_terms
from netkin.graph.packed import Graph
from netkin.kernels._types import Flags, Floats
from netkin.kernels.ergm._distances import count_distances
from netkin.kernels.ergm._summary import TALLY_ENTRIES, measure_graphs
from netkin.kernels.graph._triads import TRIAD_NAMES

_MOST_NAMED = 4


@dataclass(frozen=True, eq=False)
class Panel:
    """One family of counts. `simulated` has a row per graph; the rest, an entry per label."""

    labels: tuple[str, ...]
    observed: Floats
    simulated: Floats
    low: Floats
    high: Floats
    pvalues: Floats

    @property
    def outside(self) -> Flags:
        """Where the observed count is outside the band."""
        return (self.observed < self.low) | (self.observed > self.high)


@dataclass(frozen=True, eq=False, repr=False)
class GoodnessOfFit:
    """What `goodness_of_fit` returns.

    `panels` holds "model" (the fit's own terms), "degree" (or "out_degree" and "in_degree"),
    "shared_partners", "distance" and "triads".
    """

    panels: dict[str, Panel]
    confidence: float

    def to_frame(self) -> Any:
        """A pandas frame with one row per count."""
        panels = self.panels.values()
        columns: dict[str, Any] = {
            "panel": np.repeat(list(self.panels), [len(panel.labels) for panel in panels]),
            "label": [label for panel in panels for label in panel.labels],
            "observed": np.concatenate([panel.observed for panel in panels]),
            "mean": np.concatenate([panel.simulated.mean(axis=0) for panel in panels]),
            "low": np.concatenate([panel.low for panel in panels]),
            "high": np.concatenate([panel.high for panel in panels]),
            "pvalue": np.concatenate([panel.pvalues for panel in panels]),
        }
        return as_frame(columns)

    def __repr__(self) -> str:
        rows = [["Panel", "Counts", "Outside", "At"]]
        for name, panel in self.panels.items():
            outside = [panel.labels[k] for k in np.flatnonzero(panel.outside)]
            named = ", ".join(outside[:_MOST_NAMED]) + ", ..." * (len(outside) > _MOST_NAMED)
            rows.append([name, str(len(panel.labels)), str(len(outside)), named or "-"])
        title = (
            f"Observed counts against the {100 * self.confidence:g}% bands of "
            f"{len(self.panels['model'].simulated):,} simulated graphs"
        )
        return f"{wrap(title)}\n\n{table(rows)}"


def goodness_of_fit(
    fit: Fit,
    *,
    n_simulations: int = 100,
    confidence: float = 0.95,
    interval: int | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> GoodnessOfFit:
    """Compare a graph with simulations from its fit, also on counts that the model leaves free.

    The counts are nodes by degree, edges by shared partners, pairs by distance, and triads by
    class. Each gets a band of simulated quantiles and a two-sided p-value, neither adjusted for
    their number. `interval` is as in `simulate`.

    Examples
    --------
    >>> import numpy as np
    >>> from netkin import ergm
    >>> ties = np.random.default_rng(0).random((20, 20)) < 0.2
    >>> checks = ergm.goodness_of_fit(ergm.fit(ties, ["edges"]), rng=0)
    >>> checks.panels["triads"].simulated.shape
    (100, 16)
    """
    graph = as_fit(fit, "fit").graph
    count = as_count("n_simulations", n_simulations, 2, MAX_SIMULATIONS)
    confidence = as_number("confidence", confidence, 0, 1)
    check_result_size(4 * count * graph.n_nodes, "Use fewer simulations.")
    model, start = model_for(fit.terms, graph), State.of_graph(graph)
    chains = Chains(start, graph.directed, fit.fixed_edges, as_key(rng), count_workers(workers))
    settle(chains, model, fit.coef, interval, None)
    triads = TRIAD_NAMES if graph.directed else UNDIRECTED_TRIADS
    # A term of zeros makes the summary hold its histograms.
    histograms = Term("", senders=np.zeros(model.n), partners=np.zeros(model.n))
    counter = Model(
        [*as_terms(triads, model.n, model.directed), histograms], model.n, model.directed
    )
    profiles = [{"model": fit.observed[None]} | _profiles(counter, graph)]
    for counts, ties in draw_blocks(chains, model, fit.coef, count, True, progress):
        profiles.append({"model": counts} | _profiles(counter, packed([ties], graph, (len(ties),))))
    # Ends that are draws keep a band whole, and its coverage from falling short.
    lowest = math.floor((count - 1) * ((1 - confidence) / 2))
    highest = math.ceil((count - 1) * ((1 + confidence) / 2))
    panels = {}
    for name in profiles[0]:
        values = np.concatenate([profile[name] for profile in profiles])
        labels = {"model": fit.terms, "triads": triads}.get(name)
        if labels is None:
            labels, values = _trimmed(values, name == "distance")
        low, high = np.sort(values[1:], axis=0)[[lowest, highest]]
        pvalues = resampled_pvalues(values[0], values[1:], "two-sided")
        panels[name] = Panel(labels, values[0], values[1:], low, high, pvalues)
    return GoodnessOfFit(panels, confidence)


def _profiles(counter: Model, graphs: Graph) -> dict[str, Floats]:
    """Each panel's counts, with a row for each graph."""
    links, count = (graphs.starts, graphs.targets), graphs.n_graphs
    summaries = np.empty((count, counter.readout.shape[1]))
    triads = np.empty((count, len(counter.terms)))
    measure_graphs(*links, counter.readout, counter.needs, summaries, triads)
    senders, receivers, partners = np.hsplit(summaries[:, TALLY_ENTRIES:], 3)
    distances = count_distances(*links) / (1 if counter.directed else 2)
    distances[:, 0] = counter.n_pairs - distances.sum(axis=1)  # The pairs with no path.
    degrees = (
        {"out_degree": senders, "in_degree": receivers} if counter.directed else {"degree": senders}
    )
    return degrees | {"shared_partners": partners, "distance": distances, "triads": triads[:, :-1]}


def _trimmed(histograms: Floats, of_distances: bool) -> tuple[tuple[str, ...], Floats]:
    """Labels and columns up to the last that any graph uses. Pairs with no path go last."""
    kept = np.arange(np.flatnonzero(histograms.any(axis=0)).max(initial=0) + 1)
    if of_distances:
        return (*map(str, kept[1:]), "inf"), histograms[:, np.roll(kept, -1)]
    return tuple(map(str, kept)), histograms[:, kept]
