"""The normal distribution, on float64 vectors where many values are needed at once."""

import math

import numpy as np

from netkin.kernels._jit import step
from netkin.kernels._simd import maximum, minimum, where
from netkin.kernels._types import Vector

_ROOT_2PI = math.sqrt(2.0 * math.pi)
_SQUARINGS = 8
_LOWEST_POWER = -float(2**_SQUARINGS)
_TAYLOR = tuple(1.0 / math.factorial(power) for power in range(10, -1, -1))
_FARTHEST, _BEND = 23.0, 4.0  # In standard deviations; the density is 0 beyond the first.


def _fit_mills_ratio(n_terms: int = 19) -> tuple[float, ...]:
    """The polynomial in t = (x - 4) / (x + 4) for (x + 4) times the upper tail over the density."""
    top = (_FARTHEST - _BEND) / (_FARTHEST + _BEND)
    t = (top - 1 + (top + 1) * np.cos(np.pi * (np.arange(n_terms) + 0.5) / n_terms)) / 2
    x = _BEND * (1 + t) / (1 - t)
    tails = np.array([math.erfc(each / math.sqrt(2.0)) / 2 for each in x])
    ratios = (x + _BEND) * tails * _ROOT_2PI * np.exp(x * x / 2)
    return tuple(np.linalg.solve(np.vander(t), ratios).tolist())


_MILLS = _fit_mills_ratio()


@step
def exp_of_negative(x: Vector) -> Vector:
    """exp(x) for x <= 0: to 1e-13 of its value down to -40, more roughly below, 0 below -256."""
    small = maximum(x, _LOWEST_POWER) * (-1.0 / _LOWEST_POWER)
    power = small * _TAYLOR[0] + _TAYLOR[1]
    for term in range(2, len(_TAYLOR)):
        power = power * small + _TAYLOR[term]
    for _ in range(_SQUARINGS):
        power = power * power
    return where(x > _LOWEST_POWER, power, 0.0)


@step
def density_and_cdf(x: Vector) -> tuple[Vector, Vector]:
    """The density and the probability below `x`, which keeps its digits in the lower tail."""
    density = exp_of_negative(x * x * -0.5) * (1.0 / _ROOT_2PI)
    reciprocal = 1.0 / (minimum(abs(x), _FARTHEST) + _BEND)
    t = 1.0 - reciprocal * (2.0 * _BEND)
    ratio = t * _MILLS[0] + _MILLS[1]
    for term in range(2, len(_MILLS)):
        ratio = ratio * t + _MILLS[term]
    tail = density * ratio * reciprocal
    return density, where(x < 0.0, tail, 1.0 - tail)


@step
def density(x: float) -> float:
    """The density at one point."""
    return math.exp(-0.5 * x * x) / _ROOT_2PI


@step
def quantile(share: float) -> float:
    """The point with this share of the distribution below it, by Halley's method."""
    tail = min(share, 1.0 - share)
    t = math.sqrt(-2.0 * math.log(tail))
    # Abramowitz and Stegun's 26.2.22 is within 0.003; each step triples its digits.
    x = (2.30753 + 0.27061 * t) / (1.0 + (0.99229 + 0.04481 * t) * t) - t
    for _ in range(2):
        change = (0.5 * math.erfc(-x / math.sqrt(2.0)) - tail) / density(x)
        x -= change / (1.0 + 0.5 * x * change)
    return x if share < 0.5 else -x
