"""The search for the best matching of two graphs' nodes."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from netkin.kernels._random import Key
from netkin.kernels._types import Flags, Integers
from netkin.kernels.graph._matching import Codes, anneal, prove_best

_RELAXED_STEPS = 30
_SMALLEST_RELAXED = 17  # Nodes. Annealing alone serves smaller graphs.
_MOST_MELTS = 4
_TRIES_PER_NODE = 4  # In the search for an isomorphism.
# Accepted swaps for the worse, per node and sweep: enough to melt a matching, or just to loosen it.
_HOT, _WARM, _COLD = 2.0, 0.1, 0.004


@dataclass(frozen=True)
class Problem:
    """Two graphs as `_matching.py` takes them. Class `i` is nodes `bounds[i]` to the next."""

    a: Codes
    b: Codes
    bounds: Integers
    directed: bool

    def distance(self, match: Integers) -> int:
        """The entries that differ when node `u` of a lies on `match[u]` of b."""
        return int(np.count_nonzero(self.a != self.b[match].take(match, axis=1)))

    def per_node(self, of_class: Integers) -> Integers:
        """Repeat each class's value for its nodes."""
        return np.repeat(of_class, np.diff(self.bounds))

    def order_by(self, values: Any) -> Integers:
        """The nodes by class, and within a class by value."""
        return np.lexsort((values, self.per_node(self.bounds[:-1])))

    def pair_by(self, a_values: Any, b_values: Any) -> Integers:
        """The matching of nodes that have the same rank in their class."""
        match = np.empty(len(self.a), np.int64)
        match[self.order_by(a_values)] = self.order_by(b_values)
        return match


def solve(
    problem: Problem, sweeps: int, proof_steps: int, key: Key, stream: int, stop: Flags
) -> tuple[Integers, int, int]:
    """The best matching found, its distance, and a distance that none can beat."""
    n, floor = len(problem.a), _floor(problem)
    starts = [np.arange(n)]
    if floor == 0 < problem.distance(starts[0]):
        starts.append(_isomorphism(problem, stop))
    match = min(starts, key=problem.distance)
    if problem.distance(match) > floor:
        match = _search(problem, match, sweeps, key, stream, stop)
    distance = problem.distance(match)
    if distance > floor and proof_steps:
        low, high = problem.per_node(problem.bounds[:-1]), problem.per_node(problem.bounds[1:])
        proven = prove_best(problem.a, problem.b, low, high, distance, match, proof_steps, stop)
        distance = problem.distance(match)
        floor = distance if proven else floor
    return match, distance, floor


def _floor(problem: Problem) -> int:
    """A lower bound: rows differ at least as their degrees do, and weights need equals."""
    a, b = problem.a, problem.b
    gaps = []
    for axis in (0, 1):
        a_degrees, b_degrees = (a != 0).sum(axis), (b != 0).sum(axis)
        gaps.append(np.abs(a_degrees - b_degrees[problem.pair_by(a_degrees, b_degrees)]).sum())
    n_codes = max(a.max(), b.max()) + 1
    a_counts, b_counts = (np.bincount(side.ravel(), minlength=n_codes) for side in (a, b))
    return int(max(*gaps, np.maximum(a_counts - b_counts, 0).sum()))


