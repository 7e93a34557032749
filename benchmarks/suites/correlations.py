"""Other correlations than Pearson's of complete rows, alone and in resampling."""

import numpy as np

import netkin

from .inputs import survey_groups


class Correlations:
    params = (["pearson", "spearman", "polychoric"], [0.0, 0.05])
    param_names = ("method", "missing")

    def setup(self, method, missing):
        rng = np.random.default_rng(0)
        groups = survey_groups(21, (1000, 1200), 0)
        self.x, self.y = (np.where(rng.random(g.shape) < missing, np.nan, g) for g in groups)
        self.options = {"correlation": method, "missing": "pairwise", "rng": 0, "workers": 1}
        netkin.compare(self.x, self.y, n_resamples=19, **self.options)
        self.time_bootstrap(method, missing)

    def time_matrix(self, method, missing):
        netkin.correlation(self.x, method=method, missing="pairwise")

    def time_comparison(self, method, missing):
        netkin.compare(self.x, self.y, n_resamples=95, **self.options)

    def time_bootstrap(self, method, missing):
        netkin.bootstrap_edges(self.x, n_resamples=64, **self.options)
