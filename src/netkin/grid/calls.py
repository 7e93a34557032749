"""What a worker does: call the user's function, and turn what it returns into columns."""

import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netkin._core.arrays import is_frame, real_array
from netkin.grid.design import RESERVED_NAMES, Span, stream
from netkin.grid.versions import Versions, changes, installed

TASK_SECONDS = 1.0  # Long enough to hide a cluster's round trip, short enough to lose.
_MOST_TASK_ROWS = 50_000
_STORED_AS = {"b": np.bool_, "i": np.int64, "u": np.int64, "f": np.float64}
_PLAIN_TYPES = {bool, float, np.bool_, np.int64, np.float64}

type Columns = dict[str, NDArray[Any]]
type Row = dict[str, Any]  # Single numbers, which become columns many rows at a time.
type Schema = tuple[tuple[str, str], ...]  # Each column's name and NumPy kind.


class Block(NamedTuple):
    """The rows of consecutive replications of one cell, `replication` being the first column."""

    key: str
    start: int
    stop: int
    columns: Columns


class Failed(NamedTuple):
    """Consecutive replications of one cell that failed, with the first one's error."""

    key: str
    start: int
    stop: int
    error: str
    traceback: str


@dataclass
class Outcome:
    """What one task did, and what it had no time for."""

    blocks: list[Block] = field(default_factory=list)
    failed: list[Failed] = field(default_factory=list)
    left: list[Span] = field(default_factory=list)
    seconds: float = 0.0
    interrupt: KeyboardInterrupt | None = None  # To raise, once the rows are stored.


def schema_of(columns: Columns) -> Schema:
    """Rows are stored together only if this agrees, so no value depends on its neighbours."""
    return tuple([(name, column.dtype.kind) for name, column in columns.items()])


def joined(pieces: Sequence[Columns]) -> Columns:
    """Put rows of one schema end to end."""
    return {name: np.concatenate([each[name] for each in pieces]) for name in pieces[0]}


@dataclass(frozen=True)
class Caller:
    """Runs spans of replications until its time is up."""

    function: Callable[..., Any]
    seed: int
    batch: int | None
    versions: Versions  # Those that a worker in another process must have.

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if differing := changes(self.versions, installed(self.versions)):
            raise ValueError(
                f"This process and a worker have different versions: {differing}. "
                "Install the same on both, and restart them."
            )

    def __call__(self, spans: list[Span], stop: threading.Event | None = None) -> Outcome:
        """Do at least one call of the function."""
        began, n_rows, outcome = time.perf_counter(), 0, Outcome()
        runs: list[tuple[str, int, list[Any]]] = []
        step, follows = self.batch or 1, None
        for index, span, start in _calls(spans, step):
            is_over = outcome.seconds > TASK_SECONDS or n_rows >= _MOST_TASK_ROWS
            if is_over or (stop is not None and stop.is_set()):
                outcome.left = [span._replace(start=start), *spans[index + 1 :]]
                break
            try:
                piece = self._call(span, start)
            except KeyboardInterrupt as interrupt:
                outcome.interrupt = interrupt
                break
            except Exception as error:
                _note_failure(outcome.failed, span.key, start, start + step, error)
            else:
                is_row = _is_row(piece)
                form = (*piece, *map(type, piece.values())) if is_row else schema_of(piece)
                if follows != (span.key, start, form):
                    runs.append((span.key, start, []))
                runs[-1][-1].append(piece)
                follows = span.key, start + step, form
                n_rows += 1 if is_row else max(1, len(piece["replication"]))
            outcome.seconds = time.perf_counter() - began
        for key, start, pieces in runs:
            columns = _columns_of(pieces) if _is_row(pieces[0]) else joined(pieces)
            outcome.blocks.append(Block(key, start, start + step * len(pieces), columns))
        return outcome

    def _call(self, span: Span, start: int) -> Row | Columns:
        sizing = {} if self.batch is None else {"size": self.batch}
        returned = self.function(**span.cell, rng=stream(self.seed, span.key, start), **sizing)
        is_one_row = self.batch is None and _is_plain_row(returned)
        outputs = returned if is_one_row else _outputs(returned)
        for name in outputs:
            if not isinstance(name, str) or name in span.cell or name in RESERVED_NAMES:
                raise ValueError(
                    f"The function returned the name {name!r}. Names must be text, and differ "
                    "from the factors', 'cell' and 'replication'."
                )
        if is_one_row:  # The usual case, which needs no checks of types or shapes.
            return {"replication": start, **outputs}
        return _as_rows(outputs, start, self.batch)


