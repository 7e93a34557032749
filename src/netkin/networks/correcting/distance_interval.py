"""From an observed squared distance and its noise to the true one, with an interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass

_HALVINGS = 40
_MOST_DOUBLINGS = 200


@dataclass(frozen=True)
class Distance:
    """The squared length of the edge differences, and summaries of their covariance V.

    `observed - total` is unbiased for the true squared length, with variance
    `2 squares + 4 along`.
    """

    observed: float
    total: float  # tr V
    squares: float  # tr V^2
    along: float  # d'Vd for the true differences d; unbiased, so it can be negative.


def true_squared_distance(distance: Distance, confidence: float) -> tuple[float, float, float]:
    """The median-unbiased estimate, and the interval's lower and upper end."""
    observed = distance.observed
    if min(distance.total, distance.squares) <= 0.0:  # Paired rows that are copies of each other.
        return observed, observed, observed
    law = _Law(distance.total, distance.squares, _variance_along_truth(distance))
    reach = observed + distance.total
    estimate = _last_true(lambda truth: law.score(observed, truth) > 0.0, 0.0, reach)
    null_median = _last_true(lambda value: law.score(value, 0.0) < 0.0, 0.0, distance.total)

    def fits(truth: float) -> bool:
        room = max(-law.score(null_median, truth), 0.0)
        return _unified_pvalue(law.score(observed, truth), room) > 1.0 - confidence

    low = _last_true(lambda truth: truth < estimate and not fits(truth), 0.0, reach)
    return estimate, low, _last_true(fits, estimate, reach)


def _variance_along_truth(distance: Distance) -> float:
    """The noise's variance in the direction of the true difference.

    Where that direction is lost in the noise, this tends to the variance in a typical one.
    """
    spread = math.sqrt(2.0 * distance.squares)
    typical = distance.squares / distance.total
    signal = max(distance.observed - distance.total, 0.0)
    return (max(distance.along, 0.0) + spread * typical) / (signal + spread)


@dataclass(frozen=True)
class _Law:
    """The scaled noncentral chi-square that has the observed distance's mean and variance."""

    total: float
    squares: float
    along: float

    def score(self, value: float, truth: float) -> float:
        """The normal score of `value` at a true squared distance, by Sankaran's approximation."""
        mean, second, third = self.total + truth, self.total + 2 * truth, self.total + 3 * truth
        ratio = (self.squares + 2.0 * self.along * truth) / mean**2
        power = 1.0 - 2.0 / 3.0 * mean * third / second**2
        bend = (power - 1.0) * (1.0 - 3.0 * power)
        centre = 1.0 + power * ratio * (power - 1.0 - 0.5 * (2.0 - power) * bend * ratio)
        spread = power * math.sqrt(2.0 * ratio) * (1.0 + 0.5 * bend * ratio)
        return (math.pow(value / mean, power) - centre) / spread


def _unified_pvalue(score: float, room: float) -> float:
    """Feldman and Cousins' p-value of a normal score whose mean is `room` above its floor.

    Equal tails would give the interval [0, 0] whenever the distance is small by luck. Ordering
    outcomes by their likelihood ratio moves the lower tail's share to the upper near the floor.
    """
    if room == 0.0:
        return _upper_tail(score) if score > 0.0 else 1.0
    root = abs(score) if score >= -room else math.sqrt(-room * (room + 2.0 * score))
    below = root if root <= room else (room**2 + root**2) / (2.0 * room)
    return _upper_tail(root) + _upper_tail(below)


def _upper_tail(score: float) -> float:
    return 0.5 * math.erfc(score / math.sqrt(2.0))


def _last_true(holds: Callable[[float], bool], start: float, step: float) -> float:
    """Where a condition that holds from `start` on stops holding; `start` if it never does."""
    for _ in range(_MOST_DOUBLINGS):
        if not holds(start + step):
            break
        step *= 2.0
    for _ in range(_HALVINGS):
        step /= 2.0
        if holds(start + step):
            start += step
    return start
