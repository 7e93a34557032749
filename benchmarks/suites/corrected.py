import netkin

from .inputs import survey_groups


class CorrectedSimilarity:
    params = (21, 100)
    param_names = ("p",)

    def setup(self, p):
        self.groups = survey_groups(p, (2000, 1700), 0)
        self.time_pearson(p)

    def time_pearson(self, p):
        netkin.corrected_similarity(*self.groups)
