"""The entries of connectivity matrices that could become edges, a block of matrices at a time."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import Names
from netkin._core.stacks import Stack, index_label
from netkin.graph.packed import Graph
from netkin.kernels._types import Floats
from netkin.kernels.graph._packed import Nodes
from netkin.kernels.graph._thresholds import list_pairs, read_pairs


class Block(NamedTuple):
    """One row for each matrix, ordered by source and then target, and padded with zeros."""

    first: int  # The first matrix's flat index.
    weights: Floats
    sources: Nodes  # One row may serve all matrices.
    targets: Nodes


class IrregularError(Exception):
    """A dense matrix is not finite, or not symmetric. `Graph` knows what to say or do."""


@dataclass(frozen=True)
class Candidates:
    """A stack of matrices, and how to read them."""

    name: str
    stack_shape: tuple[int, ...]
    n_nodes: int
    nodes: Names | None
    directed: bool
    width: int  # Of the longest row.
    read: Callable[[int, int], Block]
    dtype: Any = np.float64  # In which the weights were given.

    @property
    def size(self) -> int:
        """The number of matrices."""
        return math.prod(self.stack_shape)

    @property
    def n_pairs(self) -> int:
        """The number of possible edges."""
        return self.n_nodes * (self.n_nodes - 1) // (1 if self.directed else 2)

    def label(self, flat_index: int | np.intp) -> str:
        """Name one matrix as the user would index it."""
        return index_label(self.name, self.stack_shape, flat_index)


def dense_candidates(stack: Stack, directed: bool) -> Candidates:
    """All pairs of nodes. Packing a full matrix would take longer than thresholding it."""
    sources, targets = list_pairs(stack.p, directed)
    width = sources.shape[1]

    def read(start: int, stop: int) -> Block:
        weights = np.empty((stop - start, width))
        if not read_pairs(stack.chunk(start, stop), directed, weights):
            raise IrregularError
        return Block(start, weights, sources, targets)

    return Candidates(
        stack.name, stack.shape, stack.p, stack.nodes, directed, width, read, stack.array.dtype
    )


def packed_candidates(graph: Graph, name: str, dtype: Any) -> Candidates:
    """The edges that a graph has."""
    offsets, sources, targets, weights = graph.edge_list()
    weights = weights if graph.weighted else np.ones(len(sources))
    lengths = np.diff(offsets)

    def read(start: int, stop: int) -> Block:
        filled = np.arange(lengths[start:stop].max(initial=1)) < lengths[start:stop, None]

        def padded(values: NDArray[Any]) -> NDArray[Any]:
            rows = np.zeros(filled.shape, values.dtype)
            rows[filled] = values[offsets[start] : offsets[stop]]
            return rows

        return Block(start, padded(weights), padded(sources), padded(targets))

    width = int(lengths.max(initial=1))
    return Candidates(
        name, graph.stack_shape, graph.n_nodes, graph.nodes, graph.directed, width, read, dtype
    )
