"""Writing the frames of a backup to empty topics, without the users who were forgotten since."""

import time
from collections.abc import Iterator

import msgspec
import numpy as np
from aiokafka import TopicPartition

from models.forgetting import user_of, with_marker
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
        self._left_out: set[bytes] = set()
        """Users of the backup who have been forgotten since."""
        self._forgets: list[Post] = []
        self._listed: set[bytes | None] = set()
        self._version_floor = 0
        self.lists = self.forgotten = 0

    async def load(self, frames: Iterator[archive.Frame]) -> None:
        self._version_floor = await self._highest_version()
        topic, writer = self._topics.snapshots, self._writer
        # First, so that the backup's row of a user who came back afterwards replaces the marker.
        for shard in range(self._shards):
            await writer.send(self._topics.changelog, shard, self._markers.of(shard, self._shards).items())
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
            case Part.ROWS:
                await send(
                    topics.changelog,
                    shard,
                    [self._as_of_now(key, row) for key, row in records if key and row],
                )
                await self._send_forgets(shard)
            case Part.LISTS:
                kept = [
                    (key, self._raised(value))
                    for key, value in records
                    if key and value and key not in self._left_out
                ]
                self._listed.update(key for key, _ in kept)
                await send(topics.recommendations, shard, kept)
            case Part.UPDATES:
                await send(topics.item_updates, shard, records)
            case Part.PENDING:
                await send(topics.shards, shard, records)

    async def _finish_shard(self, shard: int, checkpoint: format.Checkpoint) -> None:
        await self._withdraw_other_lists(shard)
        checkpoint = msgspec.structs.replace(
            checkpoint, offset=0, deletions=0, version=checkpoint.version + self._version_floor
        )
        await self._writer.send(self._topics.changelog, shard, [(format.CHECKPOINT_KEY, pack(checkpoint))])
        await self._writer.flush()
        self.lists += len(self._listed)
        self._listed = set()

    def _as_of_now(self, key: bytes, row: bytes) -> Record:
        forgotten = self._markers.times.get(key)
        left = row if forgotten is None else with_marker(key, row, forgotten)
        if forgotten is not None and left != row and (user := user_of(key, row)) is not None:
            self._left_out.add(user.encode())
            self._forgets.append(Post(user, forgotten, action=Action.FORGET))
        return key, left

    async def _send_forgets(self, shard: int) -> None:
        """Their rows and lists are left out. This is how the refit window loses them too."""
        if posts := self._forgets:
            places = positions(self.forgotten + np.arange(len(posts)))
            source, produced = (np.full_like(places, each) for each in (self._source, time.time() * 1000))
            batch = Batch(Posts.of(posts), source, places, produced)
            await self._writer.send(self._topics.shards, shard, [(None, pack(batch))])
            self.forgotten += len(posts)
            self._forgets = []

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
