"""Tables from files, whatever their format."""

import csv
import functools
import itertools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from netkin._core.errors import listing, warn
from netkin.io.tables.headers import SAMPLE_ROWS, Header, find_header
from netkin.io.tables.typed import TYPED_READERS
from netkin.io.text.cells import Table, text_frame
from netkin.io.text.delimited import cut_quickly, lines_of, row_reader, separators, split_rows
from netkin.io.text.files import read_utf8, stem, suffix
from netkin.io.text.names import find, matches
from netkin.io.text.rows import Batch, Rows, as_batches, split_batches
from netkin.io.text.strings import arrow
from netkin.io.text.workbooks import WORKBOOKS, read_sheets

LARGE_BYTES = 2**21  # A smaller file is not worth a compilation.


def open_tables(
    path: Path, known: Sequence[str] = (), sheets: Sequence[str] = (), encoding: str | None = None
) -> list[Table]:
    """A file's table, or a workbook's. Columns that are `known` help to find the header."""
    if suffix(path) in WORKBOOKS:
        return _sheet_tables(path, known, sheets)
    if sheets:
        raise ValueError(f"{path} is no Excel workbook, so --sheet does not apply.")
    if suffix(path) in TYPED_READERS:
        return [TYPED_READERS[suffix(path)](path)]
    return [_text_table(path, known, encoding)]


def known_names(typed: Sequence[str]) -> list[str]:
    """What may be whole names among typed names and ranges."""
    return [name for each in typed for name in (each, *re.split("[:,]", each)) if name.strip()]


def only_table(tables: Sequence[Table], column: str | None, path: Path) -> Table:
    """The one sheet, or the one that has the column. Two may be a raw and a cleaned copy."""
    fitting = [each for each in tables if column is None or matches(each.columns, column)]
    if len(fitting) > 1:
        names = listing(each.name for each in fitting)
        raise ValueError(f"{path} has tables on the sheets {names}. Choose with --sheet.")
    return fitting[0] if fitting else max(tables, key=lambda each: len(each.columns))


def _sheet_tables(path: Path, known: Sequence[str], typed: Sequence[str]) -> list[Table]:
    def choose(names: list[str]) -> list[str]:
        return [find(names, each, str(path), "sheet") for each in typed]

    tables, others = [], []
    for name, rows in read_sheets(path, choose).items():
        source = f"sheet {name!r} of {path}"
        if header := find_header(rows[:SAMPLE_ROWS], known):
            load = functools.partial(_sheet_columns, rows, header, source)
            tables.append(Table(name, source, header.names, load))
        else:
            others.append(name)
    if not tables:
        raise ValueError(f"{path} holds no table with a header row.")
    if others:
        warn(f"Sheets of {path} left out, as they hold no table with a header: {listing(others)}.")
    return tables


def _sheet_columns(rows: list[list[str]], header: Header, source: str, positions: list[int]) -> Any:
    return _columns(as_batches(rows), header, source, positions)


def _text_table(path: Path, known: Sequence[str], encoding: str | None) -> Table:
    content, source = read_utf8(path, encoding), str(path)
    separator, header = _layout(content, separators(content), known, source)
    reader = row_reader(lines_of(content), separator)
    for _ in range(header.height):
        next(reader)
    skipped_lines = reader.line_num

    def load(positions: list[int]) -> Any:
        if len(content) >= LARGE_BYTES and separator != " ":
            columns = cut_quickly(content, separator, skipped_lines, len(header.names), positions)
            if columns:
                first = header.height + 1
                return text_frame(columns, range(first, first + len(columns[0])))
        return _columns(split_batches(content, separator, source), header, source, positions)

    return Table(stem(path), source, header.names, load)


def _layout(
    content: bytes, candidates: list[str], known: Sequence[str], source: str
) -> tuple[str, Header]:
    """The separator under which the header has a known column, or else the likeliest."""
    likeliest = None
    for separator in candidates:
        try:
            rows = list(itertools.islice(row_reader(lines_of(content), separator), SAMPLE_ROWS))
        except csv.Error:
            rows = []
            if separator == candidates[0]:  # Again, for the message.
                list(split_rows(lines_of(content), separator, source))
        header = find_header(rows, known)
        if header and (not known or any(matches(header.names, name) for name in known)):
            return separator, header
        if header and separator == candidates[0]:
            likeliest = separator, header
        if not known:
            break
    if likeliest is None:
        holding = f" that has {listing(dict.fromkeys(known))}" if known else ""
        raise ValueError(f"{source} holds no table{holding}. Save it as CSV, with a header row.")
    return likeliest


def _columns(batches: Iterable[Batch], header: Header, source: str, positions: list[int]) -> Any:
    """Some columns below the header. Only those are kept of each batch."""
    width, done, numbers, pieces = len(header.names), 0, [], []
    for batch in batches:
        rows = Rows([batch])
        own = np.arange(len(batch)) + done + 1
        is_data = own > header.height
        if (too_long := own[is_data & rows.filled_beyond(width)]).size:
            raise ValueError(
                f"Row {too_long[0]} of {source} has more cells than the header's {width}. "
                "Is there a separator inside a value?"
            )
        kept = np.flatnonzero(is_data & rows.filled_beyond(0))
        numbers.append(own[kept])
        pieces.append([rows.column(kept, position) for position in positions])
        done += len(batch)
    return text_frame(map(arrow().chunked_array, zip(*pieces, strict=True)), np.concat(numbers))
