"""What the figures share."""

from collections.abc import Callable, Iterator
from typing import Any

from netkin.studies import panels

MEASURES = {"similarity": "sF", "edge_correlation": "scor"}
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_LOWEST = 0.3  # The paper cuts all its axes here.


def facets(
    table: Any,
    rows: list[str],
    columns: list[str],
    title: Callable[[Any], str],
    labels: tuple[str, str],
) -> tuple[Any, Iterator[tuple[Any, Any]]]:
    """A figure with a panel for each combination of values, and each panel with its rows.

    `title` gets a panel's first row of the table, and `labels` are for the x and y axes.
    """
    places = [
        table.groupby(keys, sort=False).ngroup() if keys else 0 * table.index.to_series()
        for keys in (rows, columns)
    ]
    n_rows, n_columns = (int(place.max()) + 1 for place in places)
    size = (6.0, 4.0) if n_rows * n_columns == 1 else (3.4, 2.6)
    figure, axes = panels(
        n_rows, n_columns, width=size[0], height=size[1], sharex=True, sharey=True
    )
    axes[0, 0].set_ylim(_LOWEST, 1.02)
    for panel in axes[-1]:
        panel.set_xlabel(labels[0])
    for panel in axes[:, 0]:
        panel.set_ylabel(labels[1])
    parts = [(axes[place], part) for place, part in table.groupby(places)]
    for panel, part in parts:
        panel.set_title(title(part.iloc[0]), fontsize="medium")
        panel.grid(alpha=0.25)
    return figure, iter(parts)


def with_legend(figure: Any, n_columns: int) -> Any:
    """Put the first panel's legend below all panels."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=n_columns, frameon=False)
    return figure
