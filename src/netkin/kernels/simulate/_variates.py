"""Normal and chi-squared random numbers."""

import math

import numpy as np

from netkin.kernels._jit import inlined, step
from netkin.kernels._random import State, next_uniform, next_word
from netkin.kernels._types import Floats

# Marsaglia and Tsang's ziggurat covers exp(-x^2 / 2) with layers of equal area.
_LAYERS = 256
_TAIL = 3.6541528853610088  # Where the lowest layer's rectangle ends.


def _layer_widths() -> Floats:
    """From the bottom up, and then 0. The lowest layer is widened by the tail's area."""
    height = math.exp(-(_TAIL**2) / 2)
    area = _TAIL * height + math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2))
    widths = [area / height, _TAIL]
    while len(widths) < _LAYERS:
        height += area / widths[-1]
        widths.append(math.sqrt(-2 * math.log(height)))
    return np.array([*widths, 0.0])


_WIDTHS = _layer_widths()
_HEIGHTS = np.exp(-(_WIDTHS**2) / 2)


@inlined
def next_normal(state: State) -> tuple[float, State]:
    """A standard normal number, and the state after it."""
    while True:
        word, state = next_word(state)
        layer = word & np.uint64(_LAYERS - 1)
        x = float(np.int64(word) >> 11) * 2.0**-52 * _WIDTHS[layer]
        if abs(x) < _WIDTHS[layer + np.uint64(1)]:
            return x, state
        x, state = _beyond_rectangle(state, np.int64(layer), x)
        if x == x:
            return x, state


@step
def _beyond_rectangle(state: State, layer: np.int64, x: float) -> tuple[float, State]:
    """Settle one of the 1.5% of points that may lie above the curve; NaN if it does."""
    if layer > 0:
        uniform, state = next_uniform(state)
        height = _HEIGHTS[layer] + uniform * (_HEIGHTS[layer + 1] - _HEIGHTS[layer])
        return (x if height < math.exp(-0.5 * x * x) else math.nan), state
    while True:
        beyond, state = next_exponential(state)
        allowed, state = next_exponential(state)
        if (beyond / _TAIL) ** 2 <= 2.0 * allowed:
            return math.copysign(_TAIL + beyond / _TAIL, x), state


@step
def next_exponential(state: State) -> tuple[float, State]:
    """An exponential number with mean 1, and the state after it."""
    uniform, state = next_uniform(state)
    return -math.log(1.0 - uniform), state


@step
def next_chi_square(state: State, df: float) -> tuple[float, State]:
    """A chi-squared number by Marsaglia and Tsang's method, and the state after it."""
    scale = 2.0
    if df < 2.0:  # The method needs a gamma shape of 1 or more.
        exponential, state = next_exponential(state)
        scale, df = 2.0 * math.exp(-2.0 * exponential / df), df + 2.0
    mode = df / 2.0 - 1.0 / 3.0
    spread = 1.0 / math.sqrt(9.0 * mode)
    while True:
        z, state = next_normal(state)
        uniform, state = next_uniform(state)
        root = 1.0 + spread * z
        cube = root * root * root
        if root > 0.0 and (
            uniform < 1.0 - 0.0331 * (z * z) * (z * z)
            or math.log(uniform + 2.0**-54) < 0.5 * z * z + mode * (1.0 - cube + math.log(cube))
        ):
            return scale * mode * cube, state
