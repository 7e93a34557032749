import math
import tracemalloc
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse, stats

from graph_reference import load_mice, load_values, needs_reference
from netkin import graph
from netkin.graph.thresholding.thresholds import threshold_graphs


def symmetric(n, seed=0, stack=()):
    upper = np.triu(np.random.default_rng(seed).uniform(0.01, 1, (*stack, n, n)), 1)
    return upper + upper.swapaxes(-1, -2)


def ranked_pairs(matrix, directed, negative):
    strength = matrix if negative == "drop" else np.abs(matrix)
    pairs = [(u, v) for u, v in np.ndindex(matrix.shape) if (u != v if directed else u < v)]
    return sorted((pair for pair in pairs if strength[pair] > 0), key=lambda p: (-strength[p], p))


@given(
    st.integers(2, 14),
    st.integers(0, 10**6),
    st.booleans(),
    st.sampled_from(["drop", "absolute", "signed"]),
    st.sampled_from([np.asarray, sparse.csr_array]),
)
def test_a_sweep_with_many_ties_matches_a_sorted_list(n, seed, directed, negative, form):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(-2, 4, (n, n)).astype(float)
    matrix = matrix if directed else np.triu(matrix) + np.triu(matrix, 1).T
    ranked = ranked_pairs(matrix, directed, negative)
    counts = rng.integers(0, len(ranked) + 1, 4)
    densities = counts / (n * (n - 1) / (1 if directed else 2))
    options = {"negative": negative, "directed": directed, "keep_weights": True}
    sweep = np.asarray(graph.threshold(form(matrix), density=densities, **options))
    for count, density, found in zip(counts, densities, sweep, strict=True):
        expected = np.zeros((n, n))
        for pair in ranked[:count]:
            expected[pair] = abs(matrix[pair]) if negative == "absolute" else matrix[pair]
        assert_array_equal(found, expected if directed else expected + expected.T)
        assert_array_equal(graph.threshold(matrix, degree=density * (n - 1), **options), found)


@pytest.mark.parametrize("n", [127, 128, 129, 300])
def test_stacks_agree_with_numpy_at_any_workers(n):
    stack = symmetric(n, stack=(2, 5))
    found = graph.threshold(stack, density=[0.3, 0.1], workers=1)
    assert found.shape == (2, 5, 2, n, n)
    count = round(0.1 * math.comb(n, 2))
    cutoffs = np.sort(stack.reshape(2, 5, -1))[..., -2 * count, None, None]
    assert_array_equal(found[:, :, 1], stack >= cutoffs)
    assert_array_equal(graph.threshold(stack, density=[0.3, 0.1], workers=2), found)
    assert_array_equal(threshold_graphs(graph.Graph(stack), density=[0.3, 0.1], workers=2), found)


def test_a_rising_sweep_gives_each_level_as_if_alone():
    matrix, densities = symmetric(40).round(1), [0, 0.1, 0.11, 0.11, 0.5, 0.3, 0.8]
    alone = [graph.threshold(matrix, density=each, keep_weights=True) for each in densities]
    assert_array_equal(graph.threshold(matrix, density=densities, keep_weights=True), alone)


def test_a_misleading_sample_of_entries_does_not_change_the_result():
    matrices = symmetric(40, stack=(2000,))  # Enough for some samples to guess too high.
    found = graph.threshold(matrices, density=0.4, workers=1)
    cutoffs = np.sort(matrices.reshape(2000, -1))[:, -2 * 312, None, None]
    assert_array_equal(found, matrices >= cutoffs)


def test_halves_round_up_whatever_the_floating_point_product():
    percents = range(101)
    found = graph.threshold(symmetric(10), density=[p / 100 for p in percents], directed=True)
    expected = [math.floor(Fraction(90 * p, 100) + Fraction(1, 2)) for p in percents]
    assert found.sum(axis=(1, 2)).tolist() == expected


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_value_keeps_entries_equal_to_it_and_never_zeros(dtype):
    matrix = np.array([[9, 0.7, 0], [0.7, 9, -0.8], [0, -0.8, 9]], dtype)
    assert graph.threshold(matrix, value=[0, 0.7, 0.71]).sum(axis=(1, 2)).tolist() == [2, 2, 0]
    assert graph.threshold(sparse.csr_array(matrix), value=0.7).sum() == 2
    assert graph.threshold(matrix, value=0.75, negative="absolute")[1, 2] == 1


