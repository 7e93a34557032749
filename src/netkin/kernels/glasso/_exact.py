"""Solve the penalties that survive the screen in float64, and keep each matrix's best."""

from typing import NamedTuple

import numpy as np

from netkin.kernels import _status
from netkin.kernels._buffers import new_vectors, row_start
from netkin.kernels._jit import allocator, step
from netkin.kernels._simd import LANES32, LANES64, load, splat, store, where
from netkin.kernels._types import Flags, Floats, Integers, Vector, Vectors
from netkin.kernels.glasso._batch import TINY, Batch
from netkin.kernels.glasso._fits import GlassoFits, GlassoSettings
from netkin.kernels.glasso._score import score, score_thresholded
from netkin.kernels.glasso._screen import (
    BEST_OF_MATRIX,
    BEST_POSITION,
    CUT,
    EDGE_COST,
    LARGEST_PENALTY,
    N_NUMBERS,
    ROWS,
    Screen,
)
from netkin.kernels.glasso._solver import Solver, ascend, new_solver, start

# Every returned network meets the optimality conditions this closely.
TOLERANCE = 1e-9
# A weight below this cannot be told from a solver's residue, and is no edge.
_SMALLEST_EDGE = 4.0 * TOLERANCE
_UNBOUNDED = 2.0  # Two correlations never differ by more.

# Candidates are solved in turns. Each lane's favourite goes first, as its exact EBIC often rules
# out its close rivals. The last turn no longer trusts the screen's estimate of the best EBIC.
_FAVOURITES, _RIVALS, _REMAINING = range(3)


class Exact(NamedTuple):
    """The float64 solver and the problems queued in its lanes."""

    solver: Solver
    matrix: Integers  # by lane
    numbers: Vectors  # by the screen's names, then by those below
    targets: Vectors
    bounds: Vectors  # for refitting


_PENALTY, _EBIC, _EDGES, _CONVERGED = range(N_NUMBERS, N_NUMBERS + 4)


@allocator
def new_exact(p: int, refit: bool) -> Exact:
    """Allocate the exact stage for matrices of `p` variables."""
    return Exact(
        new_solver(p, np.float64),
        np.empty(LANES64, np.int64),
        new_vectors(_CONVERGED + 1, np.float64),
        new_vectors(row_start(p), np.float64),
        new_vectors(row_start(p) if refit else 1, np.float64),
    )


