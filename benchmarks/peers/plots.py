"""Each plot, saved as a PNG, beside plain Matplotlib's drawing of the same marks."""

import io

import igraph
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.cluster.hierarchy import leaves_list, linkage

import netkin
from benchmarks.peers.measure import timed_row
from benchmarks.suites.cohorts import functional_networks
from benchmarks.suites.inputs import model_graph, random_networks, survey_groups
from netkin import ergm, graph, plot, simulate


def rows():
    for p, k in ((20, 6), (100, 18), (500, 4)):
        weights = np.asarray(model_graph("small world", p, k, True))
        work = f"{p} nodes, {p * k // 2:,} edges"
        yield row("network", work, [weights], lambda ax, w=weights: drawing(ax, w, layout(w)))
    for p in (20, 1000):
        weights = np.asarray(model_graph("small world", p, 4, True))
        calls = (lambda w=weights: plot.layout(w)), (lambda w=weights: layout(w))
        yield timed_row(f"`plot.layout`: {p:,} nodes", "igraph", *calls, tolerance=None)
    for count in (8, 200):
        matrix = netkin.pairwise_similarity(random_networks(count, 10, 0))
        work = f"{count} networks"
        yield row("similarity_heatmap", work, [matrix], lambda ax, m=matrix: heatmap(ax, m))
    yield from survey_rows()
    yield from graph_rows()


def row(name, work, arguments, draw):
    """`draw` takes one axes for each of netkin's. Titles, axis labels and keys are copied."""

    def ours():
        axes = np.ravel(getattr(plot, name)(*arguments))
        axes[0].figure.savefig(io.BytesIO(), format="png")
        return axes

    model = ours()

    def theirs():
        figure = Figure(model[0].figure.get_size_inches(), layout="constrained")
        grid = model[0].get_subplotspec().get_topmost_subplotspec().get_geometry()[:2]
        axes = [figure.add_subplot(*grid, k + 1) for k in range(len(model))]
        draw(*axes)
        for ax, like in zip(axes, model, strict=True):
            ax.set(title=like.get_title(), xlabel=like.get_xlabel(), ylabel=like.get_ylabel())
            add_key(ax, like.get_legend(), loc="upper right")
        for legend in model[0].figure.legends:
            add_key(figure, legend, loc="outside lower center", ncols=4)
        figure.savefig(io.BytesIO(), format="png")

    return timed_row(f"`plot.{name}`: {work}", "Matplotlib", ours, theirs, tolerance=None)


def add_key(owner, like, **placing):
    if like is not None:
        key = [Line2D([], [], label=text.get_text()) for text in like.get_texts()]
        owner.legend(handles=key, frameon=False, fontsize="small", **placing)


def layout(weights):
    ends = np.argwhere(np.triu(weights))
    g = igraph.Graph(len(weights), ends.tolist())
    return np.array(g.layout_fruchterman_reingold(np.abs(weights[*ends.T]).tolist()).coords)


def drawing(ax, weights, at):
    ends = np.argwhere(np.triu(weights))
    values = weights[*ends.T]
    colors = np.where(values > 0, "tab:blue", "tab:orange")
    ax.add_collection(LineCollection(at[ends], linewidths=3 * np.abs(values), colors=colors))
    ax.scatter(*at.T, 200, "white", edgecolors="black", zorder=3)
    for node, (x, y) in enumerate(at if len(at) <= 120 else []):
        ax.text(x, y, node, ha="center", va="center")
    ax.set_axis_off()


