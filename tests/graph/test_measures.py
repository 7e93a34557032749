import igraph
import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import shortest_path

import netkin
from netkin import graph


def random_graph(n, degree, directed, weights, seed):
    rng = np.random.default_rng(seed)
    a = (rng.random((n, n)) < degree / (n - 1)) * (1 - np.eye(n))
    if weights == "tied":  # Powers of two, so that equal lengths are exactly equal for networkx.
        a *= rng.choice([0.25, 0.5, 1.0], (n, n))
    elif weights == "skewed":
        a *= rng.lognormal(0, 2, (n, n))
    return a if directed else np.triu(a) + np.triu(a).T


def graphs(sizes):
    return st.tuples(
        st.sampled_from(sizes),
        st.sampled_from([0, 0.7, 1.5, 3, 8, 40, 10_000]),
        st.booleans(),
        st.sampled_from(["none", "tied", "skewed"]),
        st.integers(0, 1000),
    ).map(lambda drawn: (random_graph(*drawn), drawn[2]))


SMALL = graphs([3, 4, 7, 8, 9, 31, 33, 63, 64, 65])
ANY_SIZE = graphs([3, 5, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 257])


def as_networkx(a, directed):
    g = nx.from_numpy_array(a, create_using=nx.DiGraph if directed else nx.Graph)
    for _, _, data in g.edges(data=True):
        data["length"] = 1 / data["weight"]
    return g


def check_paths(a, directed):
    g = graph.Graph(a, directed)
    lengths = scipy.sparse.csr_array(a)
    lengths.data = 1 / lengths.data
    d = shortest_path(lengths)[~np.eye(len(a), dtype=bool)].reshape(len(a), -1)
    assert_allclose(graph.efficiency(g, nodal=True), (1 / d).mean(axis=1), rtol=1e-12)
    assert graph.unreachable_share(g) == pytest.approx(np.isinf(d).mean())
    assert_allclose(graph.unreachable_share(g, nodal=True), np.isinf(d).mean(axis=1))
    assert graph.path_length(g, disconnected="inf") == pytest.approx(d.mean(), rel=1e-12)
    if a.any():
        assert graph.path_length(g) == pytest.approx(d[np.isfinite(d)].mean(), rel=1e-12)
        assert graph.path_length(g, disconnected="harmonic") == pytest.approx(1 / (1 / d).mean())


@given(ANY_SIZE)
def test_paths_agree_with_scipy(case):
    check_paths(*case)


@pytest.mark.parametrize("n", [511, 513, 1100])
@pytest.mark.parametrize(
    ("degree", "directed", "weights"),
    [(1.5, False, "none"), (2, True, "none"), (6, False, "none"), (2, True, "skewed")],
)
def test_several_batches_of_goals(n, degree, directed, weights):
    check_paths(random_graph(n, degree, directed, weights, 0), directed)


@pytest.mark.parametrize(
    "make",
    [
        lambda: igraph.Graph.Ring(1300),
        lambda: igraph.Graph.Ring(700, directed=True),
        lambda: igraph.Graph.Ring(900, circular=False),
        lambda: igraph.Graph.Lattice([35, 35], circular=False),
        lambda: igraph.Graph.Lattice([1200], nei=3),
        lambda: igraph.Graph.Lattice([40, 2]),
        lambda: igraph.Graph.Lattice([300], nei=2, directed=True, mutual=False),
        lambda: igraph.Graph.Tree(1200, 2),
        lambda: igraph.Graph.Tree(300, 2, "out") + igraph.Graph.Ring(200, directed=True),
        lambda: igraph.Graph.from_networkx(nx.gnm_random_graph(700, 750, seed=0)),
        lambda: igraph.Graph.from_networkx(nx.gnm_random_graph(700, 1300, seed=0, directed=True)),
        lambda: igraph.Graph.Star(3000),
        lambda: igraph.Graph.from_networkx(nx.powerlaw_cluster_graph(3000, 2, 0.5, seed=0)),
    ],
)
def test_long_and_lopsided_graphs_agree_with_igraph(make):
    peer = make()
    peer = peer.permute_vertices(np.random.default_rng(0).permutation(peer.vcount()).tolist())
    g = graph.Graph(peer)
    assert graph.path_length(g) == pytest.approx(peer.average_path_length(), rel=1e-12)
    assert_allclose(graph.betweenness(g), peer.betweenness(), rtol=1e-9)
    if not g.directed:
        expected = peer.transitivity_local_undirected(mode="zero")
        assert_allclose(graph.clustering(g, nodal=True), expected, rtol=1e-12)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("degree", [1, 10])
