import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from scipy.spatial.distance import pdist

from netkin import graph, plot

A = np.array([[0, 0.4, 0, 0], [0.4, 0, -0.2, 0], [0, -0.2, 0, 0.1], [0, 0, 0.1, 0]])
B = np.array([[0, 0.2, 0, 0.1], [0.2, 0, 0, 0], [0, 0, 0, 0.1], [0.1, 0, 0.1, 0]])


def positions(ax):
    (nodes,) = (each for each in ax.collections if isinstance(each, PathCollection))
    return np.asarray(nodes.get_offsets())


def lines(ax):
    """The width of each line between two nodes, negative if it is dashed."""
    at = positions(ax).tolist()
    (edges,) = (each for each in ax.collections if isinstance(each, LineCollection))
    drawn = zip(edges.get_segments(), edges.get_linewidths(), edges.get_linestyles(), strict=True)
    return {
        tuple(at.index(end) for end in ends.tolist()): -width if dashes else width
        for ends, width, (_, dashes) in drawn
    }


def test_networks_share_one_layout_and_one_edge_scale():
    left, right = plot.networks([A, B])
    np.testing.assert_array_equal(positions(left), positions(right))
    unit = lines(left)[0, 1] / 0.4
    for ax, weights in ((left, A), (right, B)):
        edges = np.argwhere(np.triu(weights)).tolist()
        assert lines(ax) == pytest.approx({(i, j): unit * weights[i, j] for i, j in edges})


def test_a_given_scale_and_layout_hold_across_figures():
    at = plot.layout([A, B])
    first, second = (plot.network(each, layout=at, scale=0.8) for each in (A, B))
    np.testing.assert_array_equal(positions(second), at)
    assert lines(first)[2, 3] == lines(second)[2, 3]


def test_the_difference_is_first_minus_second_on_the_same_layout():
    ax = plot.difference_network(A, B)
    np.testing.assert_array_equal(positions(ax), positions(plot.networks([A, B])[0]))
    unit = lines(ax)[0, 1] / 0.2
    expected = {(0, 1): 0.2 * unit, (1, 2): -0.2 * unit, (0, 3): -0.1 * unit}
    assert lines(ax) == pytest.approx(expected)


def test_named_nodes_are_matched_by_name():
    frame = pd.DataFrame(A, list("wxyz"), list("wxyz"))
    left, right = plot.networks([frame, frame.iloc[::-1, ::-1]])
    assert lines(left) == lines(right)


def test_arrows_run_from_row_to_column():
    ax = plot.network([[0, 1, 0], [0, 0, 1], [1, 0, 0]], layout=[[0, 0], [1, 0], [0, 1]])
    ax.figure.draw_without_rendering()
    to_data = ax.transData.inverted().transform
    arrows = [each for each in ax.get_children() if isinstance(each, FancyArrowPatch)]
    paths = [to_data(each.get_transform().transform(each.get_path().vertices)) for each in arrows]
    starts_and_ends = [path[[0, 2]].round().tolist() for path in paths]
    assert starts_and_ends == [[[0, 0], [1, 0]], [[1, 0], [0, 1]], [[0, 1], [0, 0]]]


def test_hidden_edges_are_declared():
    ax = plot.network(A, max_edges=2)
    assert set(lines(ax)) == {(0, 1), (1, 2)}
    assert ax.texts[-1].get_text() == "2 of 3 edges: those of size 0.2 or more"
    assert plot.network(np.zeros((3, 3))).texts[-1].get_text() == "no edges"
    dense = graph.erdos_renyi(40, 30, directed=True, rng=0)
    assert plot.network(dense).texts[-1].get_text() == "directions not shown"


def test_nothing_of_the_callers_changes():
    correlations, settings = A + np.eye(4), matplotlib.rcParams.copy()
    figure = Figure(figsize=(5, 4))
    plot.network(correlations, ax=figure.subplots(), nodes=["a long name for a node " * 2] * 4)
    assert correlations.trace() == 4
    assert matplotlib.rcParams.copy() == settings
    assert (figure.get_size_inches().tolist(), figure.legends) == ([5, 4], [])


@pytest.mark.parametrize("weights", [np.ones((50, 50)), graph.barabasi_albert(50, 2, rng=0)])
def test_the_layout_keeps_nodes_apart_and_is_always_the_same(weights):
    at = plot.layout(weights)
    assert pdist(at).min() > 0.07  # The diameter of a numbered node, in two panels on a page.
    np.testing.assert_array_equal(at, plot.layout(weights))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.networks([A, B], labels=["one"]), "labels must be a list of 2"),
        (lambda: plot.networks([A, B], axes=Figure().subplots(1, 3)), "axes must hold 2"),
        (lambda: plot.network(A, layout=np.zeros((3, 2))), r"\(4, 2\) finite positions"),
        (lambda: plot.network([A, B]), "must be one network"),
        (lambda: plot.network(np.where(A < 0, np.nan, A)), "NaN|finite|missing"),
        (lambda: plot.network(graph.ring_lattice(2001, 2)), "2,001 nodes"),
        (lambda: plot.difference_network([A, B, A]), "two networks, not 3"),
        (lambda: plot.edge_differences(A), "what netkin.compare returns"),
        (lambda: plot.null_distribution(A), "must be one test"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
