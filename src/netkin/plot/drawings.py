"""Networks as nodes and edges."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from netkin._core.arrays import Names
from netkin._core.options import as_count, as_number
from netkin.kernels._types import Floats
from netkin.plot.inputs import as_names, as_network, as_networks
from netkin.plot.nodes import Nodes
from netkin.plot.placing import positions
from netkin.plot.style import BLUE, DASHED, GREY, ORANGE, SMALL, many_axes, one_axes
from netkin.plot.text import LONGEST, minus, set_title, shortened, told_apart

_THINNEST = 0.3  # Points.
_FAINTEST = 0.25  # The share of ink in the weakest edge.
_MOST_ARROWS = 1_000  # More hide each other's heads, and take minutes to draw.
_TITLE_HEIGHT = 0.35  # Inches.


def network(
    network: Any, *, ax: Axes | None = None, title: str | None = None, **options: Any
) -> Axes:
    """Draw one network. `options` are those of `networks`.

    Examples
    --------
    >>> from netkin import graph, plot
    >>> plot.network(graph.ring_lattice(8, 2), title="A ring").get_title()
    'A ring'
    """
    weights, nodes = as_network(network, "network", options.pop("nodes", None))
    axes = None if ax is None else [one_axes(ax)]
    drawn: Axes = _draw(
        weights[None], nodes, [shortened(title or "", 2 * LONGEST)], axes, **options
    )[0]
    return drawn


def networks(
    networks: Any,
    *,
    axes: Any = None,
    labels: Sequence[str] | None = None,
    nodes: Sequence[str] | None = None,
    layout: Any = "spring",
    scale: float | None = None,
    node_labels: str = "auto",
    max_edges: int = 1000,
) -> Any:
    """Draw networks side by side, on one layout and one edge scale, and return their axes.

    Positive edges are solid blue and negative ones dashed orange; stronger ones are wider and
    darker. An asymmetric network gets arrows from row to column, and a self-loop is a ring.

    Parameters
    ----------
    networks
        A stack or list of networks or graphs, or the result of `compare` or `compare_groups`.
    axes, labels
        One Matplotlib axes and one title for each network.
    nodes
        Names to show, in the order of the first network's nodes.
    layout
        "spring", "circle", or `(p, 2)` positions.
    scale
        The absolute weight that gets the widest line; by default the largest in any network.
    node_labels
        "names", "numbers" with a key, "none", or "auto" for whichever has room.
    max_edges
        If a network has more edges, weak ones are hidden by one cut-off, which is stated.
        Equal edges, as in a binary graph, are drawn all or none.

    Examples
    --------
    >>> from netkin import graph, plot
    >>> rings = [graph.watts_strogatz(12, 4, p, rng=0) for p in (0.0, 0.3)]
    >>> [ax.get_title() for ax in plot.networks(rings, labels=["before", "after"])]
    ['before', 'after']
    """
    value, titles = _networks_in(networks)
    weights, names = as_networks(value, "networks", nodes)
    shown = told_apart(as_names(labels, "labels", titles or [""] * len(weights)), 64)
    return _draw(weights, names, shown, axes, layout, scale, node_labels, max_edges)


def difference_network(
    a: Any,
    b: Any = None,
    *,
    ax: Axes | None = None,
    labels: Sequence[str] | None = None,
    **options: Any,
) -> Axes:
    """Draw network `a` minus network `b`, or the difference in a result of `compare`.

    The nodes stand where `networks` puts them for the two. `options` are those of `networks`.

    Examples
    --------
    >>> from netkin import graph, plot
    >>> a, b = (graph.watts_strogatz(12, 4, p, rng=0) for p in (0.0, 0.3))
    >>> plot.difference_network(a, b, labels=["before", "after"]).get_title()
    'before minus after'
    """
    value, titles = _networks_in(a) if b is None else ([a, b], None)
    weights, nodes = as_networks(value, "networks", options.pop("nodes", None))
    if len(weights) != 2:
        raise ValueError(f"A difference needs two networks, not {len(weights):,}.")
    title = minus(as_names(labels, "labels", titles or ("first", "second")))
    options["layout"] = positions(options.get("layout", "spring"), weights)
    axes = None if ax is None else [one_axes(ax)]
    drawn: Axes = _draw(weights[:1] - weights[1:], nodes, [title], axes, **options)[0]
    return drawn


def _networks_in(value: Any) -> tuple[Any, Names | None]:
    """A comparison's networks and groups, or else the value itself."""
    if isinstance(getattr(value, "networks", None), tuple):
        return value.networks, value.labels
    return value, None


