"""Two graphs of any sizes, compared in every way that allows for size and density."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from netkin._core.frames import as_frame
from netkin._core.options import as_choice
from netkin._core.pvalues import pvalue_text
from netkin._core.text import note, printable, table, wrap
from netkin.graph.packed import Graph
from netkin.graph.sizes.baseline import BaselineTest, run_baseline_test
from netkin.graph.sizes.draws import Gauge, Simulation
from netkin.graph.sizes.inputs import two_graphs
from netkin.graph.sizes.normalization import KEPT_BY_NULL, RANDOM_NULLS
from netkin.graph.sizes.remedies import Remedies
from netkin.graph.weights import positive_range


@dataclass(frozen=True)
class GraphSummary:
    """What kind of graph was compared."""

    label: str
    n_nodes: int
    n_edges: int
    degree: float
    density: float
    directed: bool
    weighted: bool


@dataclass(frozen=True, eq=False, repr=False)
class GraphComparison:
    """The result of `compare`. Printing it gives a report.

    Attributes
    ----------
    graphs
        Each graph's label, size, density and kind.
    values
        `values[measure][method]` holds the two graphs' values. The methods are "raw", "matched",
        "ratio", "range" and "baseline", the mean of the baseline's draws. NaN is undefined, and
        a note then says why. The small-world index is a ratio already: it has no "range", and
        a "ratio" only against a null other than "shuffle".
    baseline
        The `BaselineTest`, with each measure's expected difference and p-value.
    match, matched_level
        "density" or "degree", and its value in the matched graphs.
    null
        The random graphs of "ratio" and "range".
    notes
        What a reader must know to interpret the numbers.
    """

    graphs: tuple[GraphSummary, GraphSummary]
    values: dict[str, dict[str, tuple[float, float]]]
    baseline: BaselineTest
    match: str
    matched_level: float
    null: str
    notes: list[str]

    @property
    def explained(self) -> dict[str, float]:
        """The baseline's difference as a share of the observed one; NaN if that is 0.

        It is above 1 if size and density alone would give more, and below 0 if the opposite.
        """
        return {
            name: math.nan
            if math.isclose(*test.observed)
            else test.expected_difference / test.difference
            for name, test in self.baseline.tests.items()
        }

    def to_dict(self) -> dict[str, Any]:
        """All results as plain values that JSON can hold; None is undefined."""
        test = self.baseline
        measures = {}
        for name, methods in self.values.items():
            found = test.tests[name]
            measures[name] = {
                method: {"a": _or_none(a), "b": _or_none(b), "difference": _or_none(a - b)}
                for method, (a, b) in methods.items()
            } | {
                "interval": list(found.interval),
                "pvalue": found.pvalue,
                "explained": _or_none(self.explained[name]),
            }
        return {
            "graphs": [asdict(each) for each in self.graphs],
            "measures": measures,
            "matched": {self.match: self.matched_level},
            "null": self.null,
            "baseline": {
                "model": test.baseline,
                "p": test.p,
                "own_p": [fit.p for fit in test.fits] if test.fits else None,
                "same_baseline": test.same_baseline,
                "n_draws": test.n_draws,
            },
            "notes": list(self.notes),
        }

    def to_frame(self) -> Any:
        """A pandas frame with one row per measure and method. The baseline's holds the test."""
        rows = [
            (name, method, a, b, a - b, *self._test_cells(name, method))
            for name, methods in self.values.items()
            for method, (a, b) in methods.items()
        ]
        columns = "measure", "method", "a", "b", "difference", "low", "high", "pvalue", "explained"
        return as_frame(dict(zip(columns, zip(*rows, strict=True), strict=True)))

    def _test_cells(self, name: str, method: str) -> tuple[float, ...]:
        test = self.baseline.tests[name]
        cells = *test.interval, test.pvalue, self.explained[name]
        return cells if method == "baseline" else (math.nan,) * len(cells)

    def __repr__(self) -> str:
        sizes = [["Graph", "Nodes", "Edges", "Degree", "Density", "Kind"]]
        for each in self.graphs:
            kind = "un" * (not each.directed) + "directed, "
            kind += "weighted" if each.weighted else "binary"
            numbers = f"{each.n_nodes:,}", f"{each.n_edges:,}", f"{each.degree:.4g}"
            sizes.append([printable(each.label), *numbers, f"{each.density:.3g}", kind])
        methods = f"Random graphs have {KEPT_BY_NULL[self.null]}. {self.baseline.description}"
        notes = map(note, self.notes)
        return "\n\n".join([table(sizes), *map(self._section, self.values), wrap(methods), *notes])

    def _section(self, name: str) -> str:
        titles = {
            "raw": "Raw",
            "matched": f"At {self.match} {self.matched_level:.3g}",
            "ratio": "Ratio to random graphs",
            "range": "From random (0) to lattice (1)",
            "baseline": "Baseline of the same size",
        }
        rows = [[printable(name), *(printable(each.label) for each in self.graphs), "Difference"]]
        for method, (a, b) in self.values[name].items():
            cells = ["undefined" if math.isnan(x) else f"{x:.4g}" for x in (a, b, a - b)]
            rows.append([f"  {titles[method]}", *cells])
        test, share = self.baseline.tests[name], self.explained[name]
        verdict = (
            f"  Size and density alone give a difference of {test.expected_difference:.3g} "
            f"(95%: {test.interval[0]:.3g} to {test.interval[1]:.3g})"
        )
        if share > 0:
            amount = f"{share:.0%} of" if share < 2 else f"{share:.3g} times"
            verdict += f", {amount} the raw one"
        elif share < 0:
            verdict += ", opposite to the raw one"
        return f"{table(rows)}\n{wrap(f'{verdict}; p-value {pvalue_text(test.pvalue)}.')}"


