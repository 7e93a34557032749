"""The noise in two groups' edge differences, from each row's influence on each edge.

This is for Pearson correlations of complete rows. docs/corrected.md gives the formulas.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import for_kernel
from netkin.kernels._table_scan import scan_table
from netkin.kernels._types import Floats
from netkin.kernels.resampling._influence import add_edge_sums, fill_influence
from netkin.networks.correcting.distance_interval import Distance

# Variances need few digits, and single precision halves the time.
type Singles = NDArray[np.float32]

_MOST_EDGES_FOR_COVARIANCE = 780  # 40 nodes, and 2.4 MB.
_MOST_PRODUCTS = 2**35  # About a third of a second.
_NARROW_BLOCK_ROWS, _CACHED_ENTRIES = 512, 2**15
_WIDE_BLOCK_ENTRIES = 2**22
_FEWEST_BLOCK_ROWS, _MOST_BLOCK_ROWS = 16, 256
_AMPLE_PAIRS = 2**23  # Of rows within blocks; more would not sharpen their mean.


class _RowSums(NamedTuple):
    """Sums over the rows' influences u."""

    matrix: Singles  # Of uu': the edges' covariance.
    own: float  # Of |u|^4.
    pull: Floats  # Of |u|^2 u: the direction in which outlying rows move the edges.


