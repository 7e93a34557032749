"""The Watts-Strogatz fit, the baseline test, and the comparison in one call."""

import json
import math
import pickle

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from graph_reference import load_graph, load_values, needs_reference
from netkin import graph


def small_world(n, k, p, seed=0, weighted=False, directed=False):
    edges = n * k // (1 if directed else 2)
    weights = np.random.default_rng(seed).uniform(0.2, 1, edges) if weighted else None
    return graph.watts_strogatz(n, k, p, weights=weights, directed=directed, rng=seed)


@pytest.mark.parametrize("fit_to", ["small_world", "clustering"])
@pytest.mark.parametrize(
    ("p", "kind"), [(0, {}), (0.01, {}), (0.3, {}), (0.3, {"weighted": True, "directed": True})]
)
def test_the_fit_recovers_p_on_both_sides_of_the_peak(p, kind, fit_to):
    fit = graph.fit_watts_strogatz(small_world(200, 8, p, **kind), fit_to=fit_to, n_draws=30, rng=0)
    assert fit.p == pytest.approx(p, abs=0.01 + p / 6)
    assert fit.interval[0] <= fit.p <= fit.interval[1] < fit.p + 0.06
    assert fit.fitted == pytest.approx(fit.observed, rel=0.01)
    if fit_to == "small_world" and p < 0.1:
        assert fit.other_p > 0.1
        assert "gives that too" in str(fit)
    assert fit.to_frame().p.item() == fit.p


def test_a_graph_that_no_p_fits_is_reported():
    fit = graph.fit_watts_strogatz(nx.connected_caveman_graph(8, 8), fit_to="clustering", rng=0)
    assert fit.interval is None
    assert "does not fit" in str(fit)


def test_size_alone_is_not_a_finding_but_topology_is():
    large = small_world(200, 10, 0.2)
    alike = graph.baseline_test(large, small_world(60, 10, 0.2), n_draws=200, rng=0)
    test = alike.tests["small_world"]
    assert test.interval[0] > 3
    assert test.interval[0] < test.difference < test.interval[1]
    assert (alike.same_baseline, alike.notes) == (True, [])
    unlike = graph.baseline_test(large, small_world(60, 10, 0.8), n_draws=200, rng=0)
    assert unlike.tests["small_world"].pvalue == 2 / 201
    assert unlike.same_baseline is False
    assert "different baselines" in str(pickle.loads(pickle.dumps(unlike)))
    assert unlike.to_frame().pvalue.tolist() == [2 / 201]


def test_a_lattice_baseline_gives_the_exact_difference():
    a, b = graph.ring_lattice(50, 4), graph.ring_lattice(21, 6)
    result = graph.baseline_test(a, b, "path_length", baseline="ring_lattice", n_draws=40)
    exact = [graph.model_expressions("ring_lattice", *size) for size in ((50, 4), (21, 6))]
    difference = exact[0].path_length.exact - exact[1].path_length.exact
    assert result.tests["path_length"].interval == pytest.approx((difference, difference))
    assert (result.tests["path_length"].pvalue, result.same_baseline) == (1, None)


def networkx_model(n, k, rng):
    return nx.gnm_random_graph(n, round(n * k / 2), seed=int(rng.integers(2**30)))


@pytest.mark.parametrize(
    "baseline", ["watts_strogatz", "erdos_renyi", "ring_lattice", "barabasi_albert", networkx_model]
)
def test_draws_match_in_edges_and_weights_at_any_workers(baseline):
    a, b = small_world(30, 10, 0.2, weighted=True), small_world(17, 4, 0.2, 1, weighted=True)
    measures = {"density": "density", "total": lambda s: np.asarray(s).sum(axis=(1, 2))}
    options = {"baseline": baseline, "n_draws": 40, "rng": 0}
    one, two = (
        graph.baseline_test(a, b, measures | {"L": "path_length"}, workers=w, **options)
        for w in (1, 2)
    )
    for name in measures:
        assert one.tests[name].expected == pytest.approx(one.tests[name].observed)
        assert one.tests[name].pvalue == 1
    assert_array_equal(one.tests["L"].null_distribution, two.tests["L"].null_distribution)


def test_a_users_model_agrees_with_the_built_in_one():
    a, b = small_world(30, 6, 0), small_world(20, 6, 0.2)
    ours, theirs = (
        graph.baseline_test(a, b, "clustering", baseline=model, n_draws=200, rng=0)
        for model in ("erdos_renyi", networkx_model)
    )
    null = theirs.tests["clustering"].null_distribution
    assert ours.tests["clustering"].expected_difference == pytest.approx(
        null.mean(), abs=4 * null.std() / 10
    )
    assert "a is unlike its baseline in clustering" in ours.notes[0]
    assert "networkx_model" in str(theirs)


def test_a_function_may_share_a_built_in_measures_name():
    a, b = small_world(30, 6, 0.2), small_world(20, 6, 0.2)
    own = {"clustering": "max_degree", "small_world": "small_world"}
    mixed, plain = (graph.baseline_test(a, b, m, n_draws=40, rng=0) for m in (own, "small_world"))
    assert mixed.tests["clustering"].observed == (graph.max_degree(a), graph.max_degree(b))
    assert mixed.tests["small_world"].to_dict() == plain.tests["small_world"].to_dict()


