"""Read edges and the EBIC's loss off a solver, with their uncertainty.

The loss is `tr(S K) - log det K`, so that EBIC = n * loss + edges * cost per edge.
"""

from typing import NamedTuple

import numpy as np

from netkin.kernels._buffers import row_start
from netkin.kernels._jit import step
from netkin.kernels._simd import load, log, splat, store, where
from netkin.kernels._sweep import sweep
from netkin.kernels._types import Vector, Vectors
from netkin.kernels.glasso._solver import Solver, clip, precision_at

# The loss is first order in the error of K. This many times the residual's own share covers
# what the residual induces in the other entries.
_LOSS_SAFETY = 3.0


class Score(NamedTuple):
    """The loss and the edge count of each lane, as far as an inexact solution fixes them."""

    loss: Vector
    loss_error: Vector
    fewest_edges: Vector
    most_edges: Vector


@step
def score(solver: Solver, penalty: Vector, margin: Vector, targets: Vectors) -> Score:
    """Score the current point, whose entries may be off by `margin` as partial correlations.

    `targets` receives U, except at the certain edges. Those get their target, which lies
    outside the box. So it serves both as a list of edges and, clipped, as a warm start.
    """
    p, _, dual, gradient, diagonal, _, root, pivots, _, work = solver
    fewest = most = trace = violation = size = splat(work, 0.0)
    for i in range(p):
        row = row_start(i)
        for j in range(i):
            current, root_ij = load(dual, row + j), load(root, i) * load(root, j)
            target = current + load(gradient, row + j)
            excess = (abs(target) - penalty) * root_ij
            fewest = where(excess > margin, fewest + 1.0, fewest)
            most = where(excess > -margin, most + 1.0, most)
            store(targets, row + j, where(excess > margin, target, current))
            trace = trace + current * precision_at(solver, i, j)
            violation = violation + abs(clip(target, penalty) - current) * root_ij * root_ij
        store(targets, row + i, splat(work, 0.0))
        size = size + load(diagonal, i)
    # tr(S K) = tr((S + U) K) - tr(U K), and the first term is p.
    loss = _log_determinant(pivots, p) + (p - 2.0 * trace)
    error = 2.0 * _LOSS_SAFETY * penalty * violation + 8.0 * np.finfo(work.dtype).eps * size
    return Score(loss, error, fewest, most)


@step
def score_thresholded(
    solver: Solver, penalty: Vector, margin: Vector, targets: Vectors, cut: Vector
) -> Score:
    """Score K without its entries below `cut`, after `score`; the loss is NaN if indefinite."""
    p, corr, _, _, diagonal, _, root, _, pivots, work = solver
    fewest = most = trace = size = error = splat(work, 0.0)
    for i in range(p):
        row = row_start(i)
        for j in range(i):
            entry = precision_at(solver, i, j)
            kept = (abs(load(targets, row + j)) > penalty) & ~(abs(entry) < cut)
            store(work, row + j, where(kept, entry, 0.0))
            trace = trace + load(work, row + j) * load(corr, row + j)
        store(work, row + i, load(diagonal, i))
        size = size + load(diagonal, i)
    sweep(work, p, pivots)
    # The loss's gradient is S - inverse(K), which prices each entry's error.
    for i in range(p):
        row = row_start(i)
        for j in range(i + 1):
            doubt = margin * load(root, i) * load(root, j)
            slope = abs(load(corr, row + j) + load(work, row + j))
            if j == i:
                error = error + slope * doubt
                continue
            entry = abs(precision_at(solver, i, j))
            certain, possible = entry - doubt > cut, entry + doubt > cut
            certain = certain & (abs(load(targets, row + j)) > penalty)
            fewest = where(certain, fewest + 1.0, fewest)
            most = where(possible, most + 1.0, most)
            curvature = load(work, row + i) * load(work, row_start(j) + j)
            jump = entry * (slope + 2.0 * entry * curvature)
            error = error + 2.0 * where(certain, slope * doubt, where(possible, jump, 0.0))
    loss = size + 2.0 * trace - _log_determinant(pivots, p)
    return Score(loss, error + 8.0 * np.finfo(work.dtype).eps * size, fewest, most)


@step
def _log_determinant(pivots: Vectors, p: int) -> Vector:
    """NaN if a pivot is not positive."""
    total, product = splat(pivots, 0.0), splat(pivots, 1.0)
    for i in range(p):
        product = where(load(pivots, i) > 0.0, product * load(pivots, i), np.nan)
        # Few logarithms, as they are slow; enough that a float32 product stays in range.
        if i % 6 == 5 or i == p - 1:
            total = total + log(product)
            product = splat(pivots, 1.0)
    return total
