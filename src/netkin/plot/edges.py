"""Edges' weights, one edge a row."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from netkin._core.options import as_choice, as_count
from netkin.networks.comparing.comparison import Comparison
from netkin.networks.nulls.bootstrap import EdgeIntervals
from netkin.networks.nulls.permutation import TIE_TOLERANCE, reaches
from netkin.plot.inputs import check_kind
from netkin.plot.style import BLUE, GREY, INK, NORMAL, ORANGE, PALE, one_axes
from netkin.plot.text import add_legend, literal, minus, set_ticks, told_apart, width_of

_ROW = 0.19  # Inches.
_ABOVE = {"loc": "lower right", "bbox_to_anchor": (1.0, 1.0)}


def edge_differences(
    result: Comparison, *, ax: Axes | None = None, kind: str = "largest", max_edges: int = 20
) -> Axes:
    """Show how the edges differ in a result of `compare`.

    Parameters
    ----------
    kind
        "largest" gives a row to each of the `max_edges` largest differences, and marks those
        whose adjusted p-value reaches the result's `alpha`. "histogram" counts all differences
        that are not 0, which shows whether a few edges differ much or many a little.

    Examples
    --------
    >>> import numpy as np, netkin
    >>> x, y = np.random.default_rng(0).normal(size=(2, 300, 5)).cumsum(axis=2)
    >>> ax = netkin.plot.edge_differences(netkin.compare(x, y, rng=0), max_edges=3)
    >>> len(ax.get_yticklabels())
    3
    """
    check_kind(result, Comparison, "result", "what netkin.compare returns")
    if as_choice("kind", kind, ("largest", "histogram")) == "histogram":
        ax, differences = one_axes(ax), result.edges.distribution
        reach = 1.001 * np.abs(differences).max(initial=TIE_TOLERANCE)
        half = int(np.clip(len(differences) ** 0.5, 4, 25))
        bins = np.linspace(-reach, reach, 2 * half + 1).tolist()
        ax.hist(differences, bins, color=BLUE, edgecolor="white")
        ax.set_ylabel("Edges")
        ax.locator_params(axis="y", integer=True)
        which = f"The {len(differences):,} differences in weight that are not 0"
    else:
        ax, which = _largest(result, ax, as_count("max_edges", max_edges, 1))
    ax.axvline(0.0, color=INK, linewidth=0.7)
    ax.set_xlabel(f"{which},\n{minus(result.labels)}", **literal(NORMAL))
    return ax


def edge_intervals(
    intervals: EdgeIntervals, *, ax: Axes | None = None, max_edges: int = 30
) -> Axes:
    """Show the `max_edges` strongest edges of `bootstrap_edges`'s result, with their intervals.

    Examples
    --------
    >>> import numpy as np, netkin
    >>> x = np.random.default_rng(0).normal(size=(300, 5)).cumsum(axis=1)
    >>> ax = netkin.plot.edge_intervals(netkin.bootstrap_edges(x, n_resamples=100, rng=0))
    >>> len(ax.get_yticklabels())
    10
    """
    check_kind(intervals, EdgeIntervals, "intervals", "what netkin.bootstrap_edges returns")
    edges = intervals.to_frame()
    rows = _ranked(edges["weight"].to_numpy(), as_count("max_edges", max_edges, 1))
    shown = edges.iloc[rows]
    ax = _row_axes(ax, shown["a"], shown["b"], intervals.network.directed)
    ax.hlines(range(len(rows)), shown["low"], shown["high"], color=BLUE, linewidth=1.5)
    ax.plot(shown["weight"], range(len(rows)), "o", color=INK, markersize=4)
    ax.axvline(0.0, color=GREY, linewidth=0.7)
    level = f"{100 * intervals.confidence:g}%"
    which = f",\nthe {len(rows):,} strongest of {len(edges):,}" * (len(rows) < len(edges))
    ax.set_xlabel(f"Weight and {level} bootstrap interval{which}", **literal(NORMAL))
    return ax


def _largest(result: Comparison, ax: Axes | None, max_edges: int) -> tuple[Axes, str]:
    edges = result.edges
    rows = _ranked(edges.difference, max_edges)
    values, differs = edges.difference[rows], reaches(edges.pvalue[rows], result.alpha)
    ax = _row_axes(ax, edges.a[rows], edges.b[rows], any(n.directed for n in result.networks))
    y = np.arange(len(rows))
    ax.hlines(y, 0.0, values, color=PALE, linewidth=1.5)
    marks = [
        *ax.plot(values[differs], y[differs], "o", color=ORANGE, markersize=6),
        *ax.plot(values[~differs], y[~differs], "o", color=GREY, markersize=5, mfc="white"),
    ]
    p = "p" if edges.adjust == "none" else "adjusted p"
    add_legend(ax, marks, [f"{p} ≤ {result.alpha:g}", "other edges"], ncols=2, **_ABOVE)
    if len(rows) == len(edges):
        return ax, "Difference in weight"
    return ax, f"The {len(rows):,} largest of {len(edges):,} differences in weight"


def _ranked(values: Any, count: int) -> Any:
    """The positions of the values that are largest in size, from the highest to the lowest."""
    largest = np.argsort(-np.abs(values), kind="stable")[:count]
    return largest[np.argsort(-values[largest], kind="stable")]


def _row_axes(ax: Axes | None, first: Any, second: Any, directed: bool) -> Axes:
    link = " → " if directed else " \N{EN DASH} "
    nodes = list(dict.fromkeys([*first, *second]))
    shown = dict(zip(nodes, told_apart(nodes, 24), strict=True))
    names = [shown[a] + link + shown[b] for a, b in zip(first, second, strict=True)]
    ax = one_axes(ax, 3.85 + width_of(names), 1.2 + _ROW * len(names))
    set_ticks(ax.yaxis, names)
    ax.set_ylim(len(names) - 0.4, -0.6)
    return ax
