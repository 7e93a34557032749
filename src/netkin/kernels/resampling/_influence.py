"""How much each row moves each partial correlation.

Both kernels take `residuals` `(p, n)`, each column's given all others with mean square 1; each
row's `leverage` in all columns; and the partial correlations `edges`, in `triu_indices` order.
docs/corrected.md derives the formulas.
"""

import math

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import kernel, reduction, step
from netkin.kernels._types import Floats

_LEAST_ROOM = 1e-9  # A row that alone determines a column has leverage 1.


@kernel
def edge_variances(
    residuals: Floats, leverage: Floats, edges: Floats, rank: int, raw: Floats, unbiased: Floats
) -> None:
    """Each edge's sum of squared influences, and its sampling variance.

    `rank` counts what an edge is conditioned on: other columns, covariates and the mean.
    """
    edge = 0
    for j in range(len(residuals)):
        for k in range(j + 1, len(residuals)):
            raw[edge], unbiased[edge] = _variances(
                residuals[j], residuals[k], leverage, edges[edge], rank
            )
            edge += 1


@kernel
def fill_influence(
    residuals: Floats, leverage: Floats, edges: Floats, scales: Floats, n: int,
    influence: NDArray[np.float32],
) -> None:  # fmt: skip
    """The influence `(edges, rows)` of some of `n` rows, times each edge's scale."""
    edge = 0
    for j in range(len(residuals)):
        for k in range(j + 1, len(residuals)):
            x, y, out = residuals[j], residuals[k], influence[edge]
            weight, scale = edges[edge], scales[edge]
            for i in range(len(leverage)):
                out[i] = scale * _row_terms(x[i], y[i], leverage[i], weight, 1.0 / n)[0]
            edge += 1


@step
def _row_terms(
    x: float, y: float, leverage: float, weight: float, per_row: float
) -> tuple[float, float, float, float]:
    """A row's influence, then, given the other columns, its two shares and 1 - leverage."""
    unit = per_row / (1.0 - weight * weight)
    first, second = (x + weight * y) ** 2 * unit, (y + weight * x) ** 2 * unit
    room = max(1.0 - leverage + first + y * y * per_row, _LEAST_ROOM)
    slope = (x * y + 0.5 * weight * (x * x + y * y)) * per_row
    return slope / max(room - 0.5 * (first + second), _LEAST_ROOM), first, second, room


@reduction
def _variances(
    x: Floats, y: Floats, leverage: Floats, weight: float, rank: int
) -> tuple[float, float]:
    raw = leaked_first = leaked_second = leaked_own = feedback = 0.0
    for i in range(len(x)):
        influence, first, second, room = _row_terms(x[i], y[i], leverage[i], weight, 1.0 / len(x))
        first, second = first / room, second / room
        raw += influence * influence
        leaked_first += first * (1.0 - room)
        leaked_second += second * (1.0 - room)
        leaked_own += first * second * (1.0 - room) ** 2
        feedback += 0.25 * (first + second) ** 2
    # Each residual holds some of the other rows' noise, and some of the edge's own error.
    leaked = (leaked_first * leaked_second - leaked_own) * math.pow(1.0 - weight**2, 2) / rank
    return raw, max(raw - leaked, 0.0) / (1.0 + feedback)
