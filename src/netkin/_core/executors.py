"""Send work to any `concurrent.futures.Executor`, in this process or on other machines."""

import functools
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import Any

from netkin._core.errors import held_warnings, import_extra, warn

_MOST_JOBS_SENT = 256  # At a time, since each carries its data.


def as_executor(executor: Any) -> Executor | None:
    """None, an executor, or a Dask client. Its owner shuts it down, not netkin."""
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor(pure=False)
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError(
            "executor must be a concurrent.futures.Executor or a Dask Client, "
            f"not {executor!r}. For local threads, give workers= instead."
        )
    return executor


def run_jobs[Result](
    jobs: Iterable[Callable[[], Result]], executor: Executor | None
) -> Iterator[Result]:
    """Each job's result, in order, from the executor or else from this thread.

    netkin's warnings are raised here in either case. An error or Ctrl-C cancels waiting jobs.
    """
    if executor is None:
        yield from (job() for job in jobs)
        return
    sent: deque[Future[Any]] = deque()

    def oldest() -> Any:
        result, held = sent[0].result()
        sent.popleft()
        for warning in held:
            warn(*warning)
        return result

    try:
        for job in jobs:
            sent.append(executor.submit(Portable(functools.partial(_with_warnings, job))))
            while sent and (len(sent) >= _MOST_JOBS_SENT or sent[0].done()):
                yield oldest()
        while sent:
            yield oldest()
    finally:
        for future in sent:
            future.cancel()


def _with_warnings(job: Callable[[], Any]) -> tuple[Any, Any]:
    token = held_warnings.set([])
    try:
        return job(), held_warnings.get()
    finally:
        held_warnings.reset(token)


class Portable[Result]:
    """A function that can reach another process, even from a notebook or as a lambda.

    It is pickled once however many tasks carry it, and not at all for threads.
    """

    def __init__(self, function: Callable[..., Result]) -> None:
        self._function = function

    def __call__(self, *arguments: Any) -> Result:
        """Call the function."""
        return self._function(*arguments)

    @functools.cached_property
    def pickled(self) -> bytes:
        """The function and all that it refers to."""
        cloudpickle = import_extra("cloudpickle", "Work in other processes")
        try:
            return bytes(cloudpickle.dumps(self._function))
        except (TypeError, pickle.PicklingError) as error:
            raise TypeError(
                f"The function cannot be sent to another process ({error}). "
                "Create that object inside the function, or use threads."
            ) from error

    def __reduce__(self) -> tuple[Any, ...]:
        return _Arrived, (self.pickled,)


class _Arrived:
    """Unpickles when called, so that a missing module fails the task and not the worker."""

    def __init__(self, pickled: bytes) -> None:
        self._pickled = pickled

    def __call__(self, *arguments: Any) -> Any:
        return _unpickled(self._pickled)(*arguments)


# A compiled function that arrives by value would otherwise be compiled again for every task.
_unpickled = functools.lru_cache(maxsize=1)(pickle.loads)
