"""Covariance matrices of many subsets of a table without gaps."""

from collections.abc import Iterator

import numpy as np

from netkin.kernels._buffers import row_start
from netkin.kernels._types import Flags, Floats, Vectors
from netkin.kernels.resampling._splits import WORD_ROWS, Subsets
from netkin.kernels.resampling._subset_sums import (
    add_subset_products,
    centre_products,
    widen_ranges,
)
from netkin.networks.correlating.tables import Table

_SLAB_ROWS = 128 * WORD_ROWS  # They stay in the cache, and their float32 sums keep six digits.
_CANCELLED = 1e-5  # Below this share of the table's total, a difference has too few digits left.


def total_products(table: Table) -> Floats:
    """The cross-products of all rows, packed like those of `SubsetSums`."""
    return np.asarray((table.values.T @ table.values)[np.tril_indices(table.n_variables + 1)])


class SubsetSums:
    """Each subset's cross-products over the rows that have been added."""

    def __init__(self, subsets: Subsets, p: int) -> None:
        self._subsets, self._p = subsets, p
        self._products = np.zeros((len(subsets), row_start(p + 1)))
        self._lows = np.full((len(subsets), p), np.inf)
        self._highs = -self._lows

    def slabs(self) -> Iterator[slice]:
        """Runs of rows to `add` in turn, for a table that is made as it is needed."""
        for first in range(0, self._subsets.shape[1] * WORD_ROWS, _SLAB_ROWS):
            yield slice(first, first + _SLAB_ROWS)

    def add(self, values: Vectors, answers: Vectors, stop: Flags, first: int = 0) -> None:
        """Add a `Table`'s values and answers: all, or the slab that starts at row `first`."""
        words = slice(first // WORD_ROWS, -(-(first + len(values)) // WORD_ROWS))
        subsets = np.ascontiguousarray(self._subsets[:, words])
        add_subset_products(values, self._p, subsets, self._products, stop)
        widen_ranges(answers, subsets, self._lows, self._highs)

    def add_complement(self, table: Table, totals: Floats, rest: SubsetSums, stop: Flags) -> None:
        """Add a whole table by subtraction, given the sums of the rows that each subset lacks."""
        products, p = totals - rest._products, self._p
        squares, sums = [row_start(j + 1) - 1 for j in range(p)], products[:, row_start(p) :]
        variation = products[:, squares] - sums[:, :p] ** 2 / sums[:, p:]
        # An outlier or a rare answer, all among the rest.
        cancelled = (variation < _CANCELLED * totals[squares]).any(axis=1)
        if cancelled.any():
            direct = self._products[cancelled]
            add_subset_products(table.values, p, self._subsets[cancelled], direct, stop)
            products[cancelled] = direct
        self._products = products
        widen_ranges(table.answers, self._subsets, self._lows, self._highs)

    def covariances(self) -> tuple[Floats, Flags]:
        """Multiples of the covariance matrices, and which subsets have a constant column.

        Such a column is uncorrelated with the others.
        """
        covs, varies = np.empty((len(self._products), self._p, self._p)), self._lows < self._highs
        centre_products(self._products, varies, covs)
        return covs, np.asarray(~varies.all(axis=1))
