"""How alike two networks are: sF, dF and scor, for one pair or for broadcast stacks."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import FLOAT_TYPES, for_kernel
from netkin._core.errors import warn
from netkin._core.limits import MAX_NODES, check_result_size
from netkin._core.options import as_choice
from netkin._core.parallel import count_workers, run_chunks
from netkin._core.stacks import Stack, aligned, as_stack, check_weights
from netkin.kernels import _frobenius
from netkin.kernels._edge_correlation import (
    MOST_COUNTED,
    PERFECT,
    list_edges,
    paired_correlations,
    rank_networks,
    woven_correlations,
)
from netkin.kernels._types import Flags, Floats, Integers
from netkin.networks.pairwise import dot_products

_SUSPECT = 1e50  # A distance this large, or NaN, sends the weights to be checked.
_FIRST = np.zeros(1, np.int64)
_UNSORTED = np.empty((0, 0), np.int64)


def similarity(a: Any, b: Any, *, workers: int | None = None) -> Any:
    """The similarity sF = 1 / (1 + dF) of Ulitzsch, Khanna, Rhemtulla and Domingue.

    It lies above 0, and is exactly 1 for identical networks. Arguments and result are as for
    `distance`.

    Examples
    --------
    >>> import netkin
    >>> netkin.similarity([[0, 0.5], [0.5, 0]], [[0, 0.5], [0.25, 0]])
    0.8
    """
    result = distance(a, b, workers=workers)
    if type(result) is float:
        return 1.0 / (1.0 + result)
    result += 1.0
    return np.reciprocal(result, out=result)


def distance(a: Any, b: Any, *, workers: int | None = None) -> Any:
    """The normalised Frobenius distance dF = ||a - b|| / sqrt(p / 2).

    All entries count, so directed networks and self-loops do. A diagonal of all ones, or with
    no finite entry, is taken as zero.

    Parameters
    ----------
    a, b
        Networks `(p, p)`, or stacks `(..., p, p)` that broadcast: arrays, frames, results of
        `estimate` or `ebic_glasso`, or lists of those. Named nodes are matched by name.
    workers
        Threads to use; by default, one per available CPU.

    Returns
    -------
    float or numpy.ndarray
        A float for one pair, otherwise an array of the broadcast leading shape.

    Examples
    --------
    >>> import netkin
    >>> netkin.distance([[0, 0.5], [0.5, 0]], [[0, 0.5], [0.25, 0]])
    0.25
    """
    if _is_plain_pair(a, b, workers):
        result = _frobenius.distance(a, b)
        if result < _SUSPECT:
            return result
    first = as_stack(a, "a")
    second = aligned(as_stack(b, "b"), first)
    results = _map_woven(_woven_distances, first, second, workers)
    return _map_pairs(_distances, first, second, workers) if results is None else results


def edge_correlation(a: Any, b: Any, *, method: str = "pearson", workers: int | None = None) -> Any:
    """The correlation scor between two networks' edge weights, absent edges included.

    It runs over all ordered pairs of distinct nodes. For undirected networks that equals the
    correlation of the lower triangles; self-loops never count.

    A network whose weights are all equal, such as an empty one, has no variance. Its scor is
    undefined: the result is NaN, and a `NetkinWarning` says so.

    Parameters
    ----------
    a, b, workers
        As for `distance`.
    method
        "pearson", or "spearman" with mid-ranks for ties.

    Examples
    --------
    >>> import numpy as np, netkin
    >>> a = np.array([[0, 0.1, 0.2], [0.1, 0, 0.4], [0.2, 0.4, 0]])
    >>> netkin.edge_correlation(a, a / 2)
    1.0
    """
    ranked = as_choice("method", method, ("pearson", "spearman")) == "spearman"
    if not ranked and _is_plain_pair(a, b, workers):
        x, y, out = for_kernel(a, None), for_kernel(b, None), np.empty(1)
        squares = paired_correlations(
            x.reshape(1, -1), _FIRST, y.reshape(1, -1), _FIRST, len(a), out
        )
        if squares < _SUSPECT and not math.isnan(out[0]):
            return float(out[0])
    first = as_stack(a, "a")
    result = correlate_edges(first, aligned(as_stack(b, "b"), first), ranked, workers)
    undefined = np.isnan(result)
    if undefined.any():
        where = ""
        if undefined.ndim:
            index = np.argwhere(undefined)[0].tolist()
            where = f" for {undefined.sum():,} of {undefined.size:,} pairs, first at {index}"
        warn(
            f"scor is undefined (NaN){where}: a network whose edge weights are all equal, "
            "such as an empty one, has no variance."
        )
    return result


def correlate_edges(a: Stack, b: Stack, ranked: bool, workers: int | None) -> Any:
    """`edge_correlation` of aligned stacks, without the warning."""

    def correlations(first: _Side, second: _Side, out: Floats) -> None:
        if ranked:
            first.rank()
            second.rank()
        squares = paired_correlations(first.flat, first.rows, second.flat, second.rows, a.p, out)
        _check_if_suspect(squares, first, second)

    if ranked:
        return _map_pairs(correlations, a, b, workers, cost=10.0)
    results = _map_woven(woven_correlations, a, b, workers)
    return _map_pairs(correlations, a, b, workers) if results is None else results


def correlate_all_edges(networks: Floats, ranked: bool, workers: int | None) -> Floats:
    """`correlate_edges` for all pairs of a checked `(m, p, p)` stack, as one matrix product."""
    networks = _ranks(for_kernel(networks)) if ranked else for_kernel(networks)
    stack, edges = as_stack(networks, "networks"), list_edges(networks)
    has_no_variance = np.isnan(correlate_edges(stack, stack, False, workers))
    edges = edges - edges.mean(axis=1, keepdims=True)
    products = dot_products(edges, edges, workers)
    lengths = np.where(has_no_variance, np.nan, np.sqrt(products.diagonal()))
    products /= np.outer(lengths, lengths)
    return np.where(np.abs(products) > PERFECT, np.sign(products), products)


def _is_plain_pair(a: Any, b: Any, workers: int | None) -> bool:
    """One plain pair costs less than checking it would. Anything amiss takes the long way."""
    if not (type(a) is type(b) is np.ndarray and a.dtype is b.dtype and a.dtype in FLOAT_TYPES):
        return False
    if workers is not None:
        count_workers(workers)
    shape = a.shape
    return bool(shape == b.shape and len(shape) == 2 and 1 < shape[0] == shape[1] <= MAX_NODES)


class _Side:
    """One stack's networks for a chunk of pairs: each once, as a row of `flat`."""

    def __init__(self, stack: Stack, wanted: Integers | range) -> None:
        self.stack, dtype = stack, stack.float_type
        self.indices: Integers | range
        if isinstance(wanted, range):
            self.indices, self.rows = wanted, np.arange(len(wanted))
            self.networks = stack.chunk(wanted.start, wanted.stop, dtype)
        else:
            self.indices, self.rows = np.unique(wanted, return_inverse=True)
            self.networks = for_kernel(stack.take(self.indices), dtype)

    @property
    def flat(self) -> NDArray[Any]:
        return self.networks.reshape(-1, self.stack.p**2)

    def check(self) -> None:
        check_weights(self.stack, self.indices, self.networks)

    def rank(self) -> None:
        self.check()
        self.networks = _ranks(self.networks)


