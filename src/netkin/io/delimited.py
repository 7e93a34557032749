"""Delimited text, cut into rows and cells. Tables and matrices both start here."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from netkin._core.errors import import_extra

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 2**22
_COMMA_DECIMAL = re.compile(r"x|[+-]?\d*,\d+([eE][+-]?\d+)?")


def separators(text: str) -> list[str]:
    """All separators, the likeliest first: one that most rows have, and equally often.

    A comma is none if it only ever marks decimals.
    """
    unquoted = re.sub(r'"[^"]*"', "x", text[:_SAMPLE_CHARACTERS])
    lines = [line for line in re.split(r"[\r\n]+", unquoted, maxsplit=_SAMPLE_ROWS) if line.strip()]
    # The last rows are the least likely to be titles.
    sample = lines[:_SAMPLE_ROWS][min(len(lines), _SAMPLE_ROWS) // 2 :]
    words = [line[:10_000].split()[:500] for line in sample]
    commas = [word for row in words for word in row if "," in word]
    only_decimals = all(len(row) > 1 for row in words) and all(
        map(_COMMA_DECIMAL.fullmatch, commas)
    )

    def rank(separator: str) -> int:
        counts = Counter(line.count(separator) for line in sample if separator in line.strip())
        if counts.total() <= len(sample) / 2 or (separator == "," and only_decimals):
            return 3
        return 0 if max(counts.values()) >= 0.9 * len(sample) else 1

    return sorted("\t;|, ", key=lambda separator: 2 if separator == " " else rank(separator))


def lines_of(content: bytes) -> Iterator[str]:
    """UTF-8 text line by line, whatever ends the lines."""
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=None)


def row_reader(lines: Iterable[str], separator: str) -> Any:
    """A `csv.reader`. Any run of white space is one separator " "."""
    if separator == " ":
        lines = (" ".join(line.split()) + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")


def split_rows(lines: Iterable[str], separator: str, source: str) -> Iterator[list[str]]:
    """Every row's cells, empty rows included."""
    reader = row_reader(itertools.chain(lines, ["\n"]), separator)
    number = line = 0
    row: list[str] = []
    try:
        for number, row in enumerate(reader, 1):
            if reader.line_num > line + 1 and (cell := _swallower(row, separator)):
                raise ValueError(
                    f"In row {number} of {source}, a cell that starts with a quote ({cell[:20]!r}) "
                    "runs on over the rows below. Remove the quote, or save the file with quoting."
                )
            line = reader.line_num
            yield row
    except csv.Error:  # A cell beyond the csv module's limit.
        number, row = number + 1, [""]
    if row:  # The line that was added is an empty row, unless a quote took it in.
        raise ValueError(f"Row {number} of {source} has an unclosed quote, or is no text.")


def _swallower(row: list[str], separator: str) -> str | None:
    """The cell that a stray quote made of all rows up to the next quote."""
    a_row = max(len(row) - 1, 1)
    for cell in row:
        breaks = len(re.findall(r"\n+", cell.strip()))
        if breaks and cell.count(separator) >= a_row * breaks:
            return cell
    return None


def regular_columns(
    content: bytes, separator: str, skipped_lines: int, width: int, positions: list[int]
) -> list[Any] | None:
    """Some columns' strings at Arrow's speed; None unless every row has `width` cells.

    pandas is no use here: asked for some columns, it lets rows with too many cells pass.
    """
    arrow = import_extra("pyarrow", "Reading files")
    arrow_csv = import_extra("pyarrow.csv", "Reading files")
    ends = itertools.islice(re.finditer(rb"\r\n?|\n", content), skipped_lines - 1, None)
    start = next((end.end() for end in ends), len(content))
    has_quotes = content.find(b'"', start) >= 0
    names = [str(position) for position in positions]
    try:
        table = arrow_csv.read_csv(
            arrow.py_buffer(content)[start:],
            arrow_csv.ReadOptions(column_names=list(map(str, range(width))), block_size=2**22),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=has_quotes, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(
                include_columns=names, column_types=dict.fromkeys(names, arrow.string())
            ),
        )
    except arrow.ArrowInvalid:
        return None
    if has_quotes and _sound_rows(content, start, separator) != table.num_rows:
        return None
    return list(table.columns)


def _sound_rows(content: bytes, start: int, separator: str) -> int | None:
    """Count the rows; None if a stray quote joins some. Only those with an open quote are split."""
    lines = io.BytesIO(content)
    lines.seek(start)
    count = 0
    for line in lines:
        count += 1
        if b'"' in line and line.count(b'"') % 2:
            rest = map(bytes.decode, itertools.chain([line], lines))
            try:
                if _swallower(next(csv.reader(rest, delimiter=separator)), separator):
                    return None
            except csv.Error:
                return None
    return count
