"""Repairs to aiokafka's connection. Importing this module applies them."""

from collections.abc import Callable
from typing import Any

from aiokafka.conn import AIOKafkaConnection, CloseReason


def _close_at_once(connection: AIOKafkaConnection, *arguments: Any, **options: Any) -> Any:
    """Closing TLS waits for the broker's farewell, which Kafka may never send."""
    writer = connection._writer
    closed = _close(connection, *arguments, **options)
    if writer is not None:
        writer.transport.abort()
    return closed


def _noticing_loss(send: Callable[..., Any]) -> Callable[..., Any]:
    """On a socket that has just been lost, uvloop raises a RuntimeError, which nothing would retry."""

    def checked(connection: AIOKafkaConnection, *arguments: Any, **options: Any) -> Any:
        if connection._writer is not None and connection._writer.is_closing():
            connection.close(reason=CloseReason.CONNECTION_BROKEN)
        return send(connection, *arguments, **options)

    return checked


_close, AIOKafkaConnection.close = AIOKafkaConnection.close, _close_at_once
AIOKafkaConnection.send = _noticing_loss(AIOKafkaConnection.send)
AIOKafkaConnection._send_sasl_token = _noticing_loss(AIOKafkaConnection._send_sasl_token)
