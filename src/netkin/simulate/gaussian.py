"""Samples from the normal population that a network of partial correlations describes."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from netkin._core.options import as_count, as_key
from netkin._core.parallel import run_chunks
from netkin._core.stacks import Stack
from netkin.kernels._random import Key
from netkin.kernels._simd import LANES64
from netkin.kernels._types import Flags, Floats
from netkin.kernels.simulate._gaussian import BLOCK_ROWS, draw_covariances, draw_rows
from netkin.simulate.inputs import (
    as_partial_correlations,
    as_rows,
    finite,
    in_node_order,
    named,
    new_draws,
    not_a_population,
    sources,
)

MAX_LEVELS = 101
_NO_KEY = np.zeros(4, np.uint64)  # Where nothing is drawn.


def implied_correlation(network: Any, *, workers: int | None = None) -> Any:
    """The correlation matrices that have these partial correlations.

    Examples
    --------
    >>> from netkin import simulate
    >>> simulate.implied_correlation([[0, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0]])[0].round(3)
    array([1.   , 0.577, 0.333])
    """
    return _covariances(as_partial_correlations(network), math.inf, None, _NO_KEY, workers, False)


def sample_covariances(
    network: Any,
    n: int,
    *,
    size: int | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """What `numpy.cov` would give for `normal_samples`, drawn directly from its Wishart law.

    The cost does not depend on `n`, which must exceed the number of nodes. The arguments are
    those of `normal_samples`, and the result is `(..., p, p)`.

    Examples
    --------
    >>> import netkin
    >>> from netkin import simulate
    >>> network = simulate.random_networks(10, 0.3, df=40, rng=0)
    >>> covs = simulate.sample_covariances(network, 5000, size=100, rng=1)
    >>> bool(netkin.similarity(netkin.partial_correlation(covs), network).min() > 0.9)
    True
    """
    stack = as_partial_correlations(network)
    n = as_count(f"n, for {stack.p} nodes,", n, stack.p + 1, 1e15)
    return _covariances(stack, float(n), size, as_key(rng), workers, progress)


def _covariances(
    stack: Stack, n: float, size: int | None, key: Key, workers: int | None, progress: bool
) -> Any:
    p = stack.p
    covs, shape, each = new_draws(stack, size, p, p)

    def task(start: int, stop: int, _: Flags) -> None:
        networks = sources(stack, start, stop, each)
        bad = draw_covariances(key, start, networks, each, n, covs[start:stop])
        if bad >= 0:
            raise not_a_population(stack, bad)

    seconds = 4e-9 * p**2 + 5e-11 * p**3
    run_chunks(task, len(covs), seconds_each=seconds, workers=workers, progress=progress)
    return named(covs.reshape(shape), stack.nodes, rows_too=True)


def normal_samples(
    network: Any,
    n: int,
    *,
    size: int | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """Normal rows with means 0, variances 1, and the network as their partial correlations.

    Parameters
    ----------
    network
        Partial correlations `(p, p)`, or a stack. A correlation matrix is not a network: pass
        `netkin.partial_correlation` of it.
    n
        Rows in each sample.
    size
        Samples for each network, on an axis of their own.
    rng, workers, progress
        As for `random_networks`.

    Returns
    -------
    numpy.ndarray
        `(..., n, p)`. One sample of named nodes is a pandas frame.

    Examples
    --------
    >>> from netkin import simulate
    >>> simulate.normal_samples([[0, 0.5], [0.5, 0]], 100, size=3, rng=0).shape
    (3, 100, 2)
    """
    stack = as_partial_correlations(network)
    return _rows(stack, n, np.empty((0, stack.p)), size, rng, workers, progress)


def likert_samples(
    network: Any,
    n: int,
    *,
    levels: int | None = None,
    thresholds: Any = None,
    size: int | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """Answers from 1 up: `normal_samples`, cut at thresholds. The network is the latent one.

    Parameters
    ----------
    levels
        The number of answers, which are then equally likely; by default 5.
    thresholds
        Instead, the rising cuts in standard deviations: `(cuts,)` for all items, or `(p, cuts)`.
        A mapping or a frame's rows are matched to named nodes by name.
    network, n, size, rng, workers, progress
        As for `normal_samples`.

    Examples
    --------
    >>> import numpy as np
    >>> from netkin import simulate
    >>> np.unique(simulate.likert_samples([[0, 0.5], [0.5, 0]], 500, thresholds=[0, 1], rng=0))
    array([1., 2., 3.])
    """
    stack = as_partial_correlations(network)
    cuts = _as_cuts(levels, in_node_order(thresholds, stack), stack.p)
    return _rows(stack, n, cuts, size, rng, workers, progress)


def _as_cuts(levels: int | None, thresholds: Any, p: int) -> Floats:
    """One row for each threshold, and one column for each item or for all."""
    if thresholds is None:
        levels = 5 if levels is None else as_count("levels", levels, 2, MAX_LEVELS)
        thresholds = [NormalDist().inv_cdf(cut / levels) for cut in range(1, levels)]
    elif levels is not None:
        raise ValueError("Give levels or thresholds, not both.")
    cuts = finite(thresholds, "thresholds")
    if not cuts.ndim or cuts.shape[:-1] not in ((), (p,)) or not 0 < cuts.shape[-1] < MAX_LEVELS:
        raise ValueError(
            f"thresholds must have the shape (cuts,) or ({p}, cuts), with 1 to {MAX_LEVELS - 1} "
            f"cuts, not {cuts.shape}."
        )
    if np.count_nonzero(cuts[..., 1:] < cuts[..., :-1]):
        raise ValueError("Each item's thresholds must rise.")
    return cuts.reshape(-1, cuts.shape[-1]).T


def _rows(
    stack: Stack,
    n: int,
    cuts: Floats,
    size: int | None,
    rng: Any,
    workers: int | None,
    progress: bool,
) -> Any:
    p, n, key = stack.p, as_rows(n), as_key(rng)
    samples, shape, each = new_draws(stack, size, n, p)
    padded = np.zeros((len(cuts), -(-p // LANES64) * LANES64))
    padded[:, :p] = cuts
    n_blocks = -(-n // BLOCK_ROWS)

    def task(start: int, stop: int, _: Flags) -> None:
        networks = sources(stack, start, stop, each * n_blocks)
        bad = draw_rows(key, (start, stop), networks, each, padded, samples)
        if bad >= 0:
            raise not_a_population(stack, bad)

    run_chunks(
        task,
        len(samples) * n_blocks,
        seconds_each=min(n, BLOCK_ROWS) * (2e-9 * p + 2e-11 * p**2) + 2e-9 * p**2,
        multiple=1 + p // 16,  # Each chunk factors its first network again.
        workers=workers,
        progress=progress,
    )
    return named(samples.reshape(shape), stack.nodes)
