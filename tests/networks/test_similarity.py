import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform
from scipy.stats import pearsonr, spearmanr

import naive
import netkin
from benchmarks.suites.inputs import random_networks
from netkin.networks import pairwise

A, B = random_networks(2, 6, 0)
MEASURES = [netkin.similarity, netkin.distance, netkin.edge_correlation, netkin.pairwise_similarity]


def with_entry(network, index, value):
    changed = network.copy()
    changed[index] = value
    return changed


def with_diagonal(network, value):
    return with_entry(network, np.diag_indices(len(network)), value)


@given(st.integers(2, 35), st.booleans(), st.integers(0, 999))
def test_one_pair_matches_the_definition(p, directed, seed):
    a, b = random_networks(2, p, seed, directed)
    assert netkin.distance(a, b) == pytest.approx(naive.distance(a, b), rel=1e-13)
    assert netkin.similarity(a, b) == pytest.approx(naive.similarity(a, b), rel=1e-13)
    assert netkin.similarity(a, b) == netkin.similarity(b, a)
    assert netkin.similarity(a, a.copy()) == 1.0


@pytest.mark.parametrize(
    ("left", "right"),
    [((4,), ()), ((), (4,)), ((3, 1), (4,)), ((2, 1, 3), (4, 1)), ((1, 3), (3,)), ((0,), ())],
)
def test_stacks_broadcast(left, right):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(*left, 4, 4)), rng.normal(size=(*right, 4, 4))
    expected = 1 / (1 + np.linalg.norm(a - b, axis=(-2, -1)) / np.sqrt(2))
    assert_allclose(netkin.similarity(a, b), expected, rtol=1e-13, strict=True)


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        lambda x: x.astype(np.float32),
        lambda x: x.astype(np.float16),
        lambda x: x.astype(">f8"),
        lambda x: x.astype(np.uint8),
        lambda x: np.repeat(x, 2, axis=-1)[..., ::2],
        lambda x: np.broadcast_to(x, x.shape),
        lambda x: x.tolist(),
    ],
)
def test_any_dtype_or_layout(convert):
    a, b = np.random.default_rng(0).integers(2, 9, size=(2, 2, 3, 5, 5)).astype(float)
    for measure in MEASURES:
        assert_allclose(measure(convert(a), convert(b)), measure(a, b), rtol=1e-13)


@pytest.mark.parametrize("diagonal", [1.0, 1 + 1e-7, np.nan, np.inf, [np.nan, np.inf] * 3])
def test_conventional_diagonals_count_as_zero(diagonal):
    stored = with_diagonal(A, diagonal)
    for measure in MEASURES:
        assert_allclose(measure(stored, B), measure(A, B), rtol=1e-13)
    directed = random_networks(1, 6, 1, directed=True)[0]
    assert_allclose(netkin.pairwise_similarity(stored, directed), naive.similarity(A, directed))


def test_self_loops_count():
    loops = with_diagonal(A, [1, 1, 1, 1, 1, 0.5])
    assert netkin.distance(loops, A) == pytest.approx(np.sqrt(5.25 / 3))
    assert netkin.distance(loops, with_diagonal(A, 1)) == pytest.approx(np.sqrt(5.25 / 3))
    assert_allclose(netkin.pairwise_similarity([loops, A])[0, 1], netkin.similarity(loops, A))


