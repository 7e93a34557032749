"""The latent null: each row as it would have been answered in each group.

Discrete answers cannot be standardised, and a group's thresholds and gaps change how strong
and how noisy its correlations are. So the scores behind the answers are imputed under one
shared network. A row that moves is cut at the thresholds of the group that receives it, and
gets gaps like that group's. Where the groups' margins agree, this is the plain permutation of
rows. Where they do not, their correlations are also drawn apart, as far as `skew` allows.
"""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._types import Flags, Floats, Integers, Vectors
from netkin.kernels.resampling._latent_scores import map_scores, recode
from netkin.networks.correlating.scores import FEW_LEVELS
from netkin.networks.correlating.tables import Table, empty_values, find_gaps, padded
from netkin.networks.nulls.imputation import Margin, impute_scores, margin_of
from netkin.networks.nulls.skew import fading, fading_maps

BLOCK = 32  # So many replicates in a row share one imputation.
_FEWEST_IMPUTATIONS, _MOST_IMPUTATIONS = 3, 8
_IMPUTED_CELLS = 2**22  # Larger tables get fewer imputations.


class LatentRows:
    """A pooled table that can be read as any of its groups would have answered it.

    An imputation is drawn when a thread first needs it, so the others can go on fitting.
    `fadings` says how much weaker than those of the group `lead` each group's correlations are.
    """

    def __init__(
        self,
        table: Table,
        bounds: Integers,
        discrete: Flags,
        weights: Sequence[Floats | None],
        paired: bool,
        lead: int,
        dtype: Any,
        rng: np.random.Generator,
    ) -> None:
        self._n_levels, self._n_variables = table.n_levels, table.n_variables
        n_columns, p = len(table.n_levels), table.n_variables
        columns = table.values[:, :n_columns]
        margins = [
            [margin_of(column, row_weights) for column in np.ascontiguousarray(rows.T)]
            for rows, row_weights in zip(np.split(columns, bounds[1:-1]), weights, strict=True)
        ]
        self.fadings = fading(margins, discrete, lead)
        patterns, self._pattern_of = _gap_patterns(table, bounds, weights, rng)
        self._holes = np.zeros_like(empty_values(len(patterns), n_columns, dtype))
        self._holes[:, :p][patterns] = np.nan
        is_gap = np.isnan(self._holes[:, :n_columns])
        self._gaps = [find_gaps(is_gap.take(each, axis=0), p) for each in self._pattern_of]
        self._scales = [_scales(own, discrete, self._holes) for own in margins]

        self._count = max(
            _FEWEST_IMPUTATIONS, min(_IMPUTED_CELLS // columns.size, _MOST_IMPUTATIONS)
        )
        kept = np.flatnonzero(np.append(~discrete, np.ones(n_columns - p, np.bool_)))
        as_source = partial(_as_source, margins, bounds, kept, columns[:, kept], dtype)
        draws = impute_scores(margins, p, paired, self._count, rng)
        self._coming: Iterator[Vectors] = map(as_source, draws)
        self._sources: list[Vectors] = []
        self._lock = threading.Lock()

        first = self.source(0)  # The long burn-in runs here, where Ctrl-C can reach it.
        self._maps: list[Vectors] = []
        if self.fadings.any():  # The pooled rows have the groups' mean correlations.
            pooled = np.average(self.fadings, axis=0, weights=np.diff(bounds))
            self._maps = fading_maps(first, discrete, self.fadings - pooled)

    def __getstate__(self) -> dict[str, Any]:
        """For another process, which cannot be sent a draw that is under way."""
        self.source(self._count - 1)
        return vars(self) | {"_lock": contextlib.nullcontext()}

    def source(self, imputation: int) -> Vectors:
        """One imputation, with scores in the discrete columns and answers in the others."""
        if imputation >= len(self._sources):
            with self._lock:
                while imputation >= len(self._sources):
                    self._sources.append(next(self._coming))
                if len(self._sources) == self._count:
                    self._coming = iter(())  # Frees the scores.
        return self._sources[imputation]

    def imputation(self, numbers: Integers) -> Integers:
        """Which imputation each of these replicates uses."""
        return numbers // BLOCK % self._count

    def values(self, group: int, imputation: int, rows: slice) -> Vectors:
        """Some rows as `group` would have answered them, as a `Table`'s values."""
        source = self.source(imputation)[rows]
        if self._maps:
            pooled, source = source, np.empty_like(source)
            map_scores(pooled, self._maps[group], source)
        values = empty_values(len(source), len(self._n_levels), source.dtype)
        cuts, answers, long_scales = self._scales[group]
        recode(source, cuts, answers, self._pattern_of[group, rows], self._holes, values)
        for j, margin in long_scales.items():  # Times 0 keeps the gaps.
            values[:, j] = 0.0 * values[:, j] + margin.answers_at(source[:, j])
        return values

    def table(self, group: int, imputation: int) -> Table:
        """All rows as `group` would have answered them."""
        values = self.values(group, imputation, slice(None))
        return Table(values, values, self._n_levels, self._n_variables, self._gaps[group])


def _as_source(
    margins: list[list[Margin]],
    bounds: Integers,
    kept: Integers,
    kept_values: Floats,
    dtype: Any,
    scores: Vectors,
) -> Vectors:
    """Scores as a table, in which the `kept` columns have their own values, and no gaps."""
    source = padded(scores.T, dtype)
    source[:, kept] = kept_values
    for own, first in zip(margins, bounds, strict=False):
        for j in kept:
            if own[j].answered < 1.0:
                gaps = first + np.flatnonzero(own[j].places == len(own[j].answers))
                source[gaps, j] = own[j].answers_at(scores[j, gaps])
    return source


def _scales(
    margins: list[Margin], discrete: Flags, like: Vectors
) -> tuple[Vectors, Vectors, dict[int, Margin]]:
    """One group's cuts and answers for `recode`, and the columns with too many levels for it."""
    by_column = {j: margins[j] for j in np.flatnonzero(discrete).tolist()}
    short = {j: margin for j, margin in by_column.items() if len(margin.answers) <= FEW_LEVELS}
    n_levels = max((len(margin.answers) for margin in short.values()), default=0)
    cuts, answers = np.full((2, n_levels, like.shape[1]), np.inf, like.dtype)
    for j, margin in short.items():
        levels = slice(len(margin.answers))
        cuts[levels, j], answers[levels, j] = margin.cuts[:-1], margin.answers
    return cuts, answers, {j: margin for j, margin in by_column.items() if j not in short}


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
    counts = [
        np.bincount(rows, weight, len(examples))
        for rows, weight in zip(by_group, weights, strict=True)
    ]
    shares = [count / count.sum() for count in counts]
    patterns = np.tile(own.astype(np.uint32), (len(shares), 1))
    for wanted, target in zip(shares, patterns, strict=True):
        for given, rows in zip(shares, np.split(target, bounds[1:-1]), strict=True):
            surplus = np.maximum(wanted - given, 0.0)
            changes = rng.random(len(rows)) * given[rows] > wanted[rows]
            if changes.any():
                rows[changes] = rng.choice(len(surplus), changes.sum(), p=surplus / surplus.sum())
    return is_gap[examples], patterns
