"""The result of comparing many groups, and its summaries."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.errors import listing
from netkin._core.frames import as_frame
from netkin._core.options import as_flag
from netkin._core.pvalues import PermutationTest, pvalue_text
from netkin._core.text import printable, table
from netkin.kernels._types import Flags, Floats, Integers
from netkin.networks.comparing import group_summary, summary
from netkin.networks.comparing.clusters import Clusters, cluster_groups
from netkin.networks.comparing.splitting import in_order, label_text
from netkin.networks.comparing.study import Method, PairEffects
from netkin.networks.estimating.network import Network
from netkin.networks.nulls.bootstrap import EdgeIntervals
from netkin.networks.nulls.permutation import reaches


@dataclass(frozen=True, eq=False, repr=False)
class GroupPair(PairEffects):
    """Two of many groups, with the effect sizes and counts that a `Comparison` has.

    Attributes
    ----------
    statistics, pvalues, raw_pvalues
        Keyed like `Comparison.tests`. `pvalues` are adjusted over all pairs.
    """

    statistics: dict[str, float]
    pvalues: dict[str, float]
    raw_pvalues: dict[str, float]

    def __repr__(self) -> str:
        pvalues = ", ".join(f"{name} {pvalue_text(p)}" for name, p in self.pvalues.items())
        return f"GroupPair({listing(self.labels)}: sF {self.similarity:.3f}; adjusted p: {pvalues})"


@dataclass(frozen=True, eq=False, repr=False)
class GroupingSummary:
    """Pairs of groups, summarised within and between the parts of a grouping.

    Attributes
    ----------
    a, b
        Each row's two parts; the same one twice for the pairs within it.
    n_pairs, share_different
        The pairs of groups, and the share of them whose adjusted test rejects.
    similarity, corrected, edge_correlation
        Medians over the pairs that have the value; NaN if none has.
    """

    a: Names
    b: Names
    n_pairs: Integers
    share_different: Floats
    similarity: Floats
    corrected: Floats
    edge_correlation: Floats

    def __repr__(self) -> str:
        rows = [["Pairs of groups", "Pairs", "Differ", "Median sF", "Corrected", "scor"]]
        for a, b, n_pairs, share, *medians in zip(*vars(self).values(), strict=True):
            name = f"within {printable(a)}" if a == b else f"{printable(a)}, {printable(b)}"
            rows.append([name, str(n_pairs), f"{share:.0%}", *map(summary.number_text, medians)])
        return table(rows)

    def to_frame(self) -> Any:
        """A pandas frame of these columns."""
        return as_frame(vars(self))


@dataclass(frozen=True, eq=False, repr=False)
class GroupComparison:
    """The result of `compare_groups`. Printing it gives a report.

    Attributes
    ----------
    labels, networks
        The k groups' names and estimated networks, in the order of all `(k, k)` matrices.
    omnibus
        The test of whether any of the networks differ.
    pairs
        A `GroupPair` for each pair, along the rows of the upper triangle.
    statistic, adjust, alpha
        The test behind `pvalues`, their adjustment, and the level behind `different`.
    grouping
        Each group's part of the grouping, if one was given.
    intervals
        With `bootstrap`, what `bootstrap_edges` gives for each group.
    method
        How the networks were estimated and resampled.
    """

    labels: Names
    networks: tuple[Network, ...]
    omnibus: PermutationTest
    pairs: tuple[GroupPair, ...]
    statistic: str
    adjust: str
    alpha: float
    grouping: dict[str, str] | None
    intervals: tuple[EdgeIntervals, ...] | None
    method: Method

    @property
    def n_resamples(self) -> int:
        """The resamples of the omnibus test, and of each pair that did not stop early."""
        return len(self.omnibus.null_distribution)

    @property
    def similarity(self) -> Floats:
        """sF, `(k, k)`."""
        return self._matrix([pair.similarity for pair in self.pairs])

    @property
    def corrected(self) -> Floats:
        """The corrected sF, `(k, k)`; NaN where it does not apply. `pairs` has the intervals."""
        return self._matrix(_corrected(self.pairs, "estimate"))

    @property
    def edge_correlation(self) -> Floats:
        """scor, `(k, k)`."""
        return self._matrix([pair.edge_correlation for pair in self.pairs])

    @property
    def pvalues(self) -> Floats:
        """The adjusted p-values of `statistic`, `(k, k)`, with ones on the diagonal."""
        return self._matrix([pair.pvalues[self.statistic] for pair in self.pairs])

    @property
    def different(self) -> Flags:
        """Which `pvalues` are at most `alpha`."""
        return np.asarray(reaches(self.pvalues, self.alpha))

    @property
    def notes(self) -> list[str]:
        """What a reader must know to interpret the numbers."""
        found = summary.notes(self.labels, self.networks, self.method, self.pairs)
        if n_failed := int(np.isnan(self.omnibus.null_distribution).sum()):
            failures = summary.failure_note(n_failed, self.n_resamples, self.method)
            found.append(f"Omnibus test: {failures}")
        return found

    def pair(self, a: Any, b: Any) -> GroupPair:
        """The pair of these two groups."""
        for each in self.pairs:
            if set(each.labels) == {label_text(a), label_text(b)}:
                return each
        raise ValueError(f"{a!r} and {b!r} are not two of the groups {listing(self.labels)}.")

    def clusters(self, n_clusters: int | None = None) -> Clusters:
        """Clusters of similar networks.

        By default their number has the widest silhouette among those at which every two
        clusters hold a pair that differs. If no pair differs, there is one cluster.
        """
        chance = self._matrix([pair.chance_similarity for pair in self.pairs])
        return cluster_groups(self.labels, self.similarity, chance, self.different, n_clusters)

    def summarize(self, grouping: Any = None, *, only_different: bool = False) -> GroupingSummary:
        """Summarise the pairs within and between the parts of a grouping of the groups.

        `grouping` maps each label to its part; by default it is `compare_groups`'s. With
        `only_different`, the medians are over the pairs that differ, as in the paper.
        """
        part = as_grouping(self.grouping if grouping is None else grouping, self.labels)
        only_different = as_flag("only_different", only_different)
        names = in_order(set(part.values()))
        cells: dict[frozenset[str], list[GroupPair]] = {}
        for pair in self.pairs:
            cells.setdefault(frozenset(part[label] for label in pair.labels), []).append(pair)
        rows = []
        for a, b in [*zip(names, names, strict=True), *itertools.combinations(names, 2)]:
            if pairs := cells.get(frozenset((a, b))):
                differing = [p for p in pairs if reaches(p.pvalues[self.statistic], self.alpha)]
                medians = _medians(differing if only_different else pairs)
                rows.append((a, b, len(pairs), len(differing) / len(pairs), *medians))
        first, second, *numbers = zip(*rows, strict=True)
        return GroupingSummary(first, second, *map(np.array, numbers))

    def __repr__(self) -> str:
        return group_summary.report(self)

    def to_frame(self) -> Any:
        """A pandas frame with one row per pair, and the p-values of `statistic`."""
        pairs = self.pairs
        return as_frame(
            {
                "a": [pair.labels[0] for pair in pairs],
                "b": [pair.labels[1] for pair in pairs],
                "similarity": [pair.similarity for pair in pairs],
                "corrected": _corrected(pairs, "estimate"),
                "low": _corrected(pairs, "low"),
                "high": _corrected(pairs, "high"),
                "edge_correlation": [pair.edge_correlation for pair in pairs],
                "statistic": [pair.statistics[self.statistic] for pair in pairs],
                "pvalue": [pair.pvalues[self.statistic] for pair in pairs],
                "raw_pvalue": [pair.raw_pvalues[self.statistic] for pair in pairs],
                "n_resamples": [pair.n_resamples for pair in pairs],
            }
        )

    def _matrix(self, values: Sequence[float]) -> Floats:
        matrix = np.ones((len(self.labels),) * 2)
        upper = np.triu_indices(len(matrix), 1)
        matrix[upper] = matrix.T[upper] = values
        return matrix


def as_grouping(grouping: Any, labels: Names) -> dict[str, str]:
    """Check that a mapping gives every group its part."""
    if not hasattr(grouping, "items"):
        raise TypeError(f"grouping must map each group's label to its part, not {grouping!r}.")
    part = {label_text(label): label_text(value) for label, value in grouping.items()}
    if left_out := [label for label in labels if label not in part]:
        raise ValueError(f"grouping leaves out the groups {listing(left_out)}.")
    return {label: part[label] for label in labels}


def _corrected(pairs: Sequence[GroupPair], field: str) -> list[float]:
    return [math.nan if p.corrected is None else getattr(p.corrected, field) for p in pairs]


def _medians(pairs: Sequence[GroupPair]) -> list[float]:
    columns = (
        [pair.similarity for pair in pairs],
        _corrected(pairs, "estimate"),
        [pair.edge_correlation for pair in pairs],
    )
    known = ([value for value in column if not math.isnan(value)] for column in columns)
    return [float(np.median(values)) if values else math.nan for values in known]
