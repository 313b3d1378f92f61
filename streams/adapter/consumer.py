"""Repairs to aiokafka's consumer. Importing this module applies them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Protocol

from aiokafka import AIOKafkaConsumer
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.errors import KafkaError
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord

import streams.adapter.connection  # noqa: F401

_CLOSING_SECONDS = 2


class Record(Protocol):
    offset: int
    timestamp: int | None
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes | None]]


async def partition_numbers(consumer: AIOKafkaConsumer, topic: str) -> list[int]:
    return sorted(await consumer._client._wait_on_metadata(topic))


async def close_consumer(consumer: AIOKafkaConsumer) -> None:
    """Stop it, even if the broker is down and `stop` would wait for ever."""
    stopping = asyncio.ensure_future(consumer.stop())
    await asyncio.wait([stopping], timeout=_CLOSING_SECONDS)
    stopping.cancel()
    # `stop` raises whatever has already ended a background task, and that was reported when it happened.
    stopping.add_done_callback(lambda task: task.cancelled() or task.exception())
    with suppress(KafkaError, OSError):
        await consumer._client.close()


def _keep_record(_: PartitionRecords, __: object, record: Record) -> Record:
    """Copying each decoded record into a `ConsumerRecord` costs more than all the rest of fetching."""
    return record


def _contains_abort_marker(_: PartitionRecords, batch: Any) -> bool:
    """Compaction leaves control batches with no record in them (KAFKA-7467), which aiokafka fails on."""
    marker = next(batch, None)
    return marker is not None and ControlRecord.parse(marker.key) == ABORT_MARKER


PartitionRecords._consumer_record = _keep_record
PartitionRecords._contains_abort_marker = _contains_abort_marker
