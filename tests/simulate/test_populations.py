"""Factor models, manipulations and recovery scores against their definitions."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import naive
from netkin import simulate

NETWORKS = simulate.random_networks(8, 0.5, df=200, size=40, rng=0)
UPPER = np.triu_indices(8, 1)
STAR = np.zeros((6, 6))
STAR[0, 1:] = STAR[1:, 0] = [0.1, -0.4, 0.2, 0.3, 0.15]
# Flipping one of its edges is never positive definite.
TRIANGLE = 0.6 * np.array([[0, 1, 1], [1, 0, -1], [1, -1, 0]])


def test_factor_networks():
    loadings = simulate.factor_loadings(7, 3, loading=0.6, n_cross=1, cross_loading=0.2)
    assert loadings.sum(axis=0) == pytest.approx([3 * 0.6 + 0.2, 2 * 0.6, 2 * 0.6])
    for rho, found in zip(
        [-0.3, 1], simulate.factor_network(loadings, correlation=[-0.3, 1]), strict=True
    ):
        between = rho + (1 - rho) * np.eye(3)
        cov = loadings @ between @ loadings.T
        given = simulate.factor_covariance(loadings, factor_cov=between, error_variances=0.75)
        np.testing.assert_allclose(given, cov + 0.75 * np.eye(7))
        np.fill_diagonal(cov, 1)
        np.testing.assert_allclose(found, naive.partial_correlation(cov), atol=1e-12)


@pytest.mark.parametrize(
    ("change", "factor"), [("halve", 0.5), ("remove", 0), ("flip", -1), (2, 2)]
)
@pytest.mark.parametrize("edges", ["strongest", 0.01, 0.3, 0.5, 1.0])
def test_the_chosen_edges_change_and_no_others(change, factor, edges):
    pairs = simulate.manipulate(NETWORKS, change, edges=edges, rng=0)
    np.testing.assert_array_equal(pairs.first, NETWORKS)
    np.testing.assert_array_equal(pairs.second, pairs.second.mT)
    for before, after in zip(NETWORKS[:, *UPPER], pairs.second[:, *UPPER], strict=True):
        changed = np.flatnonzero(before != after)
        np.testing.assert_array_equal(after[changed], factor * before[changed])
        if edges == "strongest":
            assert changed.tolist() == [np.abs(before).argmax()]
        else:
            assert len(changed) == max(1, int(round(edges * np.count_nonzero(before), 6) + 0.5))


def test_every_choice_of_edges_is_equally_likely():
    kept = simulate.manipulate(STAR, "remove", edges=0.4, size=5000, rng=0).second[:, 0] != 0
    counts = np.unique(kept, axis=0, return_counts=True)[1]
    assert len(counts) == 10
    assert stats.chisquare(counts).pvalue > 1e-4


def test_changes_to_all_edges():
    np.testing.assert_array_equal(simulate.manipulate(STAR, "none").second, STAR)
    np.testing.assert_array_equal(simulate.manipulate(STAR, "dampen").second, 0.8 * STAR)
    jittered = simulate.manipulate(STAR, "jitter", size=2000, rng=0).second[:, 0, 1:]
    factors = (jittered / STAR[0, 1:]).round(9)
    assert set(factors.flat) == {0.8, 1.25}
    n_raised = (factors > 1).sum(axis=1)
    assert set(n_raised) == {2, 3}
    assert n_raised.mean() == pytest.approx(2.5, abs=0.05)


def test_redraws_are_counted_as_a_plain_loop_would():
    pairs = simulate.random_pairs(12, 0.9, "flip", edges=0.4, df=12, size=1500, rng=0)
    assert np.linalg.eigvalsh([pairs.first, pairs.second]).max() < 1
    rng, failed = np.random.default_rng(1), []
    for network in simulate.random_networks(12, 0.9, df=12, size=2000, rng=1):
        edges = np.argwhere(np.triu(network))
        a, b = rng.choice(edges, round(0.4 * len(edges)), replace=False).T
        network[a, b] = network[b, a] = -network[a, b]
        failed.append(np.linalg.eigvalsh(network)[-1] >= 1)
    assert 0.2 < np.mean(failed) < 0.95
    assert pairs.redraw_share == pytest.approx(np.mean(failed), abs=0.05)
    assert f"{pairs.redraw_share:.1%}" in repr(pickle.loads(pickle.dumps(pairs)))
    np.testing.assert_array_equal(pairs.to_frame()["redraws"], pairs.redraws)


def test_pairs_depend_on_their_position_alone():
    many, few = (
        simulate.random_pairs(12, 0.9, "flip", edges=0.4, df=12, size=size, rng=0, workers=workers)
        for size, workers in [(900, 3), (500, 1)]
    )
    np.testing.assert_array_equal(many.second[:500], few.second)
    np.testing.assert_array_equal(many.redraws[:500], few.redraws)
    one, three = (
        simulate.manipulate(NETWORKS, "jitter", size=300, rng=0, workers=k) for k in (1, 3)
    )
    np.testing.assert_array_equal(one.second, three.second)
    np.testing.assert_array_equal(one.first[:, -1], NETWORKS)


def test_recovery_against_plain_counts():
    true = NETWORKS[:5, None]
    estimated = NETWORKS[5:9] + true * (np.abs(true) > 0.05)
    scores = simulate.recovery(true, estimated)
    for i, j in np.ndindex(5, 4):
        a, b = true[i, 0][UPPER], estimated[i, j][UPPER]
        assert [values[i, j] for values in vars(scores).values()] == pytest.approx(
            [
                naive.similarity(true[i, 0], estimated[i, j]),
                np.corrcoef(a, b)[0, 1],
                np.mean(b[a != 0] != 0),
                np.mean(b[a == 0] == 0),
                np.mean(a[b != 0] != 0),
            ]
        )
    assert scores.to_frame().shape == (20, 5)


def test_recovery_matches_names_and_marks_what_is_undefined():
    named = pd.DataFrame(STAR, list("abcdef"), list("abcdef"))
    assert simulate.recovery(named, named.iloc[::-1, ::-1]).sensitivity == 1
    scores = simulate.recovery(STAR, np.zeros((6, 6)))
    assert (scores.sensitivity, scores.specificity) == (0, 1)
    assert np.isnan([scores.precision, scores.edge_correlation]).all()
    assert repr(scores).splitlines()[-1].split() == ["precision", "-", "1"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simulate.manipulate(TRIANGLE, "flip", edges=0.3, max_draws=7), "any of 7 draws"),
        (lambda: simulate.manipulate(TRIANGLE, "flip", edges="strongest"), "milder change.$"),
        (lambda: simulate.manipulate(np.abs(TRIANGLE), "dampen"), "No population"),
        (lambda: simulate.manipulate(0 * STAR, "remove", edges="strongest"), "no edge"),
        (lambda: simulate.manipulate(STAR, "double"), "halve"),
        (lambda: simulate.manipulate(STAR, "halve"), "needs edges"),
        (lambda: simulate.manipulate(STAR, "halve", edges=3), "edges"),
        (lambda: simulate.manipulate(STAR, "jitter", edges=0.5), "leave out edges"),
        (lambda: simulate.random_pairs(9, 1, 99, edges=1.0, size=2, max_draws=3), r"pair\[0\]"),
        (lambda: simulate.factor_loadings(6, cross_loading=0.2), "n_cross"),
        (lambda: simulate.factor_network(np.ones(4)), "items, factors"),
        (lambda: simulate.factor_network(np.ones((4, 1))), "variance of 1"),
        (lambda: simulate.factor_network(np.eye(3) / 2, correlation=-0.6), "-0.5 to 1"),
        (lambda: simulate.factor_network(np.eye(2) / 2, factor_cov=[[1, 2], [2, 1]]), "negative"),
        (lambda: simulate.factor_network(np.eye(2), error_variances=[1, 1, 1]), "broadcast"),
        (lambda: simulate.factor_network(np.eye(2), error_variances=0), "positive"),
        (lambda: simulate.recovery(STAR, NETWORKS), "6"),
        (lambda: simulate.recovery(STAR, np.where(STAR, np.nan, 0)), "NaN|missing"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
