"""Find the ordinal columns of a table, and number their levels, one column per SIMD lane."""

import math

import numpy as np

from netkin.kernels._buffers import new_vectors
from netkin.kernels._jit import kernel
from netkin.kernels._simd import LANES64, load, minimum, splat, store, where
from netkin.kernels._types import Flags, Floats, Integers

MOST_LEVELS = 7  # As in qgraph's cor_auto.


@kernel
def code_ordinals(values: Floats, wanted: Flags) -> Integers:
    """Each `wanted` column's number of levels, if they are at most seven whole numbers; else 0.

    Such a column's answers become 0, 1 and so on; gaps stay NaN. Rows are whole vectors.
    """
    n_levels = np.zeros(len(wanted), np.int64)
    levels, is_ordinal = new_vectors(MOST_LEVELS + 1, np.float64), new_vectors(1, np.float64)
    for vector in range(-(-len(wanted) // LANES64)):
        previous = splat(values, -np.inf)
        for level in range(len(levels)):
            lowest = splat(values, np.inf)
            for row in range(len(values)):
                x = load(values[row], vector)
                lowest = minimum(where(x > previous, x, np.inf), lowest)
            store(levels, level, lowest)
            previous = lowest
        for lane in range(LANES64):
            j, count, whole = vector * LANES64 + lane, 0, True
            for answer in levels[:, lane]:
                count += math.isfinite(answer)
                whole &= answer == np.floor(answer)
            is_ordinal[0, lane] = j < len(wanted) and wanted[j] and whole and count <= MOST_LEVELS
            if is_ordinal[0, lane]:
                n_levels[j] = count
        for row in range(len(values)):
            x = load(values[row], vector)
            code = x * 0.0
            for level in range(MOST_LEVELS):
                code = code + where(x > load(levels, level), splat(values, 1.0), 0.0)
            store(values[row], vector, where(load(is_ordinal, 0) > 0.0, code, x))
    return n_levels
