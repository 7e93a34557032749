import numpy as np

from netkin import ergm

MODELS = {
    "triads": (["edges", "mutual", "021C", "201"], True),
    "gwesp": (["edges", "gwesp(0.5)"], False),
}


def local_ties(n, degree, directed):
    """Half of the ties join near neighbours on a line; directed ones are often returned."""
    generator = np.random.default_rng(0)
    near = np.abs(np.subtract.outer(np.arange(n), np.arange(n))) <= degree
    ties = np.triu(generator.random((n, n)) < 0.25 * near + degree / (2 * n), 1)
    ties |= ties.T
    return ties & (generator.random((n, n)) < 0.7) if directed else ties


class Models:
    params = (tuple(MODELS), (40, 150))
    param_names = ("terms", "nodes")

    def setup(self, model, n):
        self.terms, directed = MODELS[model]
        self.ties = local_ties(n, 6, directed)
        self.start = ergm.fit(self.ties, self.terms, method="mple")

    def time_pseudo_likelihood(self, model, n):
        ergm.fit(self.ties, self.terms, method="mple")

    def time_maximum_likelihood(self, model, n):
        ergm.fit(self.ties, self.terms, rng=0, workers=1)

    def time_million_proposals(self, model, n):
        options = {"size": 100, "interval": 10_000, "burn_in": 0, "output": "statistics"}
        ergm.simulate(self.start, rng=0, workers=1, **options)
