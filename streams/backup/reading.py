"""Reading our topics up to exactly where they ended when asked, while workers may be writing on."""

import asyncio
from collections.abc import AsyncIterator, Mapping

import msgspec
from aiokafka import TopicPartition
from kafka import KafkaAdminClient
from kafka import TopicPartition as AdminPartition
from kafka.admin import OffsetSpec

from streams.adapter.consumer import Record
from streams.state.log import Log


class _Versioned(msgspec.Struct):
    version: int


_VERSIONED = msgspec.json.Decoder(_Versioned)


async def read_on(log: Log, positions: dict[TopicPartition, int]) -> AsyncIterator[tuple[int, list[Record]]]:
    """Each partition's number and records from its position, which ends up between two transactions."""
    ends = {partition: end for partition, (_, end) in (await log.bounds(positions)).items()}
    async for partition, records in log.read(positions, ends):
        yield partition.partition, [record for record in records if record.offset < ends[partition]]
    positions.update(ends)


async def read_from(log: Log, topic: str, starts: Mapping[int, int]) -> dict[int, list[Record]]:
    found: dict[int, list[Record]] = {number: [] for number in starts}
    async for number, records in read_on(log, {TopicPartition(topic, n): at for n, at in starts.items()}):
        found[number] += records
    return found


async def until_settled(log: Log, admin: KafkaAdminClient, topic: str) -> None:
    """Wait for the transactions that are open now: a worker hears of its commit before readers can see it."""
    partitions = await log.partitions(topic)
    written = admin.list_partition_offsets({AdminPartition(*at): OffsetSpec.LATEST for at in partitions})
    while True:
        bounds = await log.bounds(partitions)
        if all(end >= written[AdminPartition(*at)].offset for at, (_, end) in bounds.items()):
            return
        await asyncio.sleep(0.02)


async def beginning(log: Log, topic: str) -> dict[TopicPartition, int]:
    return dict.fromkeys(await log.partitions(topic), 0)


def version_of(published_list: bytes) -> int:
    return _VERSIONED.decode(published_list).version
