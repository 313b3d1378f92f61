"""Reading the committed records of a partition, up to a known end."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from kafka import KafkaConsumer, TopicPartition

from streams.cluster import clients
from streams.cluster.connection import UnreachableError
from streams.cluster.settings import ClusterSettings

_STALL_SECONDS = 120


def reader(cluster: ClusterSettings, **options: Any) -> KafkaConsumer:
    """A consumer outside any group, whose `end_offsets` stop short of open transactions."""
    defaults = {
        "isolation_level": "read_committed",
        "auto_offset_reset": "earliest",
        "fetch_max_wait_ms": 100,
    }
    return clients.consumer(cluster, enable_auto_commit=False, **defaults | options)


def records_until(
    consumer: KafkaConsumer,
    ends: Mapping[TopicPartition, int],
    starts: Mapping[TopicPartition, int] | None = None,
) -> Iterator[Any]:
    """One partition after another, each from its start unless `starts` names an offset."""
    for partition, end in ends.items():
        consumer.assign([partition])
        start = (starts or {}).get(partition)
        consumer.seek(
            partition, consumer.beginning_offsets([partition])[partition] if start is None else start
        )
        advanced = time.monotonic()
        # By position, since the last offsets may be transaction markers, which are never returned.
        while (position := consumer.position(partition)) < end:
            records = consumer.poll(timeout_ms=100, max_records=10_000).get(partition, ())
            yield from (record for record in records if record.offset < end)
            if consumer.position(partition) > position:
                advanced = time.monotonic()
            elif time.monotonic() - advanced > _STALL_SECONDS:
                raise UnreachableError(
                    f"Reading {partition.topic} has stalled: check the brokers and try again."
                )
