"""Whether the topics fit, and would survive the loss of a broker."""

from collections.abc import Iterator, Sequence

from kafka import KafkaAdminClient

from models.durations import DAY, format_duration
from models.settings import EngineSettings
from streams.cluster.describing import Topic, describe
from streams.cluster.layout import TopicPlan, Topics, misfits
from streams.cluster.rights import creating_right, granted, may_create
from streams.cluster.settings import ClusterSettings
from streams.doctor.findings import Finding, Level
from streams.doctor.setup import principal


def check_topics(
    admin: KafkaAdminClient,
    cluster: ClusterSettings,
    brokers: int,
    shards: int | None,
    sources: Sequence[str],
) -> Iterator[Finding]:
    names = Topics(cluster.app_id)
    own = [names.events, *names.owned]
    visible = [
        name for name, operations in granted(admin, {*own, *sources}).items() if "Describe" in operations
    ]
    found = describe(admin, visible)
    stored_shards = found[names.changelog].partitions if names.changelog in found else EngineSettings.shards
    plans = names.plans(shards or stored_shards)
    for name in dict.fromkeys([*own, *sources]):
        if topic := found.get(name):
            fit = _check_own(name, topic, plans[name]) if name in plans else _check_input(name, topic)
            findings = [*fit, *_check_copies(name, topic, brokers)]
            yield from findings or [
                Finding("ok", name, f"Partitions: {topic.partitions}. Copies: {topic.copies}.")
            ]
        elif name in visible and name not in own:
            yield Finding("error", name, "This --source does not exist: check its name, or create it.")
    if missing := [name for name in own if name in visible and name not in found]:
        yield _check_missing(admin, cluster, brokers, missing)


def _check_missing(
    admin: KafkaAdminClient, cluster: ClusterSettings, brokers: int, missing: list[str]
) -> Finding:
    listed = ", ".join(missing)
    if (cluster.replication_factor or 0) > brokers:
        return Finding(
            "error", "topics", f"There are too few brokers: lower --replication-factor to {brokers}."
        )
    if may_create(admin, missing[0]):
        return Finding("ok", "topics", f"The first worker will create {listed}.")
    message = (
        f"This login may not create {listed}: have them made as `terec doctor --setup` shows, or allow it."
    )
    return Finding(
        "error", "topics", message, creating_right(Topics(cluster.app_id)).command(principal(cluster))
    )


def _check_own(name: str, topic: Topic, plan: TopicPlan) -> Iterator[Finding]:
    for fault in misfits(plan, topic.partitions, topic.settings):
        yield Finding("error", name, f"It has {fault}.")
    lag = "max.compaction.lag.ms"
    if lag in plan.settings and int(topic.settings.get(lag, 0)) > 30 * DAY * 1000:
        yield Finding(
            "warning", name, f"Forgotten users could stay in it for months: set {lag}={plan.settings[lag]}."
        )


def _check_input(name: str, topic: Topic) -> Iterator[Finding]:
    if "compact" in topic.settings.get("cleanup.policy", ""):
        yield Finding(
            "warning", name, "Compaction can drop events before they are read: set cleanup.policy=delete."
        )
    if 0 <= (retention := int(topic.settings.get("retention.ms", -1)) / 1000) < DAY:
        message = (
            f"Events are lost if workers are down for over {format_duration(retention)}: raise retention.ms."
        )
        yield Finding("warning", name, message)


def _check_copies(name: str, topic: Topic, brokers: int) -> Iterator[Finding]:
    needed = int(topic.settings.get("min.insync.replicas", 0))
    if topic.copies < min(3, brokers):
        yield Finding(
            "warning", name, f"Its replication factor is {topic.copies}: raise it to {min(3, brokers)}."
        )
    elif topic.copies >= 3 and needed == 1:
        yield Finding("warning", name, "A write may count with one copy only: set min.insync.replicas=2.")
    elif 1 < topic.copies <= needed:
        yield Finding(
            "warning", name, f"One broker down would stop it: set min.insync.replicas={topic.copies - 1}."
        )
    if topic.in_sync < topic.copies:
        level: Level = "error" if topic.in_sync < min(needed, topic.copies) else "warning"
        yield Finding(
            level, name, f"Only {topic.in_sync} of its {topic.copies} copies are in sync: check the brokers."
        )
    if topic.settings.get("unclean.leader.election.enable") == "true":
        yield Finding(
            "warning", name, "A stale copy could take over: set unclean.leader.election.enable=false."
        )
