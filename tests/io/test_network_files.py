"""Networks in workbooks, GraphML and R files, and `read_networks`."""

from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import rdata
from numpy.testing import assert_array_equal
from scipy.io import savemat

import netkin
from benchmarks.suites.cohorts import noise_networks
from netkin.io import read_networks

STACK = noise_networks(3, 5, 0).round(4)
NAMES = ["L Amy", "L-Ins", "R Amy", "R-Ins", "Tälamus"]
FRAMES = [pd.DataFrame(matrix, NAMES, NAMES) for matrix in STACK]
GRAPHML = (
    '<graphml><graph edgedefault="undirected"><node id="a"/><node id="b"/>{}</graph></graphml>'
)
EDGE = '<edge source="a" target="b"/>'


def test_a_sheet_for_each_subject(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        FRAMES[0].to_excel(book, sheet_name="s0", startrow=2, startcol=1)
        FRAMES[1].iloc[::-1, ::-1].to_excel(book, sheet_name="s1")
        FRAMES[2].to_excel(book, sheet_name="s2", index=False)
        pd.DataFrame({"About": ["this"]}).to_excel(book, sheet_name="notes", index=False)
    with pytest.raises(ValueError, match=r"sheet 'notes'.*variable"):
        read_networks(tmp_path / "a.xlsx")
    found = read_networks(tmp_path / "a.xlsx", variable="s?")
    assert_array_equal(found.weights, STACK)
    assert (list(found.nodes), found.labels) == (NAMES, ["s0", "s1", "s2"])
    assert_array_equal(netkin.pairwise_similarity(found), netkin.pairwise_similarity(STACK))
    assert list(netkin.graph.Graph(found).nodes) == NAMES


def test_an_error_in_a_sheet_is_named(tmp_path):
    matrix = [[0, 1, 1, 1], [1, 0, 1, "#REF!"], [1, 1, 0, 2], [1, "#REF!", 2, 0]]
    pd.DataFrame(matrix, [*"abcd"], [*"abcd"]).to_excel(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match=r"row 3, column 5 of sheet .* not '#REF!'"):
        read_networks(tmp_path / "a.xlsx")


def test_numbers_in_a_sheet_are_never_in_doubt(tmp_path):
    matrix = [[0, 87, 5.168], [87, 0, 2], [5.168, 2, 0]]
    pd.DataFrame(matrix).to_excel(tmp_path / "a.xlsx", header=False, index=False)
    assert_array_equal(read_networks(tmp_path / "a.xlsx").weights[0], matrix)


@pytest.mark.parametrize("directed", [False, True])
def test_graphml_from_networkx_and_igraph(tmp_path, directed):
    matrix = np.triu(STACK[0]) if directed else STACK[0].copy()
    matrix[4, :] = matrix[:, 4] = 0  # An isolated node,
    matrix[1, 1] = 0.5  # and a self-loop.
    kind = nx.DiGraph if directed else nx.Graph
    graph = nx.from_pandas_adjacency(pd.DataFrame(matrix, NAMES, NAMES), kind)
    nx.write_graphml(graph, tmp_path / "a.graphml.gz")
    igraph.Graph.from_networkx(graph, "name").write_graphml(str(tmp_path / "b.graphml"))
    found = read_networks(tmp_path)
    assert_array_equal(found.weights, [matrix, matrix])
    assert (list(found.nodes), found.directed) == (NAMES, directed)


def test_graphml_weights_under_another_name_and_of_two_types(tmp_path):
    nx.write_graphml(nx.Graph([(0, 1, {"fa": 2}), (1, 2, {"fa": 0.5})]), tmp_path / "a.graphml")
    with pytest.raises(ValueError, match=r"'fa'\. Name the weights"):
        read_networks(tmp_path / "a.graphml")
    assert list(read_networks(tmp_path / "a.graphml", weight="FA").to_frame().weight) == [2, 0.5]


def test_graphml_with_prefixes_defaults_and_two_graphs(tmp_path):
    nodes = '<g:node id="a"><g:data key="x"><y:node/></g:data></g:node><g:node id="b"/>'
    edge = '<g:edge source="a" target="b">{}</g:edge>'
    graphs = [
        f'<g:graph id="{name}" edgedefault="undirected">{nodes}{edge.format(data)}</g:graph>'
        for name, data in (("one", ""), ("two", '<g:data key="w">\n 0.&#53; </g:data>'))
    ]
    key = '<g:key id="w" for="edge" attr.name="weight"><g:default>3</g:default></g:key>'
    text = f'<g:graphml xmlns:g="g" xmlns:y="y">{key}{"".join(graphs)}</g:graphml>'
    (tmp_path / "a.graphml").write_text(text, "utf-16")
    found = read_networks(tmp_path / "a.graphml")
    assert (found.labels, found.nodes) == (["one", "two"], ("a", "b"))
    assert_array_equal(found.weights[:, 0, 1], [3, 0.5])


def test_markup_in_graphml_data_is_neither_a_value_nor_a_graph(tmp_path):
    keys = '<key id="l" attr.name="label"/><key id="w" for="edge" attr.name="weight"/>'
    node = '<node id="{0}"><data key="l"><y:graph/><y:font>size {0}</y:font></data></node>'
    edge = '<edge source="a" target="b"><data key="w">WEIGHT</data></edge>'
    graph = f"<graph>{node.format('a')}{node.format('b')}{edge}</graph>"
    text, path = f'<graphml xmlns:y="y">{keys}{graph}</graphml>', tmp_path / "a.graphml"
    path.write_text(text.replace("WEIGHT", "10"))
    assert read_networks(path).nodes == ("a", "b")
    path.write_text(text.replace("WEIGHT", "10<sup>3</sup>"))
    with pytest.raises(ValueError, match=r"weight in edge 1 .* is missing"):
        read_networks(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE graphml [<!ENTITY a "a">]>' + GRAPHML.format("&a;"), "DOCTYPE"),
        (GRAPHML.format(EDGE)[:-12], "cannot be read as GraphML"),
        (GRAPHML.format(EDGE * 2), "Edges 1 and 2 .* the same edge"),
        (GRAPHML.format(EDGE.replace('"b"', '"c"')), "undeclared node 'c'"),
        (GRAPHML.format(EDGE + EDGE.replace("/", ' directed="true"/')), "mixes directed"),
        (GRAPHML.format('<node id="c"><graph/></node>'), "nested"),
        (GRAPHML.format("<hyperedge/>"), "hyperedges"),
        (GRAPHML.format(EDGE * 99), "limit is 1,000"),
    ],
)
def test_doubtful_graphml(tmp_path, monkeypatch, text, message):
    monkeypatch.setattr("netkin.io.networks.graphml.MAX_XML_BYTES", 1000)
    (tmp_path / "a.graphml").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_networks(tmp_path / "a.graphml")


