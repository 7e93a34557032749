"""The structural distance: the Hamming distance under the best relabelling of the nodes."""

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.errors import listing
from netkin._core.frames import as_frame
from netkin._core.limits import check_limit, check_result_size
from netkin._core.options import as_choice, as_count, as_key
from netkin._core.parallel import run_chunks
from netkin._core.text import wrap
from netkin.graph.direct.matching import Problem, solve
from netkin.graph.direct.pairs import Pairs, as_pairs
from netkin.graph.packed import Graph
from netkin.kernels._types import Flags, Floats, Integers

MAX_NODES = 5_000  # The search holds a dozen dense matrices.
MAX_SWEEPS = 10_000_000
MAX_EXACT_RELABELLINGS = math.factorial(18)

_PROOF_TRIED_UP_TO = math.factorial(14)
_ALWAYS_PROVEN = math.factorial(10)
_PROOF_STEPS, _UNBOUNDED = 2_000_000, 2**62


@dataclass(frozen=True, eq=False, repr=False)
class StructuralDistance:
    """The result of `structural_distance`. For stacks, each field has one item for each pair.

    Attributes
    ----------
    distance
        The entries that differ under `matching`. An upper bound, unless `exact`.
    exact
        Whether it is proven that no relabelling does better.
    lower_bound
        A distance that no relabelling can beat.
    matching
        Node `i` of `a` lies on node `matching[i]` of `b`, both by position as they were passed.
    nodes
        The names of `a`'s nodes and of `b`'s; each is None without names.
    """

    distance: Any
    exact: Any
    lower_bound: Any
    matching: Integers
    nodes: tuple[Names | None, Names | None]

    def __repr__(self) -> str:
        if np.ndim(self.distance):
            n_bounds = np.count_nonzero(~self.exact)
            kind = f"{n_bounds:,} of them upper bounds" if n_bounds else "all exact"
            return f"Structural distances of {self.distance.size:,} pairs, {kind}:\n{self.distance}"
        if self.exact:
            return f"Structural distance: {self.distance:,} (exact)"
        return wrap(
            f"Structural distance: at most {self.distance:,} (an upper bound from a search; "
            f"at least {self.lower_bound:,})"
        )

    def to_frame(self) -> Any:
        """A pandas frame with one row per pair, in C order."""
        fields = ("distance", "exact", "lower_bound")
        return as_frame({field: np.ravel(getattr(self, field)) for field in fields})


