"""Networks in GraphML files. No entity is expanded, and nothing is fetched."""

import functools
from collections import Counter
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from netkin._core.arrays import Names
from netkin._core.errors import listing
from netkin._core.limits import MAX_GRAPH_NODES, check_limit
from netkin.io.networks.edge_lists import weight_column
from netkin.io.networks.edge_matrices import sparse_matrix
from netkin.io.networks.records import Edges, Reading, Record
from netkin.io.text.files import read_bytes, reading_as
from netkin.io.text.names import tidy_label
from netkin.io.text.numbers import as_value

MAX_XML_BYTES = 2**28  # A parsed document takes about ten times its size.
_NUMERIC = ("int", "long", "float", "double")


class _WithoutDoctype(ElementTree.TreeBuilder):
    def doctype(self, name: str, pubid: str | None, system: str | None) -> None:
        raise ValueError("it has a DOCTYPE, which could define entities. Remove that line")


def graphml_records(path: Path, reading: Reading) -> list[Record]:
    """One record for each graph in the file."""
    content = read_bytes(path, MAX_XML_BYTES)
    with reading_as(path, "GraphML"):
        parser = ElementTree.XMLParser(target=_WithoutDoctype())
        for start in range(0, len(content), 2**16):  # In pieces, so that a refusal stops it.
            parser.feed(content[start : start + 2**16])
        root = parser.close()
    graphs, tags = _children(root, "graph"), Counter(each.tag for each in root.iter())
    n_parts = sum(n for tag, n in tags.items() if _local(tag) in ("graph", "hyperedge"))
    if not graphs or n_parts > len(graphs):
        raise ValueError(f"{path} holds no plain graph: none, a nested one, or hyperedges.")
    if len(graphs) == 1:
        return [_record(root, graphs[0], str(path), None, reading)]
    return [
        _record(root, graph, f"graph {k} of {path}", graph.get("id"), reading)
        for k, graph in enumerate(graphs, 1)
    ]


@functools.lru_cache
def _local(tag: str) -> str:
    """A tag without its namespace."""
    return tag.rpartition("}")[2]


def _children(element: Any, tag: str) -> list[Any]:
    return [child for child in element if _local(child.tag) == tag]


def _record(root: Any, graph: Any, source: str, subject: str | None, reading: Reading) -> Record:
    nodes, edges = _children(graph, "node"), _children(graph, "edge")
    check_limit(f"{source} has {{}} nodes", len(nodes), MAX_GRAPH_NODES, "Use fewer nodes.")
    ids = [node.get("id", "") for node in nodes]
    if repeated := [each for each, count in Counter(ids).items() if count > 1]:
        raise ValueError(f"{source} has several nodes with the ids {listing(repeated)}.")
    position = {each: index for index, each in enumerate(ids)}
    try:
        ends = [position[edge.get(end)] for edge in edges for end in ("source", "target")]
    except KeyError as error:
        raise ValueError(f"{source} has an edge to the undeclared node {error}.") from None
    default = graph.get("edgedefault") != "undirected"
    stated = {edge.get("directed") for edge in edges}
    kinds = {default if each is None else each in ("true", "1") for each in stated}
    if len(kinds) > 1:
        raise ValueError(f"{source} mixes directed and undirected edges. Save it as one kind.")
    directed = kinds.pop() if kinds else default

    names = _node_names(_attributes(root, nodes, "node"), ids)
    weights = _weights(root, edges, source, reading)
    listed = Edges(
        names, np.array(ends, np.int64).reshape(-1, 2), weights, np.arange(len(edges)) + 1
    )
    matrix = sparse_matrix(listed, np.arange(len(ids)), len(ids), not directed, source, "edge")
    if not directed:
        from scipy.sparse import triu

        matrix = matrix + triu(matrix, 1).T
    return Record(source, matrix, names, subject, directed=directed or None)


def _attributes(
    root: Any, elements: list[Any], kind: str, types: Names | None = None
) -> dict[str, list[str | None]]:
    """Each attribute's text for every element. networkx gives one name a key for each type."""
    keys = [
        key
        for key in _children(root, "key")
        if key.get("for", "all") in (kind, "all") and (not types or key.get("attr.type") in types)
    ]
    names = {key.get("id"): key.get("attr.name") or key.get("id") for key in keys}
    found = {names[key.get("id")]: [key.findtext("{*}default")] * len(elements) for key in keys}
    for index, element in enumerate(elements):
        for data in element:
            if name := names.get(data.get("key")):
                found[name][index] = data.text
    return found


def _node_names(attributes: dict[str, list[str | None]], ids: list[str]) -> Names:
    """Some writers, such as igraph, make up the ids and keep the names in an attribute."""
    for attribute in ("name", "label"):
        names = tuple(tidy_label(each or "") for each in attributes.get(attribute, ()))
        if len(set(names) - {""}) == len(ids):
            return names
    return tuple(ids)


def _weights(root: Any, edges: list[Any], source: str, reading: Reading) -> Any:
    attributes = _attributes(root, edges, "edge")
    name = weight_column(list(attributes), reading.weight, source)
    if name is not None:
        try:
            return np.array(attributes[name], float)
        except ValueError:  # Decimal commas, or text.
            return np.array([as_value(cell or "") for cell in attributes[name]], float)
    # Gephi adds the colour of each edge.
    if numeric := _attributes(root, edges, "edge", _NUMERIC).keys() - {"id", "r", "g", "b"}:
        raise ValueError(
            f"The edges of {source} have the numbers {listing(sorted(numeric))}. "
            "Name the weights with --weight."
        )
    return np.ones(len(edges))
