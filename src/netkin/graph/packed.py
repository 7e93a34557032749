"""Graphs, checked and packed once."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import Names
from netkin._core.errors import warn
from netkin._core.frames import as_frame
from netkin._core.limits import check_result_size
from netkin._core.options import as_flag
from netkin._core.stacks import index_label
from netkin.graph.entries import Entries, as_entries
from netkin.kernels._types import Floats, Integers
from netkin.kernels.graph import _packed
from netkin.kernels.graph._packed import EdgeLists, Nodes, Rows

NO_WEIGHTS: Floats = np.empty(0)

# As a share of the largest weight: the rounding of float32, or of text with six decimals.
_ROUNDING = 2e-6


class Graph:
    """A graph, or a stack of graphs on the same nodes, in the form that the kernels read.

    Every function of `netkin.graph` takes what this class takes. Make a `Graph` to check and
    pack only once for several calls. `numpy.asarray` gives the adjacency matrices back, and a
    stack can be indexed and iterated over.

    Parameters
    ----------
    adjacency
        An `(n, n)` or `(..., n, n)` array or frame, a SciPy sparse matrix, a networkx or igraph
        graph, or a list of those. Entry `[i, j]` is the edge from i to j; 0 is no edge. The
        diagonal is ignored.
    directed
        By default, whether any matrix is asymmetric beyond rounding. A matrix with one empty
        triangle needs an answer: False mirrors the other triangle.

    Attributes
    ----------
    directed, n_nodes, stack_shape
        The kind of graph, its size, and the leading axes (none for one graph).
    nodes
        The nodes' names, or None.
    starts, targets, weights
        Compressed sparse rows, as `netkin.kernels` takes them. Do not change them.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.Graph([[0, 1, 1], [1, 0, 0], [1, 0, 0]])
    Graph: 3 nodes, 2 edges, undirected, binary
    """

    starts: Integers
    targets: Nodes
    weights: Floats
    directed: bool
    n_nodes: int
    stack_shape: tuple[int, ...]
    nodes: Names | None
    name: str = "graph"  # The argument's, for messages.
    _given_shape: tuple[int, ...] | None = None  # The argument's stack shape, if `flat` hid it.

    def __init__(self, adjacency: Any, directed: bool | None = None) -> None:
        vars(self).update(vars(as_graph(adjacency, "adjacency", directed)), name=Graph.name)

    @classmethod
    def from_rows(
        cls,
        rows: Rows,
        directed: bool,
        stack_shape: tuple[int, ...],
        nodes: Names | None = None,
    ) -> Self:
        """Wrap rows that a kernel has packed. Nothing is checked."""
        self = cls.__new__(cls)
        self.starts, self.targets, self.weights = rows
        self.directed, self.stack_shape, self.nodes = directed, stack_shape, nodes
        self.n_nodes = rows[0].shape[1] - 1
        return self

    @classmethod
    def from_edges(
        cls,
        n_nodes: int,
        edges: EdgeLists,
        directed: bool,
        stack_shape: tuple[int, ...],
        nodes: Names | None = None,
    ) -> Self:
        """Pack what `edge_list` gives, with the edges in any order. Nothing is checked."""
        rows = _packed.pack_edges(n_nodes, edges, directed)
        return cls.from_rows(rows, directed, stack_shape, nodes)

    def edge_list(self) -> EdgeLists:
        """Where each graph's edges start and end, and their sources, targets and weights."""
        return _packed.list_edges(*self.rows, self.directed)

    @property
    def rows(self) -> Rows:
        """`starts`, `targets` and `weights`."""
        return self.starts, self.targets, self.weights

    @property
    def weighted(self) -> bool:
        """Whether any edge has a weight other than 1."""
        return len(self.weights) > 0

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the adjacency array."""
        return (*self.stack_shape, self.n_nodes, self.n_nodes)

    @property
    def n_graphs(self) -> int:
        """The number of graphs."""
        return len(self.starts)

    @cached_property
    def arc_counts(self) -> Integers:
        """Each graph's arcs, in a flat array. An undirected edge is two. Do not change it."""
        return self.starts[:, -1] - self.starts[:, 0]

    @property
    def n_edges(self) -> Any:
        """The number of edges; an array for a stack."""
        arcs = self.shaped(self.arc_counts) if self.stack_shape else len(self.targets)
        return arcs // (1 if self.directed else 2)

    def shaped(self, values: NDArray[Any]) -> Any:
        """Give values, one row a graph, the stack's shape. One graph's number is Python's."""
        if self.stack_shape:
            return values.reshape(self.stack_shape + values.shape[1:])
        return values.item() if values.ndim == 1 else values[0]

    def shaped_columns(self, table: NDArray[Any]) -> list[Any]:
        """Each column of a table with one row a graph, as `shaped` gives it."""
        if self.stack_shape:
            return [column.reshape(self.stack_shape) for column in table.T.copy()]
        numbers: list[Any] = table.tolist()[0]
        return numbers

    def label(self, flat_index: int | np.intp) -> str:
        """Name one graph as the user would index it."""
        shape = self.stack_shape if self._given_shape is None else self._given_shape
        return index_label(self.name, shape, flat_index)

    def describe_entry(self, place: int, value: float) -> str:
        """Name the graph and the nodes at a flat index of the adjacency array."""
        index, *ends = np.unravel_index(place, (self.n_graphs, self.n_nodes, self.n_nodes))
        pair = tuple(self.nodes[end] if self.nodes else int(end) for end in ends)
        return f"{self.label(index)} has the weight {value:g} at {pair}"

    def with_rows(self, rows: Rows, directed: bool) -> Graph:
        """Other edges, with the same nodes, stack and name."""
        other = Graph.from_rows(rows, directed, self.stack_shape, self.nodes)
        other.name, other._given_shape = self.name, self._given_shape
        return other

    def flat(self) -> Graph:
        """The same graphs as a stack with one axis. Messages still use the given indices."""
        other = self.with_rows(self.rows, self.directed)
        if self._given_shape is None:
            other._given_shape = self.stack_shape
        other.stack_shape = (self.n_graphs,)
        return other

    def binary(self) -> Graph:
        """The same edges without their weights."""
        return self.with_rows((self.starts, self.targets, NO_WEIGHTS), self.directed)

    def reversed(self) -> Graph:
        """With every arc turned round."""
        return self.with_rows(_packed.transpose_all(*self.rows), True) if self.directed else self

    def symmetrized(self) -> Graph:
        """The undirected graph of the adjacency matrix plus its transpose."""
        back = self.reversed()
        # As in correlations that differ from their mirror images by rounding: no rows to merge.
        same_rows = np.array_equal(self.starts, back.starts)
        if self.weighted and same_rows and np.array_equal(self.targets, back.targets):
            sums = self.weights + back.weights
            if sums.all():
                return self.with_rows((self.starts, self.targets, sums), False)
        return self.with_rows(_packed.add_all(self.rows, back.rows), False)

    def take(self, flat_indices: NDArray[Any]) -> Graph:
        """A copy of some graphs, as a stack in the shape of their indices."""
        starts = self.starts[flat_indices.ravel()]
        counts = starts[:, -1] - starts[:, 0]
        shift = starts[:, 0] - (np.cumsum(counts) - counts)
        arcs = np.arange(counts.sum()) + np.repeat(shift, counts)
        weights = self.weights[arcs] if self.weighted else NO_WEIGHTS
        rows = starts - shift[:, None], self.targets[arcs], weights
        return Graph.from_rows(rows, self.directed, flat_indices.shape, self.nodes)

    def arc_rows(self) -> Integers:
        """Each arc's row in the adjacency matrices, counted through the stack."""
        return np.repeat(np.arange(self.n_graphs * self.n_nodes), np.diff(self.starts).ravel())

    def entries(self) -> Entries:
        """The non-zero entries of the adjacency array."""
        places = self.arc_rows() * self.n_nodes + self.targets
        values = self.weights if self.weighted else np.ones(len(places))
        return Entries(self.shape, places, values, self.nodes, self.directed)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> Graph:
        if not self.stack_shape:
            raise TypeError("Only a stack can be indexed. For entries, use numpy.asarray(graph).")
        return self.take(np.asarray(np.arange(self.n_graphs).reshape(self.stack_shape)[index]))

    def __iter__(self) -> Iterator[Graph]:
        if not self.stack_shape:
            raise TypeError(
                "Only a stack can be iterated over. For rows, use numpy.asarray(graph)."
            )
        flat = np.arange(self.n_graphs).reshape(self.stack_shape)
        return (self.take(np.asarray(indices)) for indices in flat)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("A Graph becomes an array only by a copy.")
        check_result_size(self.n_graphs * self.n_nodes**2, "Use to_sparse().")
        entries = self.entries()
        dense = np.zeros(self.shape, dtype)
        dense.reshape(-1)[entries.places] = entries.values
        return dense

    def to_sparse(self) -> Any:
        """One graph's adjacency matrix, as a `scipy.sparse.csr_array`."""
        from scipy.sparse import csr_array

        if self.stack_shape:
            raise ValueError("to_sparse() is for one graph. Index the stack first.")
        values = self.weights if self.weighted else np.ones(len(self.targets))
        return csr_array((values, self.targets, self.starts[0]), self.shape, copy=True)

    def to_frame(self) -> Any:
        """A pandas frame with one row per edge; graphs of a stack are numbered in C order."""
        offsets, sources, targets, weights = self.edge_list()
        names = np.array(self.nodes) if self.nodes else np.arange(self.n_nodes)
        which = np.repeat(np.arange(self.n_graphs), np.diff(offsets))
        return as_frame(
            ({"graph": which} if self.stack_shape else {})
            | {"source": names[sources], "target": names[targets]}
            | {"weight": weights if self.weighted else np.ones(len(sources))}
        )

    def __repr__(self) -> str:
        edges = np.ravel(self.n_edges) if self.n_graphs else np.zeros(1, int)
        span = " to ".join(f"{count:,}" for count in sorted({edges.min(), edges.max()}))
        stack = f" stack {self.stack_shape}" if self.stack_shape else ""
        return (
            f"{type(self).__name__}{stack}: {self.n_nodes:,} nodes, {span} edges, "
            f"{'' if self.directed else 'un'}directed, {'weighted' if self.weighted else 'binary'}"
        )


