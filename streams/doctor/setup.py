"""The commands with which an administrator prepares a cluster for an app id."""

import shlex
from collections.abc import Iterator, Sequence

from streams.cluster.layout import EVENTS_PLAN, Topics
from streams.cluster.rights import operator_rights, worker_rights
from streams.cluster.settings import ClusterSettings


def principal(cluster: ClusterSettings) -> str:
    """As a word for the shell. With mutual TLS, the brokers' rules decide what a certificate is called."""
    return shlex.quote(f"User:{cluster.sasl_username}") if cluster.sasl_username else '"${PRINCIPAL:?}"'


def setup_script(cluster: ClusterSettings, shards: int, sources: Sequence[str]) -> Iterator[str]:
    topics, copies = Topics(cluster.app_id), cluster.replication_factor or 3
    connection = f'--bootstrap-server {shlex.quote(",".join(cluster.servers))} "$@"'
    yield "#!/bin/sh"
    yield "# Arguments, such as --command-config admin.properties, are passed on to Kafka's tools."
    yield "set -e"
    yield "\n# Topics"
    for name, plan in {topics.events: EVENTS_PLAN, **topics.plans(shards)}.items():
        settings = " ".join(f"--config {key}={value}" for key, value in plan.settings_for(copies).items())
        size = f"--partitions {plan.partitions} --replication-factor {copies}"
        yield f"kafka-topics.sh {connection} --create --if-not-exists --topic {name} {size} {settings}"
    yield "\n# The workers' rights"
    for right in worker_rights(topics, list(map(shlex.quote, sources))):
        yield f"kafka-acls.sh {connection} {right.command(principal(cluster))}"
    yield "\n# What an operator needs on top of those, for `terec reset` and `terec restore`"
    for right in operator_rights(topics):
        yield f"# kafka-acls.sh {connection} {right.command(principal(cluster))}"
