"""What theory says of path length and clustering in four models: Table 1 of van Wijk et al."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from netkin._core.frames import as_frame
from netkin._core.options import as_choice, as_count, as_number
from netkin._core.text import table

MODELS = ("ring_lattice", "erdos_renyi", "watts_strogatz", "barabasi_albert")


@dataclass(frozen=True)
class Expression:
    """One entry of Table 1.

    Attributes
    ----------
    formula, table_value
        The entry as the table gives it, and its value.
    kind
        An "approximation" comes near the model's mean. A "scaling law" only says how the
        mean changes with size: its value can be wrong many times over.
    exact
        The model's true mean, or None where no closed form is known.
    """

    formula: str
    table_value: float
    kind: Literal["approximation", "scaling law"]
    exact: float | None = None


@dataclass(frozen=True, repr=False)
class ModelExpressions:
    """The result of `model_expressions`: an `Expression` for each of the two measures."""

    model: str
    path_length: Expression
    clustering: Expression

    def _entries(self) -> dict[str, Expression]:
        return {"path_length": self.path_length, "clustering": self.clustering}

    def __repr__(self) -> str:
        rows = [[self.model, "Formula", "Value", "Kind", "Exact"]]
        for name, entry in self._entries().items():
            exact = "unknown" if entry.exact is None else f"{entry.exact:.4g}"
            rows.append([name, entry.formula, f"{entry.table_value:.4g}", entry.kind, exact])
        return table(rows)

    def to_frame(self) -> Any:
        """A pandas frame with one row for each measure."""
        rows = [{"measure": name, **asdict(entry)} for name, entry in self._entries().items()]
        return as_frame({column: [row[column] for row in rows] for column in rows[0]})


def model_expressions(model: str, n: int, k: float, p: float | None = None) -> ModelExpressions:
    """Path length and clustering of an undirected, binary model graph, from theory.

    Parameters
    ----------
    model
        "ring_lattice", "erdos_renyi", "watts_strogatz" or "barabasi_albert".
    n, k
        The number of nodes and the average degree.
    p
        The rewiring probability, for "watts_strogatz" only.

    Returns
    -------
    ModelExpressions
        Table 1 of van Wijk, Stam and Daffertshofer (2010). Exact values are known for a lattice
        of even degree, and for the clustering of a random graph with a fixed number of edges.
        As in `clustering`, a node with under two neighbours counts as 0.

    Examples
    --------
    >>> from netkin import graph
    >>> graph.model_expressions("ring_lattice", 100, 10)
    ring_lattice                  Formula   Value           Kind   Exact
    path_length                 N / (2 k)       5  approximation   5.455
    clustering    3 (k - 2) / (4 (k - 1))  0.6667  approximation  0.6667
    """
    model = as_choice("model", model, MODELS)
    n = as_count("n", n, 3)
    k = as_number("k", k, 2, n - 1)
    if (p is None) == (model == "watts_strogatz"):
        raise ValueError('Give p, the rewiring probability, for "watts_strogatz" and for no other.')
    if p is not None:
        entries = _watts_strogatz(n, k, as_number("p", p, 0, 1))
    elif model == "ring_lattice":
        entries = _ring_lattice(n, k)
    elif model == "erdos_renyi":
        entries = (
            Expression("ln N / ln k", math.log(n) / math.log(k), "approximation"),
            Expression("k / N", k / n, "approximation", _random_clustering(n, k)),
        )
    else:
        entries = (
            Expression("ln N / ln ln N", math.log(n) / math.log(math.log(n)), "scaling law"),
            Expression("N^-0.75", n**-0.75, "scaling law"),
        )
    return ModelExpressions(model, *entries)


def _ring_lattice(n: int, k: float) -> tuple[Expression, Expression]:
    length, clustering = _exact_lattice(n, int(k) // 2) if k % 2 == 0 else (None, None)
    return (
        Expression("N / (2 k)", n / (2 * k), "approximation", length),
        Expression(
            "3 (k - 2) / (4 (k - 1))", 0.75 * (k - 2) / (k - 1), "approximation", clustering
        ),
    )


def _exact_lattice(n: int, reach: int) -> tuple[float, float]:
    """Path length and clustering when each node is joined to `reach` nodes on either side."""

    def steps_to_all_within(offset: int) -> int:
        full, rest = divmod(offset, reach)
        return reach * full * (full + 1) // 2 + rest * (full + 1)

    length = (steps_to_all_within(n // 2) + steps_to_all_within((n - 1) // 2)) / (n - 1)
    # In a dense lattice, neighbours on opposite sides also meet round the back of the ring.
    overlap = max(0, 3 * reach - n + 1)
    triangles = (3 * reach * (reach - 1) + overlap * (overlap + 1)) // 2
    return length, triangles / math.comb(2 * reach, 2)


def _random_clustering(n: int, k: float) -> float:
    """The mean over all graphs with this many edges.

    Given a node's degree, the other edges fall evenly on the pairs that do not include it.
    """
    edges, elsewhere = int(n * k / 2 + 0.5), math.comb(n - 1, 2)

    # The degree is hypergeometric. Its law follows from the ratios of successive terms.
    degree = np.arange(max(0, edges - elsewhere), min(n - 1, edges, int(4 * k) + 100) + 1.0)
    below = degree[:-1]
    ratios = (n - 1 - below) * (edges - below) / ((below + 1) * (elsewhere - edges + below + 1))
    log_odds = np.concatenate([[0], np.cumsum(np.log(ratios))])
    closed = np.where(degree >= 2, (edges - degree) / elsewhere, 0)
    return float(np.average(closed, weights=np.exp(log_odds - log_odds.max())))


def _watts_strogatz(n: int, k: float, p: float) -> tuple[Expression, Expression]:
    length, clustering = _ring_lattice(n, k)
    u = p * k * n
    # The table gives f only far from u = 1: a constant, which is the lattice's, and ln(u) / u.
    if u < 1:
        formula, value = "(N / k) / 2", length.table_value
    else:
        formula, value = "(N / k) ln(u) / u, u = p k N", n / k * math.log(u) / u
    return (
        Expression(formula, value, "scaling law", length.exact if p == 0 else None),
        Expression(
            "C_lattice (1 - p)^3",
            clustering.table_value * (1 - p) ** 3,
            "approximation",
            clustering.exact if p == 0 else None,
        ),
    )
