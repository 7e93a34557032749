"""Figure 3 of van Wijk et al.: ratios to random graphs still depend on size and degree."""

from typing import Any

from netkin._core.errors import import_extra
from netkin.studies import Design
from netkin.studies.van_wijk import _sweeps
from netkin.studies.van_wijk._plots import RATIOS, RAW, sweep_figure

_MODELS = {0: "Lattice", _sweeps.REWIRING: "Small world"}
_NULLS = {"shuffle": "Erdős-Rényi", "degree": "same degrees"}


def design(quick: bool) -> Design:
    """Lattices and small worlds, against both kinds of surrogate."""
    factors = _sweeps.sweeps(quick, p=tuple(_MODELS), null=tuple(_NULLS))
    return _sweeps.in_batches(_sweeps.surrogate_trial, factors, quick)


def table(rows: Any) -> Any:
    """Mean L and C, their ratios to the surrogates' means, and the small-world index."""
    return _sweeps.with_ratios(rows)


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """The measures of the graphs and of their surrogates, and then their ratios."""
    model, is_shuffled = table["p"].map(_MODELS), table["null"] == "shuffle"
    random = table.assign(**{name: table[f"random_{name}"] for name in RAW})
    raw = import_extra("pandas", "A study").concat(
        [
            table.assign(curve=model)[is_shuffled],
            random.assign(curve=_NULLS["shuffle"])[is_shuffled & (table["p"] == 0)],
            random.assign(curve=model + "'s degrees, random")[~is_shuffled],
        ]
    )
    ratios = table.assign(curve=model + " / " + table["null"].map(_NULLS))
    normalised = RATIOS | {"small_world": "Small-world index"}
    return {
        "figure-3-raw": sweep_figure(raw, RAW),
        "figure-3-normalised": sweep_figure(ratios, normalised),
    }
