"""The comparison of networks by each other's predicted tie probabilities."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.frames import as_frame
from netkin._core.limits import check_limit
from netkin._core.options import as_flag, as_generator
from netkin._core.parallel import progress_bar
from netkin._core.text import printable, table
from netkin.ergm.errors import FitError
from netkin.ergm.fitting import fit as fit_graph
from netkin.ergm.model import as_graphs, as_one_graph, model_for
from netkin.ergm.prediction import density_shifts
from netkin.ergm.pseudo import Design, logistic
from netkin.ergm.results import Fit
from netkin.graph.packed import Graph
from netkin.kernels._types import Floats

MAX_NETWORKS = 2_000

_MOST_PRINTED = 8


@dataclass(frozen=True, eq=False, repr=False)
class NetworkComparison:
    """What `compare_networks` returns.

    `distance[t, s]` is the root mean square difference between network `t`'s tie probabilities
    under its own coefficients and under network `s`'s. It is not symmetric.
    """

    labels: tuple[str, ...]
    fits: tuple[Fit, ...]
    distance: Floats

    @property
    def coef(self) -> Floats:
        """The estimates, one row a network."""
        return np.array([fit.coef for fit in self.fits])

    def to_frame(self) -> Any:
        """A pandas frame with one row per ordered pair of networks."""
        targets, sources = np.nonzero(~np.eye(len(self.labels), dtype=bool))
        labels = np.array(self.labels)
        pairs = {"target": labels[targets], "source": labels[sources]}
        return as_frame(pairs | {"distance": self.distance[targets, sources]})

    def __repr__(self) -> str:
        labels = [printable(label) for label in self.labels[:_MOST_PRINTED]]
        rows = [["", *labels]]
        for label, distances in zip(labels, self.distance, strict=False):
            rows.append([label, *(f"{distance:.3f}" for distance in distances[: len(labels)])])
        hidden = len(self.labels) - len(labels)
        return (
            "Distance between each row's tie probabilities under its own fit and the column's\n"
            f"Model: {' + '.join(self.fits[0].terms)}\n\n{table(rows)}"
            + f"\nand {hidden:,} more: see to_frame()"
            * (hidden > 0)
        )


def compare_networks(
    networks: Any,
    terms: Sequence[str] | str | None = None,
    *,
    standardize: bool = True,
    match_density: bool = True,
    directed: bool | None = None,
    rng: Any = None,
    progress: bool = False,
    **options: Any,
) -> NetworkComparison:
    """Compare networks of any sizes by how alike their models predict ties.

    After Faust and Skvoretz (2002): fit one model to each network, and predict every network's
    tie probabilities from every set of coefficients.

    Parameters
    ----------
    networks
        A list, a mapping from labels, or a stack, of graphs. Or of fits with the same terms.
    standardize
        Carry a coefficient over per standard deviation of its change statistic, which grows with
        a network's size and density.
    match_density
        Shift each prediction's log odds to the density of the network that it is for.
    options
        For `fit`, such as `method`, `fixed_edges` and `workers`.

    Examples
    --------
    >>> import numpy as np
    >>> from netkin import ergm
    >>> generator = np.random.default_rng(0)
    >>> graphs = {n: generator.random((n, n)) < 0.2 for n in (20, 30, 40)}
    >>> ergm.compare_networks(graphs, ["edges", "mutual"]).distance.shape
    (3, 3)
    """
    standardize = as_flag("standardize", standardize)
    match_density = as_flag("match_density", match_density)
    named = _named(networks, directed)
    is_fitted = all(isinstance(item, Fit) for item in named.values())
    if options and is_fitted:
        raise TypeError(f"The networks are fitted already, so {next(iter(options))} has no use.")
    # Seeding from the system takes as long as comparing small fits.
    generator, fits = None if is_fitted and rng is None else as_generator(rng), []
    with progress_bar(len(named), progress) as show:
        for label, item in named.items():
            fits.append(_fitted(item, f"networks[{label!r}]", terms, directed, generator, options))
            _check_alike(fits[-1], fits[0], label)
            show(len(fits))
    if not match_density and any(fit.fixed_edges for fit in fits):
        raise ValueError("Fits with fixed_edges have no intercept, so they need match_density.")
    designs = [fit._design for fit in fits]
    coefs, distance = np.array([fit.coef for fit in fits]), np.empty((len(fits), len(fits)))
    spreads = np.array([*map(_spreads, designs)]) if standardize else None
    for target, design in enumerate(designs):
        carried = coefs if spreads is None else coefs * _scales(spreads, spreads[target])
        distance[target] = _mean_squares(design, carried, target, match_density)
    np.sqrt(distance, out=distance)
    return NetworkComparison(tuple(map(str, named)), tuple(fits), distance)


def _named(networks: Any, directed: bool | None) -> dict[Any, Any]:
    if isinstance(networks, Graph | np.ndarray):
        networks = as_graphs(networks, "networks", directed)
        if len(networks.stack_shape) != 1:
            raise ValueError(f"networks must have shape (m, n, n), not {networks.shape}.")
    if not isinstance(networks, Iterable) or isinstance(networks, str):
        raise TypeError("networks must be a list, a mapping or a stack of graphs, or of fits.")
    named = dict(networks) if isinstance(networks, Mapping) else dict(enumerate(networks))
    if len(named) < 2:
        raise ValueError(f"networks has {len(named)} entries, and a comparison needs at least 2.")
    check_limit("networks has {} entries", len(named), MAX_NETWORKS, "Compare fewer.")
    return named


def _fitted(
    item: Any, name: str, terms: Any, directed: bool | None, rng: Any, options: dict[str, Any]
) -> Fit:
    if isinstance(item, Fit):
        if terms is not None and model_for(terms, item.graph).names != item.terms:
            raise ValueError(f"{name} is a fit of other terms: {' + '.join(item.terms)}.")
        return item
    if terms is None:
        raise TypeError(f"{name} is not a Fit, so terms are needed.")
    graph = as_one_graph(item, name, directed)
    try:
        return fit_graph(graph, terms, rng=rng, **options)
    except ValueError as error:
        kind = type(error) if isinstance(error, FitError) else ValueError
        raise kind(f"{name}: {error}") from None


def _check_alike(fit: Fit, first: Fit, label: Any) -> None:
    if fit.graph.directed != first.graph.directed:
        raise ValueError(
            f"Of networks[{label!r}] and the first network, only one is directed. "
            "Pass directed=True to treat edges as mutual ties."
        )
    if fit.terms != first.terms:
        raise ValueError(f"networks[{label!r}] has other terms than the first, or another order.")


def _spreads(design: Design) -> Floats:
    """The standard deviation of each change statistic over the pairs; exactly 0 if constant."""
    shares, offsets = design.pairs / design.pairs.sum(), design.changes - design.changes[0]
    spreads: Floats = np.sqrt(shares @ (offsets - shares @ offsets) ** 2)
    return spreads


def _scales(spreads: Floats, own: Floats) -> Floats:
    """What carries each network's coefficients over to one whose spreads are `own`."""
    varies = (spreads > 0) & (own > 0)
    scales: Floats = np.divide(spreads, own, out=np.ones_like(spreads), where=varies)
    return scales


def _mean_squares(design: Design, coefs: Floats, own: int, match_density: bool) -> Floats:
    """How far each row of coefficients predicts from the row `own`, a block of rows at a time."""
    height, out = max(1, 2**20 // len(design.pairs)), np.empty(len(coefs))
    blocks = [slice(first, first + height) for first in range(0, len(coefs), height)]
    reference = None
    for block in (blocks.pop(own // height), *blocks):  # The block with that row comes first.
        logits = coefs[block] @ design.changes.T
        if match_density:
            logits += density_shifts(design, logits)[:, None]
        predicted = logistic(logits)
        if reference is None:
            reference = predicted[own % height]
        out[block] = (predicted - reference) ** 2 @ design.pairs
    out /= design.pairs.sum()
    return out
