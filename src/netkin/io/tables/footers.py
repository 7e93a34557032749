"""Rows under a table that are no cases: totals, means, and the end of a Markdown block."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from netkin._core.errors import warn
from netkin.io.text.cells import ROW_NAMES, Table, is_text
from netkin.io.text.names import fold, matches
from netkin.kernels._types import Floats

_FOOTER = re.compile(
    r"((grand )?totals?|sum|mean|average|median|sd|std|min(imum)?|max(imum)?):?|`{3,}|~{3,}"
)
_ALSO_NAMES = ("max", "min", "sd")  # Just one of these, right below the data, is a person.
_MOST_FOOTERS = 8
_LEAST_SUM = 10  # A smaller one may well be an answer.


def read_rows(table: Table, names: Sequence[str], by: str | None = None) -> Any:
    """The named columns and the first, without the footers, which a warning names.

    The first column tells a person without answers from an empty row. A footer's label stands
    there or in the column of groups, `by`.
    """
    first = next((x for x in table.columns if len(matches(table.columns, x)) == 1), names[0])
    found = matches(names, first)
    cells = table.read(names if found else [*names, first])
    second = matches(names, table.columns[1]) if first == ROW_NAMES and table.columns[1:] else []
    labelled = [cells[name] for name in (*(found or [first]), *second, by) if name]
    footers = {}
    for row in cells.index[::-1][:_MOST_FOOTERS]:
        labels = [column[row] for column in labelled if _is_footer(column, row)]
        if not labels:
            break
        footers[row] = labels[0]
    doubtful = [row for row, label in footers.items() if fold(label) in _ALSO_NAMES]
    if doubtful == [*footers][-1:] and doubtful:
        del footers[doubtful[0]]
    if not footers:
        return cells
    named = ", ".join(f"row {row} ({label!r})" for row, label in reversed(footers.items()))
    warn(f"Left out below the data of {table.source}: {named}.")
    return cells.iloc[: -len(footers)]


def _is_footer(column: Any, row: int) -> bool:
    """A label that comes again is a group's, as "total" is beside "partial"."""
    cell = column[row]
    return is_text(column) and bool(_FOOTER.fullmatch(fold(cell))) and (column == cell).sum() == 1


def refuse_summaries(columns: Sequence[Floats], rows: Any, source: str) -> None:
    """Stop at a last row without a label that holds the sums or means of those above."""
    tails = np.array([column[-_MOST_FOOTERS:] for column in columns]).T
    heads = [column[:-_MOST_FOOTERS] for column in columns]
    sums = np.array([np.nansum(head) for head in heads])
    counts = np.array([np.count_nonzero(head == head) for head in heads])
    for row, values in zip(rows[-_MOST_FOOTERS:], tails, strict=True):
        filled = ~np.isnan(values)
        is_sum = np.isclose(values, sums, rtol=1e-4) & (np.abs(values) > _LEAST_SUM)
        is_mean = (np.abs(values - sums / np.maximum(counts, 1)) < 0.006) & (values % 1 > 0)
        if np.count_nonzero(is_sum | is_mean) > max(2, 0.8 * filled.sum()):
            raise ValueError(
                f"Row {row} of {source} holds the sums or means of the rows above. Delete it."
            )
        sums, counts = sums + np.nan_to_num(values), counts + filled
