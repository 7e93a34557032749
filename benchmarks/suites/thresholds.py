import numpy as np

from netkin import graph

DENSITIES = np.linspace(0.02, 0.4, 20)


def connectivity(count, n):
    """Correlations of time series that share a global signal and a few others."""
    rng = np.random.default_rng(n)
    signals = rng.normal(size=(count, 5, 150))
    series = rng.normal(0.2, 0.4, (n, 5)) @ signals + rng.normal(size=(count, n, 150))
    stack = np.array([np.corrcoef(each) for each in series])
    return (stack + stack.swapaxes(1, 2)) / 2


class Thresholds:
    params = (90, 332)
    param_names = ("nodes",)

    def setup(self, n):
        self.stack = connectivity(200_000 // n**2, n)
        self.time_density(n)
        self.time_connected(n)

    def time_density(self, n):
        graph.threshold(self.stack, density=0.1, workers=1)

    def time_sweep(self, n):
        graph.threshold(self.stack, density=DENSITIES, workers=1)

    def time_connected(self, n):
        graph.threshold(self.stack, connected=True, workers=1)


class AcrossSizes:
    def setup(self):
        self.a, self.b = (graph.watts_strogatz(n, 10, 0.1, rng=0) for n in (200, 66))
        self.time_compare()
        graph.normalize(self.b, n_surrogates=2)

    def time_normalize(self):
        graph.normalize(self.a, method="range", n_surrogates=200, rng=0, workers=1)

    def time_dependence(self):
        graph.dependence(self.a, rng=0, workers=1)

    def time_baseline_test(self):
        graph.baseline_test(self.a, self.b, rng=0, workers=1)

    def time_compare(self):
        graph.compare(self.a, self.b, rng=0, workers=1)