def _search(
    problem: Problem, start: Integers, sweeps: int, key: Key, stream: int, stop: Flags
) -> Integers:
    """Anneal gently from each good start, and from the melt: several times if that is cheap."""
    n, high = len(start), problem.per_node(problem.bounds[1:])
    a, b = (np.array([m, m.T] if problem.directed else [m]) for m in (problem.a, problem.b))
    starts = [start]
    if n >= _SMALLEST_RELAXED:
        starts.append(_relaxed(problem, None, stop))
        if stop[0]:
            return start
        starts.append(_relaxed(problem, _spectral_affinity(problem), stop))
    runs = [(match, _WARM, sweeps // 10) for match in starts]
    runs += [(start, _HOT, sweeps)] * min(-(-80 // n), _MOST_MELTS)
    found = []
    for index, (match, heat, length) in enumerate(runs):
        schedule = np.concatenate([np.zeros(3), n * np.geomspace(heat, _COLD, length), np.zeros(5)])
        found.append(match.copy())
        anneal(a, b, high, schedule, key, (3 + _MOST_MELTS) * stream + index, found[-1], stop)
    return min(found, key=problem.distance)


def _spectral_affinity(problem: Problem) -> Any:
    """How well each pair of nodes fits, by Fan et al.'s (2020) GRAMPA. Good for near copies."""
    spectra = []
    for side in (problem.a, problem.b):
        edges = (side != 0).astype(np.float32)
        centred = edges + edges.T - 2 * edges.mean()
        values, vectors = np.linalg.eigh(centred / (centred.std() * math.sqrt(len(side)) or 1))
        spectra.append((values, vectors * vectors.sum(axis=0)))
    (a_values, a_vectors), (b_values, b_vectors) = spectra
    return a_vectors @ (1 / ((a_values[:, None] - b_values) ** 2 + 0.04)) @ b_vectors.T


def _relaxed(problem: Problem, hint: Any, stop: Flags) -> Integers:
    """Maximise shared edges over doubly stochastic matrices, and round to a matching.

    These are the Frank-Wolfe steps of Vogelstein et al.'s (2015) FAQ, class by class. They
    start from the centre, or halfway from there to the best matching by the gains `hint`.
    """
    from scipy.optimize import linear_sum_assignment

    a, b = ((side != 0).astype(np.float32) for side in (problem.a, problem.b))
    n, blocks = len(a), [slice(*ends) for ends in pairwise(problem.bounds)]

    def assign(gains: Any) -> Integers:
        parts = (linear_sum_assignment(gains[k, k], maximize=True)[1] + k.start for k in blocks)
        return np.concatenate(list(parts))

    mixture = np.zeros((n, n), np.float32)
    for block in blocks:
        mixture[block, block] = 1 / (block.stop - block.start)
    if hint is not None:
        mixture /= 2
        mixture[np.arange(n), assign(hint)] += 0.5
    gradient = a @ mixture @ b.T + a.T @ mixture @ b
    for _ in range(_RELAXED_STEPS):
        corner = assign(gradient)
        at_corner = a.T @ b[corner]
        at_corner += a @ b.T[corner] if problem.directed else at_corner
        direction = -mixture
        direction[np.arange(n), corner] += 1
        slope, bend = np.vdot(gradient, direction), np.vdot(at_corner - gradient, direction)
        length = min(1.0, -slope / bend) if bend < 0 else 1.0
        if stop[0] or length * np.linalg.norm(direction) < 0.03 * math.sqrt(n):
            break
        mixture += length * direction
        gradient += length * (at_corner - gradient)
    return assign(mixture)


def _isomorphism(problem: Problem, stop: Flags) -> Integers:
    """Match nodes by colour refinement, fixing one tied pair at a time and never going back.

    Annealing can miss even a perfect matching. This finds one in all but very regular graphs.
    """
    a, b, n = problem.a, problem.b, len(problem.a)
    a_arcs, b_arcs = np.nonzero(a), np.nonzero(b)
    # Both graphs are coloured as one, in which b's nodes follow a's.
    sources, targets = np.concatenate([a_arcs, np.add(b_arcs, n)], axis=1)
    codes = np.concatenate([a[a_arcs], b[b_arcs]])
    generator = np.random.default_rng(0)  # For hashing only.
    as_own, as_target, as_source = generator.integers(2**63, size=(3, 2 * n + 1))
    of_arc = generator.integers(2**63, size=codes.max() + 1)[codes] | 1

    def refined(colours: Integers) -> Integers:
        n_colours = 0
        while True:  # Each round but the last adds a colour.
            hashes = as_own[colours]
            np.add.at(hashes, sources, of_arc * as_target[colours][targets])
            np.add.at(hashes, targets, of_arc * as_source[colours][sources])
            distinct, colours = np.unique(hashes, return_inverse=True)
            if len(distinct) <= n_colours or stop[0] or not balanced(colours):
                return colours
            n_colours = len(distinct)

    def balanced(colours: Integers) -> bool:
        return np.array_equal(np.sort(colours[:n]), np.sort(colours[n:]))

    colours, refused = refined(np.tile(problem.per_node(problem.bounds[:-1]), 2)), 0
    match = problem.pair_by(colours[:n], colours[n:])
    for _ in range(_TRIES_PER_NODE * n if balanced(colours) else 0):
        sizes = np.bincount(colours[:n])
        tied = np.flatnonzero(colours == np.where(sizes > 1, sizes, n + 1).argmin())
        perfect = np.array_equal(a[a_arcs], b[match[a_arcs[0]], match[a_arcs[1]]])
        if perfect or refused >= len(tied) // 2 or stop[0]:
            break
        trial = colours.copy()
        trial[tied[[0, len(tied) // 2 + refused]]] = 2 * n
        trial = refined(trial)
        colours, refused = (trial, 0) if balanced(trial) else (colours, refused + 1)
        match = problem.pair_by(colours[:n], colours[n:])
    return match
