"""Power by sample size."""

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from netkin.networks.comparing.summary import TEST_TITLES
from netkin.plot.inputs import check_kind
from netkin.plot.style import PALE, one_axes, series
from netkin.plot.text import add_legend
from netkin.simulate.planning import Power


def power_curve(result: Power, *, ax: Axes | None = None) -> Axes:
    """Draw each test's power in `simulate.power` by sample size, with its standard error.

    Examples
    --------
    >>> from netkin import plot, simulate
    >>> pair = simulate.random_pairs(6, 0.5, "remove", edges="strongest", df=20, rng=0)
    >>> result = simulate.power(pair.first, pair.second, [50, 500], n_simulations=5, rng=0)
    >>> plot.power_curve(result).get_xlabel()
    'Rows a group'
    """
    check_kind(result, Power, "result", "what simulate.power returns")
    ax, (first, second) = one_axes(ax, 4.2, 3.5), result.n.T
    ax.axhline(0.8, color=PALE, linewidth=0.8, zorder=0)
    lines = [
        ax.errorbar(first, share, result.standard_error[name], elinewidth=0.7, **series(k))
        for k, (name, share) in enumerate(result.power.items())
    ]
    names = [TEST_TITLES[name] for name in result.power]
    add_legend(ax, lines, names, loc="lower left", bbox_to_anchor=(0.0, 1.0))
    ax.set_xlabel("Rows a group" if (first == second).all() else "Rows in the first group")
    ax.set(xlim=(0, 1.05 * first.max()), ylim=(-0.03, 1.03), ylabel=f"Power at {result.alpha:g}")
    ax.yaxis.set_major_formatter(PercentFormatter(1.0))
    return ax
