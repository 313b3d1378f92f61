"""Kafka clients, all secured by one set of settings. Each is a context manager."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from kafka import KafkaAdminClient, KafkaProducer
from kafka import errors as kafka_errors
from kafka.partitioner import murmur2

from streams.cluster.connection import UnreachableError, require_broker, tls_context
from streams.cluster.greeting import refused_login
from streams.cluster.settings import ClusterSettings
from streams.errors import UserError

if TYPE_CHECKING:
    from faust.auth import Credentials

_BOOTSTRAP_MS = 15_000
_COORDINATOR_SECONDS = 20


def admin(cluster: ClusterSettings) -> KafkaAdminClient:
    return _connect(KafkaAdminClient, cluster)


def producer(cluster: ClusterSettings, **options: Any) -> KafkaProducer:
    # A topic that a client makes by naming it gets the broker's settings rather than ours.
    return _connect(KafkaProducer, cluster, allow_auto_create_topics=False, **options)


def hash_of_key(key: bytes) -> int:
    """That of Kafka's default partitioner, and of shards. Unlike `models.sharding`, it loads no numba."""
    return int(murmur2(key)) & 0x7FFFFFFF


def aiokafka_options(cluster: ClusterSettings) -> dict[str, Any]:
    """How to connect, under the names that aiokafka and kafka-python share."""
    return {
        "bootstrap_servers": cluster.servers,
        "client_id": cluster.app_id,
        "security_protocol": cluster.security_protocol,
        "ssl_context": tls_context(cluster),
        **cluster.login,
    }


def faust_credentials(cluster: ClusterSettings) -> "Credentials | None":
    from faust.auth import SASLCredentials, SSLCredentials

    context = tls_context(cluster)
    if cluster.sasl_mechanism:
        return SASLCredentials(
            username=cluster.sasl_username,
            password=cluster.sasl_password,
            mechanism=cluster.sasl_mechanism,
            ssl_context=context,
        )
    return SSLCredentials(context) if context else None


@contextmanager
def explaining_errors(cluster: ClusterSettings) -> Iterator[None]:
    """Turn what kafka-python raises about logins, rights and outages into one sentence."""
    try:
        yield
    except kafka_errors.SaslAuthenticationFailedError as error:
        raise refused_login(cluster) from error
    except kafka_errors.AuthorizationError as error:
        raise UserError(
            f"Kafka denied us a right ({type(error).__name__}): `terec doctor` lists the ACLs to add."
        ) from error
    except kafka_errors.KafkaError as error:
        if not (error.retriable or isinstance(error, kafka_errors.KafkaTimeoutError)):
            raise
        raise UnreachableError(
            f"Kafka at {cluster.broker} did not complete a request ({type(error).__name__}): check that its "
            "brokers are up at the addresses they advertise."
        ) from error


def retrying(request: Callable[..., Any], *arguments: Any) -> Any:
    """For a request about a group: on a new cluster, the first one is what makes its coordinator."""
    deadline = time.monotonic() + _COORDINATOR_SECONDS
    while True:
        try:
            return request(*arguments)
        except kafka_errors.KafkaError as error:
            if not error.retriable or time.monotonic() > deadline:
                raise
        time.sleep(0.2)


def _connect(client: type, cluster: ClusterSettings, **options: Any) -> Any:
    require_broker(cluster)
    with explaining_errors(cluster):
        return client(**{**aiokafka_options(cluster), "bootstrap_timeout_ms": _BOOTSTRAP_MS, **options})
