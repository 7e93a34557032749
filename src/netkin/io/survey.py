"""Groups' answers from a survey file with one row per person."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netkin._core.errors import import_extra, listing, warn
from netkin._core.limits import MAX_VARIABLES, check_limit
from netkin.io.delimited import fold, read_delimited
from netkin.io.numbers import MISSING_WORDS, holds_only_words, parse_numbers
from netkin.io.screening import blank_missing_codes, refuse_identifiers, refuse_missing_codes
from netkin.networks.splitting import check_group_count, in_order, one_value_each


@dataclass(frozen=True)
class Selection:
    """Which rows and columns to use, and how to read them; the command line's options."""

    by: str
    groups: Sequence[str] | None = None
    items: Sequence[str] = ()
    exclude: Sequence[str] = ()
    id: Sequence[str] = ()
    strata: Sequence[str] = ()
    covariates: Sequence[str] = ()
    grouping: str | None = None
    decimal: str | None = None
    missing_codes: Sequence[float] = ()
    codes_in: Sequence[str] = ()
    check_codes: bool = True


@dataclass(frozen=True)
class Survey:
    """Each group's label and pandas frame, and the frames' columns that are not variables."""

    tables: dict[str, Any]
    id: str | None = None
    strata: list[str] | None = None
    covariates: list[str] | None = None
    grouping: dict[str, str] | None = None


def read_survey(path: Path, selection: Selection) -> Survey:
    """The chosen groups' answers as numbers, beside the columns that describe the design."""
    table = read_delimited(path, selection.by)
    if table.empty:
        raise ValueError(f"{path} has a header but no rows.")
    by = find_column(table, selection.by)
    ids, strata, covariates, grouping = (
        list(dict.fromkeys(find_column(table, name) for name in typed))
        for typed in (
            selection.id,
            selection.strata,
            selection.covariates,
            [selection.grouping] if selection.grouping else [],
        )
    )
    if by in ids + strata + covariates:
        raise ValueError(f"{by!r} holds the groups, so it is no id, stratum or covariate.")
    items = _items(table, {by, *ids, *strata, *covariates, *grouping}, selection)
    labels = _labels(table[by])
    chosen = choose_groups(labels, by, selection.groups)
    table, labels = table[labels.isin(chosen)], labels[labels.isin(chosen)]

    numeric = items + [name for name in covariates if not holds_only_words(table[name])]
    values = parse_numbers(table[numeric], selection.decimal)
    coded = [find_column(table, name) for name in selection.codes_in]
    blank_missing_codes(values, numeric, selection.missing_codes, coded)
    rows = {label: (labels == label).to_numpy() for label in chosen}
    if not selection.items:
        refuse_identifiers([values[at, : len(items)] for at in rows.values()], items)
    if selection.check_codes:
        refuse_missing_codes(values, numeric)

    frame = import_extra("pandas", "Reading files").DataFrame(values, table.index, numeric)
    for name in strata + covariates:
        if name not in numeric:
            frame[name] = _categories(table[name])
    id_name = " + ".join(ids) or None
    if id_name:
        frame[id_name] = _identities(table[ids])
    parts = None
    if grouping:
        cells = _labels(table[grouping[0]])  # "NA" stays: it is also North America.
        found = {label: sorted(set(cells[at]) - {""}) for label, at in rows.items()}
        parts = one_value_each(found)
    tables = {label: frame[at].reset_index(drop=True) for label, at in rows.items()}
    return Survey(tables, id_name, strata or None, covariates or None, parts)


def find_column(table: Any, typed: str) -> str:
    """The column that a typed name means: the exact one, or else the only one like it."""
    names: list[str] = list(table.columns)
    matches = [name for name in names if name == typed]
    matches = matches or [name for name in names if fold(name) == fold(typed)]
    if not matches:
        raise ValueError(f"There is no column {typed!r}. The columns are {listing(names)}.")
    if len(matches) > 1:
        raise ValueError(f"The file has duplicate columns named {listing(matches)}. Rename them.")
    return matches[0]


def _items(table: Any, taken: set[str], selection: Selection) -> list[str]:
    excluded = taken | {find_column(table, name) for name in selection.exclude}
    typed = selection.items or [name for name in table.columns if name not in excluded]
    check_limit("There are {} variables", len(typed), MAX_VARIABLES, "Choose some with --items.")
    named = dict.fromkeys(find_column(table, name) for name in typed)
    items = [name for name in named if name not in excluded]
    if len(items) < 2:
        raise ValueError(
            f"A network needs at least 2 variables besides {listing(sorted(taken))}, "
            f"not {len(items)}."
        )
    return items


def tidy_label(cell: str) -> str:
    """Without stray spaces, and without the decimals that software adds to whole numbers."""
    return re.sub(r"^(-?\d+)[.,]0$", r"\1", unicodedata.normalize("NFC", " ".join(cell.split())))


def _labels(cells: Any) -> Any:
    return cells.map({cell: tidy_label(cell) for cell in cells.unique()})


def _categories(cells: Any) -> Any:
    """A column of names, with gaps for missing ones."""
    labels = _labels(cells)
    spellings: dict[str, str] = {}
    for label in labels.unique():
        if fold(label) not in MISSING_WORDS and spellings.setdefault(fold(label), label) != label:
            raise ValueError(
                f"Column {cells.name!r} has {spellings[fold(label)]!r} and {label!r}, which "
                "differ only in case. Spell them one way, or make them differ more."
            )
    return labels.where(labels.isin(list(spellings.values())))


def _identities(columns: Any) -> Any:
    """One name for each person, from the columns that identify people together."""
    first, *others = (_labels(columns[name]) for name in columns)
    parts = [part.where(~part.map(fold).isin(MISSING_WORDS)) for part in (first, *others)]
    return parts[0].str.cat(parts[1:], sep=" + ") if others else parts[0]


def choose_groups(labels: Any, by: str, typed: Sequence[str] | None) -> list[str]:
    """The labels that were typed, in that order; or else all, sorted. There are two or more."""
    asked = {fold(tidy_label(name)) for name in typed or ()}
    # "NA" is no label, unless the user says so: it is also Namibia.
    present = [each for each in labels.unique() if fold(each) not in MISSING_WORDS - asked]
    wanted = typed or in_order(present)
    check_group_count(wanted, "--groups" if typed else f"the column {by!r}")
    chosen = []
    for name in wanted:
        matches = [each for each in present if fold(each) == fold(tidy_label(name))]
        if not matches:
            raise ValueError(f"Column {by!r} has no group {name!r}; it has {listing(present)}.")
        if len(matches) > 1 and not set(matches) <= set(typed or ()):
            raise ValueError(
                f"Column {by!r} has the labels {listing(matches)}, which differ only in case. "
                "If they are one group, spell it one way; if two, name both with --groups."
            )
        chosen.append(matches[0] if len(matches) == 1 else name)
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"--groups must name different groups, not {listing(chosen)}.")
    unlabelled = int((~labels.isin(present)).sum())
    if unlabelled:
        warn(f"{unlabelled:,} rows have no value in {by!r} and were left out.")
    return chosen
