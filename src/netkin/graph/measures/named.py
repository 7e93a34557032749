"""The measures that can be named where a function takes several."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from netkin._core.options import as_choice
from netkin.graph.measures import centrality, connectivity, degree, paths, spectrum, triangles
from netkin.graph.packed import Graph

# From a stack of graphs to an array with one value, or one array, for each.
type Measure = Callable[[Graph], Any]

# They run on one thread, as their callers share out whole stacks.
MEASURES: dict[str, Measure] = {
    "clustering": partial(triangles.clustering, workers=1),
    "transitivity": partial(triangles.transitivity, workers=1),
    "path_length": partial(paths.path_length, workers=1),
    "harmonic_path_length": partial(paths.path_length, disconnected="harmonic", workers=1),
    "efficiency": partial(paths.efficiency, workers=1),
    "unreachable_share": partial(paths.unreachable_share, workers=1),
    "central_point_dominance": partial(centrality.central_point_dominance, workers=1),
    "synchronizability": partial(spectrum.synchronizability, workers=1),
    "hubs": degree.hubs,
    "max_degree": degree.max_degree,
    "density": degree.density,
    "components": lambda graphs: connectivity.components(graphs).count,
}


def as_measures(measures: Any) -> dict[str, Measure]:
    """Check a name or a function, a list of those, or a mapping from labels to those."""
    if isinstance(measures, Mapping):
        pairs = [(str(label), measure) for label, measure in measures.items()]
    else:
        is_list = isinstance(measures, Iterable) and not isinstance(measures, str)
        pairs = [(_label(measure), measure) for measure in (measures if is_list else [measures])]
    if not pairs or len(dict(pairs)) < len(pairs):
        raise ValueError(
            "measures must hold at least one measure, and no two of the same name. "
            "To name functions, pass a dict."
        )
    return {
        label: each if callable(each) else MEASURES[as_choice("A measure", each, tuple(MEASURES))]
        for label, each in pairs
    }


def _label(measure: Any) -> str:
    return str(getattr(getattr(measure, "func", measure), "__name__", measure))
