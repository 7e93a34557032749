"""Clusters of groups whose networks are alike."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.frames import as_frame
from netkin._core.options import as_count
from netkin._core.text import printable, wrap
from netkin.kernels._types import Flags, Floats, Integers

_WEAK_SILHOUETTE = 0.25


@dataclass(frozen=True, eq=False, repr=False)
class Clusters:
    """Groups joined by average linkage on the distance between their networks beyond chance.

    That is the root of the squared dF less its median over the pair's resamples, or else 0.

    Attributes
    ----------
    labels, membership
        The groups, and each one's cluster, numbered from 0 in the order of the groups.
    silhouette
        The mean silhouette width: near 1 for clear clusters, near 0 for arbitrary ones.
        NaN for one cluster, or one per group.
    linkage
        The whole tree, as `scipy.cluster.hierarchy.dendrogram` takes it.
    """

    labels: Names
    membership: Integers
    silhouette: float
    linkage: Floats

    @property
    def members(self) -> list[list[str]]:
        """The groups in each cluster."""
        found: list[list[str]] = [[] for _ in range(self.membership.max() + 1)]
        for label, cluster in zip(self.labels, self.membership, strict=True):
            found[cluster].append(label)
        return found

    def __repr__(self) -> str:
        title = "Clusters of similar networks"
        if not math.isnan(self.silhouette):
            weak = ", so they are barely separated" if self.silhouette < _WEAK_SILHOUETTE else ""
            title += f" (silhouette {self.silhouette:.2f}{weak})"
        lines = (
            wrap(f"{number}: {', '.join(map(printable, labels))}")
            for number, labels in enumerate(self.members)
        )
        return "\n".join([title, *lines])

    def to_frame(self) -> Any:
        """A pandas frame with one row per group."""
        return as_frame({"group": self.labels, "cluster": self.membership})


def cluster_groups(
    labels: Names, similarity: Floats, chance: Floats, different: Flags, n_clusters: int | None
) -> Clusters:
    """Cut the tree into `n_clusters`, or else at the best cut that the tests support."""
    from scipy.cluster.hierarchy import cut_tree, linkage

    k = len(labels)
    # Noise alone puts a small group far from all others, so each pair's share of it is removed.
    squares, noise = (1.0 / similarity - 1.0) ** 2, np.nan_to_num((1.0 / chance - 1.0) ** 2)
    distances = np.sqrt(np.maximum(squares - noise, 0.0))
    tree = linkage(distances[np.triu_indices(k, 1)], "average")
    cuts = {int(cut.max()) + 1: cut for cut in cut_tree(tree).T}
    if n_clusters is None:
        supported = (n for n in range(2, k + 1) if _are_told_apart(different, cuts[n]))
        n_clusters = max(supported, key=lambda n: _silhouette(distances, cuts[n]), default=1)
    cut = cuts[as_count("n_clusters", n_clusters, 1, k)]
    width = _silhouette(distances, cut) if 1 < n_clusters < k else math.nan
    return Clusters(labels, cut, width, tree)


def _are_told_apart(different: Flags, membership: Integers) -> bool:
    """Whether every two clusters have a pair of groups between them that differs."""
    apart = np.eye(membership.max() + 1, dtype=bool)
    first, second = np.nonzero(different)
    apart[membership[first], membership[second]] = True
    return bool(apart.all())


def _silhouette(distances: Floats, membership: Integers) -> float:
    """Rousseeuw's mean width, in which a group alone in its cluster counts as 0."""
    is_member = membership[:, None] == np.arange(membership.max() + 1)
    sizes, sums = is_member.sum(axis=0), distances @ is_member
    others = sizes[membership] - 1
    within = sums[is_member] / np.maximum(others, 1)
    nearest = np.where(is_member, np.inf, sums / sizes).min(axis=1)
    scale = np.maximum(np.maximum(within, nearest), np.finfo(np.float64).tiny)
    return float(np.where(others > 0, (nearest - within) / scale, 0.0).mean())
