"""Passing each round of the merged input on, every post to its shard's owner.

Intake keeps no state. After a failure it sends again from its last committed offsets, and shards
drop what they have had. That is exact as long as nothing reorders a source, so each round is
acknowledged, or learned here, before the next is passed on.
"""

import asyncio
from contextlib import suppress

import numpy as np
from aiokafka import TopicPartition
from aiokafka.errors import CommitFailedError
from aiokafka.structs import OffsetAndMetadata

from models.packing import pack
from models.sharding import shards_of
from streams.adapter.feed import Feed
from streams.adapter.writer import BATCH_BYTES, PATIENCE_SECONDS, Sent, Writer
from streams.worker.batches import SourcedPosts
from streams.worker.context import Context
from streams.worker.learner import Learner
from streams.worker.receiving import Receiver

_COMMIT_SECONDS = 1.0
_IDLE_SECONDS = 0.5


class Intake:
    def __init__(
        self, context: Context, feed: Feed, writer: Writer, receiver: Receiver, learner: Learner
    ) -> None:
        self._context, self._feed, self._writer, self._learner = context, feed, writer, learner
        self._merge, self._rejects = receiver.merge, receiver.rejects
        self._passed_on = self._merge.resume_offsets()
        self._committed: dict[TopicPartition, int] = {}

    async def run(self) -> None:
        while True:
            batch = self._merge.take()
            reached = self._merge.resume_offsets()
            await self._rejects.send(self._writer)
            if batch:
                await self._pass_on(batch)
            self._passed_on = reached
            if not batch:
                await self._merge.wait(_IDLE_SECONDS)

    async def keep_committing(self) -> None:
        while True:
            await self.commit()
            await asyncio.sleep(_COMMIT_SECONDS)

    async def commit(self) -> None:
        """Commit the offsets of which Kafka has everything that came: in the shards topic, or learned."""
        offsets, topic_ids = self._passed_on, self._context.topic_ids
        if offsets != self._committed:
            await self._learner.checkpoints.until_committed()
            # A rebalance is under way, and the partition's next reader will send a little again.
            with suppress(CommitFailedError):
                await self._feed.commit(
                    {at: OffsetAndMetadata(offsets[at], topic_ids[at.topic]) for at in offsets}
                )
                self._committed = offsets

    def lag(self) -> int:
        return sum(max(0, self._feed.end(partition) - done) for partition, done in self._passed_on.items())

    async def _pass_on(self, batch: SourcedPosts) -> None:
        # Earlier posts of these sources may wait in the shards topic, and ours must not overtake them.
        direct = list(self._learner.shards) if await self._learner.relay.drain() else []
        if len(direct) < self._context.shard_count:
            shards = shards_of(batch.posts.user.tolist(), self._context.shard_count)
            is_direct = np.isin(shards, direct)
            await self._send({n: batch.take(shards == n) for n in np.unique(shards[~is_direct]).tolist()})
            batch = batch.take(is_direct)
        if batch:
            await self._learner.learn(batch)

    async def _send(self, batches: dict[int, SourcedPosts]) -> None:
        topic = self._context.topics.shards
        async with asyncio.timeout(PATIENCE_SECONDS):
            sent = {shard: await self._send_to_shard(shard, batch) for shard, batch in batches.items()}
            await self._writer.flush()
        for shard, last in sent.items():
            self._learner.relay.expect(TopicPartition(topic, shard), await last.end())

    async def _send_to_shard(self, shard: int, batch: SourcedPosts) -> Sent:
        record, half = pack(batch), len(batch) // 2
        if len(record) <= BATCH_BYTES or not half:
            return await self._writer.send(self._context.topics.shards, shard, [(None, record)])
        await self._send_to_shard(shard, batch.take(slice(half)))
        await self._writer.flush()
        return await self._send_to_shard(shard, batch.take(slice(half, None)))
