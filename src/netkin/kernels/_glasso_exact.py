"""Solve the penalties that survive the screen in float64, and keep each matrix's best."""

from typing import NamedTuple

import numpy as np

from netkin.kernels import _status
from netkin.kernels._buffers import new_vectors, row_start
from netkin.kernels._glasso_batch import TINY, Batch
from netkin.kernels._glasso_fits import GlassoFits, GlassoSettings
from netkin.kernels._glasso_score import score, score_thresholded
from netkin.kernels._glasso_screen import (
    BEST_OF_MATRIX,
    BEST_POSITION,
    CUT,
    EDGE_COST,
    LARGEST_PENALTY,
    ROWS,
    Screen,
)
from netkin.kernels._glasso_solver import Solver, ascend, new_solver, start
from netkin.kernels._jit import allocator, step
from netkin.kernels._simd import LANES32, LANES64, load, splat, store, where
from netkin.kernels._types import Flags, Floats, Integers, Vector, Vectors

# Every returned network meets the optimality conditions this closely.
TOLERANCE = 1e-9
# A weight below this cannot be told from a solver's residue, and is no edge.
_SMALLEST_EDGE = 4.0 * TOLERANCE
_UNBOUNDED = 2.0  # Two correlations never differ by more.


class Exact(NamedTuple):
    """The float64 solver and the problems queued in its lanes."""

    solver: Solver
    matrix: Integers  # by lane
    settings: Vectors  # by the screen's names, then by those below
    targets: Vectors
    bounds: Vectors  # for refitting


_PENALTY, _EBIC, _EDGES, _CONVERGED = range(4, 8)


@allocator
def new_exact(p: int, refit: bool) -> Exact:
    """Allocate the exact stage for matrices of `p` variables."""
    return Exact(
        new_solver(p, np.float64),
        np.empty(LANES64, np.int64),
        new_vectors(8, np.float64),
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
    # Each lane's favourite goes first, as its exact EBIC often rules out the close rivals,
    # which go second. The last turn no longer trusts the screen's estimate of the best EBIC.
    for turn in range(3):
        for lane in range(LANES32 // count * count):
            member, favourite = screen.owner[lane], int(screen.best[BEST_POSITION, lane])
            for position in range(length):
                best = fits.ebic[first + member]
                if turn < 2:
                    best = min(best, screen.best[BEST_OF_MATRIX, lane])
                if not screen.floor[position, lane] <= best or (
                    turn == 0 and position != favourite
                ):
                    continue
                screen.floor[position, lane] = np.nan  # Never queue it again.
                if not _is_usable(fits, first + member):
                    continue
                _queue(batch, member, exact, queued, first)
                share = batch.grid[batch.offset[lane] + position]
                penalty = share * batch.settings[member, LARGEST_PENALTY]
                exact.settings[_PENALTY, queued] = penalty
                growth = share / batch.grid[batch.offset[lane] + favourite]
                for entry in range(len(exact.targets)):
                    guess = screen.best_targets[entry, lane] * growth
                    exact.solver.dual[entry, queued] = min(max(guess, -penalty), penalty)
                queued += 1
                if queued == LANES64:
                    _solve_queued(exact, queued, settings, fits, stop)
                    queued = 0
                if stop[0]:
                    return
        if queued > 0 and turn > 0:
            _solve_queued(exact, queued, settings, fits, stop)
            queued = 0
    if settings.refit:
        for member in range(0, count, LANES64):
            _refit(batch, member, min(LANES64, count - member), exact, settings, fits, first, stop)


@step
def _is_usable(fits: GlassoFits, index: int) -> bool:
    """Whether the matrix passed its checks. The others only fill a lane."""
    return bool(fits.status[index] == _status.OK or fits.status[index] == _status.NOT_CONVERGED)


@step
def _queue(batch: Batch, member: int, exact: Exact, lane: int, first: int) -> None:
    exact.matrix[lane] = first + member
    for entry in range(len(exact.targets)):
        exact.solver.corr[entry, lane] = batch.corr[member, entry]
    for name in range(4):
        exact.settings[name, lane] = batch.settings[member, name]


@step
def _converge(exact: Exact, queued: int, bounds: Vectors, max_steps: int, stop: Flags) -> None:
    """Solve the first `queued` lanes, and note which of them converged."""
    solver, settings = exact.solver, exact.settings
    for lane in range(LANES64):
        settings[_CONVERGED, lane] = lane < queued
    if stop[0]:
        return
    shrinkage = load(settings, _PENALTY) / load(settings, LARGEST_PENALTY)
    active = start(solver, shrinkage, load(settings, _CONVERGED) > 0.0)
    residual, _ = ascend(solver, bounds, active, splat(settings, TOLERANCE), max_steps, stop)
    store(settings, _CONVERGED, where(active & ~(residual > TOLERANCE), splat(settings, 1.0), 0.0))


@step
def _solve_queued(
    exact: Exact, queued: int, settings: GlassoSettings, fits: GlassoFits, stop: Flags
) -> None:
    """Solve the queued problems, and keep each that is its matrix's best so far."""
    solver, values = exact.solver, exact.settings
    _converge(exact, queued, values[_PENALTY : _PENALTY + 1], settings.max_steps, stop)
    if stop[0]:
        return
    penalty, margin = load(values, _PENALTY), splat(values, _SMALLEST_EDGE)
    result = score(solver, penalty, margin, exact.targets)
    if settings.threshold:
        result = score_thresholded(
            solver, penalty, splat(values, 0.0), exact.targets, load(values, CUT)
        )
    edges: Vector = result.fewest_edges
    store(values, _EBIC, load(values, ROWS) * result.loss + edges * load(values, EDGE_COST))
    store(values, _EDGES, edges)

    for lane in range(queued):
        index, ebic, level = exact.matrix[lane], values[_EBIC, lane], values[_PENALTY, lane]
        if not values[_CONVERGED, lane]:
            fits.status[index] = _status.NOT_CONVERGED
        # As in qgraph, a tie goes to the smaller penalty.
        if ebic < fits.ebic[index] or (ebic == fits.ebic[index] and level < fits.penalty[index]):
            fits.ebic[index], fits.n_edges[index] = ebic, int(values[_EDGES, lane])
            fits.penalty[index] = level if values[LARGEST_PENALTY, lane] > TINY else 0.0
            cut = values[CUT, lane] if settings.threshold else 0.0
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
        exact.settings[_PENALTY, lane] = 0.0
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
        if exact.settings[_CONVERGED, lane]:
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
