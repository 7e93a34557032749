"""Run a function over every cell of a design."""

import inspect
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from pathlib import Path
from typing import Any

from netkin._core.errors import listing, warn
from netkin._core.executors import as_executor
from netkin._core.options import as_flag
from netkin._core.parallel import count_workers, progress_bar
from netkin.grid import pools
from netkin.grid.calls import Caller
from netkin.grid.design import Design, Span, checked_design, checked_shard
from netkin.grid.dispatch import Dispatcher
from netkin.grid.fingerprint import Fingerprint, fingerprint, name_of
from netkin.grid.ledger import Ledger
from netkin.grid.manifest import Manifest, claim, write_manifest
from netkin.grid.parts import Folder, Memory
from netkin.grid.results import GridResult, take_stock
from netkin.grid.versions import Versions, changes, installed


def run(
    function: Callable[..., Any],
    factors: Mapping[str, Any] | Sequence[Mapping[str, Any]],
    replications: int,
    *,
    seed: int = 0,
    batch: int | None = None,
    folder: str | os.PathLike[str] | None = None,
    function_id: str | None = None,
    mix_versions: bool = False,
    workers: int | None = None,
    processes: bool = False,
    executor: Any = None,
    shard: str | tuple[int, int] | None = None,
    progress: bool = False,
) -> GridResult:
    """Call `function` for every cell of a design, `replications` times.

    Random streams depend on the seed, the cell's levels and the replication alone. The table is
    therefore the same however the work is shared out or interrupted, and more cells or
    replications leave earlier rows as they are.

    Parameters
    ----------
    function : callable
        Takes each factor and `rng`, a NumPy Generator, by name. Returns a dict of numbers or
        text for one row, or a dict of 1-D arrays or a frame for several. An error is recorded,
        the other replications go on, and the run ends with a warning.
    factors : mapping, or list of mappings
        Each factor's levels, which are crossed. A list gives the union of several crossings.
    replications : int
    seed : int
        A number, not a Generator, so that the same call resumes the same grid.
    batch : int, optional
        The function also takes `size`, always equal to `batch`, and does that many replications:
        its outputs have the shape `(size,)`, or `(size, m)` for m rows each.
    folder : path, optional
        Stores work as it finishes, and resumes from it. A folder of another design, seed or
        function is refused.
    function_id : str, optional
        Names the function's version, in place of a digest of its code and the values it uses.
    mix_versions : bool
        Keep rows that were made by other versions of netkin, or of a library that the function
        uses. By default such a folder is refused, finished or not; `load` reads it.
    workers : int, optional
        Threads or processes; by default all CPUs. With `executor`, the tasks it can run at once.
    processes : bool
        Use processes, for a function that spends its time in Python and not in kernels.
    executor : concurrent.futures.Executor or distributed.Client, optional
    shard : "i/n" or (i, n), optional
        Do only the i-th of n shares of the work, counting from 1. Needs `folder`.
    progress : bool
        Show the replications done and the time remaining.

    Examples
    --------
    >>> from netkin import grid
    >>> def trial(n, rng):
    ...     return {"mean": rng.normal(size=n).mean()}
    >>> result = grid.run(trial, {"n": [10, 1000]}, 200)
    >>> result
    Grid of 2 cells x 200 replications: 400 done
    >>> result.to_frame().groupby("n")["mean"].std().round(1).tolist()
    [0.3, 0.0]
    """
    design, share = checked_design(factors, replications, seed, batch), checked_shard(shard)
    _check_arguments(function, design)
    if shard is not None and folder is None:
        raise ValueError("shard needs a folder, in which the shards' results come together.")
    as_flag("mix_versions", mix_versions)
    identity = Fingerprint(None, set()) if folder is None else fingerprint(function)
    versions = installed(identity.libraries)
    caller = Caller(function, design.seed, design.batch, versions)
    pool = _pool(caller, workers, processes, executor)
    path = None if folder is None else Path(folder).expanduser().absolute()
    store: Memory | Folder = Memory()
    if path is not None:
        manifest = _manifest(design, function, function_id, identity)
        store = Folder(path, manifest.grid_id, versions)
        has_grown = claim(path, manifest)
    ledger = Ledger(store.records(repair=True))

    def to_do() -> Iterator[Span]:
        return (gap for span in design.spans(share) for gap in ledger.left_of(span))

    total = sum(span.size for span in to_do())
    if path is not None:
        if not mix_versions:
            _check_versions(path, ledger.versions, versions)
        if has_grown:  # Only now, so that a refused run changes nothing.
            write_manifest(path, manifest)
    try:
        with progress_bar(total, progress) as show:
            Dispatcher(to_do(), total, design.step, pool, store).run(show)
    except (BrokenExecutor, CancelledError) as error:
        kept = "Finished work is stored: run the same again" if path else "Give a folder"
        raise BrokenExecutor(
            f"The executor lost a worker or was shut down ({error!r}). {kept} to resume."
        ) from error
    result = take_stock(design, store, path)
    if result.failures:
        warn(
            f"{result.n_failed:,} replications failed, in {len(result.failures):,} of "
            f"{result.n_cells:,} cells, and have no rows. The first: {result.failures[0]}"
        )
    return result


def _check_arguments(function: Any, design: Design) -> None:
    """Refuse at once a function that every call would fail to enter."""
    if not callable(function):
        raise TypeError(f"function must be callable, not a {type(function).__name__}.")
    names = [*design.names, "rng", *(() if design.batch is None else ("size",))]
    try:
        inspect.signature(function, follow_wrapped=False).bind(**dict.fromkeys(names))
    except TypeError as error:
        raise TypeError(f"function must take {listing(names)} by name: {error}.") from None


def _pool(caller: Caller, workers: int | None, processes: bool, executor: Any) -> pools.Pool:
    count, borrowed = count_workers(workers), as_executor(executor)
    if as_flag("processes", processes):
        if borrowed is not None:
            raise ValueError("Give processes=True or an executor, not both.")
        return pools.Processes(caller, count)
    if borrowed is not None:
        return pools.Borrowed(caller, borrowed, None if workers is None else count)
    return pools.Pool(caller) if count == 1 else pools.Threads(caller, count)


def _manifest(design: Design, function: Any, chosen_id: Any, identity: Fingerprint) -> Manifest:
    if not isinstance(chosen_id, str | None):
        raise TypeError(f"function_id must be text, not {chosen_id!r}.")
    if not (function_id := chosen_id or identity.digest):
        raise ValueError(
            "The function uses values that nest too deeply to tell whether it has changed. "
            "Name its version with function_id."
        )
    return Manifest(design, name_of(function), function_id, is_digest=not chosen_id)


def _check_versions(path: Path, stored: list[Versions], versions: Versions) -> None:
    """Refuse a finished folder too: its rows would pass for those of the code that runs now."""
    differences = [changes(each, versions) for each in stored]
    if differences and all(differences):
        raise ValueError(
            f"The rows in {path} and this run have different versions ({differences[-1]}), so "
            "their results may differ. For new results, use another folder. To keep the old rows "
            "and add any that are missing, give mix_versions=True (on the command line, "
            "--mix-versions)."
        )
