"""Networks in cells: a matrix, an edge list, or one row of pairs for each subject."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from netkin._core.arrays import Names, order_of
from netkin._core.errors import listing
from netkin.io.networks.edge_lists import edge_records, end_columns
from netkin.io.networks.grid import Grid
from netkin.io.networks.records import SUBJECT_COLUMN, Reading, Record, natural_order
from netkin.io.text.names import bare_name, fold, tidy_label
from netkin.io.text.numbers import as_value, is_number

_JOINTS = (".", "_", "-", "--", "__", "->", "~", ":", "|", "/", " ", " - ", "_to_")
_MOST_MISSING_PAIRS = 0.2  # Beyond this share, the names only happen to look like pairs.
_FEWEST_TO_SUSPECT = 5  # Fewer whole weights can rise by chance.
_REST, _ALL = slice(1, None), slice(None)


def grid_records(grid: Grid, reading: Reading) -> list[Record]:
    """Read the cells in whichever of the layouts they have."""
    height, width = grid.cells.shape
    top = list(grid.cells[0])
    if end_columns(top):
        return edge_records(grid, reading)
    if pairs := _pair_columns(top, grid.source):
        return _pair_records(grid, pairs, reading)
    if matrix := _matrix(grid, reading):
        return [matrix]
    if width in (2, 3):
        return edge_records(grid, reading)
    raise ValueError(
        f"{grid.source} has {height:,} rows and {width:,} columns. It is not a square matrix, "
        "an edge list with the columns source and target, or a table with columns named like A.B "
        "for all pairs of nodes. For raw answers, use netkin compare."
    )


def _matrix(grid: Grid, reading: Reading) -> Record | None:
    height, width = grid.cells.shape
    top, left = list(grid.cells[0]), list(grid.cells[:, 0])
    if width <= 3 and all(cell.isdecimal() for cell in grid.cells[:, :2].flat):
        if height != width:
            return None  # A short list of edges between numbered nodes.
        if len(set(grid.cells.diagonal())) > 1:
            raise ValueError(
                f"{grid.source} could be a matrix or {height} edges. Label the matrix's nodes, or "
                "head the columns source, target and weight."
            )
    if height == width:
        has_header = has_row_names = _has_margins(grid)
    else:
        has_header = height == width + 1 and _are_labels(top)
        has_row_names = width == height + 1 and _are_labels(left)
        across = left if has_header else top
        if not (has_header or has_row_names) or all(as_value(x) is None for x in across[1:]):
            return None
    body = grid.part(_REST if has_header else _ALL, _REST if has_row_names else _ALL)
    if width <= 3 and any(as_value(cell) is None for cell in body.cells.flat):
        return None  # A short list of edges between named nodes.
    values = body.numbers(reading.decimal)
    columns = _distinct(top[has_row_names:], grid.source) if has_header else None
    rows = _distinct(left[has_header:], grid.source) if has_row_names else None
    empty = np.isnan(values) & ~np.eye(len(values), dtype=bool)
    empty[empty] = body.cells[empty] == ""
    if empty.any() and not (rows and columns):
        # Without labels, a triangle with a diagonal looks just like a larger one without.
        raise ValueError(
            f"There is an empty cell in {body.place(*np.argwhere(empty)[0])}. "
            "Write 0 for an absent edge."
        )
    if rows and columns:
        columns, order = _row_order(rows, columns, grid.source)
        values = values[order]
    return Record(grid.source, values, columns or rows)


def _has_margins(grid: Grid) -> bool:
    """Whether a square's first row and column are labels."""
    corner, top, left = grid.cells[0, 0], list(grid.cells[0, 1:]), list(grid.cells[1:, 0])
    if any(as_value(cell) is None for cell in top) and not is_number(corner):
        return True
    rising = _are_labels(top) and _are_labels(left)
    if corner == "" or as_value(corner) is None:
        # An empty corner is no sign of labels if the whole diagonal is empty.
        is_alone = corner or any(grid.cells.diagonal())
        numbered = set(top) == set(left) and all(tidy_label(cell).isdecimal() for cell in top)
        return rising or bool(is_alone and numbered)
    if rising and top == left and len(top) >= _FEWEST_TO_SUSPECT:
        raise ValueError(
            f"The first row and column of {grid.source} rise from {top[0]} to {top[-1]}. If they "
            "number the nodes, empty the corner cell; if they are weights, label the nodes."
        )
    return False


def _are_labels(cells: Sequence[str]) -> bool:
    """Names, or whole numbers that rise."""
    values = [as_value(cell) for cell in cells]
    if sum(value is None for value in values) > len(cells) / 2:
        return True
    whole = [value for value in values if value is not None and value.is_integer()]
    return len(whole) == len(cells) and all(a < b for a, b in itertools.pairwise(whole))


