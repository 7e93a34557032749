"""Table 1 of van Wijk et al.: its expressions for L and C, beside simulated graphs."""

from typing import Any

import numpy as np

from netkin import graph
from netkin.studies import Design, panels
from netkin.studies.van_wijk import _sweeps
from netkin.studies.van_wijk._plots import AXIS_LABELS, RAW, SWEEPS

_MODELS = {
    "ring_lattice": "Ring lattice",
    "erdos_renyi": "Erdős-Rényi",
    "watts_strogatz": "Watts-Strogatz",
    "barabasi_albert": "Barabási-Albert",
}


def design(quick: bool) -> Design:
    """The four models, by size and by degree."""
    factors = _sweeps.sweeps(quick, density=False, model=tuple(_MODELS))
    return _sweeps.in_batches(_sweeps.model_trial, factors, quick)


def table(rows: Any) -> Any:
    """Each simulated mean, the printed expression's value, and the exact mean if it is known."""
    means = _sweeps.cell_means(rows)
    theory = [
        graph.model_expressions(
            cell.model, cell.n, cell.k, _sweeps.REWIRING if cell.model == "watts_strogatz" else None
        )
        for cell in means.itertuples()
    ]
    for name in _sweeps.MEASURES:
        entries = [getattr(each, name) for each in theory]
        means[f"{name}_table"] = [entry.table_value for entry in entries]
        means[f"{name}_exact"] = np.array([entry.exact for entry in entries], float)
    return means


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """Each model's measures by size and by degree, simulated and from the table."""
    columns = [(name, sweep) for name in RAW for sweep in ("size", "degree")]
    figure, axes = panels(len(_MODELS), len(columns), width=3.0, height=2.3, sharex="col")
    for row, (model, title) in zip(axes, _MODELS.items(), strict=True):
        for panel, (name, sweep) in zip(row, columns, strict=True):
            x, fixed = SWEEPS[sweep]
            part = table[(table["model"] == model) & (table["sweep"] == sweep)]
            panel.plot(part[x], part[name], ".-", label="Simulated")
            panel.plot(part[x], part[f"{name}_table"], "--", label="Table 1")
            panel.set_title(f"{title}; {fixed}", fontsize="medium")
            panel.set(xlabel=AXIS_LABELS[x], ylabel=RAW[name])
            panel.set_ylim(0, 1.1 * part[[name, f"{name}_table"]].max(axis=None))
    axes[0, 0].legend(frameon=False)
    return {"table-1": figure}
