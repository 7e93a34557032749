"""One group's network from its rows."""

from collections.abc import Callable
from typing import Any

from netkin.kernels._types import Floats
from netkin.networks.estimating.design import checked_groups
from netkin.networks.estimating.estimator import Estimator
from netkin.networks.estimating.network import Network


def estimate(
    data: Any,
    *,
    model: str | Callable[[Floats], Any] = "glasso",
    correlation: str = "pearson",
    missing: str = "listwise",
    covariates: Any = None,
    repair: bool = False,
    rule: str = "and",
    gamma: float | None = None,
    threshold: bool = False,
    refit: bool = False,
    n_penalties: int = 100,
    penalty_ratio: float = 0.01,
) -> Network:
    """Estimate the network of a `(rows, variables)` array or frame.

    Parameters
    ----------
    data
        One row per person, and more usable rows than variables.
    model
        "glasso" for EBICglasso, "pcor" for all partial correlations, unregularised, or "ising"
        for the eLasso of 0/1 answers. Or a function from a `(rows, variables)` array to `(p, p)`
        weights, which may be directed.
    correlation, missing
        `method` and `missing` of `netkin.correlation`.
    covariates
        Columns to regress out, by name, or by position in an array. They are no nodes. A column
        of text or categories gets one effect per category.
    repair
        Replace a correlation matrix that is not positive definite by the nearest one that is.
        By default such a matrix is an error.
    rule
        Whether an Ising edge needs both nodes' regressions to choose it ("and") or either ("or").
    gamma
        The EBIC's preference for sparse networks: by default 0.5, and 0.25 for "ising".
    threshold, refit, n_penalties, penalty_ratio
        As for `ebic_glasso`.

    Examples
    --------
    >>> import numpy as np, netkin
    >>> rows = np.random.default_rng(0).normal(size=(500, 4))
    >>> rows[:, 1] += rows[:, 0]
    >>> network = netkin.estimate(rows)
    >>> network.n, bool(network.weights[0, 1] > 0.5)
    (500, True)
    """
    estimator = Estimator.checked(
        model=model,
        correlation=correlation,
        missing=missing,
        repair=repair,
        rule=rule,
        gamma=gamma,
        threshold=threshold,
        refit=refit,
        n_penalties=n_penalties,
        penalty_ratio=penalty_ratio,
    )
    groups = checked_groups([data], ["data"], estimator, covariates=covariates)
    return estimator.fit(groups.samples[0])
