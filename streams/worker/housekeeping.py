"""Chores that no result depends on at once: trimming topics, noticing remade ones, deleting old copies."""

import asyncio
import time
from contextlib import suppress

from aiokafka import TopicPartition
from aiokafka.errors import CommitFailedError
from aiokafka.structs import OffsetAndMetadata
from kafka import TopicPartition as AdminPartition
from kafka.errors import AuthorizationError, KafkaError

from models.durations import MINUTE
from streams.adapter.feed import Feed
from streams.cluster import clients
from streams.cluster.connection import UnreachableError
from streams.cluster.describing import topic_ids
from streams.cluster.settings import ClusterSettings
from streams.worker import allocator
from streams.worker.context import Context
from streams.worker.shard import Shard
from streams.worker.snapshotter import Snapshotter

Offsets = dict[TopicPartition, int]

_PERIOD_SECONDS = 10
# Long enough for a rolling restart to hand a shard back. Kept for ever, a copy would hold forgotten users.
_KEEP_LOST_SHARDS_SECONDS = 10 * MINUTE


class TopicsChangedError(Exception):
    """The next restore finds out what that means."""


async def keep_house(
    context: Context, feed: Feed, shards: dict[int, Shard], snapshotter: Snapshotter | None
) -> None:
    started = time.monotonic()
    trimmable: Offsets = {}
    trimmed: Offsets = {}
    while True:
        await asyncio.sleep(_PERIOD_SECONDS)
        await asyncio.to_thread(allocator.release_free_memory)
        done = {shard.input: shard.committed.offset for shard in shards.values()}
        await _show_progress(feed, done)
        if time.monotonic() - started > _KEEP_LOST_SHARDS_SECONDS:
            _discard_lost_shards(context, shards)
        trimmable |= done | (snapshotter.trimmable() if snapshotter else {})
        due = dict(trimmable.items() - trimmed.items())
        if await _tend_topics(context, due):
            trimmed |= due


async def _show_progress(feed: Feed, done: Offsets) -> None:
    """Checkpoints hold the offsets that count. These are for tools that show a group's lag."""
    with suppress(CommitFailedError):
        await feed.commit({partition: OffsetAndMetadata(offset, "") for partition, offset in done.items()})


def _discard_lost_shards(context: Context, shards: dict[int, Shard]) -> None:
    for number in set(range(context.shard_count)) - shards.keys():
        context.rows.discard(number)


async def _tend_topics(context: Context, due: Offsets) -> bool:
    """False, and a problem in the status, if Kafka did not let us."""
    cluster, monitor = context.settings.cluster, context.monitor
    try:
        await asyncio.to_thread(_check_and_trim, cluster, context.topic_ids, due)
    except AuthorizationError:
        monitor.problem(
            "trim", "Kafka does not let us trim our topics, so they grow; `terec doctor` lists the ACLs."
        )
    except (KafkaError, UnreachableError):
        monitor.problem("kafka", f"Kafka at {cluster.broker} is not answering; waiting for it.")
    else:
        monitor.solved("trim")
        monitor.solved("kafka")
        return True
    return False


def _check_and_trim(cluster: ClusterSettings, known_ids: dict[str, str], offsets: Offsets) -> None:
    with clients.admin(cluster) as admin:
        if gone := known_ids.items() - topic_ids(admin, known_ids).items():
            name, _ = min(gone)
            raise TopicsChangedError(f"The topic {name} has been deleted")
        if offsets:
            admin.delete_records(
                {AdminPartition(*partition): offset for partition, offset in offsets.items()}
            )
