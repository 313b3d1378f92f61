"""The consumer group's input: whole fetches, from the partitions that are wanted just now."""

import asyncio
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.consumer.fetcher import Fetcher
from aiokafka.structs import OffsetAndMetadata

import streams.adapter.headers  # noqa: F401
from streams.adapter.consumer import Record

_POLL_SECONDS = 0.1
# A partition that has lag and yet delivers nothing, having no leader, must not hold up the others.
_PATIENCE_SECONDS = 2.0
_LONGEST_REST_SECONDS = 0.1
# How long the broker may hold a request for which it has nothing. Each empty answer costs a millisecond.
_LONG_WAIT_MS, SHORT_WAIT_MS = 250, 20
# aiokafka reads an empty set of partitions as all of them.
_NO_PARTITION = TopicPartition("", -1)


class Fetch(NamedTuple):
    partition: TopicPartition
    records: list[Record]
    next_offset: int
    """Past the records, and past any transaction markers and aborted records that follow them."""


class Feed:
    """One reading of an assignment. A partition delivers one fetch each time that it is asked to."""

    def __init__(self, consumer: AIOKafkaConsumer) -> None:
        self._consumer = consumer
        self._assignment = consumer._subscription.subscription.assignment
        self._wanted = {_NO_PARTITION}
        self._delivered: dict[TopicPartition, int] = {}
        self._asked_at: dict[TopicPartition, float] = {}
        self._ends: dict[TopicPartition, int] = {}
        self._failures: asyncio.Queue[Exception] = asyncio.Queue()
        self.failed = False
        self.records_per_poll = 1024
        self._resting_until = 0.0
        self._is_reading = False
        consumer._fetcher._get_actions_per_node = self._plan_requests

    def start(self, partition: TopicPartition, offset: int, end: int) -> None:
        self._is_reading = True
        self._consumer.seek(partition, offset)
        self._delivered[partition] = offset
        self._ends[partition] = end
        self.ask(partition)

    def ask(self, partition: TopicPartition) -> None:
        if partition not in self._wanted:
            self._wanted.add(partition)
            self._asked_at[partition] = time.monotonic()
            fetcher = self._consumer._fetcher
            if self._resting_until:
                self._resting_until = 0.0
                fetcher._notify(fetcher._wait_consume_future)
            if partition in fetcher._records:
                self._wake()

    def close(self) -> None:
        self._is_reading = False
        # Faust keeps its last delivery, and an error that was never raised would keep the tenure with it.
        self._failures = asyncio.Queue()
        self._wanted.intersection_update({_NO_PARTITION})
        self._wake()

    def fail(self, error: Exception) -> None:
        """Deliver nothing more, since something was lost, and let `raise_failure` say why."""
        self.failed = True
        self._failures.put_nowait(error)

    async def raise_failure(self) -> None:
        raise await self._failures.get()

    def end(self, partition: TopicPartition) -> int:
        """The offset after the partition's last committed record, as last heard."""
        return max(self._assignment.state_value(partition).lso or 0, self._ends[partition])

    def has_more(self, partition: TopicPartition, offset: int) -> bool:
        """Whether records from `offset` on exist, and are worth waiting for."""
        silent = (
            partition in self._wanted and time.monotonic() - self._asked_at[partition] > _PATIENCE_SECONDS
        )
        return offset < self.end(partition) and not silent

    async def poll(self) -> list[Fetch]:
        self._consumer._coordinator.check_errors()
        # The set is live: a partition asked for during the wait is delivered by this same call.
        fetched = await self._consumer._fetcher.fetched_records(
            self._wanted, _POLL_SECONDS, self.records_per_poll
        )
        fetches = []
        for partition in self._wanted - {_NO_PARTITION}:
            position = self._assignment.state_value(partition).position
            if position != self._delivered[partition]:
                fetches.append(Fetch(partition, fetched.get(partition, []), position))
                self._delivered[partition] = position
                self._wanted.remove(partition)
        if fetches and all(fetch.next_offset >= self.end(fetch.partition) for fetch in fetches):
            self._resting_until = time.monotonic() + _LONGEST_REST_SECONDS
        return fetches

    async def committed(self, partitions: list[TopicPartition]) -> dict[TopicPartition, OffsetAndMetadata]:
        offsets: dict[TopicPartition, OffsetAndMetadata]
        offsets = await self._consumer._coordinator.fetch_committed_offsets(partitions)
        return offsets

    async def commit(self, offsets: Mapping[TopicPartition, OffsetAndMetadata]) -> None:
        """Raises CommitFailedError if this worker is no longer a member of the group."""
        await self._consumer._coordinator.commit_offsets(self._assignment, offsets)

    def _wake(self) -> None:
        """Make a waiting `poll` look again."""
        for waiter in self._consumer._fetcher._fetch_waiters:
            self._consumer._fetcher._notify(waiter)

    def _plan_requests(self, assignment: object) -> Any:
        """Having caught up, fetch only when asked: what was fetched ahead would be stale when it was used."""
        rest = self._resting_until - time.monotonic()
        if rest > 0:
            return [], {}, rest, False, []
        fetcher = self._consumer._fetcher
        # A partition that still has records is left out, and cannot be fetched until the request returns.
        # And until reading starts, the look-ups of offsets and the first real fetch queue behind it.
        may_wait = self._is_reading and not fetcher._records
        fetcher._fetch_max_wait_ms = _LONG_WAIT_MS if may_wait else SHORT_WAIT_MS
        return Fetcher._get_actions_per_node(fetcher, assignment)
