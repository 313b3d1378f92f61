"""Discarding an app id's state: all of `terec reset`, and the first step of `terec restore`."""

import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from kafka import KafkaAdminClient

from streams.adapter.writer import open_writer
from streams.backup.forgotten import Markers
from streams.cluster import clients, rights
from streams.cluster.describing import describe, is_empty, topic_ids
from streams.cluster.layout import Topics
from streams.cluster.settings import ClusterSettings
from streams.cluster.topics import ensure_topics
from streams.errors import UserError
from streams.state.format import FRESH_KEY
from streams.state.log import open_log
from streams.state.snapshots import write_manifest

# A worker that was killed stays in its group until its session times out.
_LEAVING_SECONDS = 8
_DELETING_SECONDS = 60


def topics_in_use(cluster: ClusterSettings) -> list[str]:
    """Those of the app's own topics that have ever held a record."""
    with clients.admin(cluster) as admin:
        found = describe(admin, Topics(cluster.app_id).owned)
        return [name for name, topic in found.items() if not is_empty(admin, name, topic)]


def require_no_workers(cluster: ClusterSettings) -> None:
    deadline = time.monotonic() + _LEAVING_SECONDS
    with clients.admin(cluster) as admin:
        while members := clients.retrying(admin.describe_groups, [cluster.app_id])[cluster.app_id]["members"]:
            if time.monotonic() > deadline:
                running = "a worker" if len(members) == 1 else f"{len(members)} workers"
                raise UserError(
                    f"The app id {cluster.app_id} has {running} running: stop every worker first."
                )
            time.sleep(0.5)


async def reset(cluster: ClusterSettings, data_dir: Path, shards: int | None) -> int:
    """Returns how many users stay forgotten."""
    topics = Topics(cluster.app_id)
    async with keeping_markers(cluster, data_dir, Markers()) as (markers, shard_count):
        cluster = discard(cluster, topics.owned)
        # With nothing to keep, the topics are left to the next worker, whatever its number of shards.
        if shards or markers.times:
            shards = shards or shard_count
            ensure_topics(cluster, shards)
            async with open_writer(cluster) as writer:
                await markers.write(writer, topics.changelog, shards)
                await write_manifest(writer, topics.snapshots, FRESH_KEY, True)
    return len(markers.times)


@asynccontextmanager
async def keeping_markers(
    cluster: ClusterSettings, data_dir: Path, markers: Markers
) -> AsyncIterator[tuple[Markers, int]]:
    """Add the app's markers, and keep them in a file until the block has put them back into Kafka."""
    changelog, shard_count = Topics(cluster.app_id).changelog, 1
    kept = data_dir / cluster.app_id / "forgotten.backup"
    if kept.exists():
        shard_count = markers.add_from_backup(kept)
    with clients.admin(cluster) as admin:
        found = describe(admin, [changelog])
    if found:
        shard_count = found[changelog].partitions
        async with open_log(cluster) as log:
            await markers.add_from_changelog(log, changelog)
    if markers.times:
        kept.parent.mkdir(parents=True, exist_ok=True)
        markers.save(kept, cluster.app_id, shard_count)
    yield markers, shard_count
    kept.unlink(missing_ok=True)


def discard(cluster: ClusterSettings, names: Collection[str]) -> ClusterSettings:
    """Delete topics and the group's offsets. Returns settings that remake them with as many copies."""
    with clients.admin(cluster) as admin:
        found = describe(admin, names)
        rights.require_to_remake(admin, found)
        _delete_group(admin, cluster.app_id)
        if not found:
            return cluster
        admin.delete_topics(list(found))
        deadline = time.monotonic() + _DELETING_SECONDS
        old_ids = {topic.id for topic in found.values()}
        while old_ids & set(topic_ids(admin, found).values()) and time.monotonic() < deadline:
            time.sleep(0.1)
    copies = cluster.replication_factor or max(topic.copies for topic in found.values())
    return replace(cluster, replication_factor=copies)


def _delete_group(admin: KafkaAdminClient, group: str) -> None:
    outcome = clients.retrying(admin.delete_groups, [group])[group]
    if outcome not in ("OK", "GroupIdNotFoundError"):
        raise UserError(
            f"Kafka did not delete the group {group} ({outcome}), and nothing has been changed: stop every "
            "worker, and use a login with the operator's ACLs of `terec doctor --setup`."
        )
