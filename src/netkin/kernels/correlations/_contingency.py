"""The polychoric correlation of one contingency table, given both items' thresholds.

By Plackett's identity, the bivariate normal probability below a point is its value at rho = 0
plus the integral of the density over rho. Each Newton step adds its stretch of that integral
for all the table's corners at once, one per SIMD lane. The variable of integration is t, with
rho = 2 t / (1 + t^2), which needs no trigonometry.
"""

import math
from typing import NamedTuple

import numpy as np

from netkin.kernels._jit import allocator, step
from netkin.kernels._normal import exp_of_negative
from netkin.kernels._simd import LANES64, load, store
from netkin.kernels._types import Floats
from netkin.kernels.correlations._likelihood_search import MAX_STEPS, OPEN, next_guess

_NODES, _WEIGHTS = (tuple(each.tolist()) for each in np.polynomial.legendre.leggauss(6))
_PANEL = 0.2  # A panel's width, as a share of its distance from t = 1 or -1.
# A cell's probability is a difference of numbers near 1, so a small one has few digits, then none.
_IMPRECISE, _UNRESOLVED = 1e-8, 1e-14
_TAIL_NODES, _TAIL_WEIGHTS = (tuple(each.tolist()) for each in np.polynomial.laguerre.laggauss(8))
_STEEP = 4.0  # `_far_cell` needs the density at each corner to fall at least this fast.
_BORDER = 1e6  # As half a corner's squared distance, this makes its density 0.
_SQUARES, _PRODUCT, _INTEGRAL, _DENSITY, _BEND, _INDEPENDENT = range(6)

type Corners = tuple[int, int, int, int]  # A cell's places in the grid, going round it.


class Margin(NamedTuple):
    """One ordinal item, without its empty levels."""

    cuts: Floats  # the threshold below each level; the first is not used
    shares: Floats
    means: Floats  # of the latent normal variable in each level, over their variance


@allocator
def new_grid(most_levels: int) -> Floats:
    """Working space for `polychoric`."""
    return np.empty((6, (most_levels + 1) * most_levels + 2 * LANES64))


@step
def polychoric(counts: Floats, a: Margin, b: Margin, grid: Floats) -> float:
    """The most likely correlation; `counts` is the table, row after row, and may be changed."""
    height, width = len(a.shares), len(b.shares)
    if height == 2 and width == 2:
        _fill_empty_cell(counts)
    # Corner (i, j) is at i * width + j, so the left border is also the row before's right one.
    for at in range((height + 1) * width + LANES64):
        grid[_SQUARES, at] = _BORDER
        grid[_PRODUCT, at] = grid[_INTEGRAL, at] = grid[_DENSITY, at] = grid[_BEND, at] = 0.0
    total = moment = 0.0
    for i in range(height):
        for j in range(width):
            at = i * width + j
            grid[_INDEPENDENT, at] = a.shares[i] * b.shares[j]
            total += counts[at]
            moment += counts[at] * a.means[i] * b.means[j]
            if i and j:
                grid[_SQUARES, at] = 0.5 * (a.cuts[i] ** 2 + b.cuts[j] ** 2)
                grid[_PRODUCT, at] = a.cuts[i] * b.cuts[j]

    first, last = (width + 1) // LANES64, -(-height * width // LANES64)
    rho, t, bracket = max(-0.9, min(moment / total, 0.9)), 0.0, OPEN
    for steps in range(MAX_STEPS):
        t = _integrate(grid, first, last, t, rho / (1.0 + math.sqrt(1.0 - rho * rho)))
        _differentiate(grid, first, last, rho)
        slope, curvature = _derivatives(counts, height * width, width, grid, rho)
        rho, bracket, settled = next_guess(rho, slope, curvature, bracket, steps)
        if settled:
            break
    return rho


@step
def _fill_empty_cell(counts: Floats) -> None:
    """Move half a row into a 2 x 2 table's only empty cell, keeping the margins, as lavaan does."""
    if int(counts[0] == 0) + int(counts[1] == 0) + int(counts[2] == 0) + int(counts[3] == 0) == 1:
        half = 0.5 if counts[0] == 0 or counts[3] == 0 else -0.5
        counts[0], counts[3] = counts[0] + half, counts[3] + half
        counts[1], counts[2] = counts[1] - half, counts[2] - half


