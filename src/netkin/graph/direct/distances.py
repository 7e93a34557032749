"""Direct comparison of graphs on the same nodes, entry by entry."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.errors import warn
from netkin._core.frames import as_frame
from netkin._core.options import as_flag
from netkin.graph.direct.overlap import (
    Moments,
    differing_entries,
    extreme_moments,
    moments,
    shared_arcs,
)
from netkin.graph.direct.pairs import as_pairs
from netkin.kernels._types import Floats


@dataclass(frozen=True, eq=False)
class AttainableRange:
    """The extremes of a covariance or correlation: numbers, or arrays for stacks."""

    low: Any
    high: Any

    def to_frame(self) -> Any:
        """A pandas frame with one row per pair, in C order."""
        return as_frame({"low": np.ravel(self.low), "high": np.ravel(self.high)})


def hamming(
    a: Any,
    b: Any = None,
    *,
    weighted: bool = True,
    directed: bool | None = None,
    workers: int | None = None,
) -> Any:
    """The Hamming distance: the number of entries off the diagonal that differ.

    An undirected edge is two entries.

    Parameters
    ----------
    a, b, directed
        Graphs or stacks, as `Graph` takes them. Stacks broadcast, and named nodes are matched by
        name. Without `b`, all pairs of the stack `a` are compared.
    weighted
        Whether an edge that both have counts if its weights differ. False compares edge sets.
    workers
        Threads to use; by default, one per available CPU.

    Returns
    -------
    int or numpy.ndarray
        One number for each pair; `(m, m)` for all pairs of `m` graphs.

    Examples
    --------
    >>> from netkin import graph
    >>> path, star = [[0, 1, 0], [1, 0, 1], [0, 1, 0]], [[0, 1, 1], [1, 0, 0], [1, 0, 0]]
    >>> graph.hamming(path, star)
    4
    >>> graph.hamming([path, star])
    array([[0, 4],
           [4, 0]])
    """
    return _plain(differing_entries(as_pairs(a, b, directed, weighted).aligned(), workers))


def covariance(
    a: Any,
    b: Any = None,
    *,
    weighted: bool = True,
    directed: bool | None = None,
    workers: int | None = None,
) -> Any:
    """The graph covariance: the mean of (a - mean a)(b - mean b) off the diagonal.

    The divisor is N(N - 1), as in van Wijk et al. (2010); R's sna divides by one less. Arguments
    are as in `hamming`.

    Examples
    --------
    >>> from netkin import graph
    >>> path, star = [[0, 1, 0], [1, 0, 1], [0, 1, 0]], [[0, 1, 1], [1, 0, 0], [1, 0, 0]]
    >>> round(graph.covariance(path, star), 3)
    -0.111
    """
    return _plain(_covariance(moments(as_pairs(a, b, directed, weighted).aligned(), workers)))


def correlation(
    a: Any,
    b: Any = None,
    *,
    normalize: bool = False,
    weighted: bool = True,
    directed: bool | None = None,
    workers: int | None = None,
) -> Any:
    """The graph correlation: Pearson's r of the entries off the diagonal.

    Graphs of different density cannot reach 1. `normalize=True` divides r by the highest value
    that they can reach, which `correlation_range` gives. If a graph's entries are all equal,
    r is NaN, with a warning. Other arguments are as in `hamming`.

    Examples
    --------
    >>> from netkin import graph
    >>> path, edge = [[0, 1, 0], [1, 0, 1], [0, 1, 0]], [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    >>> round(graph.correlation(path, edge), 3), graph.correlation(path, edge, normalize=True)
    (0.5, 1.0)
    """
    pairs = as_pairs(a, b, directed, weighted).aligned()
    normalize, found = as_flag("normalize", normalize), moments(pairs, workers)
    if not normalize:
        return _plain(_correlation(found))
    _warn_of_constants(found)
    highest = extreme_moments(pairs, workers).covariance[1]
    with np.errstate(invalid="ignore"):
        return _plain(np.minimum(found.covariance / highest, 1.0))


def covariance_range(
    a: Any,
    b: Any = None,
    *,
    weighted: bool = True,
    directed: bool | None = None,
    workers: int | None = None,
) -> AttainableRange:
    """The lowest and highest `covariance` over all ways of placing each graph's edges.

    They come from sorting the two graphs' entries oppositely and alike. Arguments are as in
    `hamming`.

    Examples
    --------
    >>> arc = [[0, 1], [0, 0]]
    >>> covariance_range(arc, arc, directed=True)
    AttainableRange(low=-0.25, high=0.25)
    """
    pairs = as_pairs(a, b, directed, weighted).aligned()
    return _range(_covariance(extreme_moments(pairs, workers)))


def correlation_range(
    a: Any,
    b: Any = None,
    *,
    weighted: bool = True,
    directed: bool | None = None,
    workers: int | None = None,
) -> AttainableRange:
    """The lowest and highest `correlation` over all ways of placing each graph's edges.

    Arguments are as in `hamming`.

    Examples
    --------
    >>> path, edge = [[0, 1, 0], [1, 0, 1], [0, 1, 0]], [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    >>> correlation_range(path, edge)
    AttainableRange(low=-1.0, high=0.5)
    """
    pairs = as_pairs(a, b, directed, weighted).aligned()
    return _range(_correlation(extreme_moments(pairs, workers)))


def costa_similarity(
    a: Any, b: Any = None, *, directed: bool | None = None, workers: int | None = None
) -> Any:
    """Costa's similarity: the geometric mean of the shares of `a`'s ones and zeros that `b` keeps.

    It runs from 0 to 1 and is not symmetric: `a` is the reference, and for all pairs the row is.
    Weights are ignored. If the reference is empty or complete the result is NaN, with a warning.
    Arguments are as in `hamming`.

    Examples
    --------
    >>> from netkin import graph
    >>> path, edge = [[0, 1, 0], [1, 0, 1], [0, 1, 0]], [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    >>> round(graph.costa_similarity(path, edge), 3)
    0.707
    """
    pairs = as_pairs(a, b, directed, False).aligned()
    shared, ones = shared_arcs(pairs, workers), pairs.a.arc_counts.astype(np.float64)
    zeros = pairs.n_entries - ones
    both = (ones * zeros)[pairs.first]
    if np.count_nonzero(both) < both.size:
        undefined = np.broadcast_to(both == 0, pairs.shape)
        _warn_of_nan(undefined, "Costa's similarity", "an empty or complete a")
        both = np.where(both == 0, np.nan, both)
    shared_zeros = zeros[pairs.first] - pairs.b.arc_counts[pairs.second] + shared
    return _plain(np.sqrt(shared * shared_zeros / both))


def _plain(values: Any) -> Any:
    return values if values.ndim else values.item()


def _range(extremes: Floats) -> AttainableRange:
    return AttainableRange(_plain(extremes[0]), _plain(extremes[1]))


def _covariance(found: Moments) -> Floats:
    return functools.reduce(np.multiply, found.scales, found.covariance)


def _correlation(found: Moments) -> Floats:
    """In the place of the covariance."""
    out, spreads = np.asarray(found.covariance), np.asarray(found.a_variance * found.b_variance)
    if _warn_of_constants(found):
        spreads[spreads == 0] = np.nan
    out /= np.sqrt(spreads, out=spreads)
    return np.maximum(np.minimum(out, 1.0, out=out), -1.0, out=out)


def _warn_of_constants(found: Moments) -> bool:
    """Whether there are any."""
    a, b = found.a_variance, found.b_variance
    if np.count_nonzero(a) + np.count_nonzero(b) == a.size + b.size:
        return False
    _warn_of_nan((a == 0) | (b == 0), "The correlation", "a graph whose entries are all equal")
    return True


def _warn_of_nan(undefined: Any, what: str, cause: str) -> None:
    count = np.count_nonzero(undefined)
    if count:
        warn(f"{what} is NaN for {count:,} of {undefined.size:,} pairs: they have {cause}.")
