"""Keeping the whole stream's item side in this worker: a snapshot, and every shard's updates since."""

import asyncio
import gc
import heapq
import time
from collections.abc import Collection, Iterator
from typing import Self

from aiokafka import TopicPartition

from models.engine import Engine, ItemSnapshot
from models.packing import unpack
from models.tcam.themes import Themes
from streams.adapter.consumer import Record
from streams.state.format import MANIFESTS, Cursor, NumberedUpdate, ThemesManifest
from streams.state.layout import lost_state
from streams.state.log import Log, open_log
from streams.state.snapshots import Manifests, SupersededError, expand, read_blob, read_manifests
from streams.worker.context import Context
from streams.worker.convoy import Convoy, is_replayed
from streams.worker.shard import Shard

_BEHIND = "This worker has fallen behind the latest snapshot"
_MOST_WAITING_USES = 250_000
_ROOM_SECONDS = 3


class Replica:
    """The engine, and how far it has got in each shard's item updates. It outlives a clean rebalance."""

    def __init__(self, context: Context, engine: Engine, cursors: list[Cursor]) -> None:
        self._context = context
        self.engine, self.cursors = engine, cursors
        self.added_bytes = 0
        """The size of all updates added so far, which is what a restore would have to replay."""
        self.adding = asyncio.Lock()
        """Held while another worker's update is added, and while a snapshot is copied."""
        self._themes: ThemesManifest | None = None

    @classmethod
    async def load(cls, context: Context, log: Log, manifests: Manifests) -> Self:
        # The engine before this one is in reference cycles, and the collector seldom runs by itself.
        gc.collect()
        settings, snapshot = context.settings.engine, None
        cursors = [Cursor()] * settings.shards
        if manifests.items is not None:
            content = await read_blob(log, context.topics.snapshots, manifests.items.blob)
            snapshot = await asyncio.to_thread(expand, content, ItemSnapshot)
            cursors = list(manifests.items.cursors)
        context.monitor.engine_replaced()
        return cls(context, await asyncio.to_thread(Engine, settings, context.rows.fetch, snapshot), cursors)

    async def catch_up(self, log: Log, manifests: Manifests, owned: Collection[Shard]) -> None:
        """Add every update that is committed. The owned shards must be fenced, so that none is to come."""
        await self._install(manifests.themes)
        starts = self._starts(range(len(self.cursors)))
        bounds = await log.bounds(starts)
        for partition, (first, _) in bounds.items():
            # An engine that slept through a trim may meet no later update to tell it what it missed.
            if starts[partition] < first and self._is_behind(manifests, partition.partition):
                raise SupersededError(_BEHIND)
        ends = {partition: end for partition, (_, end) in bounds.items()}
        async for fetched in log.fetches(starts, ends):
            for arrival in _by_time(fetched):
                await self._add(*arrival)
        for shard in owned:
            if self.cursors[shard.number].number != shard.state.updates:
                raise await self._missing_update(shard.number)

    async def follow(self, manifests: Manifests, owned: Collection[int], convoy: Convoy) -> None:
        """Add other workers' updates and themes as they are committed."""
        manifests_partition = TopicPartition(self._context.topics.snapshots, MANIFESTS)
        starts = self._starts([shard for shard in range(len(self.cursors)) if shard not in owned])
        async with open_log(self._context.settings.cluster, following=True) as log:
            async for fetched in log.fetches({**starts, manifests_partition: manifests.next_offset}):
                for record in fetched.pop(manifests_partition, []):
                    manifests.add(record)
                reached = {}
                for shard, offset, update in _by_time(fetched):
                    await self._wait_for_room()
                    has_posts = bool(owned and self._context.monitor.lag()) or convoy.is_under_way(
                        time.time()
                    )
                    await self._add(
                        shard, offset, update, has_posts and is_replayed(update.time, time.time())
                    )
                    reached[shard] = update.time
                convoy.report(reached)
                self._context.progressed.announce()
                # Whoever owns shard 0 makes the themes, and has them already.
                if 0 not in owned:
                    await self._install(manifests.themes)

    async def install_themes(self, content: bytes, manifest: ThemesManifest) -> None:
        install = await asyncio.to_thread(lambda: self.engine.prepare_themes(expand(content, Themes)))
        install()
        self._themes = self._context.monitor.themes = manifest

    def advance(self, shard: int, cursor: Cursor, size: int) -> None:
        self.cursors[shard] = cursor
        self.added_bytes += size

    @property
    def is_full(self) -> bool:
        """So much has come from our future, as it does from a faster worker, that the rest stays in Kafka."""
        return self.engine.waiting_uses >= _MOST_WAITING_USES

    async def _wait_for_room(self) -> None:
        """Not for long: our own posts may be too few to make any, and blocks and forgets must be heard."""
        if self.is_full and not await self._context.progressed.wait_for(
            lambda: not self.is_full, _ROOM_SECONDS
        ):
            async with self.adding:
                self.engine.settle()

    async def _add(self, shard: int, offset: int, update: NumberedUpdate, may_wait: bool = False) -> None:
        expected = self.cursors[shard].number + 1
        if update.number > expected:
            raise await self._missing_update(shard)
        if update.number == expected:
            async with self.adding:
                if update.content:
                    self.engine.add_item_update(update.content, update.time if may_wait else 0)
                self.advance(shard, Cursor(update.number, offset + 1, update.marks), len(update.content))
            self._context.progressed.announce()
            await asyncio.sleep(0)

    async def _install(self, manifest: ThemesManifest | None) -> None:
        if manifest is None or manifest == self._themes:
            return
        async with open_log(self._context.settings.cluster) as log:
            try:
                content = await read_blob(log, self._context.topics.snapshots, manifest.blob)
            except SupersededError:
                return  # The newer ones are on their way.
        await self.install_themes(content, manifest)

    async def _missing_update(self, shard: int) -> Exception:
        """Updates are trimmed once a snapshot covers them, so a worker that fell behind loads that."""
        topics, held = self._context.topics, self.cursors[shard].number
        async with open_log(self._context.settings.cluster) as log:
            if self._is_behind(await read_manifests(log, topics.snapshots), shard):
                return SupersededError(_BEHIND)
        return lost_state(f"{topics.item_updates} partition {shard} lacks update {held + 1}")

    def _is_behind(self, manifests: Manifests, shard: int) -> bool:
        saved = manifests.items
        return saved is not None and saved.cursors[shard].number > self.cursors[shard].number

    def _starts(self, shards: Collection[int]) -> dict[TopicPartition, int]:
        return {TopicPartition(self._context.topics.item_updates, n): self.cursors[n].offset for n in shards}


def _by_time(fetched: dict[TopicPartition, list[Record]]) -> Iterator[tuple[int, int, NumberedUpdate]]:
    """(shard, offset, update), with each shard's in their own order."""
    shards = [
        [
            (partition.partition, record.offset, unpack(record.value or b"", NumberedUpdate))
            for record in records
        ]
        for partition, records in fetched.items()
    ]
    return iter(heapq.merge(*shards, key=lambda arrival: arrival[2].time))
