"""A comparison in words."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from netkin._core.errors import listing
from netkin._core.pvalues import pvalue_text
from netkin._core.text import printable, table, wrap
from netkin.networks.comparing.differences import EdgeTests, NodeTests
from netkin.networks.comparing.study import Method, PairEffects
from netkin.networks.correcting.interpretation import interpret
from netkin.networks.estimating.network import Network
from netkin.networks.nulls.bootstrap import EdgeIntervals
from netkin.networks.nulls.permutation import reaches

if TYPE_CHECKING:
    from netkin.networks.comparing.comparison import Comparison

TEST_TITLES = {
    "max_difference": "Largest edge difference (M)",
    "strength": "Global strength difference (S)",
    "similarity": "Similarity (sF)",
}
ADJUSTMENT_TITLES = {
    "max": "step-down max-statistic adjustment",
    "holm": "Holm's adjustment",
    "bonferroni": "Bonferroni's adjustment",
    "fdr": "false discovery rate control",
    "none": "no adjustment",
}
_MODEL_TITLES = {
    "glasso": "EBICglasso",
    "pcor": "Partial-correlation",
    "ising": "Ising",
    "custom": "Custom",
}
_CORRELATION_TITLES = {"pearson": "Pearson", "spearman": "Spearman", "polychoric": "Polychoric"}
_UNEQUAL_SIZES = 2.0
_MOST_ROWS = 5  # Of the edges, and of the nodes, that differ.


def report(result: Comparison, details: bool = False) -> str:
    """The groups, the effect sizes, the tests, where the networks differ, and what it means.

    With `details`, every edge and node is listed.
    """
    tests = [
        [TEST_TITLES[name], f"{test.statistic:.3f}", pvalue_text(test.pvalue)]
        for name, test in result.tests.items()
    ]
    sections = [
        *opening(" and ".join(map(printable, result.labels)), result.networks[0], result.method),
        groups_table(result.labels, result.networks),
        _effects(result),
        table([["Test", "Statistic", "p-value"], *tests]),
        wrap(f"{result.n_resamples:,} resamples: {result.method.description}."),
        _differing(result.edges, "edges", result, details),
        *_spread(result.edges, result.labels),
        _differing(result.nodes, "node measures", result, details),
        *intervals(result.labels, result.intervals),
        *map(wrap, interpretation(result)),
        *(wrap(f"Note: {note}") for note in result.notes),
    ]
    return "\n\n".join(sections)


def opening(whose: str, network: Network, method: Method) -> list[str]:
    """The title with the method, and the variables."""
    how = f"{method.missing} deletion"
    if method.model in ("glasso", "pcor"):
        how = f"{_CORRELATION_TITLES[method.correlation]} correlations, {how}"
    variables = ", ".join(map(printable, network.nodes)) if network.nodes else "unnamed"
    return [
        f"{_MODEL_TITLES[method.model]} networks of {whose}\n{how[0].upper()}{how[1:]}",
        wrap(f"Variables ({len(network.weights)}): {variables}"),
    ]


def groups_table(labels: Sequence[str], networks: Sequence[Network]) -> str:
    """Each group's rows and edges. Under pairwise deletion n is a mean."""
    rows = [
        [printable(label), f"{round(each.n, 1):.10g}", str(each.n_dropped), str(each.n_edges)]
        for label, each in zip(labels, networks, strict=True)
    ]
    return table([["Group", "n", "Rows dropped", "Edges"], *rows])


def intervals(labels: Sequence[str], found: Sequence[EdgeIntervals] | None) -> list[str]:
    """Each group's strongest edges with their bootstrap intervals, if there are any."""
    return [f"{printable(label)}: {each}" for label, each in zip(labels, found or (), strict=False)]


def number_text(value: float) -> str:
    """Three decimals, or a word in place of NaN."""
    return "undefined" if math.isnan(value) else f"{value:.3f}"


def _effects(result: Comparison) -> str:
    low, high = map(number_text, result.chance_interval)
    found = result.corrected
    corrected = "none; see the note"
    if found is not None:
        interval = f"{found.confidence:.0%} interval: {found.low:.3f} to {found.high:.3f}"
        corrected = f"{found.estimate:.3f}  ({interval})"
    return (
        f"Similarity (sF)          {result.similarity:.3f}\n"
        f"sF by chance alone       {number_text(result.chance_similarity)}"
        f"  (95% of resamples: {low} to {high})\n"
        f"Corrected sF             {corrected}\n"
        f"Edge correlation (scor)  {number_text(result.edge_correlation)}"
    )


