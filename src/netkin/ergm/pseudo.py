"""Change statistics, and the logistic regression of ties on them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from netkin.ergm.chains import State, unpack
from netkin.ergm.draws import whitening
from netkin.ergm.model import Model
from netkin.kernels._types import Floats
from netkin.kernels.ergm._dyads import change_statistics

_BLOCK_ENTRIES = 1 << 20
_NEWTON_STEPS = 60
_LARGEST_EXPONENT = 700.0  # Beyond it, exp soon overflows.


@dataclass(frozen=True)
class Design:
    """The distinct rows of change statistics, with how many pairs and ties have each."""

    changes: Floats
    pairs: Floats
    ties: Floats

    def with_intercept(self) -> Design:
        """With a last column of ones."""
        changes = np.column_stack([self.changes, np.ones(len(self.pairs))])
        return Design(changes, self.pairs, self.ties)

    def log_likelihood(self, coef: Floats) -> float:
        """The log of the pseudo-likelihood."""
        logits = self.changes @ coef
        return float(self.ties @ logits - self.pairs @ np.logaddexp(0, logits))


def logistic(logits: Floats) -> Floats:
    """Probabilities from log odds."""
    probabilities: Floats = np.reciprocal(1.0 + np.exp(np.minimum(-logits, _LARGEST_EXPONENT)))
    return probabilities


def change_blocks(model: Model, state: State, energies: Floats) -> Iterator[tuple[int, Floats]]:
    """Each block's first node, and its changes in each energy: (energies, nodes, all nodes)."""
    height = max(1, _BLOCK_ENTRIES // (model.n * len(energies)))
    for first in range(0, model.n, height):
        block = np.zeros((len(energies), min(height, model.n - first), model.n))
        for k in range(len(energies)):
            change_statistics(state.rows, first, energies[k], model.needs, block[k])
        yield first, block


def design_of(model: Model, state: State) -> Design:
    """The regression's data: one case for each possible edge."""
    parts = []
    for first, block in change_blocks(model, state, model.energies):
        nodes, others = np.arange(first, first + block.shape[1]), np.arange(model.n)
        cases = nodes[:, None] != others if model.directed else nodes[:, None] < others
        ties = unpack(state.rows[nodes, 0], model.n)[cases]
        parts.append(_merged(block[:, cases].T, np.ones(len(ties)), ties.astype(float)))
    return Design(*_merged(*map(np.concatenate, zip(*parts, strict=True))))


def _merged(changes: Floats, pairs: Floats, ties: Floats) -> tuple[Floats, Floats, Floats]:
    # Sorting one mixed column is far quicker than sorting rows; only equal neighbours merge.
    order = np.argsort(changes @ np.exp(np.sin(np.arange(changes.shape[1]))))
    changes = changes[order]
    starts = np.flatnonzero(np.diff(changes, axis=0, prepend=np.nan).any(axis=1))
    counts = (np.add.reduceat(values[order], starts) for values in (pairs, ties))
    return changes[starts], next(counts), next(counts)


def regress(design: Design, ridge: float = 0.0) -> tuple[Floats, Floats] | None:
    """The logistic regression's coefficients and their covariance; None if not finite or unique.

    With a `ridge` there is always an answer, which serves as a start.
    """
    moments = (design.changes.T * design.pairs) @ design.changes / design.pairs.sum()
    white = np.diag((np.diag(moments) + 1) ** -0.5) if ridge else whitening(moments)
    if white is None:
        return None
    scaled, coef = Design(design.changes @ white, design.pairs, design.ties), np.zeros(len(white))

    def objective(coef: Floats) -> float:
        return scaled.log_likelihood(coef) - ridge * float(coef @ coef) / 2

    for _ in range(_NEWTON_STEPS):
        chance = logistic(scaled.changes @ coef)
        gradient = (design.ties - design.pairs * chance) @ scaled.changes - ridge * coef
        information = (scaled.changes.T * (design.pairs * chance * (1 - chance))) @ scaled.changes
        information += ridge * np.eye(len(coef))
        if np.linalg.eigvalsh(information)[0] < 1e-9:
            return None
        step = np.linalg.solve(information, gradient)
        # Where the changes separate ties from the rest, the gradient fades but the steps do not.
        if np.abs(step).max() < 1e-6:
            return white @ (coef + step), white @ np.linalg.inv(information) @ white.T
        floor = objective(coef) * (1 + 1e-12)
        coef += next((step / 2**k for k in range(30) if objective(coef + step / 2**k) >= floor), 0)
    return None