def test_a_strong_chain_through_a_weak_graph(directed, degree):
    rng, n = np.random.default_rng(0), 300
    a = random_graph(n, degree, directed, "skewed", 0) * 1e-6
    chain = rng.permutation(n)[:250]
    a[chain[:-1], chain[1:]] = rng.uniform(0.5, 1, 249)
    a = a if directed else np.maximum(a, a.T)
    check_paths(a, directed)
    shares = nx.betweenness_centrality(as_networkx(a, directed), normalized=False, weight="length")
    assert_allclose(graph.betweenness(a), list(shares.values()), 1e-9)


@given(SMALL)
def test_measures_agree_with_networkx(case):
    a, directed = case
    g, peer = graph.Graph(a, directed), as_networkx(a, directed)
    for weighted, weight in ((True, "weight"), (False, None)):
        if a.sum() < 1500 and np.count_nonzero(a) < 1500:  # networkx takes long on more.
            expected = list(nx.clustering(peer, weight=weight).values())
            assert_allclose(graph.clustering(g, weighted=weighted, nodal=True), expected, 1e-12)
        shares = nx.betweenness_centrality(peer, normalized=False, weight=weight and "length")
        assert_allclose(graph.betweenness(g, weighted=weighted), list(shares.values()), 1e-9)
    assert_array_equal(graph.degrees(g), [degree for _, degree in peer.degree])
    assert_allclose(graph.strengths(g), [degree for _, degree in peer.degree(weight="weight")])
    assert_allclose(graph.degree_distribution(g) * len(a), nx.degree_histogram(peer))
    assert graph.density(g) == pytest.approx(nx.density(peer))
    if directed:
        assert_array_equal(graph.degrees(g, mode="in"), np.count_nonzero(a, axis=0))
        assert graph.components(g, strong=False).count == nx.number_weakly_connected_components(
            peer
        )
    else:
        assert graph.transitivity(g, weighted=False) == pytest.approx(nx.transitivity(peer))

    parts = sorted(nx.strongly_connected_components(peer.to_directed()), key=min)
    found, largest = graph.components(g), max(parts, key=len)
    assert [set(np.flatnonzero(found.labels == found.labels[min(p)])) for p in parts] == parts
    assert (found.count, found.largest) == (len(parts), len(largest))
    assert set(np.flatnonzero(found.labels == 0)) == largest
    if len(largest) > 1:
        expected = nx.average_shortest_path_length(peer.subgraph(largest).copy(), weight="length")
        assert graph.path_length(g, disconnected="largest") == pytest.approx(expected, rel=1e-12)


def test_clustering_of_a_graph_whose_rows_take_several_passes():
    g = graph.erdos_renyi(1100, 40, rng=0)
    a, degrees = g.to_sparse(), graph.degrees(g)
    closed = (a @ a).multiply(a).sum(axis=1)
    assert_allclose(graph.clustering(g, nodal=True), closed / (degrees * (degrees - 1)))


@given(ANY_SIZE)
def test_clustering_agrees_with_matrix_products(case):
    a, directed = case
    w = a / (a.max() or 1)
    s, roots, arcs = w + w.T, np.cbrt(w) + np.cbrt(w).T, (a > 0) + (a > 0).T * 1.0
    linked, others = np.sign(arcs), 1 - np.eye(len(a))

    def ratio(first, across, second, *wedge):
        closed = (first @ across * second).sum(axis=1)
        wedges = 2 * (wedge[0] @ others * wedge[1]).sum(axis=1)
        return np.divide(closed, wedges, out=np.zeros(len(a)), where=wedges > 0)

    expected = {
        "onnela": ratio(roots, roots, roots, arcs, arcs),
        "zhang": ratio(s, s, s, s, s),
        "barrat": ratio(s, arcs, arcs, s, arcs),
        "neighbors": ratio(linked, arcs, linked, linked, linked),
    }
    for method, values in expected.items():
        found = graph.clustering(a, method=method, nodal=True, directed=directed)
        assert_allclose(found, values, rtol=1e-11, err_msg=method)


@pytest.mark.parametrize("n", [600, 2100])
def test_barrat_on_large_graphs_agrees_with_igraph(n):
    g = graph.watts_strogatz(n, 6, 0.2, weights=np.arange(1.0, 1 + 3 * n), rng=0)
    _, sources, targets, weights = g.edge_list()
    peer = igraph.Graph(n, np.column_stack([sources, targets]).tolist())
    expected = peer.transitivity_local_undirected(None, "zero", weights.tolist())
    assert_allclose(graph.clustering(g, method="barrat", nodal=True), expected, rtol=1e-12)


