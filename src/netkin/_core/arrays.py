"""From what a user passes (arrays, lists, pandas or polars frames) to numbers and names."""

import numbers
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin._core.errors import listing

type Names = tuple[str, ...]

FLOAT_TYPES = (np.dtype(np.float64), np.dtype(np.float32))


def is_frame(value: object) -> bool:
    """Whether this is a data frame, without importing any frame library."""
    return hasattr(type(value), "columns")


def real_array(value: Any, name: str) -> NDArray[Any]:
    """An array of real numbers, not copied if it is one already. Masked entries become NaN."""
    if type(value) is np.ndarray and value.dtype in FLOAT_TYPES:
        return value
    if "numpy.ma" in sys.modules and isinstance(value, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(value), np.nan, real_array(value.data, name))
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} is ragged: its parts do not all have the same shape.") from None
    if array.dtype.kind == "O" and all(map(_is_number_or_none, array.flat)):
        return array.astype(np.float64)
    if array.dtype.kind not in "biuf":
        found = "text" if array.dtype.kind in "US" else f"{array.dtype} values"
        found = found if array.ndim else f"a {type(value).__name__}"
        raise TypeError(f"{name} must be a dense array of real numbers; found {found}.")
    known_to_numba = array.dtype.isnative and array.dtype not in (np.float16, np.longdouble)
    return array if known_to_numba else array.astype(np.float64)


def _is_number_or_none(value: object) -> bool:
    # Decimal, which databases return, is a Number but neither Real nor Complex.
    is_real = isinstance(value, numbers.Real) or not isinstance(value, numbers.Complex)
    return value is None or (isinstance(value, numbers.Number | np.bool_) and is_real)


def frame_values(frame: Any, name: str) -> tuple[NDArray[Any], Names]:
    """A frame's numbers, with NaN for missing ones, and its column names."""
    names = tuple(map(str, frame.columns))
    repeated = [each for each, count in Counter(names).items() if count > 1]
    if repeated:
        raise ValueError(f"{name} has duplicate column names: {listing(repeated)}. Rename them.")
    dtypes = set(getattr(frame, "dtypes", ()))
    if dtypes and all(isinstance(each, np.dtype) and each.kind in "iuf" for each in dtypes):
        return real_array(frame.to_numpy(), name), names  # Plain pandas: often a mere view.
    import narwhals.stable.v2 as narwhals

    columns, not_numbers = [], []
    for label, series in zip(
        names, narwhals.from_native(frame, eager_only=True).iter_columns(), strict=True
    ):
        values = series.to_numpy()
        if values.dtype.kind == "O":
            values = np.where(series.is_null().to_numpy(), np.nan, values)
        try:
            columns.append(real_array(values, name))
        except TypeError:
            not_numbers.append(label)
    if not_numbers:
        raise TypeError(
            f"{name} has columns of text or other non-numbers: {listing(not_numbers)}. "
            "Leave them out, or recode them as numbers."
        )
    return (np.array(columns).T if columns else np.empty((0, 0))), names


def order_of(names: Sequence[str], wanted: Sequence[str], name: str, other: str) -> list[int]:
    """Where each of the `wanted` names, which are `other`'s, stands in `name`'s."""
    position = {each: index for index, each in enumerate(names)}
    unmatched = {
        other: [each for each in wanted if each not in position],
        name: sorted(position.keys() - set(wanted), key=position.__getitem__),
    }
    parts = [f"only {side} has {listing(found)}" for side, found in unmatched.items() if found]
    if parts:
        raise ValueError(f"The names in {other} and {name} differ: {'; '.join(parts)}.")
    return [position[each] for each in wanted]


def for_kernel(array: NDArray[Any], dtype: Any = np.float64) -> NDArray[Any]:
    """A read-only view in C order, copied only if need be.

    Numba compiles a kernel again for every dtype, order and writeability that it meets.
    """
    view = np.ascontiguousarray(array, dtype).view()
    view.setflags(write=False)
    return view
