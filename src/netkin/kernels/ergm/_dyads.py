"""How a model's energy, its coefficients times the statistics, changes with one dyad.

A graph is held as bit rows, `rows[node, plane, word]`: plane 0 marks whom the node sends to, and
plane 1 whom it receives from. The first word of plane 2 packs its out-degree, in-degree and mutual
dyads, in 16 bits each. A dyad `i, j` has state 0 (null), 1 (i to j), 2 (j to i) or 3 (mutual). An
undirected edge is a mutual dyad.

Beside the rows, `dyads` lists dyads as `i << 16 | j`, sorted by kind: mutual, asymmetric, null.
Kind `k` runs from `bounds[k]` to `bounds[k + 1]`.

Every term is linear in a few counts, so a model is one flat table of energies:

    pairs     [old state, new state, 16]   what each of the dyad's `overlaps` adds
    senders   [n]                          a node of this out-degree, or degree if undirected
    receivers [n]                          a node of this in-degree
    partners  [n]                          an edge with this many shared partners

The cost of a change is thus the same for any number of terms.
"""

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._bits import count_ones, lowest_one
from netkin.kernels._jit import inlined, kernel
from netkin.kernels._types import Floats

type Rows = NDArray[np.uint64]
type Dyads = NDArray[np.uint32]
# Whether the graph is directed, and whether the model reads triads, degrees, shared partners.
type Needs = tuple[bool, bool, bool, bool]

MUTUAL, ASYMMETRIC, NULL = range(3)
N_PLANES = 3
N_OVERLAPS = 16
PAIR_ENTRIES = 4 * 4 * N_OVERLAPS

_U = np.uint64
_SHORT_ROW = 2  # Words. So few are counted sooner than a missed branch is undone.


@inlined
def dyad_state(rows: Rows, i: int, j: int) -> int:
    """Read a dyad."""
    word, bit = j >> 6, _U(j & 63)
    sends, receives = (rows[i, 0, word] >> bit) & _U(1), (rows[i, 1, word] >> bit) & _U(1)
    return int(np.int64(sends | receives << _U(1)))


@inlined
def set_dyad(rows: Rows, i: int, j: int, old: int, new: int) -> None:
    """Take a dyad from state `old` to `new`."""
    forward, backward = (new & 1) - (old & 1), (new >> 1) - (old >> 1)
    rows[i, 0, j >> 6] ^= _U(forward & 1) << _U(j & 63)
    rows[j, 1, i >> 6] ^= _U(forward & 1) << _U(i & 63)
    rows[i, 1, j >> 6] ^= _U(backward & 1) << _U(j & 63)
    rows[j, 0, i >> 6] ^= _U(backward & 1) << _U(i & 63)
    mutual = (int(new == 3) - int(old == 3)) << 32
    rows[i, 2, 0] = np.int64(rows[i, 2, 0]) + forward + (backward << 16) + mutual
    rows[j, 2, 0] = np.int64(rows[j, 2, 0]) + backward + (forward << 16) + mutual


@inlined
def count_degrees(rows: Rows, node: int) -> None:
    """Fill in a node's degrees from its bits."""
    sent = received = mutual = 0
    for word in range(rows.shape[2]):
        sent += count_ones(rows[node, 0, word])
        received += count_ones(rows[node, 1, word])
        mutual += count_ones(rows[node, 0, word] & rows[node, 1, word])
    rows[node, 2, 0] = sent | received << 16 | mutual << 32


@inlined
def degrees_of(rows: Rows, node: int) -> tuple[int, int, int]:
    """A node's out-degree, in-degree and mutual dyads."""
    packed = int(np.int64(rows[node, 2, 0]))
    return packed & 0xFFFF, packed >> 16 & 0xFFFF, packed >> 32


@inlined
def overlaps(rows: Rows, i: int, j: int, directed: bool) -> tuple[int, ...]:
    """Entry `4 a + b` counts the nodes to which `i` has the arcs of state `a`, and `j` of `b`.

    They may have more arcs. State 0 asks nothing, which leaves a degree; entry 0 is 1.
    """
    (oi, ii, mi), (oj, ij, mj) = degrees_of(rows, i), degrees_of(rows, j)
    oo = oin = om = io = iin = im = mo = min_ = mm = 0
    if not directed:
        oo = oin = om = io = iin = im = mo = min_ = mm = shared_partners(rows, i, j)
    elif rows.shape[2] <= _SHORT_ROW or _have_common_neighbour(rows, i, j):
        for word in range(rows.shape[2]):
            out_i, in_i = rows[i, 0, word], rows[i, 1, word]
            out_j, in_j = rows[j, 0, word], rows[j, 1, word]
            both_i, both_j = out_i & in_i, out_j & in_j
            oo += count_ones(out_i & out_j)
            oin += count_ones(out_i & in_j)
            om += count_ones(out_i & both_j)
            io += count_ones(in_i & out_j)
            iin += count_ones(in_i & in_j)
            im += count_ones(in_i & both_j)
            mo += count_ones(both_i & out_j)
            min_ += count_ones(both_i & in_j)
            mm += count_ones(both_i & both_j)
    return 1, oj, ij, mj, oi, oo, oin, om, ii, io, iin, im, mi, mo, min_, mm


