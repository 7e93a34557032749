from typing import ClassVar

import numpy as np

from netkin import simulate
from netkin.studies.ulitzsch import finite_sample


class Generators:
    params: ClassVar = [10, 50]
    param_names: ClassVar = ["nodes"]

    def setup(self, p):
        self.network = simulate.random_networks(p, 0.3, df=60, rng=0)
        for name in dir(self):
            if name.startswith("time_"):
                getattr(self, name)(p)

    def time_random_pairs(self, p):
        simulate.random_pairs(p, 0.3, "flip", edges=0.2, df=60, size=500, rng=0, workers=1)

    def time_networks_with_few_degrees_of_freedom(self, p):
        simulate.random_networks(p, 0.3, df=3, size=20, rng=0, workers=1)

    def time_likert_rows(self, p):
        simulate.likert_samples(self.network, 50_000, rng=0, workers=1)

    def time_ising_rows(self, p):
        simulate.ising_samples(self.network, 2000, rng=0, workers=1)

    def time_sample_covariances(self, p):
        simulate.sample_covariances(self.network, 1000, size=1000, rng=0, workers=1)


class Power:
    def setup(self):
        self.pair = simulate.random_pairs(15, 0.3, "remove", edges=0.2, df=40, rng=0)
        simulate.power(self.pair.first, self.pair.second, 500, n_simulations=1, rng=0)

    def time_power(self):
        simulate.power(self.pair.first, self.pair.second, 500, n_simulations=20, rng=0, workers=1)


class FiniteSample:
    def setup(self):
        self.time_cell()

    def time_cell(self):
        finite_sample.trial("flip", 0.3, 20, 0.5, 1000, np.random.default_rng(0), 500)
