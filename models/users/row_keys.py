"""The keys of users' rows, and the marker that is left under one when its user is forgotten.

A row begins with the time before which its user's events are dropped, which is zero unless they have been
forgotten. A marker is a row that ends there: it holds no name.
"""

from hashlib import blake2b

from models.users.records import ENTRY_SIZES, HEADER

USER_PREFIX = b"u"
MARKER_SIZE = 8
_LENGTHS = HEADER.fields["lengths"][1]  # type: ignore[index]


def user_key(user: str) -> bytes:
    return USER_PREFIX + blake2b(user.encode(), digest_size=16).digest()


def is_user_key(key: bytes) -> bool:
    return key.startswith(USER_PREFIX)


def is_marker(key: bytes, row: bytes) -> bool:
    return is_user_key(key) and len(row) == MARKER_SIZE


def forgotten_at(key: bytes, row: bytes) -> int | None:
    """When the row's user was last forgotten, whether or not they have come back since."""
    before = int.from_bytes(row[:MARKER_SIZE], "little") if is_user_key(key) else 0
    return before - 1 if before else None


def marker(time: int) -> bytes:
    """The row of a user whose events up to and including `time` are forgotten."""
    return (time + 1).to_bytes(MARKER_SIZE, "little")


def with_marker(key: bytes, row: bytes | None, time: int) -> bytes:
    """What is left of an older copy of a user's row, given that they were forgotten at `time`."""
    known = forgotten_at(key, row) if row else None
    return row if row and known is not None and known >= time else marker(time)


def user_of(key: bytes, row: bytes) -> str | None:
    """The name at the end of a user's row. None for a marker, and for rows of other kinds."""
    if not is_user_key(key) or is_marker(key, row):
        return None
    lengths = memoryview(row)[_LENGTHS : _LENGTHS + 2 * len(ENTRY_SIZES)].cast("H")
    return row[HEADER.itemsize + int(ENTRY_SIZES @ lengths) :].decode()
