"""Figure 4 of van Wijk et al.: the more rewiring, the less ratios depend on size and degree."""

from typing import Any

from netkin.studies import Design
from netkin.studies.van_wijk import _sweeps
from netkin.studies.van_wijk._plots import RATIOS, RAW, sweep_figure

_PROBABILITIES = (0.0, 0.01, 0.1, 0.25, 0.5, 1.0)


def design(quick: bool) -> Design:
    """Watts-Strogatz graphs from a lattice to wholly rewired, against Erdős-Rényi graphs."""
    factors = _sweeps.sweeps(quick, density=False, p=_PROBABILITIES)
    return _sweeps.in_batches(_sweeps.surrogate_trial, factors, quick)


def table(rows: Any) -> Any:
    """Mean L and C, and their ratios to the random graphs' means."""
    return _sweeps.with_ratios(rows)


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """Both measures, raw and normalised, with a line for each probability."""
    curves = table.assign(curve=table["p"].map("p = {:g}".format))
    return {"figure-4": sweep_figure(curves, RAW | RATIOS)}
