"""Whether this login may do all that a worker does."""

from collections.abc import Iterator, Sequence

from kafka import KafkaAdminClient
from kafka import errors as kafka_errors
from kafka.admin import MemberToRemove

from streams.cluster import clients
from streams.cluster.layout import Topics
from streams.cluster.rights import Right, granted, worker_rights
from streams.cluster.settings import ClusterSettings
from streams.doctor.findings import Finding
from streams.doctor.setup import principal

_COORDINATOR_MS = 20_000


def check_topic_rights(
    admin: KafkaAdminClient, cluster: ClusterSettings, sources: Sequence[str]
) -> Iterator[Finding]:
    topics = Topics(cluster.app_id)
    own = [topics.events, *topics.owned]
    held, complete = granted(admin, {*own, *sources}), True
    for right in worker_rights(topics, sources):
        names = (own if right.prefixed else [right.name]) if right.resource == "topic" else []
        if lacking := tuple(
            each for each in right.operations if any(each not in held[name] for name in names)
        ):
            complete = False
            yield _denied(cluster, right._replace(operations=lacking))
    if complete:
        yield Finding("ok", "rights", "This login has all that a worker needs on topics.")


def check_group(admin: KafkaAdminClient, cluster: ClusterSettings) -> Finding:
    group = cluster.app_id
    try:
        # Sending away a member that does not exist takes the same right as joining, and changes nothing.
        clients.retrying(admin.remove_group_members, group, [MemberToRemove(member_id="terec-doctor")])
    except kafka_errors.GroupAuthorizationFailedError:
        return _denied(cluster, _right_to(cluster, "group"))
    except (kafka_errors.UnknownMemberIdError, kafka_errors.GroupIdNotFoundError):
        pass
    except kafka_errors.KafkaError as error:
        return _no_coordinator("group", error, "offsets.topic.replication.factor")
    workers = len(admin.describe_groups([group])[group]["members"])
    return Finding("ok", "group", f"Workers in the group {group}: {workers}.")


def check_transactions(cluster: ClusterSettings) -> Finding:
    # Under an id of its own: a shard's would fence the worker that has it.
    producer = clients.producer(
        cluster, transactional_id=f"{cluster.app_id}.doctor", max_block_ms=_COORDINATOR_MS
    )
    try:
        producer.init_transactions()
    except kafka_errors.AuthorizationError:
        return _denied(cluster, _right_to(cluster, "transactional-id"))
    except kafka_errors.KafkaError as error:
        return _no_coordinator("transactions", error, "transaction.state.log.replication.factor")
    finally:
        producer.close(timeout=0)
    return Finding("ok", "transactions", "They are available, as checkpoints need.")


def _right_to(cluster: ClusterSettings, resource: str) -> Right:
    return next(right for right in worker_rights(Topics(cluster.app_id)) if right.resource == resource)


def _denied(cluster: ClusterSettings, right: Right) -> Finding:
    name = right.name + "*" * right.prefixed
    message = f"This login lacks {', '.join(right.operations)} on the {right.resource} {name}."
    return Finding("error", "rights", message, right.command(principal(cluster)))


def _no_coordinator(subject: str, error: Exception, setting: str) -> Finding:
    advice = f"check that the brokers' {setting} is no more than the number that are up"
    return Finding("error", subject, f"No coordinator answers ({type(error).__name__}): {advice}.")
