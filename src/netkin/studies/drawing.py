"""Figures that need no display, and leave pyplot's state alone."""

from typing import Any

from netkin._core.errors import import_extra


def panels(
    rows: int, columns: int, *, width: float = 3.4, height: float = 2.6, **sharing: Any
) -> tuple[Any, Any]:
    """A Matplotlib figure and its 2-D array of axes, each `width` by `height` inches.

    `sharing` takes `sharex`, `sharey` and the other options of `Figure.subplots`.
    """
    figure = import_extra("matplotlib.figure", "A study's figure").Figure(
        figsize=(columns * width, rows * height), layout="constrained"
    )
    axes = figure.subplots(rows, columns, squeeze=False, **sharing)
    for each in axes.flat:
        each.spines[["top", "right"]].set_visible(False)
    return figure, axes
