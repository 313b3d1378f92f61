"""One consistent moment of an app id's state, taken while its workers run."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from aiokafka import TopicPartition
from kafka import KafkaAdminClient

from models.packing import unpack
from streams.adapter.consumer import Record
from streams.backup import archive
from streams.backup.latest import Latest
from streams.backup.reading import read_from, read_on, until_settled
from streams.backup.spool import Spool
from streams.cluster.layout import Topics
from streams.errors import UserError
from streams.state.format import CHECKPOINT_KEY, Checkpoint, Cursor, NumberedUpdate, Source
from streams.state.log import Log
from streams.state.snapshots import Manifests, SupersededError, read_blob, read_manifests

_ATTEMPTS = 20


@dataclass
class Moment:
    """All that goes with the rows and lists."""

    sources: dict[str, Source]
    blobs: list[archive.Items | archive.Themes]
    checkpoints: list[Checkpoint]
    updates: dict[int, list[Record]]
    pending: list[Spool]


async def take_moment(
    log: Log, admin: KafkaAdminClient, topics: Topics, shards: int, rows: Latest, lists: Latest, scratch: Path
) -> Moment:
    # The bulk first, so that the rest is quick: workers trim what it needs within seconds.
    await lists.catch_up(log)
    await rows.catch_up(log)
    for _ in range(_ATTEMPTS):
        try:
            moment = await _attempt(log, admin, topics, shards, rows, scratch)
        except SupersededError:
            await asyncio.sleep(0.5)
        else:
            await lists.catch_up(log, [checkpoint.version for checkpoint in moment.checkpoints])
            return moment
    raise UserError(
        "Records that the backup needs kept being gone before they were read: stop the workers and try "
        "again, and see if a worker reports lost state."
    )


async def _attempt(
    log: Log, admin: KafkaAdminClient, topics: Topics, shards: int, rows: Latest, scratch: Path
) -> Moment:
    # Each step reads something at least as new as the step before.
    # 1. Input before the group's offsets is in the shards topic or has been learned.
    manifests = await read_manifests(log, topics.snapshots)
    sources = _unread_input(admin, topics, manifests)
    # 2. The item side's snapshot.
    blobs = await _blobs(log, topics, manifests)
    cursors = manifests.items.cursors if manifests.items else [Cursor()] * shards
    # 3. The rows. Each shard's last checkpoint is its moment.
    await until_settled(log, admin, topics.changelog)
    await rows.catch_up(log)
    stored = (rows.get(shard, CHECKPOINT_KEY) for shard in range(shards))
    checkpoints = [unpack(each, Checkpoint) if each else Checkpoint() for each in stored]
    # 4. What lies between the snapshot and that moment, and between that moment and the input.
    updates = await read_from(
        log, topics.item_updates, {n: cursor.offset for n, cursor in enumerate(cursors)}
    )
    for shard, checkpoint in enumerate(checkpoints):
        updates[shard] = _updates_between(updates[shard], cursors[shard].number, checkpoint.updates)
    pending = await _pending(log, topics.shards, checkpoints, scratch)
    return Moment(sources, blobs, checkpoints, updates, pending)


async def _pending(log: Log, topic: str, checkpoints: list[Checkpoint], scratch: Path) -> list[Spool]:
    spools = [Spool(scratch / f"pending-{shard}") for shard in range(len(checkpoints))]
    reached = [checkpoint.offset for checkpoint in checkpoints]
    positions = {TopicPartition(topic, shard): offset for shard, offset in enumerate(reached)}
    async for shard, records in read_on(log, positions):
        spools[shard].extend([record.value or b"" for record in records])
        reached[shard] += len(records)
    # This topic's offsets have no gaps, so fewer records than offsets means that some were trimmed.
    if reached != list(positions.values()):
        raise SupersededError
    return spools


def _unread_input(admin: KafkaAdminClient, topics: Topics, manifests: Manifests) -> dict[str, Source]:
    sources = {
        name: Source(source.topic_id, dict(source.starts)) for name, source in manifests.sources.items()
    }
    for (name, number), committed in admin.list_group_offsets(topics.app_id)[topics.app_id].items():
        if name in sources and sources[name].accepts_commit(committed.metadata):
            sources[name].starts[number] = committed.offset
    return sources


async def _blobs(log: Log, topics: Topics, manifests: Manifests) -> list[archive.Items | archive.Themes]:
    blobs: list[archive.Items | archive.Themes] = []
    if items := manifests.items:
        blobs.append(archive.Items(await read_blob(log, topics.snapshots, items.blob), items.cursors))
    if themes := manifests.themes:
        content = await read_blob(log, topics.snapshots, themes.blob)
        blobs.append(archive.Themes(content, themes.fitted, themes.seconds))
    return blobs


def _updates_between(records: list[Record], after: int, last: int) -> list[Record]:
    wanted = [
        record for record in records if after < unpack(record.value or b"", NumberedUpdate).number <= last
    ]
    if len(wanted) != last - after:
        raise SupersededError
    return wanted
