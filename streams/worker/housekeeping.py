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
from streams.cluster.settings import ClusterSettings
from streams.worker import allocator
from streams.worker.context import Context
from streams.worker.shard import Shard
from streams.worker.snapshotter import Snapshotter

_PERIOD_SECONDS = 10
# Long enough for a rolling restart to hand a shard back. Kept for ever, a copy would hold forgotten users.
_KEEP_LOST_SHARDS_SECONDS = 10 * MINUTE


class TopicsChangedError(Exception):
    """The next restore finds out what that means."""


async def keep_house(
    context: Context, feed: Feed, shards: dict[int, Shard], snapshotter: Snapshotter | None
) -> None:
    cluster, started = context.settings.cluster, time.monotonic()
    trimmable: dict[TopicPartition, int] = {}
    trimmed: dict[TopicPartition, int] = {}
    while True:
        await asyncio.sleep(_PERIOD_SECONDS)
        await asyncio.to_thread(allocator.release_free_memory)
        done = {shard.input: shard.committed.offset for shard in shards.values()}
        # Checkpoints hold the offsets that count. These are for tools that show a group's lag.
        with suppress(CommitFailedError):
            await feed.commit(
                {partition: OffsetAndMetadata(offset, "") for partition, offset in done.items()}
            )
        if time.monotonic() - started > _KEEP_LOST_SHARDS_SECONDS:
            for number in set(range(context.shard_count)) - shards.keys():
                context.rows.discard(number)
        trimmable |= done | (snapshotter.trimmable() if snapshotter else {})
        due = dict(trimmable.items() - trimmed.items())
        try:
            await asyncio.to_thread(_check_and_trim, cluster, context.topic_ids, due)
        except AuthorizationError:
            context.monitor.problem(
                "trim",
                "Kafka does not let us trim our topics, so they grow; `terec doctor` lists the ACLs.",
            )
        except (KafkaError, UnreachableError):
            context.monitor.problem("kafka", f"Kafka at {cluster.broker} is not answering; waiting for it.")
        else:
            trimmed |= due
            context.monitor.solved("trim")
            context.monitor.solved("kafka")


def _check_and_trim(
    cluster: ClusterSettings, topic_ids: dict[str, str], offsets: dict[TopicPartition, int]
) -> None:
    with clients.admin(cluster) as admin:
        for topic in admin.describe_topics(list(topic_ids)):
            if str(topic["topic_id"]) != topic_ids[topic["name"]]:
                raise TopicsChangedError(f"The topic {topic['name']} has been deleted")
        if offsets:
            admin.delete_records(
                {AdminPartition(*partition): offset for partition, offset in offsets.items()}
            )
