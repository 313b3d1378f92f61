"""Bringing the recommendations topic in line with a backup, in a way that its consumers can follow."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import msgspec
from aiokafka import TopicPartition

from streams.adapter.writer import Writer
from streams.backup.reading import beginning, read_on, version_of
from streams.cluster.layout import Topics
from streams.state.format import VERSIONS_PER_TRANSACTION
from streams.state.log import Log


@dataclass
class Relisting:
    topic: str
    writer: Writer
    log: Log
    version_floor: int
    """Added to every version, so that they go on rising. Zero if nothing has been published here."""
    published: int = 0
    _users: set[bytes | None] = field(default_factory=set)

    @classmethod
    async def begin(cls, topics: Topics, writer: Writer, log: Log) -> Self:
        highest = 0
        for topic in (topics.recommendations, topics.trending):
            async for _, records in read_on(log, await beginning(log, topic)):
                highest = max([highest, *(version_of(record.value) for record in records if record.value)])
        # Also past the versions of aborted lists, which some consumers have seen.
        return cls(topics.recommendations, writer, log, highest and highest + 2 * VERSIONS_PER_TRANSACTION)

    async def publish(self, shard: int, lists: Iterable[tuple[bytes, bytes]]) -> None:
        records = [(user, self._raised(made)) for user, made in lists]
        await self.writer.send(self.topic, shard, records)
        self._users.update(user for user, _ in records)
        self.published += len(records)

    async def withdraw_others(self, shard: int) -> None:
        """After the last of a shard's lists."""
        listed: dict[bytes | None, bool] = {}
        async for _, records in read_on(self.log, {TopicPartition(self.topic, shard): 0}):
            listed |= {it.key: it.value is not None for it in records if it.key not in self._users}
        await self.writer.send(self.topic, shard, [(user, None) for user in listed if listed[user]])
        self._users.clear()

    def _raised(self, made: bytes) -> bytes:
        if not self.version_floor:
            return made
        fields = msgspec.json.decode(made)
        return msgspec.json.encode(fields | {"version": fields["version"] + self.version_floor})
