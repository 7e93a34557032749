import itertools
import math

import numpy as np
import pytest
from scipy import sparse

from graph_reference import load_graph, load_values, needs_reference
from netkin import graph
from netkin.graph.counting import parts, subgraphs
from netkin.graph.counting.census import TRIAD_NAMES
from netkin.graph.counting.subgraphs import motif_classes


def random_graph(n, density, seed, directed=True, size=()):
    arcs = np.random.default_rng(seed).random((*size, n, n)) < density
    if directed:
        return arcs & ~np.eye(n, dtype=bool)
    return np.triu(arcs, 1) | np.triu(arcs, 1).swapaxes(-1, -2)


def naive_motifs(a, size, functional):
    """Look up each set of nodes, or each subset of its arcs, among all relabelled classes."""
    classes = motif_classes(size).astype(bool)
    known = {
        matrix[np.ix_(order, order)].tobytes(): index
        for index, matrix in enumerate(classes)
        for order in itertools.permutations(range(size))
    }
    counts = np.zeros(len(classes) + 1, int)
    for nodes in itertools.combinations(range(len(a)), size):
        induced = a[np.ix_(nodes, nodes)]
        arcs = np.flatnonzero(induced)
        for kept in itertools.product((0, 1) if functional else (1,), repeat=len(arcs)):
            part = np.zeros(size * size, bool)
            part[arcs] = kept
            counts[known.get(part.tobytes(), -1)] += 1
    return counts[:-1]


def naive_cycles(a, k):
    tours = itertools.permutations(range(len(a)), k)
    return sum(all(a[t[i - 1], t[i]] for i in range(k)) for t in tours if t[0] == min(t))


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("density", [0, 0.15, 0.5, 0.8, 1])
def test_counts_equal_enumeration(density, directed):
    a = random_graph(11, density, 1, directed)
    g = graph.Graph(a, directed)
    both = a.astype(int) + a.T
    assert graph.dyad_census(g).tolist() == [
        (both[np.tri(11, k=-1) > 0] == k).sum() for k in (2, 1, 0)
    ]
    small = graph.Graph(a[:6, :6], directed)
    for size in (3, 4):
        assert np.array_equal(graph.motifs(g, size=size), naive_motifs(a, size, False))
        found = graph.motifs(small, size=size, kind="functional")
        assert np.array_equal(found, naive_motifs(a[:6, :6], size, True))
    for k in range(2 if directed else 3, 9):
        expected = naive_cycles(a[:7, :7], k) // (1 if directed else 2)
        assert graph.cycles(a[:7, :7], k, directed=directed) == expected
    for k, (mode, axis) in itertools.product((1, 2, 5), (("out", 1), ("in", 0))):
        assert graph.stars(g, k, mode=mode) == sum(math.comb(d, k) for d in a.sum(axis))


def test_each_class_counts_as_itself_and_the_order_is_the_toolbox_s():
    for size, n_classes in ((3, 13), (4, 199)):
        found = graph.motifs(motif_classes(size), size=size, directed=True)
        assert np.array_equal(found, np.eye(n_classes))
    as_triads = graph.triad_census(motif_classes(3), directed=True).argmax(axis=1)
    assert " ".join(TRIAD_NAMES[k] for k in as_triads) == (
        "021U 021C 021D 111D 030T 111U 030C 120D 201 120C 120U 210 300"
    )
    fours = motif_classes(4)
    symmetric = np.flatnonzero((fours == fours.transpose(0, 2, 1)).all((1, 2))) + 1
    assert symmetric.tolist() == [113, 126, 128, 187, 193, 199]


@pytest.mark.parametrize(("n", "density"), [(3, 0.5), (40, 0.05), (70, 0.3), (50, 0.9)])
def test_censuses_equal_networkx(n, density):
    networkx = pytest.importorskip("networkx")
    a = random_graph(n, density, n)
    a[0, 1:] = True
    peer = networkx.DiGraph(a)
    found = dict(zip(TRIAD_NAMES, graph.triad_census(peer), strict=True))
    assert found == networkx.triadic_census(peer)
    if density < 0.5:
        lengths = [len(cycle) for cycle in networkx.simple_cycles(peer, length_bound=3)]
        assert [graph.cycles(peer, k) for k in (2, 3)] == [lengths.count(2), lengths.count(3)]