def _distinct(cells: Sequence[str], source: str) -> Names:
    labels = tuple(map(tidy_label, cells))
    repeated = [label for label, count in Counter(labels).items() if count > 1 or not label]
    if repeated:
        raise ValueError(f"{source} has empty or repeated node names: {listing(repeated)}.")
    return labels


def _row_order(rows: Names, columns: Names, source: str) -> tuple[Names, list[int]]:
    """The nodes' names, and the row of each column."""
    if set(rows) != set(columns):
        n = len(rows)
        numberings = [tuple(map(str, range(first, first + n))) for first in (0, 1)]
        if rows in numberings or columns in [*numberings, tuple(f"V{k + 1}" for k in range(n))]:
            return (columns if rows in numberings else rows), list(range(n))
        # R rewrites column names: "Left-1" as "Left.1", and "7a" as "X7a".
        spelling = {_r_name(row): row for row in rows}
        if len(spelling) == n:
            columns = tuple(spelling.get(_r_name(column), column) for column in columns)
    return columns, order_of(rows, columns, "its rows", f"the columns of {source}")


def _r_name(name: str) -> str:
    return re.sub(r"^x(?=\d)", "", bare_name(name))


def _pair_columns(header: Sequence[str], source: str) -> dict[int, tuple[str, str]]:
    """The columns that name two nodes, if they cover all pairs of three nodes or more."""
    if len(header) < 3 or sum(map(is_number, header[:50])) > len(header[:50]) / 2:
        return {}
    for joint in _JOINTS:
        halves = {k: both for k, name in enumerate(header) if (both := _halves(name, joint))}
        counts = Counter(node for both in halves.values() for node in both)
        often = max(counts.values(), default=0) / 2
        nodes = [node for node, count in counts.items() if count > often]
        known = set(nodes)
        found = {k: both for k, both in halves.items() if known.issuperset(both)}
        pairs = {both for both in found.values() if both[0] != both[1]}
        wanted = len(nodes) * (len(nodes) - 1) // 2
        if len(nodes) < 3 or len(pairs) < (1.0 - _MOST_MISSING_PAIRS) * wanted:
            continue
        both_ways = any(both[::-1] in pairs for both in pairs)
        lacking = [
            joint.join(both)
            for both in (itertools.permutations if both_ways else itertools.combinations)(nodes, 2)
            if both not in pairs and (both_ways or both[::-1] not in pairs)
        ]
        if lacking:
            raise ValueError(f"{source} has no column for the pairs {listing(lacking)}.")
        repeated = [joint.join(both) for both, n in Counter(found.values()).items() if n > 1]
        if repeated:
            raise ValueError(f"{source} has several columns named {listing(repeated)}.")
        return found
    return {}


def _halves(name: str, joint: str) -> tuple[str, str] | None:
    """Cut at the middle joint, as both nodes' names may hold it too: L_Ins_R_Ins."""
    parts = [part.strip() for part in name.split(joint)]
    if len(parts) % 2 or not all(parts):
        return None
    return joint.join(parts[: len(parts) // 2]), joint.join(parts[len(parts) // 2 :])


def _pair_records(grid: Grid, pairs: dict[int, tuple[str, str]], reading: Reading) -> list[Record]:
    if len(grid.cells) < 2:
        raise ValueError(f"{grid.source} has a header but no rows.")
    nodes = tuple(sorted({node for both in pairs.values() for node in both}, key=natural_order))
    position = {node: index for index, node in enumerate(nodes)}
    first, second = np.array([[position[node] for node in both] for both in pairs.values()]).T
    values = grid.part(_REST, list(pairs)).numbers(reading.decimal)
    matrices = np.zeros((len(values), len(nodes), len(nodes)))
    matrices[:, second, first] = values
    matrices[:, first, second] = values  # Overwrites the mirror image if both ways are there.

    others = {name: k for k, name in enumerate(grid.cells[0]) if name and k not in pairs}
    ids = [k for name, k in others.items() if fold(name) == fold(reading.id_column or "")]
    ids += [k for name, k in others.items() if SUBJECT_COLUMN.fullmatch(bare_name(name))]
    return [
        Record(
            f"row {number} of {grid.source}",
            matrix,
            nodes,
            tidy_label(row[ids[0]]) if ids else None,
            {name: row[k] for name, k in others.items()},
        )
        for matrix, row, number in zip(matrices, grid.cells[1:], grid.rows[1:], strict=True)
    ]
