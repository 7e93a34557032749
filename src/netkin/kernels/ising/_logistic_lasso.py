"""Lasso logistic regressions on the same 0/1 columns, one per SIMD lane.

Each lane minimises  sum(log(1 + odds)) - targets . beta + penalty * sum(scales * |slopes|)
by proximal Newton steps. Coordinate descent solves each step's quadratic model, from which the
intercept has been eliminated.
"""

from typing import NamedTuple

import numpy as np

from netkin.kernels._buffers import new_vectors
from netkin.kernels._jit import allocator, step
from netkin.kernels._simd import any_lane, load, maximum, minimum, splat, store, where
from netkin.kernels._types import Vector, Vectors
from netkin.kernels.ising._binary_sums import (
    CODES,
    N_BUCKETS,
    QUAD,
    Bytes,
    column_sums,
    pair_sums,
    predict,
)

_MOST_STEPS = 100
_MOST_SWEEPS = 200
_SWEEP_PRECISION = 1e-4  # Squared, and relative to the first sweep's largest change.
_SAFE_STEP = 1.5  # A Newton step that moves no row's log odds further than this must descend.
_LEAST_CURVATURE = 1e-10
_MOST_DRIFT, _STEPS_ON_OLD_CURVATURE = 0.15, 4


class Lasso(NamedTuple):
    """The problems and their working arrays. Vectors by column end with the intercept's."""

    codes: Bytes
    targets: Vectors  # Each column's sum over the rows whose response is 1.
    scales: Vectors  # Infinite for a column that the lane may not use.
    beta: Vectors
    descent: Vectors  # Minus the loss's gradient.
    curvature: Vectors  # The slopes' Hessian, with the intercept eliminated.
    inverse_diagonal: Vectors
    centres: Vectors  # The columns' weighted means, then the total weight.
    drift: Vectors  # The steps' largest changes, summed since the curvature was computed.
    change: Vectors
    slack: Vectors
    tables: Vectors
    buckets: Vectors
    means: Vectors
    variances: Vectors


@allocator
def new_lasso(n: int, p: int) -> Lasso:
    """Room for `n` rows of `p` columns."""
    quads = (p + QUAD - 1) // QUAD
    width = QUAD * quads
    return Lasso(
        np.empty((quads, n), np.uint8),
        new_vectors(width + 1, np.float64),
        new_vectors(width + 1, np.float64),
        new_vectors(width + 1, np.float64),
        new_vectors(width + 1, np.float64),
        new_vectors(width * width, np.float64),
        new_vectors(width + 1, np.float64),
        new_vectors(width + 1, np.float64),
        new_vectors(1, np.float64),
        new_vectors(width + 1, np.float64),
        new_vectors(width + 1, np.float64),
        new_vectors(CODES * quads, np.float64),
        new_vectors(N_BUCKETS, np.float64),
        new_vectors(n, np.float64),
        new_vectors(n, np.float64),
    )


@step
def solve(
    lasso: Lasso, penalty: Vector, live: Vector, tolerance: float, is_warm: bool
) -> tuple[Vector, Vector]:
    """Move the live lanes' `beta` to the optimum. Returns the loss, and which lanes fell short.

    A lane is done once a step changes no coefficient by `tolerance`, in units of its curvature
    per row. `is_warm` says that the gradient and curvature of the last call still hold.
    """
    loss, limit = splat(lasso.beta, 0.0), tolerance**2 * len(lasso.means)
    for iteration in range(0 if is_warm else 1, _MOST_STEPS):
        if iteration:
            loss = where(live, _evaluate(lasso), loss)
        # The curvature costs most, and an old one serves until the coefficients have moved on.
        is_stale = any_lane(load(lasso.drift, 0) > _MOST_DRIFT) or (iteration == 1 and not is_warm)
        if iteration and (is_stale or iteration > _STEPS_ON_OLD_CURVATURE):
            _update_curvature(lasso)
        size, gain = _newton_step(lasso, penalty, live, limit)
        loss = loss - gain
        if iteration:
            live = live & ~(size < limit)
            if not any_lane(live):
                break
    return loss, live


