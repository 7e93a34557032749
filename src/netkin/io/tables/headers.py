"""Where a table starts among a file's first rows, and what its columns are called."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

from netkin.io.text.cells import ROW_NAMES, UNNAMED
from netkin.io.text.names import bare_name, fold, tidy_label
from netkin.io.text.numbers import as_value, is_number

SAMPLE_ROWS = 200

Rows = Sequence[Sequence[str]]


class Header(NamedTuple):
    """The columns' names, as in `Table.header`, and how many rows stand above the data."""

    names: list[str]
    height: int


def find_header(sample: Rows, known: Sequence[str]) -> Header | None:
    """The row that spans the table and holds a `known` name, or else the fullest row of words.

    What stands above it is a title.
    """
    rows = [[cell.strip() for cell in row] for row in sample]
    filled = {k: count for k, row in enumerate(rows) if (count := sum(map(bool, row)))}
    if not filled:
        return None
    body = list(filled)[len(filled) // 2 :]
    usual = statistics.median_high(filled[k] for k in body)
    longest = max(len(rows[k]) for k in body)
    wanted = set(map(fold, known))
    if longest < 2:  # One column is a table only if it is asked for.
        return next((Header(rows[k], k + 1) for k in filled if fold(rows[k][0]) in wanted), None)
    spanning = [k for k, count in filled.items() if count > max(1, usual / 2)]
    named = [k for k in spanning[:20] if wanted & set(map(fold, rows[k])) and _differ(rows[k])]
    candidates = named or _rows_above_data(rows, spanning[:20], usual)
    if not candidates:
        return None
    # A title in a file that is split at spaces can have more words than the table has columns.
    at = max(candidates, key=lambda k: (filled[k] <= longest, filled[k] + (not rows[k][0])))
    below = [k for k in filled if k > at]
    extra = below[: _extra_rows(rows[at], [rows[k] for k in below])]
    return Header(_names(rows[at], [rows[k] for k in below[len(extra) :]]), max([at, *extra]) + 1)


def _differ(row: Sequence[str]) -> bool:
    """Items may be named by numbers, but not twice by the same."""
    numbers = list(filter(is_number, row))
    return len(set(numbers)) == len(numbers)


def _rows_above_data(rows: Rows, spanning: list[int], usual: int) -> list[int]:
    """The rows of words, or else one of numbers. Most rows fill the `usual` number of cells."""
    words: list[int] = []
    cornerless: list[int] = []
    for k in spanning:
        cells = list(filter(None, rows[k]))
        if not any(map(is_number, cells)):
            words.append(k)
        elif len(cells) >= usual:
            return words or cornerless or [k] * _differ(cells)
        elif len(cells) == usual - 1 and (not rows[k][0] or all(map(is_number, rows[k]))):
            cornerless = [k] * _differ(cells)  # pandas and R put no name above the row names.
    return words


def _extra_rows(header: Sequence[str], below: Rows) -> int:
    """Qualtrics puts the questions' text under the header and, in CSV, a row of JSON under that."""
    for count, row in enumerate(below[:2], 1):
        if any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in row):
            return count
    if len(below) < 2:
        return 0
    pairs = [(name, cell) for name, cell in zip(header, below[0], strict=False) if name and cell]
    if len(pairs) < 2 or any(as_value(cell) is not None for _, cell in pairs):
        return 0
    spells_out_a_name = any(bare_name(name) == bare_name(cell) for name, cell in pairs)
    # Nobody answers in a different sentence wherever the next person answers in a number.
    asked = [cell for cell, answer in zip(*below[:2], strict=False) if is_number(answer)]
    are_questions = len(set(asked)) == len(asked) > 1 and all(" " in cell for cell in asked)
    return int(spells_out_a_name or are_questions)


def _names(header: Sequence[str], body: Rows) -> list[str]:
    names = [tidy_label(name) for name in header]
    has_row_names = len({row[0] for row in body}) == len(body) > 0
    # R's write.table leaves out the header's cell above the row names.
    if has_row_names and sum(any(row[len(names) :]) for row in body) > len(body) / 2:
        names.insert(0, "")
    for k, name in enumerate(names):
        if not name and any(any(row[k : k + 1]) for row in body):
            names[k] = ROW_NAMES if k == 0 and has_row_names else UNNAMED.format(k + 1)
    return names
