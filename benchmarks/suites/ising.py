import netkin

from .binary_inputs import ising_population, ising_rows


class Ising:
    def setup(self):
        population = ising_population(16, 0)
        self.x, self.y = (ising_rows(*population, 600, seed) for seed in (1, 2))
        netkin.compare(self.x, self.y, model="ising", n_resamples=1, rng=0)

    def time_fit(self):
        netkin.estimate(self.x, model="ising")

    def time_comparison(self):
        netkin.compare(self.x, self.y, model="ising", n_resamples=39, rng=0, workers=1)
