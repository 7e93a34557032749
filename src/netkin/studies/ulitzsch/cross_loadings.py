"""Figure 7 of Ulitzsch et al.: networks of factor models with and without cross-loadings."""

from typing import Any

import netkin
from netkin import simulate
from netkin.studies import Design
from netkin.studies.ulitzsch import latent_correlation
from netkin.studies.ulitzsch._manipulations import NODES
from netkin.studies.ulitzsch._plots import COLORS, MEASURES, facets, with_legend

_LOADING = 0.5
_LAMBDAS = tuple(twentieths / 20 for twentieths in range(1, 11))


def trial(
    p: int, n_cross: int, correlation: float, lambda_star: float, rng: Any = None
) -> dict[str, float]:
    """Both models keep the error variances at which the first has unit variances."""
    loadings = [
        simulate.factor_loadings(p, 2, loading=_LOADING, n_cross=n_cross, cross_loading=size)
        for size in (0.0, _LOADING * lambda_star)
    ]
    plain, crossed = simulate.factor_network(
        loadings, correlation=correlation, error_variances=1 - _LOADING**2, workers=1
    )
    return {
        "similarity": netkin.similarity(plain, crossed),
        "edge_correlation": netkin.edge_correlation(plain, crossed),
    }


def design(quick: bool) -> Design:
    """Nothing is random, so each cell runs once."""
    factors = {"p": NODES, "n_cross": (1, 2), "correlation": (-0.5, 0.0, 0.5)}
    return Design(trial, factors | {"lambda_star": _LAMBDAS[:: 9 if quick else 1]}, 1)


def table(rows: Any) -> Any:
    """Each cell's sF and scor."""
    return latent_correlation.table(rows)


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """sF and scor by the cross-loadings' size."""

    def title(row: Any) -> str:
        return f"Cross-loadings: {row['n_cross']:.0f}, p = {row['p']:.0f}"

    labels = ("λ*: cross-loading over main loading", "Similarity")
    figure, parts = facets(table, ["n_cross"], ["p"], title, labels)
    figure.axes[0].set_ylim(0.8, 1.005)
    for panel, part in parts:
        for (value, line), style in zip(part.groupby("correlation"), (":", "-", "--"), strict=True):
            for (measure, name), color in zip(MEASURES.items(), COLORS, strict=False):
                label = f"{name}, factors at {value:g}"
                panel.plot(line["lambda_star"], line[measure], style, color=color, label=label)
    return {"figure-7": with_legend(figure, 3)}
