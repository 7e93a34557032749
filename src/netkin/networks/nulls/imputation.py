"""The normal scores behind groups' answers and gaps, drawn under one shared correlation matrix."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin._core.options import as_key
from netkin.kernels._buffers import vectors_in
from netkin.kernels._simd import LANES32
from netkin.kernels._types import Floats, Vectors
from netkin.kernels.resampling._latent_scores import (
    N_SHAPE_SUMS,
    ROWS_PER_DRAW,
    row_distances,
    sweep_scores,
)
from netkin.networks.correlating.repair import as_correlation
from netkin.networks.correlating.scores import cumulative_shares, find_levels

_SETTLING, _MOST_SWEEPS = 6, 120  # The burn-in, in time constants and at most.
_RIDGE = 1e-3
_HEAVIEST_TAILS, _NORMAL_TAILS = 5.0, 200.0  # As degrees of freedom.
_WIDEST_SPREAD = 4.0  # Nothing else bounds a row that gives only extreme answers.
_LARGEST_SHAPES = np.array([0.2, 0.8])  # Of a column's bend and slope.
_SHAPE_PRIOR_ROWS = 100  # Keeps the shapes near 0 where few rows hide them.
# Answers that reveal less, as binary ones do, cannot hold the shapes, which would run away.
_INFORMATION_FOR_SHAPES = 0.7, 0.8
_STOCK = 2**13  # Random numbers, of which each draw takes a random stretch.


class Margin(NamedTuple):
    """One column in one group."""

    answers: Floats  # distinct, in order
    places: NDArray[Any]  # by row; a gap comes after all answers
    shares: Floats  # below each answer, and then 1
    cuts: Vectors  # their normal quantiles
    answered: float  # the share of rows
    information: float  # the share of the scores' variance that the answers reveal

    def answers_at(self, scores: Floats) -> Floats:
        """The answers that these scores would give."""
        return self.answers[np.searchsorted(self.cuts[1:-1], scores)]


def margin_of(column: Floats, weights: Floats | None) -> Margin:
    """A column's answers, and their thresholds on a normal scale."""
    from scipy.special import ndtri

    answers, places = find_levels(column)
    shares = cumulative_shares(places, len(answers), weights)
    answered = np.count_nonzero(places < len(answers)) / len(places)
    cuts = ndtri(shares).astype(np.float32)
    return Margin(answers, places, shares, cuts, answered, answered * _information(cuts, shares))


def trust_in_shapes(margins: Sequence[Sequence[Margin]]) -> Floats:
    """By column, from 0 to 1: whether all groups' answers reveal enough to fit its shapes."""
    information = np.min([[margin.information for margin in own] for own in margins], axis=0)
    return np.asarray(np.interp(information, _INFORMATION_FOR_SHAPES, (0.0, 1.0)))


