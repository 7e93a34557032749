"""Passes over users' arrays that NumPy makes slowly in some memory orders."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import kernel
from netkin.kernels._simd import LANES64
from netkin.kernels._types import Floats, Integers
from netkin.kernels._unaligned import prefetch, transpose

_MATRICES_AT_A_TIME = 64  # Long runs to read, and few cache lines half written.


@kernel
def unweave(by_entry: NDArray[Any], start: int, matrices: NDArray[Any]) -> None:
    """Copy `matrices` from `start` on out of a Fortran-ordered stack of floats, given transposed.

    There, the same entry of neighbouring matrices shares a cache line.
    """
    m, p, _ = matrices.shape
    for first in range(0, m, _MATRICES_AT_A_TIME):
        stop = min(first + _MATRICES_AT_A_TIME, m)
        for i in range(p):
            for j in range(p):  # The next row's runs.
                for k in range(start + first, start + stop + LANES64, LANES64):
                    prefetch(by_entry, (j * p + i + 1) * by_entry.shape[2] + k)
            transpose(by_entry[:, i, start + first : start + stop], matrices[first:, i])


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
