"""Writing a backup."""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from aiokafka import TopicPartition
from kafka import KafkaAdminClient

from streams.backup import archive
from streams.backup.archive import Part, record_frames
from streams.backup.latest import Latest
from streams.backup.moment import Moment, take_moment
from streams.cluster import clients
from streams.cluster.describing import topic_ids
from streams.cluster.layout import Topics
from streams.cluster.settings import ClusterSettings
from streams.errors import UserError
from streams.state.format import CHECKPOINT_KEY, Layout
from streams.state.layout import check_layout, layout_of, lost_state
from streams.state.log import Log, open_log
from streams.state.snapshots import read_manifests


class Saved(NamedTuple):
    lists: int
    unread: int
    """Records of the input that workers had yet to read."""
    bytes: int


async def save(cluster: ClusterSettings, path: Path) -> Saved:
    topics = Topics(cluster.app_id)
    saved_lists = 0
    with clients.admin(cluster) as admin, TemporaryDirectory(dir=path.parent, prefix=".terec-") as scratch:
        async with open_log(cluster) as log:
            layout = await _layout(log, admin, topics)
            shards = layout.shape["shards"]
            with (
                closing(Latest(Path(scratch), topics.changelog, shards)) as rows,
                closing(Latest(Path(scratch), topics.recommendations, shards)) as lists,
                archive.writing(path) as write,
            ):
                moment = await take_moment(log, admin, topics, shards, rows, lists, Path(scratch))
                write(
                    archive.Header(layout.version, cluster.app_id, time.time(), layout.shape, moment.sources)
                )
                for frame in _frames(moment, rows, lists):
                    write(frame)
                    if isinstance(frame, archive.Records) and frame.part is Part.LISTS:
                        saved_lists += len(frame.records)
            unread = await _unread(log, admin, moment)
    return Saved(saved_lists, unread, path.stat().st_size)  # noqa: ASYNC240


async def _layout(log: Log, admin: KafkaAdminClient, topics: Topics) -> Layout:
    ids = topic_ids(admin, topics.owned)
    layout = (await read_manifests(log, topics.snapshots)).layout if topics.snapshots in ids else None
    if layout is None:
        raise UserError(f"The app id {topics.app_id} has no state to save: check --app-id and --broker.")
    if missing := set(topics.owned) - ids.keys():
        raise lost_state(f"The topic {min(missing)} has been deleted")
    check_layout(layout, layout_of(topics, layout.shape, ids))
    return layout


def _frames(moment: Moment, rows: Latest, lists: Latest) -> Iterator[archive.Frame]:
    yield from moment.blobs
    for shard, checkpoint in enumerate(moment.checkpoints):
        yield from record_frames(
            shard, Part.ROWS, (row for row in rows.of(shard) if row[0] != CHECKPOINT_KEY)
        )
        yield from record_frames(shard, Part.LISTS, lists.of(shard))
        yield from record_frames(shard, Part.UPDATES, ((None, it.value) for it in moment.updates[shard]))
        # Each is a whole batch already.
        yield from (archive.Records(shard, Part.PENDING, [(None, batch)]) for batch in moment.pending[shard])
        yield archive.ShardEnd(shard, checkpoint)


async def _unread(log: Log, admin: KafkaAdminClient, moment: Moment) -> int:
    starts = {
        TopicPartition(name, number): offset
        for name in topic_ids(admin, moment.sources)
        for number, offset in moment.sources[name].starts.items()
    }
    return sum(max(0, end - starts[partition]) for partition, (_, end) in (await log.bounds(starts)).items())
