"""Run serial kernels over chunks of a job, on threads that last for one call.

Numba's own parallel loops lose exceptions, ignore Ctrl-C, and can kill a process that forks
or calls them from two threads. A pool kept between calls hangs a forked child.
"""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from concurrent import futures

import numpy as np

from netkin._core.errors import import_extra
from netkin._core.limits import MAX_WORKERS
from netkin._core.options import as_count, as_flag
from netkin.kernels._types import Flags

# Does items `start` to `stop`, and may give up as soon as the flag's only element is set.
type Task = Callable[[int, int, Flags], None]

# In seconds: long enough to hide the Python around a kernel, short enough to share out evenly.
_SHORTEST_CHUNK, _LONGEST_CHUNK = 0.0004, 0.005
_FEWEST_CHUNKS = 24
_INLINE_SECONDS = 0.002
_POLL_SECONDS = 0.1
NEVER_SET = np.zeros(1, np.bool_)
_outer = threading.local()  # In a pool's thread, `stop` is the flag of its job.


def count_workers(workers: int | None) -> int:
    """Check `workers`; None means the CPUs that this process may use."""
    if workers is not None:
        return as_count("workers", workers, 1, MAX_WORKERS)
    return os.process_cpu_count() or 1


def runs_inline(seconds: float, workers: int | None, progress: bool) -> bool:
    """Whether a job is too short for threads to pay."""
    if workers is not None and not (type(workers) is int and 0 < workers <= MAX_WORKERS):
        count_workers(workers)
    return seconds < _INLINE_SECONDS and progress is False


def run_chunks(
    task: Task,
    total: int,
    *,
    seconds_each: float,
    workers: int | None,
    multiple: int = 1,
    open_ended: bool = False,
    progress: bool = False,
) -> None:
    """Cover items 0 to `total` with calls of `task`, which must accept an empty range.

    Chunks are a multiple of `multiple` items, sized by the rough cost `seconds_each`. They
    never depend on `workers` or on a clock, so results do not either. Of several errors, the
    earliest chunk's is raised.

    The calling thread takes chunks too, unless it has to stay free: to show progress, or to
    notice Ctrl-C during an `open_ended` task, one chunk of which can run for long.
    """
    if runs_inline(total * seconds_each, workers, progress):
        task(0, total, NEVER_SET)
        return
    threads = count_workers(workers)
    seconds = min(max(total * seconds_each / _FEWEST_CHUNKS, _SHORTEST_CHUNK), _LONGEST_CHUNK)
    size = multiple * max(1, round(seconds / (seconds_each * multiple)))
    if threads == 1 and progress is False and hasattr(_outer, "stop"):
        _run_nested(task, total, size)
        return
    job = _Job(task, total, size)
    task(0, 0, job.stop)  # Any compiling happens here, where Ctrl-C can reach it.
    threads = max(1, min(threads, -(-total // size)))
    with progress_bar(total, progress) as show, futures.ThreadPoolExecutor(threads) as pool:
        try:
            helps = not (open_ended or progress)
            running = {pool.submit(job.work_in_pool) for _ in range(threads - helps)}
            if helps:
                job.work()
            while running:
                running = futures.wait(running, _POLL_SECONDS).not_done
                show(job.finished)
        finally:
            job.stop[0] = True
    if job.errors:
        raise job.errors[min(job.errors)]


def _run_nested(task: Task, total: int, size: int) -> None:
    """Run a job inside another's task, where Ctrl-C arrives only as the outer job's flag."""
    for start in range(0, max(total, 1), size):
        task(start, min(start + size, total), _outer.stop)
        if _outer.stop[0]:
            raise futures.CancelledError


class _Job:
    """Hands out chunks in order to the threads that ask."""

    def __init__(self, task: Task, total: int, size: int) -> None:
        self._task, self._total, self._size = task, total, size
        self._starts = iter(range(0, total, size))
        self._lock = threading.Lock()
        self.stop = np.zeros(1, np.bool_)
        self.finished = 0
        self.errors: dict[int, Exception] = {}

    def work_in_pool(self) -> None:
        _outer.stop = self.stop
        self.work()

    def work(self) -> None:
        done = 0
        while not (self.stop[0] or self.errors):
            with self._lock:
                self.finished += done
                start = next(self._starts, None)
            if start is None:
                return
            done = min(self._size, self._total - start)
            try:
                self._task(start, start + done, self.stop)
            except Exception as error:
                self.errors[start] = error


@contextlib.contextmanager
def head_start(job: Callable[[], object], workers: int | None) -> Iterator[None]:
    """During serial work, let a spare thread do a `job` that only fills caches, if there is one."""
    if count_workers(workers) == 1:
        yield
        return
    pool = futures.ThreadPoolExecutor(1)
    running = pool.submit(job)
    pool.shutdown(wait=False)  # Ctrl-C must not wait for the job.
    yield
    running.result()


@contextlib.contextmanager
def progress_bar(total: int, progress: bool) -> Iterator[Callable[[int], object]]:
    """Give a function that shows how many of `total` items are finished, if asked to."""
    if not as_flag("progress", progress):
        yield lambda finished: None
        return
    with import_extra("tqdm.auto", "progress=True").tqdm(total=total, leave=False) as bar:
        yield lambda finished: bar.update(finished - bar.n)
