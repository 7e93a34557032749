import pickle

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import netkin
from netkin import graph


def weights(directed, shape=(9, 9), seed=0):
    rng = np.random.default_rng(seed)
    a = rng.random(shape) * (rng.random(shape) < 0.4) * (1 - np.eye(shape[-1]))
    return a if directed else np.triu(a) + np.triu(a).mT


def read_only(a):
    a = a.copy()
    a.flags.writeable = False
    return a


FORMS = {
    "list": lambda a, _: a.tolist(),
    "fortran": lambda a, _: np.asfortranarray(a),
    "read-only": lambda a, _: read_only(a),
    "big-endian": lambda a, _: a.astype(">f8"),
    "np.matrix": lambda a, _: scipy.sparse.csr_matrix(a).todense(),
    "frame": lambda a, _: pd.DataFrame(a),
    "csr": lambda a, _: scipy.sparse.csr_array(a),
    "csc": lambda a, _: scipy.sparse.csc_matrix(a),
    "lil": lambda a, _: scipy.sparse.lil_array(a),
    "networkx": lambda a, d: nx.from_numpy_array(a, create_using=nx.DiGraph if d else nx.Graph),
    "igraph": lambda a, d: igraph.Graph.Weighted_Adjacency(a, "directed" if d else "undirected"),
    "Graph": lambda a, _: pickle.loads(pickle.dumps(graph.Graph(a))),
}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_all_input_types_agree(form, directed):
    a, b = weights(directed), weights(directed, seed=1)
    one = graph.Graph(FORMS[form](a, directed))
    assert (one.directed, one.weighted) == (directed, True)
    assert_array_equal(one, a)
    assert_array_equal(one.to_sparse().toarray(), a)
    stack = graph.Graph([FORMS[form](each, directed) for each in (a, b)])
    assert stack.directed == directed
    assert_array_equal(stack, [a, b])


@pytest.mark.parametrize("directed", [False, True])
def test_stacks_index_and_round_trip_through_edges(directed):
    a = weights(directed, (2, 3, 9, 9))
    g = graph.Graph(a)
    assert_array_equal(g[1, ::-1], a[1, ::-1])
    assert_array_equal(list(g), a)
    assert_array_equal(g.reversed(), a.mT)
    assert_array_equal(g.symmetrized(), a + a.mT)
    assert_array_equal(graph.Graph.from_edges(9, g.edge_list(), directed, (2, 3)), a)
    assert len(g.to_frame()) == g.n_edges.sum() == np.count_nonzero(a) / (2 - directed)
    assert netkin.similarity(g, a).min() == 1.0
    assert graph.Graph(a[:0]).shape == (0, 3, 9, 9)


@pytest.mark.parametrize("diagonal", [1.0, 7.0, np.nan, np.inf])
def test_the_diagonal_is_ignored(diagonal):
    a = (weights(False) > 0).astype(float)
    g = graph.Graph(np.where(np.eye(9), diagonal, a))
    assert not g.weighted
    assert_array_equal(g, a)


def test_rounding_is_not_direction():
    a = weights(False)
    noisy = a * (1 + 1e-7 * weights(True))
    assert not graph.Graph(noisy).directed
    assert_allclose(graph.Graph(noisy), (noisy + noisy.T) / 2, rtol=1e-15)
    assert graph.Graph(a * (1 + 1e-3 * weights(True))).directed


def test_rounding_that_cancels_leaves_no_edge():
    assert graph.Graph([[0, 1, 1e-20], [1, 0, 1], [-1e-20, 1, 0]]).n_edges == 2


@pytest.mark.parametrize("half", [np.triu, np.tril])
def test_a_triangle_needs_an_answer(half):
    a = weights(False)
    with pytest.raises(ValueError, match=r"adjacency\[1\] is triangular.*directed=False"):
        graph.Graph([a, half(a)])
    assert_array_equal(graph.Graph([a, half(a)], directed=False), [a, a])
    assert_array_equal(graph.Graph(half(a), directed=True), half(a))


def test_one_asymmetric_subject_is_pointed_out():
    with pytest.warns(netkin.NetkinWarning, match=r"adjacency\[2\] is not"):
        graph.Graph([weights(False), weights(False), weights(True)])


def test_named_nodes_are_matched_in_a_stack():
    first, second = nx.Graph(["ab", "bc", "cd"]), nx.Graph(["cb", "dc", "ba"])
    g = graph.Graph([first, second])
    assert g.nodes == tuple("abcd")
    assert_array_equal(g[0], g[1])
    assert_array_equal(*graph.Graph([nx.path_graph(3), nx.Graph([(1, 0), (1, 2)])]))


def with_nan():
    a = weights(False, (3, 9, 9))
    a[2, 4, 1] = np.nan
    return a


@pytest.mark.parametrize(
    ("value", "options", "message"),
    [
        (with_nan(), {}, r"adjacency\[2\] has the weight nan at \(4, 1\)"),
        (np.ones((3, 4)), {}, "square"),
        (scipy.sparse.csr_array((3, 4)), {}, "square"),
        (weights(True), {"directed": False}, "not symmetric"),
        (nx.MultiGraph([(0, 1), (0, 1)]), {}, "parallel edges between '0' and '1'"),
        ([nx.path_graph(3), nx.path_graph(4)], {}, "same nodes"),
        ([nx.path_graph(3), nx.path_graph(3, nx.DiGraph)], {}, "mixes"),
        (scipy.sparse.coo_array((10**9, 10**9)), {}, "the limit is 1,000,000"),
    ],
)
def test_bad_input(value, options, message):
    with pytest.raises(ValueError, match=message):
        graph.Graph(value, **options)


@pytest.mark.parametrize(("shape", "hint"), [((4, 4, 7), "moveaxis"), ((9, 2), "list of edges")])
def test_other_layouts_get_a_hint(shape, hint):
    with pytest.raises(ValueError, match=f"must be a square matrix.*{hint}"):
        graph.Graph(np.ones(shape))
