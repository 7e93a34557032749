"""A SIMD vector type for Numba, so that a solver can run one problem per lane.

Small-matrix algorithms are bound by latency and do not vectorise. Run on many problems in
lockstep they do, and one source then serves float32 and float64.

Each function's Python body defines its meaning, and runs when the JIT is off. The code under
it is the same operation in LLVM. Operators work on vectors, and on a vector and a number.
There is no `+=`: a vector is a value, and with the JIT off NumPy would change it in place.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

from netkin.kernels._types import Vector, Vectors

_chosen_features = vars(config)["CPU_FEATURES"]
_features = get_host_cpu_features() if _chosen_features is None else _chosen_features
VECTOR_BYTES = 64 if "+avx512f" in _features else 32
LANES32 = VECTOR_BYTES // 4
LANES64 = VECTOR_BYTES // 8
WIDE = 4  # Registers in a wide vector, whose independent operations overlap.


class _VectorType(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype = dtype
        self.lanes = lanes
        super().__init__(name=f"netkin.Vector({dtype}, {lanes})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        llvm_type = ir.VectorType(element, vector.lanes)
        super().__init__(manager, vector, llvm_type)  # type: ignore[no-untyped-call]


def _vector_of(array: Any, registers: int = 1) -> _VectorType | None:
    if isinstance(array, types.Array) and array.layout == "C":
        return _VectorType(array.dtype, registers * VECTOR_BYTES * 8 // array.dtype.bitwidth)
    return None


def _first_vector(*operands: Any) -> _VectorType | None:
    return next((each for each in operands if isinstance(each, _VectorType)), None)


def _mask_of(left: Any, right: Any) -> _VectorType | None:
    vector = _first_vector(left, right)
    return None if vector is None else _VectorType(types.boolean, vector.lanes)


def _splat(context: Any, builder: Any, value: Any, given: Any, vector: Any) -> Any:
    """Return a vector as it is, and a number copied to every lane."""
    if isinstance(given, _VectorType):
        return value
    blank = context.get_value_type(vector)(ir.Undefined)
    number = context.cast(builder, value, given, vector.dtype)
    first = builder.insert_element(blank, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), vector.lanes)(None))


def lowers(function: Any, *argument_types: Any) -> Callable[[Callable[..., Any]], object]:
    """Numba's `lower_builtin`, with a type."""
    return cast(Callable[[Callable[..., Any]], object], lower_builtin(function, *argument_types))


def _define(function: Any, typer: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Teach Numba an operation on one or two operands, of which one may be a number."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _first_vector(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_splat(context, builder, *pair, vector) for pair in pairs))

    type_callable(function)(lambda context: typer)
    for operands in (
        [_VectorType],
        [_VectorType, _VectorType],
        [_VectorType, types.Number],
        [types.Number, _VectorType],
    ):
        lowers(function, *operands)(lower)


def _unary(function: Any, emit: Callable[..., Any]) -> None:
    _define(function, lambda value: _first_vector(value), emit)


def _binary(function: Any, emit: Callable[..., Any]) -> None:
    _define(function, lambda left, right: _first_vector(left, right), emit)


def _add(builder: Any, a: Any, b: Any) -> Any:
    is_whole = isinstance(a.type.element, ir.IntType)
    return builder.add(a, b) if is_whole else _arithmetic("fadd")(builder, a, b)


def _arithmetic(instruction: str) -> Callable[..., Any]:
    # "contract" allows fused multiply-add and nothing else.
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _intrinsic(name: str) -> Callable[..., Any]:
    def emit(builder: Any, value: Any) -> Any:
        vector = value.type
        full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
        signature = ir.FunctionType(vector, [vector])
        declared = cgutils.get_or_insert_function(builder.module, signature, full_name)
        return builder.call(declared, [value])

    return emit


_binary(operator.add, _add)
_binary(operator.sub, _arithmetic("fsub"))
_binary(operator.mul, _arithmetic("fmul"))
_binary(operator.truediv, _arithmetic("fdiv"))
for _function, _symbol in ((operator.lt, "<"), (operator.gt, ">"), (operator.eq, "==")):
    _define(_function, _mask_of, _comparison(_symbol))
_binary(operator.and_, lambda builder, a, b: builder.and_(a, b))
_binary(operator.or_, lambda builder, a, b: builder.or_(a, b))
_unary(operator.invert, lambda builder, mask: builder.not_(mask))
_unary(operator.neg, lambda builder, value: builder.fneg(value))
_unary(abs, _intrinsic("fabs"))


def sqrt(value: Vector) -> Vector:
    """Square root of each lane."""
    return np.sqrt(value)


def log(value: Vector) -> Vector:
    """Natural logarithm of each lane. Slow: it is a library call per lane."""
    return np.log(value)


def minimum(a: Vector, b: Vector | float) -> Vector:
    """The smaller value in each lane; `b` if either is NaN."""
    return np.where(a < b, a, b)


def maximum(a: Vector, b: Vector | float) -> Vector:
    """The larger value in each lane; `b` if either is NaN."""
    return np.where(a > b, a, b)


def any_lane(mask: Vector) -> bool:
    """Whether the mask holds in at least one lane."""
    return bool(mask.any())


def lane_bits(mask: Vector) -> np.uint64:
    """A word whose bit `i` tells whether the mask holds in lane `i`."""
    return np.uint64(sum(1 << int(lane) for lane in np.flatnonzero(mask)))


def count_lane_ones(words: Vector) -> Vector:
    """The number of set bits in each uint64 lane."""
    return np.bitwise_count(words).astype(np.uint64)


def lane_sum(value: Vector) -> Any:
    """The sum of all lanes."""
    return value.sum()


def _emit_lane_bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(mask.type.count)), ir.IntType(64))


