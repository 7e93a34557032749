"""Observed values beside what chance gives."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from netkin._core.options import as_count, as_number
from netkin._core.pvalues import pvalue_text
from netkin.ergm.goodness import GoodnessOfFit, Panel
from netkin.graph.counting.motif_tests import MotifTest
from netkin.graph.groups.nbs import NetworkBasedStatistic
from netkin.graph.sizes.baseline import BaselineDifference
from netkin.networks.nulls.permutation import reaches
from netkin.plot.inputs import check_kind
from netkin.plot.style import BLUE, GREY, INK, NORMAL, ORANGE, PALE, many_axes, one_axes
from netkin.plot.text import add_legend, literal, set_ticks, shortened, width_of

_ABOVE = {"loc": "lower right", "bbox_to_anchor": (1.0, 1.0), "borderaxespad": 0.0}
_MOST_BINS = 40
_PANEL_TITLES = {
    "model": ("Model term", "Simulated sd from the mean"),
    "degree": ("Degree", "Nodes"),
    "out_degree": ("Out-degree", "Nodes"),
    "in_degree": ("In-degree", "Nodes"),
    "shared_partners": ("Shared partners", "Edges"),
    "distance": ("Distance", "Pairs"),
    "triads": ("Triad", "Triads"),
}


def null_distribution(test: Any, *, ax: Axes | None = None, label: str = "Statistic") -> Axes:
    """Draw a histogram of a test's resampled values, and a line at the observed one.

    Parameters
    ----------
    test
        One of `compare`'s `tests`, `compare_groups`'s `omnibus`, `group_study`'s `similarity`,
        a network-based statistic (its largest cluster), or one of `baseline_test`'s `tests`.
    label
        The statistic's name.

    Examples
    --------
    >>> import numpy as np, netkin
    >>> x, y = np.random.default_rng(0).normal(size=(2, 300, 5)).cumsum(axis=2)
    >>> test = netkin.compare(x, y, rng=0).tests["similarity"]
    >>> netkin.plot.null_distribution(test, label="sF").get_xlabel()
    'sF'
    """
    observed = _observed(test)
    null = test.null_distribution[np.isfinite(test.null_distribution)]
    ax = one_axes(ax, 3.6, 2.8)
    ax.hist(null, _bins(null), color=PALE, edgecolor=GREY, histtype="stepfilled", linewidth=0.6)
    line = ax.axvline(observed, color=ORANGE, linewidth=2.0)
    n_failed = len(test.null_distribution) - len(null)
    names = [
        f"observed: {observed:.4g}, p = {pvalue_text(test.pvalue)}",
        f"{len(null):,} resamples" + f" ({n_failed:,} more failed)" * bool(n_failed),
    ]
    add_legend(ax, [line, Patch(facecolor=PALE, edgecolor=GREY)], names, **_ABOVE)
    ax.set_xlabel(shortened(label), **literal(NORMAL))
    ax.set_ylabel("Resamples")
    ax.locator_params(axis="x", nbins=5)
    return ax


def _observed(test: Any) -> float:
    if isinstance(test, NetworkBasedStatistic):
        return test.clusters[0].size if test.clusters else 0.0
    if isinstance(test, BaselineDifference):
        return test.difference
    if not (hasattr(test, "statistic") and hasattr(test, "null_distribution")):
        raise TypeError(
            f"test must be one test, such as result.tests['similarity'], "
            f"not a {type(test).__name__}."
        )
    return float(test.statistic)


def _bins(values: Any) -> list[float]:
    """Bins' edges. Each holds equally many whole numbers if the values are such."""
    low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
    count = int(np.clip(len(values) ** 0.5, 5, _MOST_BINS))
    if (values == values.round()).all():
        step = np.ceil((high - low + 1) / count)
        return list(np.arange(low - 0.5, high + step, step))
    slack = 1e-6 * max(abs(low), abs(high))  # The values may differ by rounding alone.
    return list(np.linspace(low - slack, high + slack, count + 1))


