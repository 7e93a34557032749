"""Find the ordinal columns of a table, and number their levels."""

import math

import numpy as np

from netkin.kernels._jit import kernel
from netkin.kernels._types import Floats, Integers

MOST_LEVELS = 7  # As in qgraph's cor_auto.


@kernel
def code_ordinals(values: Floats, codes: Floats) -> Integers:
    """Each column's number of levels, or 0 unless it has at most seven, all whole numbers.

    An ordinal column's answers go into `codes` as 0, 1 and so on; gaps stay NaN.
    """
    n, p = values.shape
    n_levels, column, found = np.zeros(p, np.int64), np.empty(n), np.empty(MOST_LEVELS + 1)
    for j in range(p):
        for at in range(len(found)):
            found[at] = np.inf
        count = 0
        for row in range(n):
            x = column[row] = values[row, j]
            known = x != x
            for at in range(MOST_LEVELS):
                known |= x == found[at]
            if not known:
                found[count], count = x, count + 1
                if count > MOST_LEVELS or x != math.floor(x):
                    count = 0
                    break
        n_levels[j] = count
        for row in range(n if count else 0):
            code = column[row] * 0.0
            for at in range(MOST_LEVELS):
                code += found[at] < column[row]
            codes[row, j] = code
    return n_levels
