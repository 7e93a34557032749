import itertools
import pickle
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chisquare

import netkin
from netkin import graph


def all_graphs(n, directed):
    pairs = list((itertools.permutations if directed else itertools.combinations)(range(n), 2))
    stack = np.zeros((2 ** len(pairs), n, n), np.int8)
    for bit, (u, v) in enumerate(pairs):
        stack[:, u, v] = np.arange(len(stack)) >> bit & 1
    return stack if directed else stack + stack.mT


def degree_table(stack, mutual=False):
    parts = [stack.sum(-1), stack.sum(-2)] + [(stack * stack.mT).sum(-1)] * mutual
    return np.concatenate(parts, axis=-1)


def assert_uniform(drawn, members):
    counts = Counter(map(bytes, np.asarray(drawn, np.int8)))
    assert set(counts) == set(map(bytes, members))
    assert chisquare(list(counts.values())).pvalue > 1e-3


def degree_class(start, directed, mutual=False):
    stack = all_graphs(len(start), directed)
    return stack[(degree_table(stack, mutual) == degree_table(start, mutual)).all(axis=1)]


def arcs(n, *pairs):
    a = np.zeros((n, n), np.int8)
    a[tuple(np.transpose(pairs))] = 1
    return a


RING = nx.to_numpy_array(nx.cycle_graph(6))
# Swaps alone never reach this graph's twin, in which the cycle 0 > 1 > 2 runs the other way.
TWIN = arcs(4, (2, 3), (2, 0), (0, 3), (0, 1), (1, 3), (1, 2))


@pytest.mark.parametrize(
    ("start", "directed"),
    [
        (RING, False),
        (nx.to_numpy_array(nx.house_graph()), False),
        (TWIN, True),
        (arcs(3, (0, 1), (1, 2), (2, 0)), True),
        (arcs(4, (0, 1), (1, 2), (2, 3), (3, 0)), True),
        (arcs(4, (0, 1), (1, 2), (2, 0), (0, 3), (3, 1)), True),
    ],
)
@pytest.mark.parametrize("connected", [False, True])
def test_the_chain_is_uniform_over_the_degree_class(start, directed, connected):
    members = degree_class(start, directed)
    if connected and start is not TWIN:
        members = members[graph.components(members, directed=directed).count == 1]
    options = {"connected": connected and start is not TWIN, "directed": directed}
    assert_uniform(graph.rewire(start, 20_000, trials_per_edge=40, rng=0, **options), members)


def test_keeping_mutual_degrees_is_uniform():
    start = arcs(5, (0, 1), (1, 0), (2, 3), (3, 2), (0, 4), (4, 2), (1, 3))
    drawn = graph.rewire(start, 20_000, trials_per_edge=40, keep_mutual=True, rng=0)
    assert_uniform(drawn, degree_class(start, True, mutual=True))


@pytest.mark.parametrize(("n", "directed"), [(6, False), (4, True)])
def test_exactly_the_graphs_alone_in_their_class_are_not_tried(n, directed):
    stack = all_graphs(n, directed)
    _, which, sizes = np.unique(
        degree_table(stack), axis=0, return_inverse=True, return_counts=True
    )
    with pytest.warns(netkin.NetkinWarning, match=r"g\[0\] cannot be rewired"):
        result = graph.rewire(stack, directed=directed, rng=0)
    assert_array_equal(result.rewirable, sizes[which.ravel()] > 1)


@pytest.mark.parametrize(
    "g", [nx.star_graph(2000), nx.complete_graph(9), nx.empty_graph(4), nx.path_graph(2)]
)
def test_a_graph_that_cannot_be_rewired_comes_back_at_once(g):
    with pytest.warns(netkin.NetkinWarning, match="no other graph has its degrees"):
        result = graph.rewire(g, trials_per_edge=1e9)
    assert (result.trials, result.successes, result.rewirable) == (0, 0, False)
    assert_array_equal(result, nx.to_numpy_array(g))


def test_a_chain_that_its_options_block_says_so():
    blocked = arcs(4, (0, 1), (1, 0), (2, 3))
    with pytest.warns(netkin.NetkinWarning, match="no swap succeeded in 30 trials"):
        graph.rewire(blocked, keep_mutual=True)


