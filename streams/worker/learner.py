"""The second agent's work: learn the shards' posts, publish the lists, and checkpoint."""

import asyncio
import time
from collections.abc import Callable

import numpy as np
from aiokafka import TopicPartition

from models.posts import Action
from streams.adapter.feed import Feed, Fetch
from streams.adapter.writer import PATIENCE_SECONDS
from streams.worker.batches import SourcedPosts, by_shard
from streams.worker.context import Context
from streams.worker.lists import user_lists
from streams.worker.merge import Merge
from streams.worker.replica import Replica
from streams.worker.shard import Shard
from streams.worker.sweep import Sweep

# HTTP requests and heartbeats get their turn between slices.
_SLICE_POSTS, _BACKLOG_SLICE_POSTS = 512, 2048
# Under a backlog, a list would be outdated before anyone read it, so lists are made less often.
_BACKLOG_POSTS = 20_000
_BACKLOG_LIST_SECONDS = 0.5
_BACKLOG_LISTS = 2000
_BACKLOG_CHECKPOINT_SECONDS = 1.0
_IDLE_SECONDS = 0.5


class Learner:
    def __init__(
        self,
        context: Context,
        feed: Feed,
        items: Replica,
        shards: dict[int, Shard],
        ends: dict[TopicPartition, int],
    ) -> None:
        self._context, self._items, self._engine, self._shards = context, items, items.engine, shards
        self._merge = Merge(feed)
        for shard in shards.values():
            self._merge.open(shard.input, shard.state.offset, ends[shard.input])
        self._sweep = Sweep(context, items.engine, shards)
        self._published_at = self._checkpointed_at = 0.0
        self._unpublished: list[np.ndarray] = []
        self._uncommitted_events = 0
        self._posts_per_record = 1.0
        self._trending: list[str] | None = None
        self._finishing = False
        self.when_committed: Callable[[], None] = lambda: None
        """Called at the moments when the engine holds nothing uncommitted."""

    def accept(self, fetch: Fetch) -> None:
        batch, offsets = self._shards[fetch.partition.partition].receive(fetch)
        if batch:
            self._posts_per_record = len(batch) / len(fetch.records)
        self._merge.add(fetch.partition, batch, offsets, fetch.next_offset)

    async def run(self) -> None:
        """Until `finish` is called. If this ends in any other way, the engine must be discarded."""
        period = self._context.settings.worker.checkpoint_every
        # Commits the versions that a restored shard has skipped, before any list can bear one.
        await self._commit()
        while not self._finishing:
            learned = await self._learn_round()
            sweeping = await self._sweep.step()
            backlog = self._is_backlog()
            due = self._checkpointed_at + max(period, _BACKLOG_CHECKPOINT_SECONDS * backlog)
            if time.monotonic() >= due or self._engine.crowded:
                await self._checkpoint()
            elif self._lists_due(backlog):
                await self._publish()
            if not (learned or sweeping or self._finishing):
                await self._merge.wait(
                    min(period, due - time.monotonic()) if self._uncommitted() else _IDLE_SECONDS
                )
        await self._checkpoint()

    def finish(self) -> None:
        self._finishing = True
        self._merge.wake()

    def lag(self) -> int:
        """Posts still to learn: an estimate, but 0 only when there are none."""
        return self._merge.buffered() + round(self._merge.unfetched() * max(1, self._posts_per_record))

    async def _learn_round(self) -> bool:
        taken = self._merge.take()
        if taken is None:
            return False
        batch, by_partition = taken
        await self._learn(batch)
        for partition, part in by_partition.items():
            self._shards[partition.partition].state.marks.update(part.marks())
        self._context.learned.announce()
        return True

    async def _learn(self, batch: SourcedPosts) -> None:
        posts = batch.posts
        size = _BACKLOG_SLICE_POSTS if self._is_backlog() else _SLICE_POSTS
        for start in range(0, len(posts), size):
            self._engine.learn(posts.take(slice(start, start + size)))
            if len(posts) > _SLICE_POSTS:
                await asyncio.sleep(0)
        self._uncommitted_events += int(posts.items.lengths[posts.action == Action.USE].sum())
        self._unpublished.append(batch.produced)

    def _is_backlog(self) -> bool:
        return self._context.monitor.lag() >= _BACKLOG_POSTS

    def _lists_due(self, backlog: bool) -> bool:
        awaiting = self._engine.awaiting_lists
        waited = time.monotonic() - self._published_at >= _BACKLOG_LIST_SECONDS
        return awaiting > 0 and (not backlog or waited or awaiting >= _BACKLOG_LISTS)

    async def _publish(self) -> None:
        settings = self._context.settings.engine
        lists = self._engine.take_lists()
        made = user_lists(lists, settings.model, first_version=0)
        async with asyncio.timeout(PATIENCE_SECONDS):
            # Withdrawals first: a user who was forgotten may have come back since.
            for shard, rows in by_shard(lists.gone, settings.shards):
                await self._shards[shard].withdraw([lists.gone[row] for row in rows.tolist()])
            for shard, rows in by_shard(lists.user, settings.shards):
                await self._shards[shard].publish([made[row] for row in rows.tolist()])
        self._context.monitor.published(len(lists.user), self._unpublished)
        self._unpublished, self._published_at = [], time.monotonic()

    async def _publish_trending(self) -> None:
        lists = self._context.trending = self._engine.trending_list()
        if 0 in self._shards and lists.items_of(0) != self._trending and (lists.length[0] or self._trending):
            self._trending = lists.items_of(0)
            await self._shards[0].publish_trending(user_lists(lists, "trending", 0)[0])

    async def _checkpoint(self) -> None:
        self._context.rows.raise_failure()
        await self._publish()
        await self._publish_trending()
        await self._commit()

    async def _commit(self) -> None:
        """One transaction for each shard, all at once. Nothing is learned until they have all committed."""
        started = time.monotonic()
        async with asyncio.timeout(PATIENCE_SECONDS), asyncio.TaskGroup() as tasks:
            for shard in self._shards.values():
                tasks.create_task(self._checkpoint_shard(shard))
        self._engine.evict()
        self._context.monitor.checkpointed(self._uncommitted_events, time.monotonic() - started, self._engine)
        self._uncommitted_events, self._checkpointed_at = 0, time.monotonic()
        self.when_committed()

    async def _checkpoint_shard(self, shard: Shard) -> None:
        shard.state.offset = self._merge.lanes[shard.input].resume_offset
        changes = self._engine.take_changes(shard.number)
        if cursor := await shard.checkpoint(changes, self._engine.time):
            self._items.advance(shard.number, cursor, sum(map(len, changes.item_updates)))

    def _uncommitted(self) -> bool:
        return any(shard.state != shard.committed for shard in self._shards.values())
