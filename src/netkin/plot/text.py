"""Users' names in figures: shown as they are, in a font that has their letters."""

import functools
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.font_manager import fontManager
from matplotlib.legend import Legend

from netkin._core.text import printable
from netkin.plot.style import NORMAL, SMALL

CHARACTER = 0.066  # A generous mean width of small text, in inches.
LONGEST = 48  # The characters of a name that an axis or a key shows.
_LONGEST_EVER = 100

# Matplotlib's own font has no Chinese, Japanese or Korean. These come with common systems.
_WIDER_FONTS = (
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Hiragino Sans",
    "Arial Unicode MS",
)


@functools.cache
def _wider_fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return [name for name in _WIDER_FONTS if name in installed]


def literal(size: float = SMALL) -> dict[str, Any]:
    """The properties of a text in which `$`, `_` and the like mean nothing."""
    family = [*matplotlib.rcParams["font.family"], *_wider_fonts()]
    return {"parse_math": False, "usetex": False, "fontsize": size, "fontfamily": family}


def shortened(name: object, most: int = LONGEST) -> str:
    """A name on one line. A long one loses its middle, as related items differ at either end."""
    text = printable(str(name))
    kept = most - 1
    return text if len(text) <= most else f"{text[: kept - kept // 2]}…{text[-(kept // 2) :]}"


def told_apart(names: Sequence[object], most: int = LONGEST) -> list[str]:
    """Names that are `shortened`, but less so if that would make two of them look the same."""
    n_different = len(set(map(str, names)))
    for length in range(most, _LONGEST_EVER, 8):
        texts = [shortened(name, length) for name in names]
        if len(set(texts)) == n_different:
            return texts
    return [f"({k}) {shortened(name, most)}" for k, name in enumerate(names, 1)]


def width_of(texts: Sequence[str]) -> float:
    """About how many inches the longest of these takes."""
    return CHARACTER * max(map(len, texts), default=0)


def set_title(ax: Axes, title: str, inches: float = 3.4) -> None:
    """A title in lines that fit this width."""
    width = int(inches / (CHARACTER * (NORMAL + 1) / SMALL))
    lines = (textwrap.fill(line, width) for line in title.split("\n"))
    # Without `y`, Matplotlib measures the axis for the title's place at each pass.
    ax.set_title("\n".join(lines), y=1.0, **literal(NORMAL + 1))


def set_ticks(axis: Any, names: Sequence[str], most: int | None = None, **style: Any) -> None:
    """Name the positions 0, 1, ...; evenly spaced ones if there are more than `most`."""
    step = math.ceil(len(names) / most) if most and names else 1
    axis.set_ticks(range(0, len(names), step), names[::step], **literal(), **style)


def add_legend(owner: Any, handles: Sequence[Any], names: Sequence[str], **placing: Any) -> Legend:
    """A legend on a figure or axes."""
    # The names go in afterwards, since Matplotlib hides those that start with an underscore.
    legend: Legend = owner.legend(
        handles, ["-"] * len(names), frameon=False, fontsize=SMALL, **placing
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **literal())
    return legend


def minus(labels: Sequence[object]) -> str:
    """Which way round a difference is."""
    first, second = told_apart(labels, 42)
    gap = " " if len(first + second) < 30 else "\n"
    return f"{first} minus{gap}{second}"
