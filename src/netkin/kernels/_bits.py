"""Bit counts of a 64-bit word. Each is one instruction; the Python body runs with the JIT off."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import type_callable

from netkin.kernels._simd import lowers


def count_ones(word: np.uint64) -> int:
    """The number of set bits."""
    return int(word).bit_count()


def lowest_one(word: np.uint64) -> int:
    """The position of the lowest set bit of a word that is not 0."""
    return (int(word) & -int(word)).bit_length() - 1


for _function in (count_ones, lowest_one):
    type_callable(_function)(lambda context: lambda word: types.int64)


@lowers(count_ones, types.uint64)
def _lower_count_ones(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.ctpop(values[0])


@lowers(lowest_one, types.uint64)
def _lower_lowest_one(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.cttz(values[0], ir.IntType(1)(1))
