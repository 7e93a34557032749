"""Samples of 0/1 answers from an Ising network."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from netkin._core.arrays import for_kernel, order_of
from netkin._core.limits import check_limit
from netkin._core.options import as_count, as_key
from netkin._core.parallel import run_chunks
from netkin._core.stacks import Stack, as_stack
from netkin.kernels._types import Flags, Floats
from netkin.kernels.simulate._ising import (
    LONGEST_EPOCH,
    draw_from_chains,
    draw_from_table,
    tabulate_states,
)
from netkin.networks.estimating.ising import MAX_ISING_NODES
from netkin.simulate.inputs import (
    as_rows,
    as_weights,
    finite,
    in_node_order,
    named,
    new_draws,
    undirected,
)
from netkin.simulate.wishart import MAX_SWEEPS

MOST_TABULATED = 20  # Nodes. The table of all states then takes 8 MB.


def ising_samples(
    network: Any,
    n: int,
    *,
    thresholds: Any = None,
    n_sweeps: int | None = None,
    size: int | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Any:
    """Independent 0/1 rows x with chances proportional to `exp(thresholds x + x' network x / 2)`.

    Draws are exact: from the table of all states up to 20 nodes, and above that by coupling
    from the past. Strongly connected networks can defeat the latter, which is then an error.

    Parameters
    ----------
    network
        Log odds ratios `(p, p)`, a stack, or a result of `netkin.estimate(model="ising")`.
    thresholds
        Each node's log odds of a 1 when all others are 0: a number, `(p,)` or `(..., p)`. By
        default the estimate's own, or else those at which 0 and 1 are equally likely.
    n_sweeps
        Give up exactness: each row is then a Gibbs chain of so many sweeps from a random start.
    n, size, rng, workers, progress
        As for `normal_samples`.

    Examples
    --------
    >>> from netkin import simulate
    >>> rows = simulate.ising_samples([[0, 2], [2, 0]], 100_000, rng=0)
    >>> float(rows.mean().round(2)), float((rows[:, 0] == rows[:, 1]).mean().round(2))
    (0.5, 0.73)
    """
    stack, n, key = as_weights(network, "network"), as_rows(n), as_key(rng)
    p = stack.p
    check_limit("network has {} nodes", p, MAX_ISING_NODES, "Use fewer nodes.")
    sweeps = 0 if n_sweeps is None else as_count("n_sweeps", n_sweeps, 1, MAX_SWEEPS)
    samples, shape, each = new_draws(stack, size, n, p)
    weights = for_kernel(np.where(np.eye(p, dtype=bool), 0.0, undirected(stack, 0, stack.size)))
    fields = for_kernel(ising_thresholds(network, stack, thresholds).reshape(-1, p))
    rows, per_network, tabulated = samples.reshape(-1, p), each * n, p <= MOST_TABULATED

    def by_network(start: int, stop: int) -> Iterator[tuple[int, int, Floats]]:
        """Each network in a range of rows: its index, its first row's number, and its rows."""
        for index in range(start // per_network, -(-stop // per_network)):
            first = max(start, index * per_network)
            yield index, first, rows[first : min(stop, (index + 1) * per_network)]

    def from_table(start: int, stop: int, flag: Flags) -> None:
        totals = np.empty(2**p)
        for index, first, part in by_network(start, stop):
            tabulate_states(weights[index], fields[index], totals)
            draw_from_table(key, first, totals, part)

    def from_chains(start: int, stop: int, flag: Flags) -> None:
        for index, first, part in by_network(start, stop):
            if not draw_from_chains(key, first, weights[index], fields[index], sweeps, part, flag):
                raise ValueError(
                    f"{stack.label(index)} is too strongly connected for exact draws: after "
                    f"{2**LONGEST_EPOCH:,} sweeps the start still mattered. Use weaker edges, or "
                    "give n_sweeps for approximate draws."
                )

    if tabulated and not sweeps:
        table_rows = min(per_network, 2**p)  # A chunk's rows should outweigh its table.
        task, multiple, seconds = from_table, table_rows, 2e-9 * p + 5e-9 * 2**p / table_rows
    else:
        task, multiple, seconds = from_chains, 1, 2e-8 * p * (sweeps or 30)
    run_chunks(
        task,
        len(rows),
        seconds_each=seconds,
        multiple=multiple,
        open_ended=True,
        workers=workers,
        progress=progress,
    )
    return named(samples.reshape(shape), stack.nodes)


def ising_thresholds(network: Any, stack: Stack, thresholds: Any) -> Floats:
    """The thresholds `(..., p)` for `stack`, which was made from `network`."""
    if thresholds is None:
        return _own_thresholds(network, stack)
    given = finite(in_node_order(thresholds, stack), "thresholds")
    try:
        return np.broadcast_to(given, (*stack.shape, stack.p))
    except ValueError:
        raise ValueError(
            f"thresholds must be one number, or one for each of {stack.p} nodes, "
            f"not of the shape {given.shape}."
        ) from None


def _own_thresholds(network: Any, stack: Stack) -> Floats:
    if isinstance(network, list | tuple) and stack.shape:
        parts = [as_stack(part, stack.name) for part in network]
        found = [_own_thresholds(*each) for each in zip(network, parts, strict=True)]
        for index, part in enumerate(parts):
            if part.nodes and stack.nodes:
                found[index] = found[index][..., order_of(part.nodes, stack.nodes, "", "")]
        return np.array(found)
    if getattr(network, "model", None) in ("glasso", "pcor"):
        raise ValueError("The network holds partial correlations; estimate it with model='ising'.")
    if getattr(network, "model", None) == "ising":
        # A node that was left out for never varying has an infinite threshold.
        return np.clip(np.asarray(network.thresholds, np.float64), -500.0, 500.0)
    return np.asarray(np.where(np.eye(stack.p, dtype=bool), 0.0, stack.array).sum(axis=-1) / -2.0)
