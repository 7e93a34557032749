"""Matchings of two graphs' nodes that leave few entries different.

`a` and `b` are dense int32 matrices with 0 for no edge, and equal numbers for equal weights.
Nodes are sorted by class: `u` may take the nodes from `low[u]` up to `high[u]`, and a matching
sends it to `match[u]`.
"""

import numpy as np
from numpy.typing import NDArray

from netkin.kernels._jit import kernel, step
from netkin.kernels._random import Key, new_stream, next_uniform
from netkin.kernels._types import Flags, Integers

type Codes = NDArray[np.int32]

_NEVER = 1 << 30


@kernel
def prove_best(
    a: Codes,
    b: Codes,
    low: Integers,
    high: Integers,
    distance: int,
    match: Integers,
    max_steps: int,
    stop: Flags,
) -> bool:
    """Improve `match`, whose distance is given, by branch and bound. True if it finished."""
    n = len(a)
    # Of giving v to u: the differences in their entries with the nodes that are placed already.
    cost = np.zeros((n, n), np.int32)
    unplaced = np.zeros((2, n), np.int64)  # Each node's arcs to the other nodes, in a and in b.
    for u in range(n):
        for v in range(n):
            unplaced[0, u] += int(a[u, v] != 0)
            unplaced[1, u] += int(b[u, v] != 0)
    free, least = np.ones(n, np.bool_), np.empty(n, np.int64)
    trial, spent = np.full(n + 1, -1), np.zeros(n + 1, np.int64)
    u = steps = 0
    while u >= 0:
        v = trial[u]
        if v >= 0:
            _place(a, b, low, high, u, v, -1, cost, unplaced)
            free[v] = True
        v = max(v + 1, low[u])
        while v < high[u] and not (free[v] and spent[u] + cost[u, v] < distance):
            v += 1
        if v == high[u]:
            trial[u] = -1
            u -= 1
            continue
        steps += 1
        if steps > max_steps or stop[0]:
            return False
        trial[u], spent[u + 1], free[v] = v, spent[u] + cost[u, v], False
        _place(a, b, low, high, u, v, 1, cost, unplaced)
        if u == n - 1:
            distance = spent[n]
            for w in range(n):
                match[w] = trial[w]
        elif spent[u + 1] + _floor(low, high, u + 1, cost, unplaced, free, least) < distance:
            u += 1
    return True


@step
def _place(
    a: Codes,
    b: Codes,
    low: Integers,
    high: Integers,
    u: int,
    v: int,
    sign: int,
    cost: Codes,
    unplaced: Integers,
) -> None:
    """Give `v` to `u`, or with a negative sign take it back."""
    for w in range(len(a)):
        unplaced[0, w] -= sign * int(a[w, u] != 0)
        unplaced[1, w] -= sign * int(b[w, v] != 0)
    for w in range(u + 1, len(a)):
        for x in range(low[w], high[w]):
            cost[w, x] += sign * (int(a[u, w] != b[v, x]) + int(a[w, u] != b[x, v]))


@step
def _floor(
    low: Integers,
    high: Integers,
    first: int,
    cost: Codes,
    unplaced: Integers,
    free: Flags,
    least: Integers,
) -> int:
    """What placing the remaining nodes costs at least: row minima, then column minima."""
    total, n = 0, len(free)
    for x in range(low[first], n):
        least[x] = _NEVER
    for w in range(first, n):
        best = _NEVER
        for x in range(low[w], high[w]):
            if free[x]:
                best = min(best, cost[w, x] + abs(unplaced[0, w] - unplaced[1, x]))
        total += best
        for x in range(low[w], high[w]):
            least[x] = min(least[x], cost[w, x] + abs(unplaced[0, w] - unplaced[1, x]) - best)
    for x in range(low[first], n):
        total += least[x] * int(free[x])
    return total


@kernel
def anneal(
    a: Codes,
    b: Codes,
    high: Integers,
    losses_wanted: NDArray[np.float64],
    key: Key,
    stream: int,
    best: Integers,
    stop: Flags,
) -> None:
    """Improve the matching `best` by sweeps that offer every swap of two nodes once.

    `a` and `b` are `(sides, n, n)`: the matrix, and its transpose too if direction matters.
    Graphs freeze at very different temperatures, so the temperature is steered instead: towards
    `losses_wanted[sweep]` accepted swaps that make things worse.
    """
    n, match = len(best), best.copy()
    # Of giving v to u while all others stay: the score of u's entries.
    gain, change = np.zeros((n, n), np.int32), np.empty(n, np.int32)
    nothing, chance = np.zeros(n, np.int32), np.empty(16 * n)
    for side in range(len(a)):
        for u in range(n):
            _shift_gains(a[side, u], nothing, b[side, match[u]], nothing, change, gain)
    state, temperature = new_stream(key, stream), 0.5
    score = best_score = 0
    for wanted in losses_wanted:
        reach = min(len(chance), 1 + int(16 * temperature)) if wanted else 1
        # Ties cost as much as any swap, and isolated nodes make very many of them.
        chance[0], factor = min(0.5, 16 / n), np.exp(-1 / temperature)
        for loss in range(1, reach):
            chance[loss] = factor if loss == 1 else chance[loss - 1] * factor
        losses = 0
        for u in range(n):
            if stop[0]:
                return
            for w in range(u + 1, high[u]):
                x, y = match[u], match[w]
                loss = gain[u, x] + gain[w, y] - gain[u, y] - gain[w, x]
                if loss >= reach + 8:  # The pair's own entries make up for 8 at most.
                    continue
                for side in range(len(a)):
                    loss -= _score(a[side, u, w], b[side, x, y])
                    loss -= _score(a[side, u, w], b[side, y, x])
                if loss >= reach:
                    continue
                if loss >= 0:
                    uniform, state = next_uniform(state)
                    if uniform >= chance[loss]:
                        continue
                    if loss and score > best_score:
                        best_score = score
                        _copy(match, best)
                for side in range(len(a)):
                    _shift_gains(a[side, u], a[side, w], b[side, y], b[side, x], change, gain)
                match[u], match[w] = y, x
                score, losses = score - loss, losses + int(loss > 0)
        surplus = (losses - wanted) / (losses + wanted + 1)
        temperature = min(max(temperature * (1 - 0.2 * surplus), 0.05), n)
    if score > best_score:
        _copy(match, best)


@step
def _copy(source: Integers, target: Integers) -> None:
    for u in range(len(source)):
        target[u] = source[u]


@step
def _score(one: int, other: int) -> int:
    """How many differences are saved by laying two entries on each other, and not on zeros."""
    return (int(one != 0) & int(other != 0)) << int(one == other)


@step
def _shift_gains(
    row: Codes, other_row: Codes, new: Codes, old: Codes, change: Codes, gain: Codes
) -> None:
    """`row` of a now lies on the row `new` of b and not on `old`; `other_row` the reverse."""
    n, prepared = len(row), 0
    for t in range(n):
        if row[t] == other_row[t]:
            continue
        for code, sign in ((row[t], 1), (other_row[t], -1)):
            if code == 0:
                continue
            if code != prepared:
                prepared = code
                for v in range(n):
                    change[v] = _score(code, new[v]) - _score(code, old[v])
            for v in range(n):
                gain[t, v] += sign * change[v]
