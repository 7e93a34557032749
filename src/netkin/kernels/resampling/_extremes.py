"""Count the resampled values that reach the observed ones."""

import numpy as np

from netkin.kernels._jit import kernel
from netkin.kernels._types import Floats, Integers


@kernel
def count_extremes(null: Floats, order: Integers, bounds: Floats, counts: Integers) -> None:
    """Add to `counts[0]` the resamples in which a test reaches its bound; NaN always does.

    Test t is column `order[t]` of `null`. `counts[1]` is for the step-down maximum, in which a
    test meets the largest value among itself and all tests before it.
    """
    for k in range(len(null)):
        values, largest, failed = null[k], -np.inf, False
        for test in range(len(order)):
            value = values[order[test]]
            largest, failed = value if value > largest else largest, failed | (value != value)
            counts[0, test] += not value < bounds[test]
            counts[1, test] += failed | (largest >= bounds[test])