@step
def _integrate(grid: Floats, first: int, last: int, t: float, target: float) -> float:
    """Carry the integral from `t` to `target` by Gauss-Legendre panels, and return `target`."""
    while t != target:
        reach = _PANEL * (1.0 - abs(t))
        end = max(t - reach, min(target, t + reach))
        for node in range(len(_NODES)):
            u = 0.5 * (t + end + (end - t) * _NODES[node])
            inverse, stretch = 1.0 / (1.0 + u * u), ((1.0 + u * u) / (1.0 - u * u)) ** 2
            weight = _WEIGHTS[node] * (end - t) * inverse / (2.0 * math.pi)
            for v in range(first, last):
                power = load(grid[_PRODUCT], v) * (2.0 * u * inverse) - load(grid[_SQUARES], v)
                added = exp_of_negative(power * stretch) * weight
                store(grid[_INTEGRAL], v, load(grid[_INTEGRAL], v) + added)
        t = end
    return t


@step
def _differentiate(grid: Floats, first: int, last: int, rho: float) -> None:
    """The density at each corner, and its derivative in rho."""
    stretch = 1.0 / (1.0 - rho * rho)
    height = math.sqrt(stretch) / (2.0 * math.pi)
    for v in range(first, last):
        product = load(grid[_PRODUCT], v)
        power = (product * rho - load(grid[_SQUARES], v)) * stretch
        density = exp_of_negative(power) * height
        store(grid[_DENSITY], v, density)
        store(grid[_BEND], v, density * (product + power * (2.0 * rho) + rho) * stretch)


@step
def _derivatives(
    counts: Floats, n_cells: int, width: int, grid: Floats, rho: float
) -> tuple[float, float]:
    slope = curvature = 0.0
    for at in range(n_cells):
        if counts[at] > 0.0:
            share = grid[_INDEPENDENT, at] + _cell(grid[_INTEGRAL, at:], width)
            rise, bend = _cell(grid[_DENSITY, at:], width), _cell(grid[_BEND, at:], width)
            if share < _IMPRECISE:
                corners = at, at + 1, at + width + 1, at + width
                if _is_far(grid, corners, rho):
                    share, rise, bend = _far_cell(grid, corners, rho)
                elif share < _UNRESOLVED:  # Rows lie where this rho allows none: it is too far out.
                    return -rho, 0.0
            inverse = 1.0 / share
            change = rise * inverse
            slope += counts[at] * change
            curvature += counts[at] * (bend * inverse - change * change)
    return slope, curvature


@step
def _cell(corners: Floats, width: int) -> float:
    below = np.uint64(width)
    return float(corners[below + np.uint64(1)] - corners[below] - corners[1] + corners[0])


@step
def _distances(grid: Floats, corner: int, rho: float) -> tuple[float, float]:
    """Half a corner's squared distances across and along the diagonal that `rho` favours.

    With r = |rho|, the density's exponent there is -across / (1 - r) - along / (1 + r).
    """
    product = grid[_PRODUCT, corner] * math.copysign(1.0, rho)
    return 0.5 * (grid[_SQUARES, corner] - product), 0.5 * (grid[_SQUARES, corner] + product)


@step
def _is_far(grid: Floats, corners: Corners, rho: float) -> bool:
    is_far = True
    for corner in corners:
        is_far &= _distances(grid, corner, rho)[0] > _STEEP * (1.0 - abs(rho))
    return is_far


@step
def _far_cell(grid: Floats, corners: Corners, rho: float) -> tuple[float, float, float]:
    """A common multiple of the probability of a cell far off the diagonal, and its derivatives.

    One careless row puts a count there. The probability is 0 at |rho| = 1, so the integral from
    that end keeps its digits. In u = across / (1 - r), Gauss-Laguerre nodes suit it.
    """
    gap, stretch, largest = 1.0 - abs(rho), 1.0 / (1.0 - rho * rho), -np.inf
    for corner in corners:
        largest = max(largest, (grid[_PRODUCT, corner] * rho - grid[_SQUARES, corner]) * stretch)
    share = rise = bend = 0.0
    sign = 1.0
    for corner in corners:
        across, along = _distances(grid, corner, rho)
        power = -across / gap - along / (2.0 - gap)
        density = sign * math.exp(power - largest) * math.sqrt(stretch)
        rise += density
        bend += density * (grid[_PRODUCT, corner] + 2.0 * rho * power + rho) * stretch
        for node in range(len(_TAIL_NODES)):
            left = across / (across / gap + _TAIL_NODES[node])  # 1 - r at this node.
            height = math.exp(-across / gap - along / (2.0 - left) - largest)
            share -= sign * _TAIL_WEIGHTS[node] * height * left / across / math.sqrt(2 / left - 1)
        sign = -sign
    return share * math.copysign(1.0, rho), rise, bend
