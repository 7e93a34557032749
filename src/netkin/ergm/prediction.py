"""Predicted tie probabilities."""

from typing import Any

import numpy as np

from netkin._core.options import as_flag
from netkin.ergm.chains import State
from netkin.ergm.model import as_one_graph, model_for
from netkin.ergm.pseudo import Design, change_blocks, design_of, logistic
from netkin.ergm.results import Fit, as_fit
from netkin.kernels._types import Floats

_BISECTIONS = 60


def tie_probabilities(fit: Fit, graph: Any = None, *, match_density: bool | None = None) -> Floats:
    """The probability of each tie given the rest of a graph, as a matrix with a zero diagonal.

    Its log odds are the coefficients times the change in the statistics that the tie makes.

    Parameters
    ----------
    graph
        A graph of any size; by default the fit's own.
    match_density
        Shift all log odds so that the probabilities add up to the graph's edge count. By default
        only if the fit's edge count was fixed, which leaves it no intercept.

    Examples
    --------
    >>> from netkin import ergm
    >>> kite = [[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 1], [0, 0, 1, 0]]
    >>> ergm.tie_probabilities(ergm.fit(kite, ["edges"]))[0].round(3)
    array([0.   , 0.667, 0.667, 0.667])
    """
    own = as_fit(fit, "fit").graph
    target = own if graph is None else as_one_graph(graph, "graph", own.directed)
    match = fit.fixed_edges if match_density is None else as_flag("match_density", match_density)
    model, state = model_for(fit.terms, target), State.of_graph(target, can_move=False)
    shift = 0.0
    if match:
        design = fit._design if graph is None else design_of(model, state)
        shift = float(density_shifts(design, (design.changes @ fit.coef)[None])[0])
    blocks = change_blocks(model, state, (fit.coef @ model.energies)[None])
    probabilities = np.concatenate([logistic(block[0] + shift) for _, block in blocks])
    probabilities.flat[:: model.n + 1] = 0.0
    return probabilities


def density_shifts(design: Design, logits: Floats) -> Floats:
    """For each row of log odds, the shift that predicts the observed number of ties."""
    n_ties, n_pairs = design.ties.sum(), design.pairs.sum()
    if n_ties in (0, n_pairs):
        raise ValueError("The graph is empty or complete, so its density cannot be matched.")
    log_odds = np.log(n_ties / (n_pairs - n_ties))
    low, high = log_odds - logits.max(axis=1), log_odds - logits.min(axis=1)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        too_many = logistic(logits + middle[:, None]) @ design.pairs > n_ties
        low, high = np.where(too_many, low, middle), np.where(too_many, middle, high)
    shifts: Floats = (low + high) / 2
    return shifts
