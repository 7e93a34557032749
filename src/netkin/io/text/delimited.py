"""Delimited text, cut into rows and cells. Tables and matrices both start here."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from netkin.io.text.strings import arrow, cut
from netkin.kernels._delimited import cut_columns

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 2**22
# Each column's buffer must have room for a whole piece, so more columns get smaller pieces.
_PIECE_BYTES, _BUFFER_BYTES = 2**22, 2**27
_MOST_COLUMNS = 256  # With more, a piece would hold too few rows to be worth cutting.
_COMMA_DECIMAL = re.compile(r"x|[+-]?\d*,\d+([eE][+-]?\d+)?")


def separators(content: bytes) -> list[str]:
    """All separators, the likeliest first: one that most rows have, and equally often.

    A comma is none if it only ever marks decimals.
    """
    head = "".join(itertools.islice(lines_of(content), 2 * _SAMPLE_ROWS))[:_SAMPLE_CHARACTERS]
    unquoted = re.sub(r'"[^"]*"', "x", head) if '"' in head else head
    lines = list(filter(str.strip, unquoted.split("\n")))
    # The last rows are the least likely to be titles.
    sample = lines[:_SAMPLE_ROWS][min(len(lines), _SAMPLE_ROWS) // 2 :]
    only_decimals = all(map(_has_only_decimal_commas, sample))

    def rank(separator: str) -> int:
        counts = Counter(line.count(separator) for line in sample if separator in line.strip())
        if counts.total() <= len(sample) / 2 or (separator == "," and only_decimals):
            return 3
        return 0 if max(counts.values()) >= 0.9 * len(sample) else 1

    ranks = {each: rank(each) if each in unquoted else 3 for each in "\t;|,"} | {" ": 2}
    return sorted(ranks, key=ranks.__getitem__)


def _has_only_decimal_commas(line: str) -> bool:
    words = line[:10_000].split()[:500]
    return len(words) > 1 and all(_COMMA_DECIMAL.fullmatch(word) for word in words if "," in word)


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
    for cell in (cell for cell in row if "\n" in cell):
        breaks = len(re.findall(r"\n+", cell.strip()))
        if breaks and cell.count(separator) >= a_row * breaks:
            return cell
    return None


def cut_quickly(
    content: bytes, separator: str, skipped_lines: int, width: int, positions: list[int]
) -> list[Any] | None:
    """Some columns as Arrow strings; None if they are too many, or a row needs `split_rows`.

    Asked for some columns, pandas lets rows with too many cells pass, and Arrow stray quotes.
    """
    if len(positions) > _MOST_COLUMNS:
        return None
    # Not a power of two, or all columns would share their cache lines.
    size = min(_PIECE_BYTES, _BUFFER_BYTES // len(positions)) | 64
    breaks = itertools.islice(re.finditer(rb"\r\n?|\n", content), skipped_lines - 1, None)
    start = next((each.end() for each in breaks), len(content))
    text, wanted = np.frombuffer(content, np.uint8), np.array(positions, np.int64)
    cells = np.empty((len(wanted), size), np.uint8)
    offsets = np.empty((len(wanted), size // width + 2), np.int32)
    ends = np.empty(size + 1, np.int32)
    chunks: list[list[Any]] = [[] for _ in positions]
    while start < len(text):
        piece = text[start : start + size]
        is_last = start + len(piece) == len(text)
        rows, used = cut_columns(
            piece, is_last, ord(separator), width, wanted, cells, offsets, ends
        )
        if rows <= 0:
            return None
        for column, own_cells, own in zip(chunks, cells, offsets[:, : rows + 1], strict=True):
            # A copy, as the buffers are used again.
            column.append(arrow().concat_arrays([cut(own_cells, own)]))
        start += used
    return [arrow().chunked_array(column, arrow().string()) for column in chunks]
