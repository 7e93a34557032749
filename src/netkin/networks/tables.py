"""Rows laid out for the kernels, and the correlations of any choice of them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._buffers import vectors_in
from netkin.kernels._ordinal_codes import code_ordinals
from netkin.kernels._polychoric import mixed_correlations
from netkin.kernels._products import COLUMN_MULTIPLE
from netkin.kernels._rank_correlations import pairwise_rank_correlations, rank_correlations
from netkin.kernels._row_correlations import row_correlations
from netkin.kernels._simd import VECTOR_BYTES
from netkin.kernels._types import Flags, Floats, Integers, Vectors
from netkin.networks.scores import level_codes

Rows = NDArray[np.uint32]  # One choice of row numbers per replicate.


class Table(NamedTuple):
    """Variables, then covariates, then a column of ones and padding; NaN marks a gap."""

    values: Vectors
    answers: Vectors  # equal wherever the answers were, whatever their group's scale
    n_levels: Integers  # by column: its number of codes 0, 1 and so on, or 0 if it holds numbers
    n_variables: int
    has_gaps: bool


def new_values(n: int, n_columns: int, dtype: Any) -> Vectors:
    """Uninitialised, aligned room for a `Table`'s values."""
    lanes = VECTOR_BYTES // np.dtype(dtype).itemsize
    multiple = max(lanes, COLUMN_MULTIPLE)
    width = -(-(n_columns + 1) // multiple) * multiple
    return vectors_in(np.empty(n * width + lanes, dtype), n * width // lanes).reshape(n, width)


def padded(columns: Floats, dtype: Any = np.float64) -> Vectors:
    """Columns as a `Table`'s values."""
    n, p = columns.shape
    values = new_values(n, p, dtype)
    values[:, :p], values[:, p], values[:, p + 1 :] = columns, 1.0, 0.0
    return values


def new_table(
    columns: Floats, coded: Flags, n_variables: int, answers: Floats | None = None
) -> Table:
    """Lay out `columns`, with the `coded` ones as places among their distinct values."""
    values, n_levels = padded(columns), np.zeros(len(coded), np.int64)
    if coded.any():
        n_levels = code_ordinals(values, coded)
    for j in np.flatnonzero(coded & (n_levels == 0)):
        values[:, j], n_levels[j] = level_codes(columns[:, j])
    answers = values if answers is None else answers
    return Table(values, answers, n_levels, n_variables, bool(np.isnan(columns).any()))


def is_ordinal(values: Floats) -> Flags:
    """Which columns have at most seven distinct values, all whole numbers."""
    return np.asarray(code_ordinals(padded(values), np.ones(values.shape[1], np.bool_)) > 0)


def correlate_rows(table: Table, method: str, rows: Rows, stop: Flags) -> Floats:
    """One correlation matrix for each choice of rows, with NaN where a pair has none."""
    corrs = np.empty((len(rows), len(table.n_levels), len(table.n_levels)))
    if method == "pearson":
        row_correlations(table.values, table.answers, table.has_gaps, rows, corrs, stop)
    elif method == "polychoric":
        mixed_correlations(table.values, table.n_levels, rows, corrs, stop)
    elif table.has_gaps:
        pairwise_rank_correlations(table.values, table.n_levels, rows, corrs, stop)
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


def pair_shares(values: Vectors) -> Floats:
    """The share of pairs of columns that each row answers.

    Summed over rows this is bootnet's n for pairwise deletion: the mean, over pairs, of the
    rows that have both.
    """
    p = values.shape[1]
    answered = (values == values).view(np.uint8) @ np.ones(p, np.float32)
    shares: Floats = answered * (answered - np.float64(1.0)) / (p * (p - 1))
    return shares