@inlined
def _have_common_neighbour(rows: Rows, i: int, j: int) -> bool:
    common = _U(0)
    for word in range(rows.shape[2]):
        common |= (rows[i, 0, word] | rows[i, 1, word]) & (rows[j, 0, word] | rows[j, 1, word])
    return bool(common)


@inlined
def shared_partners(rows: Rows, i: int, j: int) -> int:
    """The number of two-step paths from `i` to `j`."""
    count = 0
    for word in range(rows.shape[2]):
        count += count_ones(rows[i, 0, word] & rows[j, 1, word])
    return count


@inlined
def energy_change(
    rows: Rows, i: int, j: int, old: int, new: int, energies: Floats, needs: Needs
) -> float:
    """The gain in energy if a dyad, now in state `old`, took state `new`."""
    directed, triads, degrees, partners = needs
    start = _U((4 * old + new) * N_OVERLAPS)
    gain: float = energies[start]
    forward, backward = (new & 1) - (old & 1), (new >> 1) - (old >> 1)
    if triads or degrees:
        counts = overlaps(rows, i, j, directed)
        gain += (
            _three_products(counts, energies, start, 1)
            + _three_products(counts, energies, start, 4)
            + _three_products(counts, energies, start, 7)
        ) + (
            _three_products(counts, energies, start, 10)
            + _three_products(counts, energies, start, 13)
        )
        if degrees:
            senders, receivers = PAIR_ENTRIES, PAIR_ENTRIES + len(rows)
            gain += _shift(energies, senders + counts[4], forward)
            gain += _shift(energies, senders + counts[1], backward)
            gain += _shift(energies, receivers + counts[8], backward)
            gain += _shift(energies, receivers + counts[2], forward)
    if partners:
        # No edge's partners depend on both arcs of a dyad, so their gains add up.
        if forward:
            gain += forward * _partner_energy(rows, i, j, old & 1, energies)
        if backward and directed:
            gain += backward * _partner_energy(rows, j, i, old >> 1, energies)
    return gain


@inlined
def _three_products(counts: tuple[int, ...], energies: Floats, start: np.uint64, k: int) -> float:
    at = start + _U(k)
    first, second, third = energies[at], energies[at + _U(1)], energies[at + _U(2)]
    total: float = counts[k] * first + counts[k + 1] * second + counts[k + 2] * third
    return total


@inlined
def _shift(energies: Floats, index: int, by: int) -> float:
    gain: float = energies[_U(index + by)] - energies[_U(index)]
    return gain


@inlined
def _partner_energy(rows: Rows, i: int, j: int, present: int, energies: Floats) -> float:
    """What the arc from `i` to `j` is worth: as an edge, and as a step of other edges' paths."""
    table = PAIR_ENTRIES + 2 * len(rows)
    worth: float = energies[table + shared_partners(rows, i, j)]
    for word in range(rows.shape[2]):
        targets = rows[i, 0, word] & rows[j, 0, word]
        while targets:
            k = 64 * word + lowest_one(targets)
            worth += _shift(energies, table + shared_partners(rows, i, k) - present, 1)
            targets &= targets - _U(1)
        sources = rows[i, 1, word] & rows[j, 1, word]
        while sources:
            k = 64 * word + lowest_one(sources)
            worth += _shift(energies, table + shared_partners(rows, k, j) - present, 1)
            sources &= sources - _U(1)
    return worth


@kernel
def change_statistics(rows: Rows, first: int, energies: Floats, needs: Needs, out: Floats) -> None:
    """Fill `out[i - first, j]` with the energy of a graph with arc `i, j`, less that without."""
    arc = 1 if needs[0] else 3
    for i in range(first, first + len(out)):
        for j in range(len(rows)):
            if first <= j < i and not needs[0]:  # Undirected, and met from its other end.
                out[i - first, j] = out[j - first, i]
            elif i != j:
                old = dyad_state(rows, i, j)
                gain = energy_change(rows, i, j, old, old ^ arc, energies, needs)
                out[i - first, j] = -gain if old & 1 else gain
