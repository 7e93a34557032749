"""Against statnet's ergm and an independent sampler, on real graphs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from graph_reference import load_graph, load_values, needs_reference
from netkin import ergm

pytestmark = needs_reference


def assert_close(fit, coef, stderr):
    """Both sides are Monte Carlo estimates; statnet's rest on about 64 effective draws."""
    assert (np.abs(fit.coef - coef) < 0.35 * np.array(stderr)).all()
    assert_allclose(fit.stderr, stderr, rtol=0.2)


@pytest.mark.parametrize("index", range(3))
def test_statnet_fits(index):
    case = load_values("ergm")["fits"][index]
    graph = load_graph(case["graph"])
    fit = ergm.fit(graph, case["terms"], rng=0)
    assert_allclose(fit.observed, case["stats"])
    assert_allclose(ergm.fit(graph, case["terms"], method="mple").coef, case["mple"], atol=1e-6)
    assert_close(fit, case["coef"], case["se"])
    # Where the exact value is known, statnet's log-likelihood is 1.0 off.
    assert fit.log_likelihood == pytest.approx(case["loglik"], abs=1.5)
    if "exact_coef" in case:
        assert_allclose(fit.coef, case["exact_coef"], rtol=1e-9)


@pytest.mark.parametrize("number", "1234")
def test_table_2_pseudo_likelihood(number):
    case = load_values("macaque_table2")["models"][number]
    fit = ergm.fit(load_graph("macaque_visual30"), case["terms"], method="mple")
    expected = case["ergm_MPLE_unconstrained"]
    assert list(fit.observed) == case["observed"]
    assert_allclose(fit.coef, expected["theta"], atol=1e-6)
    assert fit.explained_deviance == pytest.approx(expected["explained_pseudo_deviance"], abs=1e-3)
    assert round(fit.null_deviance) == 1206


@pytest.mark.parametrize(
    ("number", "fixed"), [("1", True), ("2", True), ("2", False), ("3", False), ("4", False)]
)
def test_table_2_maximum_likelihood(number, fixed):
    case = load_values("macaque_table2")["models"][number]
    space = "edges_fixed" if fixed else "unconstrained"
    fit = ergm.fit(load_graph("macaque_visual30"), case["terms"], fixed_edges=fixed, rng=0)
    statnet, other = case["ergm_MLE"][space], case["independent_sampler"][space]["newton"]
    assert_close(fit, list(statnet["coef"].values()), list(statnet["se"].values()))
    assert_close(fit, other["theta"], other["se"])
    ours = fit.log_likelihood - fixed * fit.null_log_likelihood
    if (number, fixed) != ("2", True):  # See the next test.
        assert ours == pytest.approx(statnet["loglik"], abs=1.5)


def test_model_2_likelihood_by_plain_integration():
    """statnet's single run gives 52.9 here, against about 55.1."""
    fit = ergm.fit(load_graph("macaque_visual30"), "201", fixed_edges=True, rng=0)
    grid, options = np.linspace(0, fit.coef[0], 21), {"size": 400, "interval": 1000}
    means = [
        ergm.simulate(fit, coef=coef, output="statistics", rng=k, **options).mean()
        for k, coef in enumerate(grid)
    ]
    expected = fit.coef[0] * fit.observed[0] - np.trapezoid(means, grid)
    assert fit.explained_deviance / 2 == pytest.approx(expected, abs=1)


@pytest.mark.parametrize("number", "1234")
def test_simulation_at_the_papers_coefficients(number):
    case = load_values("macaque_table2")["models"][number]
    expected = case["independent_sampler"]["edges_fixed"]["at_paper_theta"]
    graph, coef = load_graph("macaque_visual30"), case["paper"]["theta"]
    options = {"size": 400, "output": "statistics", "fixed_edges": True, "rng": 0}
    counts = ergm.simulate(graph, case["terms"], coef, **options)
    assert (np.abs(counts.mean(axis=0) - expected["mean"]) < 0.25 * counts.std(axis=0)).all()
    assert_allclose(counts.std(axis=0), expected["sd"], rtol=0.15)


def test_model_1_is_degenerate_with_a_free_edge_count():
    with pytest.raises(ergm.DegenerateModelError, match="two distinct groups"):
        ergm.fit(load_graph("macaque_visual30"), "201 + 021C", rng=0)
