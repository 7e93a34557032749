"""The three ways in which the paper varies size and degree, and what is done with each cell."""

from typing import Any

import numpy as np

from netkin import graph
from netkin.studies import Design

FIXED_SIZE, FIXED_DEGREE, FIXED_DENSITY = 100, 10, 0.1
REWIRING = 0.1
MEASURES = ("path_length", "clustering")

_FACTORS = ("sweep", "model", "original_k", "n", "k", "p", "null")
_SIZES = (20, 30, 50, 75, 100, 150, 200, 300, 400, 500)
_DEGREES = (4, 6, 8, 10, 14, 20, 26, 32, 40, 50)
_QUICK_SIZES, _QUICK_DEGREES = (50, 100, 200), (4, 10, 40)
_SMALLEST_AT_FIXED_DENSITY = 50  # Smaller graphs have so few edges that they fall apart.
_REPLICATIONS, _BATCH = 200, 20


def sweeps(quick: bool, *, density: bool = True, **crossed: Any) -> list[dict[str, Any]]:
    """Factors that vary N at one k, k at one N, and both at one density, each with `crossed`."""
    sizes, degrees = (_QUICK_SIZES, _QUICK_DEGREES) if quick else (_SIZES, _DEGREES)
    found: list[dict[str, Any]] = [
        {"sweep": "size", "n": sizes, "k": FIXED_DEGREE},
        {"sweep": "degree", "n": FIXED_SIZE, "k": degrees},
    ]
    found += [
        {"sweep": "density", "n": n, "k": round(FIXED_DENSITY * (n - 1), 6)}
        for n in sizes
        if density and n >= _SMALLEST_AT_FIXED_DENSITY
    ]
    return [each | crossed for each in found]


def in_batches(trial: Any, factors: Any, quick: bool) -> Design:
    """The paper's 200 graphs a cell, or one batch of them."""
    return Design(trial, factors, _BATCH if quick else _REPLICATIONS, _BATCH)


def draw(model: str, n: int, k: float, size: int, rng: np.random.Generator) -> graph.Graph:
    """Graphs from the function of that name. Small worlds have the paper's p."""
    p = [REWIRING] if model == "watts_strogatz" else []
    drawn: graph.Graph = getattr(graph, model)(n, k, *p, size=size, rng=rng, workers=1)
    return drawn


def measure(graphs: graph.Graph) -> dict[str, Any]:
    """Each graph's L and C."""
    return {name: getattr(graph, name)(graphs, workers=1) for name in MEASURES}


def model_trial(
    sweep: str, n: int, k: float, model: str, size: int, rng: np.random.Generator
) -> dict[str, Any]:
    """L and C of one model's graphs."""
    return measure(draw(model, n, k, size, rng))


def surrogate_trial(
    n: int,
    k: float,
    p: float,
    size: int,
    rng: np.random.Generator,
    null: str = "shuffle",
    sweep: str = "",
) -> dict[str, Any]:
    """L and C of Watts-Strogatz graphs, and of one random surrogate of each."""
    graphs = graph.watts_strogatz(n, k, p, size, rng=rng, workers=1)
    found = graph.surrogate_measures(
        graphs, MEASURES, null=null, n_surrogates=1, rng=rng, workers=1
    )
    return found.observed | {f"random_{name}": mean for name, mean in found.mean.items()}


def cell_means(rows: Any) -> Any:
    """Each output's mean in each cell, and its standard error."""
    keys = [name for name in _FACTORS if name in rows]
    cells = rows.drop(columns="replication").groupby(keys, sort=False, dropna=False)
    return cells.mean().join(cells.sem().add_suffix("_se")).reset_index()


def with_ratios(rows: Any) -> Any:
    """The cell means of `surrogate_trial`, their ratios, and the small-world index."""
    table = cell_means(rows)
    for name in MEASURES:
        table[f"{name}_ratio"] = table[name] / table[f"random_{name}"]
    return table.assign(small_world=table["clustering_ratio"] / table["path_length_ratio"])
