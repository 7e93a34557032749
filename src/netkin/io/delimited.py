"""A delimited text file as a table of text cells."""

import csv
import gzip
import io
import itertools
import math
import unicodedata
import zlib
from pathlib import Path
from typing import Any

from netkin._core.errors import import_extra, listing

MAX_FILE_BYTES = 2**30
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = ("\t", ";", "|", ",", " ")
_HEADER_WITHIN_ROWS = 100
_HEADER_WITHIN_CHARACTERS = 2**22


def fold(text: str) -> str:
    """A name without the differences in case and spacing that typing brings."""
    return unicodedata.normalize("NFC", " ".join(text.split())).casefold()


def read_delimited(path: Path, known_column: str) -> Any:
    """Read a CSV or TSV file, gzipped or not, into a pandas frame of text.

    The header is the first row that holds `known_column`, which also settles the separator.
    Empty rows, empty unnamed columns and row names are left out. The index is the row's
    number in the file.
    """
    pandas = import_extra("pandas", "Reading files")
    text = read_text(path)
    separator, header_row, names = _find_header(text, known_column, path)
    width = len(names)
    # pandas takes the width from the first row, which has one cell too few above R's row names.
    stream = io.StringIO(text, newline=None)
    rows = split_rows(stream, separator)
    for _ in range(header_row + 1):
        next(rows)
    padded = "\n" * (header_row + 1) + stream.read()
    try:
        table = pandas.read_csv(
            io.StringIO(padded),
            sep=separator,
            names=range(width + 1),
            dtype=object,
            na_filter=False,
            skipinitialspace=separator != "\t",
            skip_blank_lines=False,
        )
    except pandas.errors.ParserError as error:
        raise ValueError(
            f"{path} has a row that does not fit its header of {width} columns, or an unclosed "
            f"quote ({str(error).rpartition('error: ')[2].strip()})."
        ) from None
    table.index += 1
    if len(table) < padded.count("\n"):
        _refuse_swallowed_rows(table, separator, path)
    return _name_columns(table.drop(index=_blank_rows(table)), names, path)


def read_text(path: Path) -> str:
    """A file's text, gzipped or not."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            too_large = path.stat().st_size > MAX_FILE_BYTES
            content = b"" if too_large else file.read(MAX_FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is not a whole gzip file ({error}).") from None
    if too_large or len(content) > MAX_FILE_BYTES:
        raise ValueError(f"{path} is over the limit of 1 GiB. Save only the columns you need.")
    # A table of digits looks like no language: left free, the library garbles valid UTF-8.
    decoded = (
        import_extra("charset_normalizer", "Reading files")
        .from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
        .best()
    )
    if decoded is None:
        raise ValueError(f"{path} is not a text file in a known encoding. Save it as UTF-8 CSV.")
    return str(decoded)


def split_rows(stream: io.StringIO, separator: str) -> Any:
    """A reader of rows as lists of cells."""
    return csv.reader(stream, delimiter=separator, skipinitialspace=separator != "\t")


def _find_header(text: str, known_column: str, path: Path) -> tuple[str, int, list[str]]:
    """The separator, the header's row and its cells."""
    candidates = []
    for separator in _SEPARATORS:
        stream = io.StringIO(text[:_HEADER_WITHIN_CHARACTERS], newline=None)
        try:
            rows = list(itertools.islice(split_rows(stream, separator), _HEADER_WITHIN_ROWS))
        except csv.Error:
            continue
        widths = sorted(len(row) for row in rows if any(row))
        for number, row in enumerate(rows):
            cells = [cell.strip() for cell in row]
            # A title can mention the column too, but does not span the table.
            if sum(map(bool, cells)) > 1 and len(cells) >= widths[len(widths) // 2] - 1 > 0:
                candidates.append((separator, number, cells))
    for separator, number, cells in candidates:
        if fold(known_column) in map(fold, cells):
            return separator, number, cells
    if not candidates:
        raise ValueError(f"{path} holds no table. Save it as CSV, with a header row.")
    raise ValueError(
        f"{path} has no column {known_column!r}. Its columns are {listing(candidates[0][2])}."
    )


def _refuse_swallowed_rows(table: Any, separator: str, path: Path) -> None:
    """A stray quote makes one cell of all rows up to the next quote."""
    separators_a_row = table.shape[1] - 2
    for column in table.columns:
        cells = table[column]
        for row, cell in cells[cells.str.contains("\n", regex=False)].items():
            if cell.count(separator) >= separators_a_row * cell.count("\n"):
                raise ValueError(
                    f"In row {row} of {path}, a cell that starts with a quote ({cell[:20]!r}) "
                    "runs on over the rows below. Remove the quote, or save the file with quoting."
                )


def _blank_rows(table: Any) -> Any:
    """Their labels. Each column is read only in the rows that are blank so far."""
    blank = table.index
    for column in table.columns:
        blank = blank[table.loc[blank, column].str.strip() == ""]
    return blank


def _name_columns(table: Any, names: list[str], path: Path) -> Any:
    """Put the header over the cells, of which there may be one more in each row."""
    overflows = table[len(names)].str.strip() != ""
    if overflows.mean() > 0.5 and table[0].is_unique:  # R's write.table, with row names.
        names = ["", *names]
    elif overflows.any():
        raise ValueError(
            f"Row {overflows.idxmax()} of {path} has more cells than the header's {len(names)}. "
            "Is there a separator inside a value?"
        )
    kept = {}
    for position, name in enumerate(names):
        cells = table[position]
        if name or not ((position == 0 and cells.is_unique) or (cells.str.strip() == "").all()):
            kept[position] = name or f"column {position + 1}"
    return table[list(kept)].set_axis(list(kept.values()), axis="columns")
