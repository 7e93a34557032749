"""sF between every network of a stack and every other, and dot products by the same kernel."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from netkin._core.limits import check_result_size
from netkin._core.options import as_flag
from netkin._core.parallel import progress_bar, run_chunks
from netkin._core.stacks import Stack, aligned, as_stack, check_weights
from netkin.kernels._all_pairs import (
    CONDENSED,
    PRODUCTS,
    RECTANGLE,
    SQUARE,
    TILE,
    Block,
    fill_pairs,
    seconds_a_tile,
)
from netkin.kernels._inspection import is_plainly_undirected
from netkin.kernels._panels import (
    PANEL_PAIR,
    new_space,
    pack_for_products,
    pack_networks,
    pack_woven,
    padded_size,
    panel_size,
)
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
    rows = _with_leading_axis(as_stack(nets, "nets"))
    m = rows.shape[-1]
    if others is None:
        columns = rows
        layout = CONDENSED if as_flag("condensed", condensed) else SQUARE
    elif as_flag("condensed", condensed):
        raise ValueError("condensed=True is for one stack against itself; leave out others.")
    else:
        columns = _with_leading_axis(aligned(as_stack(others, "others"), rows))
        layout = RECTANGLE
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

    undirected = _is_undirected(rows, workers)
    if others is not None:
        undirected &= _is_undirected(columns, workers)
    out = np.empty(shape)
    if not leading:
        _fill(rows, columns, undirected, layout, out, workers, progress)
        return out
    for index in np.ndindex(leading):
        one, other = (
            replace(each, array=np.broadcast_to(each.array, leading + each.array.shape[-3:])[index])
            for each in (rows, columns)
        )
        _fill(one, other, undirected, layout, out[index], workers, progress)
    return out


def dot_products(left: Floats, right: Floats, workers: int | None) -> Floats:
    """`left @ right.T` for non-empty arrays in C order; unlike BLAS, it obeys `workers`."""
    (m, n_entries), k = left.shape, len(right)
    size, out = padded_size(n_entries), np.empty((m, k))

    def pack(vectors: Floats) -> Block:
        space, count = new_space(len(vectors), size), len(vectors)
        task = partial(pack_for_products, vectors, space)
        run_chunks(task, count, seconds_each=1e-9 * size, multiple=PANEL_PAIR, workers=workers)
        return space, 0, count

    rows = pack(left)
    columns, layout = (rows, SQUARE) if right is left else (pack(right), RECTANGLE)
    task = partial(fill_pairs, rows, columns, size, PRODUCTS, (out, layout, k))
    run_chunks(task, -(-m // TILE), seconds_each=seconds_a_tile(m, k, size), workers=workers)
    return out


def _with_leading_axis(stack: Stack) -> Stack:
    return stack if stack.shape else replace(stack, array=stack.array[None])


def _is_undirected(stack: Stack, workers: int | None) -> bool:
    """Check every weight; tell whether half of each matrix is enough."""
    answers = []

    def task(start: int, stop: int, _: Flags) -> None:
        if stack.is_woven and is_plainly_undirected(stack.by_entry, start, stop):
            return
        networks = stack.chunk(start, stop, stack.float_type)
        answers.append(check_weights(stack, range(start, stop), networks))

    run_chunks(task, stack.size, seconds_each=_seconds_to_read(stack), workers=workers)
    return all(answers)


def _seconds_to_read(stack: Stack) -> float:
    return 2e-8 + 5e-10 * stack.p**2


def _pack(stack: Stack, first: int, size: int, undirected: bool, workers: int | None) -> Block:
    """Up to `size` networks from `first` on."""
    count = min(size, len(stack.array) - first)
    space = new_space(count, panel_size(stack.p, undirected))

    def task(start: int, stop: int, _: Flags) -> None:
        if stack.is_woven:
            pack_woven(stack.by_entry, first + start, stop - start, undirected, space, start)
        else:
            networks = stack.chunk(first + start, first + stop, stack.float_type)
            pack_networks(networks, undirected, space, start)

    seconds = _seconds_to_read(stack)
    run_chunks(task, count, seconds_each=seconds, multiple=PANEL_PAIR, workers=workers)
    return space, first, first + count


def _fill(
    nets: Stack,
    others: Stack,
    undirected: bool,
    layout: int,
    out: Floats,
    workers: int | None,
    progress: bool,
) -> None:
    """Go through all pairs of blocks of two `(m, p, p)` stacks."""
    p, m, k = nets.p, len(nets.array), len(others.array)
    n_entries, within = panel_size(p, undirected), layout != RECTANGLE
    size = max(1, _BLOCK_ENTRIES // (n_entries * PANEL_PAIR)) * PANEL_PAIR
    result = np.atleast_2d(out), layout, k
    factor, seconds = (4.0 if undirected else 2.0) / p, seconds_a_tile(m, min(size, k), n_entries)
    starts = range(0, m, size)
    with progress_bar(len(starts), progress) as show:
        for done, row in enumerate(starts, 1):
            rows = _pack(nets, row, size, undirected, workers)
            n_tiles = -(-min(size, m - row) // TILE)
            for column in range(row if within else 0, k, size):
                is_own = within and column == row
                columns = rows if is_own else _pack(others, column, size, undirected, workers)
                task = partial(fill_pairs, rows, columns, n_entries, factor, result)
                run_chunks(task, n_tiles, seconds_each=seconds, workers=workers)
            show(done)
