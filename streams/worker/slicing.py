"""Doing long work in slices, between which HTTP requests and Kafka's answers get their turn."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SLICE_SECONDS = 0.003
# Each slice has a fixed cost, and in a backlog nothing matters more than catching up.
_BACKLOG_SLICE_SECONDS = 0.02
_SMALLEST_SLICE = 32
_MOST_SLICES = 5
# A request, or an answer from Kafka, passes through about this many callbacks and tasks in a row.
_PASSES = 8


class Slicer:
    """Sizes slices by time, since a post may take 5 µs or 50."""

    def __init__(self) -> None:
        self._seconds_each = _SLICE_SECONDS / _SMALLEST_SLICE

    def size(self, *, backlog: bool) -> int:
        seconds = _BACKLOG_SLICE_SECONDS if backlog else _SLICE_SECONDS
        return max(_SMALLEST_SLICE, int(seconds / self._seconds_each))

    @contextmanager
    def timing(self, size: int) -> Iterator[None]:
        started = time.thread_time()
        yield
        if size >= _SMALLEST_SLICE:
            self._seconds_each += ((time.thread_time() - started) / size - self._seconds_each) / 4

    async def run(self, work: Callable[[slice], None], count: int, *, backlog: bool) -> None:
        """Call `work` with slices of about equal size that cover `count` things."""
        # Much work at once means that we are falling behind, and small slices would make that worse.
        done, least = 0, min(count // _MOST_SLICES, self.size(backlog=True))
        while done < count:
            size = (count - done) // max(1, round((count - done) / max(least, self.size(backlog=backlog))))
            with self.timing(size):
                work(slice(done, done + size))
            done += size
            await _give_way()


async def _give_way() -> None:
    """After a single pass of the event loop, each hop of a request would wait for another slice."""
    for _ in range(_PASSES):
        await asyncio.sleep(0)