def _differing(tests: EdgeTests | NodeTests, things: str, result: Comparison, details: bool) -> str:
    count = int(reaches(tests.pvalue, result.alpha).sum())
    line = (
        f"{things.capitalize()} that differ at {result.alpha:g}: {count:,} of {len(tests):,} "
        f"({ADJUSTMENT_TITLES[tests.adjust]})"
    )
    shown = len(tests) if details else min(count, _MOST_ROWS)
    line += f". The {shown} clearest:" if shown < count else "."
    return wrap(line) + (f"\n{tests.to_text(result.labels, shown)}" if shown else "")


def _spread(edges: EdgeTests, labels: tuple[str, str]) -> list[str]:
    """Whether the distance comes from a few edges or from many; nothing if it is 0."""
    differences = edges.distribution
    if len(differences) == 0:
        return []
    low, lower, upper, high = np.quantile(differences, [0.0, 0.25, 0.75, 1.0])
    n_for_half = int(np.searchsorted(np.sort(edges.share)[::-1].cumsum(), 0.5)) + 1
    text = (
        f"Edge differences ({printable(labels[0])} minus {printable(labels[1])}): "
        f"{len(differences):,} not 0, from {low:.3f} to {high:.3f}, the middle half from "
        f"{lower:.3f} to {upper:.3f}. Half of the squared distance comes from "
        f"{n_for_half:,} of them."
    )
    return [wrap(text)]


def interpretation(result: Comparison) -> list[str]:
    """What the similarity means, in plain paragraphs."""
    first, second = result.networks
    return interpret(
        similarity=result.similarity,
        edge_correlation=result.edge_correlation,
        pvalue=result.tests["similarity"].pvalue,
        sizes=(round(first.n), round(second.n)),
        n_nodes=len(first.weights),
        density=(first.n_edges + second.n_edges) / (2 * len(result.edges)),
        corrected=result.corrected,
        model=result.method.model,
        alpha=result.alpha,
    )


def notes(
    labels: Sequence[str],
    networks: Sequence[Network],
    method: Method,
    pairs: Sequence[PairEffects],
) -> list[str]:
    """What a reader must know to interpret the numbers of one pair or of many."""
    found = list(method.notes)
    reasons = [pair.corrected_reason for pair in pairs if pair.corrected_reason]
    if reasons:
        some = f" for {len(reasons):,} pairs; in the first" * (len(reasons) < len(pairs))
        found.append(f"No corrected sF{some}: {reasons[0]}")
    repaired = {
        label: each.repaired
        for label, each in zip(labels, networks, strict=True)
        if each.repaired is not None
    }
    if repaired:
        found.append(
            f"The correlations of {listing(repaired)} were not positive definite (smallest "
            f"eigenvalue {min(repaired.values()):.3g}), and were replaced by the nearest that are."
        )
    empty = [label for label, each in zip(labels, networks, strict=True) if each.n_edges == 0]
    if empty:
        found.append(f"No edges were found in {listing(empty)}; sF then says little.")
    if any(math.isnan(pair.edge_correlation) for pair in pairs):
        found.append("scor is undefined where a network's edge weights have no variance.")
    if n_constant := sum(pair.n_constant for pair in pairs):
        found.append(
            f"In {n_constant:,} resamples a column was constant within a group. "
            "It had no edges in that group, and the resample was kept."
        )
    if n_failed := sum(pair.n_failed for pair in pairs):
        found.append(failure_note(n_failed, sum(pair.n_resamples for pair in pairs), method))
    sizes = [network.n for network in networks]
    if max(sizes) >= _UNEQUAL_SIZES * min(sizes) and method.model in ("glasso", "ising"):
        found.append(
            "The groups differ much in size, and a smaller one tends to get fewer edges for that "
            "reason alone. The tests allow for it; edge counts, scor and the uncorrected sF do not."
        )
    return found


def failure_note(n_failed: int, n_resamples: int, method: Method) -> str:
    """Say how many resamples failed, and what was done with them."""
    is_by_pairs = method.correlation == "polychoric" or method.missing == "pairwise"
    can_repair = is_by_pairs and method.model == "glasso" and not method.repair
    return (
        f"In {n_failed:,} of {n_resamples:,} resamples a network could not be estimated (a "
        "matrix that is not positive definite, or a solver's cap on steps). They count as "
        "extreme, which can only raise the p-values."
    ) + " The repair option keeps those whose matrix is not positive definite." * can_repair
