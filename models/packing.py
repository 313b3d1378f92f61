"""Typed records that hold arrays, as bytes. Unlike a pickle, reading them runs no code."""

from collections.abc import Iterator
from functools import cache
from typing import Any, TypeVar

import msgspec
import numpy as np

Record = TypeVar("Record")

# MessagePack's "bin 32" and "fixarray".
_BYTES, _SHORT_LIST, _SHORT_LIST_LIMIT = b"\xc6", 0x90, 16


def pack(record: object) -> bytes:
    return _ENCODER.encode(record)


def unpack(data: bytes | bytearray | memoryview, kind: type[Record]) -> Record:
    record: Record = _decoder(kind).decode(data)  # type: ignore[arg-type]
    return record


def pack_in_pieces(value: object) -> Iterator[bytes | memoryview]:
    """Like `pack`, but the arrays of nested tuples are left where they lie, and not copied."""
    if isinstance(value, np.ndarray):
        yield from pack_in_pieces(_pack_array(value))
    elif isinstance(value, memoryview):
        yield from (_BYTES + len(value).to_bytes(4, "big"), value)
    elif isinstance(value, tuple | list) and len(value) < _SHORT_LIST_LIMIT:
        yield bytes([_SHORT_LIST + len(value)])
        for part in value:
            yield from pack_in_pieces(part)
    else:
        yield pack(value)


def _pack_array(array: np.ndarray) -> tuple[str, tuple[int, ...], Any]:
    flat = array.ravel()
    return array.dtype.str, array.shape, flat.tolist() if array.dtype == object else flat.view(np.uint8).data


def _unpack_array(_: type, packed: Any) -> np.ndarray:
    dtype, shape, content = packed
    if isinstance(content, list):
        return np.fromiter(content, object, len(content)).reshape(shape)
    # Copied, because numba compiles a second version of every kernel for read-only arrays.
    return np.frombuffer(content, dtype).reshape(shape).copy()


@cache
def _decoder(kind: type) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind, dec_hook=_unpack_array)


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_pack_array)
