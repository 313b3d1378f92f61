"""A shard that this worker owns: its place in the input, its transaction and its rows."""

from collections.abc import Sequence

import msgspec
import numpy as np
from aiokafka import TopicPartition

from models.engine import Changes
from models.packing import pack, unpack
from streams.adapter.feed import Fetch
from streams.adapter.writer import Writer
from streams.state.format import CHECKPOINT_KEY, VERSIONS_PER_TRANSACTION, Checkpoint, Cursor, NumberedUpdate
from streams.state.layout import lost_state
from streams.state.rows import Progress
from streams.worker.batches import SourcedPosts
from streams.worker.context import Context
from streams.worker.lists import UserList

_encode = msgspec.json.Encoder().encode


class Shard:
    def __init__(self, context: Context, number: int, writer: Writer, checkpoint: Checkpoint | None) -> None:
        self.number = number
        self.input = TopicPartition(context.topics.shards, number)
        self.state = checkpoint or Checkpoint()
        """Runs ahead of `committed`, and becomes it at each checkpoint."""
        self.committed = _copy(self.state) if checkpoint else None
        if checkpoint:
            self.state.version += VERSIONS_PER_TRANSACTION
        self._context, self._writer = context, writer
        self._received = dict(self.state.marks)
        self._next_record = self.state.offset

    def receive(self, fetch: Fetch) -> tuple[SourcedPosts | None, np.ndarray]:
        """The fetch's posts that have not come before, and the offset of each one's record."""
        batches = []
        for record in fetch.records:
            if record.offset != self._next_record or record.value is None:
                raise lost_state(
                    f"{self.input.topic} partition {self.number} lacks offset {self._next_record}"
                )
            self._next_record += 1
            batches.append(unpack(record.value, SourcedPosts).after(self._received))
            self._received.update(batches[-1].marks())
        offsets = np.arange(self._next_record - len(batches), self._next_record).repeat(
            list(map(len, batches))
        )
        return SourcedPosts.concatenate(batches) if batches else None, offsets

    async def publish(self, lists: Sequence[UserList]) -> None:
        records = [(str(made.user).encode(), self._versioned(made)) for made in lists]
        await self._writer.send(self._context.topics.recommendations, self.number, records)

    async def withdraw(self, users: Sequence[str]) -> None:
        tombstones = [(user.encode(), None) for user in users]
        await self._writer.send(self._context.topics.recommendations, self.number, tombstones)

    async def publish_trending(self, trending: UserList) -> None:
        await self._writer.send(self._context.topics.trending, 0, [(b"trending", self._versioned(trending))])

    async def checkpoint(self, changes: Changes, time: int) -> Cursor | None:
        """Make all that the shard has learned and published durable, or none of it.

        Returns how far the shard's item updates now reach, if there were any.
        """
        topics, state, writer = self._context.topics, self.state, self._writer
        if not (changes.rows or changes.item_updates or writer.in_transaction) and state == self.committed:
            return None

        # 1. The lists are already in the transaction. Add what other workers need, the rows, and our place.
        updates = self._numbered(changes.item_updates, time)
        state.updates += len(updates)
        state.deletions += sum(value is None for _, value in changes.rows)
        rows = [*changes.rows, (CHECKPOINT_KEY, pack(state))]
        updates_sent = await writer.send(
            topics.item_updates, self.number, [(None, pack(it)) for it in updates]
        )
        rows_sent = await writer.send(topics.changelog, self.number, rows)

        # 2. Commit. If another worker has taken the shard, the broker refuses, and none of this happened.
        await writer.commit()
        self.committed = _copy(state)

        # 3. Only now write RocksDB, so that it never holds what Kafka does not. A crash here is caught up.
        progress = Progress(self._context.topic_ids[topics.changelog], await rows_sent.end(), state.deletions)
        self._context.rows.write(self.number, rows, progress)
        return Cursor(state.updates, await updates_sent.end(), self.committed.marks) if updates else None

    def _numbered(self, contents: list[bytes], time: int) -> list[NumberedUpdate]:
        """Requests on other workers wait for the marks, so those go out even with nothing else."""
        marks, known = self.state.marks, self.committed.marks if self.committed else {}
        contents = contents or [b""] * (marks != known)
        last = self.state.updates + len(contents)
        return [
            NumberedUpdate(number, marks if number == last else known, time, content)
            for number, content in enumerate(contents, self.state.updates + 1)
        ]

    def _versioned(self, made: UserList) -> bytes:
        made.version = self.state.version = self.state.version + 1
        return _encode(made)


def _copy(checkpoint: Checkpoint) -> Checkpoint:
    return msgspec.structs.replace(checkpoint, marks=dict(checkpoint.marks))
