"""Opening a connection to a broker, and naming the cause when that fails.

Kafka's clients retry until they time out, whatever the trouble, so we knock first ourselves.
"""

import socket
import ssl

from streams.cluster.greeting import HungUpError, greet, transport_advice
from streams.cluster.settings import ClusterSettings
from streams.errors import UserError

_TIMEOUT_SECONDS = 5


class UnreachableError(UserError):
    """No broker answers. Unlike a wrong password or certificate, this may pass by itself."""


def tls_context(cluster: ClusterSettings) -> ssl.SSLContext | None:
    if not cluster.encrypted:
        return None
    try:
        context = ssl.create_default_context(cafile=cluster.tls_ca)
    except OSError as error:
        raise UserError(f"--tls-ca {cluster.tls_ca} must be a readable PEM file of certificates.") from error
    if cluster.tls_cert:
        try:
            context.load_cert_chain(cluster.tls_cert, cluster.tls_key, cluster.tls_key_password)
        except OSError as error:
            raise UserError(
                f"Cannot use {cluster.tls_cert}: --tls-cert and --tls-key must be a readable, matching "
                "pair of PEM files, with any password in TEREC_TLS_KEY_PASSWORD."
            ) from error
    return context


def require_broker(cluster: ClusterSettings) -> None:
    """Return as soon as one of the servers answers as Kafka does."""
    failures = []
    for server in cluster.servers:
        try:
            return _knock(server, cluster)
        except UserError as failure:
            failures.append(failure)
    raise next((each for each in failures if not isinstance(each, UnreachableError)), failures[0])


def _knock(server: str, cluster: ClusterSettings) -> None:
    context = tls_context(cluster)
    host, _, port = server.rpartition(":")
    host = host.strip("[]")
    try:
        connection = socket.create_connection((host, int(port)), _TIMEOUT_SECONDS)
    except (OSError, UnicodeError) as error:
        raise UnreachableError(
            f"No Kafka broker answers at {server}: start one with `terec kafka`, or name yours with --broker."
        ) from error
    try:
        with context.wrap_socket(connection, server_hostname=host) if context else connection as channel:
            greet(channel, server, cluster)
    except ssl.SSLCertVerificationError as error:
        raise UserError(
            f"The certificate of {server} is not trusted ({error.verify_message.rstrip('.')}): give its "
            "authority with --tls-ca, and use a --broker name that the certificate lists."
        ) from error
    except (OSError, HungUpError) as error:
        if isinstance(error, ssl.SSLError) and "ALERT" in (error.reason or ""):
            raise UserError(
                f"{server} refused the TLS handshake: give it a --tls-cert and --tls-key that it trusts."
            ) from error
        advice = error if isinstance(error, HungUpError) else transport_advice(cluster)
        raise UnreachableError(
            f"{server} does not answer as Kafka does: check that it is a running broker and {advice}."
        ) from error
