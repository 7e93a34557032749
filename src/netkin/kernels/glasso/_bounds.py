"""Solve one penalty roughly, in float32, and bound its EBIC from both sides."""

from typing import NamedTuple

import numpy as np

from netkin.kernels._jit import step
from netkin.kernels._simd import load, maximum, sqrt, where
from netkin.kernels._types import Flags, Vector, Vectors
from netkin.kernels.glasso._score import score, score_thresholded
from netkin.kernels.glasso._solver import Solver, ascend, start

N_NUMBERS = 5  # What is known of each lane's problem:
ROWS, EDGE_COST, CUT, LARGEST_PENALTY, PENALTY = range(N_NUMBERS)

_FLOAT32_FLOOR = 2e-6
_MAX_STEPS = 150
# An entry may be off by this many residuals, times the root of the longest step.
# The bound is empirical; tests/validation/test_selection.py must pass at full size after a change.
_MARGIN_SAFETY = 3.0


class Bounds(NamedTuple):
    """Each lane's EBIC is from `floor` to `ceiling`; they are infinite where nothing is known."""

    floor: Vector
    ceiling: Vector
    loss_floor: Vector  # the floor without the cost of the edges


@step
def bound_ebic(
    solver: Solver,
    numbers: Vectors,
    lanes: Vector,
    resolution: float,
    threshold: bool,
    targets: Vectors,
    stop: Flags,
) -> Bounds:
    """Solve `lanes` from the guess in `solver.dual`, and leave their solutions in `targets`.

    Sampling noise in an edge is about 1 / sqrt(n), and `resolution` is the share of it to resolve.
    """
    rows, penalty = load(numbers, ROWS), load(numbers, PENALTY)
    active = start(solver, penalty / load(numbers, LARGEST_PENALTY), lanes)
    tolerance = maximum(resolution / sqrt(rows), _FLOAT32_FLOOR)
    box = numbers[PENALTY : PENALTY + 1]
    residual, longest = ascend(solver, box, active, tolerance, _MAX_STEPS, stop)
    # A few steps may not have met the flat directions, which a large K_ii gives away.
    for i in range(solver.p):
        longest = maximum(load(solver.diagonal, i) * load(solver.diagonal, i), longest)
    margin = _MARGIN_SAFETY * sqrt(longest) * maximum(residual, _FLOAT32_FLOOR)

    result = score(solver, penalty, margin, targets)
    if threshold and not stop[0]:
        result = score_thresholded(solver, penalty, margin, targets, load(numbers, CUT))
    known = active & (residual < 30.0 * tolerance) & (abs(result.loss) < np.inf)
    loss_floor = where(known, rows * (result.loss - result.loss_error), -np.inf)
    loss_ceiling = where(known, rows * (result.loss + result.loss_error), np.inf)
    cost = load(numbers, EDGE_COST)
    return Bounds(
        loss_floor + result.fewest_edges * cost, loss_ceiling + result.most_edges * cost, loss_floor
    )
