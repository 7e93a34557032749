"""A group study from files: the subjects' networks, matched to their groups and covariates."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from netkin._core.errors import listing, warn
from netkin.graph.packed import Graph
from netkin.io.networks.loading import read_records
from netkin.io.networks.records import SUBJECT_COLUMN, Reading, Record, tokens
from netkin.io.networks.stacking import packed_stack, refuse_mix
from netkin.io.networks.subject_ids import match_ids, shared_ends
from netkin.io.tables.footers import read_rows
from netkin.io.tables.groups import choose_groups, merged_spellings, typed_labels
from netkin.io.tables.missing_codes import outlying_codes
from netkin.io.tables.opening import only_table, open_tables
from netkin.io.text.cells import ROW_NAMES, as_labels, labels_if_complete, text_frame
from netkin.io.text.files import stems
from netkin.io.text.names import bare_name, find, fold, matches, tidy_label
from netkin.io.text.numbers import MISSING_WORDS, is_number, parse_numbers


@dataclass(frozen=True)
class Roles:
    """Where the groups and covariates stand; the command line's options."""

    table: Path | None = None
    by: str | None = None  # None: each of two paths is a group.
    groups: Sequence[str] | None = None
    covariates: Sequence[str] = ()
    categories: Sequence[str] = ()
    paired: str | bool = False  # The column of people, or True for the subjects' ids.
    check_codes: bool = True
    sheet: str | None = None
    merge_labels: bool = False


@dataclass(frozen=True)
class Subjects:
    """The arguments of `graph.group_study` that describe the data."""

    networks: Graph
    groups: list[str]
    labels: list[str]
    subjects: list[str]
    covariates: Mapping[str, Any]
    paired: list[str] | bool


def read_subjects(paths: Sequence[Path], roles: Roles, reading: Reading) -> Subjects:
    """Read the networks of two groups, and all that is known about their subjects."""
    if roles.by is None and (len(paths) != 2 or roles.groups):
        raise ValueError(
            "Name the column of groups with --by, or give two files or folders, one a group."
        )
    parts = [read_records(path, reading, roles.table) for path in paths]
    by = roles.by or "(file)"
    if roles.by is None:
        parts = [
            [replace(each, facts={**each.facts, by: name}) for each in part]
            for name, part in zip(stems(paths), parts, strict=True)
        ]
    records = [record for part in parts for record in part]
    if roles.table or roles.paired is True:
        refuse_mix(records, [bool(each.subject) for each in records], "has an id")
    typed_groups = roles.groups if roles.by else stems(paths)
    if roles.table:
        table, typed_groups = _read_table(roles.table, roles, reading, typed_groups)
        records = _with_table(records, table, roles.table, reading.id_column)
    elif not any(record.facts for record in records):
        raise ValueError(f"The networks come without a column {by!r}. Give a table with --table.")
    columns = list(dict.fromkeys(name for each in records for name in each.facts))
    by = _column(columns, by)
    groups = _facts(records, by)
    if roles.merge_labels:
        spellings = merged_spellings(Counter(groups))
        groups = [spellings[group] for group in groups]
    labels = choose_groups(Counter(groups), by, typed_groups)
    if len(labels) > 2:
        raise ValueError(f"Name two groups with --groups A B; {by!r} has {listing(labels)}.")
    records = [record for record, group in zip(records, groups, strict=True) if group in labels]
    members = [group for group in groups if group in labels]
    subjects = _names(records)
    if not roles.paired:
        _refuse_repeats(records, members, roles)
    typed = dict.fromkeys(_column(columns, name) for name in (*roles.covariates, *roles.categories))
    categories = {_column(columns, name) for name in roles.categories}
    covariates = {
        name: _covariate(records, name, name in categories, roles.check_codes, reading.decimal)
        for name in typed
    }
    paired = _people(records, members, columns, roles.paired)
    return Subjects(packed_stack(records, reading), members, labels, subjects, covariates, paired)


def _refuse_repeats(records: Sequence[Record], groups: Sequence[str], roles: Roles) -> None:
    """Two scans of one person are not two subjects. Two folders may each count from 1."""
    apart = roles.by is None and roles.table is None
    keys = [
        (record.subject, group if apart else None)
        for record, group in zip(records, groups, strict=True)
        if record.subject
    ]
    repeated = [subject for (subject, _), count in Counter(keys).items() if count > 1]
    if repeated:
        raise ValueError(
            f"There are several networks of {listing(repeated)}. Keep one each, or give --paired "
            "if each subject has one in each group."
        )
    if apart and len({subject for subject, _ in keys}) < len(keys):
        warn(
            "Both groups have subjects of the same id. If they are the same people, give --paired."
        )