def count_pairs(n_nodes: int, directed: bool) -> int:
    """The number of possible edges."""
    return n_nodes * (n_nodes - 1) // (1 if directed else 2)


def as_graph(value: Any, name: str, directed: bool | None = None) -> Graph:
    """Check and pack the argument `name`, unless it is a `Graph` already."""
    if isinstance(value, Graph) and (directed is None or directed is value.directed):
        return value
    entries = as_entries(value, name)
    *stack_shape, n, _ = entries.shape
    starts = np.empty((math.prod(stack_shape), n + 1), np.int64)
    targets, weights = np.empty(len(entries.places), np.uint32), np.empty(len(entries.places))
    kept, bad, binary = _packed.pack_entries(
        entries.places, entries.values, starts, targets, weights
    )
    rows = starts, targets[:kept], weights[:kept]
    graph = Graph.from_rows(rows, True, tuple(stack_shape), entries.nodes)
    graph.name = name
    if bad >= 0:
        raise ValueError(
            f"{graph.describe_entry(entries.places[bad], entries.values[bad])}. Weights off the "
            "diagonal cannot be NaN or infinite; use 0 for an absent edge."
        )
    directed = entries.directed if directed is None else as_flag("directed", directed)
    del entries  # Larger than the graph, and its memory may be needed next.
    if not directed:
        graph = _with_direction(graph, directed)
    if binary:
        graph.weights = NO_WEIGHTS
    return graph


