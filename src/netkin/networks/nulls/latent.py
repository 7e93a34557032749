"""The latent null: each row as it would have been answered in each group.

Discrete answers cannot be standardised, and a group's thresholds and gaps change how strong
and how noisy its correlations are. So the scores behind the answers are imputed under one
shared network. A row that moves is cut at the thresholds of the group that receives it, and
gets gaps like that group's. In its own group it reads as it was given, so where the groups'
margins agree this is the plain permutation of rows.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin._core.options import as_key
from netkin.kernels._simd import LANES32
from netkin.kernels._types import Flags, Floats, Integers, Vectors
from netkin.kernels.resampling._latent_scores import recode, sweep_scores
from netkin.networks.correlating.repair import as_correlation
from netkin.networks.correlating.scores import cumulative_shares, find_levels
from netkin.networks.correlating.tables import Table, find_gaps, new_values, padded

BLOCK = 32  # So many replicates in a row share one imputation.
_FEWEST_IMPUTATIONS, _MOST_IMPUTATIONS = 3, 8
_IMPUTED_CELLS = 2**22  # Larger tables get fewer imputations.
_SETTLING, _MOST_SWEEPS = 6, 120  # The burn-in, in time constants and at most.
_KEPT_BYTES = 2**26  # Recoded tables are kept for reuse, up to this.
_RIDGE = 1e-3
_HEAVIEST_TAILS, _NORMAL_TAILS = 5.0, 200.0  # As degrees of freedom.
_STOCK = 2**13  # Random numbers, of which each draw takes a random stretch.
_EXACT_IN_FLOAT32 = 2**24


class _Margin(NamedTuple):
    """One column in one group."""

    answers: Floats  # distinct, in order
    places: Integers  # by row; a gap comes after all answers
    shares: Floats  # below each answer, and then 1
    cuts: Vectors  # their normal quantiles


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
        self._discrete = np.flatnonzero(discrete)
        # All groups' thresholds together cut a column into cells, each one answer in any group.
        cells = [
            np.unique(np.concatenate([m[j].cuts[1:] for m in margins])) for j in self._discrete
        ]
        starts = np.cumsum([0, *map(len, cells)])
        dtype = np.float32 if single_precision and starts[-1] < _EXACT_IN_FLOAT32 else np.float64
        self._answers = np.empty((len(margins), starts[-1]), dtype)
        for group, own in enumerate(margins):
            for j, tops, start in zip(self._discrete, cells, starts, strict=False):
                self._answers[group, start : start + len(tops)] = _answers_at(own[j], tops)

        self._sources = []
        count = max(_FEWEST_IMPUTATIONS, min(_IMPUTED_CELLS // columns.size, _MOST_IMPUTATIONS))
        source: Vectors = np.array(columns.T, dtype, order="C")
        for scores in _impute(margins, table.n_variables, paired, count, rng):
            for j in np.flatnonzero(~discrete & table.has_gaps):
                for own, first in zip(margins, bounds, strict=False):
                    gaps = first + np.flatnonzero(own[j].places == len(own[j].answers))
                    source[j, gaps] = _answers_at(own[j], scores[j, gaps])
            for j, tops, start in zip(self._discrete, cells, starts, strict=False):
                source[j] = start + _count_below(tops[:-1], scores[j])
            self._sources.append(padded(source.T, dtype))

        gaps, self._patterns = _gap_patterns(table, bounds, weights, rng)
        self._holes = np.zeros((len(gaps), self._sources[0].shape[1]), dtype)
        self._holes[:, : gaps.shape[1]][gaps] = np.nan
        is_gap = np.isnan(self._holes[:, : len(table.n_levels)])
        self._gaps = [
            find_gaps(is_gap.take(each, axis=0), table.n_variables) for each in self._patterns
        ]
        self._n_levels, self._n_variables = table.n_levels, table.n_variables
        self._kept: dict[tuple[int, int], Vectors] = {}

    def table(self, group: int, replicate: int) -> Table:
        """All rows as `group` would have answered them, in one replicate's imputation."""
        imputation = replicate // BLOCK % len(self._sources)
        source, values = self._sources[imputation], self._kept.get((group, imputation))
        if values is None:
            values = new_values(len(source), len(self._n_levels), source.dtype)
            answers, patterns = self._answers[group], self._patterns[group]
            recode(source, self._discrete, answers, patterns, self._holes, values)
            if (len(self._kept) + 1) * values.nbytes <= _KEPT_BYTES:
                self._kept[group, imputation] = values
        return Table(values, values, self._n_levels, self._n_variables, self._gaps[group])


def _margin(column: Floats, weights: Floats | None) -> _Margin:
    from scipy.special import ndtri

    answers, places = find_levels(column)
    shares = cumulative_shares(places, len(answers), weights)
    return _Margin(answers, places, shares, ndtri(shares).astype(np.float32))


