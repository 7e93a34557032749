"""How well estimated networks recover the true ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.frames import as_frame
from netkin._core.parallel import run_chunks
from netkin._core.stacks import Stack, aligned, as_stack
from netkin._core.text import table
from netkin.kernels._frobenius import paired_distances
from netkin.kernels._types import Flags, Integers
from netkin.kernels.simulate._changes import score_edges
from netkin.networks.pairs import correlate_edges


@dataclass(frozen=True, eq=False, repr=False)
class Recovery:
    """Scores of estimated networks: numbers for one, and arrays for a stack.

    Attributes
    ----------
    similarity, edge_correlation
        sF and scor. scor is NaN if either network's weights are all equal.
    sensitivity
        The share of true edges that were found; NaN if there are none.
    specificity
        The share of absent edges that were left out; NaN if none is absent.
    precision
        The share of found edges that are true; NaN if none was found.
    """

    similarity: Any
    edge_correlation: Any
    sensitivity: Any
    specificity: Any
    precision: Any

    def __repr__(self) -> str:
        count = np.size(self.similarity)
        rows = [[f"Recovery of {count:,} network{'s' * (count != 1)}", "median", "undefined"]]
        for name, values in vars(self).items():
            defined = np.ravel(values)[~np.isnan(np.ravel(values))]
            median = f"{np.median(defined):.3f}" if len(defined) else "-"
            rows.append([name, median, f"{count - len(defined):,}"])
        return table(rows)

    def to_frame(self) -> Any:
        """A pandas frame with one row per network, in C order."""
        return as_frame({name: np.ravel(values) for name, values in vars(self).items()})


def recovery(true: Any, estimated: Any, *, workers: int | None = None) -> Recovery:
    """Score estimated networks against the true ones. A weight below 1e-12 is no edge.

    The arguments are networks or stacks that broadcast, as for `netkin.similarity`.

    Examples
    --------
    >>> from netkin import simulate
    >>> true = [[0, 0.4, 0], [0.4, 0, 0.2], [0, 0.2, 0]]
    >>> scores = simulate.recovery(true, [[0, 0.3, 0], [0.3, 0, 0], [0, 0, 0]])
    >>> scores.sensitivity, scores.specificity
    (0.5, 1.0)
    """
    a = as_stack(true, "true")
    b = aligned(as_stack(estimated, "estimated"), a)
    scor = correlate_edges(a, b, False, workers)  # It checks the weights and the shapes too.
    shape = getattr(scor, "shape", ())
    a_rows, b_rows = _paired_rows(a, shape), _paired_rows(b, shape)
    first, second = a.chunk(0, a.size), b.chunk(0, b.size)
    flat_a, flat_b = first.reshape(-1, a.p**2), second.reshape(-1, a.p**2)
    distances, scores = np.empty(len(a_rows)), np.empty((len(a_rows), 3))

    def task(start: int, stop: int, _: Flags) -> None:
        in_a, in_b = a_rows[start:stop], b_rows[start:stop]
        paired_distances(flat_a, in_a, flat_b, in_b, a.p, distances[start:stop])
        score_edges(first, in_a, second, in_b, scores[start:stop])

    run_chunks(task, len(scores), seconds_each=1.5e-9 * a.p**2, workers=workers)
    if not shape:
        return Recovery(1.0 / (1.0 + distances.item()), scor, *scores[0].tolist())
    return Recovery(1.0 / (1.0 + distances.reshape(shape)), scor, *scores.T.reshape(3, *shape))


def _paired_rows(stack: Stack, shape: tuple[int, ...]) -> Integers:
    """Which of the stack's networks stands in each pair of the broadcast `shape`."""
    rows = np.arange(stack.size)
    if stack.shape == shape:
        return rows
    return np.broadcast_to(rows.reshape(stack.shape), shape).flatten()