def _emit_lane_sum(builder: Any, value: Any) -> Any:
    """Add the two halves until one lane is left."""
    while (half := value.type.count // 2) >= 1:
        low, high = (
            builder.shuffle_vector(value, value, ir.VectorType(ir.IntType(32), half)(list(lanes)))
            for lanes in (range(half), range(half, 2 * half))
        )
        value = _add(builder, low, high)
    return builder.extract_element(value, ir.IntType(32)(0))


def _emit_any_lane(builder: Any, mask: Any) -> Any:
    bits = ir.IntType(mask.type.count)
    return builder.icmp_unsigned("!=", builder.bitcast(mask, bits), bits(0))


_unary(sqrt, _intrinsic("sqrt"))
_unary(log, _intrinsic("log"))
_binary(minimum, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_binary(maximum, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(any_lane, lambda mask: types.boolean, _emit_any_lane)
_define(lane_bits, lambda mask: types.uint64, _emit_lane_bits)
_define(lane_sum, lambda value: value.dtype, _emit_lane_sum)
_unary(count_lane_ones, _intrinsic("ctpop"))


def where(mask: Vector, a: Vector | float, b: Vector | float) -> Vector:
    """`a` where the mask holds and `b` elsewhere. One of them may be a number."""
    return np.where(mask, a, b)


type_callable(where)(lambda context: lambda mask, a, b: _first_vector(a, b))


@lowers(where, _VectorType, types.Any, types.Any)
def _lower_where(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pairs = zip(values[1:], signature.args[1:], strict=True)
    choices = [_splat(context, builder, *pair, signature.return_type) for pair in pairs]
    chosen = builder.select(values[0], *choices)
    if VECTOR_BYTES == 64 or not isinstance(signature.return_type.dtype, types.Float):
        return chosen
    # Without the fence, storing a choice over one of its options becomes a masked store.
    # AVX2's takes a dozen cycles on AMD processors.
    return _intrinsic("arithmetic.fence")(builder, chosen)


def splat(like: Vectors, value: float) -> Vector:
    """A vector with the dtype of the array `like`, and `value` in every lane."""
    return np.full(VECTOR_BYTES // like.itemsize, value, like.dtype)


type_callable(splat)(lambda context: lambda like, value: _vector_of(like))


@lowers(splat, types.Array, types.Number)
def _lower_splat(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _splat(context, builder, values[1], signature.args[1], signature.return_type)


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    first = builder.bitcast(array.data, context.get_value_type(vector).as_pointer())
    index = context.cast(builder, values[1], signature.args[1], types.int64)
    return builder.gep(first, [index], inbounds=True)


def load(array: Vectors, index: int) -> Vector:
    """Read the `index`-th vector of a C-ordered array of any shape. Bounds are not checked."""
    lanes = VECTOR_BYTES // array.itemsize
    return array.reshape(-1)[index * lanes : (index + 1) * lanes].copy()


def load_wide(array: Vectors, index: int) -> Vector:
    """Like `load`, for an array of wide vectors."""
    return np.concatenate([load(array, WIDE * index + part) for part in range(WIDE)])


type_callable(load)(lambda context: lambda array, index: _vector_of(array))
type_callable(load_wide)(lambda context: lambda array, index: _vector_of(array, WIDE))


def _lower_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _address(context, builder, signature, values, signature.return_type)
    return builder.load(address, align=1)


for _load in (load, load_wide):
    lowers(_load, types.Array, types.Integer)(_lower_load)


def broadcast(array: Vectors, index: int) -> Vector:
    """Read the `index`-th number of a C-ordered array into every lane. Bounds are not checked."""
    return splat(array, array.reshape(-1)[index])


type_callable(broadcast)(lambda context: lambda array, index: _vector_of(array))


@lowers(broadcast, types.Array, types.Integer)
def _lower_broadcast(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    number = builder.load(builder.gep(array.data, [values[1]], inbounds=True))
    return _splat(context, builder, number, signature.args[0].dtype, signature.return_type)


def store(array: Vectors, index: int | np.uint64, value: Vector) -> None:
    """Write the `index`-th vector of a C-ordered array. Bounds are not checked."""
    array.reshape(-1)[index * len(value) : (index + 1) * len(value)] = value


type_callable(store)(lambda context: lambda array, index, value: types.none)


@lowers(store, types.Array, types.Integer, _VectorType)
def _lower_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _address(context, builder, signature, values, signature.args[2])
    builder.store(values[2], address, align=1)
    return context.get_dummy_value()