@pytest.mark.parametrize("diagonal", [1, np.nan, np.inf])
@pytest.mark.parametrize("directed", [None, True])
def test_the_diagonal_is_ignored_and_the_input_unchanged(diagonal, directed):
    clean = symmetric(9)
    stored = np.asfortranarray(np.where(np.eye(9), diagonal, clean))
    stored.flags.writeable = False
    assert_array_equal(
        graph.threshold(stored, density=0.25, directed=directed),
        graph.threshold(clean, density=0.25, directed=directed),
    )


def test_direction_follows_the_matrix():
    matrix = np.random.default_rng(0).random((8, 8))
    assert graph.threshold(matrix, degree=2).sum() == 16
    assert threshold_graphs(matrix, degree=2).directed
    rounded = symmetric(8) * (1 + 1e-8 * matrix)
    found = graph.threshold(rounded, degree=2, keep_weights=True)
    assert_array_equal(found, found.T)
    assert_array_equal(found, graph.threshold(graph.Graph(rounded), degree=2, keep_weights=True))
    half = graph.threshold(np.tril(symmetric(8)), degree=2, directed=False)
    assert_array_equal(half, graph.threshold(symmetric(8), degree=2))


def test_significance_agrees_with_scipy():
    rng = np.random.default_rng(0)
    series = [
        rng.normal(size=(n, 12)) + rng.normal(size=(n, 1)) * np.linspace(-1, 1, 12)
        for n in (15, 60)
    ]
    r = np.array([np.corrcoef(x.T) for x in series])
    p = np.array([[[stats.pearsonr(u, v).pvalue for v in x.T] for u in x.T] for x in series])
    alphas = np.array([0.05, 0.001])
    significant = (p[:, None] <= alphas[:, None, None]) & ~np.eye(12, dtype=bool)
    for evidence in ({"n_samples": [15, 60]}, {"pvalues": p}):
        found = graph.threshold(r, alpha=alphas, negative="absolute", **evidence)
        assert_array_equal(found, significant)
        found = graph.threshold(r, alpha=alphas, **evidence)
        assert_array_equal(found, significant & (r[:, None] > 0))


def test_named_pvalues_are_matched_by_name():
    names = list("abcde")
    matrix, p = (pd.DataFrame(symmetric(5, seed), names, names) for seed in (0, 1))
    found = threshold_graphs(matrix, alpha=0.5, pvalues=p.iloc[::-1, ::-1])
    assert found.nodes == tuple(names)
    assert_array_equal(found, (p <= 0.5) & (p > 0))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_connected_and_giant_use_the_highest_value_that_works(directed, seed):
    matrix = np.random.default_rng(seed).integers(1, 60, (20, 20)) * ~np.eye(20, dtype=bool)
    matrix = matrix if directed else np.minimum(matrix, matrix.T)

    def largest(adjacency):
        return max(map(len, nx.strongly_connected_components(nx.DiGraph(adjacency))))

    sweep = graph.threshold(matrix, giant=[0.35, 0.52, 1], keep_weights=True)
    for size, found in zip((7, 11, 20), sweep, strict=True):
        cutoff = found[found > 0].min()
        assert_array_equal(found > 0, matrix >= cutoff)
        assert largest(matrix > cutoff) < size <= largest(found)
    assert_array_equal(graph.threshold(matrix, connected=True), sweep[-1] > 0)


def test_stacks_of_unequal_sparse_graphs():
    matrices = [symmetric(12, seed) * (symmetric(12, 9) < 0.5 + seed / 5) for seed in range(3)]
    for rule in ({"degree": 2}, {"value": 0.4}, {"connected": True}):
        found = graph.threshold([sparse.coo_array(matrix) for matrix in matrices], **rule)
        assert isinstance(found, graph.Graph)
        assert_array_equal(found, [graph.threshold(matrix, **rule) for matrix in matrices])
    assert graph.threshold(np.zeros((0, 4, 4)), density=0.5).shape == (0, 4, 4)
    assert threshold_graphs(np.zeros((0, 4, 4)), density=[0.5]).shape == (0, 1, 4, 4)
    assert graph.threshold(sparse.csr_array((4, 4)), value=0).nnz == 0


