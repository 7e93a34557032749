"""From what a user passes as a graph to the non-zero entries of its adjacency matrix."""

import sys
from collections.abc import Iterable, Sequence, Sized
from itertools import chain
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
    elif value.ndim >= 2 and value.shape[-1] != value.shape[-2]:
        _check_shape(value.shape, 0, name)
    stack = as_stack(value, name)
    array = stack.array
    if array.size > MAX_ARCS:
        check_size(name, stack.p, int(np.count_nonzero(array)))
    present = array != 0
    places = present.ravel().nonzero()[0]
    values = array.take(places) if array.flags.c_contiguous else array.flat[places]
    return Entries(present.shape, places, values.astype(np.float64, copy=False), stack.nodes)


def check_size(name: str, n_nodes: int, n_arcs: int) -> None:
    """Refuse a graph or a stack past the limits."""
    if n_nodes > MAX_GRAPH_NODES or n_arcs > MAX_ARCS:  # Spares small calls two messages.
        check_limit(name + " has {} nodes", n_nodes, MAX_GRAPH_NODES, "Use fewer nodes.")
        check_limit(name + " has {} non-zero entries", n_arcs, MAX_ARCS, "Work in blocks.")


def is_dense(value: object) -> bool:
    """Whether this is, or holds, only arrays and frames."""
    return type(value) is np.ndarray or not _holds_graphs([value])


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
        hint = ""
        if len(shape) == 3 and shape[0] == shape[1]:
            hint = f" If the subjects are on the last axis, pass numpy.moveaxis({name}, -1, 0)."
        elif len(shape) == 2 and shape[1] in (2, 3):
            hint = " If it is a list of edges, make a scipy.sparse.coo_array of it."
        raise ValueError(f"{name} must be a square matrix, but has the shape {shape}.{hint}")
    if shape[-1] < 2:
        raise ValueError(f"{name} must have at least 2 nodes, but has {shape[-1]}.")
    check_size(name, shape[-1], n_arcs)


def _from_sparse(matrix: Any, name: str) -> Entries:
    _check_shape(matrix.shape, matrix.nnz, name)
    flat = matrix if matrix.ndim == 2 else matrix.reshape((-1, matrix.shape[-1]))
    listed = flat.tocsr(copy=True)
    listed.sum_duplicates()
    rows = np.repeat(np.arange(listed.shape[0]), np.diff(listed.indptr))
    places = rows * listed.shape[1] + listed.indices
    return _in_order(Entries(matrix.shape, places, real_array(listed.data, name)))


def _in_order(entries: Entries) -> Entries:
    places, values = entries.places, entries.values.astype(np.float64, copy=False)
    if not values.all():
        places, values = places[values != 0], values[values != 0]
    if (places[1:] < places[:-1]).any():
        order = np.argsort(places)
        places, values = places[order], values[order]
    return entries._replace(places=places, values=values)


def _from_networkx(graph: Any, name: str) -> Entries:
    position, rows = {node: index for index, node in enumerate(graph)}, dict(graph.adjacency())
    sources = np.fromiter(map(position.get, rows), np.int64).repeat(_lengths(rows.values()))
    targets = np.fromiter(map(position.get, chain.from_iterable(rows.values())), np.int64)
    arcs = [arc for row in rows.values() for arc in row.values()]
    if graph.is_multigraph():
        copies = _lengths(arcs)
        sources, targets = sources.repeat(copies), targets.repeat(copies)
        arcs = [arc for parallel in arcs for arc in parallel.values()]
    weights = real_array([arc.get("weight", 1.0) for arc in arcs], f"{name}'s weights")
    names = tuple(map(str, graph))
    return _from_arcs(len(names), names, (sources, targets, weights), graph.is_directed(), name)


def _lengths(parts: Iterable[Sized]) -> Integers:
    return np.fromiter(map(len, parts), np.int64)


def _from_igraph(graph: Any, name: str) -> Entries:
    names = tuple(map(str, graph.vs["name"])) if graph.is_named() else None
    given = graph.es["weight"] if graph.is_weighted() else np.ones(graph.ecount())
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64, 2 * graph.ecount())
    u, v, weights = ends[::2], ends[1::2], real_array(given, f"{name}'s weights")
    if not graph.is_directed():
        u, v, weights = (np.concatenate(both) for both in ((u, v), (v, u), (weights, weights)))
    return _from_arcs(graph.vcount(), names, (u, v, weights), graph.is_directed(), name)


def _from_arcs(
    n: int, names: Names | None, arcs: tuple[Integers, Integers, Floats], directed: bool, name: str
) -> Entries:
    """An undirected edge is two of the arcs."""
    sources, targets, weights = arcs
    _check_shape((n, n), len(sources), name)
    places, values = sources * n + targets, np.where(sources == targets, 0.0, weights)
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
