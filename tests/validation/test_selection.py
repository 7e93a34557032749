"""How often the fast search picks the penalty that solving all of them picks.

NETKIN_MATRICES sets the number of matrices; docs/estimation.md quotes a run of 10,000.
"""

import os

import numpy as np

import naive
import netkin
from benchmarks.suites.inputs import sample_correlations


def cells():
    for p in (10, 20):
        for kind in ("sparse", "dense", "survey", "one factor", "chain"):
            for n in (p + 3, 200, 1000, 10_000):
                yield kind, p, n


def test_the_same_penalty_as_a_slow_exact_solver():
    per_cell = -(-int(os.environ.get("NETKIN_MATRICES", "160")) // len(list(cells())))
    same, largest_error = [], 0.0
    for seed, (kind, p, n) in enumerate(cells()):
        corrs = sample_correlations(kind, per_cell, p, n, seed)
        fits = netkin.ebic_glasso(corrs, n)
        assert fits.converged.all()
        assert np.isfinite(fits.weights).all()
        for corr, our_weights, our_penalty in zip(corrs, fits.weights, fits.penalty, strict=True):
            weights, penalty, _ = naive.ebic_glasso(corr, n)
            same.append(np.isclose(our_penalty, penalty, rtol=1e-9))
            if same[-1]:
                largest_error = max(largest_error, np.abs(our_weights - weights).max())
    print(f"\nSame penalty in {sum(same)} of {len(same)}; weights within {largest_error:.1e}")
    assert np.mean(same) >= 0.999
    assert largest_error < 1e-6