def test_a_sparse_matrix_stays_sparse():
    n, rng = 100_000, np.random.default_rng(0)
    upper = sparse.diags_array([rng.random(n - k) for k in (1, 2, 3)], offsets=[1, 2, 3])
    matrix = (upper + upper.T).tocsr()
    graph.threshold(matrix[:9, :9], degree=2)
    tracemalloc.start()
    found = graph.threshold(matrix, degree=2, keep_weights=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sparse.issparse(found)
    assert_array_equal(np.sort(found.data), np.sort(matrix.data)[-2 * n :])
    assert peak < 100e6


def spoiled(value):
    stack = symmetric(6, stack=(3,))
    stack[2, 1, 4] = stack[2, 4, 1] = value
    return stack


def isolated():
    stack = symmetric(6, stack=(3,))
    stack[1, 0] = stack[1, :, 0] = 0
    return stack


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        (spoiled(np.nan), {"density": 0.2}, r"matrix\[2\] has the weight nan at \(1, 4\)"),
        (spoiled(np.inf), {"value": 0.2, "directed": True}, r"matrix\[2\] has the weight inf"),
        (spoiled(-np.inf), {"value": 0.2}, r"matrix\[2\] has the weight -inf"),
        (spoiled(-1), {"density": 1}, r"matrix\[2\] cannot reach 15 .* only 14 .*absolute"),
        (isolated(), {"degree": [1, 4]}, r"matrix\[1\] cannot reach 12 .*density 0.6667"),
        (sparse.csr_array(isolated()[1]), {"density": 1}, "matrix cannot reach 15"),
        (isolated(), {"connected": True}, r"6 of the 6 nodes of matrix\[1\].*giant"),
        (np.triu(symmetric(6)), {"connected": True, "directed": True}, "No threshold"),
        (np.triu(symmetric(6)), {"density": 0.2}, "triangular.*directed="),
        (np.ones((3, 4)), {"density": 0.2}, "square"),
        (symmetric(6), {}, "found none"),
        (symmetric(6), {"density": 0.1, "connected": True}, "found density and connected"),
        (symmetric(6), {"density": 10}, "not a percentage"),
        (symmetric(6), {"density": [0.1, np.nan]}, "from 0 to 1, not nan"),
        (symmetric(6), {"density": np.zeros(10_001)}, "limit"),
        (symmetric(6), {"degree": 6}, "from 0 to 5"),
        (symmetric(6), {"value": -0.1}, "at least 0"),
        (symmetric(6), {"value": 0.1, "negative": "keep"}, "negative must be one of"),
        (symmetric(6), {"alpha": 0.05}, "n_samples"),
        (symmetric(6), {"value": 0.05, "n_samples": 9}, "alpha goes with"),
        (symmetric(6), {"alpha": 0.05, "n_samples": 2}, "above 2"),
        (spoiled(1), {"alpha": 0.05, "n_samples": [9, 9]}, "one for each"),
        (spoiled(-1.5), {"alpha": 0.05, "n_samples": 9}, r"matrix\[2\].*Fisher"),
        (spoiled(1), {"alpha": 0.05, "pvalues": spoiled(np.nan)}, r"pvalues\[2\] must hold"),
        (symmetric(6), {"alpha": 0.05, "pvalues": np.tril(symmetric(6))}, "symmetric"),
        (symmetric(6), {"alpha": 0.05, "pvalues": symmetric(5)}, "shape"),
    ],
)
def test_bad_input_names_the_cause(matrix, options, message):
    with pytest.raises(ValueError, match=message):
        graph.threshold(matrix, **options)


@needs_reference
def test_mouse_connectomes():
    subjects = load_values("mice")["subjects"]
    mice = load_mice("mice_B6.csv.gz") | load_mice("mice_BTBR.csv.gz")
    stack = [mice[each["subject"]] for each in subjects]
    found = graph.threshold(stack, density=0.1)
    assert_array_equal(found.sum(axis=(1, 2)), 2 * 5495)
    for name, measure in (("L", graph.path_length), ("C", graph.clustering)):
        assert measure(found) == pytest.approx([each[name] for each in subjects], abs=1e-9)


@pytest.mark.parametrize("n", [3, 9, 70])
def test_one_bad_entry_is_found_wherever_it_lies(n):
    rng = np.random.default_rng(0)
    for u, v in rng.permutation(np.argwhere(~np.eye(n, dtype=bool)))[:100]:
        for bad, message in ((np.nan, "NaN"), (-np.inf, "infinite"), (2.0, "not symmetric")):
            matrix = symmetric(n)
            matrix[u, v] = bad
            with pytest.raises(ValueError, match=message):
                graph.threshold(matrix, value=0.5, directed=False)
