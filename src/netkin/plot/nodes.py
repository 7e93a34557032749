"""Nodes and their names, at a size that suits their number."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from netkin._core.arrays import Names
from netkin._core.options import as_choice
from netkin._core.text import printable
from netkin.kernels._types import Floats
from netkin.plot.style import INK, PAGE, SMALL, grid_columns
from netkin.plot.text import add_legend, literal, told_apart, width_of

_FIT_INSIDE = 3  # Characters.
_FIT_BELOW = 12  # Characters, on each of two lines.
_MOST_NAMED = 25
_MOST_NUMBERED = 120
_KEY_ROW = 0.155  # Inches.
_NARROWEST = 4.0  # Inches that the key to the lines needs.
_IN_A_NODE: dict[str, Any] = {
    "ha": "center",
    "va": "center_baseline",
    "zorder": 4,
    "in_layout": False,
}
_BACKING = {"boxstyle": "round,pad=0.1", "facecolor": "white", "linewidth": 0, "alpha": 0.85}


@dataclass(frozen=True)
class Nodes:
    """How a network's nodes are drawn.

    Attributes
    ----------
    inside, below
        The texts in and under the nodes; either may be empty.
    key
        The lines that say which name each number stands for.
    n
        The number of nodes.
    """

    inside: Names
    below: Names
    key: Names
    n: int

    @classmethod
    def named(cls, names: Names, node_labels: str) -> Nodes:
        """Show the names where they fit, and else numbers with a key."""
        choice = as_choice("node_labels", node_labels, ("auto", "names", "numbers", "none"))
        p, texts = len(names), tuple(map(printable, names))
        if choice == "none" or (choice == "auto" and p > _MOST_NUMBERED):
            return cls((), (), (), p)
        if choice != "numbers" and max(map(len, texts)) <= _FIT_INSIDE:
            return cls(texts, (), (), p)
        lines = [textwrap.wrap(text, _FIT_BELOW, break_long_words=False) for text in texts]
        fit = all(len(each) <= 2 and all(len(x) <= _FIT_BELOW for x in each) for each in lines)
        if choice == "names" or (choice == "auto" and fit and p <= _MOST_NAMED):
            return cls((), tuple(map("\n".join, lines)), (), p)
        numbers = tuple(str(k + 1) for k in range(p))
        shown = told_apart(names, 96 if p <= _MOST_NAMED else 46)  # In one column, or in two.
        key = tuple(f"{k}  {name}" for k, name in enumerate(shown, 1))
        return cls(numbers, (), key, p)

    @property
    def diameter(self) -> float:
        """In points."""
        if self.inside:
            return 19.0 if max(map(len, self.inside)) == _FIT_INSIDE else 14.0
        return 9.0 if self.below else 4.5

    def draw(self, ax: Axes, at: Floats, colors: Any = "white") -> None:
        """Draw the nodes over any edges, and hide the axes."""
        x, y = at.T
        ax.scatter(x, y, self.diameter**2, colors, edgecolors=INK, linewidths=0.7, zorder=3)
        for text, (x, y) in zip(self.inside, at, strict=False):
            ax.text(x, y, text, **_IN_A_NODE, **literal(SMALL - 1))
        for text, (x, y) in zip(self.below, at, strict=False):
            placing: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "top"}
            ax.annotate(text, (x, y), (0, -7), **placing, **literal(), bbox=_BACKING, zorder=4)
        ax.margins(0.13 if self.below else 0.07)
        ax.autoscale_view()  # Now: without an axis or a title, the layout would use stale limits.
        ax.set_axis_off()

    def side(self, count: int) -> float:
        """The inches each way for each of `count` drawings: on one page, if the labels allow."""
        roomy = min(max(3.0, 0.95 * self.n**0.5), 5.0)
        each = 0.72 if self.below else self.diameter / 30 if self.inside else 0.0
        tight = max(2.4, each * self.n**0.5)
        return max(tight, min(roomy, PAGE / grid_columns(count, tight)))

    def add_keys(self, axes: Sequence[Axes], lines: dict[str, Line2D], own_figure: bool) -> None:
        """Say what the lines and the numbers mean. A figure of our own grows to hold both."""
        if own_figure:
            self._add_keys_below(axes[0].figure, lines)
            return
        last: Any = axes[-1]
        if lines:
            _add_lines(axes[0], lines, loc="upper center", bbox_to_anchor=(0.5, -0.04))
        if self.key:
            if (earlier := last.get_legend()) is not None:
                last.add_artist(earlier).set_clip_on(False)
            rows = max(int(last.bbox.height / last.figure.dpi / _KEY_ROW), 1)
            beside = {"loc": "center left", "bbox_to_anchor": (1.0, 0.5)}
            self._add_names(last, ncols=math.ceil(self.n / rows), **beside)

    def _add_keys_below(self, figure: Any, lines: dict[str, Line2D]) -> None:
        column = width_of(self.key) + 0.2
        columns = max(min(int(PAGE / column), math.ceil(len(self.key) / 6)), 1)
        for_names = _strip(math.ceil(len(self.key) / columns))
        for_both = for_names + _strip(len(lines) // _line_columns(lines))
        drawn = max(figure.get_figwidth(), _NARROWEST)
        width, height = max(drawn, columns * column), figure.get_figheight() + for_both
        figure.set_size_inches(width, height)
        left, bottom = (1.0 - drawn / width) / 2, for_both / height
        figure.get_layout_engine().set(rect=(left, bottom, 1.0 - 2 * left, 1.0 - bottom))
        if lines:
            _add_lines(figure, lines, loc="lower center", bbox_to_anchor=(0.5, for_names / height))
        if self.key:
            self._add_names(figure, ncols=columns, loc="lower center")

    def _add_names(self, owner: Any, **placing: Any) -> None:
        blanks = [Line2D([], [], linestyle="none")] * self.n
        spacing = {"handlelength": 0, "handletextpad": 0, "labelspacing": 0.3, "columnspacing": 1.5}
        add_legend(owner, blanks, self.key, **spacing, **placing)


def _strip(rows: int) -> float:
    """The inches that a key of so many rows takes."""
    return _KEY_ROW * rows + 0.15 if rows else 0.0


def _line_columns(lines: dict[str, Line2D]) -> int:
    """Numbers stand side by side, and sentences under each other."""
    return len(lines) if 0.0 < width_of(list(lines)) < 0.7 else 1


def _add_lines(owner: Any, lines: dict[str, Line2D], **placing: Any) -> None:
    spacing = {"handlelength": 3.2, "handletextpad": 0.7, "columnspacing": 1, "labelspacing": 0.3}
    handles, names = list(lines.values()), list(lines)
    add_legend(owner, handles, names, ncols=_line_columns(lines), **spacing, **placing)
