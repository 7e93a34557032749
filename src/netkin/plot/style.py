"""The colours and the blank figures that all plots share. Nothing here changes `rcParams`."""

import io
import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netkin._core.limits import check_limit
from netkin._core.options import as_count

MAX_AXES = 1_000  # In one figure.

# Okabe and Ito's palette for colour-blind readers, without its yellow, which is faint on paper.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLUE, ORANGE = COLORS[:2]
INK, GREY, PALE = "#222222", "#777777", "#CCCCCC"
COLORMAP = "cividis"
DASHED = (0, (3, 1.2))
SMALL, NORMAL = 8, 9  # Font sizes, in points.
PAGE = 7.25  # Inches. A wider figure is shrunk in print, and its lettering with it.

_MARKERS = "os^Dv<>P"
_LINES = ("-", "--", "-.", ":")


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """Let a notebook show the figure, though pyplot does not know of it."""
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def series(index: int) -> dict[str, Any]:
    """The colour, marker and dashes of one of several lines, which then differ in grey print too.

    Examples
    --------
    >>> from netkin import plot
    >>> plot.series(1)
    {'color': '#D55E00', 'marker': 's', 'linestyle': '--', 'markersize': 4}
    """
    cycles = {"color": COLORS, "marker": _MARKERS, "linestyle": _LINES}
    return {name: each[index % len(each)] for name, each in cycles.items()} | {"markersize": 4}


def panels(
    rows: int = 1, columns: int = 1, *, width: float = 3.4, height: float = 2.6, **sharing: Any
) -> tuple[Figure, Any]:
    """A figure and its 2-D array of axes, each `width` by `height` inches, without pyplot.

    `sharing` takes `sharex`, `sharey` and the other options of `Figure.subplots`.

    Examples
    --------
    >>> from netkin import plot
    >>> figure, axes = plot.panels(1, 2, sharey=True)
    >>> axes.shape
    (1, 2)
    """
    count = as_count("rows", rows, 1) * as_count("columns", columns, 1)
    check_limit("The figure would have {} panels", count, MAX_AXES, "Use several figures.")
    figure = _new_figure(columns * width, rows * height)
    axes = figure.subplots(rows, columns, squeeze=False, **sharing)
    for ax in axes.flat:
        _apply_style(ax)
    return figure, axes


def _new_figure(width: float, height: float) -> Figure:
    return _Figure(figsize=(width, height), layout="constrained")


def _apply_style(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=SMALL)
    ax.xaxis.label.set_fontsize(NORMAL)
    ax.yaxis.label.set_fontsize(NORMAL)


def grid(count: int, *, width: float = 3.4, height: float = 2.6) -> Any:
    """A 1-D array of `count` axes, in even rows on a new figure that fits a page if it can.

    Examples
    --------
    >>> from netkin import plot
    >>> len(plot.grid(5))
    5
    """
    columns = grid_columns(as_count("count", count, 1, MAX_AXES), width)
    rows = math.ceil(count / columns)
    figure = _new_figure(columns * width, rows * height)
    places, axes = figure.add_gridspec(rows, columns), np.empty(count, object)
    for index in range(count):
        axes[index] = figure.add_subplot(places[index])
        _apply_style(axes[index])
    return axes


def grid_columns(count: int, width: float) -> int:
    """How many of these panels `grid` puts in a row."""
    rows = math.ceil(count / max(2, int(PAGE / width), math.isqrt(count)))
    return math.ceil(count / rows)


def one_axes(ax: Axes | None, width: float = 4.2, height: float = 3.0) -> Axes:
    """The caller's axes, or those of a new figure of this size."""
    if ax is None:
        ax = panels(width=width, height=height)[1][0, 0]
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be one Matplotlib Axes, not a {type(ax).__name__}.")
    return ax


def many_axes(axes: Any, count: int, width: float, height: float) -> Any:
    """A 1-D array of `count` axes: the caller's, or those of a new figure."""
    if axes is None:
        return grid(count, width=width, height=height)
    given = np.ravel(axes)
    if len(given) != count or not all(isinstance(ax, Axes) for ax in given):
        raise ValueError(f"axes must hold {count} Matplotlib Axes, one for each panel.")
    return given
