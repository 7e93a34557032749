"""Networks from files and folders, whatever their format."""

import fnmatch
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from netkin._core.arrays import Names
from netkin._core.errors import listing
from netkin._core.frames import as_frame
from netkin._core.limits import check_limit
from netkin.graph.packed import Graph
from netkin.io.networks.arrays import LOADERS, array_records, r_records
from netkin.io.networks.edge_lists import end_columns
from netkin.io.networks.graphml import graphml_records
from netkin.io.networks.grid import as_grid
from netkin.io.networks.layouts import grid_records
from netkin.io.networks.records import Reading, Record, natural_order
from netkin.io.networks.stacking import dense_stack, packed_stack
from netkin.io.networks.text_files import bare_matrix, text_rows
from netkin.io.tables.typed import TYPED_READERS, frame_table, read_r_object
from netkin.io.text import files
from netkin.io.text.cells import ROW_NAMES, Table, as_labels
from netkin.io.text.names import find, fold
from netkin.io.text.rows import Rows, as_batches
from netkin.io.text.workbooks import WORKBOOKS, read_sheets
from netkin.kernels._types import Floats

_TEXT = (".csv", ".tsv", ".txt", ".dat", ".edges", ".edgelist", ".edge", ".1d")
# What a folder's files may end in. A file that is named by itself may end in anything.
_SUFFIXES = (*_TEXT, *LOADERS, *WORKBOOKS, ".graphml", ".rds", ".parquet")


@dataclass(frozen=True, repr=False)
class Networks:
    """Networks from files. Functions on networks and on graphs take this as a stack.

    Attributes
    ----------
    weights
        `(m, p, p)`, also for one network.
    nodes
        The nodes' names, or None.
    labels
        Each network's id, or else its file's name and its number there.
    directed
        Whether entry `[i, j]` is an arc from i to j.
    """

    weights: Floats
    nodes: Names | None
    labels: list[str]
    directed: bool

    def to_frame(self) -> Any:
        """A pandas frame with one row for each edge."""
        which, first, second = np.nonzero(self.weights if self.directed else np.triu(self.weights))
        names = np.array(self.nodes or range(self.weights.shape[-1]))
        return as_frame(
            {"network": np.array(self.labels)[which], "source": names[first]}
            | {"target": names[second], "weight": self.weights[which, first, second]}
        )

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"Networks: {listing(self.labels)}; {self.weights.shape[-1]:,} nodes, {kind}"


def load_networks(paths: Sequence[Path], reading: Reading) -> Networks:
    """All networks of some files or folders, with their self-loops."""
    parts = [read_records(path, reading) for path in paths]
    ids = [each.subject for part in parts for each in part]
    are_distinct = len(set(ids) - {None}) == len(ids)
    labels = [
        str(each.subject)
        if are_distinct
        else f"{name} {each.subject or k}"
        if len(part) > 1
        else name
        for name, part in zip(files.stems(paths), parts, strict=True)
        for k, each in enumerate(part, 1)
    ]
    weights, nodes, directed = dense_stack([each for part in parts for each in part], reading)
    return Networks(weights, nodes, labels, directed)


def read_graph(path: Path, reading: Reading) -> Graph:
    """The one network in a file, packed."""
    return packed_stack([read_record(path, reading)], reading)[0]


def read_record(path: Path, reading: Reading) -> Record:
    """The one network in a file."""
    records = read_records(path, reading)
    if len(records) != 1:
        raise ValueError(
            f"{path} holds {len(records):,} networks, but one is needed here. "
            "To compare groups of subjects, use netkin connectomes."
        )
    return records[0]


def read_records(path: Path, reading: Reading, skip: Path | None = None) -> list[Record]:
    """The networks in a file, or in a folder's files other than `skip`.

    A file's only network takes the file's name as its subject.
    """
    if not path.is_dir():
        records = _file_records(path, reading)
        if len(records) == 1 and records[0].subject is None:
            return [replace(records[0], subject=files.stem(path))]
        return records
    members = [
        each
        for each in sorted(path.iterdir(), key=lambda each: natural_order(each.name))
        if each.is_file()
        and files.suffix(each) in _SUFFIXES
        and not each.name.lower().startswith((".", "~$", "readme"))
        and not (skip and each.samefile(skip))
    ]
    if not members:
        raise ValueError(f"The folder {path} has no files that end in {' '.join(_SUFFIXES)}.")
    return [record for each in members for record in read_records(each, reading)]


def _file_records(path: Path, reading: Reading) -> list[Record]:
    suffix = files.suffix(path)
    if suffix in LOADERS:
        return array_records(path, reading)
    if suffix in (".graphml", ".xml"):
        return graphml_records(path, reading)
    if suffix in WORKBOOKS:
        return _sheet_records(path, reading)
    if suffix == ".rds":
        value = read_r_object(path)
        if hasattr(value, "columns"):
            return _table_records(frame_table(value, path), reading)
        return r_records(value, path, reading)
    if suffix in TYPED_READERS:
        return _table_records(TYPED_READERS[suffix](path), reading)
    text = files.read_utf8(path, reading.encoding)
    if reading.decimal != "," and (matrix := bare_matrix(text)) is not None:
        return [Record(str(path), matrix)]
    return _row_records(text_rows(text, path), str(path), reading, is_typed=False)


def _row_records(rows: Rows, source: str, reading: Reading, is_typed: bool) -> list[Record]:
    grid = as_grid(rows, source, lambda row: end_columns(row) is not None, is_typed)
    return grid_records(grid, reading)


def _sheet_records(path: Path, reading: Reading) -> list[Record]:
    def choose(names: list[str]) -> list[str]:
        if reading.variable is None:
            return []
        found = [x for x in names if fnmatch.fnmatchcase(fold(x), fold(reading.variable))]
        return found or [find(names, reading.variable, str(path), "sheet")]

    sheets = read_sheets(path, choose)
    if not sheets:
        raise ValueError(f"{path} holds no matrix, edge list or table.")
    records = []
    for name, rows in sheets.items():
        try:
            source = f"sheet {name!r} of {path}"
            found = _row_records(Rows(as_batches(rows)), source, reading, is_typed=True)
        except ValueError as error:
            way_out = " Other sheets can be chosen with --variable." * (len(sheets) > 1)
            raise ValueError(f"{error}{way_out}") from None
        is_subject = len(found) == 1 < len(sheets) and found[0].subject is None
        records += [replace(found[0], subject=name)] if is_subject else found
    return records


def _table_records(table: Table, reading: Reading) -> list[Record]:
    cells = table.read(table.columns)
    check_limit(f"{table.source} has {{}} cells", cells.size, files.MAX_CELLS, files.SMALLER)
    columns = [
        ["" if name == ROW_NAMES else name, *as_labels(cells[name], table.value_labels.get(name))]
        for name in sorted(table.columns, key=lambda name: name != ROW_NAMES)
    ]
    rows = Rows(as_batches(zip(*columns, strict=True)))
    return _row_records(rows, table.source, reading, is_typed=True)
