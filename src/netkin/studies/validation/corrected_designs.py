"""Coverage and error of the corrected sF in other designs, and at its limits."""

from typing import Any

from netkin.studies import Design
from netkin.studies.validation import _coverage
from netkin.studies.validation._coverage import figures as figures
from netkin.studies.validation._coverage import table as table

# The analysis, its kind of rows, the rows in each group, and the numbers of nodes.
_CASES = (
    ("paired", "t5", 200, (10, 20)),
    ("covariates", "normal", 200, (10, 20)),
    ("Spearman", "normal", 300, (10,)),
    ("paired Spearman", "normal", 300, (10,)),
    ("pairwise", "Likert", 500, (10,)),
    ("polychoric", "Likert", 1000, (10,)),
)
# The fewest rows that are accepted.
_LIMITS = (
    ("plain", "t5", 50, (10,)),
    ("plain", "Likert", 80, (20,)),
    ("Spearman", "normal", 100, (10,)),
)


def design(quick: bool) -> Design:
    """Three scenarios for each analysis."""
    scenarios = ("strongest removed", "identical", "two factors")[: 1 if quick else None]
    factors: list[dict[str, Any]] = [
        {"analysis": [analysis], "p": nodes[: 1 if quick else None], "rows": [rows]}
        | {"scenario": scenarios, "n_x": [n], "n_y": [n]}
        for analysis, rows, n, nodes in (_CASES if quick else _CASES + _LIMITS)
    ]
    if not quick:  # Too many nodes for the edges' covariance matrix.
        wide: dict[str, Any] = {
            "analysis": ["plain"],
            "p": [50],
            "rows": ["normal"],
            "n_x": [200],
            "n_y": [200],
        }
        factors.append(wide | {"scenario": ["two factors"]})
    return Design(_coverage.trial, factors, 10 if quick else 500, _coverage.BATCH)
