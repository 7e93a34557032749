"""Array aliases for annotations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]
type Flags = NDArray[np.bool_]

# One SIMD register of float32, float64 or booleans.
type Vector = Any
# A C-ordered `(count, lanes)` array: `count` vectors.
type Vectors = NDArray[Any]
