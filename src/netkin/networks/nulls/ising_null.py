"""Splits of 0/1 rows under the null of one network, with each group's own thresholds.

If groups share all interactions and differ in their thresholds t, the interactions cancel from
the odds of a row's group: they are proportional to exp(t . row). Drawing groups with those odds
is the conditional permutation test of Berrett, Wang, Barber and Samworth (2020).
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from netkin._core.errors import ConvergenceWarning, warn
from netkin.kernels._random import Key
from netkin.kernels._types import Floats, Integers
from netkin.kernels.resampling._splits import Rows
from netkin.kernels.resampling._tilted_splits import draw_tilted_splits

_SWEEPS = 12
_PAIRS_WANTED, _MOST_ROUNDS = 200_000, 16
_RIDGE = 0.05  # Keeps the thresholds finite when the answers give a row's group away.
_MOST_ITERATIONS = 1000
_LEAST_LEANING = -300.0  # A product of two odds must not round to 0.


class ThresholdSplits:
    """Draws splits of pooled rows; each depends on `key` and its own number alone.

    Group g has rows `bounds[g]` to `bounds[g + 1]` of `answers`, and those places in a split.
    Rows change groups only within `blocks`: their strata, or their people if they are paired.
    """

    def __init__(
        self, answers: NDArray[np.uint8], bounds: Integers, blocks: Integers, key: Key
    ) -> None:
        n = len(answers)
        self._key, self._bounds = key, bounds
        self._groups = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        self._places = np.argsort(blocks, kind="stable")
        self._block_ends = np.cumsum(np.unique(blocks, return_counts=True)[1])
        pairs = _exchangeable_pairs(self._groups, blocks, np.random.default_rng(key))
        self.thresholds = _relative_thresholds(answers.astype(np.float64), self._groups, *pairs)
        leaning = answers @ self.thresholds.T
        leaning -= leaning.max(axis=1, keepdims=True)
        self._odds = np.exp(np.maximum(leaning, _LEAST_LEANING))
        # All chains start one chain's length from the observed split. That makes it exchangeable
        # with the replicates however slowly they mix (Besag and Clifford, 1989).
        self._start = np.arange(n, dtype=np.uint32)
        self._start = self.draw(np.array([-1]))[0]
        self.seconds_each = 6e-9 * _SWEEPS * n

    def rows(self, numbers: Integers) -> Iterator[Rows]:
        """Each group's rows in the replicates `numbers`."""
        return (each.copy() for each in np.split(self.draw(numbers), self._bounds[1:-1], axis=1))

    def draw(self, numbers: Integers) -> Rows:
        """The splits of the replicates `numbers`, one a row."""
        splits = np.empty((len(numbers), len(self._start)), np.uint32)
        layout = self._groups, self._places, self._block_ends
        draw_tilted_splits(self._key, numbers, self._odds, *layout, self._start, _SWEEPS, splits)
        return splits


def _exchangeable_pairs(
    groups: Integers, blocks: Integers, rng: np.random.Generator
) -> tuple[Integers, Integers, int]:
    """Random pairs of rows of one block and two groups, and how many rounds of them."""
    rounds = min(max(_PAIRS_WANTED // len(groups), 2), _MOST_ROUNDS)
    orders = np.array([np.lexsort((rng.random(len(groups)), blocks)) for _ in range(rounds)])
    first, second = orders[:, :-1].ravel(), orders[:, 1:].ravel()
    usable = (blocks[first] == blocks[second]) & (groups[first] != groups[second])
    return first[usable], second[usable], rounds


def _relative_thresholds(
    answers: Floats, groups: Integers, first: Integers, second: Integers, rounds: int
) -> Floats:
    """Each group's thresholds less the groups' mean, `(groups, p)`.

    They maximise the likelihood that each pair of rows is in its groups and not swapped. That
    needs no intercepts, so it serves paired rows and small strata too.
    """
    from scipy.optimize import minimize

    (n, p), k = answers.shape, int(groups[-1]) + 1
    rows = np.array([first, second, first, second])
    cells = rows * k + groups[[first, second, second, first]]
    signs = np.array([-1.0, -1.0, 1.0, 1.0])

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        swap_log_odds = signs @ (answers @ flat.reshape(p, k)).ravel()[cells]
        losses = np.logaddexp(0.0, swap_log_odds)
        pulls = np.outer(signs, np.exp(swap_log_odds - losses))
        by_cell = np.bincount(cells.ravel(), pulls.ravel(), n * k).reshape(n, k)
        gradient = (answers.T @ by_cell).ravel() / rounds + 2.0 * _RIDGE * flat
        return float(losses.sum() / rounds + _RIDGE * (flat @ flat)), gradient

    options = {"maxiter": _MOST_ITERATIONS, "ftol": 1e-8}
    fit = minimize(loss_and_gradient, np.zeros(p * k), jac=True, method="L-BFGS-B", options=options)
    if fit.nit >= _MOST_ITERATIONS:
        warn(
            "The fit of the groups' thresholds reached its cap on steps, so the test may not "
            "allow fully for their differences.",
            ConvergenceWarning,
        )
    return np.asarray(fit.x).reshape(p, k).T
