"""Monte Carlo maximum likelihood: the coefficients whose graphs have the observed statistics.

Each round simulates at some coefficients, starting from the observed graph, and takes a Newton
step within a trust region. A step that lowers the likelihood is halved. Once the draws surround
the observed statistics, the chains run on to the effective size, and reweighting does the rest.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from netkin.ergm.chains import N_CHAINS, Chains
from netkin.ergm.draws import effective_sizes, tilt
from netkin.ergm.errors import DegenerateModelError, degenerate
from netkin.ergm.model import Model
from netkin.kernels._types import Floats

_FIRST_LENGTH = 48  # Draws a chain.
# Distances are in standard deviations of the simulated statistics.
_NEAR = 0.5
_FIRST_RADIUS = 2.0
_JUMP = 8.0
_LARGEST_CHANGE = 1.5  # Of any coefficient in one step.
_SLOW = 25  # Draws that are worth one independent draw.
_SIGNS_NEEDED = 5  # Rounds that look degenerate, before the model is called so.

_JUMPS = "small changes of the coefficients throw its graphs far from the observed one"
_SPLITS = "its graphs fall into two distinct groups"
_ON_HULL = (
    "The observed statistics lie at the edge of what graphs can have, so some coefficient is "
    "infinite. Drop a term."
)


@dataclass(frozen=True)
class Estimate:
    """Coefficients, their covariance, their Monte Carlo errors and the draws behind them."""

    coef: Floats
    covariance: Floats
    error: Floats
    n_draws: int  # For each chain.
    spread: Floats  # The statistics' covariance.


class _Round:
    """Draws at one set of coefficients, as offsets from the observed statistics."""

    def __init__(self, coef: Floats, offsets: Floats) -> None:
        self.coef, self.offsets = coef, offsets
        self.rows = offsets.reshape(-1, len(coef))
        self.mean = self.rows.mean(axis=0)
        centred = self.rows - self.mean
        covariance = centred.T @ centred / len(centred)
        # A count that has not varied yet is taken to be about to.
        covariance += np.diag(1 / len(centred) + 1e-9 * np.diag(covariance))
        self.root = np.linalg.cholesky(covariance)
        self.white = np.linalg.inv(self.root).T
        self.gap = float(np.linalg.norm(self.mean @ self.white))
        columns = np.concatenate([offsets, offsets @ self.white], axis=2)
        self.effective_size = float(effective_sizes(columns).min())

    def newton_step(self, radius: float) -> Floats:
        step: Floats = -self.white @ (self.mean @ self.white) / max(1, self.gap / radius)
        return step / max(1, float(np.abs(step).max()) / _LARGEST_CHANGE)

    def length_of(self, step: Floats) -> float:
        return float(np.linalg.norm(step @ self.root))

    def is_near(self) -> bool:
        """Whether the gap is small, or could be noise."""
        return self.gap**2 < _NEAR**2 + 2 * len(self.coef) / self.effective_size

    def looks_degenerate(self, dip: float) -> bool:
        """Whether the draws form two groups, between which the chains seldom cross.

        Counts in tiny graphs have gaps and many modes, but the chains pass freely between those.
        """
        is_slow = len(self.rows) >= _SLOW * self.effective_size
        return is_slow and (self._avoids_observed() or self._has_valley(dip))

    def _avoids_observed(self) -> bool:
        """Whether the draws fall on both sides of the observed graph, and hardly any beside it."""
        rows = self.rows
        beside = (np.abs(rows) <= rows.std(axis=0) / 4 + 1e-9).mean(axis=0)
        straddles = (rows.min(axis=0) < 0) & (rows.max(axis=0) > 0)
        return bool(((beside < 0.02) & straddles).any())  # A normal law has 0.2 there.

    def _has_valley(self, dip: float) -> bool:
        """Whether a statistic's density falls to `dip` times the lower of two sizeable peaks."""
        for column in self.rows[:: len(self.rows) // 5000 + 1].T:
            grid = np.linspace(np.quantile(column, 0.01), np.quantile(column, 0.99), 40)
            density = np.exp(-0.5 * ((grid[:, None] - column) / max(column.std() / 6, 1)) ** 2)
            height = density.sum(axis=1)
            rim = np.minimum(
                np.maximum.accumulate(height), np.maximum.accumulate(height[::-1])[::-1]
            )
            below = (column < grid[:, None]).mean(axis=1)
            if ((height < dip * rim) & (below > 0.1) & (below < 0.9)).any():
                return True
        return False


def maximize(
    model: Model,
    chains: Chains,
    observed: Floats,
    starts: tuple[Floats, Floats],
    effective_size: int,
    spend: Callable[[int], None],
) -> Estimate:
    """Search from a safe start by way of a guess. `spend` raises if proposals would run out."""

    def draw(coef: Floats, length: int, burn_in: int) -> Floats:
        spend(N_CHAINS * (length + burn_in) * chains.interval)
        return chains.run(model, coef, length, burn_in * chains.interval)[:, 0] - observed

    def new_round(coef: Floats) -> _Round:
        chains.restart()
        return _Round(coef, draw(coef, length, length // 4))

    def failure(sign: str) -> DegenerateModelError:
        cause = f"{sign} ({_range_of_worst(model, observed, trial)})"
        return degenerate(cause, model.names, chains.fixed_edges)

    length, radius = _FIRST_LENGTH, _FIRST_RADIUS
    jumps = splits = on_hull = 0
    anchor = new_round(starts[0])
    step = starts[1] - starts[0]
    while True:
        trial = new_round(anchor.coef + step)
        length = math.ceil(1.05 * length)
        gain = -float(step @ (anchor.mean + trial.mean)) / 2  # In log-likelihood, by trapezoid.
        taken = anchor.length_of(step)
        if gain < -1:
            moved = np.linalg.norm((trial.mean - anchor.mean) @ anchor.white)
            jumps += bool(taken < 1 and moved > _JUMP)
            if jumps >= _SIGNS_NEEDED:
                raise failure(_JUMPS)
            step, radius = step / 2, max(min(radius, taken / 2), _NEAR)
            continue
        if taken > radius / 2 and float(step @ trial.mean) < 0:
            radius *= 2  # The step fell short.
        while trial.is_near() and trial.effective_size < effective_size:
            splits += trial.looks_degenerate(dip=0.25)  # Few draws need a deep valley.
            if splits >= _SIGNS_NEEDED:
                raise failure(_SPLITS)
            have = trial.offsets.shape[1]
            more = math.ceil(have * min(1.1 * effective_size / trial.effective_size - 1, 1))
            longer = np.concatenate([trial.offsets, draw(trial.coef, more, 0)], axis=1)
            trial = _Round(trial.coef, longer)
            length = max(length, longer.shape[1] // 2)
        anchor, step = trial, trial.newton_step(radius)
        if trial.is_near():
            if trial.looks_degenerate(dip=0.8):
                raise failure(_SPLITS)
            found = tilt(trial.rows)
            if found is None:
                on_hull += 1
                length = 2 * trial.offsets.shape[1]
                step = step * 0 if trial.gap < _NEAR else step
                if on_hull >= _SIGNS_NEEDED:
                    raise DegenerateModelError(_ON_HULL)
            elif _keeps_weight(trial.rows @ found[0]):
                return _estimate(trial, *found)
            else:
                step = found[0] / 2


def _keeps_weight(scores: Floats) -> bool:
    """Whether reweighting by `exp(scores)` leaves most of the draws' worth."""
    weights = np.exp(scores - scores.max())
    return bool(weights.sum() ** 2 > 0.7 * len(weights) * (weights @ weights))


def _estimate(final: _Round, shift: Floats, spread: Floats) -> Estimate:
    covariance = np.linalg.inv(spread).astype(float)
    weights = np.exp(final.offsets @ shift)
    influence = (weights / weights.mean())[..., None] * (final.offsets @ covariance)
    error = influence.std(axis=(0, 1)) / np.sqrt(effective_sizes(influence))
    return Estimate(final.coef + shift, covariance, error, final.offsets.shape[1], spread)


def _range_of_worst(model: Model, observed: Floats, last: _Round) -> str:
    worst = int((np.abs(last.rows).max(axis=0) / (np.abs(observed) + 1)).argmax())
    low, high = observed[worst] + np.quantile(last.rows[:, worst], (0, 1))
    return (
        f"{model.names[worst]} is {observed[worst]:,.6g}, and from {low:,.6g} to {high:,.6g} "
        "in simulation"
    )
