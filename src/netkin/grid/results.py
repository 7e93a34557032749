"""What a run returns: how far the grid is, what failed, and the table."""

import itertools
import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from netkin._core.errors import import_extra, warn
from netkin._core.text import printable, wrap
from netkin.grid.calls import Columns, Schema, joined, schema_of
from netkin.grid.design import Cell, Design, Span
from netkin.grid.ledger import Ledger
from netkin.grid.manifest import read_manifest
from netkin.grid.parts import Folder, Memory
from netkin.grid.versions import Versions, changes, installed

_MOST_SHOWN = 5


@dataclass(frozen=True)
class Failure:
    """A cell in which `n_failed` replications failed, with the error of the first."""

    cell: Cell
    n_failed: int
    replication: int
    error: str
    traceback: str = field(repr=False)

    def __str__(self) -> str:
        levels = ", ".join(f"{name}={level!r}" for name, level in self.cell.items())
        where = f"{levels} ({self.n_failed:,} failed, first replication {self.replication})"
        return f"{printable(where)}: {printable(self.error)}"


@dataclass(frozen=True, repr=False)
class GridResult:
    """The state of a grid. Its rows stay in their folder until `to_frame` reads them.

    Attributes
    ----------
    n_cells, replications : int
        The design's size.
    n_done, n_failed, n_pending : int
        Replications over all cells, by any run or shard. Pending ones have not been tried.
    failures : tuple of Failure
        One for each cell with failed replications.
    folder : Path or None
    versions : tuple of dict
        The versions of the libraries that made the stored rows; several if they were mixed.
    """

    n_cells: int
    replications: int
    n_done: int
    n_failed: int
    failures: tuple[Failure, ...]
    folder: Path | None
    versions: tuple[Versions, ...]
    _design: Design
    _store: Memory | Folder

    @property
    def n_pending(self) -> int:
        """Replications that no run has tried yet."""
        return self.n_cells * self.replications - self.n_done - self.n_failed

    @property
    def complete(self) -> bool:
        """Whether every replication of every cell is done."""
        return not (self.n_failed or self.n_pending)

    def to_frame(self) -> Any:
        """The factors, `replication` and the outputs, in the order of cells and replications.

        Failed and pending replications have no rows.
        """
        if self.n_pending:
            warn(f"The table lacks {self.n_pending:,} replications that have not been run yet.")
        if mixed := self._mixed():
            warn(mixed)
        return _table(self._design, self._store)

    def _mixed(self) -> str:
        found = (changes(*pair) for pair in itertools.combinations(self.versions, 2))
        first = next(filter(None, found), "")
        return first and f"The rows come from different versions: {printable(first)}."

    def __repr__(self) -> str:
        counts = {"done": self.n_done, "failed": self.n_failed, "not run yet": self.n_pending}
        state = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        lines = [f"Grid of {self.n_cells:,} cells x {self.replications:,} replications: {state}"]
        if mixed := self._mixed():
            lines.append(wrap(mixed))
        elif self.versions and (since := changes(self.versions[0], installed(self.versions[0]))):
            lines.append(wrap(f"Made before a change of version: {printable(since)}."))
        lines += [wrap(f"Failed: {each}") for each in self.failures[:_MOST_SHOWN]]
        if len(self.failures) > _MOST_SHOWN:
            lines.append(f"And {len(self.failures) - _MOST_SHOWN:,} more cells with failures.")
        return "\n".join(lines)


def load(folder: str | os.PathLike[str]) -> GridResult:
    """Open a stored grid, finished or not, without its function and without changing it.

    See `run` for an example.
    """
    path = Path(folder).expanduser().absolute()
    manifest = read_manifest(path)
    return take_stock(manifest.design, Folder(path, manifest.grid_id), path)


def take_stock(design: Design, store: Memory | Folder, folder: Path | None) -> GridResult:
    """Count what a store holds of a design."""
    ledger = Ledger(store.records())
    n_done, failures = 0, []
    for key, cell in design.cells():
        whole = Span(key, cell, 0, design.replications)
        n_done += whole.size - sum(gap.size for gap in ledger.left_of(whole))
        count, first = ledger.failures_in(whole)
        if first is not None:
            failures.append(Failure(cell, count, first.start, first.error, first.traceback))
    n_failed = sum(each.n_failed for each in failures)
    counts = design.n_cells, design.replications, n_done, n_failed
    return GridResult(*counts, tuple(failures), folder, tuple(ledger.versions), design, store)


def _table(design: Design, store: Memory | Folder) -> Any:
    pandas = import_extra("pandas", "to_frame()")
    cells = dict(design.cells())
    places = {key: place for place, key in enumerate(cells)}
    # Beside its outputs, a row has its cell's place (-1 if the grid grew since) and its part's.
    groups: dict[Schema, list[Columns]] = defaultdict(list)
    origins: dict[Schema, list[Columns]] = defaultdict(list)
    for number, rows in enumerate(store.rows()):
        place = np.array([places.get(key, -1) for key in rows.keys], np.int64)[rows.codes]
        if len(place):
            schema = schema_of(rows.columns)
            groups[schema].append(rows.columns)
            origins[schema].append({"place": place, "part": np.full(len(place), number, np.int32)})
    if not groups:
        return pandas.DataFrame(columns=[*design.names, "replication"])
    # A fixed order of schemas gives the same columns and types however the work was cut.
    schemas = sorted(groups, key=lambda each: (-len(each), [name for name, _ in each], each))
    outputs = _stacked([joined(groups.pop(each)) for each in schemas], pandas)
    origin = joined([piece for each in schemas for piece in origins.pop(each)])
    order = _row_order(origin, np.asarray(outputs["replication"]), design.replications)
    place, columns = origin["place"][order], {}
    for name in design.names:
        columns[name] = pandas.Series([cell[name] for cell in cells.values()]).array.take(place)
    for name in list(outputs):
        columns[name] = outputs.pop(name).take(order)
    return pandas.DataFrame(columns, copy=False)


def _stacked(tables: list[Columns], pandas: Any) -> dict[str, Any]:
    """Put tables of different schemas end to end. Pandas fills the gaps and chooses the types."""
    if len(tables) == 1:
        return tables[0]
    frame = pandas.concat([pandas.DataFrame(each, copy=False) for each in tables])
    return {name: column.array for name, column in frame.items()}


def _row_order(origin: Columns, replication: Any, replications: int) -> Any:
    """Sort rows, less a last batch's surplus and the copies that overlapping runs leave."""
    place, part = origin["place"], origin["part"]
    call = place * replications + replication
    call[replication >= replications] = -1
    order = np.lexsort((part, call))[np.count_nonzero(call < 0) :]
    call, part = call[order], part[order]
    is_repeat = call[1:] == call[:-1]
    if not (is_repeat & (part[1:] != part[:-1])).any():
        return order
    return order[part == part[np.searchsorted(call, call)]]  # Each call's earliest part.
