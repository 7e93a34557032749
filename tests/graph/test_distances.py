import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from graph_reference import load_graph, load_values, needs_reference
from netkin import graph
from netkin._core.errors import NetkinWarning
from netkin.graph.direct import overlap
from netkin.graph.direct.distances import correlation_range, covariance_range


def random_stack(size, n, seed, directed=True, weights="binary", density=0.4):
    rng = np.random.default_rng(seed)
    shape = (*size, n, n)
    a = (rng.random(shape) < density) * {
        "binary": 1.0,
        "levels": rng.choice([-1.0, 1.0, 2.0], shape),
        "real": rng.normal(size=shape),
    }[weights]
    return a * (1 - np.eye(n)) if directed else np.triu(a, 1) + np.triu(a, 1).swapaxes(-1, -2)


def naive(a, b):
    x, y = (side[..., ~np.eye(side.shape[-1], dtype=bool)] for side in (a, b))

    def covariance(x, y):
        return ((x - x.mean(-1, keepdims=True)) * (y - y.mean(-1, keepdims=True))).mean(-1)

    low, high = covariance(np.sort(x), -np.sort(-y)), covariance(np.sort(x), np.sort(y))
    spread = x.std(-1) * y.std(-1)
    ones = ((x != 0) & (y != 0)).sum(-1) / (x != 0).sum(-1)
    zeros = ((x == 0) & (y == 0)).sum(-1) / (x == 0).sum(-1)
    return [
        *((x != y).sum(-1), covariance(x, y), covariance(x, y) / spread, covariance(x, y) / high),
        *(np.sqrt(ones * zeros), low, high, low / spread, high / spread),
    ]


def ours(*graphs, **options):
    ranges = [f(*graphs, **options) for f in (covariance_range, correlation_range)]
    return [
        *(f(*graphs, **options) for f in (graph.hamming, graph.covariance, graph.correlation)),
        graph.correlation(*graphs, normalize=True, **options),
        graph.costa_similarity(*graphs, **options),
        *(end for found in ranges for end in (found.low, found.high)),
    ]


def check(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-14, strict=False)
    assert np.shape(found) == np.shape(expected)


@pytest.mark.parametrize("density", [0.15, 0.4])
@pytest.mark.parametrize("weights", [("binary",) * 2, ("levels",) * 2, ("real", "binary")])
@pytest.mark.parametrize("directed", [(True, True), (False, False), (False, True)])
def test_every_layout_equals_the_definitions(directed, weights, density, monkeypatch):
    monkeypatch.setattr(overlap, "_BLOCK_ENTRIES", 500)
    a = random_stack((6,), 25, 0, directed[0], weights[0], density)
    b = random_stack((6,), 25, 1, directed[1], weights[1], density=0.7)
    for one, other in (
        (a[0], b[0]),
        (a, b),
        (a, b[0]),
        (a[:, None], b[:5]),
        (a, b[:5, None]),
        (a[:2, None], b),
        (a[:1, None], b.reshape(2, 3, 25, 25)),
        (a[0], b.reshape(2, 3, 25, 25)),
    ):
        check(ours(one, other, workers=2), naive(one, other))
    for stack in (a, a[:3], a[:1], a.reshape(2, 3, 25, 25)):
        check(ours(stack), naive(stack[..., :, None, :, :], stack[..., None, :, :, :]))


@pytest.mark.parametrize("n", [3, 4, 6, 7])
@pytest.mark.parametrize("directed", [True, False])
def test_full_rows_and_any_mix_of_signs(n, directed):
    a = random_stack((5,), n, n, directed, "real", density=1)
    a[1], a[2], a[3, 0, 1], a[3, 1, 0] = abs(a[1]), -abs(a[2]), 0.0, 0.0
    with np.errstate(invalid="ignore"):  # Costa's similarity needs absent edges.
        expected = naive(a[:, None], a)
    ranges = (covariance_range(a), correlation_range(a))
    check(graph.correlation(a), expected[2])
    check([end for found in ranges for end in (found.low, found.high)], expected[5:])


def test_many_graphs_on_threads():
    stack = random_stack((1100,), 12, 2)
    flat = stack.reshape(len(stack), -1)
    expected = flat @ (1 - flat).T + (1 - flat) @ flat.T
    assert np.array_equal(graph.hamming(stack, workers=3), expected)
    assert np.array_equal(
        graph.hamming(stack, stack[::-1], workers=3), expected[:, ::-1].diagonal()
    )


def test_many_weighted_graphs_on_threads():
    stack = random_stack((700,), 20, 2, weights="real", density=0.15)
    found = graph.correlation(stack, workers=3)
    check(found, np.corrcoef(stack[:, ~np.eye(20, dtype=bool)]))
    assert np.array_equal(found, found.T)


