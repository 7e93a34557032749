"""Working arrays of vectors, and the packed triangles stored in them."""

from typing import Any

import numpy as np

from netkin.kernels._jit import allocator, inlined, step
from netkin.kernels._simd import VECTOR_BYTES, splat, store
from netkin.kernels._types import Vectors


@allocator
def new_vectors(count: int, dtype: Any) -> Vectors:
    """Allocate `count` uninitialised vectors, none of which straddles two cache lines."""
    lanes = VECTOR_BYTES // np.empty(0, dtype).itemsize
    return vectors_in(np.empty((count + 1) * lanes, dtype), count)


@allocator
def vectors_in(raw: Vectors, count: int) -> Vectors:
    """`count` aligned vectors inside a flat array that has room for one more."""
    lanes = VECTOR_BYTES // raw.itemsize
    skip = -int(np.int64(raw.ctypes.data)) % VECTOR_BYTES // raw.itemsize
    return raw[skip : skip + count * lanes].reshape((count, lanes))


@inlined
def fill_zeros(array: Vectors) -> None:
    """Set a C-ordered array of whole vectors to 0."""
    for at in range(array.size * array.itemsize // VECTOR_BYTES):
        store(array, at, splat(array, 0.0))


@step
def row_start(i: int) -> int:
    """Where row `i` starts in a lower triangle packed by rows, diagonal included.

    So `row_start(p)` is the size of a triangle of `p` rows.
    """
    return (i * (i + 1)) >> 1
