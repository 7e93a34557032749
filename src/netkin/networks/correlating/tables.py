"""Rows laid out for the kernels, and the correlations of any choice of them."""

from typing import Any, NamedTuple

import numpy as np

from netkin.kernels._buffers import vectors_in
from netkin.kernels._simd import VECTOR_BYTES
from netkin.kernels._types import Flags, Floats, Integers, Vectors
from netkin.kernels.correlations._ordinal_codes import code_ordinals
from netkin.kernels.correlations._polychoric import mixed_correlations
from netkin.kernels.correlations._rank_correlations import (
    pairwise_rank_correlations,
    rank_correlations,
)
from netkin.kernels.correlations._row_correlations import row_correlations
from netkin.kernels.correlations._scale_ranks import scale_rank_correlations
from netkin.kernels.resampling._splits import Rows as Rows
from netkin.networks.correlating.scores import FEW_LEVELS, level_codes


class Gaps(NamedTuple):
    """Where a table's gaps are: column j's in `rows[starts[j]:starts[j + 1]]`."""

    starts: Integers
    rows: Rows
    pair_shares: Floats  # by row; empty if there are no gaps


class Table(NamedTuple):
    """Variables, then covariates, then a column of ones and padding; NaN marks a gap."""

    values: Vectors
    answers: Vectors  # equal wherever the answers were, whatever their group's scale
    n_levels: Integers  # by column: its number of codes 0, 1 and so on, or 0 if it holds numbers
    n_variables: int
    gaps: Gaps

    @property
    def has_gaps(self) -> bool:
        """Whether any answer is missing."""
        return len(self.gaps.rows) > 0

    @property
    def has_short_scales(self) -> bool:
        """Whether all columns are coded, in few levels, and have no gaps."""
        return (
            bool(0 < self.n_levels.min() <= self.n_levels.max() <= FEW_LEVELS) and not self.has_gaps
        )


def find_gaps(is_gap: Flags, n_variables: int) -> Gaps:
    """Index the gaps once, for all the choices of rows that follow."""
    n, n_columns = is_gap.shape
    if not is_gap.any():
        return Gaps(np.zeros(n_columns + 1, np.int64), np.empty(0, np.uint32), np.empty(0))
    found = np.flatnonzero(is_gap.T)
    starts = np.searchsorted(found, n * np.arange(n_columns + 1))
    return Gaps(starts, (found % n).astype(np.uint32), pair_shares(is_gap[:, :n_variables]))


def empty_values(n: int, n_columns: int, dtype: Any) -> Vectors:
    """Aligned room for a `Table`'s values, padding included."""
    lanes = VECTOR_BYTES // np.dtype(dtype).itemsize
    width = -(-(n_columns + 1) // lanes) * lanes
    return vectors_in(np.empty(n * width + lanes, dtype), n * width // lanes).reshape(n, width)


def new_values(n: int, n_columns: int, dtype: Any = np.float64) -> Vectors:
    """The same with the column of ones and the padding written."""
    values = empty_values(n, n_columns, dtype)
    values[:, n_columns], values[:, n_columns + 1 :] = 1.0, 0.0
    return values


def padded(columns: Floats, dtype: Any = np.float64) -> Vectors:
    """Columns as a `Table`'s values."""
    n, p = columns.shape
    values = new_values(n, p, dtype)
    values[:, :p] = columns
    return values


def new_table(
    values: Vectors, coded: Flags, n_variables: int, answers: Floats | None = None
) -> Table:
    """Take over padded `values`; the `coded` columns become places among their distinct values."""
    n_levels = np.zeros(len(coded), np.int64)
    if coded.any():
        n_levels = code_ordinals(values, coded)
        others = np.flatnonzero(coded & (n_levels == 0))
        values.T[others], n_levels[others] = level_codes(values.T[others])
    gaps = find_gaps(np.isnan(values[:, : len(coded)]), n_variables)
    return Table(values, values if answers is None else answers, n_levels, n_variables, gaps)


def is_ordinal(values: Floats) -> Flags:
    """Which columns have at most seven distinct values, all whole numbers."""
    return np.asarray(code_ordinals(padded(values), np.ones(values.shape[1], np.bool_)) > 0)


def correlate_rows(table: Table, method: str, rows: Rows, stop: Flags) -> Floats:
    """One correlation matrix for each choice of rows, with NaN where a pair has none."""
    corrs = np.empty((len(rows), len(table.n_levels), len(table.n_levels)))
    if method == "pearson":
        gaps = table.gaps
        row_correlations(table.values, table.answers, gaps.starts, gaps.rows, rows, corrs, stop)
    elif method == "polychoric":
        mixed_correlations(table.values, table.n_levels, rows, corrs, stop)
    elif table.has_gaps:
        pairwise_rank_correlations(table.values, table.n_levels, rows, corrs, stop)
    elif table.has_short_scales:
        scale_rank_correlations(table.values, int(table.n_levels.max()), rows, corrs, stop)
    else:
        rank_correlations(table.values, table.n_levels, rows, corrs, stop)
    return corrs


def seconds_to_correlate(table: Table, method: str, n: int) -> float:
    """A rough cost for `n` rows, for sizing chunks."""
    p = len(table.n_levels)
    if method == "polychoric":
        coded = np.count_nonzero(table.n_levels)
        return float(5e-7 * p**2 + 2e-9 * n * p + 1e-8 * n * coded * (p - coded))
    if method == "spearman":
        return 1e-9 * n * p + (3e-10 if table.has_gaps else 2e-11) * n * p**2
    return 2e-11 * n * p**2


def pair_shares(is_gap: Flags) -> Floats:
    """The share of pairs of columns that each row answers.

    Summed over rows this is bootnet's n for pairwise deletion: the mean, over pairs, of the
    rows that have both.
    """
    p = is_gap.shape[1]
    answered = p - np.count_nonzero(is_gap, axis=1)
    shares: Floats = answered * (answered - 1.0) / (p * (p - 1))
    return shares
