"""sF between all pairs of two blocks of networks, or plain dot products.

Squared distances come from `|a|**2 + |b|**2 - 2 a.b`, fused with the rest of sF in tiles that
stay in the cache. That form cancels for near-identical networks, so those pairs are summed
again as `(a - b)**2`.

The dot product takes three entries with two multiplications, by Winograd's identity

    a0 b0 + a1 b1 = (a0 + b1) (a1 + b0) - a0 a1 - b0 b1

whose last two terms belong to one network each and are summed when it is packed. On
processors with separate adders, this keeps those as busy as the multipliers.

A patch is the pairs between one panel of rows and two of columns. Its sums fill half the registers.
"""

import numpy as np

from netkin.kernels._buffers import new_vectors
from netkin.kernels._jit import inlined, kernel, step
from netkin.kernels._panels import PANEL_PAIR, SEGMENT, panels_in
from netkin.kernels._simd import LANES64, any_lane, broadcast, load, splat, sqrt, store, where
from netkin.kernels._types import Flags, Floats, Vector, Vectors
from netkin.kernels._unaligned import prefetch, transpose_square

TILE = 64  # Networks a side.
_PATCHES_A_PANEL = TILE // PANEL_PAIR
# A squared distance below this share of the squared norms has lost over two digits.
_CANCELLED = 1 / 256

RECTANGLE, SQUARE, CONDENSED = range(3)
PRODUCTS = 0.0

# Consecutive networks of a stack: the space that they are packed in, the first, and the stop.
type Block = tuple[Floats, int, int]
# The table of sFs, one row if condensed; its layout; and the size of the columns' whole stack.
type Result = tuple[Floats, int, int]
type _Two = tuple[Vector, Vector]
type _FourRows = tuple[_Two, _Two, _Two, _Two]


def seconds_a_tile(n_rows: int, n_columns: int, size: int) -> float:
    """A rough cost of one tile of rows against all columns, for sizing chunks."""
    return min(TILE, n_rows) * n_columns * (1e-9 + 2e-11 * size)


