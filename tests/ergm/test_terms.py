import naive_ergm as naive
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from netkin import ergm, graph
from netkin.ergm.chains import State, unpack
from netkin.ergm.model import Model
from netkin.ergm.pseudo import change_blocks
from netkin.ergm.terms import as_terms
from netkin.graph import Graph
from netkin.kernels.graph._triads import TRIAD_NAMES

DIRECTED = [
    *("edges", "mutual", "asymmetric", "triangles", "ttriple", "ctriple", "twopath"),
    *("istar(2)", "ostar(3)", "gwesp(0.5)", "gwesp(0)", *TRIAD_NAMES),
]
UNDIRECTED = ["edges", "triangles", "kstar(2)", "kstar(4)", "gwesp(1.5)", "003", "102", "201"]


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(("n", "density"), [(5, 0.5), (12, 1), (12, 0), (64, 0.3), (70, 0.1)])
def test_statistics_match_matrix_algebra(n, density, directed):
    ties, terms = naive.random_ties(n, density, directed, n), DIRECTED if directed else UNDIRECTED
    expected = naive.statistics(ties, terms, directed)
    assert_allclose(ergm.statistics(ties, terms, directed=directed), expected, rtol=1e-12)
    for term, count in zip(terms, expected, strict=True):  # Alone, a term takes shortcuts.
        assert ergm.statistics(ties, [term], directed=directed) == pytest.approx([count])


def test_triads_match_the_census_on_long_rows():
    ties = naive.random_ties(600, 0.01, True, 0)
    census = nx.triadic_census(nx.DiGraph(ties))
    assert_array_equal(ergm.statistics(ties, list(census)), list(census.values()))
    assert_array_equal(ergm.statistics(ties, TRIAD_NAMES), graph.triad_census(ties))


@pytest.mark.parametrize("directed", [True, False])
def test_change_statistics_are_differences_of_counts(directed):
    ties, terms = naive.random_ties(7, 0.5, directed, 1), DIRECTED if directed else UNDIRECTED
    model = Model(as_terms(terms, 7, directed), 7, directed)
    ((_, block),) = change_blocks(model, State.of_matrix(ties), model.energies)
    expected = naive.change_statistics(ties, terms, directed)
    assert_allclose(block.transpose(1, 2, 0), expected, atol=1e-10)


def test_change_statistics_across_words():
    ties = naive.random_ties(130, 0.2, True, 2)
    model = Model(as_terms(DIRECTED, 130, True), 130, True)
    ((_, block),) = change_blocks(model, State.of_matrix(ties), model.energies)
    for i, j in ((0, 129), (128, 63), (64, 65), (100, 3)):
        both = np.array([ties, ties])
        both[:, i, j] = True, False
        assert_allclose(block[:, i, j], np.subtract(*ergm.statistics(both, DIRECTED)), atol=1e-8)


def test_spellings_weights_and_stacks():
    ties = naive.random_ties(9, 0.5, True, 3)
    plain = ergm.statistics(ties, ["edges", "triangles", "201", "gwesp(0.5)"])
    formula = "edges + triangle + triad(201) + gwesp(decay = .5, fixed = TRUE)"
    assert_array_equal(ergm.statistics(ties * 0.3 + np.eye(9), formula), plain)
    assert_array_equal(ergm.statistics(np.tile(ties, (2, 3, 1, 1)), formula), [[plain] * 3] * 2)


@pytest.mark.parametrize(
    ("terms", "directed", "message"),
    [
        ([], True, "empty"),
        (["edge"], True, "Unknown term 'edge'"),
        ("edges(2)", True, "Unknown term"),
        ("edges + ", True, "Unknown term"),
        ("gwesp(0.5, fixed=FALSE)", True, "Unknown term"),
        ("triangle + triangles", True, "repeats 'triangles'"),
        ("mutual", False, "needs a directed graph"),
        ("021C", False, "needs a directed graph"),
        ("kstar(2)", True, r"istar\(k\) or ostar"),
        ("istar(2)", False, r"write kstar"),
        ("kstar(8)", False, "from 2 to 7"),
        ("kstar", False, "from 2 to 7"),
        ("gwesp", False, "needs a decay"),
        ("gwesp(nan)", False, "needs a decay"),
        ("gwesp(-1)", False, "needs a decay"),
        (["edges"] * 51, False, "limit is 50"),
        ([201], True, "must be text"),
        (None, True, "list of names"),
    ],
)
def test_bad_terms(terms, directed, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ergm.statistics(naive.random_ties(8, 0.5, directed, 0), terms)


@pytest.mark.parametrize("n", [3, 64, 65, 130])
def test_a_state_lists_every_dyad_under_its_kind(n):
    ties = (np.random.default_rng(n).random((2, n, n)) < 0.3) & ~np.eye(n, dtype=bool)
    state = State.of_graph(Graph(ties, directed=True), 1)
    first, second = np.triu_indices(n, 1)
    n_arcs = ties[1, first, second] * 1 + ties[1, second, first]
    for kind, listed in enumerate(np.split(state.dyads, state.bounds[1:3])):
        np.testing.assert_array_equal(listed, (first << 16 | second)[n_arcs == 2 - kind])
    np.testing.assert_array_equal(unpack(state.rows[:, 1].copy(), n), ties[1].T)
