"""Queue the penalties that could still win, one to a lane, for a closer look.

In the screen all lanes visit the same positions. Here each takes any matrix at any penalty.
"""

from typing import NamedTuple

import numpy as np

from netkin.kernels._bits import lowest_one
from netkin.kernels._buffers import new_vectors, row_start
from netkin.kernels._jit import allocator, step
from netkin.kernels._simd import LANES32, lane_bits, load
from netkin.kernels._types import Integers, Vector, Vectors
from netkin.kernels.glasso._batch import Batch
from netkin.kernels.glasso._bounds import LARGEST_PENALTY, N_NUMBERS, PENALTY
from netkin.kernels.glasso._screen import BEST_OF_MATRIX, BEST_POSITION, Standings
from netkin.kernels.glasso._shelves import guess_from_shelf
from netkin.kernels.glasso._solver import Solver


class Queue(NamedTuple):
    """A solver of either precision, and the problems in its lanes."""

    solver: Solver
    numbers: Vectors  # by the names in `_bounds`
    targets: Vectors  # the solutions
    results: Vectors  # room to read three vectors by lane
    origin: Integers  # by lane: the screen's lane and position
    waiting: Integers  # by position: a bit for each of the screen's lanes that has had no turn


@allocator
def new_queue(solver: Solver, n_penalties: int) -> Queue:
    """Allocate a queue for `solver`."""
    return Queue(
        solver,
        new_vectors(N_NUMBERS, solver.corr.dtype),
        new_vectors(row_start(solver.p), solver.corr.dtype),
        new_vectors(3, solver.corr.dtype),
        np.empty((LANES32, 2), np.int64),
        np.empty(n_penalties, np.int64),
    )


@step
def fill_queue(queue: Queue, standings: Standings, length: int, batch: Batch) -> int:
    """Fill the lanes with waiting positions whose floor is not above the best, and count them.

    Each lane's favourite goes first, as a closer look at it often rules out its rivals.
    """
    queued, best = 0, load(standings.best, BEST_OF_MATRIX)
    for favourites_only in (True, False):
        for position in range(length):
            due = ~(load(standings.floor, position) > best)
            if favourites_only:
                due = due & (load(standings.best, BEST_POSITION) == position)
            lanes = int(np.int64(lane_bits(due))) & queue.waiting[position]
            while lanes:
                lane = lowest_one(np.uint64(lanes))
                lanes ^= 1 << lane
                queue.waiting[position] ^= 1 << lane
                _enqueue(queue, queued, standings, lane, position, batch)
                queued += 1
                if queued == queue.numbers.shape[1]:
                    return queued
    return queued


@step
def _enqueue(
    queue: Queue, place: int, standings: Standings, lane: int, position: int, batch: Batch
) -> None:
    """Queue a position, with its matrix, its penalty and a guess."""
    queue.origin[place, 0], queue.origin[place, 1] = lane, position
    member, grid = standings.owner[lane], batch.grid[batch.offset[lane] :]
    load_member(queue, place, batch, member)
    penalty = grid[position] * batch.numbers[member, LARGEST_PENALTY]
    queue.numbers[PENALTY, place] = penalty
    guess_from_shelf(standings.shelves, lane, position, grid, penalty, queue.solver.dual, place)


@step
def load_member(queue: Queue, place: int, batch: Batch, member: int) -> None:
    """Put one of the batch's matrices in a lane."""
    for entry in range(len(queue.targets)):
        queue.solver.corr[entry, place] = batch.corr[member, entry]
    for name in range(N_NUMBERS):
        queue.numbers[name, place] = batch.numbers[member, name]


@step
def lanes_in_use(queue: Queue, queued: int) -> Vector:
    """A mask of the first `queued` lanes."""
    for place in range(queue.results.shape[1]):
        queue.results[0, place] = place
    return load(queue.results, 0) < queued
