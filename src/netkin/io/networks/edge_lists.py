"""Edge lists: from a file's cells to records."""

import re
from collections.abc import Sequence

import numpy as np

from netkin._core.arrays import Names
from netkin._core.errors import listing
from netkin.io.networks.grid import Grid
from netkin.io.networks.records import (
    SUBJECT_COLUMN,
    Edges,
    Reading,
    Record,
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
_EXPONENT_FORM = re.compile(r"\d+[.,]\d+[eE][+-]\d+")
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
    header = list(grid[0])
    ends = end_columns(header)
    if ends:
        grid = _without_headers(grid, ends[0])
    else:
        _refuse_unknown_header(grid)
        header, ends = ["source", "target", "weight"][: len(header)], [0, 1]
    if not len(grid):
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
        if name != weight and ((own := _codes(grid, k)) == own[leads[owner]]).all()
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
            facts={name: grid[rows[0], k] for name, k in facts.items()},
        )
        for each, rows in zip(subjects, members, strict=True)
    ]


def _codes(grid: Grid, column: int) -> Integers:
    """For each row, a number that is the same where this column's cell is."""
    return grid.part(slice(None), [column]).distinct()[1][:, 0]


def _without_headers(grid: Grid, column: int) -> Grid:
    """Files that were joined repeat their header. One column tells which rows to look at."""
    is_edge = _codes(grid, column) > 0
    is_edge[~is_edge] = (grid[~is_edge] != grid[0]).any(axis=1)
    return grid.part(is_edge, slice(None))


def _refuse_unknown_header(grid: Grid) -> None:
    top, rest = grid[0], grid.part(slice(1, None), slice(2))
    is_text = [as_value(cell) is None for cell in top]
    # Without weights, only names that never come again give a header away.
    if is_text[-1] and (len(top) == 3 or set(top).isdisjoint(rest.distinct()[0])):
        raise ValueError(
            f"{grid.source} is no square matrix, and starts with {listing(top)}. If it is an edge "
            "list, head its columns source, target and weight."
        )


def _labels(grid: Grid) -> tuple[Names, Integers]:
    """The distinct labels in order of appearance, and each cell's position among them."""
    cells, codes = grid.distinct()
    labels = [cell if cell.isdecimal() else _label(cell) for cell in cells]
    for gap in ("", "NA"):
        if gap in labels:
            place = grid.place(*np.argwhere(codes == labels.index(gap))[0])
            raise ValueError(f"A name is missing in {place}.")
    position: dict[str, int] = {}
    merged = np.array([position.setdefault(label, len(position)) for label in labels])
    return tuple(position), merged[codes]


def _label(cell: str) -> str:
    """NumPy and MATLAB save node 3 as 3.000e+00."""
    label = tidy_label(cell)
    return f"{as_value(label):.15g}" if _EXPONENT_FORM.fullmatch(label) else label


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
        if bare_name(name) != "id" and any(map(is_number, grid[:100, k]))
    ]
    if numeric:
        raise ValueError(
            f"{grid.source} has numbers under {listing(numeric)}. Name the weights with --weight "
            "or the subjects with --id, or remove the column."
        )
