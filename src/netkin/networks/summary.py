"""A comparison in words."""

import math
from typing import TYPE_CHECKING

from netkin._core.text import printable, table, wrap

if TYPE_CHECKING:
    from netkin.networks.comparison import Comparison

_TEST_TITLES = {
    "max_difference": "Largest edge difference (M)",
    "strength": "Global strength difference (S)",
    "similarity": "Similarity (sF)",
}
_MODEL_TITLES = {"glasso": "EBICglasso", "pcor": "Partial-correlation"}
_ROWS_FOR_UNBIASED_SF = 2000  # Ulitzsch et al.'s advice.
_UNEQUAL_SIZES = 2.0


def report(result: "Comparison") -> str:
    """The variables, the groups, the effect sizes, the tests and any notes."""
    first = result.networks[0]
    labels = [printable(label) for label in result.labels]
    variables = ", ".join(map(printable, first.nodes)) if first.nodes else "unnamed"
    low, high = result.chance_interval
    scor = "undefined" if math.isnan(result.edge_correlation) else f"{result.edge_correlation:.3f}"
    design = "paired rows" if result.paired else "rows"
    scaling = "standardised within groups" if result.standardized else "not standardised"
    decimals = max(3, len(str(result.n_resamples)))  # So that no p-value prints as 0.
    sections = [
        f"{_MODEL_TITLES[first.model]} networks of {labels[0]} and {labels[1]}",
        wrap(f"Variables ({len(first.weights)}): {variables}"),
        table(
            [["Group", "n", "Rows dropped", "Edges"]]
            + [
                [label, str(network.n), str(network.n_dropped), str(network.n_edges)]
                for label, network in zip(labels, result.networks, strict=True)
            ]
        ),
        f"Similarity (sF)          {result.similarity:.3f}\n"
        f"sF by chance alone       {result.chance_similarity:.3f}"
        f"  (95% of permutations: {low:.3f} to {high:.3f})\n"
        f"Edge correlation (scor)  {scor}",
        table(
            [["Test", "Statistic", "p-value"]]
            + [
                [_TEST_TITLES[name], f"{test.statistic:.3f}", f"{test.pvalue:.{decimals}f}"]
                for name, test in result.tests.items()
            ]
        ),
        f"{result.n_resamples:,} permutations of {design}, {scaling}.",
        *(wrap(f"Note: {note}") for note in notes(result)),
    ]
    return "\n\n".join(sections)


def notes(result: "Comparison") -> list[str]:
    """What a reader must know to interpret the numbers."""
    found = []
    groups = list(zip(result.labels, result.networks, strict=True))
    empty = [repr(label) for label, network in groups if network.n_edges == 0]
    if empty:
        found.append(f"No edges were found in {' or '.join(empty)}; sF then says little.")
    if math.isnan(result.edge_correlation):
        found.append("scor is undefined, because a network's edge weights have no variance.")
    if result.n_constant:
        found.append(
            f"In {result.n_constant:,} permutations a column was constant within a group. "
            "It had no edges in that group, and the permutation was kept."
        )
    if result.n_failed:
        found.append(failure_note(result))
    smaller, larger = sorted(network.n for network in result.networks)
    if smaller < _ROWS_FOR_UNBIASED_SF:
        found.append(
            f"With under {_ROWS_FOR_UNBIASED_SF:,} rows in a group, sampling noise biases sF. "
            "Read it against the sF by chance alone, not against 1."
        )
    if larger >= _UNEQUAL_SIZES * smaller and result.networks[0].model == "glasso":
        found.append(
            "The groups differ much in size, and the smaller tends to get fewer edges for that "
            "reason alone. The tests allow for it; edge counts, sF and scor do not."
        )
    return found


def failure_note(result: "Comparison") -> str:
    """Say how many permutations failed, and what was done with them."""
    return (
        f"In {result.n_failed:,} of {result.n_resamples:,} permutations a network could not be "
        "estimated (a singular matrix, or the solver's cap on steps). They count as extreme, "
        "which can only raise the p-values."
    )
