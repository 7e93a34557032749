"""Where two networks differ: tests of each edge and each node."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from netkin._core.errors import listing
from netkin._core.frames import as_frame
from netkin._core.pvalues import FamilyTally, pvalue_text
from netkin._core.text import printable, table
from netkin.kernels._types import Flags, Floats, Integers
from netkin.networks.estimating.network import Network
from netkin.networks.nulls.permutation import TIE_TOLERANCE
from netkin.networks.nulls.resampling import Replicates

type Labels = NDArray[Any]  # Nodes' names, or their positions if they have none.

_UNDIRECTED_MEASURES = ("strength", "expected_influence")
_DIRECTED_MEASURES = (
    "out_strength",
    "out_expected_influence",
    "in_strength",
    "in_expected_influence",
)
_ROWS_PRINTED = 10


@dataclass(frozen=True, eq=False, repr=False)
class _Tests:
    """A family of tests, with one element of each array per test."""

    first: Floats
    second: Floats
    pvalue: Floats
    raw_pvalue: Floats
    adjust: str

    @property
    def difference(self) -> Floats:
        """The first group's value minus the second's."""
        return self.first - self.second

    def __len__(self) -> int:
        return len(self.first)

    def __repr__(self) -> str:
        hidden = len(self) - _ROWS_PRINTED
        more = f"\nand {hidden:,} more; to_frame() has all" if hidden > 0 else ""
        return self.to_text(("first", "second"), _ROWS_PRINTED) + more

    def to_frame(self) -> Any:
        """A pandas frame with one row per test."""
        return as_frame(self.to_columns())

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """The columns of `to_frame`, as arrays."""
        names = ("first", "second", "difference", "pvalue", "raw_pvalue")
        return {name: getattr(self, name) for name in names}

    def to_text(self, labels: tuple[str, str], n_rows: int) -> str:
        """A table of the tests with the smallest p-values."""
        shown = self._take(np.lexsort((-np.abs(self.difference), self.pvalue))[:n_rows])
        columns = shown._titles()
        values = (shown.first, shown.second, shown.difference)
        for title, numbers in zip((*labels, "Difference"), values, strict=True):
            columns.append([printable(title), *(f"{number:.3f}" for number in numbers)])
        columns.append(["p-value", *map(pvalue_text, shown.pvalue)])
        return table([list(row) for row in zip(*columns, strict=True)])

    def _titles(self) -> list[list[str]]:
        raise NotImplementedError

    def _take(self, rows: Flags | Integers) -> Self:
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        del parts["adjust"]
        return replace(self, **{name: values[rows] for name, values in parts.items()})


@dataclass(frozen=True, eq=False, repr=False)
class EdgeTests(_Tests):
    """A test of each edge's difference. Each array has one element per edge.

    Attributes
    ----------
    a, b
        The edge's nodes; in a directed network, its row and its column.
    first, second, difference
        Its weight in each group, and the first minus the second.
    share
        Its share of the squared distance between the networks. The shares add up to 1.
    pvalue, raw_pvalue
        Two-sided, with and without the adjustment `adjust` over all edges.
    """

    a: Labels
    b: Labels
    share: Floats

    @property
    def distribution(self) -> Floats:
        """The differences that are not 0, in ascending order: the data for a histogram."""
        return np.sort(self.difference[np.abs(self.difference) > TIE_TOLERANCE])

    def select(self, nodes: Iterable[str | int] | str | int) -> EdgeTests:
        """The rows of the edges that touch any of `nodes`, unchanged."""
        return self._take(np.logical_or(*_is_among(np.array([self.a, self.b]), nodes)))

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """The columns of `to_frame`, as arrays."""
        return {"a": self.a, "b": self.b, **super().to_columns(), "share": self.share}

    def _titles(self) -> list[list[str]]:
        ends = zip(self.a.tolist(), self.b.tolist(), strict=True)
        return [
            ["Edge", *(f"{printable(str(a))}, {printable(str(b))}" for a, b in ends)],
            ["Share", *(f"{share:.0%}" for share in self.share)],
        ]


@dataclass(frozen=True, eq=False, repr=False)
class NodeTests(_Tests):
    """A test of each node's difference in each measure. Each array has one element per test.

    Attributes
    ----------
    node, measure
        "strength" sums a node's absolute weights, and "expected_influence" its signed ones.
        Directed networks have "out_" (the row) and "in_" (the column) of each.
    first, second, difference
        The measure in each group, and the first minus the second.
    pvalue, raw_pvalue
        Two-sided, with and without the adjustment `adjust` over all nodes and measures.
    """

    node: Labels
    measure: Labels

    def select(self, nodes: Iterable[str | int] | str | int) -> NodeTests:
        """The rows of `nodes`, unchanged."""
        return self._take(_is_among(self.node, nodes))

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """The columns of `to_frame`, as arrays."""
        return {"node": self.node, "measure": self.measure, **super().to_columns()}

    def _titles(self) -> list[list[str]]:
        rows = zip(self.node.tolist(), self.measure.tolist(), strict=True)
        return [["Node", *(f"{printable(str(n))}: {m.replace('_', ' ')}" for n, m in rows)]]


def _is_among(labels: Labels, nodes: Iterable[str | int] | str | int) -> Flags:
    wanted = list(nodes) if isinstance(nodes, Iterable) and not isinstance(nodes, str) else [nodes]
    known = dict.fromkeys(labels.ravel().tolist())
    unknown = [node for node in wanted if node not in known]
    if unknown:
        raise ValueError(f"There are no nodes {listing(unknown)}; the nodes are {listing(known)}.")
    return np.isin(labels, wanted)


class DifferenceTally:
    """Counts, for every edge and node, the resamples that differ as much as two networks do."""

    def __init__(self, first: Network, second: Network) -> None:
        self._observed = np.array([first.weights, second.weights])
        p = len(first.weights)
        self._labels = np.array(first.nodes) if first.nodes else np.arange(p)
        self.directed = first.directed or second.directed
        is_edge = ~np.eye(p, dtype=bool) if self.directed else ~np.tri(p, dtype=bool)
        np.fill_diagonal(is_edge, self._observed.diagonal(0, 1, 2).any())
        self._entries = np.flatnonzero(is_edge)
        self._edge_tally = FamilyTally(_gaps(self._edges(self._observed)), TIE_TOLERANCE)
        self._node_tally = FamilyTally(_gaps(self._measures(self._observed)), TIE_TOLERANCE)

    @property
    def n_tests(self) -> int:
        """The size of the larger family."""
        return max(len(self._entries), self._measures(self._observed[0]).size)

    def add(self, draws: Replicates) -> None:
        """Count a batch of resamples, from any thread."""
        for tally, values in ((self._edge_tally, self._edges), (self._node_tally, self._measures)):
            gaps = _gaps(values(draws.weights))
            gaps[draws.failed] = np.nan
            tally.add(gaps)

    def edge_tests(self, adjust: str) -> EdgeTests:
        """The edges' tests, from the resamples so far."""
        first, second = self._edges(self._observed)
        squares = (first - second) ** 2
        a, b = self._labels[np.array(np.divmod(self._entries, len(self._labels)))]
        pvalues = self._edge_tally.pvalues(adjust), self._edge_tally.pvalues()
        return EdgeTests(first, second, *pvalues, adjust, a, b, squares / (squares.sum() or 1.0))

    def node_tests(self, adjust: str) -> NodeTests:
        """The nodes' tests, from the resamples so far."""
        first, second = self._measures(self._observed)
        measures = _DIRECTED_MEASURES if self.directed else _UNDIRECTED_MEASURES
        rows = np.tile(self._labels, len(measures)), np.repeat(measures, len(self._labels))
        pvalues = self._node_tally.pvalues(adjust), self._node_tally.pvalues()
        return NodeTests(first, second, *pvalues, adjust, *rows)

    def _edges(self, weights: Floats) -> Floats:
        flat = weights.reshape(*weights.shape[:-2], len(self._labels) ** 2)
        return flat.take(self._entries, axis=-1)

    def _measures(self, weights: Floats) -> Floats:
        """Each measure of every node in turn, along the last axis. Self-loops are in none."""
        if self.directed:
            weights = weights * ~np.eye(len(self._labels), dtype=bool)
        sums = ("...ij->...i", "...ij->...j") if self.directed else ("...ij->...i",)
        parts = [np.einsum(along, each) for along in sums for each in (np.abs(weights), weights)]
        return np.concatenate(parts, axis=-1)


def _gaps(both: Floats) -> Floats:
    return np.asarray(np.abs(both[0] - both[1]))