def test_one_pair_gives_plain_numbers_and_the_diagonal_is_ignored():
    a, b = random_stack((2,), 8, 3, weights="real")
    assert [type(value) for value in ours(a, b)] == [int] + [float] * 8
    assert ours(a + np.eye(8), b) == ours(a, b)
    assert graph.hamming(a, b, weighted=False) == graph.hamming(a != 0, b != 0)
    assert graph.correlation(a, b, weighted=False) == graph.correlation(a != 0, b != 0)
    assert correlation_range(a, b).to_frame().shape == (1, 2)
    assert graph.hamming(np.zeros((0, 8, 8)), a).shape == (0,)


@pytest.mark.parametrize("m", [2, 5])
def test_correlation_survives_large_offsets_and_scales(m):
    stack = random_stack((m,), 10, 4, weights="real", density=1)
    expected = graph.correlation(stack)
    np.testing.assert_allclose(graph.correlation(stack + 1e8, directed=True), expected, atol=1e-7)
    for scale in (1e-200, 1e200):
        np.testing.assert_allclose(graph.correlation(stack * scale), expected, atol=1e-14)


def test_large_sparse_graphs_stay_sparse():
    n = 200_000
    rings = [sparse.eye_array(n, k=1) + sparse.eye_array(n, k=k) for k in (2, 3, 4, 5)]
    assert np.array_equal(
        graph.hamming(rings, directed=True)[0], [0, 2 * n - 5, 2 * n - 6, 2 * n - 7]
    )
    weighted = graph.correlation([3 * ring for ring in rings], directed=True)
    np.testing.assert_allclose(weighted, graph.correlation(rings, directed=True))


def test_undefined_values_are_nan_with_a_warning():
    a = random_stack((), 6, 5)
    for constant in (np.zeros((6, 6)), np.ones((6, 6)), np.full((6, 6), 0.1)):
        for call in (
            graph.correlation,
            graph.costa_similarity,
            lambda x, y: graph.correlation(x, y, normalize=True),
            lambda x, y: correlation_range(x, y).high,
        ):
            with pytest.warns(NetkinWarning, match="NaN for 1 of 2 pairs"):
                assert np.isnan(call(np.array([constant, a]), a)).tolist() == [True, False]


def named(a, names, order=slice(None)):
    return pd.DataFrame(a, list(names), list(names)).iloc[order, order]


def test_named_nodes_are_matched_by_name():
    for directed in (True, False):
        a, b = random_stack((2,), 6, 6, directed, "levels")
        check(ours(named(a, "uvwxyz"), named(b, "uvwxyz", [2, 0, 5, 1, 3, 4])), naive(a, b))
    with pytest.raises(ValueError, match="only b has 'q'; only a has 'z'"):
        graph.hamming(named(a, "uvwxyz"), named(b, "uvwxyq"))


def test_bad_pairs():
    stack = random_stack((5,), 6, 7)
    for graphs, message in (
        ((stack[0],), "one graph"),
        ((stack, stack[:, :5, :5]), "6 nodes and b has 5"),
        ((stack, stack[:2]), "do not broadcast"),
        ((stack, stack * np.nan), r"b\[0\]"),
    ):
        for call in (graph.hamming, graph.structural_distance):
            with pytest.raises(ValueError, match=message):
                call(*graphs)


def relabelled(a, order):
    return a[np.ix_(order, order)]


def by_enumeration(a, b, classes):
    orders = np.array(list(itertools.permutations(range(len(a)))))
    orders = orders[(classes[orders] == classes).all(axis=1)]
    return (a != b[orders[:, :, None], orders[:, None, :]]).sum((1, 2)).min()


@pytest.mark.parametrize("weights", ["binary", "levels", "real"])
@pytest.mark.parametrize("directed", [True, False])
def test_structural_distance_equals_enumeration(directed, weights):
    for seed in range(12):
        a, b = random_stack((2,), 7, seed, directed, weights, 0.2 + 0.05 * seed)
        classes = np.random.default_rng(seed).integers(1 + seed % 3, size=7)
        best, options = by_enumeration(a, b, classes), {"directed": directed, "classes": classes}
        # With one sweep it is the proof that has to find the best matching.
        exact = graph.structural_distance(a, b, n_sweeps=1, rng=0, **options)
        assert (exact.distance, exact.lower_bound, exact.exact) == (best, best, True)
        search = graph.structural_distance(a, b, method="search", rng=0, **options)
        assert search.lower_bound <= best <= search.distance <= best + 2
        for found in (exact, search):
            assert (a != relabelled(b, found.matching)).sum() == found.distance
            assert np.array_equal(classes[found.matching], classes)


def test_relabelled_copies_are_found():
    networkx = pytest.importorskip("networkx")
    for peer in (
        networkx.random_regular_graph(3, 120, seed=0),
        networkx.gnp_random_graph(150, 0.01, seed=0, directed=True),
        networkx.cycle_graph(80),
        networkx.grid_2d_graph(8, 9),
    ):
        a = networkx.to_numpy_array(peer)
        b = relabelled(a, np.random.default_rng(0).permutation(len(a)))
        found = graph.structural_distance(a, b, rng=0)
        assert (found.distance, found.exact) == (0, True)
        assert np.array_equal(a, relabelled(b, found.matching))


