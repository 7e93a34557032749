"""Where finished rows go: Parquet parts beside the manifest, or memory."""

import contextlib
import json
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from netkin._core.errors import import_extra, warn
from netkin.grid.calls import Block, Columns, Failed, Outcome, Schema, joined, schema_of
from netkin.grid.files import new_file
from netkin.grid.manifest import FORMAT
from netkin.grid.versions import Versions
from netkin.kernels._types import Integers

# A kill loses at most this share of a run, or a second, or a minute. Long runs so make few files.
_SHARE_AT_RISK, _SHORTEST_WAIT, _LONGEST_WAIT = 0.05, 1.0, 60.0
_MOST_ROWS_HELD, _MOST_BLOCKS_HELD = 50_000, 2_000
_MOST_TRACEBACK = 4_000  # Characters.


class Record(NamedTuple):
    """Which replications some rows cover, as (key, start, stop), and which failed."""

    done: list[tuple[str, int, int]]
    failed: list[Failed]
    versions: Versions | None = None  # Of the libraries that made stored rows.


class Rows(NamedTuple):
    """Rows of one schema. Row i belongs to the cell `keys[codes[i]]`."""

    keys: list[str]
    codes: Integers
    columns: Columns


class _DamagedPartError(ValueError):
    pass


@dataclass
class Memory:
    """Holds rows for a run without a folder, and for a folder until it writes them."""

    _blocks: dict[Schema, list[Block]] = field(default_factory=lambda: defaultdict(list))
    _failed: list[Failed] = field(default_factory=list)

    def add(self, outcome: Outcome) -> None:
        """Keep what a task did."""
        for block in outcome.blocks:
            self._blocks[schema_of(block.columns)].append(block)
        self._failed += outcome.failed

    def save(self, *, if_due: bool = False) -> None:
        """Nothing to do."""

    def records(self, *, repair: bool = False) -> Iterator[Record]:
        """One record for each item of `rows`, and then one of the failures."""
        for blocks in self._blocks.values():
            yield Record([(each.key, each.start, each.stop) for each in blocks], [])
        yield Record([], self._failed)

    def rows(self) -> Iterator[Rows]:
        """The rows of each schema."""
        for blocks in self._blocks.values():
            keys: dict[str, int] = {}
            codes = [keys.setdefault(block.key, len(keys)) for block in blocks]
            lengths = [len(block.columns["replication"]) for block in blocks]
            columns = joined([block.columns for block in blocks])
            yield Rows(list(keys), np.repeat(codes, lengths), columns)


class Folder:
    """The parts of a stored grid. Any number of processes may add to them."""

    def __init__(self, folder: Path, grid_id: str, versions: Versions | None = None) -> None:
        _parquet()
        self._parts, self._grid_id, self._versions = folder / "parts", grid_id, versions
        self._held, self._n_rows, self._n_blocks = Memory(), 0, 0
        self._began = self._saved = time.monotonic()

    def add(self, outcome: Outcome) -> None:
        """Hold what a task did until the next `save`."""
        self._held.add(outcome)
        self._n_rows += sum(len(each.columns["replication"]) for each in outcome.blocks)
        self._n_blocks += len(outcome.blocks) + len(outcome.failed)

    def save(self, *, if_due: bool = False) -> None:
        """Write what is held."""
        now = time.monotonic()
        wait = min(max((now - self._began) * _SHARE_AT_RISK, _SHORTEST_WAIT), _LONGEST_WAIT)
        is_full = self._n_rows >= _MOST_ROWS_HELD or self._n_blocks >= _MOST_BLOCKS_HELD
        if not self._n_blocks or (if_due and not is_full and now - self._saved < wait):
            return
        *records, failures = self._held.records()
        for rows, record in zip(self._held.rows(), records, strict=True):
            self._write(rows, record)
        if failures.failed:
            empty = np.zeros(0, np.int64)
            self._write(Rows([], empty, {"replication": empty}), failures)
        self._held, self._n_rows, self._n_blocks, self._saved = Memory(), 0, 0, now

    def _write(self, rows: Rows, record: Record) -> None:
        arrow = import_extra("pyarrow", "A stored grid")
        cells = arrow.DictionaryArray.from_arrays(
            rows.codes.astype(np.int32), arrow.array(rows.keys, arrow.string())
        )
        footer = {
            "grid": self._grid_id,
            "versions": self._versions,
            "done": record.done,
            "failed": [(*each[:-1], each.traceback[-_MOST_TRACEBACK:]) for each in record.failed],
        }
        table = arrow.table({"cell": cells, **rows.columns}, metadata={FORMAT: json.dumps(footer)})
        # Looking for repeats among floats takes most of the time to write, and finds few.
        repeats = ["cell", *(name for name, kind in schema_of(rows.columns) if kind != "f")]
        self._parts.mkdir(exist_ok=True)
        # Names sort by time, so that the latest error of a cell is the one reported.
        name = f"{time.time_ns():020}-{uuid.uuid4().hex[:12]}.parquet"
        with new_file(self._parts / name) as file:
            _parquet().write_table(table, file, use_dictionary=repeats, write_page_checksum=True)

    def records(self, *, repair: bool = False) -> Iterator[Record]:
        """Read each part's footer. `repair` sets a damaged part aside, to be done again."""
        for path in self._paths():
            try:
                with self._opened(path) as (_, record):
                    pass
            except _DamagedPartError:
                if not repair:
                    raise
                with contextlib.suppress(FileNotFoundError):  # Another shard was quicker.
                    path.replace(path.with_name(f".{path.name}.damaged"))
                warn(f"{path} was damaged. Its replications are run again.")
            else:
                yield record

    def rows(self) -> Iterator[Rows]:
        """Read each part's rows."""
        for path in self._paths():
            with self._opened(path) as (part, _):
                table = part.read(use_threads=False)
            if table.num_rows:
                cells = table["cell"].combine_chunks().dictionary_encode()
                columns = {name: table[name].to_numpy() for name in table.column_names[1:]}
                yield Rows(cells.dictionary.to_pylist(), cells.indices.to_numpy(), columns)

    def _paths(self) -> list[Path]:
        return sorted(self._parts.glob("[!.]*.parquet"))

    @contextlib.contextmanager
    def _opened(self, path: Path) -> Iterator[tuple[Any, Record]]:
        with path.open("rb") as file:
            try:
                part = _parquet().ParquetFile(file, page_checksum_verification=True)
                footer = json.loads((part.metadata.metadata or {}).get(FORMAT.encode(), "{}"))
                if footer.get("grid") == self._grid_id:
                    failed = [Failed(*row) for row in footer["failed"]]
                    yield part, Record(footer["done"], failed, footer.get("versions"))
                    return
            except (ValueError, OSError) as error:
                if getattr(error, "errno", None):  # The disk's trouble, not the file's.
                    raise
                raise _DamagedPartError(
                    f"{path} is damaged ({error}). Delete it and run the grid again: only its "
                    "replications are redone."
                ) from error
        raise ValueError(f"{path} is not a part of this folder's grid. Move it elsewhere.")


def _parquet() -> Any:
    return import_extra("pyarrow.parquet", "A stored grid")