def heatmap(ax, matrix):
    order = leaves_list(linkage(1 - matrix[np.triu_indices(len(matrix), 1)], "average"))
    shown, step = matrix[np.ix_(order, order)], -(-len(order) // 60)
    ax.figure.colorbar(ax.imshow(shown))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(range(0, len(order), step), order[::step])
    for (i, j), value in np.ndenumerate(shown if len(shown) <= 12 else []):
        ax.text(j, i, f"{value:.2f}", ha="center", va="center")


def dots(ax, values, low, high):
    y = range(len(values))
    ax.hlines(y, low, high)
    ax.plot(values, y, "o")
    ax.set_yticks(y, [f"{k} - {k + 1}" for k in y])


def lines(ax, x, curves):
    for y, margin in curves.values():
        ax.errorbar(x, y, margin, marker="o")


def bars(ax, names, *heights):
    for k, each in enumerate(heights):
        ax.bar(np.arange(len(each)) + 0.4 * k, each, 0.4)
    step = -(-len(names) // 20)
    ax.set_xticks(range(0, len(names), step), names[::step])


def survey_rows():
    x, y, *more = survey_groups(21, (500,) * 8, 0)
    pair, work = netkin.compare(x, y, rng=0), "21 items"
    a, b = (each.weights for each in pair.networks)

    def both(left, right):
        at = layout(np.abs(a) + np.abs(b))
        drawing(left, a, at)
        drawing(right, b, at)

    def histogram(ax):
        ax.hist(test.null_distribution, 31, histtype="stepfilled")
        ax.axvline(test.statistic)

    yield row("networks", work, [pair], both)
    yield row("difference_network", work, [pair], lambda ax: drawing(ax, a - b, layout(a + b)))
    largest = np.sort(pair.edges.difference)[-20:]
    yield row("edge_differences", work, [pair], lambda ax: dots(ax, largest, 0, largest))
    intervals = netkin.bootstrap_edges(x, n_resamples=100, rng=0)
    edges = intervals.to_frame().nlargest(30, "weight")[["weight", "low", "high"]].to_numpy().T
    yield row("edge_intervals", work, [intervals], lambda ax: dots(ax, *edges))
    test = pair.tests["similarity"]
    yield row("null_distribution", "999 resamples", [test], histogram)
    groups = netkin.compare_groups(dict(zip("ABCDEFGH", [x, y, *more], strict=True)), rng=0)
    same = 0.4 * (~groups.different & ~np.eye(8, dtype=bool))
    yield row("group_graph", "8 groups", [groups], lambda ax: drawing(ax, same, layout(same)))
    power = simulate.power(a, b, [100, 500], n_simulations=5, rng=0)
    curves = {name: (share, power.standard_error[name]) for name, share in power.power.items()}
    yield row("power_curve", "2 sizes", [power], lambda ax: lines(ax, power.n[:, 0], curves))


def graph_rows():
    study = graph.group_study(functional_networks(12, 30, 0), [0, 1] * 6, n_surrogates=0, rng=0)
    sides = study.curves["clustering"].reshape(6, 2, -1)
    curves = {str(k): (sides[:, k].mean(axis=0), sides[:, k].std(axis=0)) for k in (0, 1)}
    densities = study.sweep.densities
    arguments = [study, "clustering"]
    yield row("density_sweep", "11 densities", arguments, lambda ax: lines(ax, densities, curves))

    def measures(*axes):
        for ax, found in zip(axes, compared.values.values(), strict=True):
            bars(ax, list(found), *np.transpose(list(found.values())))

    def panels(*axes):
        for ax, panel in zip(axes, checks.panels.values(), strict=True):
            bars(ax, panel.labels, panel.high - panel.low)
            ax.plot(panel.observed, "o")

    compared = graph.compare(*(model_graph("small world", n, 6) for n in (60, 30)), rng=0)
    yield row("graph_measures", "3 measures", [compared], measures)
    directed = model_graph("directed", 40, 6)
    test = graph.motif_test(directed, rng=0)
    yield row("motif_spectrum", "16 triads", [test], lambda ax: bars(ax, test.names, test.z))
    checks = ergm.goodness_of_fit(ergm.fit(directed, ["edges", "mutual"]), rng=0)
    yield row("goodness_of_fit", "6 panels", [checks], panels)
