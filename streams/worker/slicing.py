"""Doing long work in slices, between which HTTP requests and Kafka's answers get their turn."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SLICE_SECONDS = 0.003
# Each slice has a fixed cost, and in a backlog only requests matter more than catching up.
_BACKLOG_SLICE_SECONDS = 0.02
_ATTENTIVE_SECONDS = 1.0
_SMALLEST_SLICE = 32
_MOST_SLICES = 5
# A request, or an answer from Kafka, passes through about this many callbacks and tasks in a row.
_PASSES = 8


class Pace:
    """How long the worker may keep to one piece of work."""

    def __init__(self, has_backlog: Callable[[], bool]) -> None:
        self._has_backlog = has_backlog
        self._attentive_until = 0.0

    def note_request(self) -> None:
        """Someone has asked for a fresh list, so more are likely to."""
        self._attentive_until = time.monotonic() + _ATTENTIVE_SECONDS

    def slice_seconds(self, work_seconds: float) -> float:
        if time.monotonic() < self._attentive_until:
            return _SLICE_SECONDS
        if self._has_backlog():
            return _BACKLOG_SLICE_SECONDS
        # Much work at once means that we are falling behind, and small slices would make that worse.
        return min(max(work_seconds / _MOST_SLICES, _SLICE_SECONDS), _BACKLOG_SLICE_SECONDS)


class Slicer:
    """Sizes slices by time, since a post may take 5 µs or 50."""

    def __init__(self, pace: Pace) -> None:
        self._pace = pace
        self._seconds_each = _SLICE_SECONDS / _SMALLEST_SLICE

    def size(self, count: float = math.inf) -> int:
        """Of a slice of so many things."""
        seconds = self._pace.slice_seconds(count * self._seconds_each)
        return max(_SMALLEST_SLICE, int(seconds / self._seconds_each))

    @contextmanager
    def timing(self, size: int) -> Iterator[None]:
        started = time.thread_time()
        yield
        if size >= _SMALLEST_SLICE:
            self._seconds_each += ((time.thread_time() - started) / size - self._seconds_each) / 4

    async def run(self, work: Callable[[slice], None], count: int) -> None:
        """Call `work` with slices of about equal size that cover `count` things."""
        done = 0
        while done < count:
            size = (count - done) // max(1, round((count - done) / self.size(count)))
            with self.timing(size):
                work(slice(done, done + size))
            done += size
            await give_way()


async def give_way() -> None:
    """After a single pass of the event loop, each hop of a request would wait for another slice."""
    for _ in range(_PASSES):
        await asyncio.sleep(0)
