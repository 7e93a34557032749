"""The pairs of graphs that a direct comparison runs over."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import order_of
from netkin._core.limits import check_result_size
from netkin._core.options import as_flag
from netkin.graph.packed import Graph, as_graph
from netkin.kernels._types import Integers
from netkin.kernels.graph._overlap import list_pairs, place_pairs


@dataclass(slots=True)
class Pairs:
    """Pairs of graphs with equally many nodes.

    Attributes
    ----------
    a, b
        The two stacks. They are one object for all pairs within a stack.
    first, second
        Flat indices into `a` and `b`, which broadcast to the result's `shape`.
    within
        Whether these are all pairs of a stack, so that the last two axes mirror each other.
    """

    a: Graph
    b: Graph
    first: Integers
    second: Integers
    shape: tuple[int, ...]
    within: bool

    @property
    def weighted(self) -> bool:
        """Whether either side has weights."""
        return self.a.weighted or self.b.weighted

    @property
    def undirected(self) -> bool:
        """Whether both sides are, so that one triangle says everything."""
        return not (self.a.directed or self.b.directed)

    @property
    def n_entries(self) -> int:
        """Entries off the diagonal."""
        return self.a.n_nodes * (self.a.n_nodes - 1)

    def listed(self) -> tuple[Integers, Integers]:
        """The two indices of each pair, flat. Of mirrored pairs only one is listed."""
        if self.within:
            both = list_pairs(math.prod(self.shape[:-2]), self.shape[-1])
        else:
            both = np.empty((2, *self.shape), np.int64)
            both[0], both[1] = self.first, self.second
        return both[0].ravel(), both[1].ravel()

    def spread(self, values: NDArray[Any], mirrored: NDArray[Any] | None = None) -> NDArray[Any]:
        """Shape one row for each listed pair into the result; `mirrored` if order matters."""
        if self.within:
            places = place_pairs(math.prod(self.shape[:-2]), self.shape[-1])
            if mirrored is not None:
                places += len(values) * np.tri(self.shape[-1], k=-1, dtype=np.int64)
                values = np.concatenate([values, mirrored])
            values = values.take(places.ravel(), axis=0)
        return values.reshape(self.shape + values.shape[1:])

    def aligned(self) -> Pairs:
        """With `b`'s nodes in the order of `a`'s, if both have names."""
        a, b = self.a, self.b
        if a.nodes is None or b.nodes is None or a.nodes == b.nodes:
            return self
        place = np.array(order_of(a.nodes, b.nodes, "a", "b"), np.uint32)
        offsets, sources, targets, weights = b.edge_list()
        edges = offsets, place[sources], place[targets], weights
        return replace(
            self, b=Graph.from_edges(b.n_nodes, edges, b.directed, b.stack_shape, a.nodes)
        )


def as_pairs(a: Any, b: Any, directed: bool | None, weighted: bool) -> Pairs:
    """Check the arguments `a` and `b`. Without `b`, all pairs along `a`'s last stack axis."""
    one = as_graph(a, "a", directed)
    one = one if as_flag("weighted", weighted) or not one.weighted else one.binary()
    first = np.arange(one.n_graphs).reshape(one.stack_shape)
    if b is None:
        if not one.stack_shape:
            raise ValueError("a is one graph. Pass a second as b, or a stack for all its pairs.")
        other, first, second = one, first[..., :, None], first[..., None, :]
    else:
        other = as_graph(b, "b", directed)
        other = other if weighted else other.binary()
        second = np.arange(other.n_graphs).reshape(other.stack_shape)
    if one.n_nodes != other.n_nodes:
        if one.nodes and other.nodes:
            order_of(other.nodes, one.nodes, "b", "a")
        raise ValueError(
            f"a has {one.n_nodes:,} nodes and b has {other.n_nodes:,}, but a direct comparison "
            "needs equally many. For graphs of different sizes, use graph.compare."
        )
    try:
        shape = np.broadcast(first, second).shape
    except ValueError:
        raise ValueError(
            f"a and b have the shapes {one.shape} and {other.shape}, whose axes before the last "
            "two do not broadcast. For each of a against each of b, pass a[:, None]."
        ) from None
    check_result_size(math.prod(shape))
    if first.ndim != second.ndim:  # With equally many axes, they broadcast behind another too.
        first, second = (np.array(each, ndmin=len(shape)) for each in (first, second))
    return Pairs(one, other, first, second, shape, b is None)
