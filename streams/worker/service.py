"""What the worker offers to its HTTP server."""

from models.engine import Engine
from models.lists import Lists
from models.sharding import shards_of
from streams.worker.assignor import Assignor
from streams.worker.batches import has_reached, source_id
from streams.worker.context import Context
from streams.worker.shard import Shard
from streams.worker.status import WorkerStatus
from streams.worker.submitting import Submitter
from streams.worker.supervisor import Supervisor


class Service:
    def __init__(self, context: Context, assignor: Assignor, supervisor: Supervisor) -> None:
        self._context, self._assignor, self._supervisor = context, assignor, supervisor
        self.settings, self.reader, self.pace = context.settings, context.reader, context.pace
        self.refused_hides, self.rows = context.refused_hides, context.rows
        self.registry = context.monitor.metrics.registry
        self.submitter = Submitter(context.settings.cluster)

    @property
    def ready(self) -> bool:
        return self._supervisor.tenure is not None and self._supervisor.tenure.serving

    @property
    def engine(self) -> Engine | None:
        """None while the item side is being restored. Ask it only about users whose shard it `owns`."""
        tenure = self._supervisor.tenure
        replica = tenure.replica if tenure is not None and tenure.serving else self._supervisor.replica
        return replica.engine if replica else None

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

    async def learned(self, shard: int, partition: int, offset: int, seconds: float) -> bool:
        """Wait until that record of the events topic has reached the engine here, through that shard."""

        def reached() -> bool:
            tenure = self._supervisor.tenure
            if tenure is None or tenure.replica is None or not tenure.serving:
                return False
            place = tenure.shards[shard].state if shard in tenure.shards else tenure.replica.cursors[shard]
            source = source_id(self._context.topic_ids[self._context.topics.events], partition)
            return has_reached(place.marks, source, offset)

        is_reached = await self._context.progressed.wait_for(reached, seconds)
        if is_reached and self.engine:
            self.engine.settle()
        return is_reached

    @property
    def _shards(self) -> dict[int, Shard]:
        tenure = self._supervisor.tenure
        return tenure.shards if tenure is not None and tenure.serving else {}