@given(st.sampled_from([20, 63, 64, 65, 4000]), st.booleans(), st.booleans(), st.integers(0, 99))
def test_degrees_and_weights_are_kept(n, directed, keep_mutual, seed):
    weights = np.arange(2.0, 2 + n * (4 if directed else 2))
    g = graph.watts_strogatz(n, 4, 0.3, weights=weights, directed=directed, rng=seed)
    result = graph.rewire(g, keep_mutual=keep_mutual, rng=seed)
    assert 10 * len(weights) == result.trials > result.successes > len(weights)
    before, after = g.to_sparse(), result.to_sparse()
    assert after.has_canonical_format
    assert not after.diagonal().any()
    assert_array_equal(np.unique(after.data), weights)
    for mode in ("in", "out"):
        assert_array_equal(graph.degrees(result, mode=mode), graph.degrees(g, mode=mode))
    if keep_mutual:
        assert_array_equal(*(((a * a.T) > 0).sum(axis=0) for a in (before, after)))


@pytest.mark.parametrize(
    ("n", "k"),
    [(4, 1), (8, 3), (16, 6), (30, 4), (64, 50), (100, 40), (256, 9), (500, 9), (999, 20)],
)
def test_every_way_to_store_edges_takes_the_same_steps(n, k):
    g = graph.erdos_renyi(n, k, rng=1)
    expected = graph.rewire(g, rng=0)
    # Isolated nodes turn the bytes of a small graph into bits, and then into neighbour lists.
    for cells_per_edge in (600, 6000):
        padded = g.to_sparse()
        padded.resize((int((cells_per_edge * g.n_edges) ** 0.5),) * 2)
        result = graph.rewire(padded, directed=False, rng=0)
        assert result.successes == expected.successes > 0
        assert_array_equal(result.targets, expected.targets)


@pytest.mark.parametrize(("k", "directed"), [(2.3, False), (2, True)])
def test_staying_connected(k, directed):
    g = graph.ring_lattice(60, k, directed=directed, rng=0)
    options = {"keep_mutual": directed, "rng": 0}
    assert graph.components(graph.rewire(g, 50, **options)).count.max() > 1
    kept = graph.rewire(g, 50, connected=True, **options)
    assert graph.components(kept).count.max() == 1
    assert kept.successes.min() > 50
    with pytest.raises(ValueError, match="has 2 components"):
        graph.rewire(nx.Graph([(0, 1), (2, 3)]), connected=True)


@pytest.mark.parametrize(("n", "k", "directed"), [(4, 1.5, False), (5, 1.2, False), (4, 0.5, True)])
def test_erdos_renyi_is_uniform(n, k, directed):
    stack = all_graphs(n, directed)
    members = stack[stack.sum(axis=(1, 2)) == round(n * k)]
    assert_uniform(graph.erdos_renyi(n, k, 20_000, directed=directed, rng=0), members)


@given(st.integers(2, 13), st.floats(0, 1), st.booleans(), st.sampled_from([0, 0.5, 1]))
def test_models_have_their_edges_at_any_density(n, density, directed, p):
    k = density * (n - 1)
    for g in (
        graph.watts_strogatz(n, k, p, 5, directed=directed, rng=0),
        graph.erdos_renyi(n, k, 5, directed=directed, rng=0),
    ):
        a = np.asarray(g)
        assert not a.diagonal(axis1=1, axis2=2).any()
        assert_array_equal(a.sum(axis=(1, 2)) / (2 - directed), g.n_edges)
        assert abs(g.n_edges - n * k / (2 - directed)).max() <= 0.5


def test_ring_lattices_fill_the_nearest_shells():
    assert_array_equal(graph.ring_lattice(11, 4), nx.to_numpy_array(nx.circulant_graph(11, [1, 2])))
    inner, middle, outer = (np.asarray(graph.ring_lattice(30, k, rng=0)) for k in (4, 4.8, 6))
    assert (inner <= middle).all()
    assert (middle <= outer).all()
    assert middle.sum() == 144


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (
            lambda: graph.watts_strogatz(60, 6, 0.2, 2000, rng=0),
            lambda seed: nx.watts_strogatz_graph(60, 6, 0.2, seed),
        ),
        (
            lambda: graph.barabasi_albert(60, 6, 2000, rng=0),
            lambda seed: nx.barabasi_albert_graph(60, 3, seed, nx.complete_graph(4)),
        ),
    ],
)
def test_models_agree_with_networkx(ours, theirs):
    ours, theirs = ours(), graph.Graph([theirs(seed) for seed in range(400)])
    assert set(ours.n_edges) == set(theirs.n_edges)
    for measure in (graph.clustering, graph.path_length, graph.max_degree):
        a, b = measure(ours), measure(theirs)
        assert abs(a.mean() - b.mean()) < 4 * np.sqrt(a.var() / len(a) + b.var() / len(b))


