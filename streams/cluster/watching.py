"""Following the recommendations topic, as any consumer of ours would."""

import json
import logging
from collections import deque
from collections.abc import Iterator
from datetime import UTC, datetime

from kafka import TopicPartition
from kafka.partitioner import murmur2

from streams.cluster import clients
from streams.cluster.records import reader, records_until
from streams.cluster.settings import ClusterSettings
from streams.cluster.topics import Topics, describe
from streams.errors import UserError
from streams.logs import printable

log = logging.getLogger(__name__)


def published_lists(
    cluster: ClusterSettings, user: str | None, from_start: bool
) -> Iterator[tuple[bytes, bytes | None]]:
    """Each key and value, without end. It joins no group, so it leaves no trace on the cluster."""
    key = None if user is None else user.encode(errors="replace")
    with clients.explaining_errors(cluster), reader(cluster) as consumer:
        partitions = _partitions(cluster, key)
        ends = consumer.end_offsets(partitions)
        log.info("Watching %s; Ctrl-C stops", partitions[0].topic)
        if key is not None and not from_start:
            current = deque(
                (record for record in records_until(consumer, ends) if record.key == key), maxlen=1
            )
            yield from ((record.key, record.value) for record in current)
        consumer.assign(partitions)
        for partition, offset in (consumer.beginning_offsets(partitions) if from_start else ends).items():
            consumer.seek(partition, offset)
        yield from ((record.key, record.value) for record in consumer if key in (None, record.key))


def as_json(key: bytes, value: bytes | None) -> str:
    return json.dumps({"user": key.decode(), "items": None} if value is None else json.loads(value))


def as_text(key: bytes, value: bytes | None) -> str:
    if value is None:
        return printable(f"{'':19}  {key.decode():<16}  (removed)")
    published = json.loads(value)
    made = datetime.fromtimestamp(published["time"], UTC)
    labels = ", ".join(entry["label"] for entry in published["items"])
    return printable(f"{made:%Y-%m-%d %H:%M:%S}  {published['user']:<16}  {labels}")


def _partitions(cluster: ClusterSettings, key: bytes | None) -> list[TopicPartition]:
    name = Topics(cluster.app_id).recommendations
    with clients.admin(cluster) as admin:
        topic = describe(admin, [name]).get(name)
    if topic is None:
        raise UserError(f"There is no topic {name} yet: start `terec worker` first, or check --app-id.")
    numbers = range(topic.partitions) if key is None else [(murmur2(key) & 0x7FFFFFFF) % topic.partitions]
    return [TopicPartition(name, number) for number in numbers]
