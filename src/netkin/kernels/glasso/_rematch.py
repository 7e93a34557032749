"""Solve the screen's contenders again, closely but still in float32.

This settles nearly every contest at half the price of float64, and lets the screen be rough.
"""

import numpy as np

from netkin.kernels._jit import step
from netkin.kernels._simd import splat, store
from netkin.kernels._types import Flags
from netkin.kernels.glasso._batch import Batch
from netkin.kernels.glasso._bounds import bound_ebic
from netkin.kernels.glasso._contenders import Queue, fill_queue, lanes_in_use
from netkin.kernels.glasso._screen import BEST_IN_LANE, BEST_POSITION, Standings, share_best
from netkin.kernels.glasso._shelves import shelve

_RESOLUTION = 5e-4  # Finer, and ill-conditioned matrices would run into the cap on steps.


@step
def rematch(
    queue: Queue, standings: Standings, length: int, batch: Batch, threshold: bool, stop: Flags
) -> None:
    """Raise the contenders' floors, and pick the favourites anew."""
    best, results = standings.best, queue.results
    store(best, BEST_IN_LANE, splat(best, np.inf))
    while not stop[0]:
        queued = fill_queue(queue, standings, length, batch)
        if queued == 0:
            return
        lanes = lanes_in_use(queue, queued)
        floor, ceiling, _ = bound_ebic(
            queue.solver, queue.numbers, lanes, _RESOLUTION, threshold, queue.targets, stop
        )
        store(results, 0, floor)
        store(results, 1, ceiling)
        for place in range(queued):
            lane, position = queue.origin[place, 0], queue.origin[place, 1]
            if results[1, place] < np.inf:
                standings.floor[position, lane] = results[0, place]
            if results[1, place] < best[BEST_IN_LANE, lane]:
                best[BEST_IN_LANE, lane], best[BEST_POSITION, lane] = results[1, place], position
            shelve(standings.shelves, lane, position, results[1, place], queue.targets, place)
        share_best(standings)
