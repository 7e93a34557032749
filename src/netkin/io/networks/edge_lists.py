"""Edge lists: from a file's cells to records, and from records to sparse matrices."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.errors import import_extra, listing, warn
from netkin._core.limits import MAX_GRAPH_NODES, check_limit
from netkin.io.networks.grid import Grid
from netkin.io.networks.records import (
    SUBJECT_COLUMN,
    Edges,
    Reading,
    Record,
    natural_order,
    tokens,
)
from netkin.io.text.names import bare_name, find, fold, tidy_label
from netkin.io.text.numbers import as_value, is_number
from netkin.kernels._types import Integers

_ENDS = (("source", "target"), ("from", "to"), ("src", "dst"), ("row", "col"), ("row", "column"))
# These could also be nodes, so they count only beside a weight.
_SHORT_ENDS = tuple(
    (stem + first, stem + second)
    for stem in ("", "node", "roi", "region", "vertex", "var")
    for first, second in ("ab", "ij", "uv", "12")
    if stem or first.isalpha()
)
_WEIGHT = re.compile(r"weights?|w|value|strength|count|freq")


def end_columns(header: Sequence[str]) -> list[int] | None:
    """Where an edge list's header has its sources and targets; None for any other row."""
    places = [k for k, cell in enumerate(header) if not cell.lstrip(" -")[:1].isdigit()]
    names = [bare_name(header[k]) for k in places if len(header) < 1000]
    has_weight = any(map(_WEIGHT.fullmatch, names))
    for ends in _ENDS + (_SHORT_ENDS if has_weight else ()):
        if all(names.count(end) == 1 for end in ends):
            return [places[names.index(end)] for end in ends]
    return None


def edge_records(grid: Grid, reading: Reading) -> list[Record]:
    """One record, or one for each value of a subject column."""
    header = list(grid.cells[0])
    ends = end_columns(header)
    if ends:
        # Files that were joined repeat their header.
        grid = grid.part((grid.cells != grid.cells[0]).any(axis=1), slice(None))
    else:
        _refuse_unknown_header(grid)
        header, ends = ["source", "target", "weight"][: len(header)], [0, 1]
    if not len(grid.cells):
        raise ValueError(f"{grid.source} has a header but no edges.")
    others = {name: k for k, name in enumerate(header) if name and k not in ends}
    labels, codes = _labels(grid.part(slice(None), ends))

    subject = _subject_column(others, reading.id_column)
    subjects: Sequence[str | None] = [None]
    owner = np.zeros(len(codes), np.int64)
    if subject:
        subjects, owners = _labels(grid.part(slice(None), [others[subject]]))
        owner = owners[:, 0]
    members = np.split(np.argsort(owner, kind="stable"), np.cumsum(np.bincount(owner))[:-1])
    leads = np.array([rows[0] for rows in members])
    weight = weight_column(list(others), reading.weight, grid.source)
    facts = {
        name: k
        for name, k in others.items()
        if name != weight and (grid.cells[:, k] == grid.cells[leads[owner], k]).all()
    }
    if weight:
        weights = grid.part(slice(None), [others[weight]]).numbers(reading.decimal)[:, 0]
    else:
        _refuse_unnamed_weights(grid, {name: k for name, k in others.items() if name not in facts})
        weights = np.ones(len(codes))
    return [
        Record(
            grid.source if each is None else f"subject {each!r} in {grid.source}",
            Edges(labels, codes[rows], weights[rows], grid.rows[rows]),
            subject=each,
            facts={name: grid.cells[rows[0], k] for name, k in facts.items()},
        )
        for each, rows in zip(subjects, members, strict=True)
    ]


def _refuse_unknown_header(grid: Grid) -> None:
    top, rest = grid.cells[0], grid.cells[1:, :2]
    is_text = [as_value(cell) is None for cell in top]
    # Without weights, only names that never come again give a header away.
    if is_text[-1] and (len(top) == 3 or not any((rest == cell).any() for cell in top)):
        raise ValueError(
            f"{grid.source} is no square matrix, and starts with {listing(top)}. If it is an edge "
            "list, head its columns source, target and weight."
        )


