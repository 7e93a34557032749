"""Choose each matrix's penalty by EBIC: screen in float32, then decide in float64."""

import numpy as np

from netkin.kernels._buffers import row_start
from netkin.kernels._jit import kernel
from netkin.kernels._simd import LANES32
from netkin.kernels._types import Flags, Floats
from netkin.kernels.glasso._batch import Batch, fill_screen, read_batch
from netkin.kernels.glasso._exact import decide, new_exact
from netkin.kernels.glasso._fits import GlassoFits, GlassoSettings
from netkin.kernels.glasso._screen import N_NUMBERS, new_screen, screen_paths


@kernel
def fit_paths(
    matrices: Floats, rows: Floats, settings: GlassoSettings, fits: GlassoFits, stop: Flags
) -> None:
    """Fit a stack of positive semidefinite matrices, of which the lower triangles are read.

    Matrices whose status is not `OK` on entry are skipped. Setting `stop[0]` from another
    thread ends the call early, with `fits` incomplete.
    """
    p, n_penalties = matrices.shape[1], settings.n_penalties
    size = row_start(p)
    screen = new_screen(p, n_penalties)
    batch = Batch(
        np.empty((LANES32, size)),
        np.empty((LANES32, N_NUMBERS)),
        np.empty(n_penalties),
        np.empty(LANES32, np.int64),
    )
    exact = new_exact(p, settings.refit)
    for index in range(n_penalties):
        batch.grid[index] = settings.penalty_ratio ** (1.0 - index / (n_penalties - 1))

    for first in range(0, len(matrices), LANES32):
        count = min(LANES32, len(matrices) - first)
        read_batch(matrices, rows, settings.gamma, fits, first, count, batch)
        length = fill_screen(batch, count, screen)
        screen_paths(screen, length, settings.threshold, stop)
        if stop[0]:
            return
        decide(screen, length, batch, exact, settings, fits, first, count, stop)
