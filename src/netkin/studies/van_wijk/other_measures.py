"""Figure S3 of van Wijk et al.: hubs, maximum degree, synchronizability and dominance."""

from typing import Any

import numpy as np

from netkin import graph
from netkin.studies import Design
from netkin.studies.van_wijk import _sweeps
from netkin.studies.van_wijk._plots import sweep_figure

_MODELS = {
    "ring_lattice": "Lattice",
    "watts_strogatz": "Small world",
    "erdos_renyi": "Erdős-Rényi",
    "rewired_ring_lattice": "Lattice's degrees, random",
    "rewired_watts_strogatz": "Small world's degrees, random",
}
_MEASURES = {
    "hubs": "Hubs (degree above the mean)",
    "max_degree": "Maximum degree",
    "synchronizability": "Synchronizability",
    "central_point_dominance": "Central point dominance",
}


def trial(
    sweep: str, n: int, k: float, model: str, size: int, rng: np.random.Generator
) -> dict[str, Any]:
    """The four measures of one model's graphs."""
    original = model.removeprefix("rewired_")
    graphs = _sweeps.draw(original, n, k, size, rng)
    if model != original:
        graphs = graph.rewire(graphs, rng=rng, workers=1)
    return {
        "hubs": graph.hubs(graphs),
        "max_degree": graph.max_degree(graphs),
        "synchronizability": graph.synchronizability(graphs, workers=1),
        "central_point_dominance": graph.central_point_dominance(graphs, workers=1),
    }


def design(quick: bool) -> Design:
    """The five kinds of graph in Figure 3."""
    return _sweeps.in_batches(trial, _sweeps.sweeps(quick, model=tuple(_MODELS)), quick)


def table(rows: Any) -> Any:
    """Each measure's mean."""
    return _sweeps.cell_means(rows)


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """The measures along the three sweeps."""
    return {"figure-s3": sweep_figure(table.assign(curve=table["model"].map(_MODELS)), _MEASURES)}
