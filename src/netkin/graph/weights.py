"""Weights for the measures that give them a meaning only if they are positive."""

import numpy as np

from netkin._core.options import as_flag
from netkin.graph.packed import Graph
from netkin.kernels._types import Floats
from netkin.kernels.graph._packed import count_outside, weight_ranges

# Within this range sums of lengths, and of their inverses, stay finite.
_SMALLEST_WEIGHT, _LARGEST_WEIGHT = 1e-290, 1e290


def uses_weights(graph: Graph, weighted: bool) -> bool:
    """Whether the graph has weights and the user wants them to count."""
    return (weighted is True or as_flag("weighted", weighted)) and len(graph.weights) > 0


def check_positive(graph: Graph, measure: str) -> None:
    """Refuse weights that are negative or out of range."""
    if not count_outside(graph.weights, _SMALLEST_WEIGHT, _LARGEST_WEIGHT):
        return
    arc = np.argmax((graph.weights < _SMALLEST_WEIGHT) | (graph.weights > _LARGEST_WEIGHT))
    entry = graph.describe_entry(graph.entries().places[arc], graph.weights[arc])
    if graph.weights[arc] < 0:
        raise ValueError(
            f"{entry}, and negative weights have no meaning for {measure}. Remove them with "
            "graph.threshold, take absolute values, or pass weighted=False."
        )
    raise ValueError(
        f"{entry}, outside the range {_SMALLEST_WEIGHT:g} to {_LARGEST_WEIGHT:g} that {measure} "
        "can work with. Rescale or threshold the weights."
    )


def positive_range(graph: Graph, measure: str) -> Floats:
    """Two rows: each graph's smallest and largest weight, once those are checked."""
    check_positive(graph, measure)
    return weight_ranges(graph.starts, graph.weights)


def relative_weights(graph: Graph, measure: str) -> Floats:
    """Positive weights, divided by their graph's largest."""
    largest: Floats = positive_range(graph, measure)[1]
    return graph.weights / (largest if len(largest) == 1 else np.repeat(largest, graph.arc_counts))
