"""Typed records that hold arrays, as bytes. Unlike a pickle, reading them runs no code."""

from functools import cache
from typing import Any, TypeVar

import msgspec
import numpy as np

Record = TypeVar("Record")


def pack(record: object) -> bytes:
    return _ENCODER.encode(record)


def unpack(data: bytes | bytearray | memoryview, kind: type[Record]) -> Record:
    record: Record = _decoder(kind).decode(data)  # type: ignore[arg-type]
    return record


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
