"""How much each row moves each partial correlation.

Both kernels take `residuals` `(p, n)`, each column's given all others with mean square 1; each
row's `leverage` in all columns; and the partial correlations `edges`, in `triu_indices` order.
docs/corrected.md derives the formulas.
"""

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import kernel, reduction, step
from netkin.kernels._types import Floats

_LEAST_ROOM = 1e-9  # A row that alone determines a column has leverage 1.


@kernel
def add_edge_sums(residuals: Floats, leverage: Floats, edges: Floats, n: int, sums: Floats) -> None:
    """Add what some of `n` rows give each edge's sums, which `_edge_sums` lists, `(5, edges)`."""
    edge = 0
    for j in range(len(residuals)):
        for k in range(j + 1, len(residuals)):
            found = _edge_sums(residuals[j], residuals[k], leverage, edges[edge], 1.0 / n)
            for kind, total in enumerate(found):
                sums[kind, edge] += total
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
def _edge_sums(
    x: Floats, y: Floats, leverage: Floats, weight: float, per_row: float
) -> tuple[float, float, float, float, float]:
    raw = leaked_first = leaked_second = leaked_own = feedback = 0.0
    for i in range(len(x)):
        influence, first, second, room = _row_terms(x[i], y[i], leverage[i], weight, per_row)
        per_room = 1.0 / room
        first, second = first * per_room, second * per_room
        raw += influence * influence
        leaked_first += first * (1.0 - room)
        leaked_second += second * (1.0 - room)
        leaked_own += first * second * (1.0 - room) ** 2
        feedback += 0.25 * (first + second) ** 2
    return raw, leaked_first, leaked_second, leaked_own, feedback
