"""The second agent's work: learn the posts of this worker's shards, each once."""

import asyncio
import logging
import time

import numpy as np
from aiokafka import TopicPartition

from models.posts import Action
from models.sharding import shards_of
from models.users.records import HIDDEN
from streams.adapter.feed import Feed, Fetch
from streams.worker.batches import SourcedPosts
from streams.worker.checkpoints import Checkpoints
from streams.worker.chores import Chores
from streams.worker.context import Context
from streams.worker.convoy import Convoy
from streams.worker.merge import Merge
from streams.worker.monitor import BACKLOG_POSTS
from streams.worker.publisher import Publisher
from streams.worker.replica import Replica
from streams.worker.shard import Shard
from streams.worker.slicing import Slicer
from streams.worker.snapshotter import Snapshotter
from streams.worker.sweep import Sweep

logger = logging.getLogger(__name__)

# How long it waits for the workers ahead before it sees to its checkpoints, for which those behind wait.
_TURN_SECONDS = 0.02


class Learner:
    """Posts come straight from this worker's own intake, or from another's through the shards topic."""

    def __init__(
        self,
        context: Context,
        feed: Feed,
        items: Replica,
        shards: dict[int, Shard],
        ends: dict[TopicPartition, int],
        convoy: Convoy,
        snapshotter: Snapshotter | None,
    ) -> None:
        self._context, self._engine, self.shards = context, items.engine, shards
        self._merge, self._ends = Merge(feed), ends
        for shard in shards.values():
            self._merge.open(shard.input, shard.state.offset, ends[shard.input])
        self._items, self._convoy = items, convoy
        self._fetched: SourcedPosts | None = None
        self._handed: asyncio.Queue[SourcedPosts] = asyncio.Queue()
        self._slicer = Slicer()
        self._sweep = Sweep(context, items.engine, shards)
        self._publisher = Publisher(context, items.engine, shards)
        self.checkpoints = Checkpoints(context, items, shards, self._publisher)
        self._chores = Chores(context, self._publisher, self.checkpoints, snapshotter)
        self._posts_per_record = 1.0
        self._finishing = False

    async def catch_up(self) -> bool:
        """Wait until it has learned what came before intake's next posts. False if that would take long."""
        await self._context.learned.wait_for(lambda: self._is_level() or self.lag() >= BACKLOG_POSTS)
        return self._is_level()

    def expect(self, partition: TopicPartition, end: int) -> None:
        """Intake has sent posts to the shards topic, up to that offset."""
        self._ends[partition] = end

    async def learn(self, batch: SourcedPosts) -> None:
        """Only once it has caught up. Returns when the posts are learned, but not yet durable."""
        self._handed.put_nowait(batch)
        self._merge.wake()
        await self._handed.join()

    def accept(self, fetch: Fetch) -> None:
        batch, offsets = self.shards[fetch.partition.partition].receive(fetch)
        if batch:
            self._posts_per_record = len(batch) / len(fetch.records)
        self._merge.add(fetch.partition, batch, offsets, fetch.next_offset)

    async def run(self) -> None:
        """Until `finish` is called. If this ends in any other way, the engine must be discarded."""
        # Commits the versions that a restored shard has skipped, before any list can bear one.
        await self.checkpoints.commit_versions()
        while not self._finishing:
            busy = await self._learn_fetched() | await self._learn_handed() | await self._sweep.step()
            has_posts = self._context.monitor.lag() or self._convoy.is_under_way(time.time())
            if self._engine.waiting_uses and not has_posts:
                self._engine.settle()
            await self._chores.step()
            await self.checkpoints.step()
            if not (busy or self._finishing):
                await self._merge.wait(self.checkpoints.seconds_until_due())
        await self.checkpoints.commit_all()

    def finish(self) -> None:
        self._finishing = True
        self._merge.wake()

    def lag(self) -> int:
        """Posts still to learn from the shards topic: an estimate, but 0 only when there are none."""
        held = self._merge.buffered() + len(self._fetched or ())
        return held + round(self._merge.unfetched() * max(1, self._posts_per_record))

    async def _learn_fetched(self) -> bool:
        if not self._fetched and (taken := self._merge.take()):
            self._fetched = taken
            self._convoy.approach(taken.posts.time, time.time())
        if batch := self._fetched:
            if not await self._context.learned.wait_for(self._is_our_turn, _TURN_SECONDS):
                return True
            await self._learn(batch)
            self._fetched = None
        for shard in self.shards.values():
            shard.state.offset = self._merge.lanes[shard.input].resume_offset
        self._context.learned.announce()
        return bool(batch)

    def _is_level(self) -> bool:
        return all(shard.state.offset >= self._ends[shard.input] for shard in self.shards.values())

    def _is_our_turn(self) -> bool:
        return self._items.is_full or self._convoy.is_clear(self.lag(), time.time())

    async def _learn_handed(self) -> bool:
        if self._handed.empty():
            return False
        await self._learn(self._handed.get_nowait())
        self._handed.task_done()
        return True

    async def _learn(self, batch: SourcedPosts) -> None:
        def learn_slice(rows: slice) -> None:
            self._learn_slice(batch if rows == slice(0, len(batch)) else batch.take(rows))

        refused = self._engine.refused_hides
        await self._slicer.run(learn_slice, len(batch), backlog=self._context.monitor.has_backlog())
        if self._engine.refused_hides > refused:
            logger.warning("A hide was refused: its user has %d hidden items, and must unhide some.", HIDDEN)
        await self._publisher.publish_due()

    def _learn_slice(self, batch: SourcedPosts) -> None:
        numbers = shards_of(batch.posts.user, self._context.shard_count)
        is_new = batch.raise_marks({n: shard.state.marks for n, shard in self.shards.items()}, numbers)
        if not is_new.all():
            batch, numbers = batch.take(is_new), numbers[is_new]
        posts = batch.posts
        self._engine.learn(posts)
        events = np.bincount(numbers, posts.items.lengths * (posts.action == Action.USE))
        for number in events.nonzero()[0].tolist():
            self.shards[number].uncommitted_events += int(events[number])
        self._publisher.note_learned(batch.produced)
        self._context.learned.announce()
