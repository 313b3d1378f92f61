"""The second agent's work: learn the posts of this worker's shards, each once."""

import asyncio
import time

import numpy as np

from models.posts import Action
from models.sharding import shards_of
from streams.worker.batches import SourcedPosts
from streams.worker.between_rounds import BetweenRounds
from streams.worker.checkpoints import Checkpoints
from streams.worker.context import Context
from streams.worker.publisher import Publisher
from streams.worker.refusals import report_refused
from streams.worker.relay import Relay
from streams.worker.replica import Replica
from streams.worker.shard import Shard
from streams.worker.slicing import Slicer
from streams.worker.snapshotter import Snapshotter
from streams.worker.sweep import Sweep

# How long it waits for the workers ahead before it sees to its checkpoints, for which those behind wait.
_TURN_SECONDS = 0.02


class Learner:
    """Posts come straight from this worker's own intake, or from another's through the relay."""

    def __init__(
        self,
        context: Context,
        replica: Replica,
        shards: dict[int, Shard],
        relay: Relay,
        snapshotter: Snapshotter | None,
    ) -> None:
        self._context, self._replica, self._engine = context, replica, replica.engine
        self.shards, self.relay = shards, relay
        self._handed: asyncio.Queue[SourcedPosts] = asyncio.Queue()
        self._slicer = Slicer(context.pace)
        self._sweep = Sweep(context, replica.engine, shards)
        self._publisher = Publisher(context, replica.engine, shards)
        self.checkpoints = Checkpoints(context, replica, shards, self._publisher)
        self._between_rounds = BetweenRounds(context, self._publisher, self.checkpoints, snapshotter)
        self._finishing = False

    async def learn(self, batch: SourcedPosts) -> None:
        """For intake, once the relay is drained. Returns when the posts are learned, not yet durable."""
        self._handed.put_nowait(batch)
        self.relay.wake()
        await self._handed.join()

    async def run(self) -> None:
        """Until `finish` is called. If this ends in any other way, the engine must be discarded."""
        # Commits the versions that a restored shard has skipped, before any list can bear one.
        await self.checkpoints.commit_versions()
        while not self._finishing:
            busy = await self._learn_relayed() | await self._learn_handed() | await self._sweep.step()
            self._settle_if_idle()
            await self._between_rounds.step()
            await self.checkpoints.step()
            if not (busy or self._finishing):
                await self.relay.wait(self.checkpoints.seconds_until_due())
        await self.checkpoints.commit_all()

    def finish(self) -> None:
        self._finishing = True
        self.relay.wake()

    async def _learn_relayed(self) -> bool:
        def is_our_turn() -> bool:
            return self._replica.is_full or self.relay.convoy.is_clear(self.relay.lag(), time.time())

        if batch := self.relay.next_round():
            if not await self._context.progressed.wait_for(is_our_turn, _TURN_SECONDS):
                return True
            await self._learn(batch)
        self.relay.learned()
        return bool(batch)

    async def _learn_handed(self) -> bool:
        if self._handed.empty():
            return False
        await self._learn(self._handed.get_nowait())
        self._handed.task_done()
        return True

    def _settle_if_idle(self) -> None:
        """Other workers' uses wait for our posts of their time, unless none are to come."""
        if self._engine.waiting_uses and not (
            self._context.monitor.lag() or self.relay.convoy.is_under_way(time.time())
        ):
            self._engine.settle()

    async def _learn(self, batch: SourcedPosts) -> None:
        def learn_slice(rows: slice) -> None:
            self._learn_slice(batch.take(rows))

        await self._slicer.run(learn_slice, len(batch))
        await self._publisher.publish_due()

    def _learn_slice(self, batch: SourcedPosts) -> None:
        numbers = shards_of(batch.posts.user.tolist(), self._context.shard_count)
        is_new = batch.raise_marks({n: shard.state.marks for n, shard in self.shards.items()}, numbers)
        if not is_new.all():
            batch, numbers = batch.take(is_new), numbers[is_new]
        posts = batch.posts
        if (refused := self._engine.learn(posts)).any():
            report_refused(self._context, batch.take(refused))
        events = np.bincount(numbers, posts.items.lengths * (posts.action == Action.USE))
        for number in events.nonzero()[0].tolist():
            self.shards[number].uncommitted_events += int(events[number])
        self._publisher.note_learned(batch.produced)
        self._context.progressed.announce()
