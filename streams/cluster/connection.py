"""Opening a connection to a broker, and naming the cause when that fails.

Kafka's clients retry until they time out, whatever the trouble, so we knock first ourselves.
"""

import socket
import ssl
import struct

from streams.cluster.settings import ClusterSettings
from streams.errors import UserError

_TIMEOUT_SECONDS = 5
# Size, API key 18, version 0, correlation id 1, no client id. A broker answers it even before a login.
_API_VERSIONS_REQUEST = struct.pack(">ihhih", 10, 18, 0, 1, -1)
_TLS_ALERT = b"\x15\x03"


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
            return _knock(server, tls_context(cluster))
        except UserError as failure:
            failures.append(failure)
    raise next((each for each in failures if not isinstance(each, UnreachableError)), failures[0])


def _knock(server: str, context: ssl.SSLContext | None) -> None:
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
            channel.sendall(_API_VERSIONS_REQUEST)
            answer = channel.makefile("rb").read(8)
    except ssl.SSLCertVerificationError as error:
        raise UserError(
            f"The certificate of {server} is not trusted ({error.verify_message.rstrip('.')}): give its "
            "authority with --tls-ca, and use a --broker name that the certificate lists."
        ) from error
    except OSError as error:
        raise _interrupted(server, error, encrypted=context is not None) from error
    if answer.startswith(_TLS_ALERT):
        raise UserError(f"{server} expects TLS: add --tls, or --tls-ca if it has a private authority.")
    if answer[4:] != _API_VERSIONS_REQUEST[8:12]:
        raise _interrupted(server, None, encrypted=context is not None)


def _interrupted(server: str, error: OSError | None, encrypted: bool) -> UserError:
    if isinstance(error, ssl.SSLError) and "ALERT" in (error.reason or ""):
        return UserError(
            f"{server} refused the TLS handshake: give it a --tls-cert and --tls-key that it trusts."
        )
    advice = "speaks TLS, and accepts our --tls-cert" if encrypted else "does not need --tls"
    return UnreachableError(
        f"{server} does not answer as Kafka does: check that it is a running broker and {advice}."
    )
