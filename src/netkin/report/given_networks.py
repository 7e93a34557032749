"""The report on networks that were already estimated."""

from collections.abc import Mapping
from typing import Any

from netkin import plot
from netkin._core.frames import as_frame
from netkin.io.networks.loading import Networks
from netkin.kernels._types import Floats
from netkin.report.citations import SIMILARITY
from netkin.report.content import Picture, Report, Table

_MOST_DRAWN = 6
_MOST_NODES_DRAWN = 500
_MOST_IN_A_HEATMAP = 200


def given_networks(
    networks: Networks, matrix: Floats, pairs: Mapping[str, Any], correlation: str
) -> Report:
    """The report on all `pairs` of the networks, whose sF is `matrix`."""
    count, p, _ = networks.weights.shape
    loops = "included" if networks.weights.diagonal(0, 1, 2).any() else "taken as zero"
    methods = [
        f"We compared {count:,} {'' if networks.directed else 'un'}directed networks of {p:,} "
        f"nodes by the similarity sF = 1 / (1 + dF), where dF is the normalised Frobenius distance "
        f"between two weight matrices ({SIMILARITY}), with the diagonal {loops}.",
        f"We also report the {correlation.title()} correlation of their edge weights.",
        "Both are descriptive: no test was made.",
    ]
    frame = as_frame(dict(pairs)).sort_values("similarity", ascending=False, kind="stable")
    pictures = []
    if 2 < count <= _MOST_IN_A_HEATMAP:
        axes = plot.similarity_heatmap(matrix, labels=networks.labels)
        pictures.append(Picture("similarity", "sF of every pair of networks.", axes))
    if count <= _MOST_DRAWN and p <= _MOST_NODES_DRAWN:
        nodes = networks.nodes or range(1, p + 1)
        shown: dict[str, Any] = {"labels": networks.labels, "nodes": nodes}
        about = "The networks, on one layout and one edge scale."
        pictures.append(Picture("networks", about, plot.networks(networks.weights, **shown)))
        if count == 2:
            axes = plot.difference_network(networks.weights[0], networks.weights[1], **shown)
            pictures.append(Picture("difference", "Their difference, on the same layout.", axes))
    tables = [Table("pairs", "Each pair, most similar first.", frame)]
    return Report(f"The similarity of {count:,} networks", methods, tables, pictures)
