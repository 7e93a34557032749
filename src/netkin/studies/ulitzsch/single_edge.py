"""Figure 8 of Ulitzsch et al.: networks that differ in their strongest edge."""

from typing import Any

from netkin.studies import Design
from netkin.studies.ulitzsch import _manipulations as study


def design(quick: bool) -> Design:
    """The strongest edge is halved, removed or flipped."""
    return study.population_design(quick, change=study.EDGE_CHANGES)


def table(rows: Any) -> Any:
    """Each cell's medians."""
    return study.medians(rows)


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """sF and scor by density."""
    return {"figure-8": study.population_figure(table)}
