"""Writing the frames of a backup to empty topics, without the users who were forgotten since."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from models.packing import pack
from models.posts import Action, Post, Posts
from models.users.row_keys import user_of, with_marker
from streams.adapter.writer import Writer
from streams.backup import archive
from streams.backup.archive import KeyValue, Part
from streams.backup.forgotten import Markers
from streams.backup.relisting import Relisting
from streams.cluster.layout import Topics
from streams.state.format import CHECKPOINT_KEY, Checkpoint
from streams.state.snapshots import write_items, write_themes
from streams.worker.batches import SourcedPosts, positions


@dataclass
class Loader:
    topics: Topics
    writer: Writer
    lists: Relisting
    markers: Markers
    source: int
    """A source id that no input has, for the posts that we add."""
    left_out: set[bytes] = field(default_factory=set)
    """Users of the backup who have been forgotten since."""

    async def load(self, frames: Iterator[archive.Frame], shards: int) -> None:
        topic, writer = self.topics.snapshots, self.writer
        # First, so that the backup's row of a user who came back afterwards replaces the marker.
        await self.markers.write(writer, self.topics.changelog, shards)
        for frame in frames:
            match frame:
                case archive.Items(content, cursors):
                    await write_items(
                        writer, topic, content, [replace(cursor, offset=0) for cursor in cursors]
                    )
                case archive.Themes(content, fitted, seconds):
                    await write_themes(writer, topic, content, fitted, seconds)
                case archive.Records(shard, Part.ROWS, rows):
                    await self._load_rows(shard, rows)
                case archive.Records(shard, Part.LISTS, lists):
                    kept = (
                        (user, made) for user, made in lists if user and made and user not in self.left_out
                    )
                    await self.lists.publish(shard, kept)
                case archive.Records(shard, Part.UPDATES, updates):
                    await writer.send(self.topics.item_updates, shard, updates)
                case archive.Records(shard, Part.PENDING, batches):
                    await writer.send(self.topics.shards, shard, batches)
                case archive.ShardEnd(shard, checkpoint):
                    await self._finish_shard(shard, checkpoint)

    async def _load_rows(self, shard: int, rows: list[KeyValue]) -> None:
        forgets = []
        for index, (key, row) in enumerate(rows):
            if key and row and (forgotten := self.markers.times.get(key)) is not None:
                rows[index] = key, with_marker(key, row, forgotten)
                if rows[index] != (key, row) and (user := user_of(key, row)) is not None:
                    forgets.append(Post(user, forgotten, action=Action.FORGET))
        await self.writer.send(self.topics.changelog, shard, rows)
        if forgets:
            await self._forget(shard, forgets)

    async def _forget(self, shard: int, posts: list[Post]) -> None:
        """Their rows and lists are left out. This is how the refit window loses them too."""
        offsets = len(self.left_out) + np.arange(len(posts))
        places = positions(offsets, offsets)
        source, produced = (np.full_like(places, each) for each in (self.source, time.time() * 1000))
        batch = SourcedPosts(Posts.of(posts), source, places, produced)
        await self.writer.send(self.topics.shards, shard, [(None, pack(batch))])
        self.left_out.update(post.user.encode() for post in posts)

    async def _finish_shard(self, shard: int, checkpoint: Checkpoint) -> None:
        await self.lists.withdraw_others(shard)
        version = checkpoint.version + self.lists.version_floor
        checkpoint = replace(checkpoint, offset=0, deletions=0, version=version)
        await self.writer.send(self.topics.changelog, shard, [(CHECKPOINT_KEY, pack(checkpoint))])
        await self.writer.flush()