@given(st.integers(1, 140), st.integers(2, 23), st.booleans())
def test_all_pairs_match_scipy(m, p, directed):
    nets = random_networks(m, p, m, directed)
    expected = 1 / (1 + pdist(nets.reshape(m, -1)) / np.sqrt(p / 2))
    square = netkin.pairwise_similarity(nets)
    assert_allclose(netkin.pairwise_similarity(nets, condensed=True), expected, rtol=0, atol=1e-13)
    assert_allclose(square, squareform(expected) + np.eye(m), rtol=0, atol=1e-13)
    assert_array_equal(square, square.T)
    assert_allclose(netkin.pairwise_similarity(nets[m // 2 :], nets), square[m // 2 :], atol=1e-13)


def test_all_pairs_across_blocks(monkeypatch):
    nets = random_networks(333, 7, 0)
    calls = [{}, {"condensed": True}, {"others": nets[:100]}]
    whole = [netkin.pairwise_similarity(nets, **options) for options in calls]
    monkeypatch.setattr(pairwise, "_BLOCK_ENTRIES", 21 * 80)
    for options, expected in zip(calls, whole, strict=True):
        assert_array_equal(netkin.pairwise_similarity(nets, **options), expected)


@pytest.mark.parametrize("p", [5, 20, 150])
@pytest.mark.parametrize("size", [1.0, 1e4])
def test_near_identical_networks_stay_accurate(p, size):
    base, *noise = random_networks(41, p, 0)
    nets = size * base + np.geomspace(1e-15, size, 40)[:, None, None] * noise
    nets[7] = nets[30]
    expected = np.array([[naive.similarity(a, b) for b in nets] for a in nets])
    for result in (netkin.pairwise_similarity(nets), netkin.similarity(nets[:, None], nets)):
        assert_allclose(result, expected, rtol=0, atol=1e-12)
        assert result[7, 30] == 1.0
        assert (np.diag(result) == 1.0).all()


@pytest.mark.parametrize(("method", "peer"), [("pearson", pearsonr), ("spearman", spearmanr)])
def test_edge_correlation_matches_scipy(method, peer):
    a, b = random_networks(2, 9, 0).round(1)  # With ties.
    lower = np.tril_indices(9, -1)
    expected = peer(a[lower], b[lower])[0]
    assert netkin.edge_correlation(a, b, method=method) == pytest.approx(expected)
    a, b = random_networks(2, 9, 0, directed=True)
    edges = ~np.eye(9, dtype=bool)
    expected = peer(a[edges], b[edges])[0]
    assert_allclose(netkin.edge_correlation([a, b], b, method=method), [expected, 1.0])


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_edge_correlation_without_variance_is_undefined(method):
    equal_to_rounding = netkin.partial_correlation(np.eye(6) + 0.3)
    with pytest.warns(netkin.NetkinWarning, match=r"undefined.*2 of 3 pairs, first at \[1\]"):
        result = netkin.edge_correlation([A, 0 * A, equal_to_rounding], B, method=method)
    assert np.isnan(result).tolist() == [False, True, True]


def test_nodes_are_matched_by_name():
    names, order = np.array(list("abcdef")), [3, 1, 5, 0, 2, 4]
    a, b = (pd.DataFrame(each, names, names) for each in (A, B))
    shuffled = b.iloc[order[::-1], order]
    unlabelled_rows = pl.DataFrame(B[np.ix_(order, order)], schema=names[order].tolist())
    for measure in MEASURES:
        assert_allclose(measure(a, shuffled), measure(A, B))
        assert_allclose(measure(a, unlabelled_rows), measure(A, B))
    assert netkin.pairwise_similarity([b, shuffled])[0, 1] == 1.0
    assert netkin.similarity([[b, shuffled], [shuffled, b]], b).min() == 1.0
    with pytest.raises(ValueError, match="only a has 'f'; only b has 'z'"):
        netkin.similarity(a, b.rename(index={"f": "z"}, columns={"f": "z"}))


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, 1e200])
def test_bad_weights_are_named(measure, bad):
    with pytest.raises(ValueError, match=r"\[2\] has the weight .* at \(1, 4\)"):
        measure([A, A, with_entry(A, (1, 4), bad)], B)
    with pytest.raises(ValueError, match=r"has the weight .* at \(3, 3\)"):
        measure(A, with_entry(B, (3, 3), bad))


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        (A, B[:5, :5], "a has 6 nodes and b has 5"),
        (np.ones((50, 6)), B, "looks like raw data"),
        ([A] * 2, [B] * 3, "pairwise_similarity"),
        ([[0.0]], [[0.0]], "at least 2 nodes"),
        ([A, B[:5, :5]], A, "ragged"),
        (A + 1j, B, "complex"),
        (A.astype(str), B, "text"),
        (np.ma.masked_greater(A, 0.05), B, "weight nan"),
        (None, B, "square matrix"),
    ],
)
def test_bad_networks_are_refused(a, b, message):
    with pytest.raises((ValueError, TypeError), match=message):
        netkin.similarity(a, b)


def test_limits_refuse_before_allocating():
    many = np.broadcast_to(A, (1_000_000, 6, 6))
    with pytest.raises(ValueError, match="1,000,000,000,000 numbers; the limit"):
        netkin.pairwise_similarity(many)
    with pytest.raises(ValueError, match="1,000,000,000,000 numbers; the limit"):
        netkin.similarity(many[:, None], many)
    huge = np.broadcast_to(0.0, (10**6, 10**6))
    with pytest.raises(ValueError, match="1,000,000 nodes; the limit"):
        netkin.similarity(huge, huge)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16])
