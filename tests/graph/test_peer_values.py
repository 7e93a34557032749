"""The peers' results on real connectomes, and on the model graphs."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chisquare

from graph_reference import load_graph, load_mice, load_values, needs_reference
from netkin import graph

pytestmark = needs_reference


def largest_part(a):
    inside = graph.components(a).labels == 0
    return a[inside][:, inside]


# Of a binary graph `b` and of its weights `w`, divided by the largest.
MEASURES = {
    "unreachable_ordered_pairs": lambda b, w: graph.unreachable_share(b) * (b.size - len(b)),
    "L_reachable": lambda b, w: graph.path_length(b),
    "L_harmonic": lambda b, w: graph.path_length(b, disconnected="harmonic"),
    "L_largest_component": lambda b, w: graph.path_length(b, disconnected="largest"),
    "efficiency": lambda b, w: graph.efficiency(b),
    "largest_component_n": lambda b, w: graph.components(b).largest,
    "max_degree": lambda b, w: graph.max_degree(w),
    "hubs_above_mean": lambda b, w: graph.hubs(w),
    "hubs_above_mean_plus_sd": lambda b, w: graph.hubs(w, sd=1),
    "betweenness": lambda b, w: graph.betweenness(b),
    "CPD": lambda b, w: graph.central_point_dominance(b),
    "C_zero": lambda b, w: graph.clustering(b),
    "C_fagiolo": lambda b, w: graph.clustering(b),
    "C_skip_low_degree": lambda b, w: graph.clustering(b, low_degree="skip"),
    "C_symmetrised": lambda b, w: graph.clustering(b | b.T),
    "C_neighbour_density": lambda b, w: graph.clustering(b, method="neighbors"),
    "transitivity": lambda b, w: graph.transitivity(b),
    "transitivity_fagiolo": lambda b, w: graph.transitivity(b),
    "laplacian_l2_lmax_ratio_largest_component": lambda b, w: graph.synchronizability(
        largest_part(b)
    ),
    "Lw_reachable": lambda b, w: graph.path_length(w),
    "efficiency_w": lambda b, w: graph.efficiency(w),
    "Cw_onnela": lambda b, w: graph.clustering(w),
    "Cw_fagiolo": lambda b, w: graph.clustering(w),
    "Cw_barrat": lambda b, w: graph.clustering(w, method="barrat"),
    "Cw_zhang": lambda b, w: graph.clustering(w, method="zhang"),
}
TESTED_WITH_THE_MOTIFS = {"triad_census", "dyad_census_MAN"}


def test_every_measure_of_every_connectome():
    for name, about in load_values("measures")["graphs"].items():
        a = load_graph(name)
        assert (graph.Graph(a).directed, graph.Graph(a).n_edges) == (
            about["directed"],
            about["edges"],
        )
        for measure in about["measures"].keys() - TESTED_WITH_THE_MOTIFS:
            expected = about["measures"][measure]["value"]
            expected = expected[-1] if measure.startswith("laplacian") else expected
            found = MEASURES[measure](a > 0, a / a.max())
            assert_allclose(found, expected, rtol=1e-9, err_msg=f"{measure} of {name}")


@pytest.mark.parametrize("file", ["mice_B6.csv.gz", "mice_BTBR.csv.gz"])
def test_thresholded_mice(file):
    mice = load_mice(file)
    expected = [each for each in load_values("mice")["subjects"] if each["file"] == file]
    g = graph.Graph(graph.threshold([mice[each["subject"]] for each in expected], density=0.1))
    found = {
        "L": graph.path_length(g),
        "C": graph.clustering(g),
        "components": graph.components(g).count,
    }
    for name, values in found.items():
        assert_allclose(values, [each[name] for each in expected], rtol=1e-9)


def test_surrogates_agree_with_igraph():
    for name, about in load_values("surrogates")["graphs"].items():
        a = load_graph(name)
        result = graph.surrogate_measures(a + a.T > 0, trials_per_edge=50, rng=0)
        assert_allclose(list(result.observed.values()), about["observed_C_L"], rtol=1e-9)
        sd = np.array(about["igraph"]["sd_C_L"])
        gap = np.array(list(result.mean.values())) - about["igraph"]["mean_C_L"]
        assert (abs(gap) < 4 * sd * np.sqrt(1 / 300 + 1 / 1000)).all(), name
        assert_allclose(list(result.sd.values()), sd, rtol=4 * np.sqrt(1 / 600 + 1 / 2000))


def test_triangle_counts_follow_the_uniform_law():
    for case in load_values("swap_uniformity")["cases"]:
        drawn = np.asarray(graph.rewire(nx.havel_hakimi_graph(case["degrees"]), 40_000, rng=0))
        triangles = np.einsum("gij,gjk,gki->g", drawn, drawn, drawn).astype(int) // 6
        law = np.array(case["exact_triangle_law"]["uniform"])
        assert chisquare(np.bincount(triangles)[law > 0], 40_000 * law[law > 0]).pvalue > 1e-3


@pytest.mark.parametrize(
    ("name", "draws", "expected", "error"),
    [("hagmann66", 1000, 1.839, 0.006), ("hagmann998", 40, 7.90, 0.03)],
)
def test_the_hagmann_small_world_indices(name, draws, expected, error):
    result = graph.small_world(load_graph(name), null="shuffle", n_surrogates=draws, rng=0)
    spread = [
        result.surrogates.sd[key] / result.surrogates.mean[key] for key in result.surrogates.sd
    ]
    own_error = result.index * np.hypot(*spread) / np.sqrt(draws)
    assert abs(result.index - expected) < 4 * np.hypot(error, own_error)
