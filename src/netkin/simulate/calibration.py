"""The degrees of freedom that give random networks edges of a wanted size."""

import functools
import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from netkin._core.options import as_number
from netkin.simulate.wishart import LOWEST_DF, RandomNetworks, as_graph_law

_FEWEST, _MOST = {"edge_sd": 2, "strongest_edge": 48}, 8_000  # Networks a step.
_STEPS, _NEAR = 12, 0.02
_MOST_CHEAP_NODES = 30


class _Effort(NamedTuple):
    edges: int  # Drawn for each step of the search.
    close: float  # The relative miss at which it stops.
    sampler: dict[str, Any]  # Changes to the `Wishart` law's effort.


_FINE = _Effort(200_000, 0.003, {})
# Large networks need the Gibbs sampler, whose cost grows with the cube of their size.
_COARSE = _Effort(15_000, 0.008, {"tries": 5, "sweeps": 5})


def calibrate_df(
    n_nodes: int,
    density: float,
    *,
    edge_sd: float | None = None,
    strongest_edge: float | None = None,
) -> float:
    """The `df` at which `random_networks` has edges of a given size. Give one of the sizes.

    It is found by simulation with a fixed seed, so it is always the same, and it is remembered.
    The size is met to about 1%, or 2% above 30 nodes.

    Parameters
    ----------
    n_nodes, density
        As for `random_networks`.
    edge_sd
        The root mean square of the edges that are present.
    strongest_edge
        The median, over networks, of the largest absolute weight.

    Examples
    --------
    >>> from netkin import simulate
    >>> round(simulate.calibrate_df(10, 0.5, edge_sd=0.15))
    37
    """
    p, density = as_graph_law(n_nodes, density)
    if (edge_sd is None) == (strongest_edge is None):
        raise ValueError("Give one of edge_sd and strongest_edge.")
    name = "strongest_edge" if edge_sd is None else "edge_sd"
    target = as_number(name, strongest_edge if edge_sd is None else edge_sd, 1e-4, 0.99)
    return _search(p, density, name, target)


def choose_df(
    n_nodes: int,
    density: float,
    df: float | None,
    edge_sd: float | None,
    strongest_edge: float | None,
) -> float:
    """The degrees of freedom that one of the three options asks for; by default an sd of 0.15."""
    n_given = sum(each is not None for each in (df, edge_sd, strongest_edge))
    if n_given > 1:
        raise ValueError("Give only one of df, edge_sd and strongest_edge: each sets edges' size.")
    if df is not None:
        return df
    sd = edge_sd if n_given else 0.15
    return calibrate_df(n_nodes, density, edge_sd=sd, strongest_edge=strongest_edge)


@functools.lru_cache(maxsize=1024)
def _search(p: int, density: float, name: str, target: float) -> float:
    """Newton's method, on the rule that an edge's variance is about 1 / (df + offset)."""
    offset, n_edges = 1.0 + density * (p - 2), max(density * p * (p - 1) / 2, 1.0)
    effort = _FINE if p <= _MOST_CHEAP_NODES else _COARSE
    count = min(max(round(effort.edges / n_edges), _FEWEST[name]), _MOST)
    in_sds = 1.0 if name == "edge_sd" else math.sqrt(2.0 * math.log(n_edges + 0.3))
    df, misses = max((in_sds / target) ** 2 - offset, LOWEST_DF), {}
    for _ in range(_STEPS):
        df = round(df, 2)  # The last digits of a sum differ between processors.
        source = RandomNetworks.checked(p, density, df, np.random.default_rng(0))
        source = replace(source, law=source.law._replace(**effort.sampler))
        networks = source.first(count, workers=1).reshape(count, -1)
        if name == "edge_sd":
            found = math.sqrt(np.vdot(networks, networks) / np.count_nonzero(networks))
        else:
            found = float(np.median(np.abs(networks).max(axis=1)))
        misses[df] = abs(found / target - 1.0)
        if misses[df] < effort.close or (df == LOWEST_DF and found < target):
            break
        df = max((df + offset) * (found / target) ** 2 - offset, LOWEST_DF)
    best = min(misses, key=misses.__getitem__)
    if misses[best] > _NEAR:
        raise ValueError(
            f"{name}={target:g} is out of reach with {p} nodes and the density {density:g}: "
            f"df={df:g} gives {found:.3g}. Ask for smaller edges, or a lower density."
        )
    return best
