"""The report on two graphs."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from netkin import plot
from netkin._core.frames import as_frame
from netkin.graph.packed import Graph
from netkin.graph.sizes.comparison import GraphComparison
from netkin.graph.sizes.normalization import KEPT_BY_NULL
from netkin.report import citations as cite
from netkin.report.content import Picture, Report, Table, in_words

_BASELINES = {
    "watts_strogatz": "Watts-Strogatz",
    "erdos_renyi": "Erdős-Rényi",
    "ring_lattice": "ring lattice",
    "barabasi_albert": "Barabási-Albert",
}
_MOST_NODES_DRAWN, _MOST_EDGES_DRAWN = 500, 20_000


def two_graphs(result: GraphComparison, graphs: Sequence[Graph], threshold: float | None) -> Report:
    """The report on `graph.compare` of these graphs, which were cut at `threshold`."""
    first, second = labels = [each.label for each in result.graphs]
    summaries: Any = [asdict(each) for each in result.graphs]
    tables = [
        Table("graphs", "The graphs.", as_frame(summaries)),
        Table(
            "measures",
            f"Each measure under each remedy: a is {first}, and b is {second}. The baseline's row "
            "holds the test, and the central 95% of the differences that size and density give.",
            result.to_frame(),
        ),
    ]
    tests = result.baseline.tests
    nulls = plot.grid(len(tests), width=2.4, height=2.6)
    for ax, (name, test) in zip(nulls, tests.items(), strict=True):
        plot.null_distribution(test, ax=ax, label=f"Difference in {measure_names([name])}")
    pictures = [
        Picture(
            "measures",
            "Both graphs' values under each remedy for size and density. Compare the bars of a "
            "pair; the pairs have different units.",
            plot.graph_measures(result),
        ),
        Picture(
            "baseline",
            f"Each difference, {first} minus {second}, beside those between baseline graphs of "
            "the same sizes and densities.",
            nulls,
        ),
    ]
    for side, graph, summary in zip("ab", graphs, result.graphs, strict=True):
        if graph.n_nodes <= _MOST_NODES_DRAWN and graph.n_edges <= _MOST_EDGES_DRAWN:
            nodes = graph.nodes or range(1, graph.n_nodes + 1)
            measured = graph if summary.weighted else graph.binary()
            drawn = plot.network(measured, title=summary.label, nodes=nodes)
            pictures.append(Picture(f"graph_{side}", f"The graph {summary.label}.", drawn))
    return Report(f"The graphs {in_words(labels)}", _methods(result, threshold), tables, pictures)


def _methods(result: GraphComparison, threshold: float | None) -> list[str]:
    test = result.baseline
    graphs = [
        f"{each.label} ({each.n_nodes:,} nodes, {each.n_edges:,} edges, "
        f"{'un' * (not each.directed)}directed)"
        for each in result.graphs
    ]
    kind = "weighted" if result.graphs[0].weighted else "binary"
    model = f"the {_BASELINES[test.baseline]} model"
    if test.p is not None:
        fitted = ", fitted to both graphs" * bool(test.fits)
        model += f" (rewiring probability {test.p:.3g}{fitted})"
    return [
        f"We compared the {kind} graphs {in_words(graphs)}.",
        f"We measured {measure_names(list(result.values))}.",
        *([] if threshold is None else [f"Weights below {threshold:g} were removed first."]),
        f"As graph measures depend on size and density ({cite.SIZE_AND_DENSITY}), each is given "
        f"raw, at the matched {result.match} of {result.matched_level:.3g}, as a ratio to the mean "
        f"of {test.n_draws:,} random graphs with {KEPT_BY_NULL[result.null]}, and on a scale "
        "from those (0) to a lattice (1), where these apply.",
        f"Each raw difference was tested, two-sided and without adjustment for the number of "
        f"measures, against {test.n_draws:,} pairs of graphs of the same sizes and densities from "
        f"{model}.",
    ]


def measure_names(names: Sequence[str]) -> str:
    """Measures as a sentence has them."""
    spelled = (name.replace("small_world", "small-world index") for name in names)
    return in_words([name.replace("_", " ") for name in spelled])
