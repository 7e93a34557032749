"""Random splits of the pooled rows that respect pairs or strata."""

from collections.abc import Iterator

import numpy as np

from netkin.kernels._random import Key
from netkin.kernels._types import Integers
from netkin.kernels.resampling._splits import (
    Rows,
    Subsets,
    draw_two_groups,
    draw_within_strata,
    list_rows,
    new_splits,
)
from netkin.networks.estimating.design import Groups


def exchange_blocks(groups: Groups) -> Integers:
    """For each pooled row, the person or stratum within which it may change its group."""
    if groups.strata:
        return np.concatenate(groups.strata)
    n = sum(len(each.values) for each in groups.samples)
    return np.arange(n) % (n // len(groups.samples) if groups.paired else 1)


class Splitter:
    """Draws splits; each depends on `key` and its own number alone."""

    def __init__(self, groups: Groups, key: Key) -> None:
        self._sizes = [len(each.values) for each in groups.samples]
        self._key, self._paired, k = key, groups.paired, len(self._sizes)
        self._is_simple = k == 2 and not groups.strata
        self.seconds_each = (5e-10 if self._is_simple else 3e-9) * sum(self._sizes)
        if self._is_simple:
            return
        blocks = exchange_blocks(groups)
        n_strata = sum(len(np.unique(codes)) for codes in groups.strata or ())
        if n_strata == len(np.unique(blocks)):
            names = ", ".join(sample.name for sample in groups.samples[:4]) + ", ..." * (k > 4)
            raise ValueError(
                f"No stratum occurs in more than one group ({names}), so no row can change its "
                "group. Use coarser strata."
            )
        self._groups = np.repeat(np.arange(k, dtype=np.uint32), self._sizes)
        self._members = np.argsort(blocks, kind="stable").astype(np.uint32)
        self._starts = np.concatenate([[0], np.cumsum(np.bincount(blocks))])

    def subsets(self, numbers: Integers) -> Subsets:
        """Each group's subsets in the replicates `numbers`."""
        n = sum(self._sizes)
        splits = new_splits(len(self._sizes), len(numbers), n)
        if self._is_simple:
            draw_two_groups(self._key, numbers, self._sizes[0], n, self._paired, splits)
        else:
            layout = self._groups, self._members, self._starts
            draw_within_strata(self._key, numbers, *layout, splits)
        return splits

    def rows(self, numbers: Integers) -> Iterator[Rows]:
        """The same as lists of rows."""
        for subsets, size in zip(self.subsets(numbers), self._sizes, strict=True):
            rows = np.empty((len(numbers), size), np.uint32)
            list_rows(subsets, 0, rows)
            yield rows
