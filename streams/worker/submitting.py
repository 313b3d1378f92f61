"""Writing the events of HTTP requests to Kafka, through one producer that the requests share."""

import asyncio
from contextlib import AsyncExitStack
from typing import NamedTuple

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError

from streams.adapter.writer import open_producer
from streams.cluster.connection import UnreachableError
from streams.cluster.layout import Topics
from streams.cluster.settings import ClusterSettings

_SUBMIT_SECONDS = 10


class _Connection(NamedTuple):
    producer: AIOKafkaProducer
    resources: AsyncExitStack


class Submitter:
    def __init__(self, cluster: ClusterSettings) -> None:
        self._cluster, self._topic = cluster, Topics(cluster.app_id).events
        self._current: _Connection | None = None
        self._connecting = asyncio.Lock()

    async def submit(self, records: list[tuple[bytes, bytes]]) -> list[tuple[int, int]]:
        """Write (key, value) records to the events topic, and return the partition and offset of each."""
        connection = None
        try:
            async with asyncio.timeout(_SUBMIT_SECONDS):
                connection = await self._connect()
                sent = [await connection.producer.send(self._topic, value, key) for key, value in records]
                return [(place.partition, place.offset) for place in await asyncio.gather(*sent)]
        except (KafkaError, OSError) as error:
            # Left open, the producer would pile up these records, and deliver them long after the refusal.
            await self._disconnect(connection)
            raise UnreachableError(
                "Kafka did not acknowledge the events; send them again, with ids so that each counts once."
            ) from error

    async def close(self) -> None:
        await self._disconnect(self._current)

    async def _connect(self) -> _Connection:
        async with self._connecting:
            if self._current is None:
                resources = AsyncExitStack()
                producer = await resources.enter_async_context(open_producer(self._cluster))
                self._current = _Connection(producer, resources)
            return self._current

    async def _disconnect(self, connection: _Connection | None) -> None:
        """By now, later requests may be using another one."""
        if connection is not None and connection is self._current:
            self._current = None
            await connection.resources.aclose()
