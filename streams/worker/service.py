"""What the worker offers to its HTTP server."""

import asyncio
from contextlib import AsyncExitStack

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError

from models.engine import Engine
from models.lists import Lists
from models.sharding import shards_of
from streams.adapter.writer import open_producer
from streams.cluster.connection import UnreachableError
from streams.worker.assignor import Assignor
from streams.worker.batches import has_reached, source_id
from streams.worker.context import Context
from streams.worker.shard import Shard
from streams.worker.status import WorkerStatus
from streams.worker.supervisor import Supervisor

_SUBMIT_SECONDS = 10


class Service:
    def __init__(self, context: Context, assignor: Assignor, supervisor: Supervisor) -> None:
        self._context, self._assignor, self._supervisor = context, assignor, supervisor
        self.settings, self.reader, self.pace = context.settings, context.reader, context.pace
        self.refused_hides, self.rows = context.refused_hides, context.rows
        self.registry = context.monitor.metrics.registry
        self._producer: AIOKafkaProducer | None = None
        self._producing, self._connecting = AsyncExitStack(), asyncio.Lock()

    @property
    def ready(self) -> bool:
        return self._supervisor.tenure is not None and self._supervisor.tenure.serving

    @property
    def engine(self) -> Engine | None:
        """None while the item side is being restored. Ask it only about users whose shard it `owns`."""
        tenure = self._supervisor.tenure
        items = tenure.items if tenure is not None and tenure.serving else self._supervisor.items
        return items.engine if items else None

    @property
    def last_trending(self) -> Lists | None:
        return self._context.trending

    def status(self) -> WorkerStatus:
        return self._context.monitor.status()

    def shard_of(self, user: str) -> int:
        return int(shards_of([user], self._context.shard_count)[0])

    def owns(self, shard: int) -> bool:
        return shard in self._shards

    def version(self, shard: int) -> int:
        """Of the last list that the shard has published, or 0 if it is not served here."""
        return self._shards[shard].state.version if self.owns(shard) else 0

    def owner_url(self, shard: int) -> str | None:
        return next((url for url, shards in self._assignor.owners.items() if shard in shards), None)

    def peer_urls(self) -> list[str]:
        """The other workers."""
        return sorted(self._assignor.owners.keys() - {self._context.monitor.url})

    async def submit(self, records: list[tuple[bytes, bytes]]) -> list[tuple[int, int]]:
        """Write (key, value) records to the events topic, and return the partition and offset of each."""
        try:
            async with asyncio.timeout(_SUBMIT_SECONDS):
                producer = await self._connect()
                sent = [
                    await producer.send(self._context.topics.events, value, key) for key, value in records
                ]
                return [(place.partition, place.offset) for place in await asyncio.gather(*sent)]
        except (KafkaError, OSError) as error:
            # Left open, the producer would pile up these records, and deliver them long after the refusal.
            await self.close()
            raise UnreachableError(
                "Kafka did not acknowledge the events; send them again, with ids so that each counts once."
            ) from error

    async def learned(self, shard: int, partition: int, offset: int, seconds: float) -> bool:
        """Wait until that record of the events topic has reached the engine here, through that shard."""

        def reached() -> bool:
            tenure = self._supervisor.tenure
            if tenure is None or tenure.items is None or not tenure.serving:
                return False
            place = tenure.shards[shard].state if shard in tenure.shards else tenure.items.cursors[shard]
            source = source_id(self._context.topic_ids[self._context.topics.events], partition)
            return has_reached(place.marks, source, offset)

        is_reached = await self._context.learned.wait_for(reached, seconds)
        if is_reached and self.engine:
            self.engine.settle()
        return is_reached

    async def close(self) -> None:
        producing, self._producing, self._producer = self._producing, AsyncExitStack(), None
        await producing.aclose()

    @property
    def _shards(self) -> dict[int, Shard]:
        tenure = self._supervisor.tenure
        return tenure.shards if tenure is not None and tenure.serving else {}

    async def _connect(self) -> AIOKafkaProducer:
        async with self._connecting:
            if self._producer is None:
                self._producer = await self._producing.enter_async_context(
                    open_producer(self.settings.cluster)
                )
            return self._producer
