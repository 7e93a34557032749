"""eLasso: each node's lasso logistic regression on the others, with its penalty chosen by EBIC.

The grid of penalties, and the rule that ends it, are glmnet's. Each SIMD lane takes one node.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin.kernels import _status
from netkin.kernels._buffers import new_vectors
from netkin.kernels._jit import kernel, step
from netkin.kernels._simd import LANES64, any_lane, load, splat, store, where
from netkin.kernels._types import Flags, Floats, Integers, Vectors
from netkin.kernels.ising._binary_sums import Bytes, encode, pair_sums
from netkin.kernels.ising._logistic_lasso import Lasso, new_lasso, solve

FEWEST_OF_EACH = 2  # A node with fewer 0s or 1s is left out.
_N_PENALTIES, _FEWEST_PENALTIES = 100, 5
_PENALTY_STEP = 1e-4 ** (1 / (_N_PENALTIES - 1))
_LEAST_GAIN, _MOST_EXPLAINED = 1e-5, 0.999  # Shares of the deviance.
# The size of the last Newton step; the error after it is far smaller.
_PATH_TOLERANCE, _FINAL_TOLERANCE = 2e-5, 1e-9
_NEAR_EDGES = 2.0
_PENALTY, _LOSS = range(2)


class NodeFits(NamedTuple):
    """The regressions of `m` tables."""

    coefficients: Floats  # (m, p, p): row j predicts node j, with its intercept on the diagonal.
    penalties: Floats  # (m, p); NaN for a node that was left out.
    status: Integers  # (m,)


@kernel
def fit_nodes(
    answers: Bytes, rows: NDArray[np.uint32], gamma: float, fits: NodeFits, stop: Flags
) -> None:
    """Fit the table that each row of `rows` picks from `answers`."""
    n, p = rows.shape[1], answers.shape[1]
    lasso = new_lasso(n, p)
    width = len(lasso.beta) - 1
    counts, spreads = np.empty((p, p)), np.empty(p)
    best, state = new_vectors(width + 1, np.float64), new_vectors(2, np.float64)
    for table in range(len(rows)):
        encode(answers, rows[table], lasso.codes)
        kept = _count(lasso, counts, spreads)
        cost = math.log(n) + 2.0 * gamma * math.log(max(kept - 1, 1))
        fits.status[table] = _status.OK
        for first in range(0, p, LANES64):
            for lane in range(LANES64):
                _start_lane(lasso, counts, spreads, first + lane, lane, state)
            if not _walk_path(lasso, cost, best, state, stop):
                fits.status[table] = _status.NOT_CONVERGED
            if stop[0]:
                return
            for node in range(first, min(first + LANES64, p)):
                lane, ones = node - first, counts[node, node]
                for k in range(p):
                    fits.coefficients[table, node, k] = lasso.beta[k, lane]
                is_kept = spreads[node] > 0.0
                intercept = lasso.beta[width, lane] if is_kept else np.log(ones / (n - ones))
                fits.coefficients[table, node, node] = intercept
                fits.penalties[table, node] = state[_PENALTY, lane] if is_kept else np.nan


@step
def _count(lasso: Lasso, counts: Floats, spreads: Floats) -> int:
    """Count joint 1s; set n times each standard deviation, or 0. Returns the nodes kept."""
    n, width, kept = len(lasso.means), len(lasso.beta) - 1, 0
    for i in range(n):
        store(lasso.variances, i, splat(lasso.variances, 1.0))
    pair_sums(lasso.codes, lasso.variances, lasso.buckets, lasso.curvature)
    for j in range(len(counts)):
        for k in range(len(counts)):
            counts[j, k] = lasso.curvature[j * width + k, 0]
        ones = counts[j, j]
        is_kept = min(ones, n - ones) >= FEWEST_OF_EACH
        spreads[j] = math.sqrt(ones * (n - ones)) if is_kept else 0.0
        kept += is_kept
    return kept


@step
def _start_lane(
    lasso: Lasso, counts: Floats, spreads: Floats, node: int, lane: int, state: Vectors
) -> None:
    """Give a lane its node's model without slopes, and the least penalty that leads to it."""
    n, p, width = len(lasso.means), len(counts), len(lasso.beta) - 1
    is_kept = node < p and spreads[node] > 0.0
    ones, largest = counts[node, node] if is_kept else 0.5 * n, 0.0
    for k in range(width):
        lasso.beta[k, lane], lasso.targets[k, lane], lasso.scales[k, lane] = 0.0, 0.0, np.inf
        if is_kept and k < p and k != node and spreads[k] > 0.0:
            lasso.targets[k, lane], lasso.scales[k, lane] = counts[node, k], spreads[k]
            largest = max(largest, abs(counts[node, k] - ones * counts[k, k] / n) / spreads[k])
    lasso.beta[width, lane], lasso.targets[width, lane] = math.log(ones / (n - ones)), ones
    state[_PENALTY, lane] = largest
    state[_LOSS, lane] = -ones * math.log(ones / n) - (n - ones) * math.log(1.0 - ones / n)


@step
def _walk_path(lasso: Lasso, cost: float, best: Vectors, state: Vectors, stop: Flags) -> bool:
    """Leave the fits of least EBIC in `beta`, their penalties in `state`. False if one failed."""
    beta, zero = lasso.beta, splat(best, 0.0)
    penalty, null_loss = load(state, _PENALTY), load(state, _LOSS)
    best_penalty, best_ebic, explained = penalty, 2.0 * null_loss, zero
    live, converged = penalty > 0.0, True
    for k in range(len(beta)):
        store(best, k, load(beta, k))
    for index in range(1, _N_PENALTIES):
        if stop[0] or not any_lane(live):
            break
        penalty = penalty * _PENALTY_STEP
        loss, short = solve(lasso, penalty, live, _PATH_TOLERANCE, index > 1)
        charge = zero
        for k in range(len(beta) - 1):
            charge = charge + where(abs(load(beta, k)) > 0.0, cost, zero)
        ebic, within_reach = 2.0 * loss + charge, best_ebic + _NEAR_EDGES * cost
        # Fits crawl where the columns all but determine the node. As in glmnet that ends the
        # path, which is a failure only if the fit came near to winning.
        converged = converged and not any_lane(short & (ebic < within_reach))
        wins = live & (ebic < best_ebic)
        best_ebic, best_penalty = where(wins, ebic, best_ebic), where(wins, penalty, best_penalty)
        for k in range(len(beta)):
            store(best, k, where(wins, load(beta, k), load(best, k)))
        before, explained = explained, 1.0 - loss / null_loss
        # Nor is there a point in going on once even a perfect fit would have too many slopes.
        live = live & ~short & (charge < within_reach)
        if index + 1 >= _FEWEST_PENALTIES:
            live = live & ~(explained - before < _LEAST_GAIN) & ~(explained > _MOST_EXPLAINED)
    for k in range(len(beta)):
        store(beta, k, load(best, k))
    # At the first penalty rounding could let a slope in, and that fit is exact already.
    solve(lasso, best_penalty, best_penalty < load(state, _PENALTY), _FINAL_TOLERANCE, False)
    store(state, _PENALTY, best_penalty)
    return converged
