"""Saving the item side and the themes for all workers. The owner of shard 0 does it."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

from aiokafka import TopicPartition

from models.engine import ItemSnapshot
from streams.adapter.writer import Writer
from streams.state.format import Cursor, ItemsManifest, ThemesManifest
from streams.state.snapshots import compress, write_items, write_themes
from streams.worker.context import Context
from streams.worker.replica import Replica

_LEAST_SECONDS = 5
# A snapshot has to count the uses that wait for their time, which costs a little accuracy.
_LEAST_SECONDS_IN_REPLAY = 60
_UPDATES_PER_SNAPSHOT = 4
# Updates outlast their snapshot by this much, for a slower worker or a backup that is still reading them.
_GRACE_SECONDS = 300
# On a quiet stream, snapshots cost Kafka no more than this on average.
_QUIET_BYTES_PER_SECOND = 100_000


class Snapshotter:
    def __init__(
        self, context: Context, writer: Writer, replica: Replica, saved: ItemsManifest | None
    ) -> None:
        self._context, self._writer, self._replica, self._saved = context, writer, replica, saved
        self._saved_at, self._saved_bytes = time.monotonic(), 0
        self._taken: asyncio.Queue[tuple[Callable[[], ItemSnapshot], list[Cursor]]] = asyncio.Queue()
        self._saving = False
        self._transaction = asyncio.Lock()
        self._untrimmed = deque([(self._saved_at, saved.cursors)] if saved else [])

    def trimmable(self) -> dict[TopicPartition, int]:
        """The offsets before which item updates have newly become needless."""
        cursors: list[Cursor] = []
        while self._untrimmed and time.monotonic() - self._untrimmed[0][0] > _GRACE_SECONDS:
            _, cursors = self._untrimmed.popleft()
        return {
            TopicPartition(self._context.topics.item_updates, n): it.offset for n, it in enumerate(cursors)
        }

    def is_due(self) -> bool:
        """Due when the updates since the last one take a few times as long to restore as it does."""
        waited = time.monotonic() - self._saved_at
        added = self._replica.added_bytes - self._saved_bytes
        weight = added / _UPDATES_PER_SNAPSHOT + waited * _QUIET_BYTES_PER_SECOND
        least = _LEAST_SECONDS_IN_REPLAY if self._replica.engine.waiting_uses else _LEAST_SECONDS
        is_worth_it = waited >= least and weight >= (self._saved.blob.size if self._saved else 0)
        return is_worth_it and self._has_news()

    async def save_now(self) -> None:
        await self._taken.join()
        await self.take()
        await self._taken.join()

    async def take(self) -> None:
        """Only while the engine holds nothing uncommitted, and learns nothing."""
        if not self._has_news():
            return
        async with self._replica.adding:
            self._saving, self._saved_bytes = True, self._replica.added_bytes
            self._replica.engine.settle()
            copied = await asyncio.to_thread(self._replica.engine.begin_snapshot)
            self._taken.put_nowait((copied, list(self._replica.cursors)))

    async def run(self) -> None:
        while True:
            await self._save_items(*await self._taken.get())
            self._saving = False
            self._taken.task_done()

    async def save_themes(self, content: bytes, seconds: float) -> ThemesManifest:
        topic = self._context.topics.snapshots
        async with self._transaction:
            manifest = await write_themes(self._writer, topic, content, time.time(), seconds)
            await self._writer.commit()
        return manifest

    def _has_news(self) -> bool:
        saved = sum(cursor.number for cursor in self._saved.cursors) if self._saved else 0
        return not self._saving and sum(cursor.number for cursor in self._replica.cursors) > saved

    async def _save_items(self, copied: Callable[[], ItemSnapshot], cursors: list[Cursor]) -> None:
        content = await asyncio.to_thread(lambda: compress(copied()))
        async with self._transaction:
            manifest = await write_items(self._writer, self._context.topics.snapshots, content, cursors)
            await self._writer.commit()
        self._saved, self._saved_at = manifest, time.monotonic()
        self._untrimmed.append((self._saved_at, cursors))
        self._context.monitor.metrics.snapshot_size.set(len(content))