def motif_spectrum(
    test: MotifTest, *, ax: Axes | None = None, alpha: float = 0.05, max_motifs: int = 40
) -> Axes:
    """Draw each count of `motif_test` as its z against the surrogates.

    For one graph, a bar is filled if its adjusted p-value reaches `alpha`. For a stack, the bars
    are means and each graph is a dot. A cross marks a count that no surrogate changes, and a
    triangle an infinite z. Of more than `max_motifs` counts, those with the largest z are shown.

    Examples
    --------
    >>> from netkin import graph, plot
    >>> g = graph.watts_strogatz(30, 4, 0.2, directed=True, rng=0)
    >>> plot.motif_spectrum(graph.motif_test(g, rng=0)).get_ylabel()
    'z against the surrogates'
    """
    check_kind(test, MotifTest, "test", "what graph.motif_test returns")
    alpha = as_number("alpha", alpha, 0.0, 1.0)
    z = test.z.reshape(-1, len(test.names))
    strength = np.where(np.isnan(z), -1.0, np.abs(z)).mean(axis=0)
    shown = np.sort(np.argsort(-strength, kind="stable")[: as_count("max_motifs", max_motifs, 1)])
    z, x, names = z[:, shown], np.arange(len(shown)), [shortened(test.names[k], 24) for k in shown]
    means = np.ma.masked_invalid(z).mean(axis=0).filled(0.0)

    ax = one_axes(ax, max(4.2, 1.0 + 0.2 * len(x)), 3.0 + width_of(names))
    key: dict[str, Any] = {}
    if test.z.ndim == 1:
        passes = reaches(test.adjusted[shown], alpha)
        ax.bar(x, means, color=np.where(passes, BLUE, "white"), edgecolor=BLUE)
        key[f"{'adjusted ' * (test.adjust != 'none')}p ≤ {alpha:g}"] = Patch(color=BLUE)
    else:
        key["mean"] = ax.bar(x, means, color=PALE)
        key["one graph"] = ax.plot(np.tile(x, len(z)), z.ravel(), ".", color=BLUE, ms=3)[0]
    if (fixed := np.isnan(z).all(axis=0)).any():
        key["never varies"] = ax.plot(x[fixed], means[fixed], "x", color=GREY, ms=5)[0]
    for end, marker, height in ((np.inf, "^", 0.97), (-np.inf, "v", 0.03)):
        if len(at := x[(z == end).any(axis=0)]):
            heights, edge = np.full(len(at), height), ax.get_xaxis_transform()
            key["infinite"] = ax.plot(at, heights, marker, color=ORANGE, transform=edge)[0]
    ax.axhline(0.0, color=INK, linewidth=0.7)
    ax.use_sticky_edges = False
    add_legend(ax, list(key.values()), list(key), ncols=len(key), **_ABOVE)
    set_ticks(ax.xaxis, names, rotation=90 * (max(map(len, names)) > 2))
    hidden = len(shown) < len(test.names)
    ax.set_xlabel("Subgraph" + f": the {len(shown)} most extreme of {len(test.names)}" * hidden)
    ax.set_ylabel("z against the surrogates")
    return ax


def goodness_of_fit(result: GoodnessOfFit, *, axes: Any = None) -> Any:
    """Draw each of `ergm.goodness_of_fit`'s `panels`, and return their axes.

    Observed counts are dots, or diamonds if they lie outside the simulations' band. The model's
    terms are standardised, and triads are on a logarithmic scale, as both vary much in size.

    Examples
    --------
    >>> from netkin import ergm, graph, plot
    >>> fit = ergm.fit(graph.erdos_renyi(20, 4, rng=0), ["edges"])
    >>> len(plot.goodness_of_fit(ergm.goodness_of_fit(fit, rng=0)))
    5
    """
    check_kind(result, GoodnessOfFit, "result", "what ergm.goodness_of_fit returns")
    own_figure = axes is None
    terms = [shortened(label, 24) for label in result.panels["model"].labels]
    axes = many_axes(axes, len(result.panels), 3.4, 2.3 + width_of(terms) / 2)
    for ax, (name, panel) in zip(axes, result.panels.items(), strict=True):
        _draw_panel(ax, name, panel)
    key = {
        f"{100 * result.confidence:g}% of simulations": Patch(color=PALE),
        "observed": Line2D([], [], color=INK, marker="o", markersize=3.5, linestyle="none"),
        "observed, outside the band": Line2D(
            [], [], color=ORANGE, marker="D", ms=5, linestyle="none"
        ),
    }
    owner, placing = axes[0], _ABOVE
    if own_figure:
        owner, placing = axes[0].figure, {"loc": "outside upper center", "ncols": len(key)}
    add_legend(owner, list(key.values()), list(key), **placing)
    return axes


def _draw_panel(ax: Axes, name: str, panel: Panel) -> None:
    counts = np.array([panel.low, panel.observed, panel.high])
    if name == "model":
        sd = panel.simulated.std(axis=0)
        counts = (counts - panel.simulated.mean(axis=0)) / np.where(sd > 0, sd, 1.0)
    low, observed, high = counts
    x, outside = np.arange(len(observed)), panel.outside
    ax.bar(x, high - low, 0.8, low, color=PALE, edgecolor=PALE, linewidth=0.5)
    ax.plot(x[~outside], observed[~outside], "o", color=INK, markersize=3.5)
    ax.plot(x[outside], observed[outside], "D", color=ORANGE, markersize=5)
    ax.use_sticky_edges = False
    names = [shortened(label, 24) for label in panel.labels]
    if name in ("model", "triads"):
        set_ticks(ax.xaxis, names, 20, rotation=90 * (width_of(names) * len(names) > 2.4))
    else:
        # Counted from the end, where the unreachable pairs are.
        ticks = x[::-1][:: -(-len(x) // 8)]
        ax.set_xticks(ticks, [names[k] for k in ticks], **literal())
    if name == "triads":
        ax.set_yscale("symlog", linthresh=1.0, linscale=0.5)
        ax.set_ylim(-0.4, 2.0 * max(counts.max(), 5.0))
        ax.yaxis.set_major_formatter("{x:,.0f}")
    elif name == "model":
        ax.set_xlim(-1.5, len(x) + 0.5)
    else:
        ax.locator_params(axis="y", integer=True)
    across, up = _PANEL_TITLES[name]
    ax.set(xlabel=across, ylabel=up)
