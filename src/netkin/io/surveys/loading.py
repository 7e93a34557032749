"""Groups' answers from survey files with one row per person."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from netkin._core.errors import import_extra, listing
from netkin._core.limits import MAX_VARIABLES, check_limit
from netkin._core.text import printable
from netkin.io.surveys.identifiers import named_as_no_answer
from netkin.io.surveys.variables import Part, as_numbers, joined_labels, read_variables
from netkin.io.surveys.words import Answers
from netkin.io.tables.footers import read_rows, refuse_summaries
from netkin.io.tables.groups import (
    as_categories,
    choose_groups,
    count_labels,
    merged_spellings,
    typed_labels,
)
from netkin.io.tables.missing_codes import blank_missing_codes, refuse_missing_codes
from netkin.io.tables.opening import known_names, only_table, open_tables
from netkin.io.text.cells import ROW_NAMES, Table, as_text, labels_if_complete
from netkin.io.text.files import stems
from netkin.io.text.names import expand, find, fold
from netkin.io.text.numbers import MISSING_WORDS, is_number
from netkin.networks.comparing.splitting import check_group_count, one_value_each


@dataclass(frozen=True)
class Selection:
    """Which rows and columns to use, and how to read them; the command line's options."""

    by: str | None = None  # None: each file or sheet is a group.
    groups: Sequence[str] | None = None
    items: Sequence[str] = ()
    exclude: Sequence[str] = ()
    id: Sequence[str] = ()
    paired: bool = False
    strata: Sequence[str] = ()
    covariates: Sequence[str] = ()
    grouping: str | None = None
    sheet: Sequence[str] = ()
    answers: Sequence[Sequence[str]] = ()
    merge_labels: bool = False
    decimal: str | None = None
    encoding: str | None = None
    missing_codes: Sequence[float] = ()
    codes_in: Sequence[str] = ()
    check_codes: bool = True


@dataclass(frozen=True, repr=False)
class Survey:
    """The groups of a survey, as `compare` and `compare_groups` take them.

    Attributes
    ----------
    tables
        Each group's label and pandas frame.
    id, strata, covariates, grouping
        The arguments of those names. The frames' other columns are the variables.
    left_out
        The columns that turned out to hold no answers, and what each holds.
    """

    tables: dict[str, Any]
    id: str | None = None
    strata: list[str] | None = None
    covariates: list[str] | None = None
    grouping: dict[str, str] | None = None
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def note(self) -> str:
        """A sentence that names every column that was left out; empty if none was."""
        kinds = [
            ", ".join(printable(x) for x, own in self.left_out.items() if own == why) + f" ({why})"
            for why in dict.fromkeys(self.left_out.values())
        ]
        return f"Columns left out: {'; '.join(kinds)}." if kinds else ""

    def to_frame(self) -> Any:
        """All rows in one pandas frame, indexed by group and row."""
        return import_extra("pandas", "to_frame").concat(self.tables, names=["group", "row"])

    def __repr__(self) -> str:
        sizes = ", ".join(f"{printable(x)} ({len(rows):,} rows)" for x, rows in self.tables.items())
        return f"Survey: {sizes}\n{self.note}".strip()


def load_survey(paths: Sequence[Path], selection: Selection) -> Survey:
    """The chosen groups' answers as numbers, beside the columns that describe the design."""
    tables = _open(paths, selection)
    names, source = _all_columns(tables), tables[0].source
    by, grouping = (x and find(names, x, source) for x in (selection.by, selection.grouping))
    ids, strata, covariates = (
        list(expand(names, typed, source))
        for typed in (selection.id, selection.strata, selection.covariates)
    )
    if by in ids + strata + covariates:
        raise ValueError(f"{by!r} holds the groups, so it is no id, stratum or covariate.")
    design = [name for name in (by, grouping, *ids, *strata, *covariates) if name]
    candidates, left_out = _candidates(names, design, selection, source)
    _refuse_other_columns(tables, candidates, selection)
    parts = [_read(table, [*design, *candidates], by, selection.paired) for table in tables]

    def labels(name: str) -> Any:
        found = joined_labels(parts, name)
        return found.map(merged_spellings(count_labels(found))) if selection.merge_labels else found

    value_labels = {
        name: each.value_labels.get(each.find(name), {})
        for each in tables
        for name in (*design, *candidates)
        if each.value_labels
    }
    if by:
        members = labels(by)
        typed = typed_labels(selection.groups, members, value_labels.get(by))
        chosen = choose_groups(count_labels(members), by, typed)
        used = members.isin(chosen).to_numpy()
        parts = _keep(parts, used)
        rows = {label: np.flatnonzero((members == label).to_numpy()[used]) for label in chosen}
    else:
        shares = _shares(parts, np.arange(sum(len(part.cells) for part in parts)))
        rows = dict(zip((table.name for table in tables), shares, strict=True))

    answers = Answers.parse(selection.answers)
    columns, others = read_variables(
        parts, candidates, [*rows.values()], selection.decimal, answers
    )
    left_out |= others
    if len(columns) < 2:
        raise ValueError(
            f"A network needs at least 2 variables, but {source} gives {listing(columns)}. "
            + Survey({}, left_out=left_out).note
        )
    if not by:  # With a column of groups, such a row is in none of them.
        for (table, cells), *own in zip(
            parts, *(_shares(parts, x) for x in columns.values()), strict=True
        ):
            refuse_summaries(own, cells.index, table.source)
    slopes = [name for name in covariates if _is_slope(parts, name)]
    columns |= as_numbers(parts, slopes, selection.decimal, answers)
    coded = list(expand(names, selection.codes_in, source))
    columns = blank_missing_codes(columns, selection.missing_codes, coded)
    if selection.check_codes:
        refuse_missing_codes(columns, value_labels)

    for name in strata + covariates:
        if name not in columns:
            columns[name] = as_categories(labels(name)).to_numpy()
    id_name = " + ".join(ids) or None
    if id_name:
        columns[id_name] = _identities([joined_labels(parts, name) for name in ids])
    regions = None
    if grouping:
        cells = labels(grouping)  # "NA" stays: it is also North America.
        found = {label: sorted(set(cells.iloc[at]) - {""}) for label, at in rows.items()}
        regions = one_value_each(found)
    pandas = import_extra("pandas", "Reading files")
    # Each column is let go as soon as it is shared out, so that no second copy builds up.
    shared = {name: _take(columns.pop(name), rows) for name in list(columns)}
    frames = {
        label: pandas.DataFrame({name: each[label] for name, each in shared.items()}, copy=False)
        for label in rows
    }
    left_out = {name: left_out[name] for name in names if name in left_out}
    return Survey(frames, id_name, strata or None, covariates or None, regions, left_out)


