"""Keep the contenders' solutions, so that a closer look at one goes on from where the last ended.

Keeping the whole path would take too much memory. Contenders are mostly neighbours, so few clash
when a position's shelf is its remainder by the number of shelves.
"""

from typing import NamedTuple

import numpy as np

from netkin.kernels._buffers import row_start
from netkin.kernels._jit import allocator, step
from netkin.kernels._simd import LANES32
from netkin.kernels._types import Floats, Integers, Vectors

_N_SHELVES = 16


class Shelves(NamedTuple):
    """By the screen's lane, then by shelf."""

    targets: Vectors  # a packed triangle
    position: Integers  # where on the lane's stretch it was solved, or -1 if the shelf is empty
    ceiling: Vectors  # its EBIC is at most this


@allocator
def new_shelves(p: int) -> Shelves:
    """Allocate shelves for problems of `p` variables."""
    return Shelves(
        np.empty((LANES32, _N_SHELVES, row_start(p)), np.float32),
        np.empty((LANES32, _N_SHELVES), np.int64),
        np.empty((LANES32, _N_SHELVES), np.float32),
    )


@step
def clear_shelves(shelves: Shelves) -> None:
    """Forget the last batch."""
    for lane in range(LANES32):
        for shelf in range(_N_SHELVES):
            shelves.position[lane, shelf], shelves.ceiling[lane, shelf] = -1, np.inf


@step
def shelve(
    shelves: Shelves, lane: int, position: int, ceiling: float, targets: Vectors, place: int
) -> None:
    """Keep lane `place` of `targets`, unless it is unsolved or a better rival has its shelf."""
    shelf = position % _N_SHELVES
    is_own = shelves.position[lane, shelf] == position
    if ceiling < (np.inf if is_own else shelves.ceiling[lane, shelf]):
        shelves.position[lane, shelf], shelves.ceiling[lane, shelf] = position, ceiling
        for entry in range(shelves.targets.shape[2]):
            shelves.targets[lane, shelf, entry] = targets[entry, place]


@step
def guess_from_shelf(
    shelves: Shelves,
    lane: int,
    position: int,
    grid: Floats,
    penalty: float,
    dual: Vectors,
    place: int,
) -> None:
    """Start lane `place` of `dual` from the position's shelf, scaled if a rival holds it."""
    shelf = position % _N_SHELVES
    kept_at = shelves.position[lane, shelf]
    growth = grid[position] / grid[max(kept_at, 0)]
    for entry in range(len(dual)):
        guess = shelves.targets[lane, shelf, entry] * growth if kept_at >= 0 else 0.0
        dual[entry, place] = min(max(guess, -penalty), penalty)