@step
def _evaluate(lasso: Lasso) -> Vector:
    """The loss at `beta`; sets `descent`."""
    loss = predict(lasso.codes, lasso.beta, lasso.tables, lasso.means, lasso.variances)
    column_sums(lasso.codes, lasso.means, lasso.buckets, lasso.descent)
    for k in range(len(lasso.beta)):
        loss = loss - load(lasso.targets, k) * load(lasso.beta, k)
        store(lasso.descent, k, load(lasso.targets, k) - load(lasso.descent, k))
    return loss


@step
def _update_curvature(lasso: Lasso) -> None:
    curvature, centres, width = lasso.curvature, lasso.centres, len(lasso.beta) - 1
    pair_sums(lasso.codes, lasso.variances, lasso.buckets, curvature)
    store(lasso.drift, 0, splat(centres, 0.0))
    total = splat(centres, _LEAST_CURVATURE)
    for i in range(len(lasso.variances)):
        total = total + load(lasso.variances, i)
    store(centres, width, total)
    for k in range(width):
        store(centres, k, load(curvature, k * width + k) / total)
    for k in range(width):
        column_total = load(centres, k) * total
        for j in range(width):
            at = k * width + j
            store(curvature, at, load(curvature, at) - column_total * load(centres, j))
        diagonal = maximum(load(curvature, k * width + k), _LEAST_CURVATURE)
        store(lasso.inverse_diagonal, k, 1.0 / diagonal)


@step
def _newton_step(
    lasso: Lasso, penalty: Vector, live: Vector, limit: float
) -> tuple[Vector, Vector]:
    """Update `beta`, and `descent` by the model. Returns the squared size and the loss saved."""
    beta, change, descent, centres = lasso.beta, lasso.change, lasso.descent, lasso.centres
    width, zero = len(beta) - 1, splat(beta, 0.0)
    level = load(descent, width)
    for k in range(width):
        store(lasso.slack, k, load(descent, k) - level * load(centres, k))
        store(change, k, zero)
    goal = zero
    for sweep in range(_MOST_SWEEPS):
        largest = _sweep(lasso, penalty, live)
        if sweep == 0:
            goal = maximum(largest * _SWEEP_PRECISION, 1e-4 * limit)
        if not any_lane(largest > goal):
            break
    shift = where(live, level / load(centres, width), 0.0)
    size, rise, fall = shift * level, zero, zero
    for k in range(width):
        moved = load(change, k)
        shift = shift - moved * load(centres, k)
        size = maximum(moved * moved / load(lasso.inverse_diagonal, k), size)
        rise, fall = rise + maximum(moved, 0.0), fall + minimum(moved, 0.0)
    store(change, width, shift)
    store(lasso.slack, width, zero)
    share = _SAFE_STEP / maximum(maximum(rise + shift, -(fall + shift)), _SAFE_STEP)
    gain, furthest = zero, zero
    for k in range(width + 1):
        moved, before = share * load(change, k), load(descent, k)
        after = where(live, before + share * (load(lasso.slack, k) - before), before)
        gain = gain + 0.5 * moved * (before + after)
        store(beta, k, load(beta, k) + moved)
        store(descent, k, after)
        furthest = maximum(abs(moved), furthest)
    store(lasso.drift, 0, load(lasso.drift, 0) + furthest)
    return size, gain


@step
def _sweep(lasso: Lasso, penalty: Vector, live: Vector) -> Vector:
    """One pass of coordinate descent on `change`. Returns the largest squared move."""
    slack, width, largest = lasso.slack, len(lasso.beta) - 1, splat(lasso.beta, 0.0)
    for k in range(width):
        inverse, start = load(lasso.inverse_diagonal, k), load(lasso.beta, k)
        bound = penalty * load(lasso.scales, k) * inverse
        free = start + load(lasso.change, k) + load(slack, k) * inverse
        shrunk = free - minimum(maximum(free, -bound), bound)
        change = where(live, shrunk - start, 0.0)
        move = change - load(lasso.change, k)
        if any_lane(abs(move) > 0.0):
            store(lasso.change, k, change)
            largest = maximum(move * move / inverse, largest)
            for j in range(width):
                store(slack, j, load(slack, j) - move * load(lasso.curvature, k * width + j))
    return largest