def test_stacks_workers_and_parts_change_nothing():
    stack = random_graph(20, 0.3, 2, size=(2, 60))
    weighted = stack * np.random.default_rng(0).normal(size=stack.shape)
    for count in (
        graph.dyad_census,
        graph.triad_census,
        lambda g, **options: graph.motifs(g, size=4, kind="functional", **options),
        lambda g, **options: graph.cycles(g, 5, **options),
    ):
        found = count(weighted, workers=3)
        assert np.array_equal(found, [[count(a, workers=1) for a in row] for row in stack])
        assert count(stack[:0], directed=True).shape == (0, *found.shape[1:])
    assert graph.stars(stack, 2, mode="in")[1, 7] == graph.stars(stack[1, 7], 2, mode="in")


def test_a_graph_that_is_cut_into_parts(monkeypatch):
    a = random_graph(30, 0.4, 3)
    counts = (graph.triad_census, lambda g: graph.motifs(g, size=4), lambda g: graph.cycles(g, 5))
    whole = [count(a) for count in counts]
    monkeypatch.setattr(parts, "_SETUPS_A_PART", 1e-3)
    for count, expected in zip(counts, whole, strict=True):
        assert np.array_equal(count(a), expected)


def star(n):
    leaves = np.arange(1, n)
    return graph.Graph(sparse.coo_array((np.ones(n - 1), (0 * leaves, leaves)), (n, n)), False)


def test_a_huge_hub_needs_no_dense_matrix_and_no_listing():
    n = 300_000
    g = star(n)
    found = dict(zip(TRIAD_NAMES, graph.triad_census(g), strict=True))
    assert (found["201"], found["003"]) == (math.comb(n - 1, 2), math.comb(n - 1, 3))
    assert sum(found.values()) == math.comb(n, 3)
    assert graph.motifs(g, size=4)[125] == graph.stars(g, 3) == math.comb(n - 1, 3)
    assert graph.cycles(g, 4) == 0


@pytest.mark.parametrize("k", [1, 20, 33, 64, 65, 66, 10**30])
def test_stars_are_exact_up_to_the_limit(k):
    leaves = 65 * (k == 1)
    assert graph.stars(star(66), k) == math.comb(65, min(k, 66)) + leaves


def test_tiny_graphs():
    for a in (np.zeros((2, 2)), np.ones((2, 2))):
        assert not graph.triad_census(a).any()
        assert not graph.motifs(a, size=4).any()
        assert graph.cycles(a, 3) == graph.stars(a, 2) == 0


def test_bad_input(monkeypatch):
    a = random_graph(8, 0.5, 0)
    for call, message in (
        (lambda: graph.motifs(a, size=5), "3 or 4"),
        (lambda: graph.motifs(a, kind="induced"), "structural"),
        (lambda: graph.stars(a, 2), "which stars"),
        (lambda: graph.stars(a, 2, mode="all"), "mode must"),
        (lambda: graph.stars(np.ones((200, 200)), 50), "smaller k"),
        (lambda: graph.cycles(a | a.T, 2), "at least 3"),
        (lambda: graph.cycles(a, 13), "limit is 12"),
        (lambda: graph.cycles(np.ones((200, 200)), 10), "smaller k"),
        (lambda: graph.triad_census(np.where(a, np.nan, 0)), "NaN"),
    ):
        with pytest.raises(ValueError, match=message):
            call()
    monkeypatch.setattr(subgraphs, "MAX_COUNT", 10**12)
    with pytest.raises(ValueError, match="hubs"):
        graph.motifs(star(30_000), size=4)


@needs_reference
def test_reference_motifs():
    reference = load_values("motifs")
    for name, expected in reference["graphs"].items():
        g = graph.Graph(load_graph(name))
        for size, (key, kind) in itertools.product(
            (3, 4), (("struct", "structural"), ("funct", "functional"))
        ):
            assert graph.motifs(g, size=size, kind=kind).tolist() == expected[f"{key}{size}"]


@needs_reference
def test_reference_censuses():
    directed = {name: g for name, g in load_values("measures")["graphs"].items() if g["directed"]}
    assert len(directed) == 8
    for name, expected in directed.items():
        a, measures = load_graph(name), expected["measures"]
        assert graph.triad_census(a).tolist() == measures["triad_census"]["value"]
        assert graph.dyad_census(a).tolist() == measures["dyad_census_MAN"]["value"]