def _with_direction(graph: Graph, directed: bool | None) -> Graph:
    """Decide what asymmetry means; `directed` is None or False."""
    found = _packed.inspect_symmetry(*graph.rows)
    if not np.count_nonzero(found[:, _packed.ASYMMETRY]):
        graph.directed = False
        return graph
    asymmetric = found[:, _packed.ASYMMETRY] > _ROUNDING * found[:, _packed.LARGEST]
    triangular = asymmetric & (found[:, [_packed.ABOVE, _packed.BELOW]] == 0).any(axis=1)
    two_sided = asymmetric & ~triangular
    if two_sided.any():
        first = graph.label(two_sided.argmax())
        if directed is False:
            raise ValueError(
                f"{first} is not symmetric, but directed=False. Make it symmetric first, for "
                "instance as its mean or maximum with its transpose."
            )
        if (~asymmetric & (found[:, _packed.LARGEST] > 0)).sum() > asymmetric.sum():
            warn(
                f"Most matrices are symmetric, but {first} is not, so all count as directed. "
                "Pass directed=True if that is meant."
            )
        return graph
    if triangular.any() and directed is None:
        raise ValueError(
            f"{graph.label(triangular.argmax())} is triangular. Pass directed=False if it holds "
            "half of a symmetric matrix, or directed=True if its arcs all run one way."
        )
    graph.weights *= np.repeat(np.where(triangular, 1.0, 0.5), graph.arc_counts)
    return graph.symmetrized()
