"""Hides past a user's limit. Only the user's shard can judge them, and it no longer has their records."""

import logging
import time
from functools import lru_cache

from models.users.records import HIDDEN
from streams.reading.rejections import Reason
from streams.worker.batches import SourcedPosts, offsets_of, source_id
from streams.worker.context import Context
from streams.worker.status import RECENT_REJECTS, Reject

logger = logging.getLogger(__name__)

TOO_MANY_HIDDEN = f"A user can hide at most {HIDDEN:,} items; unhide some, then send this hide again."
_MOST_PARTITIONS = 10_000


def report_refused(context: Context, hides: SourcedPosts) -> None:
    """To the requests that wait for them, and to the operator."""
    topic, reason = context.topics.events, Reason.TOO_MANY_HIDDEN.value
    places = [
        (_partition_of(source, context.topic_ids[topic]), offset)
        for source, offset in zip(hides.source.tolist(), offsets_of(hides.position).tolist(), strict=True)
    ]
    context.refused_hides.extend(places)
    latest = [
        Reject(time.time(), reason, TOO_MANY_HIDDEN, topic, *place) for place in places[-RECENT_REJECTS:]
    ]
    context.monitor.rejected({reason: len(places)}, latest)
    logger.warning("A hide was refused. %s", TOO_MANY_HIDDEN)


@lru_cache(maxsize=_MOST_PARTITIONS)
def _partition_of(source: int, topic_id: str) -> int:
    """-1 if the topic has been made again since."""
    return next((it for it in range(_MOST_PARTITIONS) if source_id(topic_id, it) == source), -1)
