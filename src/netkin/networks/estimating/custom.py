"""A user's own estimator: a function from rows to weights."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from netkin._core.arrays import real_array
from netkin._core.samples import Sample
from netkin.kernels._frobenius import diagonal_counts
from netkin.kernels._types import Floats


class CustomModel:
    """Calls the function from one thread at a time, as it may keep state between calls."""

    def __init__(self, function: Callable[[Floats], Any]) -> None:
        self._function, self._lock = function, threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return CustomModel, (self._function,)  # A lock cannot go to another process.

    def fit(self, sample: Sample) -> Floats:
        """An observed group's weights. The function's own errors pass through."""
        weights = self._weights(sample.values.copy())
        unusable = ~np.isfinite(weights)
        if unusable.any():
            raise ValueError(
                f"The model gave NaN or infinite weights for {sample.name}, at columns "
                f"{sample.list_columns(unusable.any(axis=0))}. Use 0 for an absent edge."
            )
        return weights

    def refit(self, rows: Floats) -> Floats | None:
        """A resampled group's weights, or None if the function cannot estimate them."""
        try:
            with np.errstate(all="ignore"):  # Such failures are counted, not announced singly.
                weights = self._weights(rows)
        except ValueError, ArithmeticError, RuntimeError:  # NumPy's LinAlgError is a ValueError.
            return None
        return weights if np.isfinite(weights).all() else None

    def _weights(self, rows: Floats) -> Floats:
        p = rows.shape[1]
        with self._lock:
            weights = np.array(real_array(self._function(rows), "The model's result"), np.float64)
        if weights.shape != (p, p):
            raise TypeError(
                f"The model must return weights of the shape {(p, p)}, not {weights.shape}."
            )
        if not diagonal_counts(weights.diagonal()):
            np.fill_diagonal(weights, 0.0)
        return weights
