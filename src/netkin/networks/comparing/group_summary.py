"""A comparison of many groups in words."""

from typing import TYPE_CHECKING

from netkin._core.pvalues import pvalue_text
from netkin._core.text import printable, table, wrap
from netkin.networks.comparing import summary
from netkin.networks.correcting.interpretation import RULES_OF_USE, nearest_scenarios
from netkin.networks.nulls.permutation import reaches

if TYPE_CHECKING:
    from netkin.networks.comparing.group_results import GroupComparison, GroupPair

_ALL_PAIRS_UP_TO = 15
_PAIRS_AT_EACH_END = 5
_CELLS_A_LINE = 13  # Of the matrix, which then fits 80 characters beside short labels.


def report(result: GroupComparison, n_clusters: int | None = None) -> str:
    """The groups, the omnibus test, the pairs, the clusters and what they mean."""
    omnibus, n_pairs = result.omnibus, len(result.pairs)
    stopped = sum(pair.n_resamples < result.n_resamples for pair in result.pairs)
    sections = [
        *summary.opening(f"{len(result.labels)} groups", result.networks[0], result.method),
        summary.groups_table(result.labels, result.networks),
        f"Omnibus test of any difference: overall sF {omnibus.statistic:.3f}, "
        f"p = {pvalue_text(omnibus.pvalue)}",
        wrap(
            f"Pairs that differ at {result.alpha:g}: {result.different.sum() // 2:,} of "
            f"{n_pairs:,}, with {summary.ADJUSTMENT_TITLES[result.adjust]}. "
            f"Test: {summary.TEST_TITLES[result.statistic]}."
        ),
        _pairs(result),
        *(_matrix(result) if n_pairs > _ALL_PAIRS_UP_TO else []),
        wrap(
            f"{result.n_resamples:,} resamples for each test: {result.method.description}."
            + f" Pairs that stopped early, with valid p-values: {stopped:,}." * bool(stopped)
        ),
        *([repr(result.summarize())] if result.grouping else []),
        repr(result.clusters(n_clusters)),
        *summary.intervals(result.labels, result.intervals),
        *map(wrap, _interpretation(result)),
        *(wrap(f"Note: {note}") for note in result.notes),
    ]
    return "\n\n".join(sections)


def _pairs(result: GroupComparison) -> str:
    """All pairs from the most to the least similar, or only both ends of a long list."""

    def row(pair: GroupPair) -> list[str]:
        found = pair.corrected
        return [
            ", ".join(map(printable, pair.labels)),
            f"{pair.similarity:.3f}",
            summary.number_text(pair.chance_similarity),
            f"{found.estimate:.3f} ({found.low:.3f} to {found.high:.3f})" if found else "none",
            summary.number_text(pair.edge_correlation),
            pvalue_text(pair.pvalues[result.statistic]),
        ]

    header = ["Pair", "sF", "By chance", "Corrected sF (95%)", "scor", "p-value"]
    rows = [row(pair) for pair in sorted(result.pairs, key=lambda pair: -pair.similarity)]
    if len(rows) > _ALL_PAIRS_UP_TO:
        hidden = len(rows) - 2 * _PAIRS_AT_EACH_END
        rows[_PAIRS_AT_EACH_END:-_PAIRS_AT_EACH_END] = [[f"({hidden:,} more)", *[""] * 5]]
    return "\n".join(line.rstrip() for line in table([header, *rows]).splitlines())


def _matrix(result: GroupComparison) -> list[str]:
    """The lower triangle, in blocks of numbered columns."""
    k, similarity, different = len(result.labels), result.similarity, result.different

    def cell(i: int, j: int) -> str:
        value = f"{similarity[i, j]:.2f}".removeprefix("0")
        return "" if j >= i else value + ("*" if different[i, j] else " ")

    names = [f"{i + 1:>{len(str(k))}} {printable(name)}" for i, name in enumerate(result.labels)]
    width = max(map(len, names))
    blocks = []
    for first in range(0, k - 1, _CELLS_A_LINE):
        columns = range(first, min(first + _CELLS_A_LINE, k - 1))
        lines = [" " * width + "".join(f"{j + 1:>4} " for j in columns)]
        for i in range(first, k):
            lines.append(names[i].ljust(width) + "".join(f"{cell(i, j):>5}" for j in columns))
        blocks.append("\n".join(line.rstrip() for line in lines))
    return [f"sF of all pairs; * marks those that differ\n{blocks[0]}", *blocks[1:]]


def _interpretation(result: GroupComparison) -> list[str]:
    """The rules of use, and scenarios for the typical pair among those that differ."""
    if result.method.model not in ("glasso", "pcor"):
        return ["The paper's scale for sF holds for partial correlations, not for these weights."]
    differing = [p for p in result.pairs if reaches(p.pvalues[result.statistic], result.alpha)]
    estimates = sorted(pair.corrected.estimate for pair in differing if pair.corrected)
    if not estimates:
        return [RULES_OF_USE]
    middle = (estimates[len(estimates) // 2] + estimates[(len(estimates) - 1) // 2]) / 2.0
    scenarios = nearest_scenarios(middle, len(result.networks[0].weights))
    return [
        RULES_OF_USE,
        f"The pairs that differ have a median corrected sF of {middle:.2f}. {scenarios}",
    ]
