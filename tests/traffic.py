"""Feeding a topic and reading one back, as a user's own programs would."""

import asyncio
import zlib
from collections import defaultdict

import msgspec
import numpy as np
from kafka import KafkaConsumer

from models.packing import pack
from models.posts import Post, Posts
from streams.adapter.writer import open_writer
from streams.cluster.clients import aiokafka_options
from streams.cluster.layout import Topics
from streams.state.log import open_log
from streams.worker.batches import SourcedPosts, positions


class Published(msgspec.Struct):
    version: int
    events: int


def events_of(posts):
    """(user, item, time) for each event."""
    lengths = posts.items.lengths
    columns = posts.user.repeat(lengths), posts.items.values, posts.time.repeat(lengths)
    return list(zip(*(column.tolist() for column in columns), strict=True))


def record_of(event):
    user, item, at = event
    return user.encode(), msgspec.json.encode({"user": user, "item": item, "time": at})


def passed_on(events, source, offsets):
    """A record of the shards topic, as the worker that read these events from a source would send it."""
    posts, offsets = Posts.of([Post(user, at, [item]) for user, item, at in events]), np.array(offsets, int)
    return pack(
        SourcedPosts(
            posts, np.full_like(offsets, source), positions(offsets, offsets), np.zeros_like(offsets)
        )
    )


def by_key(key, partitions):
    """librdkafka's partitioner, which is not the one that shards users."""
    return zlib.crc32(key) % partitions


async def write(writer, topic, partitions, records, partitioner=by_key):
    by_partition = defaultdict(list)
    for record in records:
        by_partition[partitioner(record[0], partitions)].append(record)
    for partition, its_records in by_partition.items():
        await writer.send(topic, partition, its_records)


def produce(cluster, records, topic=None, partitioner=by_key, transactional=False):
    """Send (key, value) records to a topic that exists, by default the events topic."""
    topic = topic or Topics(cluster.app_id).events

    async def send():
        name = f"{cluster.app_id}.test" if transactional else None
        async with open_log(cluster) as log, open_writer(cluster, name, timeout_seconds=600) as writer:
            await write(writer, topic, len(await log.partitions(topic)), records, partitioner)
            await (writer.commit() if transactional else writer.flush())

    asyncio.run(send())


def consumer_of(cluster, **options):
    return KafkaConsumer(**aiokafka_options(cluster), allow_auto_create_topics=False, **options)


def consume(cluster, topic, each):
    """Call `each` with every committed record that the topic has now."""

    async def read():
        async with open_log(cluster) as log:
            bounds = await log.bounds(await log.partitions(topic))
            starts, ends = ({at: pair[side] for at, pair in bounds.items()} for side in (0, 1))
            async for _, records in log.read(starts, ends):
                for record in records:
                    each(record)

    asyncio.run(read())


def records_of(cluster, topic):
    records = []
    consume(cluster, topic, records.append)
    return records


def last_lists(cluster):
    """Each user's last list on the topic, as JSON would give it; None for one that has been withdrawn."""
    last = {}
    consume(cluster, Topics(cluster.app_id).recommendations, lambda it: last.update({it.key: it.value}))
    return {key.decode(): value and msgspec.json.decode(value) for key, value in last.items()}


def published_events(cluster):
    return {user: made["events"] for user, made in last_lists(cluster).items() if made}


def bounds_of(cluster, topic):
    async def ask():
        async with open_log(cluster) as log:
            return await log.bounds(await log.partitions(topic))

    return asyncio.run(ask())
