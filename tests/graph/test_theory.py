import itertools
import pickle

import networkx as nx
import numpy as np
import pytest

from graph_reference import load_values, needs_reference
from netkin import graph

MODELS = {
    "lattice": ("ring_lattice", ()),
    "ER": ("erdos_renyi", ()),
    "WS0.1 networkx": ("watts_strogatz", (0.1,)),
    "BA": ("barabasi_albert", ()),
}


@pytest.mark.parametrize("n", [3, 4, 7, 12, 13, 20])
def test_exact_lattice_values_hold_up_to_the_complete_graph(n):
    for k in range(2, n, 2):
        lattice = nx.circulant_graph(n, range(1, k // 2 + 1))
        found = graph.model_expressions("ring_lattice", n, k)
        assert found.clustering.exact == pytest.approx(nx.average_clustering(lattice))
        assert found.path_length.exact == pytest.approx(nx.average_shortest_path_length(lattice))


@pytest.mark.parametrize("edges", [5, 6, 8, 10])
def test_exact_random_clustering_is_the_mean_over_all_graphs(edges):
    every = itertools.combinations(itertools.combinations(range(5), 2), edges)
    expected = np.mean([sum(nx.clustering(nx.Graph(each)).values()) / 5 for each in every])
    found = graph.model_expressions("erdos_renyi", 5, 2 * edges / 5)
    assert found.clustering.exact == pytest.approx(expected)


def test_scaling_laws_are_labelled_and_have_no_exact_value():
    scale_free = graph.model_expressions("barabasi_albert", 100, 10)
    small_world = graph.model_expressions("watts_strogatz", 100, 10, 0.1)
    for entry in (scale_free.clustering, scale_free.path_length, small_world.path_length):
        assert (entry.kind, entry.exact) == ("scaling law", None)
    assert "scaling law" in str(pickle.loads(pickle.dumps(small_world)))
    assert small_world.to_frame().table_value.tolist() == pytest.approx([np.log(100) / 10, 0.486])
    assert graph.model_expressions("ring_lattice", 100, 5).clustering.exact is None
    assert graph.model_expressions("watts_strogatz", 100, 10, 0).path_length.exact == 60 / 11


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("lattice", 10, 4), "ring_lattice"),
        (("ring_lattice", 10, 10), "k must be from 2 to 9"),
        (("watts_strogatz", 10, 4), "Give p"),
        (("erdos_renyi", 10, 4, 0.1), "no other"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        graph.model_expressions(*arguments)


@needs_reference
@pytest.mark.parametrize("title", MODELS)
def test_table_1_and_its_simulated_values(title):
    rows = [row for row in load_values("table1")["rows"] if row["model"] == title]
    model, p = MODELS[title]
    assert len(rows) == 3
    for row in rows:
        theory = graph.model_expressions(model, row["N"], row["k"], *p)
        as_igraph = {"appeal": 1} if title == "BA" else {}  # igraph drew the reference values.
        drawn = getattr(graph, model)(row["N"], row["k"], *p, size=40, rng=0, **as_igraph)
        for key, measure in (("L", "path_length"), ("C", "clustering")):
            entry, values = getattr(theory, measure), getattr(graph, measure)(drawn)
            assert entry.table_value == pytest.approx(row[f"{key}_table"], abs=1e-9)
            error = 4 * row[f"{key}_sd"] * np.sqrt(1 / 40 + 1 / row["draws"]) + 1e-9
            assert values.mean() == pytest.approx(row[key], abs=error)
            if entry.exact is not None:
                assert entry.exact == pytest.approx(row[key], abs=error)
