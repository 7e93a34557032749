"""Terms as the tables that the kernels read."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from netkin._core.limits import check_limit
from netkin.ergm.terms import Term, as_terms, term_texts
from netkin.graph.packed import Graph, as_graph
from netkin.kernels._types import Floats
from netkin.kernels.ergm._dyads import PAIR_ENTRIES
from netkin.kernels.ergm._summary import SIXTHS, TALLY_ENTRIES

MAX_NODES = 5_000  # The sampler numbers dyads with 24 bits.

_STATES = np.arange(4)
_HOLDS = (_STATES[:, None] & _STATES) == _STATES  # [s, a]: state s has every arc of state a.
_INCLUSION_EXCLUSION = np.rint(np.linalg.inv(_HOLDS))
_IS_TIED = np.sign(_STATES)
_TIED_DYADS = np.maximum(_IS_TIED[:, None, None] + _IS_TIED[:, None] + _IS_TIED, 1)


class Model:
    """Terms on graphs of `n` nodes.

    `energies[k]` is the kernels' table for a coefficient of 1 on term `k` alone, and `readout[k]`
    turns a summary into that statistic. See `netkin.kernels.ergm`.
    """

    def __init__(self, terms: Sequence[Term], n: int, directed: bool) -> None:
        self.terms, self.n, self.directed = tuple(terms), n, directed
        self.names = tuple(term.name for term in terms)
        self.energies = np.zeros((len(terms), PAIR_ENTRIES + 3 * n))
        self.readout = np.zeros((len(terms), TALLY_ENTRIES + 3 * n))
        for k, term in enumerate(terms):
            self._tabulate(k, term)
        self.needs = (
            directed,
            any(term.triads is not None for term in terms),
            any(term.senders is not None or term.receivers is not None for term in terms),
            any(term.partners is not None for term in terms),
        )

    @property
    def has_independent_dyads(self) -> bool:
        """Whether every term looks at one dyad at a time."""
        return not any(self.needs[1:])

    @property
    def n_dyads(self) -> int:
        """The unordered pairs of nodes."""
        return math.comb(self.n, 2)

    @property
    def n_pairs(self) -> int:
        """The possible edges."""
        return self.n_dyads * (2 if self.directed else 1)

    def _tabulate(self, k: int, term: Term) -> None:
        changes = self.energies[k, :PAIR_ENTRIES].reshape(4, 4, -1)
        tally = self.readout[k, :TALLY_ENTRIES].reshape(4, -1)
        if term.dyads is not None:
            changes[:, :, 0] += term.dyads - term.dyads[:, None]
            tally[:, 0] += SIXTHS * term.dyads
        if term.triads is not None:
            worth = term.triads.reshape(4, 4, 4).T  # By the states of i-j, i-k and j-k.
            sums = _sum_over_third_nodes(worth, self.n)
            changes += sums - sums[_STATES, _STATES][:, None]
            shares = SIXTHS * (worth - term.triads[0]) / _TIED_DYADS
            tally += _sum_over_third_nodes(shares, self.n)[_STATES, _STATES]
        # The constant: what the graph's triads would be worth if all were empty.
        tally[0, 0] = 0.0 if term.triads is None else SIXTHS * term.triads[0] * math.comb(self.n, 3)
        for place, values in enumerate((term.senders, term.receivers, term.partners)):
            if values is not None:
                self.energies[k, PAIR_ENTRIES:].reshape(3, -1)[place] = values
                self.readout[k, TALLY_ENTRIES:].reshape(3, -1)[place] = SIXTHS * values


def _sum_over_third_nodes(worth: Floats, n: int) -> Floats:
    """[old, new]: weights for overlaps counted in state `old` that sum `worth[new]` over nodes."""
    weights = _INCLUSION_EXCLUSION @ worth @ _INCLUSION_EXCLUSION.T
    sums = np.tile(weights.reshape(4, -1), (4, 1, 1))
    # Overlap 0 is 1, not the number of third nodes; and degrees include the dyad's own arcs.
    own_arcs = _HOLDS[:, 1:] @ weights[:, 1:, 0].T + _HOLDS[[0, 2, 1, 3], 1:] @ weights[:, 0, 1:].T
    sums[:, :, 0] = (n - 2) * weights[:, 0, 0] - own_arcs
    return sums


def as_graphs(value: object, name: str, directed: bool | None) -> Graph:
    """Check one graph or a stack, and drop its weights."""
    graph = as_graph(value, name, directed)
    check_limit(name + " has {} nodes", graph.n_nodes, MAX_NODES, "Model a subgraph.")
    if graph.n_nodes < 3:
        raise ValueError(f"{name} has {graph.n_nodes} nodes, and a model needs at least 3.")
    return graph.binary()


def as_one_graph(value: object, name: str, directed: bool | None) -> Graph:
    """Like `as_graphs`, but refuse a stack."""
    graph = as_graphs(value, name, directed)
    if graph.stack_shape:
        raise ValueError(
            f"{name} is a stack of shape {graph.stack_shape}, but one graph is needed. "
            "Index the stack, or use compare_networks."
        )
    return graph


def model_for(terms: object, graph: Graph) -> Model:
    """Check terms against a graph."""
    return _tabulated(term_texts(terms), graph.n_nodes, graph.directed)


@functools.lru_cache(maxsize=8)  # Making the tables takes longer than counting in a small graph.
def _tabulated(texts: tuple[str, ...], n: int, directed: bool) -> Model:
    return Model(as_terms(texts, n, directed), n, directed)
