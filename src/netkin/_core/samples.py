"""Tables of observations: checked, matched by name, and without their incomplete rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import Names, for_kernel, frame_values, is_frame, order_of, real_array
from netkin._core.errors import listing
from netkin._core.limits import MAX_CELLS, MAX_ROWS, MAX_VARIABLES, check_limit
from netkin.kernels._table_scan import scan_table
from netkin.kernels._types import Flags, Floats, Integers

_CONSTANT_TO_ROUNDING = 1e-14


@dataclass(frozen=True)
class Sample:
    """Rows of observations; NaN marks a missing value."""

    name: str  # The argument's or the group's, for messages.
    values: Floats
    columns: Names | None
    n_dropped: int = 0
    ordinal: Flags | None = None  # For polychoric correlations, if it has been decided.
    # With covariates, `values` are residuals, and this holds the answers and then the covariates.
    joint: Floats | None = None
    n_covariates: int = 0  # Not counting redundant ones.

    @property
    def all_columns(self) -> Floats:
        """The answers as given, and then any covariates."""
        return self.values if self.joint is None else self.joint

    @cached_property
    def scan(self) -> tuple[Floats, Floats, Integers]:
        """Each column's lowest and highest answer, and each row's number of gaps."""
        return scan_table(for_kernel(self.values))

    def take(self, rows: Any) -> Sample:
        """Some of the rows."""
        joint = None if self.joint is None else self.joint[rows]
        return replace(self, values=self.values[rows], joint=joint)

    def list_columns(self, which: Any) -> str:
        """Name some columns for a message, by position if they have no names."""
        found = np.flatnonzero(which).tolist()
        return listing([self.columns[index] for index in found] if self.columns else found)

    def is_complete(self) -> Flags:
        """Which rows have no missing value."""
        return np.asarray(self.scan[2] == 0)

    def is_usable(self, missing: str) -> Flags:
        """Which rows listwise or pairwise deletion keeps."""
        if missing == "listwise":
            return self.is_complete()
        return np.asarray(self.scan[2] < self.values.shape[1])


def as_table(data: Any, name: str) -> tuple[NDArray[Any], Names | None]:
    """Check that `data` is a table of numbers, and no matrix computed from one."""
    columns = None
    if is_frame(data):
        _check_shape(getattr(data, "shape", None), name, data)
        array, columns = frame_values(data, name)
    elif hasattr(data, "weights"):
        raise TypeError(_not_raw_data(name, "is a fitted network"))
    else:
        array = real_array(data, name)
        _check_shape(array.shape, name, data)
    if len(array) == array.shape[1] and np.allclose(array, array.T, equal_nan=True):
        raise ValueError(_not_raw_data(name, "is square and symmetric"))
    return array, columns


def as_sample(data: Any, name: str) -> Sample:
    """A checked table, in float64 and without infinite values."""
    return sample_of(*as_table(data, name), name)


def sample_of(array: NDArray[Any], columns: Names | None, name: str) -> Sample:
    """`as_sample` for the result of `as_table`."""
    sample = Sample(name, np.ascontiguousarray(array, np.float64), columns)
    low, high, _ = sample.scan
    infinite = (low == -np.inf) | (high == np.inf)
    if infinite.any():
        raise ValueError(
            f"{name} has infinite values in columns {sample.list_columns(infinite)}. "
            "Mark missing values with NaN."
        )
    return sample


def _check_shape(shape: tuple[int, ...] | None, name: str, data: object) -> None:
    if shape is None:
        raise TypeError(f"{name} must be a table in memory, not a {type(data).__name__}.")
    if len(shape) != 2 or shape[1] < 2:
        raise ValueError(
            f"{name} must be a (rows, variables) table with at least 2 variables, "
            f"but has the shape {shape}."
        )
    check_limit(name + " has {} variables", shape[1], MAX_VARIABLES, "Are its rows the people?")
    check_limit(name + " has {} rows", shape[0], MAX_ROWS, "Use a sample of them.")
    check_limit(name + " has {} cells", shape[0] * shape[1], MAX_CELLS, "Use fewer rows.")


def _not_raw_data(name: str, evidence: str) -> str:
    return (
        f"{name} {evidence}, but raw data are needed here, one row per person. Pass a "
        "correlation matrix to netkin.ebic_glasso, and networks to netkin.similarity."
    )


def matched(sample: Sample, lead: Sample) -> Sample:
    """Put `sample`'s columns in `lead`'s order. Without names on both, position decides."""
    if sample.columns and lead.columns and sample.columns != lead.columns:
        order = order_of(sample.columns, lead.columns, sample.name, lead.name)
        return replace(sample, values=sample.values.take(order, axis=1), columns=lead.columns)
    if sample.values.shape[1] != lead.values.shape[1]:
        raise ValueError(
            f"{lead.name} has {lead.values.shape[1]} variables and {sample.name} has "
            f"{sample.values.shape[1]}; both groups need the same ones."
        )
    return sample


def keep_rows(sample: Sample, keep: Flags, fewest: int) -> Sample:
    """Drop and count the other rows; refuse too few rows, and columns without variance."""
    n, p = int(keep.sum()), sample.values.shape[1]
    dropped = len(keep) - n
    if n < fewest:
        gaps = np.isnan(sample.values).sum(axis=0)
        cause = f" {dropped:,} rows with missing values were dropped." if dropped else ""
        if gaps.any():
            cause += f" Most gaps are in columns {sample.list_columns(gaps == gaps.max())}."
        raise ValueError(
            f"{sample.name} has too few rows: {n:,} complete rows for {p} variables, and at "
            f"least {fewest} are needed.{cause} Use more rows or fewer variables."
        )
    if dropped or sample.n_dropped:
        sample = replace(sample, values=sample.values[keep], n_dropped=dropped)
    low, high, _ = sample.scan
    if (low > high).any():
        raise ValueError(
            f"{sample.name} has columns without any answer: "
            f"{sample.list_columns(low > high)}. Leave them out."
        )
    constant = high - low <= _CONSTANT_TO_ROUNDING * np.abs(high)
    if constant.any():
        raise ValueError(
            f"{sample.name} has constant columns: {sample.list_columns(constant)}. "
            "They correlate with nothing; leave them out."
        )
    return sample
