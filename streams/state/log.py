"""Reading the committed records of our own topics, outside the consumer group."""

from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaConsumer, TopicPartition

from streams.adapter.consumer import Record, close_consumer, partition_numbers
from streams.cluster.clients import aiokafka_options
from streams.cluster.settings import ClusterSettings


class Log:
    def __init__(self, consumer: AIOKafkaConsumer) -> None:
        self._consumer = consumer

    async def bounds(self, partitions: Iterable[TopicPartition]) -> dict[TopicPartition, tuple[int, int]]:
        """The first offset of each partition, and the one after all that is committed."""
        wanted = list(partitions)
        starts = await self._consumer.beginning_offsets(wanted)
        ends = await self._consumer.end_offsets(wanted)
        return {partition: (starts[partition], ends[partition]) for partition in wanted}

    async def offsets_at(
        self, partitions: Iterable[TopicPartition], time: float
    ) -> dict[TopicPartition, int]:
        """The first offset of each partition that Kafka has timestamped `time` or later."""
        wanted = list(partitions)
        ends = await self._consumer.end_offsets(wanted)
        found = await self._consumer.offsets_for_times(dict.fromkeys(wanted, int(time * 1000)))
        return {
            partition: found[partition].offset if found[partition] else ends[partition]
            for partition in wanted
        }

    async def partitions(self, topic: str) -> list[TopicPartition]:
        return [TopicPartition(topic, number) for number in await partition_numbers(self._consumer, topic)]

    async def fetches(
        self, starts: Mapping[TopicPartition, int], ends: Mapping[TopicPartition, int] | None = None
    ) -> AsyncIterator[dict[TopicPartition, list[Record]]]:
        """Records from `starts` on: for ever, or until each partition is read at least up to its end."""
        self._consumer.assign(list(starts))
        for partition, offset in starts.items():
            self._consumer.seek(partition, offset)
        while ends is None or await self._short_of(ends):
            # A fetch of nothing but transaction markers moves the position and wakes nobody.
            if fetched := await self._consumer.getmany(timeout_ms=1000 if ends is None else 10):
                yield fetched

    async def read(
        self, starts: Mapping[TopicPartition, int], ends: Mapping[TopicPartition, int]
    ) -> AsyncIterator[tuple[TopicPartition, list[Record]]]:
        """The same, a partition at a time."""
        async for fetched in self.fetches(starts, ends):
            for partition, records in fetched.items():
                yield partition, records

    async def _short_of(self, ends: Mapping[TopicPartition, int]) -> bool:
        return any([await self._consumer.position(partition) < end for partition, end in ends.items()])


@asynccontextmanager
async def open_log(cluster: ClusterSettings, *, following: bool = False) -> AsyncIterator[Log]:
    """A reader. One that is not `following` never waits for new records, so it can move on at once."""
    consumer = AIOKafkaConsumer(
        **aiokafka_options(cluster),
        isolation_level="read_committed",
        # Those who need every record check for gaps themselves, and can say what a gap means.
        auto_offset_reset="earliest",
        enable_auto_commit=False,
        fetch_max_wait_ms=500 if following else 10,
        max_partition_fetch_bytes=2 << 20,
    )
    try:
        await consumer.start()
        yield Log(consumer)
    finally:
        await close_consumer(consumer)
