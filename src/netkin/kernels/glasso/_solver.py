"""The graphical lasso at one penalty, for one problem per lane.

The primal problem is

    maximise  log det K - tr(S K) - penalty * sum(|K_ij| for i != j)

and this module solves its dual, whose solution gives K = inverse(S + U):

    maximise  log det(S + U)   over   |U_ij| <= penalty,  U_ii = 0.

The gradient is K itself, so a step of projected gradient ascent costs one matrix inverse.
Only entries without an edge are free to move, which keeps the problem well conditioned on
one-factor data, where coordinate descent crawls. Steps are scaled by 1 / (K_ii K_jj), their
length follows Barzilai and Borwein, and one that loses too much determinant is cut back.

The point a unit step aims at, `U_ij + K_ij / (K_ii K_jj)`, is called the target. At the
solution an edge is exactly an entry whose target lies outside the box.
"""

from typing import Any, NamedTuple

import numpy as np

from netkin.kernels._buffers import new_vectors, row_start
from netkin.kernels._jit import allocator, step
from netkin.kernels._simd import any_lane, load, maximum, minimum, splat, sqrt, store, where
from netkin.kernels._sweep import sweep, sweep_size
from netkin.kernels._types import Flags, Vector, Vectors

_STEPS_AGREE = 0.7
# A lane that is done would only wait for the others, so it goes on to this share of the tolerance.
_WHILE_WAITING = 0.03
_LONGEST_STEP = 1e5
_CUT_BACK = 0.25
# A step may give back part of the determinant gained so far, because Barzilai-Borwein steps
# work by overshooting. The credit is capped and fades, which ensures convergence.
_MOST_CREDIT = 1.0
_CREDIT_KEPT = 0.85


class Solver(NamedTuple):
    """The state of one problem per lane. Matrices are packed lower triangles."""

    p: int
    corr: Vectors  # S
    dual: Vectors  # U; its diagonal is unused
    precision: Vectors  # K = inverse(S + U)
    pivots: Vectors  # of S + U
    root: Vectors  # sqrt(K_ii)
    scale: Vectors  # 1 / sqrt(K_ii)
    trial: Vectors  # the U that is being tried
    trial_pivots: Vectors
    work: Vectors


@allocator
def new_solver(p: int, dtype: Any) -> Solver:
    """Allocate a solver for problems of `p` variables."""
    size = row_start(p)
    return Solver(
        p,
        new_vectors(size, dtype),
        new_vectors(size, dtype),
        new_vectors(size, dtype),
        new_vectors(p, dtype),
        new_vectors(p, dtype),
        new_vectors(p, dtype),
        new_vectors(size, dtype),
        new_vectors(p, dtype),
        new_vectors(sweep_size(p), dtype),
    )


@step
def clip(value: Vector, bound: Vector) -> Vector:
    """Limit `value` to the range from `-bound` to `bound`."""
    return minimum(maximum(value, -bound), bound)


@step
def guess_cold(solver: Solver, shrinkage: Vector, lanes: Vector) -> None:
    """Guess S shrunk toward the identity: definite, and feasible at `shrinkage * max|S_ij|`."""
    for entry in range(row_start(solver.p)):
        cold = -shrinkage * load(solver.corr, entry)
        store(solver.dual, entry, where(lanes, cold, load(solver.dual, entry)))


@step
def start(solver: Solver, shrinkage: Vector, lanes: Vector) -> Vector:
    """Start from the guess in `solver.dual`, or cold where it is indefinite.

    Returns those of `lanes` that have a positive definite point to go on from.
    """
    for _ in range(2):
        definite = _evaluate(solver)
        if not any_lane(lanes & ~definite):
            break
        guess_cold(solver, shrinkage, ~definite)
    return lanes & definite


@step
def _evaluate(solver: Solver) -> Vector:
    p, corr, dual, precision, pivots, root, scale, _, _, work = solver
    for i in range(p):
        for entry in range(row_start(i), row_start(i) + i):
            store(work, entry, load(corr, entry) + load(dual, entry))
        store(work, row_start(i) + i, splat(work, 1.0))
    sweep(work, p, pivots)
    for entry in range(row_start(p)):
        store(precision, entry, -load(work, entry))
    definite = load(pivots, 0) > 0.0
    for i in range(p):
        definite = definite & (load(pivots, i) > 0.0)
        store(root, i, sqrt(load(precision, row_start(i) + i)))
        store(scale, i, 1.0 / load(root, i))
    return definite


