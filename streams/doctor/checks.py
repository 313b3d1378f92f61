"""The checks, in the order in which a worker would meet their subjects. None changes a topic or a group."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from kafka import KafkaAdminClient

from streams.cluster import clients
from streams.cluster.connection import UnreachableError, require_broker
from streams.cluster.settings import ClusterSettings
from streams.doctor.access import check_group, check_topic_rights, check_transactions
from streams.doctor.findings import Finding
from streams.doctor.topics import check_topics
from streams.errors import UserError


def examine(cluster: ClusterSettings, shards: int | None, sources: Sequence[str]) -> Iterator[Finding]:
    try:
        with clients.explaining_errors(cluster), clients.admin(cluster) as admin:
            brokers = admin.describe_cluster()["brokers"]
            connection = list(_check_connection(cluster, brokers))
            yield from connection
            if all(finding.level != "error" for finding in connection):
                yield from _check_use(admin, cluster, len(brokers), shards, sources)
    except UserError as error:
        yield Finding("error", "connection", str(error))


def _check_connection(cluster: ClusterSettings, brokers: Sequence[dict[str, Any]]) -> Iterator[Finding]:
    login = f" as {cluster.sasl_username}" if cluster.sasl_mechanism else ""
    count = "1 broker" if len(brokers) == 1 else f"{len(brokers)} brokers"
    yield Finding(
        "ok", "connection", f"{count} at {cluster.broker}, over {cluster.security_protocol}{login}."
    )
    if cluster.sasl_mechanism == "PLAIN" and not cluster.encrypted:
        yield Finding(
            "warning", "connection", "SASL PLAIN without TLS sends the password in the clear: add --tls."
        )
    for broker in brokers:
        subject, host = f"broker {broker['broker_id']}", broker["host"]
        address = f"[{host}]:{broker['port']}" if ":" in host else f"{host}:{broker['port']}"
        if broker.get("is_fenced"):
            yield Finding("warning", subject, f"It is down, at {address}: start it before another fails.")
            continue
        try:
            require_broker(replace(cluster, broker=address))
        except UnreachableError:
            advice = "start it, or correct its advertised.listeners"
            yield Finding("error", subject, f"It advertises {address}, which does not answer here: {advice}.")


def _check_use(
    admin: KafkaAdminClient,
    cluster: ClusterSettings,
    brokers: int,
    shards: int | None,
    sources: Sequence[str],
) -> Iterator[Finding]:
    yield from check_topic_rights(admin, cluster, sources)
    yield check_group(admin, cluster)
    yield check_transactions(cluster)
    yield from check_topics(admin, cluster, brokers, shards, sources)
