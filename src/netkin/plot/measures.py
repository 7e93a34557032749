"""Graph measures of two groups or two graphs."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from netkin._core.options import as_choice, as_number
from netkin._core.pvalues import pvalue_text
from netkin.graph.groups.study import GroupStudy
from netkin.graph.sizes.comparison import GraphComparison
from netkin.kernels._types import Floats
from netkin.plot.inputs import check_kind
from netkin.plot.style import NORMAL, SMALL, many_axes, one_axes, series
from netkin.plot.text import add_legend, literal, set_ticks, set_title, shortened, told_apart

_METHODS = {
    "raw": "raw",
    "matched": "matched",
    "baseline": "baseline",
    "ratio": "ratio to\nrandom",
    "range": "random 0,\nlattice 1",
}
# Each graph's bar: its shift, and a fill that differs in grey print too.
_BARS: tuple[tuple[float, dict[str, Any]], ...] = (
    (-0.2, {}),
    (0.2, {"hatch": "////", "edgecolor": "white", "linewidth": 0}),
)


def density_sweep(
    study: GroupStudy, measure: str, *, ax: Axes | None = None, confidence: float = 0.95
) -> Axes:
    """Draw each group's mean of a measure over the densities of `group_study`, with a band.

    The band is the t interval of the mean at each density. Neither is adjusted for covariates or
    pairs; the p-value, of the areas under the curves, is. A mean that takes in an undefined
    value is left out. With one density or none, the bands are error bars.

    Examples
    --------
    >>> import numpy as np
    >>> from netkin import graph, plot
    >>> noise = np.random.default_rng(0).random((12, 20, 20))
    >>> study = graph.group_study(noise + noise.mT, ["a", "b"] * 6, n_surrogates=0, rng=0)
    >>> plot.density_sweep(study, "clustering").get_ylabel()
    'clustering'
    """
    check_kind(study, GroupStudy, "study", "what graph.group_study returns")
    curves = study.curves[as_choice("measure", measure, tuple(study.curves))]
    confidence = as_number("confidence", confidence, 0.5, 0.9999)
    densities, design = study.sweep.densities or (), study.design
    names = told_apart(design.labels, 36)
    tested = f"family-wise p = {pvalue_text(study.tests[measure].adjusted_pvalue)}"
    ax, lines = one_axes(ax, 3.6, 3.2), []
    for side, members in enumerate((design.in_first, ~design.in_first)):
        mean, margin = _mean_and_margin(curves[members], confidence)
        style = series(side)
        if len(densities) > 1:
            lines += ax.plot(densities, mean, **style, markevery=-(-len(densities) // 25))
            band = (densities, mean - margin, mean + margin)
            ax.fill_between(*band, color=style["color"], alpha=0.2, linewidth=0)
        else:
            ax.errorbar([side], mean, margin, **style, capsize=4)
    if lines:
        ax.set_xlabel("Density")
        above = {"loc": "lower left", "bbox_to_anchor": (0.0, 1.0), "borderaxespad": 0}
        blank = Line2D([], [], linestyle="none")
        add_legend(ax, [*lines, blank], [*names, f"areas: {tested}"], **above)
    else:
        set_ticks(ax.xaxis, [textwrap.fill(name, 18) for name in names])
        ax.set_xlabel(tested)
        ax.set_xlim(-0.6, 1.6)
    ax.set_ylabel(_spelled(measure), **literal(NORMAL))
    return ax


def _spelled(measure: str) -> str:
    return shortened(measure, 32).replace("_", " ")


def _mean_and_margin(curves: Floats, confidence: float) -> tuple[Floats, Floats]:
    from scipy.special import stdtrit

    n = len(curves)
    error = curves.std(axis=0, ddof=1) / n**0.5 if n > 1 else np.full(curves.shape[1], np.nan)
    return curves.mean(axis=0), stdtrit(n - 1, (1.0 + confidence) / 2) * error


def graph_measures(result: GraphComparison, *, axes: Any = None) -> Any:
    """Draw both graphs' values of each measure in `graph.compare`, under each remedy for size.

    Returns one axes for each measure. The ratio and the range have no unit, so compare the two
    bars of a pair, and not one pair with another.

    Examples
    --------
    >>> from netkin import graph, plot
    >>> a, b = (graph.watts_strogatz(n, 6, 0.2, rng=0) for n in (60, 30))
    >>> [ax.get_title() for ax in plot.graph_measures(graph.compare(a, b, rng=0))]
    ['clustering', 'path length', 'small world']
    """
    check_kind(result, GraphComparison, "result", "what graph.compare returns")
    own_figure = axes is None
    axes = many_axes(axes, len(result.values), 3.6, 3.0)
    for ax, (measure, found) in zip(axes, result.values.items(), strict=True):
        methods = [method for method in _METHODS if method in found]
        x, values = np.arange(len(methods)), np.array([found[method] for method in methods])
        bars = [
            ax.bar(x + shift, values[:, side], 0.38, color=series(side)["color"], **fill)
            for side, (shift, fill) in enumerate(_BARS)
        ]
        for at, side in np.argwhere(np.isnan(values)):
            ax.text(at + _BARS[side][0], 0, " undefined", rotation=90, ha="center", fontsize=SMALL)
        set_ticks(ax.xaxis, [_METHODS[method] for method in methods])
        ax.set_xlim(-0.6, len(methods) - 0.4)
        set_title(ax, _spelled(measure))
    names = told_apart([each.label for each in result.graphs])
    if own_figure:
        add_legend(axes[0].figure, bars, names, loc="outside lower center")
    else:
        add_legend(axes[0], bars, names)
    return axes