class Influence:
    """One group's unregularised edges, in `triu_indices` order, and how its rows move them.

    The rows' correlation matrix must be positive definite.
    """

    def __init__(self, values: Floats, n_covariates: int) -> None:
        # Rows are worked on in blocks, as copies of all would take several times their memory.
        self._values, self._n_covariates, (self.n, p) = values, n_covariates, values.shape
        low, high, _ = scan_table(for_kernel(values))
        self._origin, self._per_span = low, 1.0 / (high - low)  # Squares then stay in range.
        blocks = list(_blocks(self.n, max(_CACHED_ENTRIES // p, _NARROW_BLOCK_ROWS)))
        mean, cov = np.zeros(p), np.zeros((p, p))
        for block in map(self._centred, blocks):
            mean += block @ np.full(block.shape[1], 1.0 / self.n)
            cov += block @ block.T / self.n
        cov -= np.outer(mean, mean)
        self._origin = low + mean * (high - low)
        self._precision = np.linalg.inv(cov)
        self._unit = 1.0 / np.sqrt(np.diag(self._precision))
        weights = -self._precision * self._unit * self._unit[:, None]
        self.edges: Floats = weights[np.triu_indices(p, 1)]

        sums = np.zeros((5, len(self.edges)))
        for rows in blocks:
            add_edge_sums(*self.residuals(rows), self.edges, self.n, sums)
        raw, leaked_first, leaked_second, leaked_own, feedback = sums
        # Each residual holds some of the other rows' noise, and some of the edge's own error.
        rank = p - 1 + n_covariates  # An edge is conditioned on so many columns, the mean included.
        leaked = (leaked_first * leaked_second - leaked_own) * (1.0 - self.edges**2) ** 2 / rank
        variances = np.maximum(raw - leaked, 0.0) / (1.0 + feedback)
        self._scales = np.sqrt(np.divide(variances, raw, out=np.zeros_like(raw), where=raw > 0))
        self.total = float(variances.sum())
        self.kept_share = self.total / raw.sum() if self.total else 1.0

    def _centred(self, rows: slice) -> Floats:
        block = self._values[rows] - self._origin
        block *= self._per_span
        return block.T

    def residuals(self, rows: slice) -> tuple[Floats, Floats]:
        """Each column's residuals given the others, `(p, rows)`, and the rows' leverage."""
        centred = self._centred(rows)
        residuals = self._precision @ centred
        leverage = (np.einsum("ji,ji->i", residuals, centred) + 1 + self._n_covariates) / self.n
        residuals *= self._unit[:, None]
        return residuals, leverage

    def of_rows(self, rows: slice) -> Singles:
        """The influence `(edges, rows)` of some rows. All rows' squares sum to the variances."""
        residuals, leverage = self.residuals(rows)
        influence = np.empty((len(self.edges), len(leverage)), np.float32)
        fill_influence(residuals, leverage, self.edges, self._scales, self.n, influence)
        return influence

    @cached_property
    def sums(self) -> _RowSums:
        """The edges' covariance matrix and two more sums, kept for every pair of groups."""
        return _row_sums(self, None)


def distance_from_influence(a: Influence, b: Influence, paired: bool) -> Distance:
    """The squared distance between two groups' edges, and its noise."""
    difference = a.edges - b.edges
    n_edges = len(difference)
    if n_edges > _MOST_EDGES_FOR_COVARIANCE or (a.n + b.n) * n_edges**2 > _MOST_PRODUCTS:
        blocks = _wide_blocks(a, b, paired)
        total, squares, own, along, pull = _moments_of_blocks(blocks, difference)
    else:
        parts = [_row_sums(a, b)] if paired else [a.sums, b.sums]
        covariance = np.add.reduce([part.matrix for part in parts], dtype=np.float64)
        total, along = float(np.trace(covariance)), float(difference @ covariance @ difference)
        own = sum(part.own for part in parts)
        pull = float(difference @ (parts[0].pull - (0.0 if paired else parts[1].pull)))
        squares = float(np.vdot(covariance, covariance)) - own
    kept = math.sqrt(a.kept_share * b.kept_share)
    # `difference` holds noise, and with heavy tails it points along the outlying rows. Both add
    # to `along`; the latter is what a regression of the rows' projections on |u|^2 explains.
    along -= squares / kept + (pull**2 / own if own else 0.0)
    # The rows have been fitted to each other, which takes from `squares`. The share of `own`,
    # which matters with heavy tails alone, was set by simulation.
    squares = squares / kept**2 + (1.0 - kept) * own / 2.0
    factor = _paired_factor(a, b, total, 1.0 - kept) if paired and total > 0.0 else 1.0
    observed = float(difference @ difference)
    return Distance(observed, factor * total, factor**2 * squares, factor * along)


def _blocks(n: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, n, size))


def _row_sums(influence: Influence, paired_with: Influence | None) -> _RowSums:
    n_edges = len(influence.edges)
    covariance, own, pull = np.zeros((n_edges, n_edges)), 0.0, np.zeros(n_edges)
    for rows in _blocks(influence.n, _NARROW_BLOCK_ROWS):
        block = influence.of_rows(rows)
        if paired_with is not None:
            block -= paired_with.of_rows(rows)
        covariance += block @ block.T
        norms = np.einsum("ei,ei->i", block, block)
        own += float(np.square(norms, dtype=np.float64).sum())
        pull += block @ norms
    return _RowSums(covariance.astype(np.float32), own, pull)


def _wide_blocks(a: Influence, b: Influence, paired: bool) -> Iterator[Singles]:
    """All rows, in blocks that each are an even sample of both groups."""
    n = a.n if paired else a.n + b.n
    size = min(_WIDE_BLOCK_ENTRIES // len(a.edges), 2 * _AMPLE_PAIRS // n, _MOST_BLOCK_ROWS)
    count = -(-n // max(size, _FEWEST_BLOCK_ROWS))
    for first in range(count):
        ours, theirs = (each.of_rows(slice(first, None, count)) for each in (a, b))
        yield ours - theirs if paired else np.hstack([ours, -theirs])


def _moments_of_blocks(blocks: Iterator[Singles], difference: Floats) -> tuple[float, ...]:
    """Do without the covariance matrix, which has p^4 / 4 entries.

    Its sum of squares is that of the inner products of all pairs of rows. The pairs within blocks
    give their mean squared cosine, so the time stays linear in the rows. The rest is exact.
    """
    direction = difference.astype(np.float32)
    total = own = along = pull = products = norm_products = 0.0
    for block in blocks:
        gram = (block.T @ block).astype(np.float64)
        trace, diagonal_squares = float(np.trace(gram)), float(np.square(np.diag(gram)).sum())
        total += trace
        own += diagonal_squares
        projections = (direction @ block).astype(np.float64)
        along += float(projections @ projections)
        pull += float(projections @ np.diag(gram))
        products += float(np.vdot(gram, gram)) - diagonal_squares
        norm_products += trace**2 - diagonal_squares
    squared_cosine = products / norm_products if norm_products > 0 else 0.0
    return total, squared_cosine * (total**2 - own), own, along, pull


def _paired_factor(a: Influence, b: Influence, total: float, leaked: float) -> float:
    """Restore what scaling took from the covariance of two occasions.

    Scaling removes the noise that residuals take from other rows. The occasions share that noise
    only as far as their columns span the same space, so their covariance holds less of it.
    """
    first, second = (np.linalg.qr(each.residuals(slice(None))[0].T)[0] for each in (a, b))
    overlap = float(np.square(first.T @ second).sum()) / first.shape[1]
    leaked = min(leaked, 0.5)
    extra = leaked * (1.0 - overlap) / (1.0 - 2.0 * leaked + overlap * leaked)
    return max(1.0 - extra * (a.total + b.total - total) / total, 0.5)
