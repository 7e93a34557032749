import numpy as np

from netkin import graph

from .cohorts import functional_networks

GROUPS = np.repeat(["a", "b"], 30)


class Clusters:
    params = (0, 3)
    param_names = ("covariates",)

    def setup(self, n_covariates):
        self.networks = functional_networks(60, 90, 0)
        self.covariates = np.random.default_rng(0).normal(size=(60, n_covariates))
        graph.network_based_statistic(self.networks, GROUPS, n_resamples=1)

    def time_network_based_statistic(self, n_covariates):
        graph.network_based_statistic(
            self.networks, GROUPS, covariates=self.covariates, n_resamples=999, rng=0, workers=1
        )


class Study:
    def setup(self):
        self.networks = functional_networks(60, 90, 0)
        graph.group_study(self.networks, GROUPS, densities=0.1, n_surrogates=1, n_resamples=1)

    def time_group_study(self):
        graph.group_study(self.networks, GROUPS, n_surrogates=10, n_resamples=999, rng=0, workers=1)

    peakmem_group_study = time_group_study
