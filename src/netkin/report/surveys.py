"""The reports on survey groups."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from netkin import plot
from netkin._core.errors import import_extra
from netkin._core.frames import as_frame
from netkin.networks.comparing.comparison import Comparison
from netkin.networks.comparing.group_results import GroupComparison
from netkin.networks.comparing.study import PairEffects
from netkin.networks.comparing.summary import TEST_TITLES
from netkin.report import survey_methods
from netkin.report.content import Picture, Report, Table, in_words

_NETWORKS_A_FIGURE = 4  # More would not fit on a page.
_MOST_DRAWN = 60  # Groups whose own networks are drawn.
_MOST_WITH_INTERVALS = 6
_EDGES = "Solid blue edges are positive, dashed orange ones negative, and wider ones stronger."


def two_groups(result: Comparison, settings: Mapping[str, Any]) -> Report:
    """The report on `compare`, which was called with `settings`."""
    first, second = result.labels
    which = f"First is {first}, and second is {second}."
    edges, nodes = result.edges.to_frame(), result.nodes.to_frame()
    tables = [
        _groups(result),
        Table("similarity", "How alike the networks are.", _effects([result])),
        Table("tests", "The tests of any difference.", result.to_frame()),
        Table("edges", f"Each edge's test, clearest first. {which}", _clearest_first(edges)),
        Table("nodes", f"Each node's tests, clearest first. {which}", _clearest_first(nodes)),
        _weights(result),
    ]
    nulls = plot.grid(len(result.tests), width=2.4, height=2.6)
    for ax, (name, test) in zip(nulls, result.tests.items(), strict=True):
        plot.null_distribution(test, ax=ax, label=TEST_TITLES[name])
    pictures = [
        *_networks(result),
        *(_differences(result) if result.edges.difference.any() else []),
        Picture("tests", "Each statistic beside its values if the networks were equal.", nulls),
        *_intervals(result),
    ]
    methods = survey_methods.two_groups(result, settings)
    return Report(f"The networks of {in_words(result.labels)}", methods, tables, pictures)


def _differences(result: Comparison) -> list[Picture]:
    first, second = result.labels
    return [
        Picture(
            "difference",
            f"The difference network, on the same layout. Solid blue edges are higher in {first}, "
            f"and dashed orange ones in {second}. It shows all differences, significant or not.",
            plot.difference_network(result),
        ),
        Picture("edge_differences", "The edges that differ most.", plot.edge_differences(result)),
        Picture(
            "edge_histogram",
            "Whether a few edges differ much, or many a little.",
            plot.edge_differences(result, kind="histogram"),
        ),
    ]


def many_groups(
    result: GroupComparison, n_clusters: int | None, settings: Mapping[str, Any]
) -> Report:
    """The report on `compare_groups`, which was called with `settings`."""
    omnibus = {"statistic": [result.omnibus.statistic], "pvalue": [result.omnibus.pvalue]}
    tested = result.to_frame()[["statistic", "pvalue", "raw_pvalue", "n_resamples"]]
    about = f"Each pair, most similar first. Test: {TEST_TITLES[result.statistic]}."
    pairs = _effects(result.pairs).join(tested)
    tables = [
        _groups(result, cluster=result.clusters(n_clusters).membership),
        Table("omnibus", "The test of whether any networks differ.", as_frame(omnibus)),
        Table("pairs", about, pairs.sort_values("similarity", ascending=False, kind="stable")),
        _weights(result),
    ]
    if result.grouping:
        about = "Pairs within and between the parts of the grouping: medians."
        tables.insert(-1, Table("grouping", about, result.summarize().to_frame()))
    pictures = [
        Picture("similarity", "sF of every pair of groups.", plot.similarity_heatmap(result)),
        Picture(
            "groups",
            "The groups. Two without a line differ, and are not among the most similar pairs.",
            plot.group_graph(result),
        ),
        Picture(
            "omnibus",
            "The overall similarity beside its values if all networks were equal.",
            plot.null_distribution(result.omnibus, label="Overall sF"),
        ),
        *_networks(result),
        *_intervals(result),
    ]
    methods = survey_methods.many_groups(result, settings)
    return Report(f"The networks of {len(result.labels)} groups", methods, tables, pictures)


def _groups(result: Comparison | GroupComparison, **more: Any) -> Table:
    fields = ("n", "n_dropped", "n_edges")
    columns = {name: [getattr(each, name) for each in result.networks] for name in fields}
    frame = as_frame({"group": result.labels, **columns, **more})
    return Table("groups", "Each group's rows and edges.", frame)


def _effects(pairs: Sequence[PairEffects]) -> Any:
    def corrected(field: str) -> list[float]:
        return [getattr(pair.corrected, field, np.nan) for pair in pairs]

    return as_frame(
        {
            "a": [pair.labels[0] for pair in pairs],
            "b": [pair.labels[1] for pair in pairs],
            "similarity": [pair.similarity for pair in pairs],
            "chance_similarity": [pair.chance_similarity for pair in pairs],
            "corrected": corrected("estimate"),
            "low": corrected("low"),
            "high": corrected("high"),
            "edge_correlation": [pair.edge_correlation for pair in pairs],
        }
    )


def _clearest_first(tests: Any) -> Any:
    return tests.iloc[np.lexsort((-tests["difference"].abs(), tests["pvalue"]))]


def _weights(result: Comparison | GroupComparison) -> Table:
    frames = [each.to_frame() for each in result.intervals or result.networks]
    joined = import_extra("pandas", "--out").concat(frames, keys=result.labels, names=["group"])
    about = "Each group's edge weights" + ", with bootstrap intervals" * bool(result.intervals)
    return Table("networks", f"{about}.", joined.reset_index("group"))


def _networks(result: Comparison | GroupComparison) -> list[Picture]:
    """The networks, a few to a figure, all on one layout and scale."""
    networks, labels = result.networks[:_MOST_DRAWN], result.labels[:_MOST_DRAWN]
    largest = max(np.abs(each.weights).max() for each in networks)
    shared: dict[str, Any] = {"layout": plot.layout(networks), "scale": largest or None}
    caption = f"The networks, on one layout and one edge scale. {_EDGES}"
    if len(result.labels) > _MOST_DRAWN:
        caption += f" Only the first {_MOST_DRAWN} groups are drawn."
    pictures = []
    for number, start in enumerate(range(0, len(labels), _NETWORKS_A_FIGURE), 1):
        part = slice(start, start + _NETWORKS_A_FIGURE)
        name = "networks" if len(labels) <= _NETWORKS_A_FIGURE else f"networks_{number}"
        axes = plot.networks(networks[part], labels=labels[part], **shared)
        pictures.append(Picture(name, caption, axes))
    return pictures


def _intervals(result: Comparison | GroupComparison) -> list[Picture]:
    if not result.intervals or len(result.labels) > _MOST_WITH_INTERVALS:
        return []
    return [
        Picture(f"intervals_{k}", f"The strongest edges of {label}.", plot.edge_intervals(each))
        for k, (label, each) in enumerate(zip(result.labels, result.intervals, strict=True), 1)
    ]
