"""The rules that say where to cut a connectivity matrix."""

import bisect
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from netkin._core.arrays import order_of, real_array
from netkin._core.limits import check_limit
from netkin._core.stacks import as_stack
from netkin.graph.thresholding.candidates import Block, Candidates, Need
from netkin.kernels._types import Floats, Integers
from netkin.kernels.graph._packed import Nodes
from netkin.kernels.graph._thresholds import component_growth, count_reaching

MAX_LEVELS = 10_000
_WEAKEST = float(np.finfo(np.float64).tiny)  # No cutoff is lower, so 0 is never an edge.
_ROUNDING = 1e-14  # Relative: 0.35 of 90 pairs is 31.5, although the product falls just short.


class Cut(NamedTuple):
    """Keep `counts` candidates, all with a score of at least `cutoffs`: `(matrices, levels)`."""

    scores: Floats
    cutoffs: Floats
    counts: Integers


class Rule(NamedTuple):
    """`cut` takes a block and its strengths: the weights, or their absolute values."""

    cut: Callable[[Block, Floats], Cut]
    need: Need = Need()


def as_levels(name: str, value: Any, high: float) -> Floats:
    """One level, with no axis, or a sweep of them."""
    levels = real_array(value, name)
    if levels.dtype.kind == "b" or levels.ndim > 1 or not levels.size:
        raise TypeError(f"{name} must be a number or a list of numbers, not {value!r}.")
    check_limit(name + " has {} levels", levels.size, MAX_LEVELS, "Use a coarser sweep.")
    for level in levels.ravel().tolist():
        if not 0 <= level <= high:
            span = f"from 0 to {high:g}" if high < math.inf else "at least 0"
            hint = " It is a share, not a percentage." if high == 1 < level <= 100 else ""
            raise ValueError(f"{name} must be {span}, not {level:g}.{hint}")
    return levels.astype(np.float64)


def nearest_count(edges: Floats) -> Integers:
    """Round, with halves going up."""
    return (edges * (1 + _ROUNDING) + 0.5).astype(np.int64)


def _all_reaching(scores: Floats, cutoffs: Floats) -> Cut:
    each = np.empty((len(scores), cutoffs.shape[-1]))
    each[:] = cutoffs
    return Cut(scores, each, count_reaching(scores, each))


def by_value(matrices: Candidates, values: Floats) -> Rule:
    """Strengths of at least a value."""
    if matrices.dtype == np.float32:  # Or the entry 0.7 would fall short of the value 0.7.
        values = np.minimum(values, np.finfo(np.float32).max).astype(np.float32)
    cutoffs = np.maximum(values.astype(np.float64), _WEAKEST)
    return Rule(lambda _, strengths: _all_reaching(strengths, cutoffs), Need(float(cutoffs.min())))


def by_count(matrices: Candidates, edges: Floats) -> Rule:
    """The strongest so many."""
    counts = nearest_count(edges)
    most = max(counts.tolist())

    def cut(block: Block, strengths: Floats) -> Cut:
        width = strengths.shape[1]
        ranked = strengths.copy()
        start = max(width - max(most, 1), 0)
        ranked.partition(start)
        if most > width or (most and min(ranked[:, start].tolist()) < _WEAKEST):
            raise ValueError(_too_few(matrices, block, strengths, most))
        if len(counts) > 1:
            ranked[:, start:].sort()
        cutoffs = ranked.take(width - counts, axis=1, mode="clip")
        return Cut(strengths, cutoffs, counts[None].repeat(len(ranked), axis=0))

    return Rule(cut, Need(strongest=most))


def _too_few(matrices: Candidates, block: Block, strengths: Floats, wanted: int) -> str:
    usable = np.count_nonzero(strengths >= _WEAKEST, axis=1)
    row = np.argmax(usable < wanted)

    def reach(edges: int) -> str:
        density = edges / matrices.n_pairs
        return f"density {density:.4g}, average degree {density * (matrices.n_nodes - 1):.4g}"

    return (
        f"{matrices.label(block.first + row)} cannot reach {wanted:,} edges ({reach(wanted)}): its "
        f"non-zero entries give only {usable[row]:,} ({reach(usable[row])}). Ask for fewer edges."
        + _negative_hint(strengths[row])
    )


def _negative_hint(strengths: Floats) -> str:
    return ' Negative entries count only with negative="absolute".' if strengths.min() < 0 else ""