def _open(paths: Sequence[Path], selection: Selection) -> list[Table]:
    """The tables to read. Without a column of groups, their names are the groups' labels."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise ValueError(f"A file is given twice among {listing(map(str, paths))}.")
    by = selection.by
    known = [by] if by else known_names(selection.items)
    tables = []
    for path, name in zip(paths, stems(paths), strict=True):
        found = open_tables(path, known, selection.sheet, selection.encoding)
        if (by or len(paths) > 1) and not selection.sheet:
            found = [only_table(found, by, path)]
        if len(paths) > 1:
            many = len(found) > 1
            found = [replace(each, name=f"{name} {each.name}" if many else name) for each in found]
        tables += found
    if by:
        return tables
    if len(tables) == 1:
        raise ValueError(
            "Name the column of groups with --by, or give one file or sheet for each group. "
            f"The columns of {tables[0].source} are {listing(tables[0].columns)}."
        )
    named = {table.name: table for table in tables}
    labels = [find(list(named), x, "The survey", "group") for x in selection.groups or named]
    if len(set(labels)) < len(labels):
        raise ValueError(f"--groups must name different groups, not {listing(labels)}.")
    check_group_count(labels, "--groups")
    return [named[label] for label in labels]


def _all_columns(tables: Sequence[Table]) -> list[str]:
    names = tables[0].columns
    for table in tables[1:]:
        known = set(map(fold, names))
        names += [name for name in table.columns if fold(name) not in known]
    return names


def _candidates(
    names: list[str], design: list[str], selection: Selection, source: str
) -> tuple[dict[str, bool], dict[str, str]]:
    """The columns that may be variables, as `expand` gives them; and those that their names bar."""
    taken = {*design, ROW_NAMES, *expand(names, selection.exclude, source)}
    asked = expand(names, selection.items, source) or dict.fromkeys(names, False)
    asked = {name: in_full for name, in_full in asked.items() if name not in taken}
    barred = {x: why for x, why in named_as_no_answer(names).items() if asked.get(x) is False}
    candidates = {name: in_full for name, in_full in asked.items() if name not in barred}
    way_out = "Choose some with --items."
    check_limit("There are {} variables", len(candidates), MAX_VARIABLES, way_out)
    return candidates, barred


def _refuse_other_columns(
    tables: Sequence[Table], wanted: Iterable[str], selection: Selection
) -> None:
    for table in tables if len(tables) > 1 else ():
        known = set(map(fold, table.columns))
        if lacking := [name for name in wanted if fold(name) not in known]:
            raise ValueError(
                f"Unlike the others, {table.source} has no columns {listing(lacking)}. Choose the "
                "variables with --items or --exclude"
                + ("." if selection.by else ", or the groups with --groups.")
            )


def _read(table: Table, names: list[str], by: str | None, paired: bool) -> Part:
    cells = read_rows(table, list(dict.fromkeys(names)), by)
    if cells.empty:
        raise ValueError(f"{table.source} has a header but no rows.")
    if paired and not by and np.ptp(cells.index) >= len(cells):
        raise ValueError(
            f"{table.source} has empty rows, which may be people without answers, so --paired "
            "cannot go by the order. Name the column that identifies people with --id."
        )
    return Part(table, cells)


def _take(column: Any, rows: dict[str, Any]) -> dict[str, Any]:
    return {label: column.take(at) for label, at in rows.items()}


def _shares(parts: Sequence[Part], values: Any) -> list[Any]:
    """Values for all rows, cut into those of each part."""
    return np.split(values, np.cumsum([len(part.cells) for part in parts])[:-1])


def _keep(parts: list[Part], used: Any) -> list[Part]:
    if used.all():
        return parts
    shares = zip(parts, _shares(parts, used), strict=True)
    return [Part(table, cells[share]) for (table, cells), share in shares if share.any()]


def _is_slope(parts: Sequence[Part], name: str) -> bool:
    """A covariate of words is a factor. One with some numbers is more likely mistyped."""
    return not any(
        labels_if_complete(cells[name], table.value_labels.get(table.find(name)))
        for table, cells in parts
    ) and any(is_number(as_text(cell)) for _, cells in parts for cell in cells[name].unique())


def _identities(columns: Sequence[Any]) -> Any:
    """One name for each person, from the columns that identify people together."""
    rows = zip(*columns, strict=True)
    names = [" + ".join(row) if MISSING_WORDS.isdisjoint(map(fold, row)) else None for row in rows]
    return np.array(names, object)
