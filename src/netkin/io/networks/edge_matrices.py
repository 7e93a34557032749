"""From edge lists to sparse matrices: which nodes there are, and which way edges run."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.errors import listing, warn
from netkin._core.limits import MAX_GRAPH_NODES, check_limit
from netkin.io.networks.records import (
    Edges,
    Reading,
    Record,
    natural_order,
    tokens,
)
from netkin.io.text.numbers import is_number
from netkin.kernels._types import Integers


def as_matrices(records: Sequence[Record], reading: Reading, named: Record | None) -> list[Record]:
    """Turn edge lists into sparse matrices, over a `named` matrix's nodes or all that they have."""
    lists = {id(each.values.labels): each.values.labels for each in records}
    labels = {label for each in lists.values() for label in each}
    doubt = ""
    if reading.directed is None and not any(_has_both_ways(each.values) for each in records):
        doubt = (
            f"No pair of nodes is listed both ways in {records[0].source}. Give --undirected if "
            "each edge is listed once, or --directed if it runs from source to target only."
        )
    nodes = (named and named.nodes) or _all_nodes(labels, reading, records[0], doubt)
    if named and (strangers := labels.difference(nodes)):
        raise ValueError(
            f"The edge lists have nodes that {named.source} lacks: {listing(sorted(strangers))}."
        )
    position = {node: index for index, node in enumerate(nodes)}
    places = {key: np.array([position[label] for label in each]) for key, each in lists.items()}
    once = reading.directed is False
    matrices = [
        sparse_matrix(x.values, places[id(x.values.labels)], len(nodes), once, x.source)
        for x in records
    ]
    if doubt:
        raise ValueError(doubt)
    return [
        replace(record, values=matrix, nodes=nodes)
        for record, matrix in zip(records, matrices, strict=True)
    ]


def _has_both_ways(edges: Edges) -> bool:
    ends = edges.ends[(edges.ends[:, 0] != edges.ends[:, 1]) & (edges.weights != 0)]
    return bool(len(_repeats(_lower_first(ends), len(edges.labels))[0]))


def _all_nodes(labels: set[str], reading: Reading, record: Record, doubt: str) -> Names:
    """A node without edges is in no list, but it counts for the density.

    A `doubt` about direction is told with one about the nodes, so that one more run settles both.
    """
    are_numbered = all(label.isdecimal() and label == str(int(label)) for label in labels)
    seen, wanted = sorted(labels, key=int if are_numbered else natural_order), reading.n_nodes
    check_limit("There are {} nodes", wanted or len(seen), MAX_GRAPH_NODES, "Use fewer nodes.")
    if not all(map(str.isdecimal, seen)) and all(map(is_number, seen)):
        raise ValueError(
            f"{record.source} is no square matrix, nor an edge list: its first two columns hold "
            f"numbers such as {next(label for label in seen if not label.isdecimal())}."
        )
    if wanted == len(seen):
        return tuple(seen)
    if not are_numbered:
        _refuse_twins(seen)
        if (wanted or len(seen)) < len(seen):
            raise ValueError(f"--nodes is {wanted:,}, but the edges name {len(seen):,} nodes.")
        return (*seen, *(f"(isolated {k + 1})" for k in range((wanted or 0) - len(seen))))
    first = min(int(seen[0]), 1)
    span = int(seen[-1]) - first + 1
    if wanted is None and span > len(seen):
        absent = next(k for k, label in enumerate(seen, first) if label != str(k))
        raise ValueError(
            f"Nodes are numbered up to {seen[-1]}, but {absent} has no edge in {record.source}. "
            f"Give --nodes {span} to count such nodes, or --nodes {len(seen)} to leave them out."
            + f" {doubt}".rstrip()
        )
    if (wanted or span) < span:
        raise ValueError(f"--nodes is {wanted:,}, but the edges number them {first} to {seen[-1]}.")
    return tuple(map(str, range(first, first + (wanted or span))))


def _refuse_twins(labels: Sequence[str]) -> None:
    """A slip in a name would add a node."""
    spellings: dict[tuple[str, ...], str] = {}
    for label in labels:
        twin = spellings.setdefault(tokens(label), label)
        if twin != label:
            raise ValueError(
                f"The nodes {twin!r} and {label!r} differ only in case or punctuation. Spell them "
                f"one way, or give --nodes {len(labels)} if they are two."
            )


def sparse_matrix(
    edges: Edges, places: Integers, n: int, undirected: bool, source: str, unit: str = "row"
) -> Any:
    """The edges, with their labels at `places`. Undirected ones fill the upper triangle."""
    from scipy.sparse import coo_array

    ends = places[edges.ends]
    # Self-loops without a finite weight are the diagonal of a correlation matrix in long form.
    kept = (ends[:, 0] != ends[:, 1]) | np.isfinite(edges.weights)
    ends, weights, rows = ends[kept], edges.weights[kept], edges.rows[kept]
    units = f"{unit.capitalize()}s"
    if not np.isfinite(weights).all():
        raise ValueError(
            f"The weight in {unit} {rows[np.isfinite(weights).argmin()]} of {source} is "
            "missing or infinite. Write 0 for an absent edge."
        )
    earlier, later = _repeats(ends, n)
    if len(later):
        raise ValueError(
            f"{units} {rows[earlier[0]]} and {rows[later[0]]} of {source} list the same edge. "
            "Merge them or, if they are of different subjects, name that column with --id."
        )
    if undirected:
        ends = _lower_first(ends)
        earlier, later = _repeats(ends, n)
        differ = ~np.isclose(weights[earlier], weights[later], rtol=1e-6, atol=0.0)
        if differ.any():
            raise ValueError(
                f"{units} {rows[earlier[differ][0]]} and {rows[later[differ][0]]} of {source} "
                "give one pair two weights, so it is not undirected. Give --directed."
            )
        if 0 < 2 * len(later) < np.count_nonzero(ends[:, 0] != ends[:, 1]):
            warn(f"{source} looks directed, but each pair with an arc either way became one edge.")
        ends, weights = np.delete(ends, later, axis=0), np.delete(weights, later)
    return coo_array((weights, tuple(ends.T)), shape=(n, n))


def _lower_first(ends: Integers) -> Integers:
    return np.stack([np.minimum(*ends.T), np.maximum(*ends.T)], axis=1)


def _repeats(ends: Integers, n: int) -> tuple[Integers, Integers]:
    """The earlier and the later position of each edge that is there again."""
    keys = ends[:, 0] * n + ends[:, 1]
    order = np.argsort(keys, kind="stable")
    again = np.flatnonzero(np.diff(keys[order]) == 0)
    return order[again], order[again + 1]
