"""Figure S2 of van Wijk et al.: a small world's L and C over all sizes and degrees at once."""

from typing import Any

import numpy as np

from netkin.studies import Design, panels
from netkin.studies.van_wijk import _sweeps
from netkin.studies.van_wijk._plots import AXIS_LABELS, RATIOS, RAW

_SIZES = (60, 80, 100, 150, 200, 300, 400, 500)
_DEGREES = (4, 6, 8, 10, 14, 20, 30, 40)
_N_CONTOURS = 9


def design(quick: bool) -> Design:
    """Every size with every degree."""
    sizes, degrees = (_SIZES[:5:2], _DEGREES[1:6:2]) if quick else (_SIZES, _DEGREES)
    factors = {"n": sizes, "k": degrees, "p": _sweeps.REWIRING}
    return _sweeps.in_batches(_sweeps.surrogate_trial, factors, quick)


def table(rows: Any) -> Any:
    """Mean L and C, and their ratios to the means of Erdős-Rényi graphs."""
    return _sweeps.with_ratios(rows)


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """The paper's surfaces, seen from above. A measure is constant along each contour."""
    figure, axes = panels(2, 2, width=4.4, height=3.2, sharex=True, sharey=True)
    for panel, (name, label) in zip(axes.flat, (RAW | RATIOS).items(), strict=True):
        surface = table.pivot(index="k", columns="n", values=name)
        # Quantiles, since the surfaces are steep in one corner and flat elsewhere.
        levels = np.unique(table[name].quantile(np.linspace(0, 1, _N_CONTOURS)))
        places = surface.columns, surface.index, surface
        panel.contourf(*places, levels=levels, cmap="Blues", alpha=0.6)
        contours = panel.contour(*places, levels=levels[1:-1], colors="k", linewidths=0.6)
        panel.clabel(contours, fmt="%.3g")
        panel.set_title(label, fontsize="medium")
        panel.set(xlabel=AXIS_LABELS["n"], ylabel=AXIS_LABELS["k"])
        panel.label_outer()
    return {"figure-s2": figure}
