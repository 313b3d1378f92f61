"""Following the recommendations topic. It joins no group, so it leaves no trace on the cluster."""

import json
import logging
from collections.abc import AsyncGenerator
from datetime import UTC, datetime
from itertools import chain

from aiokafka import TopicPartition

from streams.adapter.consumer import Record
from streams.cluster import clients
from streams.cluster.describing import describe
from streams.cluster.layout import Topics
from streams.cluster.settings import ClusterSettings
from streams.errors import UserError
from streams.logs import printable
from streams.state.log import open_log

logger = logging.getLogger(__name__)


async def published_lists(
    cluster: ClusterSettings, user: str | None, from_start: bool
) -> AsyncGenerator[Record, None]:
    key = None if user is None else user.encode(errors="replace")
    partitions = _partitions(cluster, key)
    async with open_log(cluster, following=True) as log:
        bounds = await log.bounds(partitions)
        starts, ends = ({partition: pair[side] for partition, pair in bounds.items()} for side in (0, 1))
        logger.info("Watching %s; Ctrl-C stops.", partitions[0].topic)
        if key is not None and not from_start:
            current: list[Record] = []
            async for partition, records in log.read(starts, ends):
                current = [it for it in records if it.key == key and it.offset < ends[partition]] or current
            if current:
                yield current[-1]
        async for fetched in log.fetches(starts if from_start else ends):
            for record in chain(*fetched.values()):
                if key in (None, record.key):
                    yield record


def as_json(record: Record) -> str:
    return json.dumps(
        {"user": _user(record), "items": None} if record.value is None else json.loads(record.value)
    )


def as_text(record: Record) -> str:
    if record.value is None:
        return printable(f"{'':19}  {_user(record):<16}  (removed)")
    published = json.loads(record.value)
    made = datetime.fromtimestamp(published["time"], UTC)
    labels = ", ".join(entry["label"] for entry in published["items"])
    return printable(f"{made:%Y-%m-%d %H:%M:%S}  {_user(record):<16}  {labels}")


def _user(record: Record) -> str:
    return (record.key or b"").decode()


def _partitions(cluster: ClusterSettings, key: bytes | None) -> list[TopicPartition]:
    name = Topics(cluster.app_id).recommendations
    with clients.admin(cluster) as admin:
        topic = describe(admin, [name]).get(name)
    if topic is None:
        raise UserError(f"There is no topic {name} yet: start `terec worker` first, or check --app-id.")
    numbers = range(topic.partitions) if key is None else [clients.hash_of_key(key) % topic.partitions]
    return [TopicPartition(name, number) for number in numbers]
