"""Figures 11-14 of Ulitzsch et al.: sF between networks estimated from finite samples."""

from typing import Any

import netkin
from netkin import simulate
from netkin.studies import Design
from netkin.studies.ulitzsch import _manipulations as study
from netkin.studies.ulitzsch._plots import COLORS, with_legend

SAMPLE_SIZES = (200, 500, 1000, 2000, 5000, 10_000)
EDGE_SIZE = "strongest edge .40"
_FACTORS = ["change", "share", "p", "density", "n"]


def trial(
    change: str, share: float | None, p: int, density: float, n: int, rng: Any, size: int
) -> dict[str, Any]:
    """sF of pairs of populations, and of the EBICglasso networks of a sample from each."""
    pairs = study.draw_pairs(p, density, change, share, EDGE_SIZE, rng, size)
    fits = [
        netkin.ebic_glasso(simulate.sample_covariances(true, n, rng=rng, workers=1), n, workers=1)
        for true in (pairs.first, pairs.second)
    ]
    return {
        "similarity": netkin.similarity(*fits, workers=1),
        "true_similarity": netkin.similarity(pairs.first, pairs.second, workers=1),
        "empty": (fits[0].n_edges == 0) | (fits[1].n_edges == 0),
        "redraws": pairs.redraws,
    }


def design(quick: bool) -> Design:
    """33 scenarios, for 2 numbers of nodes, 5 densities and 6 sample sizes."""
    samples = {"p": study.NODES, "density": study.DENSITIES, "n": SAMPLE_SIZES}
    if quick:
        samples = {"p": study.NODES[:1], "density": (0.3, 0.9), "n": (200, 10_000)}
    scenarios: list[dict[str, Any]] = [
        {"change": ("none", *study.EDGE_CHANGES, *study.MICRO_CHANGES), "share": [None]},
        {"change": study.EDGE_CHANGES, "share": study.SHARES[:: 8 if quick else 1]},
    ]
    factors = [each | samples for each in scenarios]
    return Design(trial, factors, 8 if quick else 500, batch=8 if quick else 250)


def table(rows: Any) -> Any:
    """Each cell's quartiles of sF, the populations' median, and the pairs with an empty fit."""
    cells = rows.groupby(_FACTORS, sort=False, dropna=False, observed=True)
    estimated = cells["similarity"]
    summary = estimated.median().to_frame("median")
    return summary.assign(
        lower_quartile=estimated.quantile(0.25).to_numpy(),
        upper_quartile=estimated.quantile(0.75).to_numpy(),
        true_median=cells["true_similarity"].median().to_numpy(),
        empty_share=cells["empty"].mean().to_numpy(),
        redraw_share=study.redraw_share(cells["redraws"].mean().to_numpy()),
    ).reset_index()


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """Identical networks; the strongest edge; a share of the edges; all edges a little."""
    by_share, change = table["share"].notna(), table["change"]
    return {
        "figure-11": _figure(table[change == "none"], False),
        "figure-12": _figure(table[change.isin(study.EDGE_CHANGES) & ~by_share], False),
        "figure-13": _figure(table[by_share], True),
        "figure-14": _figure(table[change.isin(study.MICRO_CHANGES)], False),
    }


def _figure(table: Any, by_share: bool) -> Any:
    figure, parts, x = study.layout(table, by_share, "Median sF, quartiles")
    for panel, part in parts:
        for (n, line), color in zip(part.groupby("n"), COLORS, strict=False):
            panel.plot(line[x], line["median"], color=color, label=f"n = {n:,}")
            band = line["lower_quartile"], line["upper_quartile"]
            panel.fill_between(line[x], *band, color=color, alpha=0.15, linewidth=0)
        true = part.groupby(x)["true_median"].mean()
        panel.plot(true.index, true, "--", color="black", label="Populations")
    return with_legend(figure, 4)
