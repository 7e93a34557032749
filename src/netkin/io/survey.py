"""Two groups' answers from a survey file with one row per person."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netkin._core.errors import import_extra, listing, warn
from netkin._core.limits import MAX_VARIABLES, check_limit
from netkin.io.delimited import fold, read_delimited
from netkin.io.numbers import MISSING_WORDS, parse_numbers
from netkin.io.screening import blank_missing_codes, refuse_identifiers, refuse_missing_codes


@dataclass(frozen=True)
class Selection:
    """Which rows and columns to use, and how to read them; the command line's options."""

    by: str
    groups: Sequence[str] | None = None
    items: Sequence[str] = ()
    exclude: Sequence[str] = ()
    decimal: str | None = None
    missing_codes: Sequence[float] = ()
    codes_in: Sequence[str] = ()
    check_codes: bool = True


def read_two_groups(path: Path, selection: Selection) -> dict[str, Any]:
    """Each group's label and a pandas frame of its answers."""
    table = read_delimited(path, selection.by)
    if table.empty:
        raise ValueError(f"{path} has a header but no rows.")
    by = _column(table, selection.by)
    items = _items(table, by, selection)
    labels = table[by].map({cell: _label(cell) for cell in table[by].unique()})
    chosen = _choose_groups(labels, by, selection.groups)

    used = labels.isin(chosen)
    values = parse_numbers(table.loc[used, items], selection.decimal)
    coded = [_column(table, name) for name in selection.codes_in]
    blank_missing_codes(values, items, selection.missing_codes, coded)
    groups = {label: values[(labels[used] == label).to_numpy()] for label in chosen}
    if not selection.items:
        refuse_identifiers(list(groups.values()), items)
    if selection.check_codes:
        refuse_missing_codes(values, items)
    pandas = import_extra("pandas", "Reading files")
    return {label: pandas.DataFrame(rows, columns=items) for label, rows in groups.items()}


def _column(table: Any, typed: str) -> str:
    """The column that a typed name means: the exact one, or else the only one like it."""
    names: list[str] = list(table.columns)
    matches = [name for name in names if name == typed]
    matches = matches or [name for name in names if fold(name) == fold(typed)]
    if not matches:
        raise ValueError(f"There is no column {typed!r}. The columns are {listing(names)}.")
    if len(matches) > 1:
        raise ValueError(f"The file has duplicate columns named {listing(matches)}. Rename them.")
    return matches[0]


def _items(table: Any, by: str, selection: Selection) -> list[str]:
    excluded = {by} | {_column(table, name) for name in selection.exclude}
    typed = selection.items or [name for name in table.columns if name not in excluded]
    check_limit("There are {} variables", len(typed), MAX_VARIABLES, "Choose some with --items.")
    named = dict.fromkeys(_column(table, name) for name in typed)
    items = [name for name in named if name not in excluded]
    if len(items) < 2:
        raise ValueError(f"A network needs at least 2 variables besides {by!r}, not {len(items)}.")
    return items


def _label(cell: str) -> str:
    """Without stray spaces, and without the decimals that software adds to whole numbers."""
    return re.sub(r"^(-?\d+)[.,]0$", r"\1", " ".join(cell.split()))


def _choose_groups(labels: Any, by: str, typed: Sequence[str] | None) -> list[str]:
    asked = {fold(_label(name)) for name in typed or ()}
    # "NA" is no label, unless the user says so: it is also Namibia.
    present = [each for each in labels.unique() if fold(each) not in MISSING_WORDS - asked]
    chosen = []
    for name in typed or present:
        matches = [each for each in present if fold(each) == fold(_label(name))]
        if not matches:
            raise ValueError(f"Column {by!r} has no group {name!r}; it has {listing(present)}.")
        if len(matches) > 1 and set(matches) != set(typed or ()):
            raise ValueError(
                f"Column {by!r} has the labels {listing(matches)}, which differ only in case. "
                "If they are one group, spell it one way; if two, name both with --groups."
            )
        chosen.append(matches[0] if len(matches) == 1 else name)
        if len(chosen) > 2:
            break
    if len(set(chosen)) != 2 or len(chosen) != 2:
        raise ValueError(
            f"Name two different groups with --groups A B; column {by!r} has {listing(present)}."
        )
    unlabelled = int((~labels.isin(present)).sum())
    if unlabelled:
        warn(f"{unlabelled:,} rows have no value in {by!r} and were left out.")
    return chosen
