"""Forget markers, which outlive the state that they were part of: no reset or restore brings a user back."""

import time
from collections.abc import Iterable
from pathlib import Path

from models.users.row_keys import forgotten_at, marker
from streams.adapter.writer import Writer
from streams.backup import archive
from streams.backup.archive import KeyValue, Part
from streams.backup.reading import beginning, read_on
from streams.state.format import VERSION
from streams.state.log import Log


class Markers:
    def __init__(self) -> None:
        self.times: dict[bytes, int] = {}
        """When each user was last forgotten, by the key of their row."""
        self._shards: dict[bytes, set[tuple[int, int]]] = {}
        """Where each was found: a shard, and of how many. A key is a hash, and does not tell."""

    def add(self, records: Iterable[KeyValue], shard: int, shard_count: int) -> None:
        for key, value in records:
            if key and value and (forgotten := forgotten_at(key, value)) is not None:
                self.times[key] = max(forgotten, self.times.get(key, forgotten))
                self._shards.setdefault(key, set()).add((shard, shard_count))

    async def add_from_changelog(self, log: Log, topic: str) -> None:
        positions = await beginning(log, topic)
        async for shard, records in read_on(log, positions):
            self.add(((record.key, record.value) for record in records), shard, len(positions))

    def add_from_backup(self, path: Path) -> int:
        """Returns its number of shards."""
        shard_count: int = archive.verify(path).shape["shards"]
        for frame in archive.frames(path):
            if isinstance(frame, archive.Records) and frame.part is Part.ROWS:
                self.add(frame.records, frame.shard, shard_count)
        return shard_count

    def of(self, shard: int, shard_count: int) -> dict[bytes, bytes]:
        """All that may belong to a shard. Those found among another number of shards may belong to any."""
        return {
            key: marker(forgotten)
            for key, forgotten in self.times.items()
            if any(found == shard or among != shard_count for found, among in self._shards[key])
        }

    async def write(self, writer: Writer, changelog: str, shard_count: int) -> None:
        for shard in range(shard_count):
            await writer.send(changelog, shard, self.of(shard, shard_count).items())
        await writer.flush()

    def save(self, path: Path, app_id: str, shard_count: int) -> None:
        with archive.writing(path) as write:
            write(archive.Header(VERSION, app_id, time.time(), {"shards": shard_count}))
            for shard in range(shard_count):
                for frame in archive.record_frames(shard, Part.ROWS, self.of(shard, shard_count).items()):
                    write(frame)
