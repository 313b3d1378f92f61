"""When each shard is checkpointed. They take turns, and learning goes on while Kafka commits."""

import math
import time
from collections.abc import Coroutine, Iterable

from streams.state.format import Cursor
from streams.worker.context import Context
from streams.worker.publisher import Publisher
from streams.worker.replica import Replica
from streams.worker.shard import Cut, Shard
from streams.worker.slicing import give_way
from streams.worker.wakeup import Wakeup

# With more shards than this, several share a turn.
_TURNS = 8
# Under load, a shard's checkpoints may be this many periods apart.
_STRETCH = 2
_BACKLOG_SECONDS = 1.0
# Nothing more is learned while a commit has taken this long, so a slow broker costs no memory.
_OVERDUE_SECONDS = 1.0
_SHORTEST_WAIT_SECONDS, _IDLE_SECONDS = 0.005, 0.5


class Checkpoints:
    def __init__(
        self, context: Context, replica: Replica, shards: dict[int, Shard], publisher: Publisher
    ) -> None:
        self._context, self._replica, self._engine = context, replica, replica.engine
        self._publisher = publisher
        self._shards = list(shards.values())
        self._committed = Wakeup()
        self._last_turn = 0.0

    def senders(self) -> list[Coroutine[None, None, None]]:
        """To be run for as long as the learner runs."""
        return [shard.keep_sending(self._note_commit) for shard in self._shards]

    async def step(self) -> None:
        """Start whatever is due, and wait if Kafka has fallen behind."""
        now = time.monotonic()
        if self._is_all_committed():
            self._context.monitor.note_durable(self._engine.time)
        if now >= self._next_turn() or self._engine.crowded:
            await self._cut(self._waiting()[: self._turn_size(now)])
            self._last_turn = now
        if self._is_held_up():
            await self._committed.wait_for(lambda: not self._is_held_up())

    def period(self) -> float:
        """It grows with the lag: the time that this saves is what lets a worker catch up again."""
        period = self._context.settings.worker.checkpoint_every
        return max(period, _BACKLOG_SECONDS * self._context.monitor.backlog())

    def seconds_until_due(self) -> float:
        if self._is_all_committed():
            return _IDLE_SECONDS
        return min(max(self._next_turn() - time.monotonic(), _SHORTEST_WAIT_SECONDS), self.period())

    async def commit_versions(self) -> None:
        for shard in self._shards:
            shard.cut(self._engine.take_changes(shard.number), self._engine.time)
        await self._until_quiet()

    async def commit_all(self) -> None:
        """Afterwards, and until more is learned, the engine holds nothing uncommitted."""
        await self._until_quiet()
        await self._cut(self._waiting())
        await self._until_quiet()

    async def until_committed(self) -> None:
        """Wait for all that has been learned so far."""
        learned = [(shard, dict(shard.state.marks)) for shard in self._shards]
        await self._committed.wait_for(lambda: all(shard.has_committed(marks) for shard, marks in learned))

    async def _cut(self, shards: Iterable[Shard]) -> None:
        for shard in shards:
            self._context.rows.raise_failure()
            self._publisher.publish_shard(shard.number)
            shard.cut(self._engine.take_changes(shard.number), self._engine.time)
            await give_way()

    def _note_commit(self, shard: Shard, cut: Cut, cursor: Cursor | None) -> None:
        self._engine.mark_stored(shard.number)
        if cursor:
            self._replica.advance(shard.number, cursor, sum(len(update.content) for update in cut.updates))
        self._context.monitor.checkpointed(cut.events, time.monotonic() - shard.cut_at, self._engine)
        self._committed.announce()

    def _waiting(self) -> list[Shard]:
        """Those that have something to commit and are free to, in the order of their turns."""
        waiting = (shard for shard in self._shards if not (shard.is_committed or shard.is_committing))
        return sorted(waiting, key=lambda shard: shard.cut_at)

    def _next_turn(self) -> float:
        waiting = self._waiting()
        if not waiting:
            return math.inf
        period, turns = self.period(), min(len(self._shards), _TURNS)
        return max(waiting[0].cut_at + period, self._last_turn + period / turns)

    def _turn_size(self, now: float) -> int:
        """Larger when rounds are so long that each shard's turn would come round too seldom."""
        period = self.period()
        share = min(now - self._last_turn, period / 2) / (_STRETCH * period)
        return math.ceil(len(self._shards) * max(share, 1 / _TURNS))

    def _is_all_committed(self) -> bool:
        return all(shard.is_committed for shard in self._shards)

    def _is_held_up(self) -> bool:
        started = [shard.cut_at for shard in self._shards if shard.is_committing]
        return bool(started) and (time.monotonic() - min(started) > _OVERDUE_SECONDS or self._engine.crowded)

    async def _until_quiet(self) -> None:
        await self._committed.wait_for(lambda: not any(shard.is_committing for shard in self._shards))
