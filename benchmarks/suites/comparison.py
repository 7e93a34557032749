import netkin

from .inputs import survey_groups


class Permutations:
    params = ((200, 2_000, 50_000), ("glasso", "pcor"))
    param_names = ("rows", "model")  # "pcor" leaves little but drawing and summing rows.

    def setup(self, n, model):
        self.x, self.y = survey_groups(21, (n, n), 0)
        netkin.compare(self.x, self.y, model=model, n_resamples=1)

    def time_compare(self, n, model):
        netkin.compare(self.x, self.y, model=model, rng=0, workers=1)


class PermutationMemory:
    params = (999, 49_999)
    param_names = ("permutations",)

    def setup(self, n_resamples):
        self.x, self.y = survey_groups(21, (500, 500), 0)
        netkin.compare(self.x, self.y, n_resamples=1)

    def peakmem_compare(self, n_resamples):
        netkin.compare(self.x, self.y, n_resamples=n_resamples, rng=0)


class ManyGroups:
    params = (True, False)
    param_names = ("early_stop",)

    def setup(self, early_stop):
        self.tables = dict(enumerate(survey_groups(12, (500, 700, 900, 1100), 0)))
        netkin.compare_groups(self.tables, adjust="none", n_resamples=19)

    def time_compare_groups(self, early_stop):
        netkin.compare_groups(self.tables, early_stop=early_stop, rng=0, workers=1)