@step
def decide(
    screen: Screen,
    length: int,
    batch: Batch,
    exact: Exact,
    settings: GlassoSettings,
    fits: GlassoFits,
    first: int,
    count: int,
    stop: Flags,
) -> None:
    """Solve every penalty that the screen could not rule out, then refit on request."""
    queued = 0
    for turn in range(_REMAINING + 1):
        for lane in range(LANES32 // count * count):
            index = first + screen.owner[lane]
            for position in range(length if _is_usable(fits, index) else 0):
                if _is_due(screen, lane, position, turn, fits.ebic[index]):
                    _queue_candidate(screen, lane, position, batch, exact, queued, first)
                    queued += 1
                if queued == LANES64:
                    _solve_queued(exact, queued, settings, fits, stop)
                    queued = 0
                if stop[0]:
                    return
        if queued > 0 and turn != _FAVOURITES:  # Rivals may fill the favourites' spare lanes.
            _solve_queued(exact, queued, settings, fits, stop)
            queued = 0
    if settings.refit:
        for member in range(0, count, LANES64):
            _refit(batch, member, min(LANES64, count - member), exact, settings, fits, first, stop)


@step
def _is_due(screen: Screen, lane: int, position: int, turn: int, best_ebic: float) -> bool:
    """Whether a position could beat the best exact EBIC so far, and this is its turn."""
    if turn == _FAVOURITES and position != screen.best[BEST_POSITION, lane]:
        return False
    if turn != _REMAINING:
        best_ebic = min(best_ebic, screen.best[BEST_OF_MATRIX, lane])
    return bool(screen.floor[position, lane] <= best_ebic)


@step
def _queue_candidate(
    screen: Screen, lane: int, position: int, batch: Batch, exact: Exact, queued: int, first: int
) -> None:
    """Queue a position, to start from its lane's favourite solution scaled to its penalty."""
    screen.floor[position, lane] = np.nan  # Below nothing, so it is never due again.
    member, grid = screen.owner[lane], batch.grid[batch.offset[lane] :]
    _queue(batch, member, exact, queued, first)
    penalty = grid[position] * batch.numbers[member, LARGEST_PENALTY]
    exact.numbers[_PENALTY, queued] = penalty
    growth = grid[position] / grid[int(screen.best[BEST_POSITION, lane])]
    for entry in range(len(exact.targets)):
        guess = screen.best_targets[entry, lane] * growth
        exact.solver.dual[entry, queued] = min(max(guess, -penalty), penalty)


@step
def _is_usable(fits: GlassoFits, index: int) -> bool:
    """Whether the matrix passed its checks. The others only fill a lane."""
    return bool(fits.status[index] == _status.OK or fits.status[index] == _status.NOT_CONVERGED)


@step
def _queue(batch: Batch, member: int, exact: Exact, lane: int, first: int) -> None:
    exact.matrix[lane] = first + member
    for entry in range(len(exact.targets)):
        exact.solver.corr[entry, lane] = batch.corr[member, entry]
    for name in range(N_NUMBERS):
        exact.numbers[name, lane] = batch.numbers[member, name]


@step
def _converge(exact: Exact, queued: int, bounds: Vectors, max_steps: int, stop: Flags) -> None:
    """Solve the first `queued` lanes, and note which of them converged."""
    solver, numbers = exact.solver, exact.numbers
    for lane in range(LANES64):
        numbers[_CONVERGED, lane] = lane < queued
    if stop[0]:
        return
    shrinkage = load(numbers, _PENALTY) / load(numbers, LARGEST_PENALTY)
    active = start(solver, shrinkage, load(numbers, _CONVERGED) > 0.0)
    residual, _ = ascend(solver, bounds, active, splat(numbers, TOLERANCE), max_steps, stop)
    store(numbers, _CONVERGED, where(active & ~(residual > TOLERANCE), splat(numbers, 1.0), 0.0))


@step
def _solve_queued(
    exact: Exact, queued: int, settings: GlassoSettings, fits: GlassoFits, stop: Flags
) -> None:
    """Solve the queued problems, and keep each that is its matrix's best so far."""
    solver, numbers = exact.solver, exact.numbers
    _converge(exact, queued, numbers[_PENALTY : _PENALTY + 1], settings.max_steps, stop)
    if stop[0]:
        return
    penalty, margin = load(numbers, _PENALTY), splat(numbers, _SMALLEST_EDGE)
    result = score(solver, penalty, margin, exact.targets)
    if settings.threshold:
        result = score_thresholded(
            solver, penalty, splat(numbers, 0.0), exact.targets, load(numbers, CUT)
        )
    edges: Vector = result.fewest_edges
    store(numbers, _EBIC, load(numbers, ROWS) * result.loss + edges * load(numbers, EDGE_COST))
    store(numbers, _EDGES, edges)

    for lane in range(queued):
        index, ebic, level = exact.matrix[lane], numbers[_EBIC, lane], numbers[_PENALTY, lane]
        if not numbers[_CONVERGED, lane]:
            fits.status[index] = _status.NOT_CONVERGED
        # As in qgraph, a tie goes to the smaller penalty.
        if ebic < fits.ebic[index] or (ebic == fits.ebic[index] and level < fits.penalty[index]):
            fits.ebic[index], fits.n_edges[index] = ebic, int(numbers[_EDGES, lane])
            fits.penalty[index] = level if numbers[LARGEST_PENALTY, lane] > TINY else 0.0
            cut = numbers[CUT, lane] if settings.threshold else 0.0
            _write_weights(exact, lane, level, cut, fits.weights[index])


@step
def _refit(
    batch: Batch,
    member: int,
    queued: int,
    exact: Exact,
    settings: GlassoSettings,
    fits: GlassoFits,
    first: int,
    stop: Flags,
) -> None:
    """Fit the chosen edges without a penalty: U is 0 on them, and free elsewhere."""
    for lane in range(queued):
        _queue(batch, member + lane, exact, lane, first)
        exact.numbers[_PENALTY, lane] = 0.0
        for i in range(exact.solver.p):
            for j in range(i + 1):
                is_edge = fits.weights[exact.matrix[lane], i, j] != 0.0
                exact.bounds[row_start(i) + j, lane] = 0.0 if is_edge else _UNBOUNDED
                exact.targets[row_start(i) + j, lane] = 1.0 if is_edge else 0.0
                exact.solver.dual[row_start(i) + j, lane] = 0.0
    _converge(exact, queued, exact.bounds, settings.max_steps, stop)
    for lane in range(queued):
        index = exact.matrix[lane]
        if not _is_usable(fits, index):
            continue
        if exact.numbers[_CONVERGED, lane]:
            _write_weights(exact, lane, 0.0, 0.0, fits.weights[index])
        else:
            fits.status[index] = _status.NOT_CONVERGED


@step
def _write_weights(exact: Exact, lane: int, penalty: float, cut: float, weights: Floats) -> None:
    """Write the partial correlations of a lane's edges, whose targets are outside the box."""
    precision, scale = exact.solver.precision, exact.solver.scale
    for i in range(exact.solver.p):
        for j in range(i):
            entry = precision[row_start(i) + j, lane]
            is_edge = abs(exact.targets[row_start(i) + j, lane]) > penalty and abs(entry) >= cut
            weight = -entry * scale[i, lane] * scale[j, lane]
            weights[i, j] = weights[j, i] = weight if is_edge else 0.0
        weights[i, i] = 0.0
