"""One table with a column of labels, as one table per group."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from netkin._core.arrays import is_frame, real_array
from netkin._core.errors import listing, warn
from netkin._core.limits import check_limit

MAX_GROUPS = 200


def label_text(value: Any) -> str:
    """A group's name. Gaps turn a column of codes into floats, so 1.0 is the group "1"."""
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value) if is_whole else value)


def in_order(labels: Iterable[str]) -> list[str]:
    """Sorted, so that the rows' order changes nothing; by value if all are numbers."""
    ordered = sorted(labels)
    try:
        return sorted(ordered, key=float)
    except ValueError:
        return ordered


def check_group_count(labels: Sequence[str], source: str) -> None:
    """Refuse fewer than two groups, and more than the limit."""
    if len(labels) < 2:
        raise ValueError(f"At least two groups are needed, but {source} has {listing(labels)}.")
    way_out = "Is it the right column? If so, choose some groups."
    check_limit("Groups in " + source + ": {}", len(labels), MAX_GROUPS, way_out)


def split_table(
    table: Any, by: Any, chosen: Sequence[Any] | None, grouping: Any
) -> tuple[dict[str, Any], Any]:
    """Each group's rows by label; and `grouping`, as a mapping if it named a column."""
    if isinstance(table, Mapping):
        if by is not None:
            raise TypeError("table maps labels to groups already, so leave by out.")
        tables = {label_text(label): rows for label, rows in table.items()}
        if len(tables) < len(table):
            raise ValueError(f"table has labels that read the same: {listing(table)}.")
        return {label: tables[label] for label in _choose(list(tables), chosen, "table")}, grouping
    if by is None:
        raise TypeError("by must name the column that holds the groups, or give each row's label.")
    if hasattr(table, "weights") and not is_frame(table):
        raise TypeError("table is a fitted network, but raw data are needed, one row per person.")

    table, codes, names = _take_labels(table, by, "by")
    labels = _choose(in_order(names), chosen, "by")
    if unlabelled := int((codes < 0).sum()):
        warn(f"Rows that have no group were left out: {unlabelled:,}.")
    rows = {label: np.flatnonzero(codes == names.index(label)) for label in labels}
    if grouping is not None and not hasattr(grouping, "items"):
        table, codes, names = _take_labels(table, grouping, "grouping")
        found = {
            label: [names[c] for c in np.unique(codes[at]) if c >= 0] for label, at in rows.items()
        }
        grouping = one_value_each(found)
    return {label: _take_rows(table, at) for label, at in rows.items()}, grouping


def one_value_each(values: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Each group's only value in the column that groups the groups."""
    for label, found in values.items():
        if len(found) != 1:
            raise ValueError(
                f"The grouping must have one value for each group, but for {label!r} it has "
                f"{listing(found)}."
            )
    return {label: found[0] for label, found in values.items()}


def _choose(present: list[str], chosen: Sequence[Any] | None, source: str) -> list[str]:
    if isinstance(chosen, str):
        raise TypeError(f"groups must be a list of labels, not {chosen!r}.")
    labels = present if chosen is None else [label_text(label) for label in chosen]
    if unknown := sorted(set(labels) - set(present)):
        raise ValueError(f"There is no group {listing(unknown)}; there are {listing(present)}.")
    if len(set(labels)) < len(labels):
        raise ValueError(f"groups names a group twice: {listing(labels)}.")
    check_group_count(labels, source if chosen is None else "groups")
    return labels


def _take_labels(table: Any, column: Any, name: str) -> tuple[Any, Any, list[str]]:
    """The table without `column`, each row's label as a number (-1 for none), and the labels."""
    if np.ndim(column) == 0:
        table, column = _pop_column(table, column, name)
    values = _as_list(column)
    if len(values) != len(table):
        raise ValueError(f"{name} has {len(values):,} labels for {len(table):,} rows.")
    # Only NaN differs from itself.
    texts = {
        v: label_text(v) for v in dict.fromkeys(values) if v is not None and v == v and v != ""
    }
    number = {text: code for code, text in enumerate(dict.fromkeys(texts.values()))}
    codes = {value: number[text] for value, text in texts.items()}
    return table, np.array([codes.get(value, -1) for value in values], np.int64), list(number)


def _pop_column(table: Any, column: Any, name: str) -> tuple[Any, Any]:
    if not is_frame(table):
        raise TypeError(f"table has no named columns, so {name} must give each row's label.")
    if column not in list(table.columns):
        raise ValueError(f"{name}={column!r} is not a column; there are {listing(table.columns)}.")
    frame = _narwhals().from_native(table, eager_only=True)
    return frame.drop([column]).to_native(), frame.get_column(column).to_native()


def _as_list(column: Any) -> list[Any]:
    series = _narwhals().from_native(column, series_only=True, pass_through=True)
    if series is column:
        if np.ndim(column) != 1:
            raise ValueError("Labels must come as one column, with one label for each row.")
        return column.tolist() if isinstance(column, np.ndarray) else list(column)
    gaps = series.is_null().to_list()
    return [None if gap else value for value, gap in zip(series.to_list(), gaps, strict=True)]


def _take_rows(table: Any, rows: Any) -> Any:
    if is_frame(table):
        return _narwhals().from_native(table, eager_only=True)[rows].to_native()
    return real_array(table, "table")[rows]


def _narwhals() -> Any:
    import narwhals.stable.v2 as narwhals

    return narwhals
