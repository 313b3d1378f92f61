"""The first few requests of a connection, made by hand so that a refusal can be told from an outage."""

import socket
from collections.abc import Callable
from functools import partial
from typing import Any

from kafka.net.sasl import get_sasl_mechanism
from kafka.protocol.metadata import ApiVersionsRequest, MetadataRequest
from kafka.protocol.sasl import (
    SaslAuthenticateRequest,
    SaslAuthenticateResponse,
    SaslHandshakeRequest,
    SaslHandshakeResponse,
)

from streams.cluster.settings import ClusterSettings
from streams.errors import UserError

_CORRELATION_ID = 1
_TLS_ALERT = b"\x15\x03"


class HungUpError(Exception):
    """With what to check, if the broker is in fact running."""


def greet(channel: socket.socket, server: str, cluster: ClusterSettings) -> None:
    def ask(request: Any, advice: str) -> bytes:
        request.with_header(_CORRELATION_ID, cluster.app_id)
        channel.sendall(request.encode(header=True, framed=True))
        start = answers.read(8)
        if start.startswith(_TLS_ALERT):
            raise UserError(f"{server} expects TLS: add --tls, or --tls-ca if it has a private authority.")
        if start[4:] != _CORRELATION_ID.to_bytes(4):
            raise HungUpError(advice)
        return answers.read(int.from_bytes(start[:4]) - 4)

    with channel.makefile("rb") as answers:
        # A broker answers this one even before a login.
        ask(ApiVersionsRequest[0](), transport_advice(cluster))
        if cluster.sasl_mechanism:
            _log_in(partial(ask, advice="accepts our --sasl settings"), server, cluster)
        else:
            ask(MetadataRequest[4](topics=[]), "expects no login, which would need --sasl-mechanism")


def transport_advice(cluster: ClusterSettings) -> str:
    return "speaks TLS, and accepts our --tls-cert" if cluster.encrypted else "does not need --tls"


def _log_in(ask: Callable[[Any], bytes], server: str, cluster: ClusterSettings) -> None:
    offer = SaslHandshakeResponse[1].decode(ask(SaslHandshakeRequest[1](mechanism=cluster.sasl_mechanism)))
    if offer.error_code:
        offered = ", ".join(offer.mechanisms) or "none on this port"
        raise UserError(
            f"{server} does not take --sasl-mechanism {cluster.sasl_mechanism}: it offers {offered}."
        )
    login = get_sasl_mechanism(cluster.sasl_mechanism)(**cluster.login)
    while not login.is_done():
        answer = SaslAuthenticateResponse[0].decode(
            ask(SaslAuthenticateRequest[0](auth_bytes=login.auth_bytes()))
        )
        if answer.error_code:
            raise refused_login(cluster)
        login.receive(answer.auth_bytes)


def refused_login(cluster: ClusterSettings) -> UserError:
    return UserError(
        f"Kafka refused the login of {cluster.sasl_username!r}: check --sasl-username, --sasl-mechanism and "
        "the password."
    )
