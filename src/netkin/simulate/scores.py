"""How well estimated networks recover the true ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.frames import as_frame
from netkin._core.parallel import run_chunks
from netkin._core.stacks import aligned, as_stack
from netkin._core.text import table
from netkin.kernels._types import Flags
from netkin.kernels.simulate._changes import count_edges
from netkin.networks.pairs import correlate_edges, similarity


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
    a_rows, b_rows = (
        np.broadcast_to(np.arange(each.size).reshape(each.shape), np.shape(scor)).flatten()
        for each in (a, b)
    )
    first, second = a.chunk(0, a.size), b.chunk(0, b.size)
    counts = np.empty((len(a_rows), 3), np.int64)

    def task(start: int, stop: int, _: Flags) -> None:
        count_edges(first, a_rows[start:stop], second, b_rows[start:stop], counts[start:stop])

    run_chunks(task, len(counts), seconds_each=1e-9 * a.p**2, workers=workers)
    present, found, both = counts.T
    absent = a.p * (a.p - 1) - present
    with np.errstate(invalid="ignore"):
        shares = both / present, (absent - found + both) / absent, both / found
    shaped = (each.reshape(scor.shape) if np.ndim(scor) else each.item() for each in shares)
    return Recovery(similarity(a.array, b.array, workers=workers), scor, *shaped)
