"""Text, a block of bytes at a time. Bounds are not checked.

As in `_simd`, each function's Python body defines its meaning, and the code under it is the same
operation in LLVM.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import type_callable
from numpy.typing import NDArray

from netkin.kernels._simd import lowers

type Bytes = NDArray[np.uint8]

SEARCHED, COPIED = 64, 16  # The sizes of a block.


def find_byte(text: Bytes, at: np.uint64, byte: int) -> np.uint64:
    """A word whose bit `i` tells whether `text[at + i]` is this byte."""
    return np.uint64(sum(1 << int(i) for i in np.flatnonzero(text[at:][:SEARCHED] == byte)))


def copy_block(text: Bytes, at: int, target: Bytes, to: np.int64) -> None:
    """Copy `COPIED` bytes."""
    target[to : to + COPIED] = text[at : at + COPIED]


type_callable(find_byte)(lambda context: lambda text, at, byte: types.uint64)
type_callable(copy_block)(lambda context: lambda text, at, target, to: types.none)


def _address(context: Any, builder: Any, kinds: Any, values: Any, size: int) -> Any:
    """Of the block that an array and an index point to."""
    array = context.make_array(kinds[0])(context, builder, values[0])
    first = builder.gep(array.data, [context.cast(builder, values[1], kinds[1], types.int64)])
    return builder.bitcast(first, ir.VectorType(ir.IntType(8), size).as_pointer())


@lowers(find_byte, types.Array, types.Integer, types.Integer)
def _lower_find_byte(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    block = builder.load(_address(context, builder, signature.args, values, SEARCHED), align=1)
    byte = context.cast(builder, values[2], signature.args[2], types.uint8)
    first = builder.insert_element(block, byte, ir.IntType(32)(0))
    wanted = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), SEARCHED)(None))
    return builder.bitcast(builder.icmp_unsigned("==", block, wanted), ir.IntType(SEARCHED))


@lowers(copy_block, types.Array, types.Integer, types.Array, types.Integer)
def _lower_copy_block(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    source = _address(context, builder, signature.args, values, COPIED)
    target = _address(context, builder, signature.args[2:], values[2:], COPIED)
    builder.store(builder.load(source, align=1), target, align=1)
    return context.get_dummy_value()
