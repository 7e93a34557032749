from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy import stats

import netkin
from benchmarks.suites.cohorts import functional_networks
from netkin import ergm, graph, plot, simulate
from netkin.plot.style import PAGE
from netkin.plot.text import shortened, told_apart

# Matplotlib would fail on the first as a formula, and hide the second from a legend.
FORMULA, HIDDEN = r"$\no^$", "_b"
LONG = "I often feel that nobody around me really understands what I go through"


@pytest.fixture(scope="module")
def found():
    rows = np.random.default_rng(0).normal(size=(4, 300, 5)).cumsum(axis=2)
    rows[0, :, 4] += rows[0, :, 0] - rows[0, :, 3]
    frames = [pd.DataFrame(each, columns=[FORMULA, HIDDEN, LONG, "d", "e"]) for each in rows]
    labels, run = [FORMULA, HIDDEN], {"n_resamples": 199, "rng": 0}
    ring, other = (graph.watts_strogatz(n, 4, 0.05, rng=0) for n in (20, 30))
    networks = functional_networks(12, 20, 0)
    pair = simulate.random_pairs(6, 0.5, "remove", edges="strongest", df=20, rng=0)
    groups = dict(zip([*labels, LONG, "d"], frames, strict=True))
    return SimpleNamespace(
        pair=netkin.compare(*frames[:2], labels=labels, bootstrap=50, **run),
        groups=netkin.compare_groups(groups, **run),
        study=graph.group_study(networks, labels * 6, n_surrogates=0, **run),
        graphs=graph.compare(ring, other, ["clustering"], labels=labels, n_draws=40, rng=0),
        motifs=graph.motif_test(graph.watts_strogatz(20, 4, 0.2, directed=True, rng=0), rng=0),
        fit=ergm.goodness_of_fit(ergm.fit(ring, ["edges"]), rng=0),
        power=simulate.power(pair.first, pair.second, [50, 500], n_simulations=4, rng=0),
    )


# Each plot's arguments, its number of axes if it takes `axes`, and whether it shows names.
PLOTS = {
    "network": (lambda found: [found.pair.networks[0]], None, True),
    "networks": (lambda found: [found.pair], 2, True),
    "difference_network": (lambda found: [found.pair], None, True),
    "edge_differences": (lambda found: [found.pair], None, True),
    "edge_intervals": (lambda found: [found.pair.intervals[0]], None, True),
    "null_distribution": (lambda found: [found.pair.tests["strength"]], None, False),
    "similarity_heatmap": (lambda found: [found.groups], None, True),
    "group_graph": (lambda found: [found.groups], None, True),
    "density_sweep": (lambda found: [found.study, "clustering"], None, True),
    "graph_measures": (lambda found: [found.graphs], 1, True),
    "motif_spectrum": (lambda found: [found.motifs], None, False),
    "goodness_of_fit": (lambda found: [found.fit], 5, False),
    "power_curve": (lambda found: [found.power], None, False),
}


def assert_fit_for_print(axes):
    """The figure is no wider than a page, nothing is cut off, and no key covers a plot."""
    figure = np.ravel(axes)[0].figure
    figure.draw_without_rendering()
    (width, height), drawn = figure.get_size_inches(), figure.get_tightbbox()
    assert width <= PAGE
    assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) >= -0.01
    keys = [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]
    boxes = [each.get_window_extent().padded(-1) for each in (*keys, *np.ravel(axes))]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


@pytest.mark.parametrize("name", PLOTS)
def test_a_plot_fits_a_page_and_shows_names_as_they_are(found, name):
    arguments, _, has_names = PLOTS[name]
    axes = getattr(plot, name)(*arguments(found))
    assert_fit_for_print(axes)
    shown = " ".join(text.get_text() for text in np.ravel(axes)[0].figure.findobj(Text))
    assert (FORMULA in shown, HIDDEN in shown) == (has_names, has_names)


@pytest.mark.parametrize("name", PLOTS)
def test_a_plot_draws_on_the_given_axes_and_returns_them(found, name):
    arguments, count, _ = PLOTS[name]
    given = Figure().subplots(1, count or 1, squeeze=False)[0]
    where = {"axes": given} if count else {"ax": given[0]}
    assert list(np.ravel(getattr(plot, name)(*arguments(found), **where))) == list(given)
    assert all(ax.has_data() for ax in given)


