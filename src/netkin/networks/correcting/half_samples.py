"""The noise in two groups' edge differences, from random halves of each group.

A group's two halves err independently, so the product of their edge differences is unbiased for
the squared distance whatever the kind of correlation.
"""

from dataclasses import dataclass

import numpy as np

from netkin._core.options import as_key
from netkin._core.parallel import run_chunks
from netkin._core.samples import Sample
from netkin.kernels._types import Flags
from netkin.kernels.resampling._splits import draw_splits
from netkin.networks.correcting.distance_interval import Distance
from netkin.networks.correcting.influence import Singles
from netkin.networks.estimating.estimator import Estimator
from netkin.networks.nulls.pooling import pool_raw
from netkin.networks.nulls.resampling import ROW_NUMBERS

_MOST_SPLITS, _FEWEST_SPLITS = 256, 32
_SPLITS_AT_A_TIME = 16  # They share one pass over the rows.
_MOST_ENTRIES = 2**24
_MOST_FAILED = 0.1


@dataclass(frozen=True)
class Halves:
    """Each split's mean edges over its two halves, and half their difference."""

    means: Singles  # (splits, edges)
    gaps: Singles
    usable: Flags


def split_in_halves(sample: Sample, method: str, workers: int | None) -> Halves | str:
    """Estimate many halves' partial correlations, or say why they have none."""
    n, p = sample.values.shape
    estimator = Estimator.checked(model="pcor", correlation=method, missing="pairwise")
    table = pool_raw([sample], estimator).table
    key = as_key(0)  # Fixed: the result is a function of the data, and paired groups split alike.
    first, second = np.triu_indices(p, 1)
    count = min(max(_MOST_ENTRIES // len(first), _FEWEST_SPLITS), _MOST_SPLITS)
    means, gaps = np.empty((2, count, len(first)), np.float32)
    usable = np.empty(count, np.bool_)

    def task(start: int, stop: int, flag: Flags) -> None:
        splits = np.empty((stop - start, n), np.uint32)
        draw_splits(key, start, n // 2, False, splits)
        fits = [estimator.refit(table, rows.copy(), flag) for rows in np.hsplit(splits, [n // 2])]
        one, other = (fit.weights[:, first, second] for fit in fits)
        means[start:stop], gaps[start:stop] = (one + other) / 2.0, (one - other) / 2.0
        usable[start:stop] = ~(fits[0].failed | fits[1].failed)

    seconds = 2.0 * estimator.seconds_per_refit(table, n // 2) + 1e-9 * n
    multiple = min(max(ROW_NUMBERS // n, 1), _SPLITS_AT_A_TIME)
    run_chunks(task, count, seconds_each=seconds, multiple=multiple, workers=workers)
    if usable.mean() < 1.0 - _MOST_FAILED:
        return (
            f"{sample.name} has too few rows for these correlations: in {1 - usable.mean():.0%} "
            f"of random halves of its {n:,} rows, their matrix is not positive definite."
        )
    return Halves(means, gaps, usable)


def distance_from_halves(a: Halves, b: Halves, paired: bool) -> Distance:
    """The squared distance between two groups' edges, and its noise."""
    # Independent groups of one size are split alike too, so their splits are matched off by one.
    shift = 0 if paired else 1
    usable = a.usable & np.roll(b.usable, shift)
    means = (a.means - np.roll(b.means, shift, axis=0))[usable]
    gaps = (a.gaps - np.roll(b.gaps, shift, axis=0))[usable]
    observed, noise = (np.einsum("se,se->s", each, each, dtype=float) for each in (means, gaps))
    along = np.square(gaps @ means.mean(axis=0), dtype=float).mean()
    squares = noise.var(ddof=1) / 2.0
    moments = observed.mean(), noise.mean(), squares, along - squares
    return Distance(*map(float, moments))
