"""A shard that this worker owns: where it stands, and the transaction that holds all it sends."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from aiokafka import TopicPartition

from models.engine import Changes
from models.packing import pack
from streams.adapter.writer import PATIENCE_SECONDS, Outgoing, Writer
from streams.state.format import (
    CHECKPOINT_KEY,
    VERSIONS_PER_TRANSACTION,
    Checkpoint,
    Cursor,
    Marks,
    NumberedUpdate,
)
from streams.state.rows import Progress, Row
from streams.worker.context import Context

ListsByTopic = defaultdict[str, list[Outgoing]]


class Cut(NamedTuple):
    """All that a shard has done up to one moment, and has yet to send."""

    state: Checkpoint
    lists: ListsByTopic
    updates: list[NumberedUpdate]
    rows: list[Row]
    events: int


class Shard:
    def __init__(self, context: Context, number: int, writer: Writer, checkpoint: Checkpoint | None) -> None:
        self.number = number
        self.input = TopicPartition(context.topics.shards, number)
        self.committed = checkpoint or Checkpoint()
        self.state = _copy(self.committed)
        """Runs ahead of `committed`, and becomes it at each checkpoint."""
        if checkpoint:
            self.state.version += VERSIONS_PER_TRANSACTION
        self.uncommitted_events = 0
        self.cut_at = 0.0
        self._context, self._writer = context, writer
        writer.usual_partitions = [
            TopicPartition(topic, number) for topic in (context.topics.item_updates, context.topics.changelog)
        ]
        self._lists: ListsByTopic = defaultdict(list)
        self._cut: Cut | None = None
        self._has_work = asyncio.Event()
        self._has_listed = False

    @property
    def is_committing(self) -> bool:
        return self._cut is not None

    @property
    def is_committed(self) -> bool:
        return not (self._has_listed or self.is_committing) and self.state == self.committed

    def has_committed(self, marks: Marks) -> bool:
        return all(self.committed.marks.get(source, -1) >= mark for source, mark in marks.items())

    def take_versions(self, count: int) -> np.ndarray:
        """For lists that are published next, in this order."""
        self.state.version += count
        return np.arange(self.state.version - count, self.state.version) + 1

    def publish(self, lists: Sequence[Outgoing]) -> None:
        """Each under its user's name. A value of None withdraws their list."""
        self._queue(self._context.topics.recommendations, lists)

    def publish_trending(self, document: bytes) -> None:
        self._queue(self._context.topics.trending, [(b"trending", document)])

    def cut(self, changes: Changes, stream_time: int) -> None:
        """Begin a checkpoint of all that has been learned and published. The one before must have ended."""
        state, updates = self.state, self._numbered(changes.item_updates, stream_time)
        state.updates += len(updates)
        state.deletions += sum(value is None for _, value in changes.rows)
        rows = [*changes.rows, (CHECKPOINT_KEY, pack(state))]
        self._cut = Cut(_copy(state), self._take_lists(), updates, rows, self.uncommitted_events)
        self.cut_at, self.uncommitted_events, self._has_listed = time.monotonic(), 0, False
        self._has_work.set()

    async def keep_sending(self, note_commit: Callable[["Shard", Cut, Cursor | None], None]) -> None:
        """Lists go out at once, except those made after a cut, which belong to the next transaction."""
        while True:
            await self._has_work.wait()
            self._has_work.clear()
            async with asyncio.timeout(PATIENCE_SECONDS):
                if cut := self._cut:
                    cursor = await self._commit(cut)
                    self.committed, self._cut = cut.state, None
                    note_commit(self, cut, cursor)
                await self._send_lists(self._take_lists())

    async def _commit(self, cut: Cut) -> Cursor | None:
        """Make all of it durable, or none. Returns how far the item updates now reach, if there were any."""
        topics, state, writer = self._context.topics, cut.state, self._writer

        # 1. Most lists are already in the transaction. Add what other workers need, the rows, and our place.
        await self._send_lists(cut.lists)
        updates = await writer.send(
            topics.item_updates, self.number, [(None, pack(it)) for it in cut.updates]
        )
        rows = await writer.send(topics.changelog, self.number, cut.rows)

        # 2. Commit. If another worker has taken the shard, the broker refuses, and none of this happened.
        await writer.commit()

        # 3. Only now write RocksDB, so that it never holds what Kafka does not. A crash here is caught up.
        progress = Progress(self._context.topic_ids[topics.changelog], await rows.end(), state.deletions)
        self._context.rows.write(self.number, cut.rows, progress)
        return Cursor(state.updates, await updates.end(), state.marks) if cut.updates else None

    async def _send_lists(self, lists: ListsByTopic) -> None:
        for topic, records in lists.items():
            await self._writer.send(topic, self.number, records)

    def _queue(self, topic: str, records: Sequence[Outgoing]) -> None:
        self._lists[topic] += records
        self._has_listed = True
        self._has_work.set()

    def _take_lists(self) -> ListsByTopic:
        lists, self._lists = self._lists, defaultdict(list)
        return lists

    def _numbered(self, contents: list[bytes], stream_time: int) -> list[NumberedUpdate]:
        """Requests on other workers wait for the marks, so those go out even with nothing else."""
        marks, known = dict(self.state.marks), self.committed.marks
        contents = contents or [b""] * (marks != known)
        last = self.state.updates + len(contents)
        return [
            NumberedUpdate(number, marks if number == last else known, stream_time, content)
            for number, content in enumerate(contents, self.state.updates + 1)
        ]


def _copy(checkpoint: Checkpoint) -> Checkpoint:
    return msgspec.structs.replace(checkpoint, marks=dict(checkpoint.marks))
