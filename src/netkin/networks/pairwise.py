"""sF between every network of a stack and every other."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from netkin._core.limits import check_result_size
from netkin._core.options import as_flag
from netkin._core.parallel import progress_bar, run_chunks
from netkin._core.stacks import Stack, aligned, as_stack, check_weights
from netkin.kernels import _all_pairs
from netkin.kernels._all_pairs import PANEL_PAIR, TILE, Block, pack_networks, packed_entries
from netkin.kernels._types import Flags, Floats

_BLOCK_ENTRIES = 2**22  # 32 MiB. Two blocks are packed at a time, whatever the stacks' size.


def pairwise_similarity(
    nets: Any,
    others: Any = None,
    *,
    condensed: bool = False,
    workers: int | None = None,
    progress: bool = False,
) -> Floats:
    """sF for all pairs of networks, as `similarity` defines it.

    Parameters
    ----------
    nets
        A stack `(m, p, p)`, or a list of networks. Further leading axes hold separate
        stacks, and broadcast with those of `others`.
    others
        A second stack `(k, p, p)`. Without it, `nets` is compared with itself.
    condensed
        Return each pair once, in the order of `scipy.spatial.distance.pdist`.
    workers
        Threads to use; by default, one per available CPU.
    progress
        Show a progress bar.

    Returns
    -------
    numpy.ndarray
        `(m, m)`; `(m, k)` with `others`; `(m * (m - 1) / 2,)` if condensed.

    Examples
    --------
    >>> import numpy as np, netkin
    >>> nets = np.array([[[0, w], [0, 0]] for w in (0, 0.25, 1.25)])
    >>> netkin.pairwise_similarity(nets, condensed=True).round(3)
    array([0.8  , 0.444, 0.5  ])
    """
    rows = _prepared(as_stack(nets, "nets"))
    m = rows.shape[-1]
    if others is None:
        columns = rows
        layout = _all_pairs.CONDENSED if as_flag("condensed", condensed) else _all_pairs.SQUARE
    elif as_flag("condensed", condensed):
        raise ValueError("condensed=True is for one stack against itself; leave out others.")
    else:
        columns, layout = (
            _prepared(aligned(as_stack(others, "others"), rows)),
            _all_pairs.RECTANGLE,
        )
    try:
        leading = rows.shape[:-1]
        if leading != columns.shape[:-1]:
            leading = np.broadcast_shapes(leading, columns.shape[:-1])
    except ValueError:
        raise ValueError(
            f"nets and others have the shapes {rows.array.shape} and {columns.array.shape}, "
            "whose axes before the last three do not broadcast."
        ) from None
    k = columns.shape[-1]
    shape = (*leading, m * (m - 1) // 2) if condensed else (*leading, m, k)
    check_result_size(math.prod(shape), "Use condensed=True, or pass blocks of nets with others.")

    undirected = _is_undirected(rows)
    if others is not None:
        undirected &= _is_undirected(columns)
    out = np.empty(shape)
    if not leading:
        _fill(rows.array, columns.array, undirected, layout, out, workers, progress)
        return out
    stacks = [
        np.broadcast_to(each.array, leading + each.array.shape[-3:]) for each in (rows, columns)
    ]
    for index in np.ndindex(leading):
        _fill(stacks[0][index], stacks[1][index], undirected, layout, out[index], workers, progress)
    return out


def _prepared(stack: Stack) -> Stack:
    """With a leading axis; and in C order if that costs little memory, as it is read twice."""
    if stack.is_woven and stack.array.size <= 2 * _BLOCK_ENTRIES:
        return replace(stack, array=stack.chunk(0, stack.size))
    return stack if stack.shape else replace(stack, array=stack.array[None])


def _is_undirected(stack: Stack) -> bool:
    """Check every weight; tell whether half of each matrix is enough."""
    size = max(1, _BLOCK_ENTRIES // stack.p**2)
    undirected = True
    for start in range(0, stack.size, size):
        indices = range(start, min(start + size, stack.size))
        undirected &= check_weights(stack, indices, stack.chunk(start, indices.stop))
    return undirected


def _fill(
    nets: Floats,
    others: Floats,
    undirected: bool,
    layout: int,
    out: Floats,
    workers: int | None,
    progress: bool,
) -> None:
    p = nets.shape[-1]
    n_entries, factor = packed_entries(p, undirected), (4.0 if undirected else 2.0) / p
    size = max(1, _BLOCK_ENTRIES // (n_entries * PANEL_PAIR)) * PANEL_PAIR
    within = layout != _all_pairs.RECTANGLE
    flat = out.reshape(-1)

    def pack(networks: Floats, first: int) -> Block:
        block = networks[first : first + size]
        # NumPy asks for huge pages, which are several times quicker to touch than Numba's.
        space = np.empty((len(block) + 2 * PANEL_PAIR) * n_entries)
        return pack_networks(block, first, undirected, space)

    def fill_blocks(rows: Block, columns: Block) -> None:
        def task(start: int, stop: int, flag: Flags) -> None:
            _all_pairs.fill_similarities(
                rows, start, stop, columns, factor, layout, len(others), flat, flag
            )

        n_rows, n_columns = rows.stop - rows.first, columns.stop - columns.first
        seconds = min(TILE, n_rows) * n_columns * (1e-9 + 3e-11 * n_entries)
        run_chunks(task, -(-n_rows // TILE), seconds_each=seconds, workers=workers)

    starts = range(0, len(nets), size)
    with progress_bar(len(starts), progress) as show:
        for done, row in enumerate(starts):
            rows = pack(nets, row)
            for column in range(row if within else 0, len(others), size):
                fill_blocks(rows, rows if within and column == row else pack(others, column))
            show(done + 1)
