"""Tables whose columns have types: SPSS, Stata, R and Parquet files."""

import io
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from netkin._core.errors import import_extra
from netkin._core.limits import MAX_CELLS, check_limit
from netkin.io.text import files
from netkin.io.text.cells import ROW_NAMES, Table, ValueLabels, as_text, text_cells
from netkin.io.text.names import tidy_label
from netkin.io.text.numbers import is_number


def _statistics_table(path: Path) -> Table:
    """The library keeps the codes, and makes declared missing values NaN."""
    library = import_extra("pyreadstat", "Reading SPSS and Stata files")
    is_stata = files.suffix(path) == ".dta"
    read, kind = (library.read_dta, "Stata") if is_stata else (library.read_sav, "SPSS")
    content = files.read_bytes(path)
    with files.reading_as(path, f"a file of {kind}"):
        about = read(io.BytesIO(content), metadataonly=True)[1]

    def load(positions: list[int]) -> Any:
        names = [about.column_names[position] for position in positions]
        _check_cells(path, (about.number_rows or 0) * len(names))
        with files.reading_as(path, f"a file of {kind}"):
            # Not every file states its number of rows.
            most = MAX_CELLS // len(names) + 1
            frame = read(io.BytesIO(content), usecols=names, row_limit=most)[0]
        _check_cells(path, frame.size)
        return _as_cells([frame[name] for name in names])

    labels = about.variable_value_labels
    return Table(files.stem(path), str(path), about.column_names, load, labels)


def _parquet_table(path: Path) -> Table:
    parquet = import_extra("pyarrow.parquet", "Reading Parquet files")
    with files.reading_as(path, "a Parquet file"), parquet.ParquetFile(path) as file:
        schema, about = file.schema_arrow, file.metadata
    header = [ROW_NAMES if x == "__index_level_0__" else tidy_label(x) for x in schema.names]
    labels: dict[str, ValueLabels] = {}  # Parquet keeps the levels with the data.

    def load(positions: list[int]) -> Any:
        _check_cells(path, about.num_rows * len(positions))
        names = [schema.names[position] for position in positions]
        groups = map(about.row_group, range(about.num_row_groups))
        chunks = [group.column(k) for group in groups for k in range(group.num_columns)]
        size = sum(each.total_uncompressed_size for each in chunks if each.path_in_schema in names)
        check_limit(f"{path} unpacks to {{}} bytes", size, files.MAX_FILE_BYTES, files.SMALLER)
        with files.reading_as(path, "a Parquet file"), parquet.ParquetFile(path) as file:
            frame = file.read(names).to_pandas(ignore_metadata=True)
        for name, position in zip(names, positions, strict=True):
            labels[header[position]] = _ranks(frame[name])
        return _as_cells([frame[name] for name in names])

    return Table(files.stem(path), str(path), header, load, labels)


def read_r_object(path: Path) -> Any:
    """What an .rds file holds. It is parsed as data; R is not run."""
    rdata = import_extra("rdata", "Reading R files")
    content = files.read_bytes(path)
    if content[:1] not in (b"X", b"A", b"B"):
        raise ValueError(f"{path} is not an .rds file. In R, write the object with saveRDS().")
    classes = dict(rdata.conversion.DEFAULT_CLASS_MAP)
    classes |= dict.fromkeys(("haven_labelled", "haven_labelled_spss"), _labelled)
    # Left to the library, these would pass for plain numbers.
    classes |= {"Date": _times("D"), "POSIXct": _times("s")}
    with files.reading_as(path, "an .rds file"):
        parsed = rdata.parser.parse_data(content, extension=".rds")
        return rdata.conversion.convert(parsed, classes, default_encoding="utf-8")


def _labelled(values: Any, attributes: Mapping[str, Any]) -> Any:
    """A column that haven took from SPSS, without its declared missing values."""
    if values.dtype.kind not in "iuf":
        return values
    values = np.ma.filled(values.astype(float), np.nan)
    low, high = attributes.get("na_range", (np.inf, np.inf))
    is_code = np.isin(values, attributes.get("na_values", ())) | (values >= low) & (values <= high)
    return np.where(is_code, np.nan, values)


def _times(unit: str) -> Callable[[Any, Any], Any]:
    return lambda values, _: np.ma.filled(values.astype(float), np.nan).astype(f"M8[{unit}]")


def _r_table(path: Path) -> Table:
    return frame_table(read_r_object(path), path)


def frame_table(frame: Any, path: Path) -> Table:
    """The table of an .rds file's data frame, or of its matrix with column names."""
    if (
        getattr(frame, "ndim", 0) == 2
        and hasattr(frame, "coords")
        and frame.dims[1] in frame.coords
    ):
        frame = frame.to_pandas()
    if not hasattr(frame, "columns"):
        raise ValueError(f"{path} holds no data frame. Save one with saveRDS().")
    if not frame.index.equals(
        import_extra("pandas", "Reading files").RangeIndex(1, len(frame) + 1)
    ):
        frame = frame.rename_axis(ROW_NAMES).reset_index()
    header = [tidy_label(str(name)) for name in frame.columns]
    columns = [cells for _, cells in frame.items()]
    labels = dict(zip(header, map(_ranks, columns), strict=True))

    def load(positions: list[int]) -> Any:
        return _as_cells([columns[position] for position in positions])

    return Table(files.stem(path), str(path), header, load, labels)


def _ranks(column: Any) -> ValueLabels:
    """An ordered factor's words by their rank. An unordered one has no order to trust."""
    if not getattr(column.dtype, "ordered", False):
        return {}
    levels = list(map(as_text, column.cat.categories))
    return {} if all(map(is_number, levels)) else dict(enumerate(levels, 1))


def _as_cells(columns: list[Any]) -> Any:
    cells = {}
    for position, column in enumerate(columns):
        if _ranks(column):
            cells[position] = np.where(column.isna(), np.nan, column.cat.codes + 1.0)
        # Beyond 2**53 a float would merge identifiers.
        elif column.dtype.kind in "bf" or (
            column.dtype.kind in "iu" and not (column.abs() > 2**53).any()
        ):
            cells[position] = column.to_numpy(float, na_value=np.nan)
        else:
            values = column.astype(object).where(column.notna(), None)
            cells[position] = text_cells(list(map(as_text, values)))
    pandas = import_extra("pandas", "Reading files")
    return pandas.DataFrame(cells, range(1, len(columns[0]) + 1), copy=False)


def _check_cells(path: Path, cells: int) -> None:
    check_limit(f"{path} has {{}} cells", cells, MAX_CELLS, files.SMALLER)


TYPED_READERS: dict[str, Callable[[Path], Table]] = {
    ".sav": _statistics_table,
    ".zsav": _statistics_table,
    ".dta": _statistics_table,
    ".parquet": _parquet_table,
    ".pq": _parquet_table,
    ".rds": _r_table,
}
