"""Writing the frames of a backup to empty topics, without the users who were forgotten since."""

import time
from collections.abc import Iterator

import msgspec
import numpy as np
from aiokafka import TopicPartition
from models.forgetting import marker_key, marker_time, user_of

from models.packing import pack
from models.posts import Action, Post, Posts
from streams.adapter.writer import Writer
from streams.backup import archive
from streams.backup.archive import Part, Record
from streams.backup.forgotten import Markers
from streams.backup.reading import beginning, read_on, version_of
from streams.cluster.topics import Topics
from streams.state import format
from streams.state.log import Log
from streams.state.snapshots import write_blob, write_manifest
from streams.worker.batches import Batch, positions, source_id

_FORGETS_PER_RECORD = 256


class Loader:
    def __init__(
        self, topics: Topics, writer: Writer, log: Log, markers: Markers, shards: int, ids: dict[str, str]
    ) -> None:
        self._topics, self._writer, self._log, self._markers, self._shards = (
            topics,
            writer,
            log,
            markers,
            shards,
        )
        self._source = source_id(ids[topics.shards], 0)
        self._newer = dict(markers.values)
        """Markers that the backup does not have: it lists its own before the rows."""
        self._forgets: list[Post] = []
        self._listed: set[bytes | None] = set()
        self._version_floor = 0
        self.lists = self.forgotten = 0

    async def load(self, frames: Iterator[archive.Frame]) -> None:
        self._version_floor = await self._highest_version()
        topic, writer = self._topics.snapshots, self._writer
        for frame in frames:
            match frame:
                case archive.Items(content, cursors):
                    blob = await write_blob(writer, topic, format.ITEMS_KEY, content)
                    cursors = [msgspec.structs.replace(cursor, offset=0) for cursor in cursors]
                    await write_manifest(writer, topic, format.ITEMS_KEY, format.ItemsManifest(blob, cursors))
                case archive.Themes(content, fitted, seconds):
                    blob = await write_blob(writer, topic, format.THEMES_KEY, content)
                    await write_manifest(
                        writer, topic, format.THEMES_KEY, format.ThemesManifest(blob, fitted, seconds)
                    )
                case archive.Records(shard, part, records):
                    await self._load_records(shard, part, records)
                case archive.ShardEnd(shard, checkpoint):
                    await self._finish_shard(shard, checkpoint)

    async def _load_records(self, shard: int, part: Part, records: list[Record]) -> None:
        topics, send = self._topics, self._writer.send
        match part:
            case Part.MARKERS:
                self._markers.add(records, shard, self._shards)
                for key, value in records:
                    if key and value and marker_time(value) >= marker_time(self._markers.values[key]):
                        self._newer.pop(key, None)
            case Part.ROWS:
                await send(topics.changelog, shard, [row for row in records if not self._forgets_row(row[0])])
            case Part.LISTS:
                kept = [
                    (key, self._raised(value))
                    for key, value in records
                    if key and value and marker_key(key.decode()) not in self._newer
                ]
                self._listed.update(key for key, _ in kept)
                await send(topics.recommendations, shard, kept)
            case Part.UPDATES:
                await send(topics.item_updates, shard, records)
            case Part.PENDING:
                await self._send_forgets(shard)
                await send(topics.shards, shard, records)

    async def _finish_shard(self, shard: int, checkpoint: format.Checkpoint) -> None:
        await self._send_forgets(shard)
        await self._withdraw_other_lists(shard)
        checkpoint = msgspec.structs.replace(
            checkpoint, offset=0, deletions=0, version=checkpoint.version + self._version_floor
        )
        rows = [*self._markers.of(shard, self._shards).items(), (format.CHECKPOINT_KEY, pack(checkpoint))]
        await self._writer.send(self._topics.changelog, shard, rows)
        await self._writer.flush()
        self.lists += len(self._listed)
        self._listed = set()

    def _forgets_row(self, key: bytes | None) -> bool:
        user = user_of(key or b"")
        if user is None or (marker := self._newer.get(marker_key(user))) is None:
            return False
        self._forgets.append(Post(user, marker_time(marker), action=Action.FORGET))
        return True

    async def _send_forgets(self, shard: int) -> None:
        """Their rows and lists are left out. This is how the reservoir and the refit window lose them too."""
        while self._forgets:
            posts, self._forgets = self._forgets[:_FORGETS_PER_RECORD], self._forgets[_FORGETS_PER_RECORD:]
            places = positions(self.forgotten + np.arange(len(posts)))
            batch = Batch(
                Posts.of(posts),
                np.full_like(places, self._source),
                places,
                np.full_like(places, time.time() * 1000),
            )
            await self._writer.send(self._topics.shards, shard, [(None, pack(batch))])
            self.forgotten += len(posts)

    async def _withdraw_other_lists(self, shard: int) -> None:
        topic, others = self._topics.recommendations, {}
        async for _, records in read_on(self._log, {TopicPartition(topic, shard): 0}):
            others.update(
                {record.key: record.value is not None for record in records if record.key not in self._listed}
            )
        await self._writer.send(topic, shard, [(key, None) for key, present in others.items() if present])

    async def _highest_version(self) -> int:
        """Versions go on rising, also past those of aborted lists, which some consumers have seen."""
        highest = 0
        for topic in (self._topics.recommendations, self._topics.trending):
            async for _, records in read_on(self._log, await beginning(self._log, topic)):
                highest = max([highest, *(version_of(record.value) for record in records if record.value)])
        return highest and highest + 2 * format.VERSIONS_PER_TRANSACTION

    def _raised(self, published_list: bytes) -> bytes:
        if not self._version_floor:
            return published_list
        fields = msgspec.json.decode(published_list)
        return msgspec.json.encode(fields | {"version": fields["version"] + self._version_floor})
