import netkin

from .inputs import random_networks


class Pairs:
    params = (5, 20, 100)
    param_names = ("p",)

    def setup(self, p):
        self.a, self.b = (random_networks(2_000_000 // p**2, p, seed) for seed in (0, 1))
        self.one, self.other = self.a[0], self.b[0]
        self.time_one_pair(p)
        self.time_stacks(p)
        self.time_edge_correlation(p)

    def time_one_pair(self, p):
        netkin.similarity(self.one, self.other)

    def time_stacks(self, p):
        netkin.similarity(self.a, self.b, workers=1)

    def time_edge_correlation(self, p):
        netkin.edge_correlation(self.a, self.b, workers=1)


class AllPairs:
    params = ((2_000, 10_000), ("undirected", "directed", "near-identical"))
    param_names = ("networks", "kind")

    def setup(self, m, kind):
        self.nets = random_networks(m, 20, 0, directed=kind == "directed")
        if kind == "near-identical":
            self.nets = self.nets[0] + 1e-9 * self.nets
        netkin.pairwise_similarity(self.nets[:2])

    def time_square(self, m, kind):
        netkin.pairwise_similarity(self.nets, workers=1)

    def peakmem_condensed(self, m, kind):
        netkin.pairwise_similarity(self.nets, condensed=True)
