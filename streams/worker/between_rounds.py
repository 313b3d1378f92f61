"""What the learner does once in each period between checkpoints, at a moment when it is not learning."""

import time

from streams.worker.checkpoints import Checkpoints
from streams.worker.context import Context
from streams.worker.publisher import Publisher
from streams.worker.slicing import give_way
from streams.worker.snapshotter import Snapshotter


class BetweenRounds:
    def __init__(
        self,
        context: Context,
        publisher: Publisher,
        checkpoints: Checkpoints,
        snapshotter: Snapshotter | None,
    ) -> None:
        self._context, self._publisher, self._checkpoints = context, publisher, checkpoints
        self._snapshotter = snapshotter
        self._done_at = 0.0

    async def step(self) -> None:
        if time.monotonic() < self._done_at + self._checkpoints.period():
            return
        self._done_at = time.monotonic()
        self._context.rows.raise_failure()
        await self._publisher.publish_due()
        self._publisher.follow_trends()
        await give_way()
        if self._snapshotter is not None and self._snapshotter.is_due():
            await self._checkpoints.commit_all()
            await self._snapshotter.take()
