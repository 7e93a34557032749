"""Array aliases for annotations."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]

# One SIMD register of float32, float64 or booleans.
Vector: TypeAlias = Any
# A C-ordered `(count, lanes)` array: `count` vectors.
Vectors: TypeAlias = NDArray[Any]
