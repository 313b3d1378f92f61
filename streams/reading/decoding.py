"""A record's bytes as JSON, within limits."""

from codecs import BOM_UTF8
from typing import Any

import msgspec
import numpy as np

from streams.reading import limits
from streams.reading.rejections import Reason, UnusableError, quoted

_STEPS = bytes.maketrans(b'{[}]"', b"\x01\x01\xff\xff\0")
_NEITHER_BRACKET_NOR_QUOTE = bytes(set(range(256)) - set(b'{[}]"'))
_SCHEMA_REGISTRY_HEADER = 5


def document(value: bytes) -> bytes:
    """The part of a record that should be JSON, once it is known to be safe to decode."""
    if len(value) > limits.RECORD_BYTES:
        detail = (
            f"The record is over {limits.RECORD_BYTES // 2**20} MiB; put each event in a record of its own."
        )
        raise UnusableError(Reason.OVER_LIMIT, detail)
    # The decoder's own limit is the room left on the stack, which varies with the caller.
    if len(value) > limits.NESTING and _is_too_deep(value):
        raise UnusableError(
            Reason.OVER_LIMIT, f"The record nests over {limits.NESTING} levels deep; flatten it."
        )
    if value.startswith(b"{"):
        return value
    if value.startswith(b"\0") and value.startswith(b'{"', _SCHEMA_REGISTRY_HEADER):
        return value[_SCHEMA_REGISTRY_HEADER:]
    return value.removeprefix(BOM_UTF8)


def decode(value: bytes) -> Any:
    try:
        return msgspec.json.decode(value)
    except ValueError as error:
        raise _not_json(value, error) from None


def embedded(value: Any) -> Any:
    """What an envelope holds, either directly or as JSON in a string."""
    return decode(document(value.encode())) if type(value) is str else value


def _is_too_deep(value: bytes) -> bool:
    # `replace` counts several times faster than `count`, and few records have this many brackets at all.
    if len(value) - len(value.replace(b"{", b"").replace(b"[", b"")) <= limits.NESTING:
        return False
    unescaped = value.replace(b"\\\\", b"").replace(b'\\"', b"")
    signs = np.frombuffer(unescaped.translate(_STEPS, _NEITHER_BRACKET_NOR_QUOTE), np.int8)
    in_string = np.logical_xor.accumulate(signs == 0)
    return bool(signs[~in_string].cumsum(dtype=np.int32).max(initial=0) > limits.NESTING)


def _not_json(value: bytes, error: ValueError) -> UnusableError:
    if value.startswith((b"\0", b"Obj\x01")):
        detail = "The record looks like Avro or Protobuf, not JSON; copy the topic as JSON and read that."
        return UnusableError(Reason.NOT_JSON, detail)
    if isinstance(error, UnicodeDecodeError):
        return UnusableError(Reason.NOT_JSON, "The record is not UTF-8; send JSON in UTF-8.")
    if not value.lstrip().startswith((b"{", b"[")):
        beginning = quoted(value[:24].decode(errors="replace"))
        detail = f"The record is not JSON (it begins {beginning}; is it Avro or CSV?); send JSON objects."
        return UnusableError(Reason.NOT_JSON, detail)
    fault = str(error).removeprefix("JSON is malformed: ")
    return UnusableError(Reason.NOT_JSON, f"The record is not valid JSON ({fault}); correct it.")