def _or_none(number: float) -> float | None:
    return None if math.isnan(number) else number


def compare(
    a: Any,
    b: Any,
    measures: Any = ("clustering", "path_length", "small_world"),
    *,
    match: str = "density",
    null: str = "shuffle",
    baseline: Any = "watts_strogatz",
    p: float | None = None,
    fit_to: str = "small_world",
    n_draws: int = 200,
    labels: tuple[str, str] = ("a", "b"),
    weighted: bool = True,
    directed: bool | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> GraphComparison:
    """See whether a difference between two graphs survives the remedies for size and density.

    Each measure is given raw, at matched density, normalised in both ways of `normalize`, and
    against a baseline model, which says how much of the difference size and density would produce.

    Parameters
    ----------
    a, b
        Two graphs of any sizes. If only one has weights, they are not measured.
    match
        Thin one graph to the other's "density" or average "degree". Its strongest edges stay;
        among equal ones, as in a binary graph, the result is the mean over random choices.
    null
        As for `normalize`.
    n_draws
        The number of random graphs behind each mean; at least 40.
    measures, baseline, p, fit_to, labels, weighted, directed, rng, workers, progress
        As for `baseline_test`.

    Examples
    --------
    >>> from netkin import graph
    >>> a, b = (graph.watts_strogatz(n, 10, 0.2, rng=0) for n in (200, 50))
    >>> result = graph.compare(a, b, rng=0)
    >>> round(result.explained["path_length"], 1)
    1.0
    """
    match = as_choice("match", match, ("density", "degree"))
    null = as_choice("null", null, RANDOM_NULLS)
    given = two_graphs(a, b, labels, directed, True)
    graphs = two_graphs(*given, labels, None, weighted)
    for graph in graphs:
        if graph.weighted:  # Before its weights may be set aside.
            positive_range(graph, "a comparison")
    notes = []
    if graphs[0].weighted != graphs[1].weighted:
        graphs = graphs[0].binary(), graphs[1].binary()
        notes.append("Only one graph has weights, so both were measured as binary graphs.")
    elif graphs[0].weighted:
        notes.append(
            "Each graph's random graphs and baseline carry its weights, so what size and density "
            "alone give includes the effect of the weights' scale and spread."
        )
    gauge, simulation = Gauge.of(measures), Simulation(rng, workers, progress)
    test = run_baseline_test(graphs, gauge, baseline, p, fit_to, n_draws, simulation)
    summaries = _summary(graphs[0]), _summary(graphs[1])
    level = min(getattr(summary, match) for summary in summaries)

    sides = []
    for k, graph in enumerate(graphs):
        remedies = Remedies(graph, gauge, n_draws, simulation, notes)
        raw = {name: each.observed[k] for name, each in test.tests.items()}
        share = level / getattr(summaries[k], match)
        sides.append(
            {"raw": raw, "matched": remedies.thinned(share, given[k]) or raw}
            | remedies.normalized(null)
            | {"baseline": {name: each.expected[k] for name, each in test.tests.items()}}
        )
    values = {
        name: {
            way: (found[name], sides[1][way][name])
            for way, found in sides[0].items()
            if name in found
        }
        for name in gauge.names
    }
    return GraphComparison(summaries, values, test, match, level, null, test.notes + notes)


def _summary(graph: Graph) -> GraphSummary:
    n, degree = graph.n_nodes, len(graph.targets) / graph.n_nodes
    return GraphSummary(
        graph.name, n, graph.n_edges, degree, degree / (n - 1), graph.directed, graph.weighted
    )
