"""Both groups' covariance matrices for each split of the pooled rows.

Only the first group's cross-products are summed, so it should be the smaller one. The
second group's are the pooled totals less those.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import kernel, step
from netkin.kernels._products import all_equal, sum_products
from netkin.kernels._types import Flags, Floats

# Below this share of the pooled total, a difference has too few digits left.
_CANCELLED = 1e-5
_NO_VARIANCE = 1e-14


class Pool(NamedTuple):
    """The rows that are permuted."""

    values: Floats  # p centred columns, one of ones (which yields the sums), then padding
    answers: Floats  # the p columns as they were given
    totals: Floats  # values' cross-products


@kernel
def split_covariances(
    pool: Pool,
    splits: NDArray[np.uint32],
    n_first: int,
    firsts: Floats,
    seconds: Floats,
    has_constant: Flags,
    stop: Flags,
) -> None:
    """Fill `firsts` and `seconds` with multiples of the groups' covariance matrices.

    A column whose answers are all the same within a group is made uncorrelated with the
    others there, and the split is marked in `has_constant`.
    """
    p, width = pool.answers.shape[1], pool.values.shape[1]
    sums = np.empty((len(splits), width, width))
    sum_products(pool.values, splits, 0, n_first, p + 1, sums, stop)
    for k in range(len(splits)):
        first, second, products = splits[k, :n_first], splits[k, n_first:], sums[k]
        constant = _centre(products, pool.answers, first, firsts[k])

        cancelled = False
        for i in range(p + 1):
            for j in range(i + 1):
                products[i, j] = pool.totals[i, j] - products[i, j]
        for i in range(p):
            variation = products[i, i] - products[p, i] * products[p, i] / len(second)
            cancelled |= variation < _CANCELLED * pool.totals[i, i]
        if cancelled:  # An outlier or a rare answer, all in the first group.
            sum_products(
                pool.values,
                splits[k : k + 1],
                n_first,
                splits.shape[1],
                p + 1,
                sums[k : k + 1],
                stop,
            )
        has_constant[k] = _centre(products, pool.answers, second, seconds[k]) or constant


@step
def _centre(products: Floats, answers: Floats, rows: NDArray[np.uint32], cov: Floats) -> bool:
    """Write the centred cross-products; tell whether a column was constant."""
    p = len(cov)
    for i in range(p):
        mean = products[p, i] / len(rows)
        for j in range(i + 1):
            cov[i, j] = cov[j, i] = products[i, j] - mean * products[p, j]
    any_constant = False
    for i in range(p):
        if all_equal(answers, rows, i) or not cov[i, i] > _NO_VARIANCE * products[i, i]:
            any_constant = True
            for j in range(p):
                cov[i, j] = cov[j, i] = 0.0
            cov[i, i] = 1.0
    return any_constant
