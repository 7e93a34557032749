"""Data under the null for each kind of data and design, and how often the test rejects it."""

import zlib
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from benchmarks.suites.inputs import as_correlation, factor_model, normal_rows, ring_model
from naive_correlations import with_gaps
from netkin._core.options import as_key
from netkin.networks.design import checked_groups
from netkin.networks.estimation import Estimator
from netkin.networks.latent import BLOCK
from netkin.networks.permutation import Null, extremes, statistics
from netkin.networks.resampling import Resampler

RING = as_correlation(ring_model(10, 0.25))
FACTOR = factor_model(10, np.linspace(0.55, 0.8, 10))
LIKERT, BINARY = [-1.2, -0.4, 0.4, 1.2], [0.0]


@dataclass
class Variant:
    """Groups with one latent network; the first one's scores are `shift` higher."""

    sizes: tuple = (300, 900)
    population: np.ndarray = field(default_factory=lambda: FACTOR)
    cuts: list | None = field(default_factory=lambda: LIKERT)
    shift: float = 1.0
    gaps: tuple = (0, 0)
    tails: float | None = None  # The degrees of freedom of t-distributed scores.
    design: str | None = None
    options: dict = field(default_factory=dict)

    def groups(self, rng):
        tables, p = [], len(self.population)
        person = normal_rows(self.population, self.sizes[0], rng)
        for group, (n, gaps) in enumerate(zip(self.sizes, self.gaps, strict=True)):
            z, aside = normal_rows(self.population, n, rng), {}
            if self.design == "id":
                z, aside = 0.8 * person + 0.6 * z, {"id": np.arange(n)}
            if self.tails:
                z *= np.sqrt((self.tails - 2) / rng.chisquare(self.tails, (n, 1)))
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


def rejection_rates(name, variant, data_sets):
    """The shares of M, S and sF tests with p <= 0.05, from 39 resamples each."""
    rng, options = np.random.default_rng(zlib.crc32(name.encode())), dict(variant.options)
    null = options.pop("null", "auto")
    estimator, rejected = Estimator.checked(missing="pairwise", **options), np.zeros(3)
    for _ in range(data_sets):
        tables, design = variant.groups(rng)
        groups = checked_groups(tables, "xy", estimator, null=null, **design)
        observed = statistics(*(estimator.fit(each).weights[None] for each in groups.samples), False)
        resampler, flag = Resampler(groups, estimator, as_key(rng)), np.zeros(1, bool)
        # From eight blocks, so that they use all imputations, as a full run does.
        draws = [resampler.draw(BLOCK * k, BLOCK * k + 5, flag) for k in range(8)]
        values = statistics(*np.concatenate([each.weights for each in draws], axis=1), False)
        values[:, np.concatenate([each.failed for each in draws])] = np.nan
        rejected += extremes(observed[:, 0], Null(values[:, :39])).sum(axis=1) <= 1
    return rejected / data_sets
