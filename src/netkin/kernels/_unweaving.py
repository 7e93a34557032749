"""Matrices out of a stack in Fortran order, which NumPy copies slowly."""

from typing import Any

from numpy.typing import NDArray

from netkin.kernels._jit import kernel
from netkin.kernels._simd import LANES64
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
