"""Vectors from users' arrays, whose rows start anywhere and end in mid-vector.

Rows must be contiguous, and hold float32 or float64. As in `_simd`, each function's Python body
defines its meaning, and the code under it is the same operation in LLVM. Bounds are not checked.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import type_callable
from numpy.typing import NDArray

from netkin.kernels._jit import inlined
from netkin.kernels._simd import LANES64, lowers
from netkin.kernels._types import Vector

# In Fortran order a stack is read in runs, one for each entry. They are too short and too far
# apart for the processor to foresee, so kernels prefetch the run that comes this many later.
RUNS_AHEAD = 2

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES64)


def load_part(array: NDArray[Any], start: int, count: int, fill: Vector) -> Vector:
    """Up to `count` numbers from the flat index `start` on as float64, and then `fill`'s lanes."""
    part = array.flat[start : start + min(max(count, 0), LANES64)]
    return np.concatenate([part, fill[len(part) :]])


def prefetch(array: NDArray[Any], at: int) -> None:
    """Start to bring the number `at` places after an array's first into the cache, if any."""


def transpose_square(
    source: NDArray[Any], i: int, j: int, target: NDArray[Any], row: int, column: int
) -> None:
    """Mirror the square of `LANES64` rows at `source[i, j]` to `target[row, column]`."""
    square = source[i : i + LANES64, j : j + LANES64]
    target[row : row + LANES64, column : column + LANES64] = square.T


@inlined
def transpose(source: NDArray[Any], target: NDArray[Any]) -> None:
    """Copy `source.T` into the leading corner of `target`."""
    height, width = source.shape
    if min(height, width) < LANES64:
        for i in range(height):
            for j in range(width):
                target[j, i] = source[i, j]
        return
    for top in range(0, height, LANES64):
        for left in range(0, width, LANES64):
            i, j = min(top, height - LANES64), min(left, width - LANES64)  # The last ones overlap.
            transpose_square(source, i, j, target, j, i)


type_callable(load_part)(lambda context: lambda array, start, count, fill: fill)
type_callable(prefetch)(lambda context: lambda array, at: types.none)
type_callable(transpose_square)(lambda context: lambda source, i, j, to, row, column: types.none)


def _vector_of(context: Any, kind: Any) -> Any:
    return ir.VectorType(context.get_data_type(kind.dtype), LANES64)


def _address(context: Any, builder: Any, kind: Any, value: Any, row: Any, column: Any) -> Any:
    """Of the `LANES64` numbers that start at an entry."""
    array = context.make_array(kind)(context, builder, value)
    in_first_row = builder.bitcast(builder.gep(array.data, [column]), cgutils.voidptr_t)
    entry = builder.gep(in_first_row, [builder.mul(row, builder.extract_value(array.strides, 0))])
    return builder.bitcast(entry, _vector_of(context, kind).as_pointer())


def _call(builder: Any, name: str, result: Any, arguments: list[Any]) -> Any:
    signature = ir.FunctionType(result, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _shuffle(builder: Any, a: Any, b: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(_INT32, LANES64)(lanes))


@lowers(load_part, types.Array, types.Integer, types.Integer, types.Any)
def _lower_load_part(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, start, count, fill = values
    address = _address(context, builder, signature.args[0], array, _INT64(0), start)
    lanes = ir.VectorType(_INT64, LANES64)(list(range(LANES64)))
    count = builder.insert_element(lanes, count, _INT32(0))
    mask = builder.icmp_signed("<", lanes, _shuffle(builder, count, count, [0] * LANES64))
    vector = _vector_of(context, signature.args[0])
    name = f"llvm.masked.load.v{LANES64}{vector.element.intrinsic_name}.p0"
    loaded = _call(builder, name, vector, [address, _INT32(1), mask, vector(ir.Undefined)])
    return builder.select(mask, builder.fpext(loaded, _DOUBLES), fill)


@lowers(prefetch, types.Array, types.Integer)
def _lower_prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _address(context, builder, signature.args[0], values[0], _INT64(0), values[1])
    for_reading, second_level, data = _INT32(0), _INT32(2), _INT32(1)
    arguments = [builder.bitcast(address, cgutils.voidptr_t), for_reading, second_level, data]
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), arguments)
    return context.get_dummy_value()


@lowers(transpose_square, *2 * (types.Array, types.Integer, types.Integer))
def _lower_transpose_square(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    def addresses(argument: int) -> list[Any]:
        kind, (array, top, left) = signature.args[argument], values[argument : argument + 3]
        rows = (builder.add(top, _INT64(k)) for k in range(LANES64))
        return [_address(context, builder, kind, array, row, left) for row in rows]

    rows = [builder.fpext(builder.load(each, align=1), _DOUBLES) for each in addresses(0)]
    for column, address in zip(_transposed(builder, rows), addresses(3), strict=True):
        builder.store(
            builder.fptrunc(column, _vector_of(context, signature.args[3])), address, align=1
        )
    return context.get_dummy_value()


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Exchange one bit of the row's number with that bit of the lane's, for each bit in turn."""
    rows, lanes = list(rows), range(LANES64)
    for bit in (1 << power for power in range(LANES64.bit_length() - 1)):
        low = [LANES64 + lane - bit if lane & bit else lane for lane in lanes]
        high = [lane + bit for lane in low]
        for k in (k for k in lanes if not k & bit):
            pair = rows[k], rows[k + bit]
            rows[k], rows[k + bit] = _shuffle(builder, *pair, low), _shuffle(builder, *pair, high)
    return rows
