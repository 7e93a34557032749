"""Figure 9 of Ulitzsch et al.: networks that differ in a share of their edges."""

from typing import Any

from netkin.studies import Design
from netkin.studies.ulitzsch import _manipulations as study


def design(quick: bool) -> Design:
    """A share of the edges is halved, removed or flipped."""
    return study.population_design(
        quick, change=study.EDGE_CHANGES, share=study.SHARES[:: 4 if quick else 1]
    )


def table(rows: Any) -> Any:
    """Each cell's medians."""
    return study.medians(rows)


def figures(table: Any, rows: Any) -> dict[str, Any]:
    """sF and scor by that share, at two of the densities."""
    return {"figure-9": study.population_figure(table)}
