"""When each post is due."""

import time
from collections.abc import Iterable, Iterator
from threading import Event

import numpy as np

from models.durations import DAY
from models.posts import Posts
from streams.sending.settings import PaceSettings

_MOST_ROWS = 16_384
_TICK = 0.005
_LONGEST_GAP = 365 * DAY
"""A longer one is a wrong clock, such as an event of 1970, and is not waited out."""
_MOST_DEBT = 1.0
"""Seconds. After a stall, of Kafka or of a pipe, the pace resumes rather than racing to catch up."""


class Schedule:
    """Seconds from the first post to each of the others."""

    def __init__(self, pace: PaceSettings) -> None:
        self._pace = pace
        self._latest: int | None = None
        self._due = 0.0
        self._free = 0.0

    def due(self, times: np.ndarray) -> np.ndarray:
        due = np.zeros(len(times))
        if self._pace.speed:
            latest = np.maximum.accumulate(
                np.append(times[0] if self._latest is None else self._latest, times)
            )
            gaps = np.diff(latest)
            due = self._due + np.where(gaps > _LONGEST_GAP, 0, gaps).cumsum() / self._pace.speed
            self._latest, self._due = latest[-1], due[-1]
        if self._pace.rate:
            # The earliest moments that are no sooner than `due` and at least 1/rate apart.
            steps = np.arange(len(times)) / self._pace.rate
            due = steps + np.maximum.accumulate(np.maximum(due - steps, self._free))
            self._free = due[-1] + 1 / self._pace.rate
        return due


def paced(batches: Iterable[Posts], pace: PaceSettings, stop: Event) -> Iterator[Posts]:
    """The same posts, in slices that come when they are due. Ends early once `stop` is set."""
    schedule = Schedule(pace)
    start = None
    for posts in filter(len, batches):
        due, sent = schedule.due(posts.time), 0
        start = time.monotonic() if start is None else start
        while sent < len(posts):
            wait = start + due[sent] - time.monotonic()
            if stop.wait(min(max(wait, _TICK), DAY) if wait > 0 else 0):
                return
            start = max(start, time.monotonic() - due[sent] - _MOST_DEBT)
            end = min(int(due.searchsorted(time.monotonic() - start, "right")), sent + _MOST_ROWS)
            if end > sent:
                yield posts if end - sent == len(posts) else posts.take(slice(sent, end))
                sent = end