def test_fifty_long_names_fit_a_page():
    rings = graph.watts_strogatz(50, 4, 0.1, size=2, weights=np.linspace(-1, 1, 100), rng=0)
    names = [f"Q{k} {LONG}" for k in range(50)]
    assert_fit_for_print(plot.networks(rings, nodes=names, labels=[LONG, LONG[::-1]]))


def test_an_untitled_network_with_few_edges_fits_a_page():
    assert_fit_for_print(plot.network(np.pad([[0, 3], [3, 0]], (0, 18))))


def test_shortened_names_never_look_the_same():
    names = [f"{LONG[:30]} {word} {LONG[30:]}" for word in ("always", "never")]
    assert len({shortened(name) for name in names}) == 1
    assert len(set(told_apart(names))) == 2
    assert len(set(told_apart([f"{LONG * 3}{k}{LONG * 3}" for k in range(3)]))) == 3


def test_each_edges_row_holds_its_difference_and_its_verdict(found):
    ax, edges = plot.edge_differences(found.pair), found.pair.edges
    differing, others = (line.get_xydata() for line in ax.lines[:2])
    assert sorted(differing[:, 0]) == sorted(edges.difference[edges.pvalue <= 0.05])
    assert sorted(others[:, 0]) == sorted(edges.difference[edges.pvalue > 0.05])
    top = edges.difference.argmax()
    assert differing[0].tolist() == [edges.difference[top], 0]
    assert ax.get_yticklabels()[0].get_text().split()[::2] == [edges.a[top], edges.b[top]]


def test_the_null_distribution_shows_an_observed_value_far_outside(found):
    test = found.pair.tests["similarity"]
    ax = plot.null_distribution(test)
    assert ax.get_xlim()[0] < ax.lines[0].get_xdata()[0] == test.statistic
    assert test.statistic < test.null_distribution.min()


def test_the_heatmaps_cells_belong_to_their_labels(found):
    ax, result = plot.similarity_heatmap(found.groups, labels=list("0123")), found.groups
    order = [int(label.get_text()) for label in ax.get_yticklabels()]
    assert len(ax.texts) == 12
    for text in ax.texts:
        i, j = (order[k] for k in text.get_position())
        assert text.get_text() == f"{result.similarity[i, j]:.2f}" + "*" * int(
            result.different[i, j]
        )
        assert ax.images[0].get_array()[text.get_position()] == result.similarity[i, j]


def test_the_graph_of_groups_joins_those_that_do_not_differ(found):
    ax = plot.group_graph(found.groups, layout=[[k, k * k] for k in range(4)], top=1.0)
    same, close = (
        [ends[:, 0].tolist() for ends in each.get_segments()] for each in ax.collections[:2]
    )
    assert same == [[1, 2], [1, 3], [2, 3]]
    assert close == [[0, 1], [0, 2], [0, 3]]


def test_a_sweeps_band_is_the_t_interval_of_the_groups_mean(found):
    ax = plot.density_sweep(found.study, "efficiency", confidence=0.9)
    curves = found.study.curves["efficiency"][::2]
    assert ax.get_legend().get_texts()[0].get_text() == FORMULA
    np.testing.assert_allclose(ax.lines[0].get_ydata(), curves.mean(axis=0))
    x, y = ax.collections[0].get_paths()[0].vertices.T
    expected = stats.ttest_1samp(curves[:, 0], 0).confidence_interval(0.9)
    np.testing.assert_allclose(np.unique(y[x == 0.1]), expected)


def test_the_spectrums_bars_are_the_z_values(found):
    heights = [bar.get_height() for bar in plot.motif_spectrum(found.motifs).patches]
    np.testing.assert_allclose(heights, np.nan_to_num(found.motifs.z, posinf=0, neginf=0))


def test_goodness_of_fit_marks_the_counts_outside_their_bands(found):
    drawn = dict(zip(found.fit.panels, plot.goodness_of_fit(found.fit), strict=True))
    panel = found.fit.panels["shared_partners"]
    assert panel.outside.any()
    marked = drawn["shared_partners"].lines[1].get_ydata()
    np.testing.assert_array_equal(marked, panel.observed[panel.outside])