@given(ANY_SIZE)
def test_synchronizability_agrees_with_lapack(case):
    a, directed = case
    eigenvalues = np.linalg.eigvalsh(scipy.sparse.csgraph.laplacian(a + a.T))
    expected = eigenvalues[1] / eigenvalues[-1] if a.any() else 0.0
    assert_allclose(graph.synchronizability(a, directed=directed), expected, 1e-9, 1e-14)


def test_synchronizability_of_many_small_graphs_equals_that_of_each():
    stack = np.array([random_graph(9, 3, False, "skewed", seed) for seed in range(40)])
    values = graph.synchronizability(stack)
    assert 8 <= np.count_nonzero(values) < 40
    assert_allclose(values, [graph.synchronizability(each) for each in stack], 1e-9, 1e-14)


def test_an_unsettled_eigenvalue_is_reported(monkeypatch):
    monkeypatch.setattr("netkin.graph.measures.spectrum._STEPS_PER_NODE", 0)
    ring, exact = nx.cycle_graph(1000), np.sin(np.pi / 1000) ** 2
    assert graph.synchronizability(ring) == pytest.approx(exact, rel=1e-9)
    monkeypatch.setattr("netkin.graph.measures.spectrum._LARGEST_DENSE", 10)
    with pytest.warns(netkin.ConvergenceWarning, match="200 steps"):
        assert graph.synchronizability(ring) > exact


MEASURES = [
    *("path_length", "efficiency", "clustering", "transitivity", "betweenness"),
    *("central_point_dominance", "synchronizability"),
]


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weights", ["none", "skewed"])
@pytest.mark.parametrize("name", [*MEASURES, "unreachable_share"])
def test_a_stack_equals_its_graphs_for_any_workers(name, weights, directed):
    measure = getattr(graph, name)
    stack = np.array([random_graph(150, 2 + 3 * k, directed, weights, k) for k in range(12)])
    values = measure(stack.reshape(3, 4, 150, 150), workers=1)
    assert_allclose(np.concatenate(values), [measure(each) for each in stack], rtol=1e-12)
    assert_array_equal(measure(stack.reshape(3, 4, 150, 150), workers=3), values)
    assert len(measure(stack[:0])) == 0


@pytest.mark.parametrize("name", MEASURES)
def test_negative_weights_are_refused_unless_ignored(name):
    stack = np.array([random_graph(8, 5, False, "tied", k) for k in range(3)])
    stack[1, 2, 5] = stack[1, 5, 2] = -0.5
    with pytest.raises(ValueError, match=r"g\[1\] has the weight -0.5 at \(2, 5\), and negative"):
        getattr(graph, name)(stack)
    assert_array_equal(
        getattr(graph, name)(stack, weighted=False), getattr(graph, name)(stack != 0)
    )


def test_undefined_values_say_so():
    with pytest.warns(netkin.NetkinWarning, match=r"g\[1\] has no pair"):
        assert_array_equal(graph.path_length([np.ones((3, 3)), np.eye(3)]), [1, np.nan])
    with pytest.warns(netkin.NetkinWarning, match=r"g\[1\] has no node with two"):
        graph.clustering([np.ones((3, 3)), np.eye(3)], low_degree="skip")


def test_betweenness_finds_ties_that_rounding_hides():
    square = nx.Graph()
    square.add_weighted_edges_from([(0, 1, 10.0), (1, 3, 5.0), (0, 2, 20.0), (2, 3, 4.0)])
    assert 1 / 10 + 1 / 5 != 1 / 20 + 1 / 4
    assert_allclose(graph.betweenness(square), [1, 0.5, 0, 0.5])


def test_betweenness_refuses_what_it_cannot_count():
    layers = scipy.sparse.kron(scipy.sparse.eye(1100, k=1), np.ones((2, 2)))
    with pytest.raises(ValueError, match="too many to count"):
        graph.betweenness(layers, directed=True)
    with pytest.raises(ValueError, match="times apart"):
        graph.betweenness([[0, 1e-20, 0], [1e-20, 0, 1], [0, 1, 0]])


def test_a_progress_bar_with_no_work_to_show():
    pytest.importorskip("tqdm")
    assert_array_equal(graph.betweenness(nx.path_graph(4), progress=True), [0, 2, 2, 0])
    assert graph.synchronizability(np.zeros((3, 3)), progress=True) == 0
