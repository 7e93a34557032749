"""Excel workbooks as rows of text. Formulas give their saved values and are never run."""

import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from netkin._core.errors import import_extra
from netkin._core.limits import check_limit
from netkin.io.text import files
from netkin.io.text.cells import as_text

WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^<>]*(?<!/)>')


def read_sheets(path: Path, choose: Callable[[list[str]], list[str]]) -> dict[str, list[list[str]]]:
    """The sheets that `choose` picks from their names; if none, all that are visible and filled."""
    calamine = import_extra("python_calamine", "Reading Excel files")
    with files.reading_as(path, "an Excel workbook"):
        _check_size(path)
        book = calamine.CalamineWorkbook.from_path(path)
    with book:
        names = choose(book.sheet_names) or [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        with files.reading_as(path, "an Excel workbook"):
            sheets = {
                name: _as_rows(book.get_sheet_by_name(name), calamine.CellError) for name in names
            }
    return {name: rows for name, rows in sheets.items() if any(map(any, rows))}


def _as_rows(sheet: Any, error: Any) -> list[list[str]]:
    """An error such as #DIV/0! keeps its text, as in a CSV file, and so is not taken for a gap."""
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return [[x.value if isinstance(x, error) else as_text(x) for x in row] for row in rows]


def _check_size(path: Path) -> None:
    """One stray cell in a far corner would make the library fill the whole rectangle."""
    if not zipfile.is_zipfile(path):  # An .xls sheet has at most 2**24 cells.
        check_limit("it has {} bytes", path.stat().st_size, files.MAX_FILE_BYTES, files.SMALLER)
        return
    files.check_archive(path, files.MAX_FILE_BYTES)
    total = 0
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            if re.search(r"worksheets/[^/]+\.xml$", member):
                cells = {
                    found[1]: found[2] for found in _FILLED_CELL.finditer(archive.read(member))
                }
                width = max(map(_column_number, cells), default=0)
                total += width * max(map(int, cells.values()), default=0)
    way_out = "Delete stray cells far from the data, or save it as CSV."
    check_limit("its sheets span {} cells", total, files.MAX_CELLS, way_out)


def _column_number(letters: bytes) -> int:
    return sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(letters[::-1]))
