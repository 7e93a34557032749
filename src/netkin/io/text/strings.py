"""Between NumPy and Arrow, which holds cells of text without making an object of each.

Arrow's own conversions import pandas, which takes longer than reading most networks.
"""

import functools
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin._core.errors import import_extra
from netkin.kernels._types import Integers


@functools.cache
def arrow() -> ModuleType:
    """The module `pyarrow`."""
    return import_extra("pyarrow", "Reading files")


@functools.cache
def compute() -> ModuleType:
    """The module `pyarrow.compute`."""
    return import_extra("pyarrow.compute", "Reading files")


def cut(content: Any, offsets: Any) -> Any:
    """The strings between these offsets in some bytes, which are neither copied nor checked."""
    buffers = map(arrow().py_buffer, (np.asarray(offsets, np.int32), content))
    return arrow().StringArray.from_buffers(len(offsets) - 1, *buffers)


def take(strings: Any, places: Integers) -> Any:
    """The strings at these places, as a flat array."""
    return strings.take(from_numpy(places))


def from_numpy(places: Integers) -> Any:
    """Positions as a flat Arrow array."""
    buffers = [None, arrow().py_buffer(np.ascontiguousarray(places, np.int64))]
    return arrow().Array.from_buffers(arrow().int64(), places.size, buffers)


def to_numpy(numbers: Any) -> NDArray[Any]:
    """A read-only view of an array of numbers without nulls."""
    return np.from_dlpack(numbers)
