"""Doing long work in slices, between which HTTP requests and Kafka's answers get their turn."""

import asyncio
import time
from collections.abc import Callable

_SLICE_SECONDS = 0.003
# Each slice has a fixed cost, and in a backlog nothing matters more than catching up.
_BACKLOG_SLICE_SECONDS = 0.02
_SMALLEST_SLICE = 32
# A request, or an answer from Kafka, passes through about this many callbacks and tasks in a row.
_PASSES = 8


class Slicer:
    """Sizes slices by time, since a post may take 5 µs or 50, and a list far more."""

    def __init__(self, has_backlog: Callable[[], bool]) -> None:
        self._has_backlog = has_backlog
        self._seconds_each = _SLICE_SECONDS / _SMALLEST_SLICE

    async def run(self, work: Callable[[int, int], None], count: int) -> None:
        """Call `work` with the first number and the size of each slice of `count` things."""
        seconds, done = _BACKLOG_SLICE_SECONDS if self._has_backlog() else _SLICE_SECONDS, 0
        while done < count:
            slices_left = max(1, round((count - done) / max(_SMALLEST_SLICE, seconds / self._seconds_each)))
            size, started = (count - done) // slices_left, time.thread_time()
            work(done, size)
            done += size
            if size >= _SMALLEST_SLICE:
                self._seconds_each += ((time.thread_time() - started) / size - self._seconds_each) / 4
            await give_way()


async def give_way() -> None:
    """After a single pass of the event loop, each hop of a request would wait for another slice."""
    for _ in range(_PASSES):
        await asyncio.sleep(0)
