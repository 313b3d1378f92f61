"""The posts that reach this worker's shards through the shards topic, from a worker that read them."""

import time

import numpy as np
from aiokafka import TopicPartition

from models.packing import unpack
from streams.adapter.feed import Feed, Fetch
from streams.state.layout import lost_state
from streams.worker.batches import SourcedPosts
from streams.worker.context import Context
from streams.worker.convoy import Convoy
from streams.worker.merge import Merge
from streams.worker.monitor import BACKLOG_POSTS
from streams.worker.shard import Shard


class Relay:
    def __init__(
        self,
        context: Context,
        feed: Feed,
        shards: list[Shard],
        ends: dict[TopicPartition, int],
        convoy: Convoy,
    ) -> None:
        self._context, self._shards, self._ends, self.convoy = context, shards, ends, convoy
        self._merge = Merge(feed)
        for shard in shards:
            self._merge.open(shard.input, shard.state.offset, ends[shard.input])
        self._round: SourcedPosts | None = None
        self._posts_per_record = 1.0

    def accept(self, fetches: list[Fetch]) -> None:
        for fetch in fetches:
            self._accept(fetch)

    def next_round(self) -> SourcedPosts | None:
        """The same posts each time, until they are `learned`."""
        if not self._round and (taken := self._merge.take()):
            self._round = taken
            self.convoy.approach(taken.posts.time, time.time())
        return self._round

    def learned(self) -> None:
        self._round = None
        for shard in self._shards:
            shard.state.offset = self._merge.buffers[shard.input].resume_offset
        self._context.progressed.announce()

    async def wait(self, seconds: float) -> None:
        """Until posts have arrived or `wake` is called, at most."""
        await self._merge.wait(seconds)

    def wake(self) -> None:
        self._merge.wake()

    def lag(self) -> int:
        """Posts still to learn: an estimate, but 0 only when there are none."""
        held = self._merge.buffered() + len(self._round or ())
        return held + round(self._merge.unfetched() * max(1, self._posts_per_record))

    def expect(self, partition: TopicPartition, end: int) -> None:
        """This worker's intake has itself sent posts to the topic, up to that offset."""
        self._ends[partition] = end

    async def drain(self) -> bool:
        """Wait until all that came before intake's next posts is learned. False if that would take long."""
        await self._context.progressed.wait_for(lambda: self._is_drained() or self.lag() >= BACKLOG_POSTS)
        return self._is_drained()

    def _is_drained(self) -> bool:
        return all(shard.state.offset >= self._ends[shard.input] for shard in self._shards)

    def _accept(self, fetch: Fetch) -> None:
        first, batches = self._merge.buffers[fetch.partition].fetched, []
        for offset, record in enumerate(fetch.records, first):
            if record.offset != offset or record.value is None:
                topic, number = fetch.partition
                raise lost_state(f"{topic} partition {number} lacks offset {offset}")
            batches.append(unpack(record.value, SourcedPosts))
        batch = SourcedPosts.concatenate(batches) if batches else None
        offsets = np.arange(first, first + len(batches)).repeat(list(map(len, batches)))
        if batch:
            self._posts_per_record = len(batch) / len(batches)
        self._merge.add(fetch.partition, batch, offsets, first + len(batches))
