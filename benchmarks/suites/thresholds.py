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
