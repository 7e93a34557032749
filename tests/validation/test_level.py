"""How often the test rejects a true null. With `-s` this prints docs/statistics.md's table."""

import numpy as np
import pytest

import netkin
from benchmarks.suites.inputs import as_correlation, normal_rows, ring_model

POPULATION = as_correlation(ring_model(10, 0.25))


def normal(n, rng):
    return normal_rows(POPULATION, n, rng)


def lognormal(n, rng):
    return np.exp(normal_rows(np.eye(6) + 1, n, rng))


def rejection_rates(shift, spread, sizes, standardize, data_sets, draw=normal):
    rng = np.random.default_rng([int(10 * shift), int(10 * spread), *sizes])
    rejected = np.zeros(3)
    for _ in range(data_sets):
        x, y = (draw(n, rng) for n in sizes)
        result = netkin.compare(
            shift + spread * x, y, n_resamples=39, standardize=standardize, rng=rng, workers=1
        )
        rejected += [test.pvalue <= 0.05 for test in result.tests.values()]
    rates = rejected / data_sets
    print(
        f"\n{draw.__name__} {shift=} {spread=} {sizes=} {standardize=}: M, S, sF = {rates.round(3)}"
    )
    return rates


@pytest.mark.parametrize(
    ("shift", "spread", "sizes"),
    [
        (0.0, 1.0, (300, 300)),
        (1.5, 1.0, (300, 300)),
        (0.0, 1.5, (300, 300)),
        (1.5, 1.0, (150, 600)),
        (0.0, 1.5, (150, 600)),
    ],
)
def test_the_default_holds_its_level(shift, spread, sizes):
    rates = rejection_rates(shift, spread, sizes, True, data_sets=2000)
    assert ((rates >= 0.03) & (rates <= 0.07)).all()


@pytest.mark.parametrize("sizes", [(300, 300), (150, 600)])
def test_raw_rows_do_not_when_means_differ(sizes):
    assert rejection_rates(1.5, 1.0, sizes, False, data_sets=500).max() > 0.2


def test_the_default_holds_its_level_with_extreme_skew():
    rates = rejection_rates(1.5, 1.5, (200, 200), True, data_sets=2000, draw=lognormal)
    assert ((rates >= 0.03) & (rates <= 0.07)).all()
