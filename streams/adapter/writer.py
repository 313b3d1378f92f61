"""A producer that sends whole batches, and never commits a transaction that lacks one of them."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError, ProducerClosed
from aiokafka.producer import sender as sending
from aiokafka.producer.message_accumulator import BatchBuilder

import streams.adapter.connection
import streams.adapter.requests  # noqa: F401
from streams.cluster.clients import aiokafka_options
from streams.cluster.settings import ClusterSettings

BATCH_BYTES = 900_000
PATIENCE_SECONDS = 60
"""How long Kafka may take over a write or a transaction. A slow broker only holds us back until then."""

Headers = list[tuple[str, bytes | None]]
Outgoing = tuple[bytes | None, bytes | None] | tuple[bytes | None, bytes | None, Headers]
_NO_HEADERS: Headers = []

# A transaction cannot begin until the broker has marked the last one's end: a few milliseconds.
sending.BACKOFF_OVERRIDE = 0.003


class Sent(NamedTuple):
    """The last batch of a `send`."""

    acknowledgement: asyncio.Future[Any] | None = None
    records: int = 0

    async def end(self) -> int:
        """The offset after the last record."""
        assert self.acknowledgement is not None, "nothing was sent"
        return int((await self.acknowledgement).offset) + self.records


class Writer:
    def __init__(self, producer: AIOKafkaProducer, *, transactional: bool) -> None:
        self._producer = producer
        self._transactional = transactional
        self._acknowledgements: list[asyncio.Future[object]] = []
        self._in_transaction = False
        self.usual_partitions: list[TopicPartition] = []
        """Added to each transaction as it begins, which saves a request when they are first written."""

    async def send(self, topic: str, partition: int, records: Iterable[Outgoing]) -> Sent:
        """Queue records, in a transaction if this writer has them. `flush` waits for Kafka to have them."""
        sent = Sent()
        batch = self._producer.create_batch()
        now = int(time.time() * 1000)
        for record in records:
            headers = record[2] if len(record) == 3 else _NO_HEADERS
            # Straight to the compiled builder: the wrapper around it would double the cost of a record.
            while batch._builder.append(batch._relative_offset, now, record[0], record[1], headers) is None:
                sent = await self._send_batch(batch, topic, partition)
                batch = self._producer.create_batch()
            batch._relative_offset += 1
        return await self._send_batch(batch, topic, partition) if batch.record_count() else sent

    async def flush(self) -> None:
        """Wait until Kafka has everything sent so far, or raise the first refusal."""
        pending, self._acknowledgements = self._acknowledgements, []
        for acknowledgement in pending:
            await acknowledgement

    async def commit(self) -> None:
        if self._in_transaction:
            # Left to itself, aiokafka commits a transaction without the batch that the broker refused.
            await self.flush()
            self._raise_failure()
            await self._producer.commit_transaction()
            self._in_transaction = False

    async def _send_batch(self, batch: BatchBuilder, topic: str, partition: int) -> Sent:
        self._raise_failure()
        if self._transactional and not self._in_transaction:
            await self._producer.begin_transaction()
            self._in_transaction = True
            for usual in self.usual_partitions:
                self._producer._txn_manager.maybe_add_partition_to_txn(usual)
        acknowledgement = await self._producer.send_batch(batch, topic, partition=partition)
        # If the writer is abandoned, nobody will await this, and its failure is not news.
        acknowledgement.add_done_callback(lambda future: future.cancelled() or future.exception())
        self._acknowledgements.append(acknowledgement)
        return Sent(acknowledgement, batch.record_count())

    def _raise_failure(self) -> None:
        """Once its sender has died, aiokafka answers every call with an AssertionError, not the cause."""
        sender = self._producer._sender.sender_task
        if sender.done():
            raise sender.exception() or ProducerClosed()


@asynccontextmanager
async def open_producer(cluster: ClusterSettings, **options: object) -> AsyncIterator[AIOKafkaProducer]:
    """An idempotent producer that drops what is unsent when it closes, rather than wait for a broker."""
    producer = AIOKafkaProducer(
        **aiokafka_options(cluster),
        enable_idempotence=True,
        max_batch_size=BATCH_BYTES,
        retry_backoff_ms=20,
        **options,
    )
    try:
        await producer.start()
        yield producer
    finally:
        await _abandon(producer)


@asynccontextmanager
async def open_writer(
    cluster: ClusterSettings, transactional_id: str | None = None, timeout_seconds: float = PATIENCE_SECONDS
) -> AsyncIterator[Writer]:
    """With a `transactional_id`, opening fences the id's former writer and aborts its open transaction."""
    options = {"transactional_id": transactional_id, "transaction_timeout_ms": int(timeout_seconds * 1000)}
    async with open_producer(cluster, **options) as producer:
        yield Writer(producer, transactional=transactional_id is not None)


async def _abandon(producer: AIOKafkaProducer) -> None:
    producer._closed = True
    sender = producer._sender.sender_task
    # The first cancellation makes the sender wait for its requests, and the second ends that wait.
    while sender is not None and not sender.done():
        sender.cancel()
        await asyncio.wait([sender], timeout=0.05)
    with suppress(KafkaError, OSError):
        await producer.client.close()