@pytest.mark.parametrize("directed", [True, False])
def test_the_search_is_an_upper_bound_that_beats_scipy(directed):
    from scipy.optimize import quadratic_assignment

    a, b = random_stack((2,), 40, 8, directed, density=0.2)
    found = graph.structural_distance(a, b, rng=0)
    peer = quadratic_assignment(
        a, b, options={"maximize": True, "rng": np.random.default_rng(0)}
    ).col_ind
    assert found.lower_bound < found.distance < (a != relabelled(b, peer)).sum()
    assert not found.exact
    assert "upper bound" in repr(found)
    noisy = np.abs(a - random_stack((), 40, 9, directed, density=0.01))
    hidden = relabelled(noisy, np.random.default_rng(0).permutation(40))
    assert graph.structural_distance(a, hidden, rng=0).distance <= (a != noisy).sum()


def test_near_copies_of_a_featureless_graph_are_matched():
    a = random_stack((), 120, 13, directed=False, density=0.08)
    for seed in range(3):
        noisy = np.abs(a - random_stack((), 120, seed, directed=False, density=0.003))
        hidden = relabelled(noisy, np.random.default_rng(seed).permutation(120))
        found = graph.structural_distance(a, hidden, n_sweeps=10, rng=0)
        assert found.distance <= (a != noisy).sum()


def test_all_pairs_of_structural_distances():
    stack = random_stack((4,), 18, 10)
    found, again = (graph.structural_distance(stack, rng=1, workers=k) for k in (1, 3))
    assert np.array_equal(found.matching, pickle.loads(pickle.dumps(again)).matching)
    assert np.array_equal(found.exact, np.eye(4))
    assert (found.distance <= graph.hamming(stack)).all()
    for i, j in np.ndindex(4, 4):
        assert (stack[i] != relabelled(stack[j], found.matching[i, j])).sum() == found.distance[
            i, j
        ]
    assert found.to_frame().shape == (16, 3)
    assert "12 of them upper bounds" in repr(found)


def test_classes_follow_names():
    a, b = random_stack((2,), 6, 11)
    classes, order = np.array([0, 1, 0, 1, 1, 2]), [2, 0, 5, 1, 3, 4]
    best = by_enumeration(a, b, classes)
    assert best > graph.structural_distance(named(a, "uvwxyz"), named(b, "UVWXYZ")).distance
    by_name = dict(zip("uvwxyzUVWXYZ", [*classes, *classes], strict=True))
    for names, given in (("uvwxyz", classes), ("uvwxyz", pd.Series(by_name)), ("UVWXYZ", by_name)):
        other = named(b, names, order)
        found = graph.structural_distance(named(a, "uvwxyz"), other, classes=given)
        assert found.distance == best == (a != relabelled(other.to_numpy(), found.matching)).sum()
    for given, message in (
        (classes, "must be a mapping"),
        ({"u": 0}, "no label for the nodes 'v'"),
        (by_name | {"Z": 0}, "equally many"),
        (by_name | {"Z": np.nan}, "missing labels"),
    ):
        with pytest.raises(ValueError, match=message):
            graph.structural_distance(named(a, "uvwxyz"), other, classes=given)


def test_structural_limits():
    a, b = random_stack((2,), 30, 12)
    with pytest.raises(ValueError, match="18 nodes"):
        graph.structural_distance(a, b, method="exact")
    with pytest.raises(ValueError, match="one label for each of the 30"):
        graph.structural_distance(a, b, classes=[[0, 1], [2]])
    with pytest.raises(ValueError, match="limit is 5,000"):
        graph.structural_distance(*[sparse.csr_array((5001, 5001))] * 2)
    assert graph.structural_distance(a, b, classes=np.arange(30) // 2).exact
    assert graph.structural_distance(a, b, classes=range(30)).distance == graph.hamming(a, b)


@needs_reference
def test_reference_distances():
    for pair in load_values("distances")["pairs"]:
        whole = load_graph(pair["graph"]) > 0
        a, b = (relabelled(whole, pair[side]) for side in ("nodes1", "nodes2"))
        entries = len(a) * (len(a) - 1)
        assert graph.hamming(a, b) == pair["hdist"]
        assert graph.correlation(a, b) == pytest.approx(pair["gcor"], abs=1e-12)
        as_sna = graph.covariance(a, b) * entries / (entries - 1)
        assert as_sna == pytest.approx(pair["gcov"], abs=1e-12)
        if "structdist" in pair:
            found = graph.structural_distance(a, b)
            assert (found.distance, found.exact) == (pair["structdist"], True)
