"""Figure 10 of Ulitzsch et al.: networks that differ a little in every edge."""

from typing import Any

from netkin.studies import Design
from netkin.studies.ulitzsch import _manipulations as study


def design(quick: bool) -> Design:
    """All edges are jittered or dampened."""
    return study.population_design(quick, change=study.MICRO_CHANGES)


def table(rows: Any) -> Any:
    """Each cell's medians."""
    return study.medians(rows)


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """sF and scor by density."""
    return {"figure-10": study.population_figure(table)}
