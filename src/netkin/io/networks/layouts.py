"""Tell which layout a file's cells have, and read a matrix with or without labels."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from netkin._core.arrays import Names, order_of
from netkin._core.errors import listing
from netkin.io.networks.edge_lists import edge_records, end_columns
from netkin.io.networks.grid import Grid
from netkin.io.networks.pair_tables import pair_columns, pair_records
from netkin.io.networks.records import Reading, Record
from netkin.io.text.names import bare_name, tidy_label
from netkin.io.text.numbers import as_value, is_number

_FEWEST_TO_SUSPECT = 5  # Fewer whole weights can rise by chance.
_REST, _ALL = slice(1, None), slice(None)


def grid_records(grid: Grid, reading: Reading) -> list[Record]:
    """Read the cells in whichever of the layouts they have."""
    height, width = grid.shape
    top = list(grid[0])
    if end_columns(top):
        return edge_records(grid, reading)
    if pairs := pair_columns(top, grid.source):
        return pair_records(grid, pairs, reading)
    if matrix := _matrix(grid, reading):
        return [matrix]
    if width in (2, 3):
        return edge_records(grid, reading)
    raise ValueError(
        f"{grid.source} has {height:,} row{'s' * (height > 1)} and {width:,} "
        f"column{'s' * (width > 1)}. It is not a square matrix, "
        "an edge list with the columns source and target, or a table with columns named like A.B "
        "for all pairs of nodes. For raw answers, use netkin compare."
    )


def _matrix(grid: Grid, reading: Reading) -> Record | None:
    height, width = grid.shape
    if abs(height - width) > 1:
        return None
    top, left = list(grid[0]), list(grid[:, 0])
    if width <= 3 and all(cell.isdecimal() for cell in grid[:, :2].flat):
        if height != width:
            return None  # A short list of edges between numbered nodes.
        if len(set(grid.diagonal())) > 1:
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
    if width <= 3 and any(as_value(cell) is None for cell in body[:].flat):
        return None  # A short list of edges between named nodes.
    values = body.numbers(reading.decimal)
    columns = _distinct(top[has_row_names:], grid.source) if has_header else None
    rows = _distinct(left[has_header:], grid.source) if has_row_names else None
    empty = np.isnan(values) & ~np.eye(len(values), dtype=bool)
    empty[empty] = body[empty] == ""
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
    corner, top, left = grid[0, 0], list(grid[0, 1:]), list(grid[1:, 0])
    if not is_number(corner) and any(as_value(cell) is None for cell in top):
        return True
    rising = _are_labels(top) and _are_labels(left)
    if corner == "" or as_value(corner) is None:
        # An empty corner is no sign of labels if the whole diagonal is empty.
        is_alone = corner or any(grid.diagonal())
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
