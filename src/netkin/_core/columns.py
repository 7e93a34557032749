"""Columns that describe a study's design, such as ids and covariates, and are no nodes."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import is_frame, real_array
from netkin._core.errors import listing
from netkin.kernels._types import Integers


def as_labels(option: str, value: Any) -> tuple[str, ...]:
    """None, one column's name or position, or a list of those."""
    if value is None:
        return ()
    labels = [value] if isinstance(value, str) or not np.iterable(value) else list(value)
    is_label = [isinstance(each, str | numbers.Integral) for each in labels]
    if is_frame(value) or not all(is_label) or len(set(labels)) < len(labels):
        raise TypeError(
            f"{option} takes the names of columns (positions for an array), each once, and not "
            "their values. Add the values to the data as a column."
        )
    return tuple(str(each) for each in labels)


def set_aside(
    data: Any, name: str, wanted: Mapping[str, Sequence[str]]
) -> tuple[Any, dict[str, NDArray[Any]]]:
    """The table without the columns that each option wants, and those columns by label.

    A column of numbers has NaN in its gaps; any other holds objects, with None in its gaps.
    """
    if not any(wanted.values()):
        return data, {}
    table = data if is_frame(data) else real_array(data, name)
    if len(getattr(table, "shape", ())) != 2:
        raise TypeError(f"{name} must be a (rows, variables) table in memory.")
    present = [str(each) for each in (data.columns if is_frame(data) else range(table.shape[1]))]
    for option, labels in wanted.items():
        for label in labels:
            if present.count(label) != 1:
                found = "several columns" if label in present else "no column"
                known = f"Its columns are {listing(present)}."
                hint = known if is_frame(data) else "An array's columns go by position, from 0."
                raise ValueError(f"{option}: {name} has {found} {label!r}. {hint}")
    places = {label: present.index(label) for labels in wanted.values() for label in labels}
    others = [place for place in range(len(present)) if place not in places.values()]
    if not is_frame(data):
        return table[:, others], {label: table[:, place] for label, place in places.items()}

    import narwhals.stable.v2 as narwhals

    frame = narwhals.from_native(data, eager_only=True)
    kinds = (narwhals.Categorical, narwhals.Enum)
    taken = {label: frame[:, place] for label, place in places.items()}
    columns = {label: _column(each, isinstance(each.dtype, kinds)) for label, each in taken.items()}
    return frame[:, others].to_native(), columns


def _column(series: Any, is_categorical: bool) -> NDArray[Any]:
    gaps = series.is_null().to_numpy()
    # Through a list, so that long whole numbers such as ids keep all their digits.
    values = np.fromiter(series.to_list(), object, len(gaps))
    values[gaps] = None
    given = values[~gaps].tolist()
    if is_categorical or not all(
        issubclass(kind, numbers.Number) for kind in set(map(type, given))
    ):
        return values
    if any(isinstance(each, int) and abs(each) > 2**53 for each in given):
        return values
    return values.astype(np.float64)


def shared_codes(columns: Sequence[NDArray[Any]]) -> tuple[list[Integers], list[Any]]:
    """Number the distinct values of several tables' columns, with -1 for a gap; and list them."""
    found: dict[Any, int] = {}
    codes = [
        [-1 if _is_gap(each) else found.setdefault(each, len(found)) for each in column.tolist()]
        for column in columns
    ]
    return [np.array(each, np.int64) for each in codes], list(found)


def _is_gap(value: Any) -> bool:
    return value is None or value != value or (isinstance(value, str) and not value.strip())
