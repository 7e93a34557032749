"""Correlation matrices from rows of data."""

from typing import Any

import numpy as np

from netkin._core.options import as_choice, as_flag
from netkin._core.parallel import run_chunks
from netkin._core.samples import Sample, as_table, keep_rows, sample_of
from netkin.kernels._types import Flags, Floats
from netkin.kernels.correlations._row_correlations import FEWEST_SHARED_ROWS
from netkin.networks.correlating.covariates import partial_out
from netkin.networks.correlating.pearson import pairwise_pearson, pearson, plain_pearson
from netkin.networks.correlating.repair import (
    SMALLEST_EIGENVALUE,
    as_correlation,
    nearest_correlation,
)
from netkin.networks.correlating.scores import recentred
from netkin.networks.correlating.tables import (
    Table,
    correlate_rows,
    is_ordinal,
    new_table,
    padded,
    seconds_to_correlate,
)


def correlation(
    data: Any, *, method: str = "pearson", missing: str = "listwise", repair: bool = False
) -> Floats:
    """The `(p, p)` correlation matrix of a `(rows, variables)` array or frame.

    Parameters
    ----------
    data
        One row per person; NaN or null marks a missing value.
    method
        "pearson", "spearman" (mid-ranks for ties) or "polychoric". As in qgraph's `cor_auto`,
        the last takes a column of at most seven distinct whole numbers for a cut-up normal
        variable. Two such columns get a polychoric correlation, one a polyserial, and none
        Pearson's.
    missing
        "listwise" drops rows with a missing value; `estimate` reports how many. "pairwise"
        computes each correlation from the rows that have both columns.
    repair
        Polychoric and pairwise matrices need not be positive definite. Return the nearest
        correlation matrix that is.

    Examples
    --------
    >>> import netkin
    >>> netkin.correlation([[1, 1], [2, 3], [3, 2], [4, None]]).round(2)
    array([[1. , 0.5],
           [0.5, 1. ]])
    """
    check_correlation_options("method", method, missing)
    repair, (array, columns) = as_flag("repair", repair), as_table(data, "data")
    # Checking clean data would take longer than correlating them.
    corr = None
    if method == "pearson" and len(array) >= FEWEST_SHARED_ROWS:
        corr = plain_pearson(array) if missing == "listwise" else pairwise_pearson(array)
    if corr is None:
        sample = sample_of(array, columns, "data")
        keep = sample.is_usable(missing)
        corr = correlate(keep_rows(sample, keep, fewest=FEWEST_SHARED_ROWS), method)
    if repair and np.linalg.eigvalsh(corr)[0] < SMALLEST_EIGENVALUE:
        return nearest_correlation(corr)
    return corr


def check_correlation_options(method_name: str, method: str, missing: str) -> None:
    """Check the kind of correlation, given as `method_name`, and the rule for gaps."""
    as_choice(method_name, method, ("pearson", "spearman", "polychoric"))
    as_choice("missing", missing, ("listwise", "pairwise"))


def correlate(sample: Sample, method: str) -> Floats:
    """The correlation matrix of usable rows, with any covariates partialled out."""
    if method == "pearson" and sample.is_complete().all():
        return pearson(sample.values)
    (n, p), table = sample.values.shape, own_table(sample, method)
    rows = np.arange(n, dtype=np.uint32)[None]
    found: list[Floats] = []

    def task(start: int, stop: int, flag: Flags) -> None:
        found.extend(correlate_rows(table, method, rows[start:stop], flag))

    seconds = seconds_to_correlate(table, method, n)
    run_chunks(task, 1, seconds_each=seconds, workers=1, open_ended=True)
    corr = found[0].clip(-1.0, 1.0)
    _refuse_undefined(sample, np.isnan(corr[:p, :p]))
    if len(corr) == p:
        return corr
    cov = partial_out(np.nan_to_num(corr)[None], p)[0]
    explained = cov.diagonal() < SMALLEST_EIGENVALUE
    if explained.any():
        raise ValueError(
            f"In {sample.name}, the covariates leave no variance in columns "
            f"{sample.list_columns(explained)}. Leave those out, or use fewer covariates."
        )
    return as_correlation((cov + cov.T) / 2.0)


def own_table(sample: Sample, method: str) -> Table:
    """One sample's rows, ready for `correlate_rows`."""
    columns, coded = sample.all_columns, coded_columns(sample, method)
    if not coded.all():
        columns = np.where(coded, columns, recentred(columns))
    return new_table(padded(columns), coded, sample.values.shape[1])


def coded_columns(sample: Sample, method: str) -> Flags:
    """Of which variables and covariates this method reads only the order."""
    coded = np.full(sample.all_columns.shape[1], method == "spearman")
    if method == "polychoric":
        p, known = sample.values.shape[1], sample.ordinal
        coded[:p] = is_ordinal(sample.all_columns[:, :p]) if known is None else known
    return coded


def _refuse_undefined(sample: Sample, undefined: Flags) -> None:
    if undefined.any():
        pair = np.zeros(len(undefined), np.bool_)
        pair[np.argwhere(undefined)[0]] = True
        shared = int((~np.isnan(sample.values[:, pair])).all(axis=1).sum())
        cause = ", and one is constant in those" if shared >= FEWEST_SHARED_ROWS else ""
        raise ValueError(
            f"In {sample.name}, columns {sample.list_columns(pair)} have no correlation: "
            f"{shared:,} rows have both{cause}. Pairs without one: {undefined.sum() // 2:,}. "
            "Leave out the columns with many gaps."
        )
