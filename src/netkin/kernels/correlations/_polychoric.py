"""Polychoric, polyserial and Pearson correlations of chosen rows of a table of mixed columns.

They are estimated in two steps: thresholds from each column's own answers, then each
correlation from the rows that have both. Each level's rows are held as bits, so a cell of a
contingency table is a count of the bits that two levels share.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._bits import count_ones, lowest_one
from netkin.kernels._jit import kernel, step
from netkin.kernels._normal import density, quantile
from netkin.kernels._simd import LANES64
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.correlations._contingency import Margin, new_grid, polychoric
from netkin.kernels.correlations._polyserial import HIGH, LOW, NO_CUT, SCORE, polyserial
from netkin.kernels.correlations._row_correlations import FEWEST_SHARED_ROWS, pair_correlation

type Words = NDArray[np.uint64]


class _Levels(NamedTuple):
    """The levels that occur in some rows: column j's are `starts[j]` to `ends[j]`."""

    starts: Integers
    ends: Integers
    members: Words  # by level: one bit for each row
    cuts: Floats
    shares: Floats
    means: Floats


@kernel
def mixed_correlations(
    values: Floats, n_levels: Integers, rows: NDArray[np.uint32], corrs: Floats, stop: Flags
) -> None:
    """Fill `corrs[k]` from the rows `rows[k]`; NaN where a pair has no correlation.

    An ordinal column holds 0 to `n_levels[j]` - 1. A continuous one has `n_levels[j]` = 0.
    """
    p, n = len(n_levels), rows.shape[1]
    starts, place = np.empty(p, np.int64), np.empty(p, np.int64)
    total = n_continuous = most = 0
    for j in range(p):
        starts[j], place[j] = total, n_continuous
        total, most = total + n_levels[j], max(most, n_levels[j])
        n_continuous += n_levels[j] == 0
    members = np.empty((total, -(-n // 64)), np.uint64)
    levels = _Levels(
        starts, np.empty(p, np.int64), members, np.empty(total), np.empty(total), np.empty(total)
    )
    scores, cases = np.empty((n_continuous, n)), np.empty((3, n + LANES64))
    counts, grid = np.empty(most * most), new_grid(most)

    for k in range(len(rows)):
        _mark_members(values, n_levels, rows[k], levels)
        for j in range(p):
            if n_levels[j]:
                _fit_margin(levels, j, n_levels[j])
            else:
                _z_scores(values, rows[k], j, scores[place[j]])
        for i in range(p):
            if stop[0]:
                return
            corrs[k, i, i] = 1.0
            for j in range(i):
                if n_levels[i] and n_levels[j]:
                    r = _both_ordinal(levels, i, j, counts, grid)
                elif n_levels[i] or n_levels[j]:
                    item, other = (i, j) if n_levels[i] else (j, i)
                    r = _one_ordinal(levels, item, scores[place[other]], cases)
                else:
                    r = pair_correlation(values, rows[k], i, j)
                corrs[k, i, j] = corrs[k, j, i] = r


@step
def _mark_members(
    values: Floats, n_levels: Integers, rows: NDArray[np.uint32], levels: _Levels
) -> None:
    members, starts = levels.members, levels.starts
    for word in range(members.shape[1]):
        for level in range(len(members)):
            members[level, word] = 0
        for bit in range(min(64, len(rows) - 64 * word)):
            row, mask = values[rows[64 * word + bit]], np.uint64(1) << np.uint64(bit)
            for j in range(len(n_levels)):
                if n_levels[j] and row[j] == row[j]:
                    members[np.uint64(starts[j] + int(row[j])), word] |= mask


@step
def _shared_bits(a: Words, b: Words) -> int:
    count = 0
    for word in range(len(a)):
        count += count_ones(a[word] & b[word])
    return count


@step
def _fit_margin(levels: _Levels, column: int, n_levels: int) -> None:
    """Drop a column's empty levels, and find the thresholds of the others."""
    start = end = levels.starts[column]
    answered = 0
    for level in range(start, start + n_levels):
        count = _shared_bits(levels.members[level], levels.members[level])
        if count:
            for word in range(levels.members.shape[1]):
                levels.members[end, word] = levels.members[level, word]
            levels.shares[end] = count
            answered, end = answered + count, end + 1
    levels.ends[column] = end
    below, cut, variance = 0.0, -NO_CUT, 0.0
    for level in range(start, end):
        below += levels.shares[level]
        above = quantile(below / answered) if level < end - 1 else NO_CUT
        share = levels.shares[level] = levels.shares[level] / answered
        mean = levels.means[level] = (density(cut) - density(above)) / share
        levels.cuts[level], cut = cut, above
        variance += share * mean * mean
    for level in range(start, end):
        levels.means[level] /= variance


@step
def _margin(levels: _Levels, column: int) -> Margin:
    start, end = levels.starts[column], levels.ends[column]
    return Margin(levels.cuts[start:end], levels.shares[start:end], levels.means[start:end])


@step
def _both_ordinal(levels: _Levels, i: int, j: int, counts: Floats, grid: Floats) -> float:
    at = shared = 0
    first_a = first_b = -1
    a_varies = b_varies = False
    for a in range(levels.starts[i], levels.ends[i]):
        for b in range(levels.starts[j], levels.ends[j]):
            count = _shared_bits(levels.members[a], levels.members[b])
            counts[at] = count
            if count and not shared:
                first_a, first_b = a, b
            a_varies |= count > 0 and a != first_a
            b_varies |= count > 0 and b != first_b
            at, shared = at + 1, shared + count
    if not (a_varies and b_varies and shared >= FEWEST_SHARED_ROWS):
        return np.nan
    return polychoric(counts, _margin(levels, i), _margin(levels, j), grid)


@step
def _one_ordinal(levels: _Levels, item: int, scores: Floats, cases: Floats) -> float:
    n, moment, varies = 0, 0.0, False
    for level in range(levels.starts[item], levels.ends[item]):
        high = levels.cuts[level + 1] if level + 1 < levels.ends[item] else NO_CUT
        for word in range(levels.members.shape[1]):
            bits = levels.members[level, word]
            while bits:
                z = scores[64 * word + lowest_one(bits)]
                bits &= bits - np.uint64(1)
                if z == z:
                    cases[SCORE, n], cases[LOW, n], cases[HIGH, n] = z, levels.cuts[level], high
                    varies |= z != cases[SCORE, 0]
                    n, moment = n + 1, moment + z * levels.means[level]
    if n < FEWEST_SHARED_ROWS or not varies or cases[LOW, 0] == cases[LOW, n - 1]:
        return np.nan
    return polyserial(cases, n, moment / n)


@step
def _z_scores(values: Floats, rows: NDArray[np.uint32], column: int, scores: Floats) -> None:
    """Standardise a column, whose gaps stay NaN; a constant one becomes all NaN."""
    n, origin, total, squares = 0, 0.0, 0.0, 0.0
    for at in range(len(rows)):
        x = scores[at] = values[rows[at], column]
        if x == x:
            origin = origin if n else x
            n, total, squares = n + 1, total + (x - origin), squares + (x - origin) ** 2
    shift = total / max(n, 1)
    spread = math.sqrt(max(squares / max(n, 1) - shift * shift, 0.0))
    for at in range(len(rows)):
        scores[at] = (scores[at] - origin - shift) / spread if spread else np.nan