def impute_scores(
    margins: list[list[Margin]], p: int, paired: bool, count: int, rng: np.random.Generator
) -> Iterator[Vectors]:
    """Draws of all rows' scores, by column, then row, which agree with the answers given.

    Gibbs sweeps alternate with estimates of the shared correlations (stochastic EM). Each row
    has its own spread, as under a t distribution: some people answer more extremely than
    others, and normal draws would make the rows that move look tamer than they are. And each
    column has its own shapes, for skew: answers often agree more at one end of their scales.
    """
    k, n = len(margins), sum(len(own[0].places) for own in margins[: 1 if paired else None])
    trust = trust_in_shapes(margins) * (n / (n + _SHAPE_PRIOR_ROWS))
    # A sweep closes about this share of the distance to the right correlation.
    progress = min(margin.information for own in margins for margin in own[:p]) ** 2
    burn_in = math.ceil(_SETTLING / max(progress, _SETTLING / _MOST_SWEEPS))
    apart = -(-burn_in // 6)
    n_sweeps = burn_in + apart * (count - 1)

    all_scores, lows, highs = _starting_scores(margins, n, paired)
    scores, (width, n_padded) = all_scores[:, :n], all_scores.shape
    shapes, products = np.zeros((width, 2), np.float32), np.asarray(scores @ scores.T, np.float64)
    spreads = np.full(n_padded, 1e6, np.float32)  # The padding then has no weight.
    widening = np.ones_like(spreads)  # What the shapes explain must not be in the spreads too.
    # Evenly spaced, as a chance error in the stock's distribution would be in every sweep.
    uniform = (rng.permutation(_STOCK) + 0.5) / _STOCK
    variates = np.array([uniform, -np.log(rng.permutation(uniform))], np.float32)
    ridge = _RIDGE * n * np.eye(width)
    for sweep in range(1, n_sweeps + 1):
        corr = as_correlation(_shared(products, k if paired else 1) + ridge)
        precision = np.linalg.inv(corr).astype(np.float32)
        if sweep % 2:  # Spreads cost more than a sweep, and settle faster.
            distances = row_distances(all_scores, precision)[:n] / widening[:n]
            spreads[:n] = _draw_spreads(distances, width, rng)
        sums, products[:], widening[:] = np.zeros((width, N_SHAPE_SUMS)), 0.0, 0.0
        model, totals = (precision, spreads, shapes), (sums, products, widening)
        sweep_scores(all_scores, lows, highs, *model, variates, as_key(rng), *totals)
        shapes = _fit_shapes(sums, trust)
        if sweep == n_sweeps:
            del lows, highs  # This makes room for the caller's last copy.
        if sweep >= burn_in and (sweep - burn_in) % apart == 0:
            yield np.concatenate(np.split(scores, k), axis=1) if paired else scores


def _starting_scores(margins: list[list[Margin]], n: int, paired: bool) -> list[Vectors]:
    """`_intervals` for every answer, by column, then row. A person's rows stand side by side."""
    width = len(margins[0]) * (len(margins) if paired else 1)
    size = width * (n + -n % ROWS_PER_DRAW)
    tables = [
        vectors_in(np.zeros(size + LANES32, np.float32), size // LANES32).reshape(width, -1)
        for _ in range(3)
    ]
    row = column = 0
    for own in margins:
        rows = slice(row, row + len(own[0].places))
        for j, margin in enumerate(own, column):
            places = margin.places.astype(np.intp)
            for table, by_level in zip(tables, _intervals(margin), strict=True):
                by_level.take(places, out=table[j, rows], mode="clip")  # Skips a buffer.
        row, column = (0, column + len(own)) if paired else (rows.stop, 0)
    return tables


def _intervals(margin: Margin) -> Vectors:
    """For each answer, and then a gap: a score to start from, and its lowest and highest."""
    from scipy.special import ndtri

    intervals = np.empty((3, len(margin.shares)), np.float32)
    intervals[0, :-1] = ndtri((margin.shares[:-1] + margin.shares[1:]) / 2.0)
    intervals[1, :-1] = np.nextafter(margin.cuts[:-1], np.inf)  # A cut is in the level below it.
    intervals[2, :-1] = margin.cuts[1:]
    intervals[:, -1] = 0.0, -np.inf, np.inf
    return intervals


def _information(cuts: Vectors, shares: Floats) -> float:
    """The share of a score's variance that its answer reveals."""
    heights = np.exp(-0.5 * np.float64(cuts) ** 2)
    steps, widths = heights[1:] - heights[:-1], shares[1:] - shares[:-1]
    return float(steps @ (steps / np.maximum(widths, 1e-300))) / (2.0 * math.pi)


def _shared(products: Floats, k: int) -> Floats:
    """Average the products of people's `k` rows over all orders of those rows."""
    if k == 1:
        return products
    blocks = products.reshape(k, -1, k, len(products) // k)
    within = np.einsum("aiaj->ij", blocks) / k
    between = (blocks.sum(axis=(0, 2)) - k * within) / (k * (k - 1))
    return np.asarray(np.kron(np.eye(k), within - between) + np.kron(np.ones((k, k)), between))


def _fit_shapes(sums: Floats, trust: Floats) -> Vectors:
    """Each column's shapes from a sweep's sums, shrunk; the same in all of a person's rows."""
    totals = sums.reshape(-1, len(trust), N_SHAPE_SUMS).sum(axis=0)
    shapes = totals[:, ::2] / np.maximum(totals[:, 1::2], 1e-30)
    shapes = trust[:, None] * shapes.clip(-_LARGEST_SHAPES, _LARGEST_SHAPES)
    return np.tile(shapes.astype(np.float32), (len(sums) // len(trust), 1))


def _draw_spreads(distances: Floats, width: int, rng: np.random.Generator) -> Floats:
    """Each row's spread, from its squared Mahalanobis distance and Mardia's kurtosis of all."""
    n = len(distances)
    excess = n * (distances @ distances) / distances.sum() ** 2 * width / (width + 2) - 1.0
    freedom = max(4.0 + 2.0 / max(float(excess), 2.0 / _NORMAL_TAILS), _HEAVIEST_TAILS)
    variances = (freedom - 2.0 + distances) / rng.chisquare(freedom + width, n)
    return np.minimum(np.sqrt(variances), _WIDEST_SPREAD)