def _draw(
    weights: Floats,
    names: Names,
    titles: Sequence[str],
    axes: Any,
    layout: Any = "spring",
    scale: float | None = None,
    node_labels: str = "auto",
    max_edges: int = 1000,
) -> Any:
    largest = float(np.abs(weights).max())
    scale = largest if scale is None else as_number("scale", scale, 1e-300, 1e300)
    directed = bool(np.abs(weights - weights.swapaxes(1, 2)).max() > 1e-9 * largest)
    nodes, at = Nodes.named(names, node_labels), positions(layout, weights)
    edges = weights if directed else np.triu(weights)
    cutoff = _cutoff(edges, as_count("max_edges", max_edges, 1))
    shown = np.where(np.abs(edges) >= cutoff, edges, 0.0)
    sizes = np.unique(np.abs(edges[edges != 0]))
    is_binary = len(sizes) == 1 and sizes[0] == scale == 1.0
    most = int(np.count_nonzero(shown, axis=(1, 2)).max())
    widest = min(1.2 if is_binary else 4.5, (15.0 if is_binary else 60.0) / max(most, 1) ** 0.5)

    has_arrows = directed and most <= _MOST_ARROWS
    own_figure, side = axes is None, nodes.side(len(weights))
    axes = many_axes(axes, len(weights), side, side + _TITLE_HEIGHT)
    for ax, matrix, whole, title in zip(axes, shown, edges, titles, strict=True):
        _draw_edges(ax, matrix / (scale or 1.0), at, has_arrows, widest, nodes.diameter)
        nodes.draw(ax, at)
        set_title(ax, title, side if len(axes) > 1 else max(side, 4.0))
        remarks = [_remark(matrix, whole, cutoff), "directions not shown" * (directed > has_arrows)]
        if remark := "\n".join(filter(None, remarks)):
            corner = {"transform": ax.transAxes, "ha": "center", "va": "top"}
            ax.text(0.5, 0.0, remark, **corner, fontsize=SMALL, color=GREY)
    lines = {
        f"{sign * share * scale:.2g}".replace("-", "\N{MINUS SIGN}"): Line2D(
            [], [], **_pen(sign * share, widest)
        )
        for sign, share in ((1, 1.0), (1, 0.25), (-1, 0.25), (-1, 1.0))
        if (np.sign(shown) == sign).any() and not (is_binary and share < 1)
    }
    nodes.add_keys(axes, {} if is_binary and shown.min() >= 0 else lines, own_figure)
    return axes


def _cutoff(edges: Floats, max_edges: int) -> float:
    """The size from which edges are drawn. Equal edges are all drawn, or none of them."""
    sizes = np.abs(edges).reshape(len(edges), -1)
    if np.count_nonzero(sizes, axis=1).max() <= max_edges:
        return 0.0
    first_hidden = np.partition(sizes, -max_edges - 1, axis=1)[:, -max_edges - 1].max()
    return float(sizes.min(where=sizes > first_hidden, initial=sizes.max()))


def _remark(shown: Floats, edges: Floats, cutoff: float) -> str:
    n_shown, n_edges = np.count_nonzero(shown), np.count_nonzero(edges)
    if n_shown < n_edges:
        return f"{n_shown:,} of {n_edges:,} edges: those of size {cutoff:.3g} or more"
    return "" if n_edges else "no edges"


def _pen(strength: float, widest: float) -> dict[str, Any]:
    """The line of a weight over the scale. It is pale, not transparent, which prints badly."""
    size = min(abs(strength), 1.0)
    ink = _FAINTEST + (1.0 - _FAINTEST) * size**0.7
    return {
        "color": tuple(
            1.0 - ink * (1.0 - part) for part in to_rgb(BLUE if strength > 0 else ORANGE)
        ),
        "linewidth": max(_THINNEST, widest * size),
        "linestyle": "solid" if strength > 0 else DASHED,
    }


def _draw_edges(
    ax: Axes, strengths: Floats, at: Floats, has_arrows: bool, widest: float, diameter: float
) -> None:
    ends = np.argwhere(strengths)
    ends = ends[np.argsort(np.abs(strengths[*ends.T]), kind="stable")]  # The strongest on top.
    for node in np.flatnonzero(strengths.diagonal()):
        pen = _pen(strengths[node, node], widest)
        ring = (diameter + pen["linewidth"] + 4.0) ** 2
        x, y = at[node]
        ax.scatter(x, y, ring, facecolors="none", edgecolors=[pen.pop("color")], **pen)
    ends = ends[ends[:, 0] != ends[:, 1]]
    pens = [_pen(strength, widest) for strength in strengths[*ends.T]]
    if has_arrows:
        for (start, end), pen in zip(at[ends], pens, strict=True):
            _draw_arrow(ax, start, end, pen, diameter)
    elif pens:
        style: dict[str, Any] = {f"{name}s": [pen[name] for pen in pens] for name in pens[0]}
        ax.add_collection(LineCollection(list(at[ends]), **style, zorder=1))


def _draw_arrow(ax: Axes, start: Any, end: Any, pen: dict[str, Any], diameter: float) -> None:
    arrow = FancyArrowPatch(
        start,
        end,
        arrowstyle="-|>",
        connectionstyle="arc3,rad=0.12",  # So that the arc back has a path of its own.
        mutation_scale=6.0 + 1.5 * pen["linewidth"],
        shrinkB=diameter / 2,
        joinstyle="miter",
        in_layout=False,
        **pen,
    )
    ax.add_artist(arrow)