@needs_reference
def test_the_hagmann_example():
    reference = load_values("hagmann_baseline")
    names = "hagmann998", "hagmann66"
    graphs, count = [graph.Graph(load_graph(name)) for name in names], 40
    for p in (0.1293, 0.2668):
        test = graph.baseline_test(*graphs, p=p, n_draws=count, rng=0).tests["small_world"]
        for k, name in enumerate(names):
            known = reference["results"][name]
            model, share = known[f"WS_p{p}"], 1 / count + 1 / known["replicates"]
            scale_error = known["SW_sd_single_surrogate"] / known["SW"] * math.sqrt(share)
            assert test.observed[k] == pytest.approx(known["SW"], rel=4 * scale_error)
            error = math.hypot(model["SW_mean"] * scale_error, model["SW_sd"] * math.sqrt(share))
            assert test.expected[k] == pytest.approx(model["SW_mean"], abs=4 * error)
        assert test.null_distribution.std() == pytest.approx(
            reference["results"][f"delta_p{p}"]["sd"], rel=0.5
        )
    for g, printed, error in zip(graphs, (0.2668, 0.1293), (0.01, 0.015), strict=True):
        assert graph.fit_watts_strogatz(g, rng=0).p == pytest.approx(printed, abs=error)


def test_compare_agrees_with_the_separate_calls():
    a, b = small_world(80, 8, 0.2, weighted=True), small_world(30, 8, 0.2, 1, weighted=True)
    result = graph.compare(a, b, null="degree", rng=0)
    thinned = graph.threshold(b, density=graph.density(a), keep_weights=True)
    for name in ("clustering", "path_length"):
        measure, values = getattr(graph, name), result.values[name]
        assert values["raw"] == pytest.approx((measure(a), measure(b)))
        assert values["matched"] == pytest.approx((measure(a), measure(thinned)))
        for method in ("ratio", "range"):
            alone = graph.normalize(b, name, method=method, n_surrogates=200, rng=1)
            error = 6 * alone.stderr[name]
            assert values[method][1] == pytest.approx(alone.values[name], abs=error)
    for method, null in (("raw", "shuffle"), ("ratio", "degree")):
        index = graph.small_world(b, null=null, rng=1).index
        assert result.values["small_world"][method][1] == pytest.approx(index, rel=0.04)
    assert result.explained["small_world"] == pytest.approx(1, abs=0.25)


def test_matching_a_binary_graph_averages_random_choices():
    a, b = graph.ring_lattice(100, 20), graph.ring_lattice(50, 10)
    result = graph.compare(a, b, "transitivity", match="degree", baseline="ring_lattice", rng=0)
    expected = graph.transitivity(a) / 2, graph.transitivity(b)
    assert result.values["transitivity"]["matched"] == pytest.approx(expected, rel=0.01)
    assert result.matched_level == 10
    assert "a was matched by removing edges at random" in result.notes[0]


def test_weights_that_only_one_graph_has_just_choose_its_edges():
    a, b = small_world(30, 8, 0.2, weighted=True), small_world(30, 4, 0.2)
    result = graph.compare(a, b, "clustering", n_draws=40, rng=0)
    assert result.values["clustering"]["raw"][0] == graph.clustering(a, weighted=False)
    assert result.values["clustering"]["matched"][0] == graph.clustering(
        graph.threshold(a, degree=4)
    )
    assert any("Only one graph has weights" in note for note in result.notes)


def test_a_match_that_leaves_too_few_edges_does_not_stop_the_comparison():
    result = graph.compare(small_world(12, 6, 0.2), small_world(200, 6, 0.2), n_draws=40, rng=0)
    undefined = result.to_frame().query("a != a and method != 'range'")
    assert undefined[["measure", "method"]].to_numpy().tolist() == [["small_world", "matched"]]
    assert "Thinned to 2 edges, a is too sparse" in " ".join(result.notes)


def test_the_result_prints_and_converts_with_undefined_values():
    complete = np.ones((8, 8))
    result = graph.compare(complete, complete, labels=("left", "\x1b[2J"), n_draws=40, rng=0)
    plain = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert plain["measures"]["clustering"]["raw"] == {"a": 1, "b": 1, "difference": 0}
    assert plain["measures"]["clustering"]["range"]["a"] is None
    assert plain["measures"]["clustering"]["pvalue"] == 1
    text = str(pickle.loads(pickle.dumps(result)))
    assert "The range of clustering for left is undefined" in text
    assert "\x1b" not in text
    assert max(map(len, text.splitlines())) <= 80
    assert result.to_frame().dropna(subset="pvalue").method.tolist() == ["baseline"] * 3


RING = np.asarray(graph.ring_lattice(10, 4))


@pytest.mark.parametrize("function", [graph.baseline_test, graph.compare])
@pytest.mark.parametrize(
    ("b", "options", "message"),
    [
        ([RING, RING], {}, "b must be one graph"),
        (0 * RING, {"labels": ("x", "y")}, "y has no edges"),
        (-RING, {}, "b has the weight -1"),
        (np.diag([1] + [0] * 8, 1) + np.diag([1] + [0] * 8, -1), {}, "b is too sparse"),
        (RING, {"labels": "xy"}, "two names"),
        (RING, {"n_draws": 39}, "at least 40"),
        (RING, {"baseline": "random"}, "erdos_renyi"),
        (RING, {"baseline": "erdos_renyi", "p": 0.1}, "p is for"),
        (RING, {"baseline": lambda n, k, rng: np.ones((3, 3))}, "one graph of 10 nodes"),
        (np.ones((10, 10)), {"baseline": "barabasi_albert"}, "No Barabasi-Albert graph"),
        (RING, {"measures": lambda s: np.full(s.n_graphs, np.inf)}, "not finite for a"),
        (RING, {"measures": "smallworld"}, "Choose from small_world"),
    ],
)
def test_bad_input_names_the_cause(function, b, options, message):
    with pytest.raises(ValueError, match=message):
        function(RING, b, **{"n_draws": 40, "rng": 0} | options)
