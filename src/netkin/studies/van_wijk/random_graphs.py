"""Figure S1 of van Wijk et al.: L and C of random graphs change with size and degree."""

from typing import Any

from netkin.studies import Design
from netkin.studies.van_wijk import _sweeps
from netkin.studies.van_wijk._plots import RAW, sweep_figure


def design(quick: bool) -> Design:
    """Erdős-Rényi graphs, which all have one topology."""
    factors = _sweeps.sweeps(quick, model="erdos_renyi")
    return _sweeps.in_batches(_sweeps.model_trial, factors, quick)


def table(rows: Any) -> Any:
    """Mean L and C."""
    return _sweeps.cell_means(rows)


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """Both measures along the three sweeps."""
    return {"figure-s1": sweep_figure(table.assign(curve=table["model"]), RAW)}
