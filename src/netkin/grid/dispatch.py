"""Cut the work into tasks of about a second, hand them out, and store what comes back.

Tasks are sized by the clock. Results are not affected: every call has its own random stream.
"""

import contextlib
import queue
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait

from netkin.grid.calls import TASK_SECONDS, Failed, Outcome
from netkin.grid.design import Span
from netkin.grid.parts import Folder, Memory
from netkin.grid.pools import Pool

_POLL_SECONDS = 0.2
_GRACE_SECONDS = 2 * TASK_SECONDS  # For running tasks to hand in their work after Ctrl-C.
_MOST_SPANS = 500  # In one task.
_MOST_DEATHS = 3  # Of workers in one cell, before the rest of it is left for the next run.
_DIED = "The worker process died: a crash in compiled code, or too little memory."


class Dispatcher:
    """Runs `spans`, which hold `total` replications in calls of `step`."""

    def __init__(
        self, spans: Iterator[Span], total: int, step: int, pool: Pool, store: Memory | Folder
    ) -> None:
        self._fresh, self._total, self._step = spans, total, step
        self._pool, self._store = pool, store
        self._returned: deque[Span] = deque()
        self._suspects: deque[list[Span]] = deque()  # Tasks that were under way at a death.
        self._deaths: Counter[str] = Counter()
        self._running: dict[Future[Outcome], list[Span]] = {}
        self._arrivals: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()
        self._alone: Future[Outcome] | None = None  # The suspect that has the pool to itself.
        self._calls_per_task = 1
        self._finished = 0

    def run(self, show: Callable[[int], object]) -> None:
        """Whatever ends the run, store the work that is finished."""
        try:
            while self._hand_out():
                with contextlib.suppress(queue.Empty):
                    self._receive(self._arrivals.get(timeout=_POLL_SECONDS))
                self._store.save(if_due=True)
                show(self._finished)
        except BaseException:
            self._salvage()
            raise
        finally:
            try:
                self._store.save()
            finally:
                self._pool.close()

    def _hand_out(self) -> bool:
        """Fill the pool, and say whether any task is under way."""
        while self._suspects and not self._running:
            if spans := [each for each in self._suspects.popleft() if not self._gives_up(each)]:
                self._alone = self._submit(spans)
        while not self._suspects and self._alone is None:
            if len(self._running) >= self._pool.capacity() or not (spans := self._next_task()):
                break
            self._submit(spans)
        return bool(self._running)

    def _submit(self, spans: list[Span]) -> Future[Outcome]:
        future = self._pool.submit(spans)
        self._running[future] = spans
        future.add_done_callback(self._arrivals.put)
        return future

    def _next_task(self) -> list[Span]:
        # Tasks shrink towards the end, so that workers finish together.
        fair_share = (self._total - self._finished) // (self._step * self._pool.capacity())
        calls = max(1, self._calls_per_task // 8, min(self._calls_per_task, fair_share))
        room, spans = calls * self._step, list[Span]()
        while room and len(spans) < _MOST_SPANS:
            span = self._returned.popleft() if self._returned else next(self._fresh, None)
            if span is None:
                break
            if self._gives_up(span):
                continue
            if span.size > room:
                self._returned.appendleft(span._replace(start=span.start + room))
                span = span._replace(stop=span.start + room)
            spans.append(span)
            room -= span.size
        return spans

    def _receive(self, future: Future[Outcome]) -> None:
        spans, was_alone = self._running.pop(future), future is self._alone
        if was_alone:
            self._alone = None
        error = future.exception()
        if error is not None and self._pool.is_death(error):
            self._investigate(spans, was_alone)
            return
        outcome = future.result()
        self._store.add(outcome)
        if outcome.interrupt is not None:
            raise outcome.interrupt
        self._returned.extendleft(reversed(outcome.left))
        done = sum(each.size for each in spans) - sum(each.size for each in outcome.left)
        self._finished += done
        calls = done // self._step
        fitting = int(calls * TASK_SECONDS / max(outcome.seconds, 1e-6))
        self._calls_per_task = max(1, min(fitting, 4 * max(calls, self._calls_per_task // 4)))

    def _investigate(self, spans: list[Span], was_alone: bool) -> None:
        """Run a dead worker's task alone, and halve it until one call is to blame."""
        first = spans[0]
        if not was_alone:
            self._suspects.append(spans)
        elif len(spans) > 1:
            self._suspects.extendleft([spans[len(spans) // 2 :], spans[: len(spans) // 2]])
        elif first.size > self._step:
            middle = first.start + first.size // self._step // 2 * self._step
            self._suspects.extendleft(
                [[first._replace(start=middle)], [first._replace(stop=middle)]]
            )
        else:
            self._deaths[first.key] += 1
            self._fail(first, _DIED)

    def _gives_up(self, span: Span) -> bool:
        if self._deaths[span.key] < _MOST_DEATHS:
            return False
        self._fail(span, f"Not tried, after {_MOST_DEATHS} workers died in this cell.")
        return True

    def _fail(self, span: Span, reason: str) -> None:
        self._store.add(Outcome(failed=[Failed(span.key, span.start, span.stop, reason, "")]))
        self._finished += span.size

    def _salvage(self) -> None:
        self._pool.hurry()
        started = [future for future in self._running if not future.cancel()]
        for future in wait(started, _GRACE_SECONDS).done:
            if future.exception() is None:
                self._store.add(future.result())
