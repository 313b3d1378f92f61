"""When lists are made, and their way to the shards that send them."""

import numpy as np

from models.engine import Engine
from models.lists import Lists
from models.sharding import rows_by_shard, shards_of
from streams.worker.context import Context
from streams.worker.documents import documents_of
from streams.worker.merge import ROUND_POSTS
from streams.worker.shard import Shard
from streams.worker.slicing import Slicer

# With more rounds waiting, a list would be outdated before anyone read it, so it waits for its shard's
# checkpoint; but not for so long that its user has left the engine's cache.
_BEHIND_POSTS = 3 * ROUND_POSTS // 2
_BACKLOG_LISTS = 2000


class Publisher:
    def __init__(self, context: Context, engine: Engine, shards: dict[int, Shard]) -> None:
        self._context, self._engine, self._shards = context, engine, shards
        self._slicer = Slicer(context.pace)
        self._produced: list[np.ndarray] = []
        self._trending: list[str] | None = None

    def note_learned(self, produced: np.ndarray) -> None:
        """The Kafka timestamps of posts whose lists are now due."""
        self._produced.append(produced)

    async def publish_due(self) -> None:
        def publish_slice(users: slice) -> None:
            self._send(self._engine.take_due_lists(most=users.stop - users.start))

        due = self._engine.awaiting_lists
        if due >= _BACKLOG_LISTS or self._context.monitor.lag() < _BEHIND_POSTS:
            await self._slicer.run(publish_slice, due)

    def publish_shard(self, number: int) -> None:
        self._send(self._engine.take_due_lists(number))

    def follow_trends(self) -> None:
        """Renew the trending list, and some users' lists that the trends have outdated."""
        self._send(self._engine.take_stale_lists())
        lists = self._context.trending = self._engine.trending_list()
        if 0 in self._shards and lists.items_of(0) != self._trending and (lists.length[0] or self._trending):
            self._trending = lists.items_of(0)
            versions = self._shards[0].take_versions(1).tolist()
            self._shards[0].publish_trending(*documents_of(lists, "trending", versions))

    def _send(self, lists: Lists) -> None:
        # Withdrawals first: a user who was forgotten may have come back since.
        if lists.gone:
            for shard, rows in rows_by_shard(shards_of(lists.gone, self._context.shard_count)):
                self._shards[shard].publish([(lists.gone[row].encode(), None) for row in rows.tolist()])
        if len(lists.user):
            self._publish(lists)
        self._context.monitor.metrics.recommendations.inc(len(lists.user))
        if not self._engine.awaiting_lists:
            self._context.monitor.answered(self._produced)
            self._produced = []

    def _publish(self, lists: Lists) -> None:
        groups, versions = list(rows_by_shard(lists.shard)), np.empty(len(lists.user), np.int64)
        for shard, rows in groups:
            versions[rows] = self._shards[shard].take_versions(len(rows))
        documents = documents_of(lists, self._context.settings.engine.model, versions.tolist())
        records = list(zip(map(str.encode, lists.user.tolist()), documents, strict=True))
        for shard, rows in groups:
            self._shards[shard].publish([records[row] for row in rows.tolist()])
