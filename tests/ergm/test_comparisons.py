import pickle

import naive_ergm as naive
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.special import expit

from netkin import ergm

TERMS = ["edges", "mutual", "ttriple"]
TIES = naive.random_ties(12, 0.3, True, 0)
OTHER = naive.random_ties(9, 0.5, True, 1)


def test_akaike_weights():
    fits = {"plain": ergm.fit(TIES, "edges"), "a\nb": ergm.fit(TIES, "edges + mutual")}
    ranking = pickle.loads(pickle.dumps(ergm.compare_models(fits)))
    plain, mutual = (fit.log_likelihood for fit in fits.values())
    assert ranking.weights[1] == pytest.approx(expit(mutual - plain - 1))
    assert ranking.delta_aic.min() == 0
    assert list(ranking.to_frame().model) == list(fits)
    assert len(repr(ranking).splitlines()) == 3


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (TIES.T, {}, "its graph"),
        (OTHER, {}, "its graph"),
        (TIES, {"method": "mple"}, "pseudo-likelihood"),
        (TIES, {"fixed_edges": True, "rng": 0}, "fixed_edges"),
    ],
)
def test_unlike_likelihoods_are_not_ranked(graph, options, message):
    with pytest.raises(ValueError, match=message):
        ergm.compare_models([ergm.fit(TIES, "mutual"), ergm.fit(graph, "mutual", **options)])


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("match_density", [True, False])
def test_distance_follows_its_definition(standardize, match_density):
    graphs, options = [TIES, OTHER], {"standardize": standardize, "match_density": match_density}
    result = ergm.compare_networks(graphs, TERMS, method="mple", **options)
    changes = [naive.change_statistics(g, TERMS, True)[~np.eye(len(g), dtype=bool)] for g in graphs]

    def predict(target, source):
        coef = result.coef[source].copy()
        if standardize:
            coef[1:] *= changes[source].std(axis=0)[1:] / changes[target].std(axis=0)[1:]
        logits = changes[target] @ coef
        shift = brentq(lambda s: expit(logits + s).sum() - graphs[target].sum(), -20, 20)
        return expit(logits + shift * match_density)

    expected = [
        [np.sqrt(np.mean((predict(t, s) - predict(t, t)) ** 2)) for s in range(2)] for t in range(2)
    ]
    assert_allclose(result.distance, expected, atol=1e-9)
    assert_allclose(ergm.compare_networks(result.fits, **options).distance, result.distance)
    assert result.to_frame().distance[0] == result.distance[0, 1]
    if not standardize:
        matrix = ergm.tie_probabilities(result.fits[1], TIES, match_density=match_density)
        assert_allclose(matrix[~np.eye(12, dtype=bool)], predict(0, 1))


def test_networks_group_by_process_and_not_by_size():
    graphs = {
        f"{kind} {n}": ergm.simulate(np.zeros((n, n)), TERMS[:2], coef, directed=True, rng=n)
        for kind, coef in {"mutual": (-3, 3), "plain": (-1.5, 0)}.items()
        for n in (30, 60)
    }
    result = ergm.compare_networks(graphs, TERMS[:2])
    assert list((result.distance + np.eye(4)).argmin(axis=1)) == [1, 0, 3, 2]
    assert "plain 60" in repr(pickle.loads(pickle.dumps(result)))
    stack = ergm.simulate(result.fits[0], size=3, rng=0)
    assert ergm.compare_networks(stack, "edges + mutual").labels == ("0", "1", "2")


@pytest.mark.parametrize(
    ("networks", "terms", "error", "message"),
    [
        ([TIES], "edges", ValueError, "at least 2"),
        (TIES, "edges", ValueError, r"\(m, n, n\)"),
        ([TIES, OTHER], None, TypeError, "terms are needed"),
        ([TIES, TIES | TIES.T], "edges", ValueError, "only one is directed"),
        ({"a": TIES, "b": TIES & ~TIES.T}, "mutual", ergm.DegenerateModelError, r"networks\['b'\]"),
    ],
)
def test_bad_networks(networks, terms, error, message):
    with pytest.raises(error, match=message):
        ergm.compare_networks(networks, terms)
