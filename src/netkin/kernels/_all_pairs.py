"""sF between all pairs of two blocks of networks.

This is a matrix product's loop with `(a - b)**2` in place of `a * b`. Taking differences keeps
near-identical networks accurate, where `|a|**2 + |b|**2 - 2 a.b` loses half its digits.

Networks are packed `(panels, entries, LANES64)`: a panel holds one network per lane.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._buffers import new_vectors
from netkin.kernels._frobenius import diagonal_counts
from netkin.kernels._jit import kernel, step
from netkin.kernels._simd import LANES64, load, splat, sqrt, store
from netkin.kernels._types import Flags, Floats, Vector, Vectors

TILE = 64  # Networks a side.
PANEL_PAIR = 2 * LANES64  # A packed block is padded with zeros to a multiple of this.
_TILE_PANELS = TILE // LANES64
_SEGMENT = 192  # Entries at a time, so that the panels in use stay in the first-level cache.

RECTANGLE, SQUARE, CONDENSED = range(3)


class Block(NamedTuple):
    """Packed networks, and which of the stack they are."""

    packed: Floats
    first: int
    stop: int


@kernel
def pack_networks(networks: NDArray[Any], undirected: bool, packed: Floats) -> None:
    """Pack the strictly lower triangles of undirected networks, or else all entries."""
    p = networks.shape[1]
    diagonal = np.empty(p)
    for index in range(len(networks)):
        panel, lane, entry = index // LANES64, index % LANES64, 0
        for i in range(p):
            diagonal[i] = networks[index, i, i]
            for j in range(i if undirected else p):
                packed[panel, entry, lane] = networks[index, i, j]
                entry += 1
        if not undirected and not diagonal_counts(diagonal):
            for i in range(p):
                packed[panel, i * (p + 1), lane] = 0.0


@kernel
def fill_similarities(
    rows: Block,
    first_tile: int,
    stop_tile: int,
    columns: Block,
    factor: float,
    layout: int,
    width: int,
    out: Floats,
    stop: Flags,
) -> None:
    """Write sF of some tiles of `rows` against all `columns` into the flat result `out`.

    dF is the root of `factor` times the summed squares. `width` is the size of the columns'
    whole stack. `SQUARE` and `CONDENSED` compute each pair once.
    """
    tile = new_vectors(TILE * _TILE_PANELS, np.float64)
    values = tile.reshape((TILE, TILE))
    for row in range(rows.first + first_tile * TILE, rows.first + stop_tile * TILE, TILE):
        n_rows = min(TILE, rows.stop - row)
        for column in range(columns.first, columns.stop, TILE):
            n_columns = min(TILE, columns.stop - column)
            if layout != RECTANGLE and column + n_columns <= row:
                continue
            if stop[0]:
                return
            row_panels = rows.packed[(row - rows.first) // LANES64 :]
            column_panels = columns.packed[(column - columns.first) // LANES64 :]
            _sum_squares(row_panels, n_rows, column_panels, n_columns, tile)
            for k in range(n_rows * _TILE_PANELS):
                store(tile, k, 1.0 / (1.0 + sqrt(load(tile, k) * factor)))
            _write_tile(values, row, n_rows, column, n_columns, layout, width, out)


@step
def _sum_squares(rows: Floats, n_rows: int, columns: Floats, n_columns: int, tile: Vectors) -> None:
    """Four rows against two panels at a time: eight sums, enough to keep the processor busy."""
    n_entries = rows.shape[1]
    for k in range(len(tile)):
        store(tile, k, splat(tile, 0.0))
    for first in range(0, n_entries, _SEGMENT):
        last = min(first + _SEGMENT, n_entries)
        for panel in range(0, -(-n_columns // LANES64), 2):
            left, right = columns[panel, first:last], columns[panel + 1, first:last]
            for row in range(0, n_rows, 4):
                four, lane = rows[row // LANES64, first:last], row % LANES64
                sum0 = sum1 = sum2 = sum3 = (splat(tile, 0.0), splat(tile, 0.0))
                for entry in range(len(four)):
                    pair = (load(left, entry), load(right, entry))
                    sum0 = _add_squares(sum0, pair, four[entry, lane])
                    sum1 = _add_squares(sum1, pair, four[entry, lane + 1])
                    sum2 = _add_squares(sum2, pair, four[entry, lane + 2])
                    sum3 = _add_squares(sum3, pair, four[entry, lane + 3])
                at = row * _TILE_PANELS + panel
                _add_to(tile, at, sum0)
                _add_to(tile, at + _TILE_PANELS, sum1)
                _add_to(tile, at + 2 * _TILE_PANELS, sum2)
                _add_to(tile, at + 3 * _TILE_PANELS, sum3)


@step
def _add_squares(
    sums: tuple[Vector, Vector], pair: tuple[Vector, Vector], value: float
) -> tuple[Vector, Vector]:
    left, right = pair[0] - value, pair[1] - value
    return sums[0] + left * left, sums[1] + right * right


@step
def _add_to(tile: Vectors, at: int, sums: tuple[Vector, Vector]) -> None:
    store(tile, at, load(tile, at) + sums[0])
    store(tile, at + 1, load(tile, at + 1) + sums[1])


@step
def _write_tile(
    values: Floats,
    row: int,
    n_rows: int,
    column: int,
    n_columns: int,
    layout: int,
    width: int,
    out: Floats,
) -> None:
    for r in range(n_rows):
        i, skipped = row + r, 0
        start = i * width + column
        if layout == CONDENSED:
            start -= (i + 1) * (i + 2) // 2
            skipped = max(i + 1 - column, 0)
        source, target = values[r, skipped:n_columns], out[start + skipped :]
        for c in range(len(source)):
            target[c] = source[c]
    if layout == SQUARE and column != row:
        for c in range(n_columns):
            target = out[(column + c) * width + row :]
            for r in range(n_rows):
                target[r] = values[r, c]
