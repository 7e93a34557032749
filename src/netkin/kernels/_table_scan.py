"""One pass over a table, for what NumPy would take three slow ones."""

import numpy as np

from netkin.kernels._jit import kernel
from netkin.kernels._types import Floats, Integers


@kernel
def scan_table(values: Floats) -> tuple[Floats, Floats, Integers]:
    """Each column's lowest and highest value, NaN aside, and each row's count of NaN."""
    n, p = values.shape
    low, high, gaps = np.full(p, np.inf), np.full(p, -np.inf), np.empty(n, np.int64)
    for row in range(n):
        count = 0
        for j in range(p):
            value = values[row, j]
            low[j] = value if value < low[j] else low[j]
            high[j] = value if value > high[j] else high[j]
            count += value != value
        gaps[row] = count
    return low, high, gaps