def _answers_at(margin: _Margin, scores: Floats) -> Floats:
    return margin.answers[np.searchsorted(margin.cuts[1:-1], scores)]


def _count_below(cuts: Floats, scores: Floats) -> Integers:
    if len(cuts) > 32:
        return np.searchsorted(cuts, scores)
    return np.asarray((cuts[:, None] < scores).sum(axis=0, dtype=np.uint8), np.int64)


def _impute(
    margins: list[list[_Margin]], p: int, paired: bool, count: int, rng: np.random.Generator
) -> Iterator[Vectors]:
    """Draws of all rows' scores, by column, then row, which agree with the answers given.

    Gibbs sweeps alternate with estimates of the shared correlations (stochastic EM). Each row
    has its own spread, as under a t distribution: some people answer more extremely than
    others, and normal draws would make the rows that move look tamer than they are.
    """
    k, n = len(margins), sum(len(own[0].places) for own in margins[: 1 if paired else None])
    width = len(margins[0]) * (k if paired else 1)  # A person's rows are drawn together.
    all_scores, lows, highs = np.zeros((3, width, -(-n // LANES32) * LANES32), np.float32)
    row = column = 0
    for own in margins:
        rows = slice(row, row + len(own[0].places))
        for j, margin in enumerate(own, column):
            for target, by_level in zip((all_scores, lows, highs), _intervals(margin), strict=True):
                target[j, rows] = by_level.take(margin.places)
        row, column = (0, column + len(own)) if paired else (rows.stop, 0)
    scores, spreads = all_scores[:, :n], np.ones(all_scores.shape[1], np.float32)
    variates = np.array([rng.random(_STOCK), rng.standard_exponential(_STOCK)], np.float32)

    # A sweep closes about this share of the distance to the right correlation.
    progress = min(_information(margin) for own in margins for margin in own[:p]) ** 2
    burn_in = math.ceil(_SETTLING / max(progress, _SETTLING / _MOST_SWEEPS))
    apart = -(-burn_in // 6)
    for sweep in range(1, burn_in + apart * (count - 1) + 1):
        products = _shared(np.asarray(scores @ scores.T, np.float64), k if paired else 1)
        corr = as_correlation(products + _RIDGE * n * np.eye(width))
        precision = np.linalg.inv(corr).astype(np.float32)
        spreads[:n] = _draw_spreads(np.einsum("ij,ij->j", precision @ scores, scores), width, rng)
        sweep_scores(all_scores, lows, highs, precision, spreads, variates, as_key(rng))
        if sweep >= burn_in and (sweep - burn_in) % apart == 0:
            yield np.concatenate(np.split(scores, k), axis=1) if paired else scores


def _intervals(margin: _Margin) -> Vectors:
    """For each answer, and then a gap: a score to start from, and its lowest and highest."""
    from scipy.special import ndtri

    middles = ndtri((margin.shares[:-1] + margin.shares[1:]) / 2.0)
    lows = np.nextafter(margin.cuts[:-1], np.float32(np.inf))  # A cut is in the level below it.
    return np.column_stack([[middles, lows, margin.cuts[1:]], [0, -np.inf, np.inf]]).astype("f4")


def _information(margin: _Margin) -> float:
    """The share of a score's variance that its answer reveals."""
    heights = np.exp(-0.5 * np.float64(margin.cuts) ** 2) / math.sqrt(2.0 * math.pi)
    revealed = np.sum(np.diff(heights) ** 2 / np.maximum(np.diff(margin.shares), 1e-300))
    return float(revealed * np.mean(margin.places < len(margin.answers)))


def _shared(products: Floats, k: int) -> Floats:
    """Average the products of people's `k` rows over all orders of those rows."""
    if k == 1:
        return products
    blocks = products.reshape(k, -1, k, len(products) // k)
    within = np.einsum("aiaj->ij", blocks) / k
    between = (blocks.sum(axis=(0, 2)) - k * within) / (k * (k - 1))
    return np.asarray(np.kron(np.eye(k), within - between) + np.kron(np.ones((k, k)), between))


def _draw_spreads(distances: Floats, width: int, rng: np.random.Generator) -> Floats:
    """Each row's spread, from its squared Mahalanobis distance and Mardia's kurtosis of all."""
    excess = np.mean(distances**2) / np.mean(distances) ** 2 * width / (width + 2) - 1.0
    freedom = max(4.0 + 2.0 / max(float(excess), 2.0 / _NORMAL_TAILS), _HEAVIEST_TAILS)
    return np.sqrt((freedom - 2.0 + distances) / rng.chisquare(freedom + width, len(distances)))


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
