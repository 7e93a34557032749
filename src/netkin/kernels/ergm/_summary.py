"""A graph's statistics, which are linear in its summary.

A summary is: overlaps summed over the dyads of each state, then the numbers of nodes by
out-degree, of nodes by in-degree, and of edges by shared partners. Null dyads are not summed: their
first entry is 1, for what every graph has.
"""

import numpy as np

from netkin.kernels._jit import inlined, kernel, step
from netkin.kernels._types import Floats, Integers
from netkin.kernels.ergm._dyads import (
    ASYMMETRIC,
    N_OVERLAPS,
    NULL,
    Dyads,
    Needs,
    Rows,
    degrees_of,
    dyad_state,
    overlaps,
    shared_partners,
)
from netkin.kernels.ergm._loading import load_graph, new_rows
from netkin.kernels.graph._packed import Nodes, most_arcs

TALLY_ENTRIES = 4 * N_OVERLAPS
# A triad is met at each of its tied dyads. A readout in sixths keeps the sums whole, and so exact.
SIXTHS = 6


@kernel
def measure_graphs(
    starts: Integers, targets: Nodes, readout: Floats, needs: Needs, summaries: Floats, out: Floats
) -> None:
    """`measure` each graph of a packed stack. If `summaries` has one row, all share it."""
    n = starts.shape[1] - 1
    rows, bounds = new_rows(n), np.empty(NULL + 2, np.int64)
    dyads = np.empty(most_arcs(starts) // (1 if needs[0] else 2), np.uint32)
    for g in range(len(starts)):
        load_graph(starts[g], targets, rows, dyads, bounds)
        measure(rows, dyads, bounds, readout, needs, summaries[g % len(summaries)], out[g])


@kernel
def measure(
    rows: Rows,
    dyads: Dyads,
    bounds: Integers,
    readout: Floats,
    needs: Needs,
    summary: Floats,
    out: Floats,
) -> None:
    """Fill in a graph's summary, and the statistic for each row of `readout`."""
    _summarize(rows, dyads, bounds, needs, summary)
    used = len(summary) if needs[2] or needs[3] else TALLY_ENTRIES
    for term in range(len(readout)):
        total = 0.0
        for entry in range(used):
            total += readout[term, entry] * summary[entry]
        out[term] = total / SIXTHS


@step
def _summarize(rows: Rows, dyads: Dyads, bounds: Integers, needs: Needs, summary: Floats) -> None:
    directed, triads, degrees, partners = needs
    n = len(rows)
    for entry in range(len(summary)):
        summary[entry] = 0.0
    summary[0] = 1.0
    if triads:
        for slot in range(bounds[NULL]):
            i, j = int(np.int64(dyads[slot] >> 16)), int(np.int64(dyads[slot] & 0xFFFF))
            tally = summary[N_OVERLAPS * dyad_state(rows, i, j) :]
            counts = overlaps(rows, i, j, directed)
            _add_four(counts, tally, 0)
            _add_four(counts, tally, 4)
            _add_four(counts, tally, 8)
            _add_four(counts, tally, 12)
    else:
        summary[3 * N_OVERLAPS] = bounds[ASYMMETRIC]
        summary[N_OVERLAPS] = bounds[NULL] - bounds[ASYMMETRIC]  # Either way counts the same.
    if degrees:
        for node in range(n):
            sent, received, _ = degrees_of(rows, node)
            summary[TALLY_ENTRIES + sent] += 1
            summary[TALLY_ENTRIES + n + received] += 1
    if partners:
        for slot in range(bounds[NULL]):
            a, b = int(np.int64(dyads[slot] >> 16)), int(np.int64(dyads[slot] & 0xFFFF))
            arcs = dyad_state(rows, a, b)
            if arcs & 1:
                summary[TALLY_ENTRIES + 2 * n + shared_partners(rows, a, b)] += 1
            if arcs & 2 and directed:
                summary[TALLY_ENTRIES + 2 * n + shared_partners(rows, b, a)] += 1


@inlined
def _add_four(counts: tuple[int, ...], tally: Floats, k: int) -> None:
    """Written out, since a loop over a tuple jumps through a table for each item."""
    tally[k] += counts[k]
    tally[k + 1] += counts[k + 1]
    tally[k + 2] += counts[k + 2]
    tally[k + 3] += counts[k + 3]
