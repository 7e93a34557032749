"""sF between all pairs of two blocks of networks.

Squared distances come from `|a|**2 + |b|**2 - 2 a.b`, fused with the rest of sF in tiles that
stay in the cache. That form cancels for near-identical networks, so those pairs are summed
again as `(a - b)**2`.

The dot product takes three entries with two multiplications, by Winograd's identity

    a0 b0 + a1 b1 = (a0 + b1) (a1 + b0) - a0 a1 - b0 b1

whose last two terms belong to one network each and are summed when it is packed. On
processors with separate adders, this keeps those as busy as the multipliers.

Networks are packed `(panels, entries, LANES64)`: a panel holds one network per lane.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._buffers import new_vectors, vectors_in
from netkin.kernels._frobenius import diagonal_counts
from netkin.kernels._jit import kernel, step
from netkin.kernels._simd import LANES64, any_lane, broadcast, load, splat, sqrt, store, where
from netkin.kernels._types import Flags, Floats, Vector, Vectors

TILE = 64  # Networks a side.
PANEL_PAIR = 2 * LANES64  # A packed block is padded with empty networks to a multiple of this.
_TILE_PANELS = TILE // LANES64
_SEGMENT = 192  # Entries at a time, so that the panels in use stay in the first-level cache.
# A squared distance below this share of the squared norms has lost over two digits.
_CANCELLED = 1 / 256

RECTANGLE, SQUARE, CONDENSED = range(3)

_Two: TypeAlias = tuple[Vector, Vector]
_FourRows: TypeAlias = tuple[_Two, _Two, _Two, _Two]


class Block(NamedTuple):
    """Packed networks, and which of the stack they are."""

    packed: Floats
    norms: Floats  # |a|**2
    offsets: Floats  # |a|**2, and the network's own terms of Winograd's identity
    first: int
    stop: int


@step
def packed_entries(p: int, undirected: bool) -> int:
    """Numbers in a packed network: a strictly lower triangle or all entries, padded to threes."""
    return -(-(p * (p - 1) // 2 if undirected else p * p) // 3) * 3


@kernel
def pack_networks(networks: NDArray[Any], first: int, undirected: bool, space: Floats) -> Block:
    """Pack networks into `space`, which has room for `2 * PANEL_PAIR` more of them."""
    m, p, _ = networks.shape
    n_panels, n_entries = -(-m // PANEL_PAIR) * 2, packed_entries(p, undirected)
    packed = vectors_in(space, n_panels * n_entries).reshape((n_panels, n_entries, LANES64))
    norms, offsets = np.empty(n_panels * LANES64), np.empty(n_panels * LANES64)
    diagonal, zero = np.empty(p), splat(packed, 0.0)
    for number in range(n_panels):
        panel = packed[number]
        for entry in range(n_entries):
            store(panel, entry, zero)
        for lane in range(min(LANES64, m - number * LANES64)):
            network, entry = networks[number * LANES64 + lane], 0
            for i in range(p):
                diagonal[i], row = network[i, i], panel[entry:]
                for j in range(i if undirected else p):
                    row[j, lane] = network[i, j]
                entry += i if undirected else p
            if not undirected and not diagonal_counts(diagonal):
                for i in range(p):
                    panel[i * (p + 1), lane] = 0.0
        norm, own = _own_terms(panel)
        store(norms, number, norm)
        store(offsets, number, norm + 2.0 * own)
    return Block(packed, norms, offsets, first, first + m)


@step
def _own_terms(panel: Floats) -> _Two:
    norm = own = splat(panel, 0.0)
    for first in range(0, len(panel), _SEGMENT):  # In segments, as long sums lose digits.
        part_norm = part_own = splat(panel, 0.0)
        for entry in range(first, min(first + _SEGMENT, len(panel)), 3):
            a0, a1, a2 = load(panel, entry), load(panel, entry + 1), load(panel, entry + 2)
            part_norm = part_norm + (a0 * a0 + a1 * a1 + a2 * a2)
            part_own = part_own + a0 * a1
        norm, own = norm + part_norm, own + part_own
    return norm, own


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
            row_at, panel_at = row - rows.first, (column - columns.first) // LANES64
            n_panels = -(-n_columns // LANES64)
            row_panels = rows.packed[row_at // LANES64 :]
            _sum_products(row_panels, n_rows, columns.packed[panel_at:], n_panels, tile)
            meets_itself = layout != RECTANGLE and column == row
            for r in range(n_rows):
                if meets_itself:
                    values[r, r] = -np.inf  # Or its panel would be summed again, as cancelled.
                for panel in range(n_panels):
                    at = r * _TILE_PANELS + panel
                    squared = _squared(rows, row_at + r, columns, panel_at + panel, load(tile, at))
                    store(tile, at, 1.0 / (1.0 + sqrt(squared * factor)))
                if meets_itself:
                    values[r, r] = 1.0
            _write_tile(values, row, n_rows, column, n_columns, layout, width, out)


@step
def _squared(rows: Block, row: int, columns: Block, panel: int, products: Vector) -> Vector:
    """Squared distances from one network to a panel of them."""
    squared = (load(columns.offsets, panel) + rows.offsets[row]) - 2.0 * products
    cancelled = squared < _CANCELLED * (load(columns.norms, panel) + rows.norms[row])
    if not any_lane(cancelled):
        return squared
    ours, theirs = rows.packed[row // LANES64, :, row % LANES64], columns.packed[panel]
    total = splat(theirs, 0.0)
    for entry in range(0, len(ours), 3):
        d0 = load(theirs, entry) - ours[entry]
        d1 = load(theirs, entry + 1) - ours[entry + 1]
        d2 = load(theirs, entry + 2) - ours[entry + 2]
        total = total + (d0 * d0 + d1 * d1 + d2 * d2)
    return where(cancelled, total, squared)


@step
def _sum_products(rows: Floats, n_rows: int, columns: Floats, n_panels: int, tile: Vectors) -> None:
    """One panel of rows against two of columns at a time, whose sums fill half the registers."""
    zero = splat(tile, 0.0)
    for first in range(0, rows.shape[1], _SEGMENT):
        last = min(first + _SEGMENT, rows.shape[1])
        for panel in range(0, n_panels, 2):
            left, right = columns[panel, first:last], columns[panel + 1, first:last]
            for row in range(0, n_rows, LANES64):
                ours = rows[row // LANES64, first:last]
                upper = lower = ((zero, zero), (zero, zero), (zero, zero), (zero, zero))
                entry = 0  # With `range`, LLVM spills the sums to memory here.
                while entry < last - first:
                    b0 = (load(left, entry), load(right, entry))
                    b1 = (load(left, entry + 1), load(right, entry + 1))
                    b2 = (load(left, entry + 2), load(right, entry + 2))
                    at = entry * LANES64
                    upper = _add_four_rows(upper, ours, at, b0, b1, b2)
                    if LANES64 == 8:
                        lower = _add_four_rows(lower, ours, at + 4, b0, b1, b2)
                    entry += 3
                _add_to_tile(tile, row * _TILE_PANELS + panel, upper, first > 0)
                if LANES64 == 8:
                    _add_to_tile(tile, (row + 4) * _TILE_PANELS + panel, lower, first > 0)


@step
def _add_four_rows(
    sums: _FourRows, ours: Floats, at: int, b0: _Two, b1: _Two, b2: _Two
) -> _FourRows:
    return (
        _add_row(sums[0], ours, at, b0, b1, b2),
        _add_row(sums[1], ours, at + 1, b0, b1, b2),
        _add_row(sums[2], ours, at + 2, b0, b1, b2),
        _add_row(sums[3], ours, at + 3, b0, b1, b2),
    )


@step
def _add_row(sums: _Two, ours: Floats, at: int, b0: _Two, b1: _Two, b2: _Two) -> _Two:
    a0, a1 = broadcast(ours, at), broadcast(ours, at + LANES64)
    a2 = broadcast(ours, at + 2 * LANES64)
    return (
        sums[0] + a2 * b2[0] + (a0 + b1[0]) * (a1 + b0[0]),
        sums[1] + a2 * b2[1] + (a0 + b1[1]) * (a1 + b0[1]),
    )


@step
def _add_to_tile(tile: Vectors, at: int, sums: _FourRows, started: bool) -> None:
    for row in range(4):
        for half in range(2):
            place = at + row * _TILE_PANELS + half
            total = sums[row][half]
            store(tile, place, total + load(tile, place) if started else total)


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
