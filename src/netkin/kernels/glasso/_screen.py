"""Bound the EBIC of every penalty in float32, so that few need an exact solve.

The path is searched by bisection. Between two solved penalties the EBIC has a floor:

- the loss never falls as the penalty grows, so it is at least the smaller penalty's;
- over a short interval, a large enough edge with the same sign at both ends is there throughout.

An interval whose floor is above the best EBIC so far is not searched. All lanes visit the
same positions, so an interval is searched if any lane needs it.

Each lane holds one stretch of one matrix's path. A full batch gives every matrix a lane and
its whole path; a smaller one spreads each path over several lanes.
"""

from typing import NamedTuple

import numpy as np

from netkin.kernels._buffers import new_vectors, row_start
from netkin.kernels._jit import allocator, step
from netkin.kernels._simd import LANES32, any_lane, load, maximum, minimum, splat, store, where
from netkin.kernels._types import Flags, Integers, Vector, Vectors
from netkin.kernels.glasso._bounds import (
    EDGE_COST,
    LARGEST_PENALTY,
    N_NUMBERS,
    PENALTY,
    bound_ebic,
)
from netkin.kernels.glasso._shelves import Shelves, clear_shelves, new_shelves, shelve
from netkin.kernels.glasso._solver import Solver, clip, guess_cold, new_solver

_RESOLUTION = 0.01  # Rough, since the contenders are solved again.
# Edges are trusted to persist only between penalties within this factor of each other.
_SHORT_INTERVAL = 2.0
# A small edge may vanish between two penalties and return. An edge counts as lasting if its
# excess over the box would have to change faster than the penalty for that. With fewer variables
# than this the bar rises, as few other edges leave the floor any slack.
_MANY_VARIABLES = 20


class Standings(NamedTuple):
    """What is known of each lane's stretch; an entry of a `Vectors` holds a value per lane."""

    owner: Integers  # the matrix in each lane
    floor: Vectors  # by position: the EBIC is at least this
    best: Vectors  # by the names below
    ceiling: Vectors  # one vector: the last solved position's EBIC is at most this
    shelves: Shelves


class Screen(NamedTuple):
    """The screen's inputs and working space."""

    # Set by the caller:
    solver: Solver  # its `corr`
    penalties: Vectors  # by position along the stretch, ascending
    numbers: Vectors  # by the names in `_bounds`
    # Working space:
    loss_floor: Vectors  # by position
    slot_of: Integers  # by position: where in `targets` its solution is kept
    targets: Vectors  # one triangle for each end of the stretch and each level of bisection
    pending: Integers  # a stack of intervals, three numbers each


BEST_IN_LANE, BEST_POSITION, BEST_OF_MATRIX = range(3)


@allocator
def new_standings(p: int, n_penalties: int) -> Standings:
    """Allocate standings for paths of up to `n_penalties` penalties."""
    return Standings(
        np.empty(LANES32, np.int64),
        new_vectors(n_penalties, np.float32),
        new_vectors(3, np.float32),
        new_vectors(1, np.float32),
        new_shelves(p),
    )


@allocator
def new_screen(p: int, n_penalties: int) -> Screen:
    """Allocate a screen for paths of up to `n_penalties` penalties."""
    levels = 1
    while 1 << levels < n_penalties:
        levels += 1
    return Screen(
        new_solver(p, np.float32),
        new_vectors(n_penalties, np.float32),
        new_vectors(N_NUMBERS, np.float32),
        new_vectors(n_penalties, np.float32),
        np.empty(n_penalties, np.int64),
        new_vectors((levels + 2) * row_start(p), np.float32),
        np.empty(3 * (levels + 2), np.int64),
    )


@step
def screen_paths(
    screen: Screen, standings: Standings, length: int, threshold: bool, stop: Flags
) -> None:
    """Fill in the standings of stretches of `length` penalties."""
    floor, best, pending = standings.floor, standings.best, screen.pending
    for position in range(length):
        store(floor, position, splat(floor, -np.inf))
    store(best, BEST_IN_LANE, splat(best, np.inf))
    store(best, BEST_OF_MATRIX, splat(best, np.inf))
    store(best, BEST_POSITION, splat(best, length - 1))
    clear_shelves(standings.shelves)

    top = length - 1
    for slot in range(min(length, 2)):
        position = top if slot == 0 else 0
        screen.slot_of[position] = slot
        shrinkage = load(screen.penalties, position) / load(screen.numbers, LARGEST_PENALTY)
        guess_cold(screen.solver, shrinkage, _could_win(standings, position))
        _solve(screen, standings, position, threshold, stop)
        if stop[0]:
            return

    depth = _push(pending, 0, 0, top, 2)
    while depth > 0 and not stop[0]:
        depth -= 1
        low, high, slot = pending[3 * depth], pending[3 * depth + 1], pending[3 * depth + 2]
        middle = (low + high) // 2
        if not threshold:  # Thresholding breaks both grounds for a floor.
            _raise_floor(screen, floor, low, high)
        if not any_lane(_could_win(standings, middle)):
            continue
        screen.slot_of[middle] = slot
        _guess_between(screen, low, middle, high)
        _solve(screen, standings, middle, threshold, stop)
        # The more promising half goes on top: an early good EBIC prunes the most.
        if _votes_for(floor, low, high) > 0:
            depth = _push(pending, depth, middle, high, slot + 1)
            depth = _push(pending, depth, low, middle, slot + 1)
        else:
            depth = _push(pending, depth, low, middle, slot + 1)
            depth = _push(pending, depth, middle, high, slot + 1)


