"""How often the fast search picks the penalty that solving all of them picks.

NETKIN_MATRICES sets the number of matrices; docs/estimation.md quotes a run of 4,000.
The second test, whose reference is fast, takes 50 times as many.
"""

import os

import numpy as np

import naive
import netkin
from benchmarks.suites.inputs import sample_correlations

MATRICES = int(os.environ.get("NETKIN_MATRICES", "160"))


def cells(sizes=(10, 20)):
    for p in sizes:
        for kind in ("sparse", "dense", "survey", "one factor", "chain"):
            for n in (p + 3, 200, 1000, 10_000):
                yield kind, p, n


def test_the_same_penalty_as_a_slow_exact_solver():
    per_cell = -(-MATRICES // len(list(cells())))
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


def test_the_search_passes_over_no_better_penalty():
    """In small networks an edge may vanish and return between two nearby penalties."""
    chosen, missed = list(cells((4, 5, 7, 14))), []
    for seed, (kind, p, n) in enumerate(chosen):
        # Chains do so most often, so they get most of the matrices.
        count = 50 * MATRICES // len(chosen) * (6 if kind == "chain" else 1) // 2
        corrs = sample_correlations(kind, count, p, n, seed)
        # A grid of two penalties leaves nothing to search between them.
        ratios = np.geomspace(0.01, 1, 100)[:-1]
        each = [netkin.ebic_glasso(corrs, n, n_penalties=2, penalty_ratio=r).ebic for r in ratios]
        excess = netkin.ebic_glasso(corrs, n).ebic - np.min(each, axis=0)
        missed.extend(excess > 1e-7 * n)
    print(f"\nA better penalty was passed over in {sum(missed)} of {len(missed)}")
    assert np.mean(missed) <= 1e-5
