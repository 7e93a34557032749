"""Choose each matrix's penalty by EBIC: screen and rematch in float32, decide in float64."""

import numpy as np

from netkin.kernels._buffers import new_vectors, row_start
from netkin.kernels._jit import kernel
from netkin.kernels._simd import LANES32
from netkin.kernels._types import Flags, Floats
from netkin.kernels.glasso._batch import Batch, fill_screen, lanes_that_count, read_batch
from netkin.kernels.glasso._bounds import N_NUMBERS
from netkin.kernels.glasso._contenders import new_queue
from netkin.kernels.glasso._exact import decide, refit
from netkin.kernels.glasso._fits import GlassoFits, GlassoSettings
from netkin.kernels.glasso._rematch import rematch
from netkin.kernels.glasso._screen import new_screen, new_standings, screen_paths
from netkin.kernels.glasso._solver import new_solver


@kernel
def fit_paths(
    matrices: Floats, rows: Floats, settings: GlassoSettings, fits: GlassoFits, stop: Flags
) -> None:
    """Fit a stack of positive semidefinite matrices, of which the lower triangles are read.

    Matrices whose status is not `OK` on entry are skipped. Setting `stop[0]` from another
    thread ends the call early, with `fits` incomplete.
    """
    p, n_penalties = matrices.shape[1], settings.n_penalties
    batch = Batch(
        np.empty((LANES32, row_start(p))),
        np.empty((LANES32, N_NUMBERS)),
        np.empty(n_penalties),
        np.empty(LANES32, np.int64),
    )
    for index in range(n_penalties):
        batch.grid[index] = settings.penalty_ratio ** (1.0 - index / (n_penalties - 1))
    screen, standings = new_screen(p, n_penalties), new_standings(p, n_penalties)
    rough = new_queue(screen.solver, n_penalties)
    exact = new_queue(new_solver(p, np.float64), n_penalties)
    refit_box = new_vectors(row_start(p) if settings.refit else 0, np.float64)

    for first in range(0, len(matrices), LANES32):
        count = min(LANES32, len(matrices) - first)
        read_batch(matrices, rows, settings.gamma, fits, first, count, batch)
        length = fill_screen(batch, count, screen, standings.owner)
        lanes = lanes_that_count(fits.status[first:], count)
        for position in range(length):
            rough.waiting[position] = exact.waiting[position] = lanes

        screen_paths(screen, standings, length, settings.threshold, stop)
        rematch(rough, standings, length, batch, settings.threshold, stop)
        decide(exact, standings, length, batch, settings, fits, first, stop)
        if stop[0]:
            return
        if settings.refit:
            refit(exact, refit_box, batch, count, settings.max_steps, fits, first, stop)
