"""Markov chains over graphs."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from netkin._core.parallel import run_chunks
from netkin.ergm.model import Model
from netkin.graph.packed import Graph
from netkin.kernels._random import Key
from netkin.kernels._types import Flags, Floats, Integers
from netkin.kernels.ergm._chain import N_MOVES, NO_KIND, run_chain
from netkin.kernels.ergm._dyads import ASYMMETRIC, MUTUAL, NULL, Dyads, Rows
from netkin.kernels.ergm._loading import load_graph, new_rows
from netkin.kernels.ergm._summary import measure
from netkin.kernels.graph._packed import Nodes

N_CHAINS = 4
MAX_PROPOSALS = 10**15

NO_GRAPHS: Rows = np.empty((0, 0, 0), np.uint64)
_SECONDS_PER_PROPOSAL = 3e-8

# A move takes one dyad, or two, from one kind to another. Each is used with its reverse.
type _Move = tuple[tuple[int, int], ...]
_FREE_MOVES: tuple[_Move, ...] = (
    ((MUTUAL, NULL),),
    ((ASYMMETRIC, NULL),),
    ((MUTUAL, ASYMMETRIC),),
)
_FIXED_MOVES: tuple[_Move, ...] = (
    ((MUTUAL, NULL), (NULL, MUTUAL)),
    ((ASYMMETRIC, NULL), (NULL, ASYMMETRIC)),
    ((MUTUAL, ASYMMETRIC), (ASYMMETRIC, MUTUAL)),
    ((MUTUAL, ASYMMETRIC), (NULL, ASYMMETRIC)),
)


@dataclass
class State:
    """A graph as a chain holds it. See `netkin.kernels.ergm`."""

    rows: Rows
    dyads: Dyads
    bounds: Integers

    @classmethod
    def of_graph(cls, graph: Graph, index: int = 0, *, can_move: bool = True) -> Self:
        """The state of a stack's graph. Only one that `can_move` lists all its null dyads."""
        return cls._of_arcs(graph.starts[index], graph.targets, can_move)

    @classmethod
    def of_matrix(cls, ties: Flags) -> Self:
        """The state of an adjacency matrix, which cannot move."""
        n, (arcs,) = len(ties), ties.ravel().nonzero()
        starts = arcs.searchsorted(np.arange(0, n * n + 1, n))
        return cls._of_arcs(starts, (arcs % n).astype(np.uint32), False)

    @classmethod
    def _of_arcs(cls, starts: Integers, targets: Nodes, can_move: bool) -> Self:
        n = len(starts) - 1
        room = min(math.comb(n, 2), n * n if can_move else starts.item(-1) - starts.item(0))
        state = cls(new_rows(n), np.empty(room, np.uint32), np.empty(NULL + 2, np.int64))
        load_graph(starts, targets, state.rows, state.dyads, state.bounds)
        return state

    @property
    def census(self) -> Integers:
        """The numbers of mutual, asymmetric and null dyads."""
        return np.diff(self.bounds)

    @property
    def sweep(self) -> int:
        """Enough proposals to try each tie about once."""
        return max(64, 2 * (int(self.bounds[NULL]) + len(self.rows)))

    def copy(self) -> Self:
        """A state that can move by itself."""
        return type(self)(self.rows.copy(), self.dyads.copy(), self.bounds.copy())

    def measure(self, model: Model) -> Floats:
        """The model's statistics."""
        summary, counts = np.empty(model.readout.shape[1]), np.empty(len(model.terms))
        measure(self.rows, self.dyads, self.bounds, model.readout, model.needs, summary, counts)
        return counts


class Chains:
    """`N_CHAINS` chains that start from one graph. Their draws do not depend on `workers`."""

    def __init__(
        self, start: State, directed: bool, fixed_edges: bool, key: Key, workers: int | None
    ) -> None:
        self.start, self.fixed_edges = start, fixed_edges
        self.n_proposals = 0
        self.most_tied = len(start.dyads)  # A chain with more tied dyads freezes.
        self.interval = start.sweep
        self._moves = _move_table(start.census, directed, fixed_edges)
        self._key, self._workers, self._n_streams = key, workers, 0
        self.restart()

    def restart(self) -> None:
        """Put every chain back at the start."""
        self.states = [self.start.copy() for _ in range(N_CHAINS)]

    def run(
        self,
        model: Model,
        coef: Floats,
        n_draws: int,
        burn_in: int,
        graphs: Rows | None = None,
    ) -> Floats:
        """Continue each chain, and return statistics of shape (chains, stages, draws, terms).

        `coef` broadcasts to (chains, stages, terms); each stage has its own burn-in. `graphs`,
        of shape (chains, draws, nodes, words), receives the last stage's bit rows.
        """
        n_stages, n_terms = np.atleast_2d(coef).shape[-2:]
        coefs = np.broadcast_to(coef, (N_CHAINS, n_stages, n_terms))
        counts = np.empty((*coefs.shape[:2], n_draws, n_terms))
        first_stream = self._n_streams

        def task(first: int, last: int, stop: Flags) -> None:
            summary = np.empty(model.readout.shape[1])
            for chain in range(first, last):
                state = self.states[chain]
                for stage in range(n_stages):
                    run_chain(
                        state.rows, state.dyads, state.bounds, self._moves,
                        coefs[chain, stage] @ model.energies, model.readout, model.needs,
                        self._key, first_stream + chain * n_stages + stage,
                        burn_in, self.interval, self.most_tied, summary, counts[chain, stage],
                        NO_GRAPHS if graphs is None else graphs[chain], stop,
                    )  # fmt: skip

        proposals = n_stages * (burn_in + n_draws * self.interval)
        seconds = proposals * _SECONDS_PER_PROPOSAL
        run_chunks(task, N_CHAINS, seconds_each=seconds, workers=self._workers, open_ended=True)
        self._n_streams += N_CHAINS * n_stages
        self.n_proposals += N_CHAINS * proposals
        return counts


def proposal_cap(sweep: int) -> int:
    """The most proposals that a search makes by default."""
    return 300_000_000 + 20_000 * sweep


def unpack(rows: Rows, n: int) -> Flags:
    """Bit rows as rows of an adjacency matrix."""
    return np.unpackbits(rows.view(np.uint8), -1, n, "little").view(np.bool_)


def _move_table(census: Integers, directed: bool, fixed_edges: bool) -> Integers:
    """Share out the rows among the moves, by how many dyads each has to work on."""
    moves = (_FIXED_MOVES if fixed_edges else _FREE_MOVES)[: None if directed else 1]
    sizes = np.array([census[np.ravel(move)].min() for move in moves]) + census[:NULL].sum() / 8 + 1
    repeats = 1 + (sizes / sizes.sum() * (N_MOVES // 2 - len(moves))).astype(int)
    repeats[sizes.argmax()] += N_MOVES // 2 - repeats.sum()
    pairs = [[_row(move), _row(tuple((b, a) for a, b in reversed(move)))] for move in moves]
    return np.repeat(np.array(pairs, np.int64), repeats, axis=0).reshape(N_MOVES, -1)


def _row(move: _Move) -> list[int]:
    row = []
    for source, target in move:
        row += [source, target, sum((b == target) - (a == target) for a, b in move)]
    return row + [NO_KIND] * (6 - len(row))
