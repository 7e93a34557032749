"""Figures with one column of panels for each sweep."""

from collections.abc import Mapping
from typing import Any

from netkin.studies import panels
from netkin.studies.van_wijk._sweeps import FIXED_DEGREE, FIXED_DENSITY, FIXED_SIZE

RAW = {"path_length": "Path length L", "clustering": "Clustering C"}
RATIOS = {"path_length_ratio": "L / L random", "clustering_ratio": "C / C random"}
AXIS_LABELS = {"n": "Nodes N", "k": "Average degree k", "p": "Rewiring probability p"}
# What each sweep varies, and what it holds fixed.
SWEEPS = {
    "size": ("n", f"k = {FIXED_DEGREE}"),
    "degree": ("k", f"N = {FIXED_SIZE}"),
    "density": ("n", f"Density {FIXED_DENSITY}"),
}
# Open markers of different shapes, so that curves which coincide all show.
_MARKERS, _OPEN = "os^x+v", {"markersize": 5, "fillstyle": "none"}


def sweep_figure(table: Any, measures: Mapping[str, str]) -> Any:
    """A row of panels for each measure, with a line for each value of the table's "curve"."""
    parts = table.groupby("sweep", sort=False)
    figure, axes = panels(len(measures), len(parts), sharex="col", sharey="row")
    curves, lines = table["curve"].unique(), {}
    for column, (sweep, part) in zip(axes.T, parts, strict=True):
        x, title = SWEEPS[sweep]
        column[0].set_title(title, fontsize="medium")
        column[-1].set_xlabel(AXIS_LABELS[x])
        for panel, name in zip(column, measures, strict=True):
            for curve, marker in zip(curves, _MARKERS, strict=False):
                points = part[part["curve"] == curve]
                (lines[curve],) = panel.plot(points[x], points[name], marker=marker, **_OPEN)
            panel.grid(alpha=0.25)
    for panel, label in zip(axes[:, 0], measures.values(), strict=True):
        panel.set_ylabel(label)
    if len(lines) > 1:
        n_columns = (len(lines) + 1) // 2
        figure.legend(
            lines.values(), lines, loc="outside lower center", ncols=n_columns, frameon=False
        )
    return figure
