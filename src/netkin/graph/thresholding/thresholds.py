"""From connectivity matrices to graphs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from netkin._core.limits import check_result_size
from netkin._core.options import as_choice, as_flag
from netkin._core.parallel import run_chunks
from netkin._core.stacks import as_stack
from netkin.graph.entries import check_size, is_dense
from netkin.graph.packed import Graph, as_graph
from netkin.graph.thresholding import cutoffs
from netkin.graph.thresholding.candidates import (
    Block,
    Candidates,
    IrregularError,
    dense_candidates,
    packed_candidates,
)
from netkin.kernels._types import Flags, Floats
from netkin.kernels.graph._packed import EdgeLists
from netkin.kernels.graph._thresholds import select_edges, write_matrices

NEGATIVE_RULES = ("drop", "absolute", "signed")
_BLOCK_ENTRIES = 100_000  # So that a block's passes run in the cache.
_SECONDS_PER_ENTRY = 1.5e-9
_BINARY: Floats = np.empty((0, 0))


def threshold(
    matrix: Any,
    *,
    value: ArrayLike | None = None,
    density: ArrayLike | None = None,
    degree: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    n_samples: ArrayLike | None = None,
    pvalues: Any = None,
    connected: bool = False,
    giant: ArrayLike | None = None,
    keep_weights: bool = False,
    negative: str = "drop",
    directed: bool | None = None,
    workers: int | None = None,
) -> Any:
    """Keep a connectivity matrix's strongest entries as edges.

    Give one of `value`, `density`, `degree`, `alpha`, `connected` and `giant`. A list of levels
    is a sweep, which takes one sort and adds an axis just before the matrices' own two. Zeros
    and the diagonal are never edges.

    Parameters
    ----------
    matrix
        One matrix or a stack, in any form that `Graph` takes.
    value
        Keep entries of at least this strength.
    density, degree
        Keep this share of the possible edges, or this many per node (outgoing ones, if directed).
        The count is rounded, halves up. Among equal entries the lower source wins, and then the
        lower target.
    alpha, n_samples, pvalues
        Keep entries with a p-value of at most `alpha`. Either give `pvalues`, in the shape of
        `matrix`, or for correlations the number of independent observations behind each matrix,
        for a two-sided t test.
    connected, giant
        Use the highest value at which all nodes, or the share `giant` of them, can reach each
        other; along the arcs, if directed.
    keep_weights
        Keep the edges' weights, instead of 1.
    negative
        With "drop", negative entries are never edges. "absolute" takes absolute values first.
        "signed" chooses by absolute value, and kept weights keep their sign.
    directed
        As in `Graph`.
    workers
        The number of threads.

    Returns
    -------
    numpy.ndarray
        Of float64, for dense input. Other input is never made dense: a SciPy sparse matrix at
        one level gives a `csr_array`, and anything else a `Graph`.

    Examples
    --------
    >>> from netkin import graph
    >>> r = [[1.0, 0.6, 0.2], [0.6, 1.0, -0.7], [0.2, -0.7, 1.0]]
    >>> graph.threshold(r, value=0.5)
    array([[0., 1., 0.],
           [1., 0., 0.],
           [0., 0., 0.]])
    >>> graph.threshold(r, density=[1 / 3, 2 / 3], negative="absolute").sum(axis=-1)
    array([[0., 1., 1.],
           [1., 2., 1.]])
    """
    request = _Request(
        value, density, degree, alpha, n_samples, pvalues, connected, giant, keep_weights, negative
    )
    if is_dense(matrix):
        return _run(_to_array, matrix, "matrix", request, directed, workers)
    graphs = _run(_to_graphs, matrix, "matrix", request, directed, workers)
    return graphs.to_sparse() if hasattr(matrix, "tocoo") and not graphs.stack_shape else graphs


def threshold_graphs(
    matrix: Any,
    name: str = "matrix",
    *,
    directed: bool | None = None,
    workers: int | None = None,
    **options: Any,
) -> Graph:
    """Like `threshold`, with its options, but always a `Graph`. Messages call the input `name`."""
    return _run(_to_graphs, matrix, name, _Request(**options), directed, workers)


@dataclass
class _Request:
    value: Any = None
    density: Any = None
    degree: Any = None
    alpha: Any = None
    n_samples: Any = None
    pvalues: Any = None
    connected: bool = False
    giant: Any = None
    keep_weights: bool = False
    negative: str = "drop"

    def __post_init__(self) -> None:
        as_flag("keep_weights", self.keep_weights)
        as_choice("negative", self.negative, NEGATIVE_RULES)
        ways = ("value", "density", "degree", "alpha", "giant")
        given = [way for way in ways if getattr(self, way) is not None]
        given += ["connected"] * as_flag("connected", self.connected)
        if len(given) != 1:
            raise ValueError(
                f"Give one of {', '.join(ways)} and connected; "
                f"found {' and '.join(given) or 'none'}."
            )
        if (self.n_samples is not None) + (self.pvalues is not None) != (self.alpha is not None):
            raise ValueError("alpha goes with either n_samples, for correlations, or pvalues.")
        self.way = given[0]

    def rule(self, matrices: Candidates) -> tuple[cutoffs.Rule, tuple[int, ...]]:
        """The rule for these matrices, and the shape of its levels."""
        n = matrices.n_nodes
        high = {"value": math.inf, "degree": n - 1}.get(self.way, 1)
        given = cutoffs.as_levels(self.way, 1 if self.connected else getattr(self, self.way), high)
        levels = given.ravel()
        if self.way == "value":
            rule = cutoffs.by_value(matrices, levels)
        elif self.way in ("density", "degree"):
            rule = cutoffs.by_count(matrices, levels * (matrices.n_pairs / high))
        elif self.n_samples is not None:
            rule = cutoffs.by_correlation(matrices, levels, self.n_samples)
        elif self.pvalues is not None:
            rule = cutoffs.by_pvalue(matrices, levels, self.pvalues)
        else:
            rule = cutoffs.by_component(matrices, levels)
        return rule, given.shape


class _Job:
    """One request, applied to one stack."""

    def __init__(self, matrices: Candidates, request: _Request, workers: int | None) -> None:
        self.matrices, self._request, self._workers = matrices, request, workers
        self._rule, level_shape = request.rule(matrices)
        self.n_levels = math.prod(level_shape)
        self.stack_shape = matrices.stack_shape + level_shape

    def run(self, take: Callable[[Block, cutoffs.Cut, Floats], None]) -> None:
        """Give `take` each block, where to cut it, and the weights to keep, if any."""
        # A level's edges take about a quarter of the room of the entries.
        step = max(1, _BLOCK_ENTRIES // (self.matrices.width * (1 + self.n_levels // 4)))
        negative = self._request.negative

        def task(start: int, stop: int, _: Flags) -> None:
            for first in range(start, stop, step):
                block = self.matrices.read(first, min(first + step, stop), self._rule.need)
                strengths = block.weights if negative == "drop" else np.abs(block.weights)
                weights = block.weights if negative == "signed" else strengths
                weights = weights if self._request.keep_weights else _BINARY
                take(block, self._rule.cut(block, strengths), weights)

        seconds = _SECONDS_PER_ENTRY * self.matrices.width * self.n_levels
        run_chunks(
            task, self.matrices.size, seconds_each=seconds, workers=self._workers, multiple=step
        )


def _run[Result](
    collect: Callable[[_Job], Result],
    matrix: Any,
    name: str,
    request: _Request,
    directed: bool | None,
    workers: int | None,
) -> Result:
    if is_dense(matrix):
        stack = as_stack(matrix, name)
        is_directed = directed is not None and as_flag("directed", directed)
        matrices = dense_candidates(stack, is_directed, request.negative != "drop")
        try:
            return collect(_Job(matrices, request, workers))
        except IrregularError:
            dtype = stack.array.dtype
    else:
        dtype = matrix.dtype if hasattr(matrix, "tocoo") else np.dtype(np.float64)
    matrices = packed_candidates(as_graph(matrix, name, directed), name, dtype)
    return collect(_Job(matrices, request, workers))


def _to_array(job: _Job) -> Floats:
    n, count = job.matrices.n_nodes, math.prod(job.stack_shape)
    check_result_size(count * n * n, "Work in blocks, or pass a Graph, which gives a Graph.")
    out = np.empty((job.matrices.size, job.n_levels, n, n))

    def take(block: Block, cut: cutoffs.Cut, weights: Floats) -> None:
        part = out[block.first :]
        write_matrices(*cut, block.sources, block.targets, weights, job.matrices.directed, part)

    job.run(take)
    return out.reshape(*job.stack_shape, n, n)


def _to_graphs(job: _Job) -> Graph:
    matrices = job.matrices
    blocks: dict[int, EdgeLists] = {
        -1: (np.zeros(1, np.int64), np.empty(0, np.uint32), np.empty(0, np.uint32), np.empty(0))
    }
    arcs = 0

    def take(block: Block, cut: cutoffs.Cut, weights: Floats) -> None:
        nonlocal arcs
        arcs += int(cut.counts.sum()) * (1 if matrices.directed else 2)
        check_size("The result", matrices.n_nodes, arcs)
        blocks[block.first] = select_edges(*cut, block.sources, block.targets, weights)

    job.run(take)
    offsets, sources, targets, weights = zip(*map(blocks.pop, sorted(blocks)), strict=True)
    kept_weights = np.concatenate(weights)
    edges = (
        np.concatenate([[0], *map(np.diff, offsets)]).cumsum(),
        np.concatenate(sources),
        np.concatenate(targets),
        kept_weights if (kept_weights != 1).any() else kept_weights[:0],
    )
    graphs = Graph.from_edges(
        matrices.n_nodes, edges, matrices.directed, job.stack_shape, matrices.nodes
    )
    graphs.name = matrices.name
    return graphs
