"""Rows of 0/1 answers from an Ising network."""

import math

import numpy as np

from netkin.kernels._jit import kernel, step
from netkin.kernels._random import Key, State, new_stream, next_uniform
from netkin.kernels._types import Flags, Floats

LONGEST_EPOCH = 12  # Coupling gives up after going 2**12 sweeps into the past.
_FIRST_EPOCH = 3


@kernel
def tabulate_states(weights: Floats, thresholds: Floats, totals: Floats) -> None:
    """Running totals of the chances of all states, in which bit j is node j's answer."""
    totals[0] = 0.0
    for node in range(len(weights)):
        half = 1 << node
        off, on = totals[:half], totals[half:]
        on[0] = thresholds[node]
        for other in range(node):  # The node's field in each state of the earlier ones.
            with_other = on[1 << other :]
            for state in range(1 << other):
                with_other[state] = on[state] + weights[node, other]
        for state in range(half):
            on[state] += off[state]
    highest = total = 0.0
    for state in range(len(totals)):
        highest = max(highest, totals[state])
    for state in range(len(totals)):
        total += math.exp(totals[state] - highest)
        totals[state] = total


@kernel
def draw_from_table(key: Key, first: int, totals: Floats, rows: Floats) -> None:
    """Draw rows from the result of `tabulate_states`; the first has the stream `first`."""
    for row in range(len(rows)):
        target, state = next_uniform(new_stream(key, first + row))[0] * totals[-1], 0
        for node in range(rows.shape[1] - 1, -1, -1):
            is_on = totals[np.uint64(state + (1 << node) - 1)] <= target
            state += int(is_on) << node
            rows[row, node] = is_on


@kernel
def draw_from_chains(
    key: Key,
    first: int,
    weights: Floats,
    thresholds: Floats,
    n_sweeps: int,
    rows: Floats,
    stop: Flags,
) -> bool:
    """Draw each row from a Gibbs chain of its own, of `n_sweeps` or else exactly.

    Exact draws couple from the past (Propp and Wilson, 1996). Each answer is kept as the lowest
    and the highest that any start could have led to. If these agree in the end, the start did not
    matter. If not, the chain starts twice as early, with the same random numbers for the sweeps
    that it has seen. Returns False if that does not help either.
    """
    p = len(weights)
    bounds = np.empty((4, p))  # The lowest and highest answers, and the lowest and highest fields.
    for row in range(len(rows)):
        seed = new_stream(key, first + row)
        for earliest in range(_FIRST_EPOCH, LONGEST_EPOCH + 1):
            if stop[0]:
                return True
            _forget(weights, thresholds, bounds)
            if n_sweeps:
                state = seed
                for node in range(p):
                    uniform, state = next_uniform(state)
                    answer = 1.0 * (uniform < 0.5)
                    _set(weights, bounds, node, answer, answer)
                _sweep(state, weights, n_sweeps, bounds)
            else:
                for epoch in range(earliest, _FIRST_EPOCH - 1, -1):
                    length = 1 << max(epoch - 1, _FIRST_EPOCH)
                    _sweep(new_stream(seed, epoch), weights, length, bounds)  # type: ignore[arg-type]
            unsettled = 0.0
            for node in range(p):
                rows[row, node] = bounds[0, node]
                unsettled += bounds[1, node] - bounds[0, node]
            if unsettled == 0.0:
                break
            if earliest == LONGEST_EPOCH:
                return False
    return True


@step
def _forget(weights: Floats, thresholds: Floats, bounds: Floats) -> None:
    for node in range(len(weights)):
        bounds[0, node] = bounds[1, node] = 0.0
        bounds[2, node] = bounds[3, node] = thresholds[node]
    for node in range(len(weights)):
        _set(weights, bounds, node, 0.0, 1.0)


@step
def _sweep(state: State, weights: Floats, n_sweeps: int, bounds: Floats) -> None:
    for _ in range(n_sweeps):
        for node in range(len(weights)):
            uniform, state = next_uniform(state)
            needed = math.log((uniform + 2.0**-54) / (1.0 - uniform))
            low, high = 1.0 * (bounds[2, node] > needed), 1.0 * (bounds[3, node] > needed)
            if low != bounds[0, node] or high != bounds[1, node]:
                _set(weights, bounds, node, low, high)


@step
def _set(weights: Floats, bounds: Floats, node: int, low: float, high: float) -> None:
    """Give a node new bounds, and pass the change on to the others' fields."""
    low_change, high_change = low - bounds[0, node], high - bounds[1, node]
    bounds[0, node], bounds[1, node] = low, high
    for other in range(len(weights)):
        up, down = max(weights[node, other], 0.0), min(weights[node, other], 0.0)
        bounds[2, other] += up * low_change + down * high_change
        bounds[3, other] += up * high_change + down * low_change
