"""The network-based statistic: which connected sets of edges differ between two groups."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.frames import as_frame, node_labels
from netkin._core.options import as_choice, as_count, as_key, as_number
from netkin._core.pvalues import pvalue_text, resampled_pvalues
from netkin._core.text import printable, table, wrap
from netkin.graph.groups.cohort import Cohort, as_cohort
from netkin.graph.groups.design import Design, as_design, describe
from netkin.graph.groups.linear_model import MAX_PERMUTATIONS, LinearModel, Outcomes
from netkin.kernels._random import Key
from netkin.kernels._types import Floats, Integers
from netkin.kernels.graph._clusters import largest_clusters

_SIGNS = {"two-sided": (1.0, -1.0), "greater": (1.0,), "less": (-1.0,)}
_MOST_SHOWN = 5


@dataclass(frozen=True)
class ClusterRule:
    """How edges form clusters, and how those are measured."""

    threshold: float
    size: str
    alternative: str

    def __post_init__(self) -> None:
        as_number("The threshold on t", self.threshold, 0.0, 1e6)
        as_choice("size", self.size, ("extent", "intensity"))
        as_choice("alternative", self.alternative, tuple(_SIGNS))


@dataclass(frozen=True, eq=False)
class Cluster:
    """A connected set of edges that all differ in one direction.

    Attributes
    ----------
    stronger_in
        The label of the group with the larger weights.
    edges
        `(edges, 2)`: the positions of each edge's nodes.
    size
        The number of edges, or their summed excess of |t| over the threshold.
    pvalue
        With the chance of any false cluster controlled. It holds for the cluster as a whole,
        and for no single edge.
    """

    stronger_in: str
    edges: Integers
    size: float
    pvalue: float

    @property
    def n_nodes(self) -> int:
        """The number of nodes that the edges touch."""
        return len(np.unique(self.edges))


@dataclass(frozen=True, eq=False, repr=False)
class NetworkBasedStatistic:
    """What `network_based_statistic` returns.

    Attributes
    ----------
    clusters
        All clusters, largest first.
    t, difference
        `(nodes, nodes)`: each edge's t, and the first group's mean minus the second's, at
        equal covariates.
    null_distribution
        The size of the largest cluster in each permutation.
    nodes, design, covariates, rule, notes
        The nodes' names, the groups, the covariates in the model, the options, and remarks.
    """

    clusters: tuple[Cluster, ...]
    t: Floats
    difference: Floats
    null_distribution: Floats
    nodes: Names | None
    design: Design
    covariates: Names
    rule: ClusterRule
    notes: Names

    @property
    def pvalue(self) -> float:
        """The largest cluster's p-value; 1 if no edge passes the threshold."""
        return self.clusters[0].pvalue if self.clusters else 1.0

    def to_frame(self) -> Any:
        """A pandas frame with one row for each edge of each cluster."""
        counts = [len(cluster.edges) for cluster in self.clusters]
        a, b = np.vstack([np.empty((0, 2), int), *(each.edges for each in self.clusters)]).T
        names = node_labels(self.nodes, len(self.t))
        return as_frame(
            {
                "cluster": np.repeat(np.arange(1, len(counts) + 1), counts),
                "a": names[a],
                "b": names[b],
                "difference": self.difference[a, b],
                "t": self.t[a, b],
                "cluster_pvalue": np.repeat([each.pvalue for each in self.clusters], counts),
            }
        )

    def summary(self) -> str:
        """The largest clusters, as text."""
        side = {"two-sided": "|t| > ", "greater": "t > ", "less": "t < -"}[self.rule.alternative]
        passing = f"{side}{self.rule.threshold:g}"
        if not self.clusters:
            return f"Network-based statistic: no edge has {passing}."
        rows = [["Stronger in", "Edges", "Nodes", "Size", "p, family-wise"]] + [
            [
                printable(each.stronger_in),
                f"{len(each.edges):,}",
                f"{each.n_nodes:,}",
                f"{each.size:,.6g}",
                pvalue_text(each.pvalue),
            ]
            for each in self.clusters[:_MOST_SHOWN]
        ]
        hidden = len(self.clusters) - _MOST_SHOWN
        return "\n".join(
            [
                f"Network-based statistic: clusters of edges with {passing}, by {self.rule.size}",
                table(rows),
                *([f"and {hidden:,} more, none larger"] if hidden > 0 else []),
            ]
        )

    def __repr__(self) -> str:
        opening = describe(self.design, self.covariates, len(self.null_distribution))
        return "\n\n".join([opening, self.summary(), *map(wrap, self.notes)])


