"""Encoding a produce request with one copy of its batches. Importing this module applies that.

aiokafka joins bytes at every level of the request's schema, which copies each batch six times.
"""

from collections.abc import Iterator
from typing import Any

from aiokafka.protocol.produce import ProduceRequest
from aiokafka.protocol.types import Array, Bytes, Int32, Schema


def _encode(request: Any) -> bytes:
    return b"".join(_pieces(request.SCHEMA, list(map(request.get_item, request.SCHEMA.names))))


def _pieces(kind: Any, value: Any) -> Iterator[bytes]:
    if isinstance(kind, Schema):
        for field, part in zip(kind.fields, value, strict=True):
            yield from _pieces(field, part)
    elif isinstance(kind, Array):
        yield Int32.encode(len(value))
        for part in value:
            yield from _pieces(kind.array_of, part)
    elif kind is Bytes:
        yield from (Int32.encode(len(value)), value)
    else:
        yield kind.encode(value)


for _version in ProduceRequest._CLASSES:
    _version.encode = _encode
