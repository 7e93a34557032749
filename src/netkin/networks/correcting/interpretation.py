"""What an sF means, by the guidelines of Ulitzsch, Khanna, Rhemtulla and Domingue."""

import math

from netkin.networks.correcting.corrected import CorrectedSimilarity

ROWS_FOR_UNBIASED_SF = 2000
RULES_OF_USE = (
    "The authors of sF give two rules of use: read it only after a test has found that the "
    f"networks differ, and only if each group has over {ROWS_FOR_UNBIASED_SF:,} rows. The "
    "corrected sF and its interval need neither rule."
)

# Their Table 1, by nodes and sF. It calls the edges of the .9 and .8 rows missing, but its
# figures are those of halved edges; removing them gives .82 and .67 at 10 nodes.
_EDGE_CHANGES = {
    10: {
        0.9: "halving 20% of the edges",
        0.8: "halving 90% of the edges",
        0.7: "reversing the sign of 20% of the edges",
        0.6: "reversing the sign of 40% of the edges",
    },
    20: {
        0.9: "halving 10% of the edges",
        0.8: "halving 60% of the edges",
        0.7: "reversing the sign of 10% of the edges",
        0.6: "reversing the sign of 30% of the edges",
        0.5: "reversing the sign of 60% of the edges",
    },
}
_FACTOR_CORRELATIONS = {
    10: {0.9: 0.95, 0.8: 0.80, 0.7: 0.05, 0.6: -0.99},
    20: {0.9: 0.95, 0.8: 0.75, 0.7: -0.99},
}
_HALF_STEP = 0.05
_NEAR_NODES = range(7, 31)
_SPARSE, _DENSE = 0.3, 0.7  # The table's networks have half of all possible edges.
_SAME_PATTERN, _CLEAR_DIFFERENCE = 0.9, 0.85


def interpret(
    *,
    similarity: float,
    edge_correlation: float,
    pvalue: float,
    sizes: tuple[float, float],
    n_nodes: int,
    density: float,
    corrected: CorrectedSimilarity | str | None = None,
    model: str = "glasso",
    alpha: float = 0.05,
) -> list[str]:
    """Paragraphs on whether this result meets the rules of use, and on what its size means."""
    differ, large = pvalue <= alpha, min(sizes) > ROWS_FOR_UNBIASED_SF
    paragraphs = [_first_rule(differ, pvalue, alpha), _second_rule(large, min(sizes))]
    if model not in ("glasso", "pcor"):
        return [
            *paragraphs,
            "The published scenarios for sF are for partial correlations. These weights are on "
            "another scale, so compare their sF only with others of the same estimator.",
        ]
    if isinstance(corrected, CorrectedSimilarity):
        if corrected.high == 1.0:
            value = corrected.low
            lead = f"its interval runs from identical networks down to {value:.2f}."
        else:
            value = corrected.estimate
            lead = f"is {value:.2f}."
        reading = f"The corrected sF needs neither rule, and {lead} "
        reading += nearest_scenarios(value, n_nodes)
    elif differ and large:
        reading = nearest_scenarios(similarity, n_nodes)
    else:
        return paragraphs
    paragraphs.append(" ".join([reading, *_caveats(n_nodes, density)]))
    if differ and large and similarity < _CLEAR_DIFFERENCE and edge_correlation > _SAME_PATTERN:
        paragraphs.append(
            f"scor is high ({edge_correlation:.2f}) although sF is not. scor ignores the edges' "
            "overall size, so the networks may share a pattern and differ in strength."
        )
    return paragraphs


def nearest_scenarios(similarity: float, n_nodes: int) -> str:
    """The entries of Table 1 that are nearest in sF and in size, as a sentence."""
    nodes = 10 if n_nodes < math.sqrt(10 * 20) else 20
    changes = _EDGE_CHANGES[nodes]
    lead = f"In the authors' scenarios of {nodes} nodes,"
    if similarity > max(changes) + _HALF_STEP:
        return (
            f"{lead} {similarity:.2f} is nearer to identical networks than to the mildest "
            f"change listed, {changes[max(changes)]} (sF {max(changes):.1f})."
        )
    if similarity < min(changes) - _HALF_STEP:
        return (
            f"{lead} {similarity:.2f} is beyond the most severe change listed, "
            f"{changes[min(changes)]} (sF {min(changes):.1f})."
        )
    level = min(changes, key=lambda each: abs(each - similarity))
    sentence = f"{lead} the sF nearest to {similarity:.2f} is {level:.1f}, from {changes[level]}"
    if level in _FACTOR_CORRELATIONS[nodes]:
        correlation = _FACTOR_CORRELATIONS[nodes][level]
        sentence += f", or from splitting one factor into two that correlate {correlation:.2f}"
    return f"{sentence}."


def _first_rule(differ: bool, pvalue: float, alpha: float) -> str:
    rule = "Rule 1: read sF only after a test has found that the networks differ."
    if differ:
        return f"{rule} Met: the sF test has p = {pvalue:.3g}."
    return (
        f"{rule} Not met: the sF test has p = {pvalue:.3g}, above {alpha:g}, so sF may fall "
        "short of 1 by chance alone. That does not show that the networks are the same."
    )


def _second_rule(large: bool, smallest: float) -> str:
    rule = f"Rule 2: read sF only with over {ROWS_FOR_UNBIASED_SF:,} rows in each group."
    if large:
        return f"{rule} Met."
    return f"{rule} Not met: with {smallest:,.0f} rows, sampling noise biases it."


def _caveats(n_nodes: int, density: float) -> list[str]:
    found = []
    if n_nodes not in _NEAR_NODES:
        found.append(f"With {n_nodes} nodes that is only a rough guide.")
    if not _SPARSE <= density <= _DENSE:
        share = "larger" if density < _SPARSE else "smaller"
        found.append(
            f"Those networks have 50% of all possible edges and these have {density:.0%}, so "
            f"here the same sF takes a {share} share of the edges, if they are as strong."
        )
    return found
