"""Fits to random tiny graphs against their exact likelihood. Run with -s for the figures."""

import collections
import os

import naive_ergm as naive
import numpy as np
from scipy.optimize import linprog, minimize
from scipy.special import logsumexp, softmax

from netkin import ergm

GRAPHS = int(os.environ.get("NETKIN_ERGM_GRAPHS", "2"))  # For each model.
MODELS = [
    (6, False, ["edges", "triangles"], False),
    (6, False, ["edges", "kstar(2)", "triangles"], False),
    (6, False, ["edges", "gwesp(0.5)"], False),
    (6, False, ["triangles"], True),
    (4, True, ["edges", "mutual", "ttriple"], False),
    (4, True, ["asymmetric", "201"], False),
    (4, True, ["021C"], True),
]


def exact_estimates(offsets):
    """Coefficients and log-likelihood; None unless positive weights can balance the offsets."""
    rows, counts = np.unique(offsets.round(8), axis=0, return_counts=True)
    zero = np.zeros(rows.shape[1])
    balance = linprog(np.ones(len(rows)), A_eq=rows.T, b_eq=zero, bounds=(1, None))
    if not balance.success or np.linalg.matrix_rank(rows) < len(zero):
        return None
    coef = minimize(lambda coef: logsumexp(rows @ coef, b=counts), zero).x
    assert np.abs(softmax(rows @ coef + np.log(counts)) @ rows).max() < 1e-4
    return np.append(coef, -logsumexp(rows @ coef, b=counts))


def test_estimates_are_given_just_where_they_exist():
    generator, outcomes, scores = np.random.default_rng(0), collections.Counter(), []
    for n, directed, terms, fixed in MODELS:
        graphs = naive.all_graphs(n, directed)
        counts, n_arcs = naive.statistics(graphs, terms, directed), graphs.sum(axis=(1, 2))
        for k in generator.choice(len(graphs), GRAPHS):
            exact = exact_estimates((counts[n_arcs == n_arcs[k]] if fixed else counts) - counts[k])
            try:
                fit = ergm.fit(
                    graphs[k], terms, directed=directed, fixed_edges=fixed, rng=generator
                )
            except ergm.DegenerateModelError:
                outcomes["none, refused" if exact is None else "exists, refused"] += 1
                continue
            assert exact is not None
            outcomes["exists, fitted"] += 1
            errors = np.append(fit.coef_error, fit.log_likelihood_error)
            scores += list((np.append(fit.coef, fit.log_likelihood) - exact) / errors)
    spread, worst = np.sqrt(np.mean(np.square(scores))), np.abs(scores).max()
    print(f"\n{dict(outcomes)}; error over stated error: rms {spread:.2f}, largest {worst:.1f}")
    assert outcomes["exists, refused"] <= 0.01 * outcomes["exists, fitted"]
    assert 0.6 < spread < 1.4
    assert worst < 5