def _read_table(
    path: Path, roles: Roles, reading: Reading, groups: Sequence[str] | None
) -> tuple[Any, Sequence[str] | None]:
    """The table's cells as labels; and the typed `groups`, with codes turned into labels."""
    typed = (roles.by, reading.id_column, *roles.covariates, *roles.categories, roles.paired)
    known = [name for name in typed if isinstance(name, str)]
    if not known:
        raise ValueError("Say what to take from --table, with --by or --covariates.")
    sheets = [roles.sheet] if roles.sheet else []
    table = only_table(open_tables(path, known, sheets, reading.encoding), known[0], path)
    cells = read_rows(table, table.columns)
    for name in table.columns:
        value_labels = table.value_labels.get(name)
        is_group = bool(matches([name], roles.by or ""))
        if not is_group:
            value_labels = labels_if_complete(cells[name], value_labels)
        cells[name] = as_labels(cells[name], value_labels)
        if is_group:
            groups = typed_labels(groups, cells[name], value_labels)
    return cells, groups


def _with_table(
    records: list[Record], table: Any, path: Path, id_column: str | None
) -> list[Record]:
    """Add each network's row of the table to its facts, and leave out those that have none."""
    rows = table.to_dict("records")
    if not any(record.subject for record in records):
        if len(rows) != len(records):
            raise ValueError(
                f"{path} has {len(rows):,} rows for {len(records):,} networks. Those have "
                "no ids, so the table needs one row for each, in the same order."
            )
        ids = _id_columns(table, id_column)
        return [
            replace(
                each, subject=tidy_label(row[ids[0]]) if ids else None, facts={**each.facts, **row}
            )
            for each, row in zip(records, rows, strict=True)
        ]
    ids = _id_columns(table, id_column)
    if len(ids) != 1:
        raise ValueError(
            f"Name the column of {path} that identifies the networks with --id. "
            f"Its columns are {listing(table.columns)}."
        )
    names = [tidy_label(cell) for cell in table[ids[0]]]
    matched = match_ids([str(each.subject) for each in records], names, path)
    return [
        replace(each, subject=names[row], facts={**each.facts, **rows[row]})
        for each, row in zip(records, matched, strict=True)
        if row is not None
    ]


def _id_columns(table: Any, typed: str | None) -> list[str]:
    if typed is not None:
        return [_column(list(table.columns), typed)]
    named = [name for name in table.columns if SUBJECT_COLUMN.fullmatch(bare_name(name))]
    # R's row names are ids, unless they only count the rows.
    if not named and ROW_NAMES in table and not all(map(is_number, table[ROW_NAMES])):
        return [ROW_NAMES]
    return named


def _column(columns: Sequence[str], typed: str) -> str:
    return find(columns, typed, "The table of subjects")


def _facts(records: Sequence[Record], column: str) -> list[str]:
    return [tidy_label(each.facts.get(column, "")) for each in records]


def _names(records: Sequence[Record]) -> list[str]:
    return [each.subject or each.source for each in records]


def _people(
    records: Sequence[Record], groups: Sequence[str], columns: Sequence[str], paired: str | bool
) -> list[str] | bool:
    if isinstance(paired, str):
        people = _facts(records, _column(columns, paired))
        if "" in people:
            subject = _names(records)[people.index("")]
            raise ValueError(f"Column {paired!r} is empty for {subject!r}.")
        return people
    if not paired or not any(record.subject for record in records):
        return paired
    # What is left of sub-01_pre and of sub-01_post, without what each group's names share.
    names = [tokens(str(record.subject)) for record in records]
    sides = {g: [x for x, own in zip(names, groups, strict=True) if own == g] for g in set(groups)}
    shared = {group: shared_ends(side) for group, side in sides.items()}
    return [
        "-".join(name[shared[group][0] : len(name) - shared[group][1]])
        for name, group in zip(names, groups, strict=True)
    ]


def _covariate(
    records: Sequence[Record], name: str, is_category: bool, check: bool, decimal: str | None
) -> Any:
    """A column as numbers or, if it holds none, as the labels of categories."""
    cells, subjects = _facts(records, name), _names(records)
    lacking = [x for x, cell in zip(subjects, cells, strict=True) if fold(cell) in MISSING_WORDS]
    if lacking:
        raise ValueError(
            f"The covariate {name!r} has no value for {listing(lacking)}. "
            "Fill it in, or leave those subjects out."
        )
    numeric = [is_number(cell) for cell in cells]
    if is_category or not any(numeric):
        if len(set(map(fold, cells))) < len(set(cells)):
            raise ValueError(
                f"The covariate {name!r} has labels that differ only in case, among "
                f"{listing(sorted(set(cells)))}. Spell each one way."
            )
        return cells
    if not all(numeric):
        odd = numeric.index(False)
        raise ValueError(
            f"The covariate {name!r} has numbers, but {cells[odd]!r} for {subjects[odd]!r}. "
            "Correct it, or give the column under --categories."
        )
    column = text_frame([cells], subjects).set_axis([name], axis=1)
    (values,) = parse_numbers(column, decimal, "The table of subjects")
    codes = outlying_codes(np.unique(values)) if check else []
    if codes:
        raise ValueError(
            f"The covariate {name!r} has values that look like codes for missing ones "
            f"({listing(codes)}). Leave those subjects out, or give --no-code-check."
        )
    return values
