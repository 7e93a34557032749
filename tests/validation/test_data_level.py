"""Rejection rates for each kind of data and design. With `-s` this prints docs/data.md's table.

NETKIN_DATA_SETS sets the data sets in a row, and turns on all rows.
"""

import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pytest
from naive_correlations import with_gaps
from scipy.stats import binom, norm, pearson3

from benchmarks.suites.inputs import as_correlation, factor_model, normal_rows, ring_model
from netkin._core.options import as_key
from netkin.networks.estimating.design import checked_groups
from netkin.networks.estimating.estimator import Estimator
from netkin.networks.nulls.latent import BLOCK
from netkin.networks.nulls.permutation import Null, extremes, statistics
from netkin.networks.nulls.resampling import Resampler

FULL = "NETKIN_DATA_SETS" in os.environ
DATA_SETS = int(os.environ.get("NETKIN_DATA_SETS", 100))
RING = as_correlation(ring_model(10, 0.25))
FACTOR = factor_model(10, np.linspace(0.55, 0.8, 10))
LIKERT, BINARY = [-1.2, -0.4, 0.4, 1.2], [0.0]


def skewed_causes(loading, skewness, n_causes=1):
    """Ten scores, in equal sets that each have one cause."""

    def draw(n, rng):
        causes = pearson3.rvs(skewness, size=(n, n_causes), random_state=rng)
        own = np.sqrt(1 - loading**2) * rng.normal(size=(n, 10))
        return loading * np.repeat(causes, 10 // n_causes, axis=1) + own

    return draw


def clayton(n, rng):
    """Ten normal scores with Clayton's copula, turned so that they agree most at the top."""
    theta = 0.7
    ratios = rng.exponential(size=(n, 10)) / rng.gamma(1 / theta, size=(n, 1))
    return norm.isf((1 + ratios) ** (-1 / theta))


@dataclass
class Variant:
    """Groups with one latent network; the first one's scores are `shift` higher."""

    sizes: tuple = (300, 900)
    population: np.ndarray = field(default_factory=lambda: FACTOR)
    cuts: list | None = field(default_factory=lambda: LIKERT)
    shift: float = 1.0
    gaps: tuple = (0, 0)
    tails: float | None = None  # The degrees of freedom of t-distributed scores.
    skewed: bool = False  # Scores then share a chi-square term.
    scores: Callable | None = None  # Draws them in place of `population`.
    design: str | None = None
    change: float = 0.0  # Of the first group's first correlation; the null is then false.
    weakening: float = 0.0  # The share that all the first group's correlations lose; likewise.
    options: dict = field(default_factory=dict)

    def groups(self, rng):
        tables, p = [], len(self.population)
        person = normal_rows(self.population, self.sizes[0], rng)
        for group, (n, gaps) in enumerate(zip(self.sizes, self.gaps, strict=True)):
            population = self.population.copy()
            population[[0, 1], [1, 0]] += self.change * (group == 0)
            population += self.weakening * (group == 0) * (np.eye(p) - population)
            z, aside = normal_rows(population, n, rng), {}
            if self.design == "id":
                z, aside = 0.8 * person + 0.6 * z, {"id": np.arange(n)}
            if self.tails:
                z *= np.sqrt((self.tails - 2) / rng.chisquare(self.tails, (n, 1)))
            if self.skewed:
                z = 0.8 * z + 0.3 * (rng.chisquare(2, (n, 1)) - 2)
            if self.scores:
                z = self.scores(n, rng)
            if self.design == "strata":  # Two sites that differ in level, in other mixes.
                site = rng.random(n) < (0.1, 0.5)[group]
                z, aside = z + np.outer(site, np.linspace(0, 1.5, p)), {"strata": site}
            if self.design == "covariates":
                age, site = rng.normal(group, size=n), rng.integers(8, size=n)
                z = z + 0.3 * age[:, None] + 0.1 * site[:, None] - 0.5
                aside = {"age": age, "site": pd.Categorical(site)}
            z += self.shift * (group == 0)
            rows = z if self.cuts is None else np.digitize(z, self.cuts)
            tables.append(pd.DataFrame(with_gaps(rows, gaps, rng)).assign(**aside))
        return tables, ({self.design: list(aside)} if self.design else {})


SPEARMAN, POLYCHORIC = {"correlation": "spearman"}, {"correlation": "polychoric", "repair": True}
VARIANTS = {
    "Likert, equal thresholds": Variant(shift=0),
    "Likert": Variant(),
    "Likert, ring": Variant(population=RING),
    "Likert, n = 2,000 each": Variant((2000, 2000)),
    "Likert, shift of 2": Variant(shift=2),
    "Likert, heavy tails": Variant(tails=6),
    "Likert, heavy tails, n = 5,000 each": Variant((5000, 5000), tails=6),
    "Likert, skewed, equal thresholds, n = 5,000 each": Variant((5000, 5000), skewed=True, shift=0),
    "Likert, skewed": Variant(skewed=True),
    "Likert, Spearman": Variant(options=SPEARMAN),
    "Likert, polychoric": Variant(options=POLYCHORIC),
    "binary": Variant(cuts=BINARY),
    "binary, polychoric": Variant(cuts=BINARY, options=POLYCHORIC),
    "Likert, gaps": Variant(gaps=(0.2, 0.02)),
    "Likert, paired": Variant((400, 400), design="id"),
    "Likert, strata": Variant(design="strata"),
    "Likert, covariates": Variant(design="covariates"),
    "continuous, Spearman": Variant(cuts=None, options=SPEARMAN),
    "continuous, gaps": Variant(cuts=None, gaps=(0.2, 0.02)),
    "continuous, paired": Variant((400, 400), cuts=None, design="id"),
    "continuous, strata": Variant(cuts=None, design="strata"),
    "continuous, covariates": Variant(cuts=None, design="covariates"),
}

LIKERT_5000, BINARY_2000 = Variant((5000, 5000)), Variant((2000, 2000), cuts=BINARY)
VARIANTS |= {
    "Likert, chi-square, shift of 0.3": replace(LIKERT_5000, skewed=True, shift=0.3),
    "Likert, chi-square": replace(LIKERT_5000, skewed=True),
    "Likert, Clayton": replace(LIKERT_5000, scores=clayton),
    "binary, chi-square": replace(BINARY_2000, skewed=True),
    "binary, one cause": replace(BINARY_2000, scores=skewed_causes(0.5, 1)),
    "binary, one cause, unequal sizes": Variant(cuts=BINARY, scores=skewed_causes(0.5, 1)),
    "binary, two causes": replace(BINARY_2000, scores=skewed_causes(0.7, 1, 2)),
}

# More skew than the latent null allows for.
BEYOND = {
    "binary, a skewness of 2": replace(BINARY_2000, scores=skewed_causes(0.7, 2)),
    "binary, Clayton": replace(BINARY_2000, scores=clayton),
}

POWER = {
    f"{items}, {shift=}": Variant((1000, 1000), cuts=cuts, shift=shift)
    for items, cuts in [("Likert", LIKERT), ("binary", BINARY)]
    for shift in (0, 0.3, 1)
}


def rejection_rates(name, data_sets, null="auto", **changes):
    """The shares of M, S and sF tests with p <= 0.05, from 39 resamples each."""
    variant = replace((VARIANTS | BEYOND | POWER)[name], **changes)
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    estimator, rejected = Estimator.checked(missing="pairwise", **variant.options), np.zeros(3)
    for _ in range(data_sets):
        tables, design = variant.groups(rng)
        groups = checked_groups(tables, "xy", estimator, null=null, **design)
        networks = np.array([estimator.fit(each).weights for each in groups.samples])
        observed = statistics(*networks[:, None], False)
        resampler, flag = Resampler(groups, estimator, networks, as_key(rng)), np.zeros(1, bool)
        # From several blocks, so that they use several imputations, as a full run does.
        draws = [resampler.draw(BLOCK * k + np.arange(13), flag) for k in (0, 3, 7)]
        values = statistics(*np.concatenate([each.weights for each in draws], axis=1), False)
        values[:, np.concatenate([each.failed for each in draws])] = np.nan
        rejected += extremes(observed[:, 0], Null(values)).sum(axis=1) <= 1
    rates = rejected / data_sets
    print(f"\n{name}, {null}, {changes}, {data_sets}: M, S, sF = {rates.round(3)}")
    return rates


def most_by_chance(data_sets):
    return binom.isf(0.001, data_sets, 0.05) / data_sets


QUICK = ["Likert, shift of 2", "binary", "Likert, gaps", "binary, one cause, unequal sizes"]


@pytest.mark.parametrize("name", VARIANTS if FULL else QUICK)
def test_the_default_holds_its_level(name):
    assert rejection_rates(name, DATA_SETS).max() <= most_by_chance(DATA_SETS)


@pytest.mark.parametrize("name", QUICK if FULL else QUICK[:1])
def test_plain_permutation_does_not(name):
    data_sets = max(DATA_SETS // 3, 100)
    assert rejection_rates(name, data_sets, "permutation").max() > most_by_chance(data_sets)


@pytest.mark.parametrize("name", BEYOND if FULL else list(BEYOND)[1:])
def test_under_more_skew_the_default_errs_less_than_plain_permutation(name):
    latent = rejection_rates(name, DATA_SETS if FULL else 20)
    assert latent.sum() < rejection_rates(name, DATA_SETS // 3, "permutation").sum()


@pytest.mark.parametrize("name", POWER if FULL else ["binary, shift=0.3"])
def test_the_allowance_for_skew_leaves_power(name):
    data_sets = DATA_SETS // 3
    edge = rejection_rates(name, data_sets, change=0.2)[0]
    strength = [rejection_rates(name, data_sets, weakening=share)[1] for share in (0.3, 0.5)]
    assert strength[1] > 0.5
    if name != "binary, shift=1":  # There, skew could explain the smaller changes.
        assert min(edge, strength[0]) > most_by_chance(data_sets)


def test_the_latent_null_costs_little_power():
    data_sets = max(DATA_SETS // 3, 100)
    latent, plain = (
        rejection_rates("Likert, equal thresholds", data_sets, null, change=0.2)[0]
        for null in ("latent", "permutation")
    )
    assert latent > plain - 0.1 > 0.2
