"""Creating an app's topics, and refusing existing ones that do not fit."""

import logging
from collections.abc import Mapping, Sequence

from kafka import KafkaAdminClient
from kafka import errors as kafka_errors
from kafka.admin import ConfigResource, ConfigResourceType

from streams.cluster import clients
from streams.cluster.describing import Topic, describe, is_empty, topic_ids
from streams.cluster.layout import EVENTS_PLAN, TopicPlan, Topics, misfits
from streams.cluster.settings import ClusterSettings
from streams.errors import UserError

log = logging.getLogger(__name__)


def ensure_topics(cluster: ClusterSettings, shards: int, sources: Sequence[str] = ()) -> dict[str, str]:
    """Create what is missing and refuse what does not fit. Returns the id of each topic, sources included."""
    names = Topics(cluster.app_id)
    if own := set(sources) & set(names.owned):
        raise UserError(f"{min(own)} is written by this app and cannot be its --source.")
    with clients.explaining_errors(cluster), clients.admin(cluster) as admin:
        found = describe(admin, [names.events, *sources, *names.owned])
        if missing := set(sources) - {*found, names.events}:
            raise UserError(
                f"The --source topic {min(missing)} does not exist: check its name, or create it."
            )
        plans = names.plans(shards)
        for name in {names.recommendations, names.trending} & set(found):
            if _adopt(admin, cluster, name, found[name], plans[name]):
                del found[name]
        _refuse_misfits(names, plans, found)
        plans[names.events] = EVENTS_PLAN
        _create(admin, cluster, {name: plan for name, plan in plans.items() if name not in found})
        return topic_ids(admin, [*plans, *sources])


def ensure_events_topic(cluster: ClusterSettings) -> int:
    """For a producer that may run before any worker. Returns the number of partitions."""
    name = Topics(cluster.app_id).events
    with clients.explaining_errors(cluster), clients.admin(cluster) as admin:
        if not describe(admin, [name]):
            _create(admin, cluster, {name: EVENTS_PLAN})
        return describe(admin, [name])[name].partitions


def _create(admin: KafkaAdminClient, cluster: ClusterSettings, plans: Mapping[str, TopicPlan]) -> None:
    if not plans:
        return
    copies = _copies(admin, cluster)
    requests = {
        name: {
            "num_partitions": plan.partitions,
            "replication_factor": copies,
            "configs": plan.settings_for(copies),
        }
        for name, plan in plans.items()
    }
    for result in admin.create_topics(requests, raise_errors=False)["topics"]:
        error = kafka_errors.for_code(result["error_code"])
        # Another worker may be starting at the same moment.
        if error not in (kafka_errors.NoError, kafka_errors.TopicAlreadyExistsError):
            raise UserError(
                f"Kafka did not create {result['name']} "
                f"({(result['error_message'] or error.__name__).rstrip('.')}): change what it objects to, "
                "or have the topics made by the commands of `terec doctor --setup`."
            )
    admin.wait_for_topics(list(plans), timeout_ms=60_000)


def _copies(admin: KafkaAdminClient, cluster: ClusterSettings) -> int:
    return cluster.replication_factor or min(3, len(admin.describe_cluster()["brokers"]))


def _refuse_misfits(names: Topics, plans: Mapping[str, TopicPlan], found: Mapping[str, Topic]) -> None:
    changelog, shards = found.get(names.changelog), plans[names.changelog].partitions
    if changelog and changelog.partitions != shards:
        raise UserError(
            f"{names.changelog} has {changelog.partitions} partitions, one for each shard, but --shards is "
            f"{shards}: use --shards {changelog.partitions}, another --app-id, or `terec reset --shards "
            f"{shards}` to start afresh."
        )
    for name in sorted(plans.keys() & found.keys()):
        if faults := misfits(plans[name], found[name].partitions, found[name].settings):
            raise UserError(
                f"The topic {name} does not fit: it has {'; '.join(faults)}, so have it changed; `terec "
                "doctor` checks all topics at once."
            )


def _adopt(
    admin: KafkaAdminClient, cluster: ClusterSettings, name: str, topic: Topic, plan: TopicPlan
) -> bool:
    """Fit out an output topic that the broker made by itself, for a consumer that started before us."""
    if topic.configured or topic.partitions > plan.partitions or topic.copies < _copies(admin, cluster):
        return False
    if not is_empty(admin, name, topic):
        return False
    if topic.partitions < plan.partitions:
        admin.create_partitions({name: plan.partitions}, raise_errors=False)
    settings = plan.settings_for(topic.copies)
    answer = admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, name, settings)])
    if answer["topic"][name] != "OK":
        return False
    log.warning(
        "%s was empty and did not fit; it is now compacted, with %d partitions", name, plan.partitions
    )
    return True
