"""How far skew that the answers do not reveal could move the groups' networks apart.

Items that share a skewed cause agree more at one end of their scales. Groups with other thresholds
then have other correlations, though their scores are alike. A pair of coarse items cannot tell that
from a real difference, so the latent null is drawn for the least favourable skewness up to 1.
"""

from collections.abc import Sequence

import numpy as np

from netkin.kernels._types import Flags, Floats, Vectors
from netkin.networks.nulls.imputation import Margin, trust_in_shapes

# To first order, a cause with a skewness of 1 changes a correlation by at most this share for each
# standard deviation that both thresholds move. docs/data.md has the formula.
_FADING_PER_SD = 1.0 / 3.0
# Where the imputation fits shapes, they model most of that change. This share is empirical: at 1,
# S rejects up to a third of the true nulls of skewed five-point items in large groups.
_MODELLED_SHARE = 0.75
# In standard errors. By chance, one item in 2,000 is shifted so far, so equal margins stay unfaded.
_CLEAR_SHIFT = 3.5
# Stronger correlations leave each direction this share of its variance, so none becomes singular.
_LEAST_VARIANCE = 0.25
_RIDGE = 1e-3  # For fewer rows than columns.


def fading(margins: Sequence[Sequence[Margin]], discrete: Flags, lead: int) -> Floats:
    """By group and variable, the log of how much weaker than `lead`'s its correlations can be."""
    from scipy.special import ndtr

    items = [[own[j] for j in np.flatnonzero(discrete).tolist()] for own in margins]
    positions = np.array([[_position(margin) for margin in own] for own in items])
    counts = np.array([[each.answered * len(each.places) for each in own] for own in items])
    # A binary item's threshold has this variance, and the mean of several thresholds has less.
    variances = ndtr(positions) * ndtr(-positions) * 2.0 * np.pi * np.exp(positions**2) / counts
    squares, by_chance = (positions - positions[lead]) ** 2, variances + variances[lead]
    is_shifted = (squares > _CLEAR_SHIFT**2 * by_chance).any(axis=1, keepdims=True)
    shifts = np.sqrt((squares - by_chance).clip(0.0)) * is_shifted
    fadings = np.zeros((len(margins), len(discrete)))
    unmodelled = 1.0 - _MODELLED_SHARE * trust_in_shapes(items)
    fadings[:, discrete] = _FADING_PER_SD * shifts * unmodelled
    return fadings


def _position(margin: Margin) -> float:
    """The mean threshold, each weighted by its part in the column's correlations."""
    cuts = margin.cuts[np.isfinite(margin.cuts)].astype(np.float64)
    heights = np.exp(-0.5 * cuts**2)
    return float(cuts @ heights / heights.sum()) if len(cuts) else 0.0


def fading_maps(scores: Vectors, discrete: Flags, fadings: Floats) -> list[Vectors]:
    """For each row of `fadings`, a matrix that changes the correlations of `scores @ matrix`.

    A fading of f multiplies a column's correlations by exp(-f / 2), as adding noise would, and a
    negative one strengthens them. Variances stay, and so do the columns that are not `discrete`.
    """
    columns = np.flatnonzero(discrete)
    cov = (scores.T @ scores)[np.ix_(columns, columns)].astype(np.float64) / len(scores)
    root = _square_root(cov, _RIDGE)
    whiten = np.linalg.inv(root)
    maps: list[Vectors] = []
    for own in fadings:
        noise = np.diag(cov.diagonal() * np.expm1(own[columns]))
        stretch = _square_root(np.eye(len(cov)) + whiten @ noise @ whiten, _LEAST_VARIANCE)
        block = whiten @ stretch @ root
        block *= np.sqrt(cov.diagonal() / (block.T @ cov @ block).diagonal())
        maps.append(np.eye(scores.shape[1], dtype=scores.dtype))
        maps[-1][np.ix_(columns, columns)] = block
    return maps


def _square_root(matrix: Floats, floor: float) -> Floats:
    """The symmetric root of a symmetric matrix, its eigenvalues raised to at least `floor`."""
    values, vectors = np.linalg.eigh(matrix)
    return np.asarray(vectors * np.sqrt(values.clip(floor)) @ vectors.T)
