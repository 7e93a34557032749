"""A study's figure. Matplotlib loads only when one is drawn, so workers do without it."""

from typing import Any

from netkin import plot


def panels(rows: int, columns: int, **options: Any) -> tuple[Any, Any]:
    """A figure and its 2-D array of axes, as from `netkin.plot.panels`."""
    return plot.panels(rows, columns, **options)
