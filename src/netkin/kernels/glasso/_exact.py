"""Solve the last contenders in float64, and keep each matrix's best."""

from netkin.kernels import _status
from netkin.kernels._buffers import row_start
from netkin.kernels._jit import step
from netkin.kernels._simd import LANES32, LANES64, load, splat, store, where
from netkin.kernels._types import Flags, Floats, Vectors
from netkin.kernels.glasso._batch import TINY, Batch
from netkin.kernels.glasso._bounds import CUT, EDGE_COST, LARGEST_PENALTY, PENALTY, ROWS
from netkin.kernels.glasso._contenders import Queue, fill_queue, lanes_in_use, load_member
from netkin.kernels.glasso._fits import GlassoFits, GlassoSettings
from netkin.kernels.glasso._score import score, score_thresholded
from netkin.kernels.glasso._screen import BEST_OF_MATRIX, Standings
from netkin.kernels.glasso._solver import ascend, start

# Every returned network meets the optimality conditions this closely.
TOLERANCE = 1e-9
# A weight below this cannot be told from a solver's residue, and is no edge.
_SMALLEST_EDGE = 4.0 * TOLERANCE
_UNBOUNDED = 2.0  # Two correlations never differ by more.

_CONVERGED, _EBIC, _EDGES = range(3)  # In a queue's `results`.


@step
def decide(
    queue: Queue,
    standings: Standings,
    length: int,
    batch: Batch,
    settings: GlassoSettings,
    fits: GlassoFits,
    first: int,
    stop: Flags,
) -> None:
    """Solve every penalty whose floor is not above its matrix's best exact EBIC."""
    numbers, results = queue.numbers, queue.results
    while not stop[0]:
        queued = fill_queue(queue, standings, length, batch)
        if queued == 0:
            return
        _converge(queue, queued, numbers[PENALTY : PENALTY + 1], settings.max_steps, stop)
        if stop[0]:
            return
        _score_exactly(queue, settings.threshold)
        for place in range(queued):
            member = standings.owner[queue.origin[place, 0]]
            index, ebic, penalty = first + member, results[_EBIC, place], numbers[PENALTY, place]
            if not results[_CONVERGED, place]:
                fits.status[index] = _status.NOT_CONVERGED
            best = fits.ebic[index]
            # As in qgraph, a tie goes to the smaller penalty.
            if ebic < best or (ebic == best and penalty < fits.penalty[index]):
                fits.ebic[index], fits.n_edges[index] = ebic, int(results[_EDGES, place])
                fits.penalty[index] = penalty if numbers[LARGEST_PENALTY, place] > TINY else 0.0
                cut = numbers[CUT, place] if settings.threshold else 0.0
                _write_weights(queue, place, penalty, cut, fits.weights[index])
            # From here on the float32 ceilings are not trusted, even if this one is higher.
            for lane in range(LANES32):
                if standings.owner[lane] == member:
                    standings.best[BEST_OF_MATRIX, lane] = fits.ebic[index]


@step
def _converge(queue: Queue, queued: int, box: Vectors, max_steps: int, stop: Flags) -> None:
    """Solve the first `queued` lanes, and note which of them converged."""
    solver, numbers = queue.solver, queue.numbers
    if stop[0]:
        return
    shrinkage = load(numbers, PENALTY) / load(numbers, LARGEST_PENALTY)
    active = start(solver, shrinkage, lanes_in_use(queue, queued))
    residual, _ = ascend(solver, box, active, splat(numbers, TOLERANCE), max_steps, stop)
    converged = active & ~(residual > TOLERANCE)
    store(queue.results, _CONVERGED, where(converged, splat(numbers, 1.0), 0.0))


@step
def _score_exactly(queue: Queue, threshold: bool) -> None:
    solver, numbers = queue.solver, queue.numbers
    penalty = load(numbers, PENALTY)
    result = score(solver, penalty, splat(numbers, _SMALLEST_EDGE), queue.targets)
    if threshold:
        no_margin, cut = splat(numbers, 0.0), load(numbers, CUT)
        result = score_thresholded(solver, penalty, no_margin, queue.targets, cut)
    ebic = load(numbers, ROWS) * result.loss + result.fewest_edges * load(numbers, EDGE_COST)
    store(queue.results, _EBIC, ebic)
    store(queue.results, _EDGES, result.fewest_edges)


@step
def refit(
    queue: Queue,
    box: Vectors,
    batch: Batch,
    count: int,
    max_steps: int,
    fits: GlassoFits,
    first: int,
    stop: Flags,
) -> None:
    """Fit the chosen edges without a penalty: U is 0 on them, and free elsewhere."""
    for member in range(0, count, LANES64):
        queued = min(LANES64, count - member)
        for place in range(queued):
            load_member(queue, place, batch, member + place)
            queue.numbers[PENALTY, place] = 0.0
            for i in range(queue.solver.p):
                for j in range(i + 1):
                    is_edge = fits.weights[first + member + place, i, j] != 0.0
                    box[row_start(i) + j, place] = 0.0 if is_edge else _UNBOUNDED
                    queue.targets[row_start(i) + j, place] = 1.0 if is_edge else 0.0
                    queue.solver.dual[row_start(i) + j, place] = 0.0
        _converge(queue, queued, box, max_steps, stop)
        for place in range(queued):
            index = first + member + place
            if fits.status[index] != _status.OK and fits.status[index] != _status.NOT_CONVERGED:
                continue  # It failed its checks, and only fills a lane.
            if queue.results[_CONVERGED, place]:
                _write_weights(queue, place, 0.0, 0.0, fits.weights[index])
            else:
                fits.status[index] = _status.NOT_CONVERGED


@step
def _write_weights(queue: Queue, lane: int, penalty: float, cut: float, weights: Floats) -> None:
    """Write the partial correlations of a lane's edges, whose targets are outside the box."""
    gradient, root = queue.solver.gradient, queue.solver.root
    for i in range(queue.solver.p):
        for j in range(i):
            entry, root_ij = row_start(i) + j, root[i, lane] * root[j, lane]
            weight = -gradient[entry, lane] * root_ij
            is_edge = abs(queue.targets[entry, lane]) > penalty and abs(weight) * root_ij >= cut
            weights[i, j] = weights[j, i] = weight if is_edge else 0.0
        weights[i, i] = 0.0
