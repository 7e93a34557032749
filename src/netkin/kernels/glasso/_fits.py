"""What goes into a stack of glasso fits, and what comes out."""

from typing import NamedTuple

from netkin.kernels._types import Floats, Integers

MAX_STEPS = 20_000  # For one penalty; real data take under a hundred.


class GlassoSettings(NamedTuple):
    """The options of `netkin.ebic_glasso`, for compiled code."""

    gamma: float = 0.5
    n_penalties: int = 100
    penalty_ratio: float = 0.01
    threshold: bool = False
    refit: bool = False
    max_steps: int = MAX_STEPS


class GlassoFits(NamedTuple):
    """A stack of fitted networks; `status` is `OK` where a fit can be used."""

    weights: Floats
    penalty: Floats
    n_edges: Integers
    ebic: Floats
    status: Integers
