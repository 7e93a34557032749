"""The sampling noise in the squared distance between two groups' edges."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netkin.kernels._types import Floats
from netkin.networks.influence import Influence, Singles

_MOST_EDGES_FOR_COVARIANCE = 780  # 40 nodes, and 2.4 MB.
_NARROW_BLOCK_ROWS = 512
_WIDE_BLOCK_ENTRIES = 2**22
_FEWEST_BLOCK_ROWS, _MOST_BLOCK_ROWS = 16, 256


@dataclass(frozen=True)
class Noise:
    """Summaries of V, the covariance matrix of the edge differences D."""

    total: float  # tr V
    cross_squares: float  # tr V^2, less `own_squares`.
    own_squares: float  # The part of tr V^2 that pairs each row with itself.
    along: float  # D'VD


@dataclass(frozen=True)
class GroupEdges:
    """What one group brings to each pair that it is in."""

    influence: Influence
    n_nodes: int

    @cached_property
    def covariance(self) -> tuple[Singles, float]:
        """The covariance matrix of the edges, and its `own_squares`."""
        return _covariance(self.influence, None)


def noise_between(a: GroupEdges, b: GroupEdges, paired: bool) -> Noise:
    """The noise of `a`'s edges less `b`'s."""
    difference = a.influence.edges - b.influence.edges
    if len(difference) > _MOST_EDGES_FOR_COVARIANCE:
        return _noise_from_blocks(_wide_blocks(a.influence, b.influence, paired), difference)
    parts = [_covariance(a.influence, b.influence)] if paired else [a.covariance, b.covariance]
    covariance = np.add.reduce([matrix for matrix, _ in parts], dtype=np.float64)
    own = sum(own for _, own in parts)
    squares = float(np.vdot(covariance, covariance))
    along = float(difference @ covariance @ difference)
    return Noise(float(np.trace(covariance)), max(squares - own, 0.0), own, along)


def _covariance(influence: Influence, paired_with: Influence | None) -> tuple[Singles, float]:
    covariance, own = np.zeros((len(influence.edges),) * 2), 0.0
    for start in range(0, influence.n, _NARROW_BLOCK_ROWS):
        rows = slice(start, start + _NARROW_BLOCK_ROWS)
        block = influence.of_rows(rows)
        if paired_with is not None:
            block -= paired_with.of_rows(rows)
        covariance += block @ block.T
        norms = np.einsum("ei,ei->i", block, block).astype(np.float64)
        own += float(norms @ norms)
    return covariance.astype(np.float32), own


def _wide_blocks(a: Influence, b: Influence, paired: bool) -> Iterator[Singles]:
    """All rows, in blocks that each are an even sample of both groups."""
    size = min(max(_WIDE_BLOCK_ENTRIES // len(a.edges), _FEWEST_BLOCK_ROWS), _MOST_BLOCK_ROWS)
    count = -(-(a.n if paired else a.n + b.n) // size)
    for first in range(count):
        ours, theirs = (each.of_rows(slice(first, None, count)) for each in (a, b))
        yield ours - theirs if paired else np.hstack([ours, theirs])


def _noise_from_blocks(blocks: Iterator[Singles], difference: Floats) -> Noise:
    """Do without V, which has p^4 / 4 entries.

    tr V^2 is the sum of squared inner products over all pairs of rows. The pairs within blocks
    give their mean squared cosine, so the time stays linear in the rows. The rest is exact.
    """
    direction = difference.astype(np.float32)
    total = own = along = products = norm_products = 0.0
    for block in blocks:
        gram = (block.T @ block).astype(np.float64)
        trace, diagonal_squares = float(np.trace(gram)), float(np.square(np.diag(gram)).sum())
        total += trace
        own += diagonal_squares
        along += float(np.square(direction @ block, dtype=np.float64).sum())
        products += float(np.vdot(gram, gram)) - diagonal_squares
        norm_products += trace**2 - diagonal_squares
    squared_cosine = products / norm_products if norm_products > 0 else 0.0
    return Noise(total, squared_cosine * (total**2 - own), own, along)
