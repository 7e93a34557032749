import pickle

import numpy as np
import pytest

from graph_reference import load_graph, load_values, needs_reference
from netkin import graph
from netkin.graph.counting.census import TRIAD_NAMES


@pytest.fixture(scope="module")
def a():
    """Most dyads are mutual, and there is no other structure."""
    rng = np.random.default_rng(0)
    mutual = np.triu(rng.random((24, 24)) < 0.25, 1)
    return mutual | mutual.T | (rng.random((24, 24)) < 0.06)


def test_the_summary_follows_from_the_surrogates_counts(a):
    found = graph.motif_test(a, n_surrogates=199, adjust="bonferroni", rng=0, workers=1)
    null = found.null_distribution
    assert found.names == TRIAD_NAMES
    assert np.array_equal(found.observed, graph.triad_census(a))
    np.testing.assert_allclose(found.mean, null.mean(0))
    np.testing.assert_allclose(found.z, (found.observed - null.mean(0)) / null.std(0, ddof=1))
    above, below = (
        (1 + side.sum(0)) / 200 for side in (null >= found.observed, null <= found.observed)
    )
    np.testing.assert_allclose(found.pvalues, np.minimum(2 * np.minimum(above, below), 1))
    np.testing.assert_allclose(found.adjusted, np.minimum(16 * found.pvalues, 1))
    greater = graph.motif_test(a, n_surrogates=199, alternative="greater", rng=0, workers=3)
    np.testing.assert_allclose(greater.pvalues, above)
    assert "Too few surrogates" in repr(found)
    assert pickle.loads(pickle.dumps(found)).to_frame().shape == (16, 8)


def test_keeping_mutual_degrees_explains_what_reciprocity_alone_causes(a):
    by_degree, by_mutual = (graph.motif_test(a, null=null, rng=0) for null in ("degree", "mutual"))
    assert by_degree.z[TRIAD_NAMES.index("201")] > 5
    assert by_degree.adjusted.min() < 0.05 < by_mutual.adjusted.min()


def test_counts_that_the_null_fixes_are_no_tests(a):
    for count, null in (("dyads", "mutual"), ("stars", "degree")):
        found = graph.motif_test(a, count, null=null, n_surrogates=20, rng=0)
        assert found.fixed.all()
        assert np.isnan(found.z).all()
        assert (found.adjusted == 1).all()
        assert "same in every surrogate" in repr(found)
    found = graph.motif_test(a | a.T, size=4, adjust="bonferroni", n_surrogates=50, rng=0)
    assert (~found.fixed).sum() == 6
    np.testing.assert_allclose(found.adjusted, np.minimum(6 * found.pvalues, 1))


def test_every_count_on_a_stack(a):
    stack = np.array([a, a.T])
    for options, names, expected in (
        ({"kind": "functional"}, "1 (021U)", graph.motifs(stack, kind="functional")[:, 0]),
        ({"size": 4}, "1", graph.motifs(stack, size=4)[:, 0]),
        ({"count": "stars", "size": [4, 2]}, "4-outstars", graph.stars(stack, 4, mode="out")),
        ({"count": "cycles", "size": 5}, "5-cycles", graph.cycles(stack, 5)),
    ):
        found = graph.motif_test(stack, null="shuffle", n_surrogates=10, rng=0, **options)
        assert found.names[0] == names
        assert np.array_equal(found.observed[:, 0], expected)
        assert found.null_distribution.shape == (2, 10, len(found.names))
        assert len(found.to_frame()) == 2 * len(found.names)
        assert "Of 2 graphs" in repr(found)
    assert "only describe" in repr(graph.motif_test(a, null="lattice", n_surrogates=3, rng=0))


def test_the_level_holds_on_random_graphs():
    stack = np.random.default_rng(1).random((300, 12, 12)) < 0.3
    found = graph.motif_test(stack, n_surrogates=99, alternative="greater", rng=0)
    assert 0.01 < (found.pvalues <= 0.05).mean() < 0.06


def test_bad_options(a):
    for options, message in (
        ({"count": "squares"}, "count must"),
        ({"count": "triads", "size": 4}, "size is for"),
        ({"count": "stars", "kind": "functional"}, "kind is for"),
        ({"count": "cycles", "size": []}, "empty"),
        ({"size": 5}, "3 or 4"),
        ({"null": "random"}, "null must"),
        ({"adjust": "sidak"}, "adjust must"),
        ({"n_surrogates": 1}, "at least 2"),
    ):
        with pytest.raises(ValueError, match=message):
            graph.motif_test(a, **options)


@pytest.mark.parametrize(
    ("null", "key"),
    [
        ("degree", "in_out_degree_igraph"),
        ("degree", "in_out_degree_independent"),
        ("shuffle", "edge_count_only"),
        ("mutual", "degrees_and_mutual_degrees_independent"),
    ],
)
@needs_reference
def test_reference_macaque(null, key):
    reference = load_values("macaque_motif_z")
    expected = reference["nulls"][key]
    found = graph.motif_test(load_graph("macaque_visual30"), null=null, n_surrogates=2000, rng=0)
    assert found.observed.tolist() == reference["observed"]
    # Four standard errors of the difference between two Monte Carlo estimates.
    error, z = 4 * np.sqrt(1 / 2000 + 1 / expected["draws"]), np.array(expected["z"])
    assert (np.abs(found.mean - expected["mean"]) < error * found.sd).all()
    assert (np.abs(found.z - z) < error * np.sqrt(1 + z**2 / 2)).all()
