"""Nodes and their names, at a size that suits their number."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from netkin._core.arrays import Names
from netkin._core.options import as_choice
from netkin._core.text import printable
from netkin.kernels._types import Floats
from netkin.plot.style import INK, SMALL
from netkin.plot.text import add_legend, literal, shortened, width_of

_FIT_INSIDE = 3  # Characters.
_FIT_BELOW = 12  # Characters, on each of two lines.
_MOST_NAMED = 30
_MOST_NUMBERED = 120
_KEY_ROW = 0.155  # Inches.


@dataclass(frozen=True)
class Nodes:
    """How a network's nodes are drawn.

    Attributes
    ----------
    inside, below
        The texts in and under the nodes; either may be empty.
    key
        The lines that say which name each number stands for.
    side
        The inches that the drawing needs each way.
    """

    inside: Names
    below: Names
    key: Names
    side: float

    @classmethod
    def named(cls, names: Names, node_labels: str) -> "Nodes":
        """Show the names where they fit, and else numbers with a key."""
        choice = as_choice("node_labels", node_labels, ("auto", "names", "numbers", "none"))
        p, texts = len(names), tuple(map(printable, names))
        side = min(max(3.0, 0.95 * p**0.5), 6.0 if p <= _MOST_NUMBERED else 4.5)
        if choice == "none" or (choice == "auto" and p > _MOST_NUMBERED):
            return cls((), (), (), side)
        if choice != "numbers" and max(map(len, texts)) <= _FIT_INSIDE:
            return cls(texts, (), (), side)
        lines = [textwrap.wrap(text, _FIT_BELOW, break_long_words=False) for text in texts]
        fit = all(len(each) <= 2 and all(len(x) <= _FIT_BELOW for x in each) for each in lines)
        if choice == "names" or (choice == "auto" and fit and p <= _MOST_NAMED):
            return cls((), tuple(map("\n".join, lines)), (), side)
        numbers = tuple(str(k + 1) for k in range(p))
        key = tuple(f"{k + 1}  {shortened(name)}" for k, name in enumerate(names))
        return cls(numbers, (), key, side)

    @property
    def diameter(self) -> float:
        """In points."""
        if self.inside:
            return 20.0 if max(map(len, self.inside)) == _FIT_INSIDE else 16.0
        return 9.0 if self.below else 4.5

    def draw(self, ax: Axes, at: Floats, colors: Any = "white") -> None:
        """Draw the nodes over any edges, and hide the axes."""
        x, y = at.T
        ax.scatter(x, y, self.diameter**2, colors, edgecolors=INK, linewidths=0.7, zorder=3)
        for text, (x, y) in zip(self.inside, at, strict=False):
            ax.text(x, y, text, ha="center", va="center_baseline", **literal(SMALL - 1), zorder=4)
        halo = [withStroke(linewidth=2.5, foreground="white")]
        for text, (x, y) in zip(self.below, at, strict=False):
            placing: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "top"}
            ax.annotate(text, (x, y), (0, -7), **placing, **literal(), path_effects=halo, zorder=4)
        ax.margins(0.13 if self.below else 0.07)
        ax.set_axis_off()

    def add_key(self, axes: Sequence[Axes], own_figure: bool) -> None:
        """List the numbered names to the right. A figure of our own grows to hold them."""
        if not self.key:
            return
        figure: Any = axes[-1].figure
        height = figure.get_figheight() - 0.5 if own_figure else axes[-1].bbox.height / figure.dpi
        columns = math.ceil(len(self.key) / max(int(height / _KEY_ROW), 1))
        blanks = [Line2D([], [], linestyle="none")] * len(self.key)
        style = {"ncols": columns, "handlelength": 0, "handletextpad": 0, "labelspacing": 0.3}
        if own_figure:
            figure.set_figwidth(figure.get_figwidth() + columns * (width_of(self.key) + 0.2))
            add_legend(figure, blanks, self.key, loc="outside right center", **style)
        else:
            if (earlier := axes[-1].get_legend()) is not None:
                axes[-1].add_artist(earlier).set_clip_on(False)
            beside = {"loc": "center left", "bbox_to_anchor": (1.0, 0.5)}
            add_legend(axes[-1], blanks, self.key, **beside, **style)


def add_edge_key(axes: Sequence[Axes], lines: dict[str, Line2D], own_figure: bool) -> None:
    """Say under the drawings what their lines mean."""
    handles, names = list(lines.values()), list(lines)
    columns = len(lines) if width_of(names) < 0.6 else 1
    if own_figure:
        add_legend(axes[0].figure, handles, names, loc="outside lower left", ncols=columns)
    else:
        below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0.0)}
        add_legend(axes[0], handles, names, **below, ncols=columns)
