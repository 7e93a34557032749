"""Figure 6 of Ulitzsch et al.: networks of one factor and of two correlated ones."""

from typing import Any

import netkin
from netkin import simulate
from netkin.studies import Design
from netkin.studies.ulitzsch._manipulations import NODES
from netkin.studies.ulitzsch._plots import COLORS, facets, with_legend

CORRELATIONS = (-0.99, *(twentieths / 20 for twentieths in range(-19, 20)), 0.99)


def trial(p: int, correlation: float, rng: Any = None) -> dict[str, float]:
    """sF between the networks of factors that correlate by 1 and by `correlation`."""
    loadings = simulate.factor_loadings(p, 2, loading=0.7)
    one, two = simulate.factor_network(loadings, correlation=[1.0, correlation], workers=1)
    return {"similarity": netkin.similarity(one, two)}


def design(quick: bool) -> Design:
    """Nothing is random, so each cell runs once."""
    return Design(trial, {"p": NODES, "correlation": CORRELATIONS[:: 5 if quick else 1]}, 1)


def table(rows: Any) -> Any:
    """Each cell's sF."""
    return rows[rows["replication"] == 0].drop(columns="replication").reset_index(drop=True)


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """sF by the factors' correlation."""
    labels = ("Correlation of the second network's factors", "sF")
    figure, parts = facets(table, [], [], lambda row: "One factor against two", labels)
    for panel, part in parts:
        for (p, line), color in zip(part.groupby("p"), COLORS, strict=False):
            panel.plot(line["correlation"], line["similarity"], color=color, label=f"p = {p}")
    return {"figure-6": with_legend(figure, 2)}
