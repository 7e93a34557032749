"""The places where tasks run, behind one interface."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from typing import Any

from netkin._core.executors import Portable
from netkin.grid.calls import Caller, Outcome
from netkin.grid.design import Span

_MOST_SENT = 2_048  # Tasks at once, on an executor of unknown size.


class Pool:
    """The calling thread, where Ctrl-C and a debugger reach the function itself."""

    def __init__(self, caller: Caller, workers: int = 1) -> None:
        self._caller, self._workers = caller, workers

    def capacity(self) -> int:
        """How many tasks to have under way."""
        return self._workers

    def submit(self, spans: list[Span]) -> Future[Outcome]:
        """Start a task."""
        future: Future[Outcome] = Future()
        future.set_result(self._caller(spans))
        return future

    def is_death(self, error: BaseException) -> bool:
        """Whether a task's error means that its worker died, and that others will take over."""
        return False

    def hurry(self) -> None:
        """Ask running tasks to hand in what they have."""

    def close(self) -> None:
        """End the workers, without waiting for a call that is under way."""


class Threads(Pool):
    """Threads of this process."""

    def __init__(self, caller: Caller, workers: int) -> None:
        super().__init__(caller, workers)
        self._executor, self._stop = ThreadPoolExecutor(workers), threading.Event()

    def submit(self, spans: list[Span]) -> Future[Outcome]:
        """Start a task."""
        return self._executor.submit(self._caller, spans, self._stop)

    def hurry(self) -> None:
        """Tasks stop after their current call."""
        self._stop.set()

    def close(self) -> None:
        """Threads cannot be ended, so each finishes its current call."""
        self._executor.shutdown(wait=not self._stop.is_set(), cancel_futures=True)


class Processes(Pool):
    """Local processes, which are replaced if they die and never outlive their parent."""

    def __init__(self, caller: Caller, workers: int) -> None:
        super().__init__(caller, workers)
        self._portable = Portable(caller)
        _ = self._portable.pickled  # Fails now, if it is going to.
        self._executor: Executor | None = None

    def submit(self, spans: list[Span]) -> Future[Outcome]:
        """Start a task, and the processes if there are none."""
        try:
            return (self._executor or self._start()).submit(self._portable, spans)
        except BrokenExecutor:
            self.close()
            return self._start().submit(self._portable, spans)

    def _start(self) -> Executor:
        context = multiprocessing.get_context("spawn")  # Forking beside threads can hang.
        self._lifeline = context.Pipe(duplex=False)
        watch: Callable[..., None] = _follow_parent
        self._executor = ProcessPoolExecutor(self._workers, context, watch, self._lifeline[:1])
        try:
            # Each of these starts a process, so that they load side by side.
            for started in [self._executor.submit(int) for _ in range(self._workers)]:
                started.result()
        except BrokenExecutor:
            raise RuntimeError(
                "Worker processes cannot start. Each imports your script, so put the call of "
                'grid.run under `if __name__ == "__main__":`.'
            ) from None
        return self._executor

    def is_death(self, error: BaseException) -> bool:
        """One death breaks the whole executor, and `submit` starts another."""
        return isinstance(error, BrokenExecutor)

    def close(self) -> None:
        """Cut the lifeline, which ends even a busy worker."""
        if self._executor is not None:
            self._lifeline[1].close()
            self._executor.shutdown(cancel_futures=True)
            self._lifeline[0].close()
            self._executor = None


def _follow_parent(lifeline: Any) -> None:
    """In a worker: leave Ctrl-C to the parent, and exit when its end of the pipe closes."""

    def wait() -> None:
        try:
            lifeline.poll(None)
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


class Borrowed(Pool):
    """The user's executor, with `workers` slots if the user said so."""

    def __init__(self, caller: Caller, executor: Executor, workers: int | None) -> None:
        self._portable, self._executor = Portable(caller), executor
        self._slots, self._began = workers, time.monotonic()

    def capacity(self) -> int:
        """Double each second, so that first timings size the tasks before many are sent."""
        if self._slots is not None:
            return 2 * self._slots  # One waits at each worker, to hide the round trip.
        return min(_MOST_SENT, 4 << min(int(time.monotonic() - self._began), 20))

    def submit(self, spans: list[Span]) -> Future[Outcome]:
        """Start a task."""
        return self._executor.submit(self._portable, spans)

    def is_death(self, error: BaseException) -> bool:
        """Dask moves a dead worker's tasks by itself, and raises this if one keeps killing."""
        return type(error).__name__ == "KilledWorker"
