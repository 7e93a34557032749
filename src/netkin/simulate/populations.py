"""Random population networks, by size and density."""

import math
from typing import Any

from netkin._core.limits import check_result_size
from netkin._core.options import as_generator
from netkin.graph.chance.sampling import size_axes
from netkin.kernels._types import Floats
from netkin.simulate.calibration import choose_df
from netkin.simulate.wishart import RandomNetworks


def random_networks(
    n_nodes: int,
    density: float,
    *,
    df: float | None = None,
    edge_sd: float | None = None,
    strongest_edge: float | None = None,
    size: int | None = None,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Floats:
    """The partial correlations of G-Wishart precision matrices on random graphs.

    Parameters
    ----------
    n_nodes, density
        Each pair of nodes is an edge with the chance `density`, given that at least one is.
    df, edge_sd, strongest_edge
        One of them sets the size of the edges: the degrees of freedom of `g_wishart`, or a size
        for `calibrate_df`. The default is `edge_sd=0.15`.
    size
        The number of networks in a stack; by default there is one, `(p, p)`.
    rng
        Anything `numpy.random.default_rng` takes. A draw depends on it and on its own position,
        not on `size` or `workers`.
    workers
        Threads to use; by default, one per available CPU.
    progress
        Show a progress bar.

    Examples
    --------
    >>> from netkin import simulate
    >>> networks = simulate.random_networks(10, 0.3, size=1000, rng=0)
    >>> networks.shape, float(networks[networks != 0].std().round(2))
    ((1000, 10, 10), 0.15)
    """
    source, shape = random_source(
        n_nodes, density, (df, edge_sd, strongest_edge), size, as_generator(rng)
    )
    return source.first(math.prod(shape), workers, progress).reshape(*shape, source.p, source.p)


def random_source(
    n_nodes: int,
    density: float,
    edge_size: tuple[float | None, float | None, float | None],
    size: int | None,
    rng: Any,
) -> tuple[RandomNetworks, tuple[int, ...]]:
    """Check the arguments of `random_networks`; gives their source, and the leading axes."""
    shape = size_axes(size)
    source = RandomNetworks.checked(n_nodes, density, choose_df(n_nodes, density, *edge_size), rng)
    check_result_size(math.prod(shape) * source.p**2, "Draw fewer at a time.")
    return source, shape
