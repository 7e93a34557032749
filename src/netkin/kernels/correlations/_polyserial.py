"""The polyserial correlation of a continuous and an ordinal column, given its thresholds."""

import math

from netkin.kernels._jit import step
from netkin.kernels._normal import density_and_cdf
from netkin.kernels._simd import LANES64, lane_sum, load, splat, where
from netkin.kernels._types import Floats
from netkin.kernels.correlations._likelihood_search import MAX_STEPS, OPEN, next_guess

NO_CUT = 1e3  # Stands for an infinite threshold.
SCORE, LOW, HIGH = range(3)
_UNRESOLVED = 1e-100


@step
def polyserial(cases: Floats, n: int, start: float) -> float:
    """The most likely correlation of `n` cases: a z-score, and the cuts around the answer.

    `cases` needs room for one more vector.
    """
    n_vectors = -(-n // LANES64)
    for at in range(n, n_vectors * LANES64):  # A certain answer adds nothing to the likelihood.
        cases[SCORE, at], cases[LOW, at], cases[HIGH, at] = 0.0, -NO_CUT, NO_CUT
    rho, bracket = max(-0.9, min(start, 0.9)), OPEN
    for steps in range(MAX_STEPS):
        slope, curvature = _derivatives(cases, n_vectors, rho)
        rho, bracket, settled = next_guess(rho, slope, curvature, bracket, steps)
        if settled:
            break
    return rho


@step
def _derivatives(cases: Floats, n_vectors: int, rho: float) -> tuple[float, float]:
    stretch = 1.0 / (1.0 - rho * rho)
    scale = math.sqrt(stretch)
    slopes = curvatures = splat(cases, 0.0)
    for v in range(n_vectors):
        z, low, high = load(cases[SCORE], v), load(cases[LOW], v), load(cases[HIGH], v)
        # Mirrored into the lower tail, where a difference of probabilities keeps its digits.
        mirror = low + high > z * (2.0 * rho)
        z, low, high = where(mirror, -z, z), where(mirror, -high, low), where(mirror, -low, high)
        share = first = second = splat(cases, 0.0)
        for cut in (low, high):
            x = (cut - z * rho) * scale
            speed = (cut * rho - z) * (scale * stretch)
            turn = (cut * scale + speed * (3.0 * rho)) * stretch
            density, below = density_and_cdf(x)
            share, first = below - share, density * speed - first
            second = density * (turn - x * speed * speed) - second
        # So far out, the logarithm of the probability is that of the density.
        resolved = share > _UNRESOLVED
        change = where(resolved, first / share, -x * speed)
        slopes = slopes + change
        bend = where(resolved, second / share - change * change, -x * turn - speed * speed)
        curvatures = curvatures + bend
    return lane_sum(slopes), lane_sum(curvatures)
