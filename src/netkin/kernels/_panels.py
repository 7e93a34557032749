"""Networks packed for the all-pairs kernel, one per lane.

A panel's vectors are the entries, padded to threes; then `|a|**2`; and last that plus twice the
network's own terms of Winograd's identity, `a0 a1` of each three. For dot products, the entries
are scaled to length 1, and the last two vectors are their former length and twice the own terms.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._buffers import vectors_in
from netkin.kernels._frobenius import diagonal_counts
from netkin.kernels._jit import allocator, kernel, step
from netkin.kernels._simd import LANES64, load, splat, sqrt, store, where
from netkin.kernels._types import Flags, Floats, Vectors
from netkin.kernels._unaligned import RUNS_AHEAD, load_part, prefetch, transpose

PANEL_PAIR = 2 * LANES64  # Networks are padded with empty ones to a multiple of this.
SEGMENT = 192  # Entries at a time, so that the panels in use stay in the first-level cache.


@step
def panel_size(p: int, undirected: bool) -> int:
    """A panel's vectors, for a strictly lower triangle or all entries."""
    return padded_size(p * (p - 1) // 2 if undirected else p * p)


@step
def padded_size(n_entries: int) -> int:
    """A panel's vectors, for so many entries."""
    return -(-n_entries // 3) * 3 + 2


def new_space(n_networks: int, size: int) -> Floats:
    """Room for panels of `size` vectors. NumPy's huge pages are quicker to touch than Numba's."""
    return np.empty(-(-n_networks // PANEL_PAIR) * PANEL_PAIR * size + LANES64)


@allocator
def panels_in(space: Floats, size: int, start: int, n_networks: int) -> Floats:
    """The panels of some networks in `space`, each of which starts on a cache line."""
    panels = vectors_in(space, len(space) // LANES64 - 1).reshape((-1, size, LANES64))
    return panels[start // LANES64 :][: -(-n_networks // PANEL_PAIR) * 2]


@kernel
def pack_networks(networks: NDArray[Any], undirected: bool, space: Floats, start: int) -> None:
    """Pack networks into `space` from its network `start` on, a multiple of `PANEL_PAIR`."""
    m, p, _ = networks.shape
    _pack(networks, undirected, panels_in(space, panel_size(p, undirected), start, m))


@step
def _pack(networks: NDArray[Any], undirected: bool, panels: Floats) -> None:
    p = networks.shape[1]
    for number in range(len(panels)):
        own, panel, entry = networks[number * LANES64 : (number + 1) * LANES64], panels[number], 0
        for idle in range(len(panel) if len(own) < LANES64 else 0):
            store(panel, idle, splat(panel, 0.0))
        for i in range(p):
            length = i if undirected else p
            transpose(own[:, i, :length], panel[entry:])
            entry += length
        _finish_panel(panel, p, undirected)


@kernel
def pack_woven(
    by_entry: NDArray[Any], first: int, m: int, undirected: bool, space: Floats, start: int
) -> None:
    """`pack_networks` for `m` from `first` on of a Fortran-ordered stack, given transposed."""
    p, _, width = by_entry.shape
    panels = panels_in(space, panel_size(p, undirected), start, m)
    zero = splat(space, 0.0)
    for j in range(p):
        for i in range(j + 1 if undirected else 0, p):
            run, entry = (
                (j * p + i) * width + first,
                (i * (i - 1) // 2 if undirected else i * p) + j,
            )
            for number in range(len(panels)):
                k = number * LANES64
                prefetch(by_entry, run + RUNS_AHEAD * width + k)
                store(
                    panels,
                    number * panels.shape[1] + entry,
                    load_part(by_entry, run + k, m - k, zero),
                )
    for number in range(len(panels)):
        _finish_panel(panels[number], p, undirected)


@kernel
def pack_for_products(vectors: Floats, space: Floats, start: int, stop: int, _: Flags) -> None:
    """Pack a range of rows that starts at a multiple of `PANEL_PAIR`.

    Winograd's identity adds entries of two rows, so the shorter row would lose digits unscaled.
    """
    n_entries = vectors.shape[1]
    panels = panels_in(space, padded_size(n_entries), start, stop - start)
    for number in range(len(panels)):
        own, panel = vectors[start + number * LANES64 : stop][:LANES64], panels[number]
        for idle in range(0 if len(own) < LANES64 else n_entries, len(panel)):
            store(panel, idle, splat(panel, 0.0))
        transpose(own, panel)
        _add_own_terms(panel)
        length = sqrt(load(panel, len(panel) - 2))
        scale = where(length > 0.0, 1.0 / length, 0.0)
        for entry in range(n_entries):
            store(panel, entry, load(panel, entry) * scale)
        _add_own_terms(panel)
        store(panel, len(panel) - 1, load(panel, len(panel) - 1) - load(panel, len(panel) - 2))
        store(panel, len(panel) - 2, length)


@step
def _finish_panel(panel: Vectors, p: int, undirected: bool) -> None:
    for padding in range(p * (p - 1) // 2 if undirected else p * p, len(panel)):
        store(panel, padding, splat(panel, 0.0))
    for lane in range(0 if undirected else LANES64):
        diagonal = panel[: p * p : p + 1, lane]
        if not diagonal_counts(diagonal):
            for i in range(p):
                diagonal[i] = 0.0
    _add_own_terms(panel)


@step
def _add_own_terms(panel: Vectors) -> None:
    n_entries = len(panel) - 2
    norm = own = splat(panel, 0.0)
    for first in range(0, n_entries, SEGMENT):  # In segments, as long sums lose digits.
        part_norm = part_own = splat(panel, 0.0)
        for entry in range(first, min(first + SEGMENT, n_entries), 3):
            a0, a1, a2 = load(panel, entry), load(panel, entry + 1), load(panel, entry + 2)
            part_norm = part_norm + (a0 * a0 + a1 * a1 + a2 * a2)
            part_own = part_own + a0 * a1
        norm, own = norm + part_norm, own + part_own
    store(panel, n_entries, norm)
    store(panel, n_entries + 1, norm + 2.0 * own)
