"""Keeps a tenure running for whatever the group has assigned, through errors and rebalances."""

import asyncio
import logging
import time
from collections.abc import Callable

from aiokafka import TopicPartition

from streams.adapter.app import BatchApp, Delivery
from streams.adapter.feed import Fetch
from streams.worker import failures
from streams.worker.context import Context
from streams.worker.refitter import RefitProcess
from streams.worker.replica import Replica
from streams.worker.tenure import Tenure

logger = logging.getLogger(__name__)

_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.1, 5
_SNAPSHOT_SECONDS = 5


class Supervisor:
    def __init__(self, context: Context, app: BatchApp) -> None:
        self._context, self._app = context, app
        self._refit_process = RefitProcess()
        self._task: asyncio.Task[None] | None = None
        self._handing_over = self._stopping = False
        self.tenure: Tenure | None = None
        self.replica: Replica | None = None
        """Kept between tenures, unless one of them left something uncommitted in it."""
        self.fatal: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()

    def take_up(self, assigned: set[TopicPartition]) -> None:
        if not self._stopping:
            self._handing_over = False
            self._task = asyncio.create_task(self._keep_serving(assigned))

    async def stop(self, *, last_worker: bool) -> None:
        self._stopping = True
        await self.hand_over(last_worker=last_worker)

    async def hand_over(self, *, last_worker: bool = False) -> None:
        """Checkpoint and let go. The next owner is exact without this; it only has less to do again."""
        task, self._task, self._handing_over = self._task, None, True
        if task is None:
            return
        if self.tenure is not None and self.tenure.serving:
            self.tenure.finish(snapshot=last_worker)
            patience = self._context.settings.worker.session_timeout / 2
            await asyncio.wait([task], timeout=patience + last_worker * _SNAPSHOT_SECONDS)
        task.cancel()
        await asyncio.wait([task])

    def close(self) -> None:
        self._refit_process.stop()

    def deliver(self, delivery: Delivery, accept: Callable[[Tenure, list[Fetch]], None]) -> None:
        """Faust's queues may still hold fetches of a tenure that has ended: the new one reads them again."""
        if self.tenure is not None and delivery.feed is self.tenure.feed:
            try:
                accept(self.tenure, delivery.fetches)
            except Exception as error:
                delivery.feed.fail(error)

    async def _keep_serving(self, assigned: set[TopicPartition]) -> None:
        monitor, pause = self._context.monitor, _SHORTEST_PAUSE_SECONDS
        while not self._handing_over:
            monitor.state = "restoring"
            started = time.monotonic()
            sentence = await self._attempt(assigned)
            if sentence is None:
                return
            lasted = time.monotonic() - started > _LONGEST_PAUSE_SECONDS
            pause = _SHORTEST_PAUSE_SECONDS if lasted else min(2 * pause, _LONGEST_PAUSE_SECONDS)
            monitor.restarting(sentence)
            await asyncio.sleep(pause)

    async def _attempt(self, assigned: set[TopicPartition]) -> str | None:
        """Why to try again, if so. Not the error itself, whose traceback would keep the engine in memory."""
        tenure = self.tenure = Tenure(self._context, self._app.open_feed(), assigned, self.replica)
        try:
            await tenure.run(self._refit_process)
        except Exception as error:
            tenure.uncommitted = True
            logger.debug("The tenure ended", exc_info=error)
            return self._judge(failures.first(error))
        finally:
            self._app.close_feed()
            self._context.monitor.not_serving()
            self.tenure, self.replica = None, None if tenure.uncommitted else tenure.replica
            for number in range(self._context.shard_count):
                self._context.rows.close(number)
        return None

    def _judge(self, error: Exception) -> str | None:
        sentence = failures.passing(error)
        if sentence is None:
            self.fatal.set_result(error)
        return sentence
