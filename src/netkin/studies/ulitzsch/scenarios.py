"""Table 1 of Ulitzsch et al.: the scenarios that stand for values of sF."""

from typing import Any

import numpy as np

import netkin
from netkin.studies import Design, panels
from netkin.studies.ulitzsch import _manipulations as study
from netkin.studies.ulitzsch import latent_correlation
from netkin.studies.ulitzsch._plots import COLORS, with_legend

_DENSITY = 0.5
# The printed table: by scenario and nodes, each row's sF and its correlation or share of edges.
_MISSING = {10: {0.9: 0.2, 0.8: 0.9}, 20: {0.9: 0.1, 0.8: 0.6}}
_PRINTED = {
    "factors": {
        10: {0.9: 0.95, 0.8: 0.80, 0.7: 0.05, 0.6: -0.99},
        20: {0.9: 0.95, 0.8: 0.75, 0.7: -0.99},
    },
    "remove": _MISSING,
    "halve": _MISSING,  # Not in the table, but what its rows of missing edges fit.
    "flip": {10: {0.7: 0.2, 0.6: 0.4}, 20: {0.7: 0.1, 0.6: 0.3, 0.5: 0.6}},
}
_LABELS = {
    "factors": "factors correlate {:g}",
    "remove": "{:.0%} of edges removed",
    "halve": "{:.0%} of edges halved",
    "flip": "{:.0%} of edges flipped",
}


def trial(scenario: str, p: int, amount: float, edge_size: str, rng: Any, size: int) -> Any:
    """sF in one scenario."""
    if scenario == "factors":
        return {"similarity": np.full(size, latent_correlation.trial(p, amount)["similarity"])}
    pairs = study.draw_pairs(p, _DENSITY, scenario, amount, edge_size, rng, size)
    return {"similarity": netkin.similarity(pairs.first, pairs.second, workers=1)}


def design(quick: bool) -> Design:
    """One cell for each entry of the table, and each size of the random networks' edges."""
    factors: list[dict[str, Any]] = [
        {
            "scenario": [scenario],
            "p": [p],
            "amount": list(amounts.values()),
            "edge_size": ["loadings .70"] if scenario == "factors" else list(study.EDGE_SIZES),
        }
        for scenario, by_nodes in _PRINTED.items()
        for p, amounts in by_nodes.items()
    ]
    count = 10 if quick else 100
    return Design(trial, factors, count, batch=count)


def table(rows: Any) -> Any:
    """Each entry's median sF, beside the row of the printed table that it stands in."""
    cells = rows.groupby(["scenario", "p", "amount", "edge_size"], sort=False, observed=True)
    summary = cells["similarity"].median().reset_index()
    printed = [
        next(value for value, each in _PRINTED[scenario][p].items() if each == amount)
        for scenario, p, amount in summary[["scenario", "p", "amount"]].itertuples(index=False)
    ]
    return summary.assign(printed=printed)


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """Each scenario's sF, on a bar that covers what rounds to the printed value."""
    figure, axes = panels(1, 2, width=5.0, height=4.2, sharex=True)
    for panel, (p, part) in zip(axes[0], table.groupby("p"), strict=False):
        entries = part[["scenario", "amount"]].itertuples(index=False)
        named = part.assign(name=[_LABELS[kind].format(amount) for kind, amount in entries])
        printed = named.drop_duplicates("name")
        left = printed["printed"] - 0.05
        panel.barh(printed["name"], 0.1, left=left, color="0.88", label="printed, ± .05")
        for (size, dots), color in zip(named.groupby("edge_size"), COLORS, strict=False):
            panel.plot(dots["similarity"], dots["name"], "o", color=color, label=size)
        panel.set(title=f"p = {p}", xlabel="sF", xlim=(0.4, 1.0))
        panel.invert_yaxis()
    return {"table-1": with_legend(figure, 4)}
