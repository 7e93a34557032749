"""The baseline test's level: how often it rejects for two graphs from one model.

NETKIN_BASELINE_PAIRS sets the pairs in each case. With -s, the rates are printed.
"""

import os

import numpy as np
import pytest
from scipy import stats

from netkin import graph

PAIRS = int(os.environ.get("NETKIN_BASELINE_PAIRS", "12"))
MEASURES = ("clustering", "path_length", "small_world")
N_DRAWS = 199  # Then p <= 0.05 has exactly that chance in an exact test.


CASES = {
    "p = 0.1, given": (0.1, {"p": 0.1}, False),
    **{f"p = {p}, fitted": (p, {}, False) for p in (0.02, 0.1, 0.3, 0.8)},
    "p = 0.2, fitted, weighted": (0.2, {}, True),
}


def draw(n, k, p, weighted, rng):
    weights = rng.lognormal(0, 0.5, n * k // 2) if weighted else None
    return graph.watts_strogatz(n, k, p, weights=weights, rng=rng)


@pytest.mark.parametrize("case", CASES)
def test_level(case):
    p, options, weighted = CASES[case]
    rng = np.random.default_rng(round(100 * p))
    rejections = np.zeros(len(MEASURES) + 1)
    for _ in range(PAIRS):
        a, b = (draw(n, k, p, weighted, rng) for n, k in ((120, 8), (50, 10)))
        result = graph.baseline_test(a, b, MEASURES, n_draws=N_DRAWS, rng=rng, workers=1, **options)
        rejected = [test.pvalue <= 0.05 for test in result.tests.values()]
        rejections += [*rejected, result.same_baseline is False]
    print(case, dict(zip((*MEASURES, "fits"), (rejections / PAIRS).tolist(), strict=True)))
    assert rejections.max() <= stats.binom.ppf(0.999, PAIRS, 0.05)