def test_shuffle_deals_every_weight_to_every_pair_alike():
    a = np.zeros((4, 4))
    a[0, 1:] = a[1:, 0] = 1, 2, 3
    drawn = np.asarray(graph.shuffle(a, 20_000, rng=0))[:, *np.triu_indices(4, 1)]
    assert_array_equal(np.sort(drawn)[:, 3:], np.tile([1, 2, 3], (20_000, 1)))
    assert chisquare((drawn == 3).sum(axis=0)).pvalue > 1e-3


def test_lattice_surrogates():
    g = graph.erdos_renyi(80, 8, rng=0)
    assert_array_equal(graph.latticize(g), graph.ring_lattice(80, 8))
    greedy = graph.latticize(g, 5, keep_degrees=True, rng=0)
    assert_array_equal(graph.degrees(greedy), np.tile(graph.degrees(g), (5, 1)))
    assert graph.clustering(greedy).min() > 4 * graph.clustering(g)


@pytest.mark.parametrize(
    ("null", "draw"),
    [
        ("degree", graph.rewire),
        ("mutual", lambda *args, rng: graph.rewire(*args, keep_mutual=True, rng=rng)),
        ("shuffle", graph.shuffle),
        ("lattice", graph.latticize),
    ],
)
def test_measuring_on_the_fly_equals_measuring_the_surrogates(null, draw):
    stack = graph.Graph([graph.erdos_renyi(50, k, directed=True, rng=k) for k in (3, 9)])
    measures = {"C": "clustering", "L": "path_length", "degrees": graph.degrees}
    surrogates = draw(stack, 300, rng=0)
    assert surrogates.shape == (2, 300, 50, 50)
    for workers in (1, 3):
        options = {"null": null, "n_surrogates": 300, "rng": 0, "workers": workers}
        result = pickle.loads(pickle.dumps(graph.surrogate_measures(stack, measures, **options)))
        assert_allclose(result.null["C"], graph.clustering(surrogates), rtol=1e-13)
        assert_allclose(result.sd["L"], graph.path_length(surrogates).std(1, ddof=1), atol=1e-13)
        assert_array_equal(result.null["degrees"], graph.degrees(surrogates))
    assert len(result.to_frame()) == 2 + 2 + 100
    assert null in repr(result)


def test_small_world_uses_mean_clustering_and_ratios_of_means():
    g = nx.barabasi_albert_graph(40, 3, seed=0)
    result = graph.small_world(g, n_surrogates=20, rng=0)
    surrogates = [nx.from_numpy_array(a) for a in np.asarray(graph.rewire(g, 20, rng=0))]
    c, length = (
        measure(g) / np.mean([measure(each) for each in surrogates])
        for measure in (nx.average_clustering, nx.average_shortest_path_length)
    )
    assert (result.clustering_ratio, result.path_length_ratio) == pytest.approx((c, length))
    assert result.to_frame()["index"].item() == result.index == pytest.approx(c / length)
    assert f"{result.index:.4g}" in repr(result)


def test_omega_stays_in_range_for_a_graph_more_clustered_than_a_lattice():
    result = graph.small_world(nx.barbell_graph(5, 1), rng=0)
    assert -1 < result.omega == pytest.approx(1 / result.path_length_ratio - 1)


def test_an_undefined_index_says_why():
    with pytest.warns(netkin.NetkinWarning, match="no surrogate has a triangle"):
        assert np.isnan(graph.small_world(nx.Graph([(0, 1), (2, 3)]), rng=0).index)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: graph.ring_lattice(10, 10), "k must be from 0 to 9"),
        (lambda: graph.watts_strogatz(10, 4, 1.5), "p must be from 0 to 1"),
        (lambda: graph.watts_strogatz(10, 4, 0.5, weights=[1, 2]), "each of the 20 edges"),
        (lambda: graph.erdos_renyi(10**6, 10**5), "the limit is"),
        (lambda: graph.rewire(RING, 10**8), "the limit is"),
        (lambda: graph.surrogate_measures(RING, "colour"), "'clustering'"),
        (lambda: graph.surrogate_measures(RING, lambda graphs: 1.0), "one row for each"),
        (lambda: graph.small_world(-RING), r"^g has the weight -1"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_measure_must_give_numbers():
    with pytest.raises(TypeError, match=r"measure 'components' must be .* found a Components"):
        graph.surrogate_measures(graph.ring_lattice(10, 4), graph.components)
