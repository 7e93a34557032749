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
from netkin.kernels._jit import allocator, inlined, step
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
    gradient: Vectors  # K_ij / (K_ii K_jj), with K = inverse(S + U); its diagonal is unused
    diagonal: Vectors  # K_ii
    reciprocal: Vectors  # 1 / K_ii
    root: Vectors  # sqrt(K_ii)
    pivots: Vectors  # of S + U
    trial_pivots: Vectors
    work: Vectors  # the S + U that is being tried, and then minus its inverse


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
        new_vectors(p, dtype),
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
    """Invert the guess in `solver.dual`, or a cold one where it is indefinite.

    Returns those of `lanes` that have a positive definite point to go on from.
    """
    p, work, pivots = solver.p, solver.work, solver.trial_pivots
    for attempt in range(2):
        for entry in range(row_start(p)):
            store(work, entry, load(solver.corr, entry) + load(solver.dual, entry))
        for i in range(p):
            store(work, row_start(i) + i, splat(work, 1.0))
        sweep(work, p, pivots)
        definite = lanes
        for i in range(p):
            definite = definite & (load(pivots, i) > 0.0)
        if attempt == 1 or not any_lane(lanes & ~definite):
            break
        guess_cold(solver, shrinkage, ~definite)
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
    length = splat(bounds, 1.0)
    longest, last_short = length, length
    credit, agreement = splat(bounds, _MOST_CREDIT), splat(bounds, _STEPS_AGREE)
    every_lane = active | ~active
    residual, _, _ = _accept(solver, bounds, length, every_lane, ~every_lane)  # `start`'s point
    for _ in range(max_steps):
        active = active & (residual > _WHILE_WAITING * tolerance)
        if not any_lane(active & (residual > tolerance)) or stop[0]:
            break
        _try_step(solver, bounds, length)
        gain, rounding = _determinant_gain(solver)
        balance = (1.0 + credit) * gain - 1.0
        accepted = active & (balance > -rounding)
        credit = where(accepted, minimum(balance * _CREDIT_KEPT, _MOST_CREDIT), credit)
        longest = where(accepted, maximum(length, longest), longest)

        residual, long, short = _accept(solver, bounds, length, accepted, accepted)
        # Short steps settle the stiff directions; once the two lengths agree, a long one is safe.
        # The bar for that drifts, so that neither kind is used for long.
        go_short = short < agreement * long
        agreement = where(go_short, agreement * 0.9, agreement * 1.1)
        adapted = where(go_short, minimum(short, last_short), long)
        adapted = where(short > 0.0, minimum(adapted, _LONGEST_STEP), 1.0)
        last_short = where(accepted & (short > 0.0), short, last_short)
        length = where(accepted, adapted, length * _CUT_BACK)
    return residual, longest


@step
def _try_step(solver: Solver, bounds: Vectors, length: Vector) -> None:
    """Invert S + U after a step, in `solver.work`."""
    p, work, stride = solver.p, solver.work, int(len(bounds) > 1)
    # Backwards, to begin with what the last pass left in the cache.
    for entry in range(row_start(p) - 1, -1, -1):
        stepped = load(solver.dual, entry) + length * load(solver.gradient, entry)
        store(work, entry, load(solver.corr, entry) + clip(stepped, load(bounds, entry * stride)))
    for i in range(p):
        store(work, row_start(i) + i, splat(work, 1.0))
    sweep(work, p, solver.trial_pivots)


@step
def _determinant_gain(solver: Solver) -> tuple[Vector, Vector]:
    """The trial's determinant over the current one (0 if indefinite), and its rounding error."""
    gain, trace = splat(solver.work, 1.0), splat(solver.work, 0.0)
    for i in range(solver.p):
        pivot = load(solver.trial_pivots, i)
        gain = where(pivot > 0.0, gain * (pivot / load(solver.pivots, i)), 0.0)
        trace = trace + load(solver.diagonal, i)
    return gain, trace * (8.0 * np.finfo(solver.work.dtype).eps)


@step
def _accept(
    solver: Solver, bounds: Vectors, length: Vector, inverted: Vector, moved: Vector
) -> tuple[Vector, Vector, Vector]:
    """Take K from the trial in the lanes `inverted`, and make its step in the lanes `moved`.

    Returns the residual, and the long and short Barzilai-Borwein steps.
    """
    p, _, dual, gradient, diagonal, reciprocal, root, pivots, trial_pivots, work = solver
    stride = int(len(bounds) > 1)
    for i in range(p):
        k_ii = where(inverted, -load(work, row_start(i) + i), load(diagonal, i))
        store(diagonal, i, k_ii)
        store(reciprocal, i, 1.0 / k_ii)
        store(root, i, sqrt(k_ii))
        store(pivots, i, where(inverted, load(trial_pivots, i), load(pivots, i)))

    residual = move_move = move_change = change_change = splat(work, 0.0)
    for i in range(1, p):
        row, factor, root_i = row_start(i), -load(reciprocal, i), load(root, i)
        for j in range(i):
            bound = load(bounds, (row + j) * stride)
            old_dual, old_gradient = load(dual, row + j), load(gradient, row + j)
            new_dual = where(moved, clip(old_dual + length * old_gradient, bound), old_dual)
            tried = load(work, row + j) * factor * load(reciprocal, j)
            new_gradient = where(inverted, tried, old_gradient)
            store(dual, row + j, new_dual)
            store(gradient, row + j, new_gradient)

            root_ij = root_i * load(root, j)
            violation = abs(clip(new_dual + new_gradient, bound) - new_dual)
            residual = maximum(violation * root_ij, residual)
            move = (new_dual - old_dual) * root_ij
            # Entries held at the box say nothing about the curvature of the free ones.
            change = where(move == 0.0, 0.0, (old_gradient - new_gradient) * root_ij)
            move_move = move_move + move * move
            move_change = move_change + move * change
            change_change = change_change + change * change
    return residual, move_move / move_change, move_change / change_change


@inlined
def precision_at(solver: Solver, i: int, j: int) -> Vector:
    """K_ij, for j below i."""
    scaled = load(solver.gradient, row_start(i) + j)
    return scaled * load(solver.diagonal, i) * load(solver.diagonal, j)
