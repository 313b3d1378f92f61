"""When lists are made, and their way to the shards that send them."""

import numpy as np

from models.engine import Engine
from models.lists import Lists
from streams.worker.batches import by_shard
from streams.worker.context import Context
from streams.worker.lists import user_lists
from streams.worker.shard import Shard
from streams.worker.slicing import Slicer

# Under a backlog, a list would be outdated before anyone read it, so it waits for its shard's checkpoint;
# but not for so long that its user has left the engine's cache.
_BACKLOG_LISTS = 2000


class Publisher:
    def __init__(self, context: Context, engine: Engine, shards: dict[int, Shard]) -> None:
        self._context, self._engine, self._shards = context, engine, shards
        self._slicer = Slicer()
        self._produced: list[np.ndarray] = []
        self._trending: list[str] | None = None

    def note_learned(self, produced: np.ndarray) -> None:
        """The Kafka timestamps of posts whose lists are now due."""
        self._produced.append(produced)

    async def publish_due(self) -> None:
        def publish_slice(users: slice) -> None:
            self._send(self._engine.take_due_lists(most=users.stop - users.start))

        due, backlog = self._engine.awaiting_lists, self._context.monitor.has_backlog()
        if due >= _BACKLOG_LISTS or not backlog:
            await self._slicer.run(publish_slice, due, backlog=backlog)

    def publish_shard(self, number: int) -> None:
        self._send(self._engine.take_due_lists(number))

    def follow_trends(self) -> None:
        """Renew the trending list, and some users' lists that the trends have outdated."""
        self._send(self._engine.take_stale_lists())
        lists = self._context.trending = self._engine.trending_list()
        if 0 in self._shards and lists.items_of(0) != self._trending and (lists.length[0] or self._trending):
            self._trending = lists.items_of(0)
            self._shards[0].publish_trending(user_lists(lists, "trending", 0)[0])

    def _send(self, lists: Lists) -> None:
        settings = self._context.settings.engine
        # Withdrawals first: a user who was forgotten may have come back since.
        if lists.gone:
            for shard, rows in by_shard(lists.gone, settings.shards):
                self._shards[shard].withdraw([lists.gone[row] for row in rows.tolist()])
        if len(lists.user):
            made = user_lists(lists, settings.model, first_version=0)
            for shard, rows in by_shard(lists.user, settings.shards):
                self._shards[shard].publish([made[row] for row in rows.tolist()])
        self._context.monitor.published(len(lists.user))
        if not self._engine.awaiting_lists:
            self._context.monitor.answered(self._produced)
            self._produced = []
