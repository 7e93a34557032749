"""The latent null: each row as it would have been answered in each group.

Discrete answers cannot be standardised, and a group's thresholds and gaps change how strong
and how noisy its correlations are. So the scores behind the answers are imputed under one
shared network. A row that moves is cut at the thresholds of the group that receives it, and
gets gaps like that group's. In its own group it reads as it was given, so where the groups'
margins agree this is the plain permutation of rows.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin._core.options import as_key
from netkin.kernels._simd import LANES32
from netkin.kernels._types import Flags, Floats, Integers, Vectors
from netkin.kernels.resampling._latent_scores import N_SHAPE_SUMS, recode, sweep_scores
from netkin.networks.correlating.repair import as_correlation
from netkin.networks.correlating.scores import FEW_LEVELS, cumulative_shares, find_levels
from netkin.networks.correlating.tables import Table, empty_values, find_gaps, padded

BLOCK = 32  # So many replicates in a row share one imputation.
_FEWEST_IMPUTATIONS, _MOST_IMPUTATIONS = 3, 8
_IMPUTED_CELLS = 2**22  # Larger tables get fewer imputations.
_SETTLING, _MOST_SWEEPS = 6, 120  # The burn-in, in time constants and at most.
_RIDGE = 1e-3
_HEAVIEST_TAILS, _NORMAL_TAILS = 5.0, 200.0  # As degrees of freedom.
_WIDEST_SPREAD = 4.0  # Nothing else bounds a row that gives only extreme answers.
_LARGEST_SHAPES = np.array([0.2, 0.8])  # Of a column's bend and slope.
_SHAPE_PRIOR_ROWS = 100  # Keeps the shapes near 0 where few rows hide them.
# Answers that reveal less, as binary ones do, cannot hold the shapes, which would run away.
_INFORMATION_FOR_SHAPES = 0.7, 0.8
_STOCK = 2**13  # Random numbers, of which each draw takes a random stretch.


class _Margin(NamedTuple):
    """One column in one group."""

    answers: Floats  # distinct, in order
    places: NDArray[Any]  # by row; a gap comes after all answers
    shares: Floats  # below each answer, and then 1
    cuts: Vectors  # their normal quantiles
    answered: float  # the share of rows


class LatentRows:
    """A pooled table that can be read as any of its groups would have answered it."""

    def __init__(
        self,
        table: Table,
        bounds: Integers,
        discrete: Flags,
        weights: Sequence[Floats | None],
        paired: bool,
        single_precision: bool,
        rng: np.random.Generator,
    ) -> None:
        columns = table.values[:, : len(table.n_levels)]
        margins = [
            [_margin(column, row_weights) for column in np.ascontiguousarray(rows.T)]
            for rows, row_weights in zip(np.split(columns, bounds[1:-1]), weights, strict=True)
        ]
        dtype = np.float32 if single_precision else np.float64
        count = max(_FEWEST_IMPUTATIONS, min(_IMPUTED_CELLS // columns.size, _MOST_IMPUTATIONS))
        continuous = np.flatnonzero(~discrete)
        # A source holds scores in the discrete columns, and answers without gaps in the others.
        self._sources = []
        for scores in _impute(margins, table.n_variables, paired, count, rng):
            source = padded(scores.T, dtype)
            source[:, continuous] = columns[:, continuous]
            source[:, len(discrete) : len(scores)] = columns[:, len(discrete) :]  # Covariates.
            for j in continuous if table.has_gaps else ():
                for own, first in zip(margins, bounds, strict=False):
                    gaps = first + np.flatnonzero(own[j].places == len(own[j].answers))
                    source[gaps, j] = _answers_at(own[j], scores[j, gaps])
            self._sources.append(source)
        self._scales = [_scales(own, discrete, self._sources[0]) for own in margins]

        gaps, self._patterns = _gap_patterns(table, bounds, weights, rng)
        self._holes = np.zeros((len(gaps), self._sources[0].shape[1]), dtype)
        self._holes[:, : gaps.shape[1]][gaps] = np.nan
        is_gap = np.isnan(self._holes[:, : len(table.n_levels)])
        self._gaps = [
            find_gaps(is_gap.take(each, axis=0), table.n_variables) for each in self._patterns
        ]
        self._n_levels, self._n_variables = table.n_levels, table.n_variables

    def table(self, group: int, replicate: int) -> Table:
        """All rows as `group` would have answered them, in one replicate's imputation."""
        source = self._sources[replicate // BLOCK % len(self._sources)]
        values = empty_values(len(source), len(self._n_levels), source.dtype)
        cuts, answers, long_scales = self._scales[group]
        recode(source, cuts, answers, self._patterns[group], self._holes, values)
        for j, margin in long_scales.items():  # Times 0 keeps the gaps.
            values[:, j] = 0.0 * values[:, j] + _answers_at(margin, source[:, j])
        return Table(values, values, self._n_levels, self._n_variables, self._gaps[group])


def _margin(column: Floats, weights: Floats | None) -> _Margin:
    from scipy.special import ndtri

    answers, places = find_levels(column)
    shares = cumulative_shares(places, len(answers), weights)
    answered = np.count_nonzero(places < len(answers)) / len(places)
    return _Margin(answers, places, shares, ndtri(shares).astype(np.float32), answered)


def _answers_at(margin: _Margin, scores: Floats) -> Floats:
    return margin.answers[np.searchsorted(margin.cuts[1:-1], scores)]


def _scales(
    margins: list[_Margin], discrete: Flags, source: Vectors
) -> tuple[Vectors, Vectors, dict[int, _Margin]]:
    """One group's cuts and answers for `recode`, and the columns with too many levels for it."""
    by_column = {j: margins[j] for j in np.flatnonzero(discrete).tolist()}
    short = {j: margin for j, margin in by_column.items() if len(margin.answers) <= FEW_LEVELS}
    n_levels = max((len(margin.answers) for margin in short.values()), default=0)
    cuts, answers = np.full((2, n_levels, source.shape[1]), np.inf, source.dtype)
    for j, margin in short.items():
        levels = slice(len(margin.answers))
        cuts[levels, j], answers[levels, j] = margin.cuts[:-1], margin.answers
    return cuts, answers, {j: margin for j, margin in by_column.items() if j not in short}


def _impute(
    margins: list[list[_Margin]], p: int, paired: bool, count: int, rng: np.random.Generator
) -> Iterator[Vectors]:
    """Draws of all rows' scores, by column, then row, which agree with the answers given.

    Gibbs sweeps alternate with estimates of the shared correlations (stochastic EM). Each row
    has its own spread, as under a t distribution: some people answer more extremely than
    others, and normal draws would make the rows that move look tamer than they are. And each
    column has its own shapes, for skew: answers often agree more at one end of their scales.
    """
    k, n = len(margins), sum(len(own[0].places) for own in margins[: 1 if paired else None])
    width = len(margins[0]) * (k if paired else 1)  # A person's rows are drawn together.
    all_scores, lows, highs = np.zeros((3, width, -(-n // LANES32) * LANES32), np.float32)
    row = column = 0
    for own in margins:
        rows = slice(row, row + len(own[0].places))
        for j, margin in enumerate(own, column):
            places = margin.places.astype(np.intp)
            for target, by_level in zip((all_scores, lows, highs), _intervals(margin), strict=True):
                by_level.take(places, out=target[j, rows], mode="clip")  # Skips a buffer.
        row, column = (0, column + len(own)) if paired else (rows.stop, 0)
    scores, shapes = all_scores[:, :n], np.zeros((width, 2), np.float32)
    spreads = np.full(all_scores.shape[1], 1e6, np.float32)  # The padding then has no weight.
    widening = np.ones_like(spreads)  # What the shapes explain must not be in the spreads too.
    # Evenly spaced, as a chance error in the stock's distribution would be in every sweep.
    uniform = (rng.permutation(_STOCK) + 0.5) / _STOCK
    variates = np.array([uniform, -np.log(rng.permutation(uniform))], np.float32)

    information = np.min([[_information(margin) for margin in own] for own in margins], axis=0)
    trust = np.interp(information, _INFORMATION_FOR_SHAPES, (0.0, n / (n + _SHAPE_PRIOR_ROWS)))
    # A sweep closes about this share of the distance to the right correlation.
    progress = information[:p].min() ** 2
    burn_in = math.ceil(_SETTLING / max(progress, _SETTLING / _MOST_SWEEPS))
    apart = -(-burn_in // 6)
    for sweep in range(1, burn_in + apart * (count - 1) + 1):
        products = _shared(np.asarray(scores @ scores.T, np.float64), k if paired else 1)
        corr = as_correlation(products + _RIDGE * n * np.eye(width))
        precision = np.linalg.inv(corr).astype(np.float32)
        if sweep % 2:  # Spreads cost more than a sweep, and settle faster.
            distances = np.einsum("ij,ij->j", precision @ scores, scores) / widening[:n]
            spreads[:n] = _draw_spreads(distances, width, rng)
        sums, widening[:] = np.zeros((width, N_SHAPE_SUMS, LANES32), np.float32), 0.0
        model = precision, spreads, shapes
        sweep_scores(all_scores, lows, highs, *model, variates, as_key(rng), sums, widening)
        shapes = _fit_shapes(sums, trust)
        if sweep >= burn_in and (sweep - burn_in) % apart == 0:
            yield np.concatenate(np.split(scores, k), axis=1) if paired else scores


def _intervals(margin: _Margin) -> Vectors:
    """For each answer, and then a gap: a score to start from, and its lowest and highest."""
    from scipy.special import ndtri

    intervals = np.empty((3, len(margin.shares)), np.float32)
    intervals[0, :-1] = ndtri((margin.shares[:-1] + margin.shares[1:]) / 2.0)
    intervals[1, :-1] = np.nextafter(margin.cuts[:-1], np.inf)  # A cut is in the level below it.
    intervals[2, :-1] = margin.cuts[1:]
    intervals[:, -1] = 0.0, -np.inf, np.inf
    return intervals


def _information(margin: _Margin) -> float:
    """The share of a score's variance that its answer reveals."""
    heights = np.exp(-0.5 * np.float64(margin.cuts) ** 2)
    steps, shares = heights[1:] - heights[:-1], margin.shares[1:] - margin.shares[:-1]
    return float(steps @ (steps / np.maximum(shares, 1e-300))) / (2.0 * math.pi) * margin.answered


def _shared(products: Floats, k: int) -> Floats:
    """Average the products of people's `k` rows over all orders of those rows."""
    if k == 1:
        return products
    blocks = products.reshape(k, -1, k, len(products) // k)
    within = np.einsum("aiaj->ij", blocks) / k
    between = (blocks.sum(axis=(0, 2)) - k * within) / (k * (k - 1))
    return np.asarray(np.kron(np.eye(k), within - between) + np.kron(np.ones((k, k)), between))


def _fit_shapes(sums: Vectors, trust: Floats) -> Vectors:
    """Each column's shapes from a sweep's sums, shrunk; the same in all of a person's rows."""
    totals = sums.reshape(-1, len(trust), N_SHAPE_SUMS, LANES32).sum(axis=(0, 3))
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


def _gap_patterns(
    table: Table, bounds: Integers, weights: Sequence[Floats | None], rng: np.random.Generator
) -> tuple[Flags, NDArray[np.uint32]]:
    """The distinct patterns of gaps, and by group the one that each pooled row has there.

    A row keeps its own pattern as often as the receiving group's frequencies allow.
    """
    is_gap = np.isnan(table.values[: None if table.has_gaps else 1, : table.n_variables])
    if not table.has_gaps:
        return is_gap, np.zeros((len(weights), len(table.values)), np.uint32)
    packed = np.packbits(is_gap, axis=1)
    _, examples, own = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
    by_group = np.split(own, bounds[1:-1])
    counts = [np.bincount(*each, len(examples)) for each in zip(by_group, weights, strict=True)]
    shares = [count / count.sum() for count in counts]
    patterns = np.tile(own.astype(np.uint32), (len(shares), 1))
    for wanted, target in zip(shares, patterns, strict=True):
        for given, rows in zip(shares, np.split(target, bounds[1:-1]), strict=True):
            surplus = np.maximum(wanted - given, 0.0)
            changes = rng.random(len(rows)) * given[rows] > wanted[rows]
            if changes.any():
                rows[changes] = rng.choice(len(surplus), changes.sum(), p=surplus / surplus.sum())
    return is_gap[examples], patterns
