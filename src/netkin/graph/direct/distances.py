"""Direct comparison of graphs on the same nodes, entry by entry."""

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
    return _covariance(moments(as_pairs(a, b, directed, weighted).aligned(), workers))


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
    _warn_of_constants(found)
    if not normalize:
        return _correlation(found)
    _, highest = extreme_moments(pairs, workers)
    with np.errstate(invalid="ignore"):
        return _plain(np.minimum(found.covariance / highest.covariance, 1.0))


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
    low, high = extreme_moments(pairs, workers)
    return AttainableRange(_covariance(low), _covariance(high))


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
    low, high = extreme_moments(pairs, workers)
    _warn_of_constants(high)
    return AttainableRange(_correlation(low), _correlation(high))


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
    ones = pairs.a.arc_counts[pairs.first] * 1.0
    zeros, shared = pairs.n_entries - ones, shared_arcs(pairs, workers)
    shared_zeros = zeros - pairs.b.arc_counts[pairs.second] + shared
    _warn_of_nan(
        np.broadcast_to(ones * zeros == 0, pairs.shape),
        "Costa's similarity",
        "an empty or complete a",
    )
    with np.errstate(invalid="ignore"):
        return _plain(np.sqrt(shared * shared_zeros / (ones * zeros)))


def _plain(values: Any) -> Any:
    return values if values.ndim else values.item()


def _covariance(found: Moments) -> Any:
    return _plain(found.covariance * found.a_scale * found.b_scale)


def _correlation(found: Moments) -> Any:
    out = np.asarray(found.a_variance * found.b_variance)
    np.sqrt(out, out=out)
    with np.errstate(invalid="ignore"):
        np.divide(found.covariance, out, out=out)
    return _plain(out.clip(-1.0, 1.0, out=out))


def _warn_of_constants(found: Moments) -> None:
    if not (found.a_variance.all() and found.b_variance.all()):
        constant = (found.a_variance == 0) | (found.b_variance == 0)
        _warn_of_nan(constant, "The correlation", "a graph whose entries are all equal")


def _warn_of_nan(undefined: Any, what: str, cause: str) -> None:
    count = np.count_nonzero(undefined)
    if count:
        warn(f"{what} is NaN for {count:,} of {undefined.size:,} pairs: they have {cause}.")
