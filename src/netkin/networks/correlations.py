"""Correlation matrices from rows of data."""

from typing import Any

import numpy as np

from netkin._core.options import as_choice
from netkin._core.samples import Sample, as_sample, keep_rows
from netkin.kernels._types import Floats


def correlation(data: Any, *, method: str = "pearson", missing: str = "listwise") -> Floats:
    """The `(p, p)` correlation matrix of a `(rows, variables)` array or frame.

    Parameters
    ----------
    data
        One row per person; NaN or null marks a missing value.
    method
        "pearson".
    missing
        "listwise": rows with a missing value are dropped. `estimate` reports how many.

    Examples
    --------
    >>> import netkin
    >>> netkin.correlation([[1, 1], [2, 3], [3, 2], [4, None]]).round(2)
    array([[1. , 0.5],
           [0.5, 1. ]])
    """
    check_correlation_options("method", method, missing)
    sample = as_sample(data, "data")
    return pearson(keep_rows(sample, sample.is_complete(), fewest=3))


def check_correlation_options(method_name: str, method: str, missing: str) -> None:
    """Check the kind of correlation, given as `method_name`, and the rule for gaps."""
    as_choice(method_name, method, ("pearson",))
    as_choice("missing", missing, ("listwise",))


def standardized(values: Floats) -> Floats:
    """Columns, none of them constant, with mean 0 and mean square 1."""
    # Subtracting a row is exact for nearby numbers, so a large offset costs no digits.
    scores: Floats = values - values[0]
    scores /= np.maximum(scores.max(axis=0), -scores.min(axis=0))  # Squares stay in range.
    scores -= scores.mean(axis=0)
    scores /= np.sqrt(np.einsum("ij,ij->j", scores, scores) / len(scores))
    return scores


def pearson(sample: Sample) -> Floats:
    """The correlation matrix of complete rows."""
    scores = standardized(sample.values)
    corr: Floats = np.clip(scores.T @ scores / len(scores), -1.0, 1.0)
    np.fill_diagonal(corr, 1.0)
    return corr
