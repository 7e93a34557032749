"""From what a user passes as a graph to the non-zero entries of its adjacency matrix."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from netkin._core.arrays import Names, order_of, real_array
from netkin._core.limits import MAX_ARCS, MAX_GRAPH_NODES, check_limit
from netkin._core.stacks import as_stack
from netkin.kernels._types import Floats, Integers


class Entries(NamedTuple):
    """The non-zero entries of a `(..., n, n)` array."""

    shape: tuple[int, ...]
    places: Integers  # Flat indices, ascending.
    values: Floats
    nodes: Names | None = None
    directed: bool | None = None  # If the source knows.


def as_entries(value: Any, name: str) -> Entries:
    """Read an array, a frame, a sparse matrix, a library's graph, or a list of those."""
    if type(value) is not np.ndarray:
        if hasattr(type(value), "entries"):
            return Entries(*value.entries())
        if hasattr(type(value), "tocoo"):
            return _from_sparse(value, name)
        if _is_from(value, "networkx"):
            return _from_networkx(value, name)
        if _is_from(value, "igraph"):
            return _from_igraph(value, name)
        if _holds_graphs(value):
            return _stacked(
                [as_entries(part, f"{name}[{k}]") for k, part in enumerate(value)], name
            )
    stack = as_stack(value, name)
    if stack.array.size > MAX_ARCS:
        check_size(name, stack.p, int(np.count_nonzero(stack.array)))
    present = stack.array != 0
    places = present.ravel().nonzero()[0]
    values = stack.array.take(places) if stack.array.flags.c_contiguous else stack.array[present]
    return Entries(present.shape, places, values.astype(np.float64, copy=False), stack.nodes)


def check_size(name: str, n_nodes: int, n_arcs: int) -> None:
    """Refuse a graph or a stack past the limits."""
    check_limit(name + " has {} nodes", n_nodes, MAX_GRAPH_NODES, "Use fewer nodes.")
    check_limit(name + " has {} non-zero entries", n_arcs, MAX_ARCS, "Work in blocks.")


def is_dense(value: object) -> bool:
    """Whether this is, or holds, only arrays and frames."""
    return not _holds_graphs([value])


def _is_from(value: object, library: str) -> bool:
    # If the library is not imported, the value cannot be one of its graphs.
    return library in sys.modules and isinstance(value, sys.modules[library].Graph)


def _holds_graphs(value: object) -> bool:
    if not isinstance(value, Sequence) or not value or np.isscalar(value[0]):
        return False
    return any(
        any(hasattr(type(part), method) for method in ("entries", "tocoo", "is_directed"))
        or _holds_graphs(part)
        for part in value
    )


def _check_shape(shape: tuple[int, ...], n_arcs: int, name: str) -> None:
    if len(shape) < 2 or shape[-1] != shape[-2]:
        raise ValueError(f"{name} must be a square matrix, but has the shape {shape}.")
    if shape[-1] < 2:
        raise ValueError(f"{name} must have at least 2 nodes, but has {shape[-1]}.")
    check_size(name, shape[-1], n_arcs)


def _from_sparse(matrix: Any, name: str) -> Entries:
    _check_shape(matrix.shape, matrix.nnz, name)
    listed = matrix.tocoo(copy=True)
    listed.sum_duplicates()
    places = np.ravel_multi_index(listed.coords, listed.shape)
    return _in_order(Entries(listed.shape, places, real_array(listed.data, name)))


def _in_order(entries: Entries) -> Entries:
    order = np.argsort(entries.places, kind="stable")
    order = order[entries.values[order] != 0]
    return entries._replace(
        places=entries.places[order], values=entries.values[order].astype(np.float64, copy=False)
    )


def _from_networkx(graph: Any, name: str) -> Entries:
    position = {node: index for index, node in enumerate(graph)}
    edges = list(graph.edges(data="weight", default=1.0))
    pairs = [(position[u], position[v]) for u, v, _ in edges]
    weights, names = [edge[2] for edge in edges], tuple(map(str, graph))
    return _from_pairs(len(names), names, pairs, weights, graph.is_directed(), name)


def _from_igraph(graph: Any, name: str) -> Entries:
    names = tuple(map(str, graph.vs["name"])) if graph.is_named() else None
    weights = graph.es["weight"] if graph.is_weighted() else np.ones(graph.ecount())
    pairs = graph.get_edgelist()
    return _from_pairs(graph.vcount(), names, pairs, weights, graph.is_directed(), name)


def _from_pairs(
    n: int, names: Names | None, pairs: Any, weights: Any, directed: bool, name: str
) -> Entries:
    _check_shape((n, n), len(pairs), name)
    ends = np.array(pairs, np.int64).reshape(-1, 2)
    between = ends[:, 0] != ends[:, 1]
    (u, v), values = ends[between].T, real_array(weights, f"{name}'s weights")[between]
    places = u * n + v
    if not directed:
        places, values = np.concatenate([places, v * n + u]), np.tile(values, 2)
    if names and len(set(names)) < n:
        raise ValueError(f"{name} has several nodes of the same name. Rename them.")
    entries = _in_order(Entries((n, n), places, values, names, directed))
    repeated = entries.places[1:][np.diff(entries.places) == 0]
    if len(repeated):
        first, second = (names[end] if names else end for end in divmod(int(repeated[0]), n))
        raise ValueError(
            f"{name} has parallel edges between {first!r} and {second!r}. Merge them first."
        )
    return entries


def _stacked(parts: list[Entries], name: str) -> Entries:
    """One stack, with all nodes in the order of the first part that names them."""
    nodes = next((part.nodes for part in parts if part.nodes), None)
    shape, n = parts[0].shape, parts[0].shape[-1]
    for k, part in enumerate(parts):
        if part.shape != shape:
            raise ValueError(
                f"{name}[0] has the shape {shape} and {name}[{k}] has {part.shape}; "
                "the graphs of a stack need the same nodes."
            )
        if nodes and part.nodes and part.nodes != nodes:
            new = np.argsort(order_of(part.nodes, nodes, f"{name}[{k}]", "the graphs before it"))
            rest, column = np.divmod(part.places, n)
            places = (rest - rest % n + new[rest % n]) * n + new[column]
            parts[k] = _in_order(part._replace(places=places))
    kinds = {part.directed for part in parts}
    if kinds >= {True, False}:
        raise ValueError(f"{name} mixes directed and undirected graphs. Make them one kind.")
    check_size(name, n, sum(len(part.places) for part in parts))
    size = int(np.prod(shape))
    places = np.concatenate([part.places + k * size for k, part in enumerate(parts)])
    values = np.concatenate([part.values for part in parts])
    directed = kinds.pop() if len(kinds) == 1 else None
    return Entries((len(parts), *shape), places, values, nodes, directed)
