"""Normalisation, and dependence on size and degree."""

import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from graph_reference import load_graph, load_values, needs_reference
from netkin import graph
from netkin._core.errors import NetkinWarning


def test_a_ratio_divides_by_the_surrogates_mean():
    stack = graph.watts_strogatz(40, 6, 0.2, 3, rng=0)
    measures = {"C": "clustering", "nodal": lambda g: graph.path_length(g, nodal=True)}
    found = graph.normalize(stack, measures, n_surrogates=30, rng=1)
    null = graph.clustering(graph.rewire(stack, size=30, rng=1))
    assert found.values["C"] == pytest.approx(graph.clustering(stack) / null.mean(axis=-1))
    assert found.values["nodal"].shape == (3, 40)
    assert len(found.to_frame()) == 3 + 120
    assert "Means over" in str(pickle.loads(pickle.dumps(found)))


def test_ratio_and_range_agree_with_theory():
    g = graph.watts_strogatz(100, 10, 0.2, rng=0)
    random, lattice = (
        graph.model_expressions(model, 100, 10).clustering.exact
        for model in ("erdos_renyi", "ring_lattice")
    )
    c = graph.clustering(g)
    for method, expected in (("ratio", c / random), ("range", (c - random) / (lattice - random))):
        found = graph.normalize(g, method=method, null="shuffle", rng=0)
        error = found.stderr["clustering"]
        assert found.values["clustering"] == pytest.approx(expected, abs=4 * error)


@pytest.mark.parametrize("method", ["ratio", "range"])
def test_standard_errors_match_the_spread_over_seeds(method):
    g = graph.watts_strogatz(30, 5, 0.5, weights=np.linspace(0.2, 1, 75), rng=0)
    options = {"method": method, "null": "shuffle", "n_surrogates": 30}
    runs = [graph.normalize(g, "clustering", rng=seed, **options) for seed in range(100)]
    spread = np.std([run.values["clustering"] for run in runs])
    assert np.mean([run.stderr["clustering"] for run in runs]) == pytest.approx(spread, rel=0.25)


def test_undefined_values_are_nan_and_name_the_graph():
    pair = np.zeros((6, 6))
    pair[0, 1] = pair[1, 0] = 1
    with pytest.warns(NetkinWarning, match=r"'clustering' of g\[1\] is NaN: the surrogates' mean"):
        found = graph.normalize([np.ones((6, 6)), pair], null="shuffle", n_surrogates=20, rng=0)
    assert_array_equal(found.values["clustering"], [1, np.nan])
    weights = np.asarray(graph.ring_lattice(9, 8, weights=np.linspace(0.1, 1, 36), rng=0))
    with pytest.warns(NetkinWarning, match="cannot be told from"):
        found = graph.normalize(weights, "clustering", method="range", null="shuffle", rng=0)
    assert math.isnan(found.values["clustering"])


@needs_reference
@pytest.mark.parametrize(
    "name", ["hagmann66", "hagmann66_tvb", "hagmann998", "hagmann998_gaussian"]
)
def test_hagmann_ratios(name):
    reference = load_values("hagmann_sw")["graphs"][name]
    g = graph.Graph(load_graph(name))
    measures = {
        "C_binary": lambda s: graph.clustering(s, weighted=False),
        "C_transitivity": lambda s: graph.transitivity(s, weighted=False),
        "C_onnela": "clustering",
        "C_barrat": lambda s: graph.clustering(s, method="barrat"),
        "C_zhang": lambda s: graph.clustering(s, method="zhang"),
        "L_binary_reachable": lambda s: graph.path_length(s, weighted=False),
        "L_binary_harmonic": lambda s: 1 / graph.efficiency(s, weighted=False),
        "L_weighted_reachable": "path_length",
        "L_weighted_harmonic": "harmonic_path_length",
    }
    count = 200 if g.n_nodes < 100 else 6
    for key, null in (("ER", "shuffle"), ("MS", "degree")):
        found = graph.normalize(g, measures, null=null, n_surrogates=count, rng=0)
        for measure, mean in reference[key]["mean"].items():
            scale = g.weights.max() if measure.startswith("L_weighted") else 1
            observed = reference["observed"][measure]
            assert found.observed[measure] * scale == pytest.approx(observed, rel=1e-9)
            error = reference[key]["sd"][measure] * math.sqrt(
                1 / count + 1 / reference["surrogates"]
            )
            assert observed / found.values[measure] == pytest.approx(mean, abs=4 * error), measure


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("on", "level", "share"), [("degree", 1.5, 3 / 8), ("size", 6, 30 / 132)])
def test_samples_keep_every_edge_equally_often_and_with_its_weight(directed, on, level, share):
    weights = np.arange(1.0, 49 if directed else 25)
    g = graph.watts_strogatz(12, 4, 0.3, weights=weights, directed=directed, rng=0)
    has = {w: lambda s, w=w: (np.asarray(s) == w).any(axis=(1, 2)) for w in weights}
    found = graph.dependence(g, has, on=on, levels=level, n_draws=2000, rng=0)
    assert np.concatenate([*found.mean.values()]) == pytest.approx(share, abs=0.045)
    assert found.n_nodes.tolist() == [12 if on == "degree" else 6]
    assert found.degree == pytest.approx([1.5 if on == "degree" else 4 * 5 / 11], abs=0.05)


def test_removing_edges_is_biased_towards_random_graphs():
    g = graph.ring_lattice(100, 20)
    found = graph.dependence(g, "transitivity", levels=[20, 10], rng=0)
    whole, half = found.mean["transitivity"]
    assert whole == pytest.approx(graph.transitivity(g))
    assert half == pytest.approx(whole / 2, rel=0.01)
    assert graph.transitivity(graph.ring_lattice(100, 10)) > 0.9 * whole
    assert "more random" in str(found)


def test_removing_nodes_gives_induced_subgraphs_at_any_workers():
    found = graph.dependence(np.ones((20, 20)), "density", on="size", rng=0)
    assert found.n_nodes.tolist() == list(range(20, 5, -2))
    assert found.to_frame()["mean"].tolist() == [1] * 8
    assert graph.dependence(graph.ring_lattice(20, 2), on="size", rng=0).n_nodes.min() == 16
    g = graph.watts_strogatz(100, 10, 0.2, rng=0)
    for on in ("size", "degree"):
        one, two = (graph.dependence(g, on=on, rng=0, workers=w) for w in (1, 2))
        assert_array_equal(one.mean["path_length"], two.mean["path_length"])


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        ("normalize", {"method": "z"}, "method must be one of"),
        ("normalize", {"null": "lattice"}, "null must be one of"),
        ("dependence", {"levels": [5]}, "levels must be from 0 to 4"),
        ("dependence", {"levels": [0.5], "on": "size"}, "not shares"),
        ("dependence", {"measures": graph.degrees}, "one number for each graph"),
    ],
)
def test_bad_options(function, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(graph, function)(graph.ring_lattice(10, 4), **options)