def by_correlation(matrices: Candidates, alphas: Floats, n_samples: Any) -> Rule:
    """Correlations that a two-sided t test finds significant."""
    from scipy.special import betainccinv

    sizes = real_array(n_samples, "n_samples").astype(np.float64)
    if sizes.shape not in ((), matrices.stack_shape):
        raise ValueError(
            f"n_samples must be one number, or one for each matrix: {matrices.stack_shape}. "
            f"It has the shape {sizes.shape}."
        )
    if not np.all((sizes > 2) & np.isfinite(sizes)):
        raise ValueError("n_samples must be finite and above 2.")
    # Without a true correlation, r squared follows Beta(1/2, (n - 2) / 2).
    critical = np.sqrt(betainccinv(0.5, sizes.reshape(-1, 1) / 2 - 1, alphas)).clip(_WEAKEST)
    critical = np.broadcast_to(critical, (matrices.size, len(alphas)))

    def cut(block: Block, strengths: Floats) -> Cut:
        largest = np.maximum(block.weights.max(axis=1), -block.weights.min(axis=1))
        if largest.max() > 1 + 1e-6:
            raise ValueError(
                f"{matrices.label(block.first + largest.argmax())} has an entry of size "
                f"{largest.max():g}, but n_samples is for correlations. Turn Fisher z values "
                "back with numpy.tanh, or pass pvalues."
            )
        return _all_reaching(strengths, critical[block.first : block.first + len(strengths)])

    return Rule(cut)


def by_pvalue(matrices: Candidates, alphas: Floats, pvalues: Any) -> Rule:
    """Entries whose own p-value is at most alpha."""
    given = as_stack(pvalues, "pvalues")
    if (given.shape, given.p) != (matrices.stack_shape, matrices.n_nodes):
        raise ValueError(f"pvalues must have {matrices.name}'s shape, not {given.array.shape}.")
    position = np.arange(given.p)
    if given.nodes and matrices.nodes:
        position = np.array(order_of(given.nodes, matrices.nodes, "pvalues", matrices.name))

    def cut(block: Block, strengths: Floats) -> Cut:
        chunk = given.chunk(block.first, block.first + len(strengths))
        rows, usable = np.arange(len(chunk))[:, None], strengths >= _WEAKEST
        sources, targets = position[block.sources], position[block.targets]
        found = chunk[rows, sources, targets]
        mirrored = found if matrices.directed else chunk[rows, targets, sources]
        for fine, demand in (
            ((found >= 0) & (found <= 1), "hold numbers from 0 to 1, and no NaN"),
            (np.isclose(found, mirrored), "be symmetric, as the graph is undirected"),
        ):
            faulty = (usable & ~fine).any(axis=1)
            if faulty.any():
                raise ValueError(
                    f"{given.label(block.first + int(faulty.argmax()))} must {demand}."
                )
        return _all_reaching(np.where(usable, -found, -np.inf), -alphas)

    return Rule(cut)


def by_component(matrices: Candidates, shares: Floats) -> Rule:
    """The highest value that leaves a share of the nodes able to reach each other."""
    n = matrices.n_nodes
    sizes = np.ceil(shares * n * (1 - _ROUNDING)).astype(np.int64).clip(2)

    def cut(block: Block, strengths: Floats) -> Cut:
        cutoffs = np.empty((len(strengths), len(sizes)))
        for row, values in enumerate(strengths):
            sources, targets = block.sources[row], block.targets[row]
            order = np.argsort(-values)[: np.count_nonzero(values >= _WEAKEST)]
            ranks = component_growth(n, order, sources, targets)[sizes]
            if matrices.directed and ranks.min() >= 0:
                ranks = _strong_growth(n, sources[order], targets[order], sizes)
            if ranks.min() < 0:
                raise ValueError(
                    f"No threshold leaves {sizes.max():,} of the {n:,} nodes of "
                    f"{matrices.label(block.first + row)} able to reach each other: all its "
                    "non-zero entries do not. Ask for a smaller share with giant."
                    + _negative_hint(values)
                )
            cutoffs[row] = values[order[ranks]]
        return _all_reaching(strengths, cutoffs)

    return Rule(cut)


def _strong_growth(n: int, sources: Nodes, targets: Nodes, sizes: Integers) -> Integers:
    """Like `component_growth`, for arcs in order and strongly connected components."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    def largest(rank: int) -> int:
        arcs = coo_array((np.ones(rank + 1), (sources[: rank + 1], targets[: rank + 1])), (n, n))
        return int(np.bincount(connected_components(arcs, connection="strong")[1]).max())

    ranks = np.array([bisect.bisect_left(range(len(sources)), size, key=largest) for size in sizes])
    return np.where(ranks < len(sources), ranks, -1)
