import netkin

from .inputs import sample_correlations


class PartialCorrelation:
    params = (10, 20, 50, 300)
    param_names = ("p",)

    def setup(self, p):
        self.corrs = sample_correlations("survey", max(8, 200_000 // p**2), p, 2 * p, 0)
        self.time_stack(p)

    def time_stack(self, p):
        netkin.partial_correlation(self.corrs, workers=1)


class GlassoStack:
    params = (("sparse", "dense", "survey", "one factor"), (10, 25))
    param_names = ("population", "p")

    def setup(self, kind, p):
        self.corrs = sample_correlations(kind, 256, p, 1000, 0)
        netkin.ebic_glasso(self.corrs[0], 1000)

    def time_default(self, kind, p):
        netkin.ebic_glasso(self.corrs, 1000, workers=1)

    def time_threshold_and_refit(self, kind, p):
        netkin.ebic_glasso(self.corrs, 1000, threshold=True, refit=True, workers=1)


class GlassoOneMatrix:
    params = (25, 135)
    param_names = ("p",)

    def setup(self, p):
        self.corr = sample_correlations("survey", 1, p, 4000, 0)[0]
        self.time_fit(p)

    def time_fit(self, p):
        netkin.ebic_glasso(self.corr, 4000)
