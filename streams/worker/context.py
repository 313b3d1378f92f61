"""What all parts of a worker share, for as long as the process lives."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from models.lists import Lists
from streams.cluster.topics import Topics
from streams.reading.records import RecordReader
from streams.state.format import Layout
from streams.state.layout import layout_of
from streams.state.rows import Rows
from streams.worker.monitor import Monitor
from streams.worker.settings import Settings
from streams.worker.slicing import Pace

_REMEMBERED_REFUSALS = 20_000
"""Twice what a request can send. Each is asked about within seconds, or never."""


class Wakeup:
    """Lets tasks wait for a condition that another task makes true."""

    def __init__(self) -> None:
        self._changed = asyncio.Event()

    def announce(self) -> None:
        self._changed.set()
        self._changed.clear()

    async def wait_for(self, condition: Callable[[], bool], seconds: float | None = None) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await self._changed.wait()
        return condition()


@dataclass
class Context:
    settings: Settings
    topics: Topics
    reader: RecordReader
    rows: Rows
    monitor: Monitor
    topic_ids: dict[str, str]
    """By name, as Kafka last gave them."""
    shards_ahead: Callable[[], list[int]]
    """Those of the workers that go ahead of this one in a replay."""
    learned: Wakeup = field(default_factory=Wakeup)
    trending: Lists | None = None
    """The last trending list, for answers while the engine is being restored."""
    refused_hides: deque[tuple[int, int]] = field(default_factory=lambda: deque(maxlen=_REMEMBERED_REFUSALS))
    """The partition and offset of each of the latest, in the events topic."""

    @cached_property
    def pace(self) -> Pace:
        return Pace(lambda: self.monitor.backlog() == 1)

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys([self.topics.events, *self.settings.worker.source]))

    @property
    def shard_count(self) -> int:
        return self.settings.engine.shards

    def layout(self) -> Layout:
        return layout_of(self.topics, self.settings.engine.shape(), self.topic_ids)