def _calls(spans: list[Span], step: int) -> Iterator[tuple[int, Span, int]]:
    for index, span in enumerate(spans):
        for start in range(span.start, span.stop, step):
            yield index, span, start


def _note_failure(failed: list[Failed], key: str, start: int, stop: int, error: Exception) -> None:
    if failed and (failed[-1].key, failed[-1].stop) == (key, start):
        failed[-1] = failed[-1]._replace(stop=stop)
    else:
        message = f"{type(error).__name__}: {error}"
        failed.append(Failed(key, start, stop, message, traceback.format_exc()))


def _is_plain_row(returned: Any) -> bool:
    return type(returned) is dict and all(map(_is_plain_number, returned.values()))


def _is_plain_number(value: Any) -> bool:
    return type(value) in _PLAIN_TYPES or (type(value) is int and abs(value) < 2**63)


def _is_row(piece: Row | Columns) -> bool:
    return type(piece["replication"]) is int


def _columns_of(rows: list[Row]) -> Columns:
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _outputs(returned: Any) -> Columns:
    if is_frame(returned):
        returned = {name: returned[name].to_numpy() for name in returned.columns}
    if not isinstance(returned, Mapping):
        raise TypeError(
            'The function must return a dict such as {"error": 0.1}, or a frame, '
            f"not a {type(returned).__name__}."
        )
    return {name: _as_column(value, f"The output {name!r}") for name, value in returned.items()}


def _as_column(value: Any, name: str) -> NDArray[Any]:
    """A copy, since the function may use its array again, as one of the four stored types."""
    array = np.array(value)
    kind = array.dtype.kind
    if kind in "UT" or (kind == "O" and array.size and all(type(v) is str for v in array.flat)):
        text = np.array(array.tolist(), str)
        "".join(text.flat).encode()  # What Parquet cannot hold must fail here, in its own cell.
        return text
    array = real_array(value, name)
    if array.dtype == np.uint64 and (array >> 63).any():
        raise OverflowError(f"{name} does not fit a signed 64-bit integer. Return it as text.")
    return array.astype(_STORED_AS[array.dtype.kind])


def _as_rows(outputs: Columns, start: int, batch: int | None) -> Columns:
    """Broadcast the outputs to (replications, rows of each), and flatten them."""
    size = batch or 1
    shaped = {}
    for name, array in outputs.items():
        if batch is None:
            fits, shape = array.ndim <= 1, (1, array.size)
        elif array.ndim == 2:
            fits, shape = len(array) in (1, size), (len(array), array.shape[1])
        else:
            fits, shape = array.shape in ((), (size,)), (array.size, 1)
        if not fits:
            wanted = "a 1-D array" if batch is None else f"of shape ({size},) or ({size}, rows)"
            raise ValueError(
                f"The output {name!r} has the shape {array.shape}; it must be one value, "
                f"or {wanted}."
            )
        shaped[name] = array.reshape(shape)
    if size > 1 and all(len(each) == 1 for each in shaped.values()):
        raise ValueError(f"With batch={size}, the function must return {size} replications a call.")
    widths = {each.shape[1] for each in shaped.values()} - {1}
    if len(widths) > 1:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in outputs.items())
        raise ValueError(f"The outputs differ in their number of rows: {shapes}.")
    full = size, widths.pop() if widths else 1
    columns = {"replication": np.arange(start, start + size, dtype=np.int64)[:, None], **shaped}
    return {
        name: (each if each.shape == full else np.broadcast_to(each, full)).ravel()
        for name, each in columns.items()
    }
