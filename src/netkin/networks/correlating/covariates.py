"""Covariates: from the user's columns to numbers, and out of the answers or their correlations."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin._core.columns import shared_codes
from netkin._core.limits import check_limit
from netkin._core.samples import Sample
from netkin.kernels._types import Floats
from netkin.networks.correlating.scores import standardized

MAX_COVARIATES = 200  # Columns of numbers; a category counts as one.
_EXPLAINED = 1e-10  # A column with less of its variance left is a combination of covariates.
_REDUNDANT = 1e-5  # The same for a covariate, in correlations that may come from float32.


def covariate_tables(
    aside: Sequence[dict[str, NDArray[Any]]], labels: Sequence[str], sizes: Sequence[int]
) -> list[Floats]:
    """Each group's covariates as numbers, over the same columns; NaN marks a gap."""
    parts = [np.empty((sum(sizes), 0))]
    for label in labels:
        parts.append(_as_numbers(np.concatenate([each[label] for each in aside]), label))
        count = sum(part.shape[1] for part in parts)
        check_limit("The covariates make {} columns", count, MAX_COVARIATES, "Use fewer.")
    return np.split(np.concatenate(parts, axis=1), np.cumsum(sizes)[:-1])


def _as_numbers(column: NDArray[Any], label: str) -> Floats:
    """Numbers as they are; for categories, one 0/1 column for each but the first."""
    what = f"The covariate {label!r}"
    if column.dtype.kind != "O":
        if np.isinf(column).any():
            raise ValueError(f"{what} has infinite values. Mark missing values with NaN.")
        return column.astype(np.float64)[:, None]
    (codes,), categories = shared_codes([column])
    n_numbers = sum(map(_looks_like_a_number, categories))
    if n_numbers > max(2, len(categories) / 2):
        raise ValueError(
            f"{what} holds numbers that are stored as text. Convert them to numbers "
            "for a linear effect, or give the categories names for one effect each."
        )
    check_limit(what + " has {} categories", len(categories), MAX_COVARIATES, "Recode it.")
    dummies = codes[:, None] == np.arange(1, max(len(categories), 2))
    return np.where(codes[:, None] < 0, np.nan, dummies)


def _looks_like_a_number(value: object) -> bool:
    return isinstance(value, str) and value.strip("+- ").replace(".", "").replace(",", "").isdigit()


def adjusted(sample: Sample, covariates: Floats) -> Sample:
    """Regress complete `covariates` out of the sample's columns; redundant ones are left out."""
    basis = _orthonormal(covariates)
    n, p = sample.values.shape
    if n <= p + basis.shape[1]:
        raise ValueError(
            f"{sample.name} has too few rows: {n:,} for {p} variables and {basis.shape[1]} "
            "covariates, of which each category counts as one. Use more rows or fewer of those."
        )
    scores = standardized(sample.values)
    explained = np.nanmean(residuals(scores, basis) ** 2, axis=0) < _EXPLAINED
    if explained.any():
        raise ValueError(
            f"In {sample.name}, the covariates fully explain columns "
            f"{sample.list_columns(explained)}. Leave them out."
        )
    joint = np.concatenate([sample.values, covariates], axis=1)
    left = residuals(sample.values, basis)
    return replace(sample, values=left, joint=joint, n_covariates=basis.shape[1])


def _orthonormal(covariates: Floats) -> Floats:
    vectors, lengths, _ = np.linalg.svd(standardized(covariates), full_matrices=False)
    return np.asarray(vectors[:, lengths**2 > _EXPLAINED * len(covariates)])


def residuals(values: Floats, covariates: Floats) -> Floats:
    """What least squares leaves of each column, fitted to the rows that have an answer there."""
    design = np.column_stack([np.ones(len(values)), standardized(covariates)])
    left = np.array(values, np.float64)
    answered = ~np.isnan(values)
    whole = answered.all(axis=0)
    parts = [(np.ones(len(values), np.bool_), np.flatnonzero(whole))]
    parts += [(answered[:, j], np.array([j])) for j in np.flatnonzero(~whole)]
    for rows, columns in parts:
        cells = np.flatnonzero(rows)[:, None], columns
        given = left[cells] - left[cells][:1]  # Exact, so a large offset costs no digits.
        left[cells] = given - design[rows] @ np.linalg.lstsq(design[rows], given, rcond=1e-9)[0]
    return left


def partial_out(corrs: Floats, p: int) -> Floats:
    """The covariances of the first `p` variables, given the others, in a stack without NaN."""
    for last in range(corrs.shape[-1] - 1, p - 1, -1):
        left = corrs[:, last, last, None]
        slopes = corrs[:, last, :last] / np.where(left > _REDUNDANT, left, np.inf)
        corrs = corrs[:, :last, :last] - slopes[:, :, None] * corrs[:, None, last, :last]
    return corrs
