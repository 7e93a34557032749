import numba
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from netkin import graph, kernels


@numba.njit
def before_and_after(adjacency, seed):
    graphs = kernels.pack_graphs(adjacency)
    surrogates, swaps = kernels.rewire(graphs, seed)
    return kernels.path_length(graphs), kernels.clustering(graphs), surrogates, swaps


def test_from_a_users_function():
    g = graph.watts_strogatz(70, 6, 0.1, 5, rng=0)
    lengths, coefficients, surrogates, swaps = before_and_after(np.asarray(g), 1)
    assert_array_equal(lengths, graph.path_length(g))
    assert_array_equal(coefficients, graph.clustering(g))
    assert_array_equal(surrogates.starts, g.starts)
    assert swaps.min() > 1000
    assert kernels.clustering(surrogates).max() < coefficients.min() / 2
    assert_array_equal(before_and_after(np.asarray(g), 1)[2].targets, surrogates.targets)
    assert (before_and_after(np.asarray(g), 2)[2].targets != surrogates.targets).any()


def test_directed_graphs_and_bad_input():
    g = graph.erdos_renyi(70, 2, 5, directed=True, rng=0)
    graphs = kernels.pack_graphs(np.asarray(g))
    assert_array_equal(kernels.path_length(graphs), graph.path_length(g))
    with pytest.raises(ValueError, match="undirected"):
        kernels.clustering(graphs)
    with pytest.raises(ValueError, match="NaN"):
        kernels.pack_graphs(np.full((1, 3, 3), np.nan))