@step
def ascend(
    solver: Solver,
    bounds: Vectors,
    active: Vector,
    tolerance: Vector,
    max_steps: int,
    stop: Flags,
) -> tuple[Vector, Vector]:
    """Improve the `active` lanes, after `start`, until their residual is within `tolerance`.

    `bounds` is one vector of penalties, or a triangle with a penalty for each entry.

    Returns the residual and the longest step taken. The residual is the largest violation of
    the optimality conditions, on the scale of partial correlations. A long step shows a flat
    direction, along which U is further from the solution than the residual suggests.
    """
    p = solver.p
    stride = int(len(bounds) > 1)
    length = splat(bounds, 1.0)
    longest, last_short = length, length
    credit, agreement = splat(bounds, _MOST_CREDIT), splat(bounds, _STEPS_AGREE)
    steps = 0
    while True:
        residual = _propose(solver, bounds, stride, length)
        active = active & (residual > _WHILE_WAITING * tolerance)
        if not any_lane(active & (residual > tolerance)) or steps == max_steps or stop[0]:
            return residual, longest
        steps += 1

        sweep(solver.work, p, solver.trial_pivots)
        gain, rounding = _determinant_gain(solver)
        balance = (1.0 + credit) * gain - 1.0
        accepted = active & (balance > -rounding)
        credit = where(accepted, minimum(balance * _CREDIT_KEPT, _MOST_CREDIT), credit)
        longest = where(accepted, maximum(length, longest), longest)

        long, short = _accept(solver, accepted)
        # Short steps settle the stiff directions; once the two lengths agree, a long one is safe.
        # The bar for that drifts, so that neither kind is used for long.
        go_short = short < agreement * long
        agreement = where(go_short, agreement * 0.9, agreement * 1.1)
        adapted = where(go_short, minimum(short, last_short), long)
        adapted = where(short > 0.0, minimum(adapted, _LONGEST_STEP), 1.0)
        last_short = where(accepted & (short > 0.0), short, last_short)
        length = where(accepted, adapted, length * _CUT_BACK)


@step
def _propose(solver: Solver, bounds: Vectors, stride: int, length: Vector) -> Vector:
    """Put the next U in `trial` and S + U in `work`; return the current point's residual."""
    p, corr, dual, precision, _, root, scale, trial, _, work = solver
    residual = splat(work, 0.0)
    for i in range(p):
        row, scale_i, worst = row_start(i), load(scale, i), splat(work, 0.0)
        for j in range(i):
            bound, current = load(bounds, (row + j) * stride), load(dual, row + j)
            scale_ij = scale_i * load(scale, j)
            gradient = load(precision, row + j) * scale_ij * scale_ij
            worst = maximum(abs(clip(current + gradient, bound) - current) * load(root, j), worst)
            proposed = clip(current + length * gradient, bound)
            store(trial, row + j, proposed)
            store(work, row + j, load(corr, row + j) + proposed)
        store(work, row + i, splat(work, 1.0))
        residual = maximum(worst * load(root, i), residual)
    return residual


@step
def _determinant_gain(solver: Solver) -> tuple[Vector, Vector]:
    """The trial's determinant over the current one (0 if indefinite), and its rounding error."""
    gain, trace = splat(solver.work, 1.0), splat(solver.work, 0.0)
    for i in range(solver.p):
        pivot = load(solver.trial_pivots, i)
        gain = where(pivot > 0.0, gain * (pivot / load(solver.pivots, i)), 0.0)
        trace = trace + load(solver.precision, row_start(i) + i)
    return gain, trace * (8.0 * np.finfo(solver.work.dtype).eps)


@step
def _accept(solver: Solver, accepted: Vector) -> tuple[Vector, Vector]:
    """Move the accepted lanes to the trial; return the long and short Barzilai-Borwein steps."""
    p, _, dual, precision, pivots, root, scale, trial, trial_pivots, work = solver
    move_move = move_change = change_change = splat(work, 0.0)
    for i in range(p):
        row = row_start(i)
        diagonal = where(accepted, -load(work, row + i), load(precision, row + i))
        root_i = sqrt(diagonal)
        scale_i = 1.0 / root_i
        store(precision, row + i, diagonal)
        store(root, i, root_i)
        store(scale, i, scale_i)
        store(pivots, i, where(accepted, load(trial_pivots, i), load(pivots, i)))
        for j in range(i):
            old_dual, old_precision = load(dual, row + j), load(precision, row + j)
            new_dual = where(accepted, load(trial, row + j), old_dual)
            new_precision = where(accepted, -load(work, row + j), old_precision)
            store(dual, row + j, new_dual)
            store(precision, row + j, new_precision)
            move = (new_dual - old_dual) * (root_i * load(root, j))
            change = (old_precision - new_precision) * (scale_i * load(scale, j))
            # Entries held at the box say nothing about the curvature of the free ones.
            change = where(move == 0.0, 0.0, change)
            move_move = move_move + move * move
            move_change = move_change + move * change
            change_change = change_change + change * change
    return move_move / move_change, move_change / change_change
