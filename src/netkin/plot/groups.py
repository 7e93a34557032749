"""The similarities among many groups."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from netkin._core.arrays import Names, is_frame, real_array
from netkin._core.options import as_choice, as_flag, as_number
from netkin._core.stacks import as_stack
from netkin.kernels._types import Flags, Floats
from netkin.networks.comparing.group_results import GroupComparison
from netkin.plot.inputs import as_names, check_kind
from netkin.plot.nodes import Nodes
from netkin.plot.placing import positions
from netkin.plot.style import BLUE, COLORMAP, DASHED, NORMAL, ORANGE, SMALL, one_axes
from netkin.plot.text import set_ticks, told_apart, width_of

_MEASURES = {"similarity": "sF", "corrected": "corrected sF", "edge_correlation": "scor"}
_MOST_WITH_NUMBERS = 12
_MOST_TICKS = 60
# The layout need not measure what stays inside the axes.
_IN_A_CELL: dict[str, Any] = {"ha": "center", "va": "center", "size": SMALL, "in_layout": False}
_THINNEST, _WIDEST = 0.7, 3.2  # Points.


def similarity_heatmap(
    result: Any,
    *,
    ax: Axes | None = None,
    measure: str = "similarity",
    labels: Sequence[str] | None = None,
    reorder: bool = True,
) -> Axes:
    """Show the similarity of every pair as a colour, and mark the pairs that differ.

    Parameters
    ----------
    result
        What `compare_groups` returns, or a square matrix such as `pairwise_similarity`'s.
    measure
        "similarity", "corrected" or "edge_correlation". An undefined value stays blank, and so
        does the diagonal, which would take up most of the colour scale.
    labels
        Names for the rows.
    reorder
        Whether similar groups are put next to each other.

    Examples
    --------
    >>> from netkin import plot
    >>> matrix = [[1.0, 0.6, 0.9], [0.6, 1.0, 0.5], [0.9, 0.5, 1.0]]
    >>> ax = plot.similarity_heatmap(matrix, labels=["AT", "IT", "DE"])
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['IT', 'AT', 'DE']
    """
    title = _MEASURES[as_choice("measure", measure, tuple(_MEASURES))]
    values, names, different = _pairs(result, measure)
    names, k = as_names(labels, "labels", names), len(values)
    order = _tree_order(values) if as_flag("reorder", reorder) else np.arange(k)
    values, different = values[np.ix_(order, order)], different[np.ix_(order, order)]
    ticks = told_apart([names[index] for index in order], 28)
    side = float(np.clip(k * (0.42 if k <= _MOST_WITH_NUMBERS else 0.115), 2.6, 7.0))
    ax = one_axes(ax, side + width_of(ticks) + 1.1, side + width_of(ticks) + 0.5)
    image = ax.imshow(values, cmap=COLORMAP, aspect="auto", interpolation="nearest")
    set_ticks(ax.xaxis, ticks, _MOST_TICKS, rotation=90 * (max(map(len, ticks)) > 2))
    set_ticks(ax.yaxis, ticks, _MOST_TICKS)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    bar = ax.figure.colorbar(image, ax=ax, shrink=0.8, aspect=30)
    bar.set_label(title, fontsize=NORMAL)
    bar.ax.tick_params(labelsize=SMALL)

    inks = np.where(np.ma.filled(image.norm(values), 1.0) < 0.55, "white", "black")
    if k <= _MOST_WITH_NUMBERS:
        for i, j in np.argwhere(~np.isnan(values) | different):
            text = "" if np.isnan(values[i, j]) else f"{values[i, j]:.2f}"
            text += "*" if different[i, j] else ""
            ax.text(j, i, text, color=inks[i, j], **_IN_A_CELL)
    elif different.any():
        rows, columns = np.nonzero(different)
        ax.scatter(columns, rows, 14, inks[different], marker=(5, 2, 0), linewidths=0.5)
    if different.any():
        ax.set_title(f"* differs at {result.alpha:g}", loc="right", fontsize=SMALL)
    return ax


def group_graph(
    result: GroupComparison,
    *,
    ax: Axes | None = None,
    measure: str = "similarity",
    top: float = 0.2,
    layout: Any = "spring",
    node_labels: str = "auto",
) -> Axes:
    """Draw the groups of `compare_groups` as nodes, as in Figure 15 of Ulitzsch et al.

    A dashed blue line joins two groups whose networks do not differ significantly. A solid orange
    one joins two that differ but are among the most similar, and is wider the more alike they are.

    Parameters
    ----------
    measure
        "similarity", "corrected" or "edge_correlation".
    top
        The share of all pairs that count as the most similar.
    layout, node_labels
        As for `networks`.

    Examples
    --------
    >>> import numpy as np, netkin
    >>> rows = np.random.default_rng(0).normal(size=(3, 200, 4)).cumsum(axis=2)
    >>> ax = netkin.plot.group_graph(netkin.compare_groups(dict(zip("ABC", rows)), rng=0))
    >>> [text.get_text() for text in ax.texts]
    ['A', 'B', 'C']
    """
    check_kind(result, GroupComparison, "result", "what netkin.compare_groups returns")
    title = _MEASURES[as_choice("measure", measure, tuple(_MEASURES))]
    values, names, different = _pairs(result, measure)
    known = values[np.triu(~np.isnan(values))]
    top = as_number("top", top, 0.0, 1.0)
    lowest = np.quantile(known, 1.0 - top) if len(known) and top else np.inf
    same, close = np.triu(~different, 1), np.triu(different & (values >= lowest), 1)
    nodes, own_figure = Nodes.named(names, node_labels), ax is None
    at = positions(layout, (same + 0.5 * close)[None])
    ax = one_axes(ax, nodes.side(1), nodes.side(1))

    width = min(1.2, 12.0 / max(int(same.sum()), 1) ** 0.5)
    pen: dict[str, Any] = {"color": BLUE, "linestyle": DASHED, "linewidth": width}
    ax.add_collection(LineCollection(list(at[np.argwhere(same)]), **pen))
    lines = {f"no significant difference at {result.alpha:g}": Line2D([], [], **pen)}
    if close.any():
        ends = values[close].min(), values[close].max()
        widths = np.interp(values[close], ends, (_THINNEST, _WIDEST))
        ax.add_collection(LineCollection(list(at[np.argwhere(close)]), color=ORANGE, lw=widths))
        for value, each in zip(ends, (widths.min(), widths.max()), strict=True):
            text = f"different, but in the top {top:.0%}: {title} = {value:.2f}"
            lines[text] = Line2D([], [], color=ORANGE, linewidth=each)
    nodes.draw(ax, at)
    nodes.add_keys([ax], lines, own_figure)
    return ax


def _pairs(result: Any, measure: str) -> tuple[Floats, Names, Flags]:
    """The values with NaN on the diagonal, the groups' names, and which pairs differ."""
    if isinstance(result, GroupComparison):
        values, names, different = getattr(result, measure), result.labels, result.different
    else:
        stack = as_stack(result if is_frame(result) else real_array(result, "result"), "result")
        if stack.shape:
            raise ValueError("result must be one matrix of similarities, not a stack.")
        values, different = stack.array, np.zeros(stack.array.shape, bool)
        names = as_names(stack.nodes, "labels", range(stack.p))
    return np.where(np.eye(len(values), dtype=bool), np.nan, values), names, different


def _tree_order(similarity: Floats) -> Any:
    """The order of the leaves under average linkage. An undefined pair counts as the farthest."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    pairs = similarity[np.triu_indices(len(similarity), 1)]
    known = pairs[np.isfinite(pairs)]
    if len(known) < 2:
        return np.arange(len(similarity))
    distances = known.max() - np.where(np.isfinite(pairs), pairs, known.min())
    return leaves_list(linkage(distances, "average"))