@kernel
def fill_pairs(
    rows: Block,
    columns: Block,
    size: int,
    factor: float,
    result: Result,
    first_tile: int,
    stop_tile: int,
    stop: Flags,
) -> None:
    """Write sF of some tiles of `rows` against all `columns`, in panels of `size` vectors.

    `factor` turns a sum of squared differences into dF squared, or else is `PRODUCTS`. `SQUARE`
    and `CONDENSED` compute each pair once.
    """
    ours = panels_in(rows[0], size, 0, rows[2] - rows[1])
    theirs = panels_in(columns[0], size, 0, columns[2] - columns[1])
    patches = new_vectors(TILE * TILE // LANES64, np.float64).reshape((-1, LANES64, PANEL_PAIR))
    for row in range(rows[1] + first_tile * TILE, rows[1] + stop_tile * TILE, TILE):
        for column in range(columns[1], columns[2], TILE):
            if stop[0]:
                return
            if result[1] == RECTANGLE or column + TILE > row:
                _fill_tile(
                    ours[(row - rows[1]) // LANES64 :],
                    (row, min(row + TILE, rows[2])),
                    theirs[(column - columns[1]) // LANES64 :],
                    (column, min(column + TILE, columns[2])),
                    factor,
                    patches,
                    result,
                )


@step
def _fill_tile(
    ours: Floats,
    rows: tuple[int, int],
    theirs: Floats,
    columns: tuple[int, int],
    factor: float,
    patches: Floats,
    result: Result,
) -> None:
    """The two ranges of networks are packed from the start of `ours` and `theirs`."""
    n_entries, within = ours.shape[1] - 2, result[1] != RECTANGLE
    for first in range(0, n_entries, SEGMENT):
        last, number = min(first + SEGMENT, n_entries), 0
        for column in range(columns[0], columns[1], PANEL_PAIR):
            pair = theirs[(column - columns[0]) // LANES64 :]
            row_stop = min(rows[1], column + PANEL_PAIR) if within else rows[1]
            for row in range(rows[0], row_stop, LANES64):
                panel, patch = ours[(row - rows[0]) // LANES64], patches[number]
                upcoming = (ours, theirs, *_upcoming(n_entries + 2, last, number))
                number += 1
                _add_products(panel, pair, (first, last), upcoming, patch)
                if last == n_entries:
                    _prefetch_places(row + LANES64, column, result)
                    if factor == PRODUCTS:
                        _as_products(panel, pair, patch)
                    else:
                        itself = row - column if within else TILE
                        _as_similarities(panel, pair, factor, itself, patch)
                    _write_patch(patch, row, min(LANES64, rows[1] - row), column, result)


@inlined
def _upcoming(size: int, last: int, number: int) -> tuple[int, int]:
    """Where a patch starts to prefetch, as flat indices into the tile's rows and columns.

    Blocks outgrow the cache, and a panel's segment is too short for the processor to foresee. So
    each patch fetches a share of the segment after `last`, or else of the next tile's first.
    """
    panel, share = divmod(number, _PATCHES_A_PANEL)
    at = (panel * size + share * (SEGMENT // _PATCHES_A_PANEL)) * LANES64
    return (
        (at, at + TILE * size) if last == size - 2 else (at + last * LANES64, at + last * LANES64)
    )


@inlined
def _add_products(
    panel: Vectors,
    pair: Floats,
    entries: tuple[int, int],
    upcoming: tuple[Floats, Floats, int, int],
    patch: Floats,
) -> None:
    """Add a range of entries to a patch's sums, which start afresh at entry 0."""
    first, last = entries
    zero, ours, left, right = splat(patch, 0.0), panel[first:], pair[0, first:], pair[1, first:]
    upper = lower = ((zero, zero), (zero, zero), (zero, zero), (zero, zero))
    entry = 0  # With `range`, or with the prefetches last, LLVM spills the sums to memory.
    while entry < last - first:
        fetched = entry * LANES64 // _PATCHES_A_PANEL
        prefetch(upcoming[0], upcoming[2] + fetched)
        prefetch(upcoming[1], upcoming[3] + fetched)
        b0 = (load(left, entry), load(right, entry))
        b1 = (load(left, entry + 1), load(right, entry + 1))
        b2 = (load(left, entry + 2), load(right, entry + 2))
        upper = _add_four_rows(upper, ours, entry * LANES64, b0, b1, b2)
        if LANES64 == 8:
            lower = _add_four_rows(lower, ours, entry * LANES64 + 4, b0, b1, b2)
        entry += 3
    _add_to_patch(patch, 0, upper, first > 0)
    if LANES64 == 8:
        _add_to_patch(patch, 4, lower, first > 0)


@step
def _add_four_rows(
    sums: _FourRows, ours: Floats, at: int, b0: _Two, b1: _Two, b2: _Two
) -> _FourRows:
    """The third entry goes first, to free its registers: AVX2 has none to spare."""
    third = at + 2 * LANES64
    s0, s1 = _add_one(sums[0], ours, third, b2), _add_one(sums[1], ours, third + 1, b2)
    s2, s3 = _add_one(sums[2], ours, third + 2, b2), _add_one(sums[3], ours, third + 3, b2)
    return (
        _add_two(s0, ours, at, b0, b1),
        _add_two(s1, ours, at + 1, b0, b1),
        _add_two(s2, ours, at + 2, b0, b1),
        _add_two(s3, ours, at + 3, b0, b1),
    )


@step
def _add_one(sums: _Two, ours: Floats, at: int, b: _Two) -> _Two:
    a = broadcast(ours, at)
    return sums[0] + a * b[0], sums[1] + a * b[1]


@step
def _add_two(sums: _Two, ours: Floats, at: int, b0: _Two, b1: _Two) -> _Two:
    a0, a1 = broadcast(ours, at), broadcast(ours, at + LANES64)
    return sums[0] + (a0 + b1[0]) * (a1 + b0[0]), sums[1] + (a0 + b1[1]) * (a1 + b0[1])


@step
def _add_to_patch(patch: Floats, first_row: int, sums: _FourRows, started: bool) -> None:
    for row in range(4):
        for half in range(2):
            at, total = 2 * (first_row + row) + half, sums[row][half]
            store(patch, at, total + load(patch, at) if started else total)


@step
def _as_products(panel: Vectors, pair: Floats, patch: Floats) -> None:
    lengths, offsets = len(panel) - 2, len(panel) - 1
    for at in range(PANEL_PAIR):
        lane, theirs = at // 2, pair[at % 2]
        cosines = load(patch, at) - 0.5 * (load(theirs, offsets) + panel[offsets, lane])
        store(patch, at, cosines * (load(theirs, lengths) * panel[lengths, lane]))


@inlined
def _as_similarities(
    panel: Vectors, pair: Floats, factor: float, itself: int, patch: Floats
) -> None:
    """Turn a patch's sums into sF. Its first row meets itself in the column `itself`."""
    norms, offsets = len(panel) - 2, len(panel) - 1
    our_norms, our_offsets = panel[norms], panel[offsets]
    meets_itself = 0 <= itself < PANEL_PAIR
    for lane in range(LANES64 if meets_itself else 0):
        patch[lane, itself + lane] = -np.inf  # Or it would be summed again, as cancelled.
    for half in range(2):
        theirs = pair[half]
        their_norms, their_offsets = load(theirs, norms), load(theirs, offsets)
        for lane in range(LANES64):
            at = 2 * lane + half
            squared = (their_offsets + our_offsets[lane]) - 2.0 * load(patch, at)
            cancelled = squared < _CANCELLED * (their_norms + our_norms[lane])
            if any_lane(cancelled):
                squared = where(cancelled, _squared_differences(panel, lane, theirs), squared)
            store(patch, at, 1.0 / (1.0 + sqrt(squared * factor)))
    for lane in range(LANES64 if meets_itself else 0):
        patch[lane, itself + lane] = 1.0


@inlined
def _squared_differences(panel: Vectors, lane: int, theirs: Vectors) -> Vector:
    total = splat(theirs, 0.0)
    for entry in range(0, len(panel) - 2, 3):
        d0 = load(theirs, entry) - broadcast(panel, entry * LANES64 + lane)
        d1 = load(theirs, entry + 1) - broadcast(panel, (entry + 1) * LANES64 + lane)
        d2 = load(theirs, entry + 2) - broadcast(panel, (entry + 2) * LANES64 + lane)
        total = total + (d0 * d0 + d1 * d1 + d2 * d2)
    return total


@inlined
def _place(result: Result, i: int, j: int) -> int:
    """A pair's flat index."""
    _, layout, width = result
    return i * width + j - ((i + 1) * (i + 2) >> 1 if layout == CONDENSED else 0)


@inlined
def _prefetch_places(row: int, column: int, result: Result) -> None:
    """The result outgrows the cache, so fetch a patch's places during the square roots before."""
    out, layout, _ = result
    for i in range(row, row + LANES64):
        prefetch(out, _place(result, i, column + LANES64 - 1))
        prefetch(out, _place(result, i, column + PANEL_PAIR - 1))
    for j in range(column, column + PANEL_PAIR if layout == SQUARE else 0):
        prefetch(out, _place(result, j, row + LANES64 - 1))


@inlined
def _write_patch(patch: Floats, row: int, height: int, column: int, result: Result) -> None:
    out, layout, width = result
    meets_diagonal = layout == CONDENSED and row + LANES64 > column
    if height < LANES64 or width - column < PANEL_PAIR or meets_diagonal:
        _write_pair_by_pair(patch, row, height, column, result)
        return
    for lane in range(LANES64):
        i = row + lane
        target = out[0, _place(result, i, column) :] if layout == CONDENSED else out[i, column:]
        store(target, 0, load(patch, 2 * lane))
        store(target, 1, load(patch, 2 * lane + 1))
    if layout == SQUARE:
        for half in (0, LANES64):
            transpose_square(patch, 0, half, out, column + half, row)


@step
def _write_pair_by_pair(patch: Floats, row: int, height: int, column: int, result: Result) -> None:
    out, layout, width = result
    for i in range(row, row + height):
        for j in range(column, min(column + PANEL_PAIR, width)):
            value = patch[i - row, j - column]
            if layout == RECTANGLE:
                out[i, j] = value
            elif layout == SQUARE:
                out[i, j] = out[j, i] = value
            elif j > i:
                out[0, _place(result, i, j)] = value