def test_a_long_stack_in_fortran_order(dtype):
    a, b = np.random.default_rng(0).integers(2, 9, size=(2, 30_011, 9, 9)).astype(dtype)
    for measure in MEASURES[:3]:
        assert_array_equal(measure(np.asfortranarray(a), b), measure(a, b))
    a[5].flat[::10] = 1  # A diagonal that does not count.
    woven = netkin.distance(np.asfortranarray(a), np.asfortranarray(b))
    assert_allclose(woven, netkin.distance(a, b), rtol=1e-14)
    one, other = np.asfortranarray(a[0]), np.asfortranarray(b[0])
    assert_allclose(netkin.distance(one, other), netkin.distance(a[0], other), rtol=1e-14)


def test_ranks_of_an_undirected_against_a_directed_network_with_ties():
    a = random_networks(4, 7, 0).round(1) * 1e-20
    b = random_networks(4, 7, 1, directed=True).round(1) * 1e-20
    between = ~np.eye(7, dtype=bool)
    expected = [spearmanr(x[between], y[between])[0] for x, y in zip(a, b, strict=True)]
    assert_allclose(netkin.edge_correlation(a, b, method="spearman"), expected, rtol=1e-12)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("m", "p"), [(2, 2), (531, 5), (70, 19)])
def test_both_stacks_in_fortran_order(m, p, directed, dtype):
    a, b = (random_networks(m, p, seed, directed).astype(dtype) for seed in (0, 1))
    a[1] = with_diagonal(a[1], 1.0)
    woven = np.asfortranarray(a), np.asfortranarray(b)
    assert_array_equal(netkin.pairwise_similarity(*woven), netkin.pairwise_similarity(a, b))
    assert_array_equal(netkin.pairwise_similarity(woven[1]), netkin.pairwise_similarity(b))
    if p > 2:
        assert_allclose(netkin.edge_correlation(*woven), netkin.edge_correlation(a, b), atol=1e-14)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("place", [(1, 4), (4, 1), (5, 5)])
def test_bad_weights_in_fortran_order_are_named(measure, place):
    good = np.asfortranarray(random_networks(19, 6, 0))
    bad = np.asfortranarray(with_entry(good, (18, *place), np.nan))
    with pytest.raises(ValueError, match=r"\[18\] has the weight nan"):
        measure(good, bad)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("p", [3, 8, 11])
def test_all_pairs_notice_any_single_asymmetry(p, order):
    nets = random_networks(2, p, 0)
    for place in np.ndindex(p, p):
        changed = np.asarray(with_entry(nets, (1, *place), 0.7), order=order)
        found = netkin.pairwise_similarity(changed)[0, 1]
        assert found == pytest.approx(naive.similarity(*changed), rel=1e-12)


@pytest.mark.parametrize("p", [3, 7, 30])  # Ranks come from counting, or from sorting.
def test_ranks_ignore_rounding(p):
    a, b = random_networks(2, p, 0).round(1)
    noisy = a * (1 + 1e-15 * np.random.default_rng(0).normal(size=a.shape))
    lower = np.tril_indices(p, -1)
    expected = spearmanr(a[lower], b[lower])[0]
    assert netkin.edge_correlation(noisy, b, method="spearman") == pytest.approx(expected)


@pytest.mark.parametrize("order", "CF")
def test_edge_correlation_keeps_its_digits_far_from_zero(order):
    a, b = (random_networks(9, 12, seed, directed=True) for seed in (0, 1))
    far = netkin.edge_correlation(np.asarray(a + 1e5, order=order), np.asarray(b, order=order))
    assert_allclose(far, netkin.edge_correlation(a, b), atol=1e-9)


@given(st.integers(1, 70), st.integers(1, 20), st.sampled_from([1, 2, 9, 191, 193, 400]))
def test_dot_products_keep_their_digits_at_any_scale(m, k, width):
    rng = np.random.default_rng(m)
    a, b = (rng.normal(size=(n, width)) * np.geomspace(1e-40, 1e40, n)[:, None] for n in (m, k))
    a[m // 2] = 0.0
    for other in (b, a):
        found = pairwise.dot_products(a, other, 2)
        lengths = np.outer(np.linalg.norm(a, axis=1), np.linalg.norm(other, axis=1))
        assert (abs(found - a @ other.T) <= 1e-14 * lengths).all()
    assert_array_equal(found, found.T)
