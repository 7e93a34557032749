"""Which replications of each cell are done, and which failed."""

import bisect
import hashlib
from collections.abc import Iterable, Iterator

from netkin.grid.calls import Failed
from netkin.grid.design import Span
from netkin.grid.parts import Record
from netkin.grid.versions import Versions

# Sorted ranges that neither overlap nor touch.
type Ranges = tuple[tuple[int, int], ...]


class Ledger:
    """A summary of records, whose size does not grow with the replications."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._done: dict[int, Ranges] = {}  # By the key's hash, which is far smaller than the key.
        self._failed: dict[str, list[Failed]] = {}
        shared: dict[Ranges, Ranges] = {}  # Most cells have the same ranges.
        self.versions: list[Versions] = []  # Each set of libraries that made some rows.
        for record in records:
            if record.done and record.versions and record.versions not in self.versions:
                self.versions.append(record.versions)
            for key, start, stop in record.done:
                short = _short(key)
                ranges = _with(self._done.get(short, ()), start, stop)
                if len(ranges) == 1:
                    ranges = shared.setdefault(ranges, ranges)
                self._done[short] = ranges
            for each in record.failed:
                self._failed.setdefault(each.key, []).append(each)

    def left_of(self, span: Span) -> Iterator[Span]:
        """The stretches of a span that are not done."""
        for start, stop in _gaps(self._done.get(_short(span.key), ()), span.start, span.stop):
            yield Span(span.key, span.cell, start, stop)

    def failures_in(self, span: Span) -> tuple[int, Failed | None]:
        """How many replications failed and are not done since; and the first one's last error."""
        standing: Ranges = ()
        first = None
        for each in self._failed.get(span.key, ()):
            tried = span._replace(start=each.start, stop=min(each.stop, span.stop))
            for gap in self.left_of(tried):
                standing = _with(standing, gap.start, gap.stop)
                if first is None or gap.start <= first.start:
                    first = each._replace(start=gap.start)
        return sum(stop - start for start, stop in standing), first


def _short(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=15).digest())


def _with(ranges: Ranges, start: int, stop: int) -> Ranges:
    """Add a range, and merge it with those that it overlaps or touches."""
    low = bisect.bisect_left(ranges, start, key=lambda each: each[1])
    high = bisect.bisect_right(ranges, stop, key=lambda each: each[0])
    if low < high:
        start, stop = min(start, ranges[low][0]), max(stop, ranges[high - 1][1])
    return (*ranges[:low], (start, stop), *ranges[high:])


def _gaps(ranges: Ranges, start: int, stop: int) -> Iterator[tuple[int, int]]:
    for index in range(bisect.bisect_right(ranges, start, key=lambda each: each[1]), len(ranges)):
        low, high = ranges[index]
        if low >= stop:
            break
        if low > start:
            yield start, low
        start = high
    if start < stop:
        yield start, stop
