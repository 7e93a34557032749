"""Load a batch of matrices, and spread their paths over the screen's lanes."""

import math
from typing import NamedTuple

import numpy as np

from netkin.kernels import _status
from netkin.kernels._buffers import row_start
from netkin.kernels._jit import step
from netkin.kernels._simd import LANES32
from netkin.kernels._types import Floats, Integers
from netkin.kernels.glasso._bounds import CUT, EDGE_COST, LARGEST_PENALTY, N_NUMBERS, ROWS
from netkin.kernels.glasso._fits import GlassoFits
from netkin.kernels.glasso._screen import Screen

TINY = 1e-30  # Stands in for a largest correlation of 0, by which the solver would divide.


class Batch(NamedTuple):
    """Up to `LANES32` matrices, as the screen's lanes hold them."""

    corr: Floats  # by matrix: a packed triangle
    numbers: Floats  # by matrix, then by the names in `_bounds`
    grid: Floats  # penalties as shares of the largest, ascending
    offset: Integers  # by lane: where its stretch starts in the grid


@step
def read_batch(
    matrices: Floats,
    rows: Floats,
    gamma: float,
    fits: GlassoFits,
    first: int,
    count: int,
    batch: Batch,
) -> None:
    """Load `count` matrices from `first` on as correlations, and reset their fits."""
    p = matrices.shape[1]
    for member in range(count):
        index, largest = first + member, 0.0
        usable = fits.status[index] == _status.OK
        corr = batch.corr[member]
        for i in range(p):
            # The diagonal is known to be 1, so its place can hold the variable's scale.
            scale = corr[row_start(i) + i] = 1.0 / math.sqrt(matrices[index, i, i])
            for j in range(i):
                value = matrices[index, i, j] * scale * corr[row_start(j) + j] if usable else 0.0
                corr[row_start(i) + j] = value
                largest = max(largest, abs(value))
        for i in range(p):
            corr[row_start(i) + i] = 1.0
        batch.numbers[member, ROWS] = rows[index]
        batch.numbers[member, EDGE_COST] = math.log(rows[index]) + 4.0 * gamma * math.log(p)
        batch.numbers[member, CUT] = math.log(p * (p - 1) / 2) / math.sqrt(rows[index])
        batch.numbers[member, LARGEST_PENALTY] = max(largest, TINY)
        fits.ebic[index] = np.inf if usable else np.nan
        fits.penalty[index], fits.n_edges[index] = np.nan, 0


@step
def fill_screen(batch: Batch, count: int, screen: Screen, owner: Integers) -> int:
    """Give each lane a stretch of a path, and return the stretches' length."""
    n_penalties = len(batch.grid)
    stretches = LANES32 // count
    length = -(-n_penalties // stretches)
    for lane in range(LANES32):
        # Lanes that are left over repeat others.
        member = owner[lane] = lane % count
        offset = batch.offset[lane] = min(lane // count * length, n_penalties - length)
        for entry in range(batch.corr.shape[1]):
            screen.solver.corr[entry, lane] = batch.corr[member, entry]
        for name in range(N_NUMBERS):
            screen.numbers[name, lane] = batch.numbers[member, name]
        largest = batch.numbers[member, LARGEST_PENALTY]
        for position in range(length):
            screen.penalties[position, lane] = largest * batch.grid[offset + position]
    return length


@step
def lanes_that_count(status: Integers, count: int) -> int:
    """A bit for each lane that repeats no other, and whose matrix passed its checks."""
    lanes = 0
    for lane in range(LANES32 // count * count):
        lanes |= int(status[lane % count] == _status.OK) << lane
    return lanes
