"""A Faust app that hands its agents whole fetches, and leaves offsets and recovery to them.

Stock Faust costs 150 µs a record, acknowledges records whose agent raised, and recovers tables
without regard to transactions.
"""

import asyncio
import logging
import sys
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any, NamedTuple, cast

import faust
from aiokafka import AIOKafkaConsumer
from faust.app.base import BootStrategy as FaustBootStrategy
from faust.exceptions import ConsumerNotStarted
from faust.tables import TableManager
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, ConsumerMessage, Message
from mode.utils.futures import maybe_async

from streams.adapter.consumer import close_consumer
from streams.adapter.feed import SHORT_WAIT_MS, Feed, Fetch

# A subclass of one of Faust's services would otherwise log its chatter under our name.
_FAUST_LOG = logging.getLogger("faust")


class Delivery(NamedTuple):
    """The value of each event that an agent gets: fetches from one topic."""

    feed: Feed
    fetches: list[Fetch]


class BatchApp(faust.App):
    logger = _FAUST_LOG
    feed: Feed | None = None

    class BootStrategy(FaustBootStrategy):
        # Faust's producer only logs a failed send; we use `Writer`.
        enable_kafka_producer = False
        enable_web = False

    def __init__(self, app_id: str, **settings: Any) -> None:
        super().__init__(app_id, TableManager=_Tables, **settings)

    def batches(self, *topics: str) -> faust.TopicT:
        """A channel for an agent, whose values are `Delivery`."""
        return self.topic(*topics, schema=_Undecoded(), acks=False)

    def use_assignor(self, assignor: object) -> None:
        """One with aiokafka's interface. It need not answer the questions of Faust's router and recovery."""
        self.assignor = assignor  # type: ignore[assignment]

    def open_feed(self) -> Feed:
        self.feed = Feed(self._client)
        return self.feed

    def close_feed(self) -> None:
        if self.feed is not None:
            self.feed.close()
            self.feed = None

    async def run_until_crashed(self) -> Exception:
        try:
            await self.start()
        except Exception as error:
            return error
        await self._crashed.wait()
        return cast(Exception, self.crash_reason)

    async def leave_group(self) -> None:
        """Leave at once, so that the others need not wait for Faust's many services to stop."""
        self._stopped.set()
        with suppress(ConsumerNotStarted):
            await close_consumer(self._client)

    @property
    def _client(self) -> AIOKafkaConsumer:
        return cast(_Consumer, self.consumer)._thread._ensure_consumer()

    def _new_transport(self) -> driver.Transport:
        return _Transport(self.conf.broker_consumer, self)


class _Undecoded(faust.Schema):  # type: ignore[type-arg]
    def loads_key(self, app: object, message: Message, **_: Any) -> None:
        return None

    def loads_value(self, app: object, message: Message, **_: Any) -> Any:
        return message.value


class _Unthreaded(driver.AIOKafkaConsumerThread):
    """Runs the consumer on the worker's own loop.

    A second thread would only compete for the GIL, and would keep a hung worker in the group.
    """

    logger = _FAUST_LOG

    async def start(self) -> None:
        self._consumer = consumer = self._create_consumer(self.parent_loop)
        consumer._isolation_level = "read_committed"
        # An offset outside the log must reach us as an error, never be reset in silence.
        consumer._auto_offset_reset = "none"
        # Only until the first feed is opened, which sets it for each request, and says why it is short.
        consumer._fetch_max_wait_ms = SHORT_WAIT_MS
        consumer._max_poll_interval_ms = sys.maxsize
        await consumer.start()
        # For this long, a fetch that is not yet wanted stops all further requests to its broker.
        consumer._fetcher._prefetch_backoff = 0.01

    async def stop(self) -> None:
        """`BatchApp.leave_group` closes the consumer."""

    async def call_thread(self, fun: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return await maybe_async(fun(*args, **kwargs))

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        await self.consumer.on_partitions_revoked(revoked)

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        await self.consumer.on_partitions_assigned(assigned, generation_id)

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust's search for stuck streams goes by acknowledgements, which we do not use."""


class _Consumer(driver.Consumer):
    logger = _FAUST_LOG

    def _new_consumer_thread(self) -> driver.AIOKafkaConsumerThread:
        return _Unthreaded(self, loop=self.loop, beacon=self.beacon)

    async def getmany(self, timeout: float) -> AsyncIterator[tuple[TP, Message]]:  # noqa: ASYNC109
        app = cast(BatchApp, self.app)
        feed = app.feed
        if feed is None or feed.failed:
            app._client._coordinator.check_errors()
            await asyncio.sleep(0.02)
            return
        by_topic = defaultdict(list)
        try:
            for fetch in await feed.poll():
                by_topic[fetch.partition.topic].append(fetch)
        except Exception as error:
            feed.fail(error)
        for fetches in by_topic.values():
            if feed is app.feed:
                yield _message(Delivery(feed, fetches), app.consumer_generation_id)


def _message(delivery: Delivery, generation: int) -> tuple[TP, Message]:
    partition = TP(*delivery.fetches[0].partition)
    # Always offset 0: Faust drops a message whose offset is lower than one that it has seen.
    value = cast(bytes, delivery)
    return partition, ConsumerMessage(
        *partition, 0, 0.0, 0, None, None, value, None, 0, 0, generation_id=generation
    )


class _Transport(driver.Transport):
    Consumer = _Consumer


class _Tables(TableManager):
    """Faust's table manager without its recovery: `streams.state.changelog` restores the table."""

    logger = _FAUST_LOG

    async def on_start(self) -> None:
        # Not at the first assignment, as Faust would: fetching is how we hear that joining has failed.
        await cast(BatchApp, self.app)._fetcher.maybe_start()

    async def wait_until_tables_registered(self) -> None:
        pass

    async def wait_until_recovery_completed(self) -> bool:
        return False

    def on_partitions_revoked(self, revoked: set[TP]) -> None:
        pass

    async def on_rebalance(
        self, assigned: set[TP], revoked: set[TP], newly_assigned: set[TP], generation_id: int = 0
    ) -> None:
        app = cast(BatchApp, self.app)
        app.flow_control.resume()
        app.consumer.resume_flow()
        app.on_rebalance_end()
