"""Keeps a tenure running for whatever the group has assigned, through errors and rebalances."""

import asyncio
import logging
import time
from collections.abc import Callable

from aiokafka import TopicPartition
from aiokafka import errors as kafka_errors

from streams.adapter.app import BatchApp, Delivery
from streams.adapter.feed import Fetch
from streams.cluster.connection import UnreachableError
from streams.errors import UserError
from streams.state.rows import DamagedCopyError
from streams.state.snapshots import SupersededError
from streams.worker.context import Context
from streams.worker.housekeeping import TopicsChangedError
from streams.worker.item_side import ItemSide
from streams.worker.refitter import RefitProcess
from streams.worker.tenure import Tenure

logger = logging.getLogger(__name__)

_KAFKA_TROUBLE = (kafka_errors.KafkaError, UnreachableError, OSError)
_OWN_TROUBLE = (DamagedCopyError, SupersededError, TopicsChangedError)
_DENIALS = (
    kafka_errors.TopicAuthorizationFailedError,
    kafka_errors.GroupAuthorizationFailedError,
    kafka_errors.ClusterAuthorizationFailedError,
    kafka_errors.TransactionalIdAuthorizationFailed,
)
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.1, 5
_SNAPSHOT_SECONDS = 5


class Supervisor:
    def __init__(self, context: Context, app: BatchApp) -> None:
        self._context, self._app = context, app
        self._refit_process = RefitProcess()
        self._task: asyncio.Task[None] | None = None
        self._handing_over = False
        self.tenure: Tenure | None = None
        self.items: ItemSide | None = None
        """Kept between tenures, unless one of them left something uncommitted in it."""
        self.fatal: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()

    def take_up(self, assigned: set[TopicPartition]) -> None:
        self._handing_over = False
        self._task = asyncio.create_task(self._keep_serving(assigned))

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

    def deliver(self, delivery: Delivery, accept: Callable[[Tenure, Fetch], None]) -> None:
        """Faust's queues may still hold fetches of a tenure that has ended: the new one reads them again."""
        if self.tenure is not None and delivery.feed is self.tenure.feed:
            try:
                for fetch in delivery.fetches:
                    accept(self.tenure, fetch)
            except Exception as error:
                delivery.feed.fail(error)

    async def _keep_serving(self, assigned: set[TopicPartition]) -> None:
        monitor, pause = self._context.monitor, _SHORTEST_PAUSE_SECONDS
        while not self._handing_over:
            monitor.state = "restoring"
            started = time.monotonic()
            error = await self._attempt(assigned)
            if error is None:
                return
            if not isinstance(error, _KAFKA_TROUBLE + _OWN_TROUBLE) or isinstance(error, _DENIALS):
                self.fatal.set_result(explained(error))
                return
            lasted = time.monotonic() - started > _LONGEST_PAUSE_SECONDS
            pause = _SHORTEST_PAUSE_SECONDS if lasted else min(2 * pause, _LONGEST_PAUSE_SECONDS)
            monitor.restarting(_sentence(error))
            await asyncio.sleep(pause)

    async def _attempt(self, assigned: set[TopicPartition]) -> Exception | None:
        tenure = self.tenure = Tenure(self._context, self._app.open_feed(), assigned, self.items)
        try:
            await tenure.run(self._refit_process)
        except Exception as error:
            tenure.uncommitted = True
            logger.debug("The tenure ended", exc_info=error)
            return _first(error)
        finally:
            self._app.close_feed()
            self._context.monitor.not_serving()
            self.tenure, self.items = None, None if tenure.uncommitted else tenure.items
            for number in range(self._context.shard_count):
                self._context.rows.close(number)
        return None


def explained(error: Exception) -> Exception:
    if isinstance(error, _DENIALS):
        return UserError(f"Kafka denied us a right ({error}): `terec doctor` lists the ACLs to add.")
    if isinstance(error, kafka_errors.InvalidSessionTimeoutError):
        return UserError("Kafka refused the --session-timeout: choose one that its group.* settings allow.")
    if isinstance(error, kafka_errors.InconsistentGroupProtocolError):
        return UserError("Another program uses the consumer group of this --app-id: choose another.")
    return error


def _first(error: Exception) -> Exception:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return error


def _sentence(error: Exception) -> str:
    if isinstance(error, _OWN_TROUBLE):
        return f"{error}; restoring from Kafka."
    if isinstance(error, kafka_errors.ProducerFenced | kafka_errors.CommitFailedError):
        return "Another worker has taken over, or a checkpoint was too late; going back to the last one."
    return f"Kafka is not answering ({type(error).__name__}); going back to the last checkpoint when it does."
