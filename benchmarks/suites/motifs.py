import numpy as np

from netkin import graph


def small_world_arcs(n, k, seed, directed=True):
    """A ring lattice with a tenth of its edges moved. If directed, a third of them are mutual."""
    from scipy import sparse

    rng = np.random.default_rng(seed)
    sources = np.repeat(np.arange(n), k // 2)
    steps = np.tile(np.arange(1, k // 2 + 1), n)
    steps = np.where(rng.random(len(steps)) < 0.1, rng.integers(1, n, len(steps)), steps)
    edges = np.array([sources, (sources + steps) % n])
    way = rng.integers(3, size=len(steps)) if directed else np.full(len(steps), 2)
    arcs = np.concatenate([edges[:, way != 0], edges[::-1, way != 1]], axis=1)
    return sparse.csr_array((np.ones(arcs.shape[1]), tuple(arcs)), (n, n)).sign()


def connectomes(m, n, density, seed, weighted=False):
    """Undirected graphs that are noisy copies of one."""
    rng = np.random.default_rng(seed)
    strengths = rng.random((n, n)) + 0.3 * rng.random((m, n, n))
    upper = np.triu(strengths * (strengths > np.quantile(strengths[0], 1 - density)), 1)
    both = upper + upper.transpose(0, 2, 1)
    return both if weighted else both > 0


class Counts:
    params = (((100, 10), (1000, 36), (10_000, 10)),)
    param_names = ("nodes, degree",)

    def setup(self, shape):
        self.g = graph.Graph(small_world_arcs(*shape, 0))
        self.time_triad_census(shape)
        self.time_motifs_of_4(shape)
        self.time_cycles_of_5(shape)

    def time_triad_census(self, shape):
        graph.triad_census(self.g, workers=1)

    def time_motifs_of_4(self, shape):
        graph.motifs(self.g, size=4, workers=1)

    def time_cycles_of_5(self, shape):
        graph.cycles(self.g, 5, workers=1)


class MotifTest:
    def setup(self):
        self.g = graph.Graph(small_world_arcs(100, 10, 0))
        graph.motif_test(self.g, null="mutual", n_surrogates=2)

    def time_triads(self):
        graph.motif_test(self.g, null="mutual", rng=0, workers=1)


class Distances:
    def setup(self):
        self.g = graph.Graph(connectomes(200, 90, 0.15, 0, weighted=True))
        self.a, self.b = self.g[0].binary(), self.g[1].binary()
        self.time_all_pairs_hamming()
        self.time_all_pairs_weighted_correlation()
        graph.structural_distance(self.a, self.b, n_sweeps=1)

    def time_all_pairs_hamming(self):
        graph.hamming(self.g, weighted=False, workers=1)

    def time_all_pairs_weighted_correlation(self):
        graph.correlation(self.g, workers=1)

    def time_structural_distance(self):
        graph.structural_distance(self.a, self.b, rng=0)
