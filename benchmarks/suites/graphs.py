import numpy as np

from netkin import graph

from .inputs import model_graph


class Measures:
    params = (("path_length", "clustering", "betweenness", "synchronizability"), (False, True))
    param_names = ("measure", "weighted")

    def setup(self, measure, weighted):
        shapes = ("small world", "lattice", "scale-free")
        self.stack = graph.Graph([model_graph(shape, 1000, 10, weighted) for shape in shapes])
        self.time_three_shapes(measure, weighted)

    def time_three_shapes(self, measure, weighted):
        getattr(graph, measure)(self.stack, workers=1)


class Surrogates:
    def setup(self):
        self.graph = model_graph("small world", 100, 10)
        self.arrays = np.asarray(graph.rewire(self.graph, 200, rng=0))
        graph.small_world(self.arrays[0], n_surrogates=2)

    def time_pack_arrays(self):
        graph.Graph(self.arrays)

    def time_watts_strogatz(self):
        graph.watts_strogatz(100, 10, 0.1, 1000, rng=0, workers=1)

    def time_rewire(self):
        graph.rewire(self.graph, 1000, rng=0, workers=1)

    def time_small_world(self):
        graph.small_world(self.graph, rng=0, workers=1)

    def peakmem_small_world_of_20_000_surrogates(self):
        graph.small_world(self.graph, n_surrogates=20_000, rng=0)


class LargeSparse:
    def setup(self):
        self.matrix = graph.erdos_renyi(100_000, 10, rng=0).to_sparse()

    def peakmem_rewire_and_measure(self):
        surrogate = graph.rewire(self.matrix, rng=0)
        graph.clustering(surrogate)
        graph.path_length(surrogate)
