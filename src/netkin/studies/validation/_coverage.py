"""The trial, table and figure of the studies of the corrected sF."""

from typing import Any

import numpy as np

import netkin
from netkin.studies import panels
from netkin.studies.validation._populations import (
    correlation_pairs,
    draw_groups,
    likert_covariance,
)

BATCH = 10
_FACTORS = ["analysis", "n_x", "n_y", "rows", "p", "scenario"]
_OPTIONS: dict[str, dict[str, Any]] = {
    "plain": {},
    "paired": {"paired": True},
    "covariates": {},
    "Spearman": {"correlation": "spearman"},
    "paired Spearman": {"correlation": "spearman", "paired": True},
    "pairwise": {"missing": "pairwise"},
    "polychoric": {"correlation": "polychoric"},
}
_STABILITY, _GAPS, _COVARIATES = 0.7, 0.1, 3


def trial(
    analysis: str, scenario: str, p: int, n_x: int, n_y: int, rows: str, rng: Any, size: int
) -> dict[str, Any]:
    """The true sF of pairs of populations, and its estimates from a sample of each."""
    pairs, options = correlation_pairs(scenario, p, size, rng), _OPTIONS[analysis]
    if analysis == "covariates":
        options = {"covariates": list(range(p, p + _COVARIATES))}
    results = []
    for corrs in pairs:
        groups = draw_groups(corrs, (n_x, n_y), rows, rng, _STABILITY * ("paired" in options))
        x, y = (_as_collected(group, analysis, rng) for group in groups)
        results.append(netkin.corrected_similarity(x, y, workers=1, **options))
    true = netkin.partial_correlation(_estimand(pairs, rows, options), workers=1)
    return {"truth": netkin.similarity(true[:, 0], true[:, 1], workers=1)} | {
        name: [getattr(result, name) for result in results]
        for name in ("estimate", "low", "high", "uncorrected")
    }


def _as_collected(group: Any, analysis: str, rng: Any) -> Any:
    if analysis == "pairwise":
        return np.where(rng.random(group.shape) < _GAPS, np.nan, group)
    if analysis == "covariates":
        covariates = rng.normal(size=(len(group), _COVARIATES))
        slopes = rng.normal(size=(_COVARIATES, group.shape[1]))
        return np.hstack([group + covariates @ slopes, covariates])
    return group


def _estimand(corrs: Any, rows: str, options: dict[str, Any]) -> Any:
    """What the correlations in use tend to with ever more rows, up to each variable's scale."""
    if options.get("correlation") == "spearman":
        return 6 / np.pi * np.arcsin(corrs / 2)
    if rows == "Likert" and options.get("correlation") != "polychoric":
        return likert_covariance(corrs)
    return corrs


def table(rows: Any) -> Any:
    """Each cell's coverage and median error, with the error's own 95% interval."""
    rows = rows.assign(
        covered=rows["truth"].between(rows["low"], rows["high"]),
        error=rows["estimate"] - rows["truth"],
        too_low=rows["estimate"] < rows["truth"],
        absolute_error=(rows["estimate"] - rows["truth"]).abs(),
        uncorrected_error=rows["uncorrected"] - rows["truth"],
        width=rows["high"] - rows["low"],
    )
    cells = rows.groupby(_FACTORS, sort=False, observed=True).agg(
        data_sets=("truth", "size"),
        truth=("truth", "median"),
        coverage=("covered", "mean"),
        width=("width", "median"),
        too_low=("too_low", "mean"),
        median_error=("error", "median"),
        median_error_low=("error", lambda errors: _median_bound(errors, -1)),
        median_error_high=("error", lambda errors: _median_bound(errors, 1)),
        median_absolute_error=("absolute_error", "median"),
        uncorrected_error=("uncorrected_error", "median"),
    )
    return cells.reset_index()


def _median_bound(values: Any, side: int) -> Any:
    return values.quantile(np.clip(0.5 + side * 1.96 * 0.5 / np.sqrt(len(values)), 0, 1))


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """One point for each cell, against its true sF. The grey bands are the aims."""
    figure, axes = panels(1, 3, width=3.8, height=3.6, sharex=True)
    columns = {
        "coverage": ("Coverage of 95% intervals", (0.92, 0.98)),
        "median_error": ("Median error", (-0.04, 0.04)),
        "uncorrected_error": ("Median error without correction", (-0.04, 0.04)),
    }
    for panel, (column, (label, band)) in zip(axes[0], columns.items(), strict=True):
        panel.axhspan(*band, color="0.92")
        for (analysis, n_x, n_y), part in table.groupby(_FACTORS[:3], sort=False, observed=True):
            name = f"{analysis}, n = {n_x:,} and {n_y:,}".removeprefix("plain, ")
            panel.scatter(part["truth"], part[column], s=12, label=name)
        panel.set(xlabel="True sF", ylabel=label)
    legend = axes[0, 0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=4, frameon=False)
    return {"coverage": figure}