def _ranks(networks: NDArray[Any]) -> Floats:
    edges, ranks = list_edges(networks), np.empty(networks.shape)
    orders = edges.argsort(axis=1) if edges.shape[1] > MOST_COUNTED else _UNSORTED
    rank_networks(edges, orders, ranks)
    return for_kernel(ranks)


def _distances(a: _Side, b: _Side, out: Floats) -> None:
    _frobenius.paired_distances(a.flat, a.rows, b.flat, b.rows, a.stack.p, out)
    _check_if_suspect(out.max(initial=0.0), a, b)


def _check_if_suspect(outcome: float, a: _Side, b: _Side) -> None:
    if not outcome < _SUSPECT:  # Checking first would read everything twice.
        a.check()
        b.check()


def _woven_distances(a: NDArray[Any], b: NDArray[Any], start: int, out: Floats) -> float:
    _frobenius.woven_distances(a, b, start, out)
    return float(out.max(initial=0.0))


def _map_woven(
    measure: Callable[[NDArray[Any], NDArray[Any], int, Floats], float],
    a: Stack,
    b: Stack,
    workers: int | None,
) -> Floats | None:
    """Read two Fortran-ordered stacks as they are, since a copy would take longer than `measure`.

    None for any other stacks, and if `measure` returns a suspect number.
    """
    if not (a.is_woven and b.is_woven and a.shape == b.shape):
        return None
    out, outcomes = np.empty(a.size), []

    def task(start: int, stop: int, _: Flags) -> None:
        outcomes.append(measure(a.by_entry, b.by_entry, start, out[start:stop]))

    run_chunks(task, a.size, seconds_each=_seconds_a_pair(a), multiple=256, workers=workers)
    return out if all(each < _SUSPECT for each in outcomes) else None


def _seconds_a_pair(stack: Stack) -> float:
    return 1e-8 + 6e-10 * stack.p**2


def _map_pairs(
    measure: Callable[[_Side, _Side, Floats], None],
    a: Stack,
    b: Stack,
    workers: int | None,
    cost: float = 1.0,
) -> Any:
    """Apply `measure` to each broadcast pair, without building the broadcast stacks."""
    try:
        shape = a.shape if a.shape == b.shape else np.broadcast_shapes(a.shape, b.shape)
    except ValueError:
        raise ValueError(
            f"Stacks of the shapes {a.array.shape} and {b.array.shape} cannot be paired. "
            "For every network against every other, use netkin.pairwise_similarity."
        ) from None
    check_result_size(math.prod(shape))
    out = np.empty(math.prod(shape))

    def side(stack: Stack, start: int, stop: int) -> _Side:
        if stack.size == len(out):
            return _Side(stack, range(start, stop))
        if stack.size == 1:
            return _Side(stack, np.zeros(stop - start, np.int64))
        pair = np.unravel_index(np.arange(start, stop), shape)[-len(stack.shape) :]
        # Clipping sends every index along a broadcast axis to 0.
        return _Side(stack, np.ravel_multi_index(pair, stack.shape, mode="clip"))

    def task(start: int, stop: int, _: Flags) -> None:
        measure(side(a, start, stop), side(b, start, stop), out[start:stop])

    if len(out):
        run_chunks(task, len(out), seconds_each=cost * _seconds_a_pair(a), workers=workers)
    return out.reshape(shape) if shape else float(out[0])
