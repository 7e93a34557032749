"""Choose among models of one graph."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.frames import as_frame
from netkin._core.text import printable, table
from netkin.ergm.results import Fit, as_fit
from netkin.kernels._types import Floats


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison:
    """What `compare_models` returns, in the order given. `aic_error` is Monte Carlo error."""

    labels: tuple[str, ...]
    aic: Floats
    aic_error: Floats
    delta_aic: Floats
    weights: Floats
    explained_deviance: Floats

    def to_frame(self) -> Any:
        """A pandas frame with one row per model."""
        columns = dict(vars(self))
        return as_frame({"model": columns.pop("labels")} | columns)

    def __repr__(self) -> str:
        rows = [["Model", "AIC", "+-", "Delta", "Weight", "Explained deviance"]]
        for k, label in enumerate(self.labels):
            figures = (f"{column[k]:,.1f}" for column in (self.aic, self.aic_error, self.delta_aic))
            ending = f"{self.weights[k]:.3f}", f"{self.explained_deviance[k]:,.1f}"
            rows.append([printable(label), *figures, *ending])
        return table(rows)


def compare_models(fits: Iterable[Fit] | Mapping[Any, Fit]) -> ModelComparison:
    """Rank fits to one graph by AIC. A mapping's keys label them.

    A model's Akaike weight is exp(-delta / 2) as a share of the sum over the models, where delta
    is its AIC less the smallest.

    Examples
    --------
    >>> import numpy as np
    >>> from netkin import ergm
    >>> ties = np.random.default_rng(0).random((20, 20)) < 0.2
    >>> ranking = ergm.compare_models([ergm.fit(ties, "edges"), ergm.fit(ties, "edges + mutual")])
    >>> ranking.labels, float(ranking.weights.sum().round(9))
    (('edges', 'edges + mutual'), 1.0)
    """
    if not isinstance(fits, Iterable):
        raise TypeError("fits must be a list or a mapping of results of ergm.fit.")
    named = dict(fits) if isinstance(fits, Mapping) else dict(enumerate(fits))
    if not named:
        raise ValueError("fits is empty.")
    checked = [as_fit(fit, f"fits[{key!r}]") for key, fit in named.items()]
    first = _identity(checked[0])
    for key, fit in named.items():
        if (own := _identity(fit)) != first:
            difference = next(aspect for aspect in own if own[aspect] != first[aspect])
            raise ValueError(
                f"fits[{key!r}] differs from the first fit in {difference}, so their likelihoods "
                "cannot be compared."
            )
    labels = map(str, fits) if isinstance(fits, Mapping) else (" + ".join(f.terms) for f in checked)
    figures = [(fit.aic, 2 * fit.log_likelihood_error, fit.explained_deviance) for fit in checked]
    aic, errors, explained = np.array(figures).T
    delta = aic - aic.min()
    support = np.exp(-delta / 2)
    return ModelComparison(tuple(labels), aic, errors, delta, support / support.sum(), explained)


def _identity(fit: Fit) -> dict[str, object]:
    """What fits must share. Equal graphs have equal bytes, since each node's targets are sorted."""
    graph = fit.graph
    return {
        "its graph": (graph.directed, graph.starts.tobytes(), graph.targets.tobytes()),
        "fixed_edges": fit.fixed_edges,
        "its use of pseudo-likelihood": fit.method == "mple",
    }
