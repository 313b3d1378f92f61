"""Where to read each input partition from, and what to say when Kafka no longer has that place."""

from typing import NamedTuple

from aiokafka import TopicPartition

from streams.adapter.feed import Feed
from streams.adapter.writer import Writer
from streams.state.format import SOURCE_PREFIX, Source
from streams.state.log import Log
from streams.state.snapshots import Manifests, write_manifest
from streams.worker.context import Context
from streams.worker.settings import WorkerSettings


class Start(NamedTuple):
    offset: int
    end: int


async def register_sources(context: Context, log: Log, writer: Writer, manifests: Manifests) -> None:
    """Record where each new input topic starts, so that `--from` is applied once and by all workers alike."""
    for topic in context.inputs:
        known, topic_id = manifests.sources.get(topic), context.topic_ids[topic]
        if known is not None and known.topic_id == topic_id:
            continue
        starts = {}
        if known is None:
            starts = await _first_offsets(log, topic, context.settings.worker)
        else:
            context.monitor.input_lost(
                topic,
                f"The topic {topic} has been deleted and made again. Whatever had not been read from the old "
                "one is lost, and the new one is learned from its beginning.",
            )
        source = Source(topic_id, {partition.partition: offset for partition, offset in starts.items()})
        await write_manifest(writer, context.topics.snapshots, SOURCE_PREFIX + topic.encode(), source)
        manifests.sources[topic] = source


async def find_starts(
    context: Context, feed: Feed, log: Log, partitions: list[TopicPartition], manifests: Manifests
) -> dict[TopicPartition, Start]:
    """The group's offsets or, if those have expired, the registered ones: shards drop what they have."""
    committed = await feed.committed(partitions)
    starts = {}
    for partition, (first, end) in (await log.bounds(partitions)).items():
        source = manifests.sources[partition.topic]
        offset = source.starts.get(partition.partition, 0)
        if partition in committed and source.accepts_commit(committed[partition].metadata):
            offset = committed[partition].offset
        name = f"{partition.topic} partition {partition.partition}"
        if offset < first:
            context.monitor.input_lost(
                partition.topic,
                f"Offsets {offset} to {first - 1} of {name} were deleted unread, and are lost. "
                "Raise the topic's retention above the longest time that workers may be down.",
            )
        elif offset > end:
            context.monitor.input_lost(
                partition.topic,
                f"{name} has been cut back from offset {offset} to {end}. Records written to the offsets "
                "between are taken for ones already learned.",
            )
        starts[partition] = Start(min(max(offset, first), end), end)
    return starts


async def _first_offsets(log: Log, topic: str, settings: WorkerSettings) -> dict[TopicPartition, int]:
    partitions = await log.partitions(topic)
    if settings.from_ not in ("earliest", "latest"):
        return await log.offsets_at(partitions, settings.start_time())
    bounds = await log.bounds(partitions)
    return {at: first if settings.from_ == "earliest" else end for at, (first, end) in bounds.items()}