def structural_distance(
    a: Any,
    b: Any = None,
    *,
    classes: Any = None,
    method: str = "auto",
    n_sweeps: int | None = None,
    weighted: bool = True,
    directed: bool | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> StructuralDistance:
    """Butts and Carley's structural distance: the smallest `hamming` over relabellings of `b`.

    Parameters
    ----------
    a, b, weighted, directed
        As in `hamming`, except that the nodes' names may differ.
    classes
        Only nodes of the same class may be exchanged. One label for each node of `a`, which the
        node of `b` with the same name or position shares; or a mapping from names to labels.
    method
        "auto" is exact up to 10 exchangeable nodes (10! relabellings) and tries for a proof up
        to 14. "exact" works until it has one, and "search" does not try.
    n_sweeps
        The length of the search: how often a run of simulated annealing offers each swap of two
        nodes. By default 600; fewer for up to 10 nodes, where the proof does the work.
    rng
        A seed or a NumPy Generator.
    workers
        Threads to share the pairs among; by default, one per available CPU.
    progress
        Show a progress bar.

    Returns
    -------
    StructuralDistance
        `.distance` is an upper bound wherever `.exact` is False. It is never above `hamming`.

    Examples
    --------
    >>> from netkin import graph
    >>> path, star = [[0, 1, 0], [1, 0, 1], [0, 1, 0]], [[0, 1, 1], [1, 0, 0], [1, 0, 0]]
    >>> graph.structural_distance(path, star)
    Structural distance: 0 (exact)
    >>> graph.structural_distance(path, star, classes=["left", "right", "right"]).distance
    4
    """
    pairs = as_pairs(a, b, directed, weighted)
    n = pairs.a.n_nodes
    check_limit("The graphs have {} nodes", n, MAX_NODES, "Use hamming, or compare their parts.")
    check_result_size(math.prod(pairs.shape) * n)
    a_order, b_order, bounds = _class_layout(pairs, classes)
    steps, key = _proof_steps(method, bounds), as_key(rng)
    usual = 20 if steps == _UNBOUNDED and n <= 10 else 600
    sweeps = as_count("n_sweeps", usual if n_sweeps is None else n_sweeps, 1, MAX_SWEEPS)
    first, second = pairs.listed()
    distances, floors = np.empty((2, len(first)), np.int64)
    matchings = np.empty((len(first), n), np.int64)
    class_of = np.repeat(bounds[:-1], np.diff(bounds))

    def task(start: int, stop: int, flag: Flags) -> None:
        for pair in range(start, stop):
            one, other = _dense(pairs.a, first[pair]), _dense(pairs.b, second[pair])
            # A proof is quickest if it places the best connected nodes first.
            by_degree = np.lexsort((-np.count_nonzero(one, axis=1)[a_order], class_of))
            rows, columns = a_order[by_degree], b_order[by_degree]
            both = _as_codes(np.array([one[np.ix_(rows, rows)], other[np.ix_(columns, columns)]]))
            problem = Problem(both[0], both[1], bounds, pairs.a.directed or pairs.b.directed)
            match, distances[pair], floors[pair] = solve(problem, sweeps, steps, key, pair, flag)
            matchings[pair, rows] = columns[match]

    # At least so long that the work leaves the calling thread, which has to hear Ctrl-C.
    seconds = 0.002 + 5e-9 * sweeps * n**2
    run_chunks(
        task, len(first), seconds_each=seconds, workers=workers, open_ended=True, progress=progress
    )
    fields = [pairs.spread(values) for values in (distances, distances == floors, floors)]
    distance, exact, floor = fields if pairs.shape else [field.item() for field in fields]
    matching = pairs.spread(matchings, np.argsort(matchings, axis=1))
    return StructuralDistance(distance, exact, floor, matching, (pairs.a.nodes, pairs.b.nodes))


def _dense(graph: Graph, index: int) -> Floats:
    return np.asarray(graph.take(np.asarray(index)))


def _as_codes(matrices: Floats) -> Any:
    """Number the distinct weights from 1."""
    codes, edges = np.zeros(matrices.shape, np.int32), matrices != 0
    codes[edges] = np.unique(matrices[edges], return_inverse=True)[1] + 1
    return codes


def _proof_steps(method: str, bounds: Integers) -> int:
    """How long branch and bound may run."""
    relabellings = math.prod(map(math.factorial, np.diff(bounds).tolist()))
    if as_choice("method", method, ("auto", "exact", "search")) == "search":
        return 0
    if method == "exact" and relabellings > MAX_EXACT_RELABELLINGS:
        raise ValueError(
            f"There are about 10^{math.log10(relabellings):.0f} relabellings; the limit for "
            'method="exact" is those of 18 nodes. Pass classes, or use method="auto".'
        )
    if method == "exact" or relabellings <= _ALWAYS_PROVEN:
        return _UNBOUNDED
    return _PROOF_STEPS if relabellings <= _PROOF_TRIED_UP_TO else 0


def _class_layout(pairs: Pairs, classes: Any) -> tuple[Integers, Integers, Integers]:
    """Both graphs' nodes by class, small classes first, and where the classes start and end.

    Nodes of the same name stand at the same place, as far as their classes allow.
    """
    a, b = pairs.a, pairs.b
    twins = np.arange(a.n_nodes)  # For each node of a, b's of the same name or position.
    same_nodes = a.nodes is None or b.nodes is None or set(a.nodes) == set(b.nodes)
    if a.nodes and b.nodes and same_nodes:
        twins[np.argsort(a.nodes)] = np.argsort(b.nodes)
    if classes is None:
        return np.arange(a.n_nodes), twins, np.array([0, a.n_nodes])
    if hasattr(classes, "items"):
        a_labels = _labels_by_name(classes, a.nodes or b.nodes, a.n_nodes)
        b_labels = a_labels if same_nodes else _labels_by_name(classes, b.nodes, b.n_nodes)
    elif same_nodes:
        a_labels = b_labels = _labels_by_position(classes, a.n_nodes)
    else:
        raise ValueError(
            "a and b name different nodes, so classes must be a mapping from all their names."
        )
    sizes, b_sizes = Counter(a_labels), Counter(b_labels)
    if not all(map(_is_label, sizes | b_sizes)):
        raise ValueError("classes has missing labels. Give every node a class.")
    uneven = [label for label in sizes | b_sizes if sizes[label] != b_sizes[label]]
    if uneven:
        raise ValueError(
            f"a and b need equally many nodes in each class, unlike {listing(uneven)}."
        )
    place = {label: index for index, label in enumerate(sorted(sizes, key=sizes.__getitem__))}
    a_order, b_order = (
        np.argsort([place[label] for label in labels], kind="stable")
        for labels in (a_labels, b_labels)
    )
    return a_order, twins[b_order], np.cumsum([0, *sorted(sizes.values())])


def _is_label(label: Any) -> bool:
    """None, NaN and pandas' NA are not."""
    same = label == label
    return label is not None and isinstance(same, bool | np.bool_) and bool(same)


def _labels_by_name(classes: Any, nodes: Names | None, n: int) -> list[Hashable]:
    by_name = {str(name): label for name, label in classes.items()}
    names = nodes or tuple(map(str, range(n)))
    absent = [name for name in names if name not in by_name]
    if absent:
        raise ValueError(f"classes has no label for the nodes {listing(absent)}.")
    return [by_name[name] for name in names]


def _labels_by_position(classes: Any, n: int) -> list[Hashable]:
    labels = np.asarray(classes, object)
    if labels.shape != (n,) or not all(isinstance(label, Hashable) for label in labels):
        raise ValueError(
            f"classes must hold one label for each of the {n:,} nodes, such as [0, 0, 1, 1, ...]."
        )
    return list(labels)
