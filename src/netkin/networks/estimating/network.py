"""An estimated network."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.frames import as_frame, edge_frame
from netkin.kernels._types import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """An estimated network. It is accepted wherever a network is.

    Attributes
    ----------
    weights
        `(p, p)`: partial correlations with a zero diagonal, an Ising network's log odds ratios,
        or what a function of yours gave.
    nodes
        The variables' names, or None if the data had none.
    n
        The rows used. Under pairwise deletion, the mean over pairs of variables of the rows
        that have both, as in bootnet.
    n_dropped
        The rows left out for a missing value or a missing partner.
    model
        "glasso", "pcor", "ising", or "custom" for a function.
    penalty, ebic
        The chosen penalty and its EBIC, for "glasso".
    correlation
        The kind of correlation, for "glasso" and "pcor".
    repaired
        The smallest eigenvalue of a correlation matrix that had to be repaired, or else None.
    thresholds
        Each node's intercept, for "ising".
    """

    weights: Floats
    nodes: Names | None
    n: float
    n_dropped: int
    model: str
    penalty: float | None = None
    ebic: float | None = None
    correlation: str | None = None
    repaired: float | None = None
    thresholds: Floats | None = None

    @property
    def directed(self) -> bool:
        """Whether the weights are asymmetric beyond rounding, or have self-loops."""
        weights = self.weights
        asymmetric = np.abs(weights - weights.T).max() > 1e-9 * np.abs(weights).max()
        return bool(asymmetric or weights.diagonal().any())

    @property
    def n_edges(self) -> int:
        """The number of edges."""
        return int(np.count_nonzero(self.weights)) // (1 if self.directed else 2)

    def __repr__(self) -> str:
        kind = f", {self.correlation}" if self.correlation not in (None, "pearson") else ""
        n = f"{self.n:,}" if isinstance(self.n, int) else f"{self.n:,.1f} a pair"
        text = (
            f"Network ({self.model}{kind}): {len(self.weights)} nodes, {self.n_edges} edges, "
            f"n = {n} ({self.n_dropped:,} rows dropped)"
        )
        if self.repaired is None:
            return text
        return f"{text}; matrix repaired from the eigenvalue {self.repaired:.3g}"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.weights, dtype, copy=copy)

    def to_frame(self) -> Any:
        """A pandas frame of weights, with one row per pair of nodes; ordered pairs if directed."""
        if not self.directed:
            return edge_frame(self.weights, self.nodes)
        p = len(self.weights)
        names = np.array(self.nodes) if self.nodes else np.arange(p)
        ends = {"a": np.repeat(names, p), "b": np.tile(names, p)}
        return as_frame({**ends, "weight": self.weights.ravel()})