@step
def _push(pending: Integers, depth: int, low: int, high: int, slot: int) -> int:
    if high - low < 2:
        return depth
    pending[3 * depth], pending[3 * depth + 1], pending[3 * depth + 2] = low, high, slot
    return depth + 1


@step
def _votes_for(floor: Vectors, this: int, other: int) -> int:
    votes = 0
    for lane in range(LANES32):
        votes += 1 if floor[this, lane] < floor[other, lane] else -1
    return votes


@step
def _could_win(standings: Standings, position: int) -> Vector:
    return ~(load(standings.floor, position) > load(standings.best, BEST_OF_MATRIX))


@step
def _kept_at(screen: Screen, position: int) -> int:
    return int(screen.slot_of[position]) * row_start(screen.solver.p)


@step
def _raise_floor(screen: Screen, floor: Vectors, low: int, high: int) -> None:
    """Bound the EBIC of the positions between two solved ones."""
    low_penalty, high_penalty = load(screen.penalties, low), load(screen.penalties, high)
    lasting = splat(floor, 0.0)
    if not any_lane(high_penalty > _SHORT_INTERVAL * low_penalty):
        at_low, at_high = _kept_at(screen, low), _kept_at(screen, high)
        bar = max(1.0, _MANY_VARIABLES / screen.solver.p) * (high_penalty - low_penalty)
        for entry in range(row_start(screen.solver.p)):
            a, b = load(screen.targets, at_low + entry), load(screen.targets, at_high + entry)
            low_excess, high_excess = abs(a) - low_penalty, abs(b) - high_penalty
            shared = (low_excess > 0.0) & (high_excess > 0.0) & (a * b > 0.0)
            shared = shared & (low_excess + high_excess > bar)
            lasting = where(shared, lasting + 1.0, lasting)
    bound = load(screen.loss_floor, low) + lasting * load(screen.numbers, EDGE_COST)
    for position in range(low + 1, high):
        store(floor, position, maximum(bound, load(floor, position)))


@step
def _guess_between(screen: Screen, low: int, middle: int, high: int) -> None:
    """Interpolate the targets rather than U, as they also tell when an edge enters."""
    low_penalty, penalty = load(screen.penalties, low), load(screen.penalties, middle)
    share = (penalty - low_penalty) / (load(screen.penalties, high) - low_penalty)
    at_low, at_high = _kept_at(screen, low), _kept_at(screen, high)
    for entry in range(row_start(screen.solver.p)):
        a, b = load(screen.targets, at_low + entry), load(screen.targets, at_high + entry)
        store(screen.solver.dual, entry, clip(a + share * (b - a), penalty))


@step
def _solve(
    screen: Screen, standings: Standings, position: int, threshold: bool, stop: Flags
) -> None:
    """Solve the lanes in which this position could win, and record their bounds."""
    store(screen.numbers, PENALTY, load(screen.penalties, position))
    lanes, targets = _could_win(standings, position), screen.targets[_kept_at(screen, position) :]
    floor, ceiling, loss_floor = bound_ebic(
        screen.solver, screen.numbers, lanes, _RESOLUTION, threshold, targets, stop
    )
    store(screen.loss_floor, position, loss_floor)
    # A lane that float32 cannot solve keeps its floor, which leaves it to the exact solver.
    floor = where(ceiling < np.inf, floor, load(standings.floor, position))
    store(standings.floor, position, floor)
    _record_best(standings, position, ceiling)
    store(standings.ceiling, 0, where(_could_win(standings, position), ceiling, np.inf))
    for lane in range(LANES32):
        shelve(standings.shelves, lane, position, standings.ceiling[0, lane], targets, lane)


@step
def _record_best(standings: Standings, position: int, ceiling: Vector) -> None:
    best = standings.best
    better = ceiling < load(best, BEST_IN_LANE)
    if not any_lane(better):
        return
    store(best, BEST_IN_LANE, minimum(ceiling, load(best, BEST_IN_LANE)))
    store(best, BEST_POSITION, where(better, position, load(best, BEST_POSITION)))
    share_best(standings)


@step
def share_best(standings: Standings) -> None:
    """Tell each lane the lowest ceiling among its matrix's lanes, if they have one."""
    owner, best = standings.owner, standings.best
    for lane in range(LANES32):
        lowest = np.inf
        for other in range(LANES32):
            if owner[other] == owner[lane]:
                lowest = min(lowest, best[BEST_IN_LANE, other])
        if lowest < np.inf:
            best[BEST_OF_MATRIX, lane] = lowest
