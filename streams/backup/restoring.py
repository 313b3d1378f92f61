"""Loading a backup into an app id whose workers are stopped."""

from pathlib import Path
from typing import NamedTuple

from streams.adapter.writer import Writer, open_writer
from streams.backup import archive
from streams.backup.clearing import discard, keeping_markers, topics_in_use
from streams.backup.forgotten import Markers
from streams.backup.loader import Loader
from streams.backup.relisting import Relisting
from streams.cluster import clients
from streams.cluster.describing import describe, topic_ids
from streams.cluster.layout import Topics, misfits
from streams.cluster.settings import ClusterSettings
from streams.cluster.topics import ensure_topics
from streams.state import format
from streams.state.layout import layout_of
from streams.state.log import open_log
from streams.state.snapshots import write_manifest
from streams.worker.batches import source_id


class Restored(NamedTuple):
    lists: int
    forgotten_since: int
    continued: list[str]
    """The input topics that are the very ones the backup was learned from."""


async def restore(
    cluster: ClusterSettings, path: Path, header: archive.Header, markers: Markers, data_dir: Path
) -> Restored:
    topics, shards = Topics(cluster.app_id), header.shape["shards"]
    async with keeping_markers(cluster, data_dir, markers):
        cluster = discard(cluster, _to_discard(cluster, shards))
        ids = ensure_topics(cluster, shards)
        async with open_log(cluster) as log, open_writer(cluster) as writer:
            lists = await Relisting.begin(topics, writer, log)
            loader = Loader(topics, writer, lists, markers, source_id(ids[topics.shards], 0))
            await loader.load(archive.frames(path), shards)
            continued = await _continue_sources(cluster, writer, header)
            # Last: until there is a layout, a worker refuses the rows as incomplete.
            await write_manifest(
                writer, topics.snapshots, format.LAYOUT_KEY, layout_of(topics, header.shape, ids)
            )
    return Restored(lists.published, len(loader.left_out), continued)


def _to_discard(cluster: ClusterSettings, shards: int) -> set[str]:
    """Output topics stay, so that their consumers need not notice; so do empty ones made beforehand."""
    topics = Topics(cluster.app_id)
    plans = topics.plans(shards)
    with clients.admin(cluster) as admin:
        found = describe(admin, topics.owned)
    unfit = {name for name, topic in found.items() if misfits(plans[name], topic.partitions, topic.settings)}
    return unfit | set(topics_in_use(cluster)) - {topics.recommendations, topics.trending, topics.rejected}


async def _continue_sources(cluster: ClusterSettings, writer: Writer, header: archive.Header) -> list[str]:
    with clients.admin(cluster) as admin:
        visible = set(admin.list_topics()) & header.sources.keys()
        same = [name for name, id in topic_ids(admin, visible).items() if id == header.sources[name].topic_id]
    for name in same:
        key = format.SOURCE_PREFIX + name.encode()
        await write_manifest(writer, Topics(cluster.app_id).snapshots, key, header.sources[name])
    return same