def _labels(grid: Grid) -> tuple[Names, Integers]:
    """The distinct labels in order of appearance, and each cell's position among them."""
    pandas = import_extra("pandas", "Reading files")
    codes, cells = pandas.factorize(grid.cells.ravel())
    labels = [tidy_label(cell) for cell in cells]
    if "" in labels or "NA" in labels:
        at = np.argmax(codes == labels.index("" if "" in labels else "NA"))
        raise ValueError(f"A name is missing in {grid.place(*divmod(at, grid.cells.shape[1]))}.")
    # NumPy and MATLAB save node 3 as 3.000e+00.
    for k, label in enumerate(labels):
        if re.fullmatch(r"\d+[.,]\d+[eE][+-]\d+|\d+[.,]0+", label):
            labels[k] = f"{as_value(label):.15g}"
    merged, distinct = pandas.factorize(np.array(labels, object))
    return tuple(distinct), merged[codes].reshape(grid.cells.shape)


def _subject_column(others: dict[str, int], typed: str | None) -> str | None:
    named = [name for name in others if fold(name) == fold(typed or "")]
    # Gephi numbers its edges under "Id"; netkin's own tables have "network" or "graph".
    usual = [
        name
        for name, bare in zip(others, map(bare_name, others), strict=True)
        if bare in ("network", "graph") or (bare != "id" and SUBJECT_COLUMN.fullmatch(bare))
    ]
    return next(iter(named + usual), None)


def weight_column(names: Sequence[str], typed: str | None, source: str) -> str | None:
    """The column that was typed, or else the one that is named like weights."""
    if typed is not None:
        return find(names, typed, source)
    found = [name for name in names if _WEIGHT.fullmatch(bare_name(name))]
    if len(found) > 1:
        raise ValueError(f"{source} has the weights {listing(found)}. Choose with --weight.")
    return next(iter(found), None)


def _refuse_unnamed_weights(grid: Grid, varying: dict[str, int]) -> None:
    numeric = [
        name
        for name, k in varying.items()
        if bare_name(name) != "id" and any(map(is_number, grid.cells[:100, k]))
    ]
    if numeric:
        raise ValueError(
            f"{grid.source} has numbers under {listing(numeric)}. Name the weights with --weight "
            "or the subjects with --id, or remove the column."
        )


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
    return bool(len(_repeats(np.sort(ends, axis=1), len(edges.labels))[0]))


def _all_nodes(labels: set[str], reading: Reading, record: Record, doubt: str) -> Names:
    """A node without edges is in no list, but it counts for the density.

    A `doubt` about direction is told with one about the nodes, so that one more run settles both.
    """
    seen, wanted = sorted(labels, key=natural_order), reading.n_nodes
    check_limit("There are {} nodes", wanted or len(seen), MAX_GRAPH_NODES, "Use fewer nodes.")
    if all(map(is_number, seen)) and not all(label.isdecimal() for label in seen):
        raise ValueError(
            f"{record.source} is no square matrix, nor an edge list: its first two columns hold "
            f"numbers such as {next(label for label in seen if not label.isdecimal())}."
        )
    if wanted == len(seen):
        return tuple(seen)
    _refuse_twins(seen)
    if not all(label.isdecimal() and label == str(int(label)) for label in seen):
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
        ends.sort(axis=1)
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


def _repeats(ends: Integers, n: int) -> tuple[Integers, Integers]:
    """The earlier and the later position of each edge that is there again."""
    keys = ends[:, 0] * n + ends[:, 1]
    order = np.argsort(keys, kind="stable")
    again = np.flatnonzero(np.diff(keys[order]) == 0)
    return order[again], order[again + 1]
