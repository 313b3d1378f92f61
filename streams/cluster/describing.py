"""What the cluster says of topics."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from kafka import KafkaAdminClient, TopicPartition
from kafka import errors as kafka_errors
from kafka.admin import ConfigResource, ConfigResourceType, OffsetSpec

from streams.errors import UserError


class Topic(NamedTuple):
    """A topic as it is on the cluster."""

    id: str
    partitions: int
    copies: int
    in_sync: int
    """The fewest up-to-date copies that any of its partitions has."""
    settings: dict[str, str]
    """Empty if we may not read them."""
    configured: bool
    """Whether any setting is its own rather than the broker's default."""


def describe(admin: KafkaAdminClient, names: Iterable[str]) -> dict[str, Topic]:
    """Those of the topics that exist."""
    existing = _metadata(admin, names)
    resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in existing]
    settings = admin.describe_configs(resources, config_filter="all").get("topic", {})
    return {
        name: Topic(
            id=str(topic["topic_id"]),
            partitions=len(topic["partitions"]),
            copies=min(len(partition["replica_nodes"]) for partition in topic["partitions"]),
            in_sync=min(len(partition["isr_nodes"]) for partition in topic["partitions"]),
            settings={key: entry["value"] for key, entry in settings[name].items()},
            configured=any(
                entry["config_source"] == "DYNAMIC_TOPIC_CONFIG" for entry in settings[name].values()
            ),
        )
        for name, topic in existing.items()
    }


def is_empty(admin: KafkaAdminClient, name: str, topic: Topic) -> bool:
    """Whether it has never held a record."""
    latest = {TopicPartition(name, number): OffsetSpec.LATEST for number in range(topic.partitions)}
    return not any(end.offset for end in admin.list_partition_offsets(latest).values())


def topic_ids(admin: KafkaAdminClient, names: Iterable[str]) -> dict[str, str]:
    """Of those that exist. A topic that is deleted and made again has a new id."""
    return {name: str(topic["topic_id"]) for name, topic in _metadata(admin, names).items()}


def _metadata(admin: KafkaAdminClient, names: Iterable[str]) -> dict[str, Any]:
    existing = {}
    for topic in admin.describe_topics(sorted(set(names))):
        error = kafka_errors.for_code(topic["error_code"])
        if error is kafka_errors.TopicAuthorizationFailedError:
            raise UserError(
                f"Kafka does not let us see {topic['name']}: `terec doctor` lists the ACLs to add."
            )
        if topic["partitions"]:
            existing[topic["name"]] = topic
    return existing
