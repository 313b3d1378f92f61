"""The first agent's work: from whatever producers sent to one batch of posts for each shard.

Intake keeps no state. After a failure it sends again from its last committed offsets, and shards
drop what they have had. That is exact as long as nothing reorders a source, so each round is
acknowledged before the next is sent.
"""

import asyncio
from contextlib import suppress
from operator import attrgetter

import numpy as np
from aiokafka import TopicPartition
from aiokafka.errors import CommitFailedError
from aiokafka.structs import OffsetAndMetadata

from models.packing import pack
from streams.adapter.feed import Feed, Fetch
from streams.adapter.writer import BATCH_BYTES, PATIENCE_SECONDS, Writer
from streams.worker.batches import SourcedPosts, by_shard, positions, source_id
from streams.worker.context import Context
from streams.worker.merge import ROUND_POSTS, Merge
from streams.worker.rejects import Rejects
from streams.worker.sources import Start

_COMMIT_SECONDS = 1.0
_IDLE_SECONDS = 0.5


class Intake:
    def __init__(
        self, context: Context, feed: Feed, writer: Writer, starts: dict[TopicPartition, Start]
    ) -> None:
        self._context, self._feed, self._writer = context, feed, writer
        self._rejects = Rejects(context)
        self._merge = Merge(feed)
        for partition, start in starts.items():
            self._merge.open(partition, *start)
        self._acknowledged = {partition: start.offset for partition, start in starts.items()}
        self._committed: dict[TopicPartition, int] = {}

    def accept(self, fetch: Fetch) -> None:
        """Read a fetch's records as posts."""
        context, (topic, partition), records = self._context, fetch.partition, fetch.records
        timestamps = [record.timestamp or 0 for record in records]
        reading = context.reader.read(
            list(map(attrgetter("value"), records)), timestamps, actions=topic == context.topics.events
        )
        self._rejects.add(fetch, reading)
        offsets = np.fromiter(map(attrgetter("offset"), records), np.int64, len(records))[reading.origin]
        source = np.full(len(offsets), source_id(context.topic_ids[topic], partition))
        batch = SourcedPosts(
            reading.posts, source, positions(offsets), np.array(timestamps, np.int64)[reading.origin]
        )
        self._merge.add(fetch.partition, batch, offsets, fetch.next_offset)

    async def run(self) -> None:
        while True:
            taken = self._merge.take()
            reached = {partition: lane.resume_offset for partition, lane in self._merge.lanes.items()}
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self._rejects.send(self._writer)
                if taken:
                    await self._send(taken[0])
                await self._writer.flush()
            self._acknowledged = reached
            if not taken:
                await self._merge.wait(_IDLE_SECONDS)

    async def keep_committing(self) -> None:
        while True:
            await self.commit()
            await asyncio.sleep(_COMMIT_SECONDS)

    async def commit(self) -> None:
        """Commit the offsets of which Kafka has everything that came."""
        offsets, topic_ids = self._acknowledged, self._context.topic_ids
        if offsets != self._committed:
            # A rebalance is under way, and the partition's next reader will send a little again.
            with suppress(CommitFailedError):
                await self._feed.commit(
                    {at: OffsetAndMetadata(offsets[at], topic_ids[at.topic]) for at in offsets}
                )
                self._committed = offsets

    def lag(self) -> int:
        return sum(max(0, self._feed.end(partition) - done) for partition, done in self._acknowledged.items())

    async def _send(self, batch: SourcedPosts) -> None:
        shards = by_shard(batch.posts.user, self._context.shard_count)
        records = {shard: pack(batch.take(rows)) for shard, rows in shards}
        if len(batch) > 1 and max(map(len, records.values())) > BATCH_BYTES:
            for half in (slice(len(batch) // 2), slice(len(batch) // 2, None)):
                await self._send(batch.take(half))
                await self._writer.flush()
            return
        topic = self._context.topics.shards
        for shard, record in records.items():
            if len(batch) > ROUND_POSTS // 8:
                # A large round may span days, so the learner should wait for all of its parts.
                self._feed.expect(TopicPartition(topic, shard))
            await self._writer.send(topic, shard, [(None, record)])
