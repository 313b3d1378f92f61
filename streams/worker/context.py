"""What all parts of a worker share, for as long as the process lives."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from models.lists import Lists
from streams.cluster.layout import Topics
from streams.reading.records import RecordReader
from streams.state.format import Layout
from streams.state.layout import layout_of
from streams.state.rows import Rows
from streams.worker.monitor import Monitor
from streams.worker.settings import Settings
from streams.worker.slicing import Pace
from streams.worker.wakeup import Wakeup

_REMEMBERED_REFUSALS = 20_000
"""Twice what a request can send. Each is asked about within seconds, or never."""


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
    progressed: Wakeup = field(default_factory=Wakeup)
    """Announced when posts have been learned, or other workers' updates added."""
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