def network_based_statistic(
    networks: Any,
    groups: Any,
    *,
    threshold: float = 3.1,
    size: str = "extent",
    alternative: str = "two-sided",
    covariates: Any = None,
    paired: Any = False,
    labels: Sequence[Any] | None = None,
    subjects: Iterable[Any] | None = None,
    equal_var: bool = False,
    directed: bool | None = None,
    n_resamples: int = 4999,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> NetworkBasedStatistic:
    """Find connected sets of edges that differ between two groups (Zalesky et al., 2010).

    Each edge gets a t value. Edges beyond `threshold` that differ in the same direction and
    share nodes form a cluster, whose size is compared with the largest in each permutation.

    Parameters
    ----------
    networks
        One network for each subject: a `(subjects, nodes, nodes)` stack, or a list.
    groups
        Each network's group; there must be two.
    threshold
        The t that an edge must exceed. Choose it before you see the data.
    size
        "extent" counts a cluster's edges; "intensity" sums their excess over the threshold.
    alternative
        "two-sided", or the first group's weights are "greater" or "less".
    covariates
        A frame, a mapping from names to columns, or an array, with one row for each network.
        Text and pandas categories are categories; numbers enter linearly.
    paired
        Each network's person, who has one in each group. True pairs them in their order.
    labels
        The two groups in order; by default sorted, numbers by value. Differences are first minus
        second.
    subjects
        The networks' ids, for messages.
    equal_var
        True pools the variance, as Student's t does. The default is Welch's t, and with
        covariates its extension, the HC2 standard error.
    directed
        As for `Graph`. Clusters of arcs are connected regardless of direction.
    n_resamples, rng, workers, progress
        The number of permutations, their seed, the threads, and whether to show a bar.

    Examples
    --------
    >>> import numpy as np
    >>> from netkin import graph
    >>> noise = np.random.default_rng(0).normal(size=(40, 20, 20))
    >>> noise[:20, 0, 1:6] += 4.0
    >>> networks, groups = noise + noise.transpose(0, 2, 1), ["a"] * 20 + ["b"] * 20
    >>> found = graph.network_based_statistic(networks, groups, threshold=4, rng=0)
    >>> found.clusters[0].edges.tolist(), found.pvalue < 0.01
    ([[0, 1], [0, 2], [0, 3], [0, 4], [0, 5]], True)
    """
    rule = ClusterRule(threshold, size, alternative)
    n_resamples = as_count("n_resamples", n_resamples, 1, MAX_PERMUTATIONS)
    cohort = as_cohort(networks, subjects, directed)
    design = as_design(
        cohort.subjects,
        groups,
        labels=labels,
        covariates=covariates,
        paired=paired,
        equal_var=equal_var,
    )
    model = LinearModel(design)
    return find_clusters(cohort, model, rule, as_key(rng), n_resamples, workers, progress)


def find_clusters(
    cohort: Cohort,
    model: LinearModel,
    rule: ClusterRule,
    key: Key,
    n_resamples: int,
    workers: int | None,
    progress: bool,
) -> NetworkBasedStatistic:
    """The network-based statistic of checked inputs."""
    outcomes = Outcomes(model, cohort.weights)
    # Whole-number weights can give a t of exactly the threshold. Rounding must not decide it.
    cut = rule.threshold * (1.0 + 1e-10) + 1e-12
    by_excess = rule.size == "intensity"

    def cluster(t: Floats, sign: float, largest: Floats) -> Integers:
        roots = np.empty(cohort.graph.n_nodes, np.int64)
        largest_clusters(t, cohort.ends, sign, cut, by_excess, roots, largest)
        return roots

    found = []
    for sign in _SIGNS[rule.alternative]:
        excess = sign * outcomes.t - cut
        passing = np.flatnonzero(excess > 0.0)
        roots = cluster(outcomes.t[None], sign, np.zeros(1))[cohort.ends[passing, 0]]
        for root in np.unique(roots):
            edges = passing[roots == root]
            size = float(excess[edges].sum() if by_excess else len(edges))
            found.append((model.design.labels[sign < 0], cohort.ends[edges], size))
    found.sort(key=lambda each: -each[2])

    null = np.zeros(n_resamples)

    def record(part: slice, t: Floats) -> None:
        for sign in _SIGNS[rule.alternative]:
            cluster(t, sign, null[part])

    outcomes.permute(record, key, n_resamples, workers, progress)
    return NetworkBasedStatistic(
        tuple(Cluster(*each, float(resampled_pvalues(each[2], null, "greater"))) for each in found),
        cohort.as_matrix(outcomes.t),
        cohort.as_matrix(model.differences(cohort.weights)),
        null,
        cohort.graph.nodes,
        model.design,
        model.covariates,
        rule,
        model.notes,
    )
