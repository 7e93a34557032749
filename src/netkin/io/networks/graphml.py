"""Networks in GraphML files."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.errors import listing
from netkin._core.limits import MAX_GRAPH_NODES, check_limit
from netkin.io.networks.edge_lists import weight_column
from netkin.io.networks.edge_matrices import sparse_matrix
from netkin.io.networks.graphml_elements import DATA, Document, Element, GraphElement
from netkin.io.networks.records import Edges, Reading, Record
from netkin.io.text.files import read_bytes, reading_as
from netkin.io.text.names import tidy_label
from netkin.io.text.numbers import as_value

MAX_XML_BYTES = 2**28  # A parsed document takes about ten times its size.
_NUMERIC = ("int", "long", "float", "double")


def graphml_records(path: Path, reading: Reading) -> list[Record]:
    """One record for each graph in the file."""
    content = read_bytes(path, MAX_XML_BYTES)
    with reading_as(path, "GraphML"):
        document = Document(content)
    keys, graphs = document.keys, document.graphs
    if not (graphs and document.is_plain):
        raise ValueError(f"{path} holds no plain graph: none, a nested one, or hyperedges.")
    if len(graphs) == 1:
        return [_record(keys, graphs[0], str(path), None, reading)]
    return [
        _record(keys, graph, f"graph {k} of {path}", graph.own.get("id"), reading)
        for k, graph in enumerate(graphs, 1)
    ]


def _record(
    keys: list[Element], graph: GraphElement, source: str, subject: str | None, reading: Reading
) -> Record:
    nodes, edges = graph.nodes, graph.edges
    check_limit(f"{source} has {{}} nodes", len(nodes), MAX_GRAPH_NODES, "Use fewer nodes.")
    ids = [node.get("id", "") for node in nodes]
    if repeated := [each for each, count in Counter(ids).items() if count > 1]:
        raise ValueError(f"{source} has several nodes with the ids {listing(repeated)}.")
    position: dict[str | None, int] = {each: index for index, each in enumerate(ids)}
    try:
        ends = [position[edge.get(end)] for edge in edges for end in ("source", "target")]
    except KeyError as error:
        raise ValueError(f"{source} has an edge to the undeclared node {error}.") from None
    default = graph.own.get("edgedefault") != "undirected"
    stated = {edge.get("directed") for edge in edges}
    kinds = {default if each is None else each in ("true", "1") for each in stated}
    if len(kinds) > 1:
        raise ValueError(f"{source} mixes directed and undirected edges. Save it as one kind.")
    directed = kinds.pop() if kinds else default

    names = _node_names(_attributes(keys, nodes, "node"), ids)
    weights = _weights(keys, edges, source, reading)
    listed = Edges(
        names, np.array(ends, np.int64).reshape(-1, 2), weights, np.arange(len(edges)) + 1
    )
    matrix = sparse_matrix(listed, np.arange(len(ids)), len(ids), not directed, source, "edge")
    if not directed:
        from scipy.sparse import triu

        matrix = matrix + triu(matrix, 1).T
    return Record(source, matrix, names, subject, directed=directed or None)


def _attributes(
    keys: list[Element], elements: list[Element], kind: str, types: Names | None = None
) -> dict[str, list[str]]:
    """Each attribute's text for every element. networkx gives one name a key for each type."""
    found: dict[str, list[str]] = {}
    for key in keys:
        if key.get("for", "all") in (kind, "all") and (not types or key.get("attr.type") in types):
            name, entry = key.get("attr.name") or key.get("id", ""), DATA + key.get("id", "")
            earlier = found.get(name) or [""] * len(elements)
            default = key.get(DATA, "")
            found[name] = [
                each.get(entry, text or default)
                for each, text in zip(elements, earlier, strict=True)
            ]
    return found


def _node_names(attributes: dict[str, list[str]], ids: list[str]) -> Names:
    """Some writers, such as igraph, make up the ids and keep the names in an attribute."""
    for attribute in ("name", "label"):
        names = tuple(tidy_label(each) for each in attributes.get(attribute, ()))
        if len(set(names) - {""}) == len(ids):
            return names
    return tuple(ids)


def _weights(keys: list[Element], edges: list[Element], source: str, reading: Reading) -> Any:
    attributes = _attributes(keys, edges, "edge")
    name = weight_column(list(attributes), reading.weight, source)
    if name is not None:
        try:
            return np.array(attributes[name], float)
        except ValueError:  # Decimal commas, or text.
            return np.array([as_value(cell) for cell in attributes[name]], float)
    # Gephi adds the colour of each edge.
    if numeric := _attributes(keys, edges, "edge", _NUMERIC).keys() - {"id", "r", "g", "b"}:
        raise ValueError(
            f"The edges of {source} have the numbers {listing(sorted(numeric))}. "
            "Name the weights with --weight."
        )
    return np.ones(len(edges))
