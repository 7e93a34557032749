"""Figure 6 of van Wijk et al.: removing edges at random makes a small world more random."""

from typing import Any

import numpy as np

from netkin import graph
from netkin.studies import Design
from netkin.studies.van_wijk import _sweeps
from netkin.studies.van_wijk._plots import RAW, sweep_figure

_BUILT = {"watts_strogatz": "Small world", "erdos_renyi": "Erdős-Rényi"}
_ORIGINAL_DEGREES = (10, 12)
_LOWEST_DEGREE = 4


def trial(
    model: str, original_k: int | None, k: int, size: int, rng: np.random.Generator
) -> dict[str, Any]:
    """L and C of graphs of degree k: built so, or thinned from `original_k`."""
    graphs = _sweeps.draw(model, _sweeps.FIXED_SIZE, original_k or k, size, rng)
    if original_k is None:
        return _sweeps.measure(graphs)
    found = [
        graph.dependence(each, _sweeps.MEASURES, levels=[k], n_draws=2, rng=rng, workers=1).mean
        for each in np.asarray(graphs)
    ]
    return {name: np.concatenate([each[name] for each in found]) for name in _sweeps.MEASURES}


def design(quick: bool) -> Design:
    """Small worlds thinned from two degrees, beside graphs that are built with each degree."""

    def up_to(highest: int) -> range:
        return range(_LOWEST_DEGREE, highest + 1, 2 if quick else 1)

    factors = [{"model": tuple(_BUILT), "original_k": None, "k": up_to(max(_ORIGINAL_DEGREES))}]
    thinned = [
        {"model": "watts_strogatz", "original_k": k, "k": up_to(k)} for k in _ORIGINAL_DEGREES
    ]
    return _sweeps.in_batches(trial, [*factors, *thinned], quick)


def table(rows: Any) -> Any:
    """Mean L and C. `original_k` is empty where no edges were removed."""
    return _sweeps.cell_means(rows)


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """The estimated dependence on k, between the true one and a random graph's."""
    thinned = table["original_k"].map("Thinned from k = {:g}".format, na_action="ignore")
    curves = table.assign(sweep="degree", curve=thinned.fillna(table["model"].map(_BUILT)))
    figure = sweep_figure(curves, RAW)
    figure.set_figwidth(6.5)
    return {"figure-6": figure}
