"""Bringing a shard's local rows up to date with its changelog."""

import logging
import time

from aiokafka import TopicPartition
from msgspec.structs import replace

from models.packing import unpack
from streams.state.format import CHECKPOINT_KEY, Checkpoint
from streams.state.layout import lost_state
from streams.state.log import Log
from streams.state.rows import DamagedCopyError, Progress, Rows

logger = logging.getLogger(__name__)

# An unfinished load cannot tell that it has missed a tombstone, so it is resumed only for so long.
_LONGEST_LOAD_SECONDS = 3600


async def restore_rows(
    log: Log, rows: Rows, changelog: TopicPartition, topic_id: str
) -> tuple[Checkpoint | None, int]:
    """A fenced shard's last checkpoint, if it has one, and how many records it took to get there."""
    shard = changelog.partition
    start, end = (await log.bounds([changelog]))[changelog]
    held = _usable_progress(rows, shard, topic_id, end)
    if held is None:
        rows.discard(shard)
        held = Progress(topic_id, offset=0, deletions=0, loading_since=time.time())
    if held.offset < start:
        raise lost_state(f"Records up to offset {start} have been deleted from {changelog.topic}")

    read = deletions = 0
    async for _, records in log.read({changelog: held.offset}, {changelog: end}):
        changes = [(record.key, record.value) for record in records if record.key is not None]
        # A first load may be long, and each rebalance interrupts it.
        reached = replace(held, offset=records[-1].offset + 1) if held.loading_since else None
        rows.write(shard, changes, reached)
        read += len(changes)
        deletions += sum(value is None for _, value in changes)

    [stored] = rows.fetch(shard, [CHECKPOINT_KEY])
    checkpoint = None if stored is None else unpack(stored, Checkpoint)
    written = checkpoint.deletions if checkpoint else 0
    if not held.loading_since and held.deletions + deletions != written:
        # Compaction has removed tombstones that this copy never saw, so it holds rows that are gone.
        rows.discard(shard)
        return await restore_rows(log, rows, changelog, topic_id)
    rows.write(shard, [], Progress(topic_id, end, written))
    return checkpoint, read


def _usable_progress(rows: Rows, shard: int, topic_id: str, end: int) -> Progress | None:
    try:
        held = rows.progress(shard)
    except DamagedCopyError as error:
        logger.warning("%s; restoring it from Kafka.", error)
        return None
    if held is not None and (held.topic_id != topic_id or held.offset > end):
        logger.warning(
            "The local copy of shard %d is of another changelog than Kafka has; discarding it.", shard
        )
        return None
    if held is not None and held.loading_since and time.time() - held.loading_since > _LONGEST_LOAD_SECONDS:
        return None
    return held
