"""Run a study's grid, and save its table and figures."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from netkin import grid
from netkin._core.errors import import_extra
from netkin._core.options import as_flag
from netkin._core.text import printable
from netkin.grid.files import new_file
from netkin.studies.registry import find

_MOST_PRINTED_ROWS = 60


@dataclass(frozen=True)
class Design:
    """What a study passes to `netkin.grid.run`."""

    function: Callable[..., Any]
    factors: Mapping[str, Any] | Sequence[Mapping[str, Any]]
    replications: int
    batch: int | None = None


@dataclass(frozen=True, repr=False)
class StudyResult:
    """A study's grid, its summary `table` and the `files` saved.

    While other shards have work left, the table is None and there are no files.
    """

    name: str
    grid: grid.GridResult
    table: Any
    files: tuple[Path, ...]

    def to_frame(self) -> Any:
        """The summary table. `grid.to_frame()` has every replication."""
        return self.table

    def __repr__(self) -> str:
        parts = [f"Study {self.name}\n{self.grid}"]
        if self.grid.n_pending:
            parts.append("The shard that finishes last saves the table and the figures.")
        if self.table is not None and len(self.table) <= _MOST_PRINTED_ROWS:
            parts.append(self.table.to_string(index=False, float_format="{:.4g}".format))
        if self.files:
            parts.append("\n".join(f"Saved {printable(str(path))}" for path in self.files))
        return "\n\n".join(parts)


def run(
    name: str,
    folder: str | os.PathLike[str] | None = None,
    *,
    replications: int | None = None,
    seed: int = 0,
    quick: bool = False,
    mix_versions: bool = False,
    workers: int | None = None,
    processes: bool = False,
    executor: Any = None,
    shard: str | tuple[int, int] | None = None,
    progress: bool = False,
) -> StudyResult:
    """Run or resume one of the `available` studies, at its full size unless `quick`.

    With a `folder`, results.csv and the figures are saved there, beside the stored grid. The
    other options are those of `netkin.grid.run`.
    """
    study = find(name)
    for library in ("pandas", *(() if folder is None else ("matplotlib",))):
        import_extra(library, "A study")  # Now, and not after an hour's work.
    design = study.design(as_flag("quick", quick))
    result = grid.run(
        design.function,
        design.factors,
        design.replications if replications is None else replications,
        seed=seed,
        batch=design.batch,
        folder=folder,
        # netkin's version covers the code, and unlike a digest it yields to `mix_versions`.
        function_id=f"study {name}{' --quick' * quick}",
        mix_versions=mix_versions,
        workers=workers,
        processes=processes,
        executor=executor,
        shard=shard,
        progress=progress,
    )
    if result.n_pending or not result.n_done:
        return StudyResult(name, result, None, ())
    rows = result.to_frame()
    table = study.table(rows)
    files = () if result.folder is None else _save(study, table, rows, result.folder)
    return StudyResult(name, result, table, files)


def _save(study: ModuleType, table: Any, rows: Any, folder: Path) -> tuple[Path, ...]:
    files = [folder / "results.csv"]
    with new_file(files[0]) as file:
        table.to_csv(file, index=False)
    for stem, figure in study.figures(table, rows).items():
        files.append(folder / f"{stem}.png")
        with new_file(files[-1]) as file:
            figure.savefig(file, format="png", dpi=150)
    return tuple(files)