def test_r_and_parquet_files(tmp_path):
    rdata.write_rds(tmp_path / "stack.rds", np.moveaxis(STACK, 0, -1))
    rdata.write_rds(tmp_path / "list.rds", dict(zip("abc", STACK, strict=True)))
    for name in ("stack.rds", "list.rds"):
        assert_array_equal(read_networks(tmp_path / name).weights, STACK)
    found = read_networks(tmp_path / "list.rds")
    found.to_frame().to_parquet(tmp_path / "edges.parquet")
    again = read_networks(tmp_path / "edges.parquet", directed=False)
    assert_array_equal(again.weights, STACK)
    assert again.labels == found.labels == list("abc")


def test_row_names_are_matched_to_columns(tmp_path):
    found = read_networks(Path(__file__).parents[1] / "fixtures" / "matrices.rds")
    assert_array_equal(found.weights, [[[0, 1, 2], [1, 0, 3], [2, 3, 0]]] * 3)
    assert (found.nodes, found.labels) == (("a", "b", "c"), ["plain", "rows", "turned"])
    rdata.write_rds(tmp_path / "a.rds", FRAMES[0].set_axis(pd.Index(NAMES, object))[::-1])
    FRAMES[0][::-1].to_parquet(tmp_path / "b.parquet")
    assert_array_equal(read_networks(tmp_path).weights, STACK[[0, 0]])


def test_a_matrix_beside_an_edge_list_or_a_bare_array(tmp_path):
    FRAMES[0].iloc[::-1, ::-1].to_csv(tmp_path / "a.csv")
    edges = nx.to_pandas_edgelist(nx.from_pandas_adjacency(FRAMES[1]))
    edges.to_csv(tmp_path / "b.csv")
    assert_array_equal(read_networks(tmp_path, directed=False).weights, STACK[:2, ::-1, ::-1])
    np.save(tmp_path / "c.npy", STACK[2])
    with pytest.warns(netkin.NetkinWarning, match="no names, so their order counts"):
        found = read_networks([tmp_path / "a.csv", tmp_path / "c.npy"])
    assert_array_equal(found.weights[1], STACK[2])


def test_a_mat_file_that_unpacks_past_the_limit(tmp_path, monkeypatch):
    savemat(tmp_path / "a.mat", {"s": {"A": np.zeros((200, 200))}}, do_compression=True)
    assert read_networks(tmp_path / "a.mat").weights.shape == (1, 200, 200)
    monkeypatch.setattr("netkin.io.networks.arrays.MAX_ARRAY_BYTES", 100_000)
    with pytest.raises(ValueError, match="unpacks to 320,"):
        read_networks(tmp_path / "a.mat")


def test_the_further_targets_of_conn_are_left_out(tmp_path):
    z, names = np.random.default_rng(0).random((3, 5, 4)), np.array(list("abcde"), object)
    savemat(tmp_path / "a.mat", {"Z": z, "names": names[:3], "names2": names})
    found = read_networks(tmp_path / "a.mat")
    assert found.nodes == ("a", "b", "c")
    np.testing.assert_array_equal(found.weights, z[:, :3].transpose(2, 0, 1))
