"""The entries of connectivity matrices that could become edges, a block of matrices at a time."""

import math
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import Names
from netkin._core.stacks import Stack, index_label
from netkin.graph.packed import Graph, count_pairs
from netkin.kernels._types import Floats
from netkin.kernels.graph._packed import Nodes
from netkin.kernels.graph._shortlist import shortlist

# Fresh memory costs more than filling it, so each thread reuses its room for a block. Between
# calls it keeps only a small one, of 2 MB.
_MOST_KEPT = 2**17
_between_calls = threading.local()


class Block(NamedTuple):
    """One row for each matrix, ordered by source and then target, and padded with zeros.

    It lasts until its thread reads the next block.
    """

    first: int  # The first matrix's flat index.
    weights: Floats
    sources: Nodes
    targets: Nodes


class Need(NamedTuple):
    """The entries that a block must hold. It may hold more."""

    floor: float = -math.inf  # Those of this strength or more,
    strongest: int = -1  # or else the strongest so many.


class IrregularError(Exception):
    """A dense matrix is not finite, or not symmetric. `Graph` knows what to say or do."""


class Candidates(NamedTuple):
    """A stack of matrices, and how to read them."""

    name: str
    stack_shape: tuple[int, ...]
    n_nodes: int
    nodes: Names | None
    directed: bool
    width: int  # Of the longest row.
    read: Callable[[int, int, Need], Block]
    dtype: Any = np.float64  # In which the weights were given.

    @property
    def size(self) -> int:
        """The number of matrices."""
        return math.prod(self.stack_shape)

    @property
    def n_pairs(self) -> int:
        """The number of possible edges."""
        return count_pairs(self.n_nodes, self.directed)

    def label(self, flat_index: int | np.intp) -> str:
        """Name one matrix as the user would index it."""
        return index_label(self.name, self.stack_shape, flat_index)


def dense_candidates(stack: Stack, directed: bool, absolute: bool) -> Candidates:
    """Only the entries that are needed: packing all would take longer than thresholding them."""
    n = stack.p
    width, for_this_call = count_pairs(n, directed), threading.local()

    def read(start: int, stop: int, need: Need) -> Block:
        weights, sources, targets = _room(stop - start, width, for_this_call)
        matrices = stack.chunk(start, stop)
        used = shortlist(matrices, directed, absolute, *need, weights, sources, targets)
        if used < 0:
            raise IrregularError
        tight = np.ascontiguousarray
        return Block(
            start, tight(weights[:, :used]), tight(sources[:, :used]), tight(targets[:, :used])
        )

    dtype = stack.array.dtype
    return Candidates(stack.name, stack.shape, n, stack.nodes, directed, width, read, dtype)


def _room(rows: int, width: int, for_this_call: threading.local) -> list[NDArray[Any]]:
    """This thread's arrays for a block's weights, sources and targets."""
    kept = _between_calls if rows * width <= _MOST_KEPT else for_this_call
    if getattr(kept, "shape", None) != (rows, width):
        if not hasattr(kept, "flat") or len(kept.flat[0]) < rows * width:
            kept.flat = [np.empty(rows * width, kind) for kind in (float, np.uint32, np.uint32)]
        kept.room = [part[: rows * width].reshape(rows, width) for part in kept.flat]
        kept.shape = rows, width
    room: list[NDArray[Any]] = kept.room
    return room


def packed_candidates(graph: Graph, name: str, dtype: Any) -> Candidates:
    """The edges that a graph has."""
    offsets, sources, targets, weights = graph.edge_list()
    weights = weights if graph.weighted else np.ones(len(sources))
    lengths = np.diff(offsets)

    def read(start: int, stop: int, need: Need) -> Block:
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
