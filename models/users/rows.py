"""Users as stored rows: the header, the used part of each section, and the name."""

from typing import NamedTuple

import numpy as np

from models.compiled import Record, kernel
from models.memory import as_bytes
from models.posts import starts_of
from models.users.records import (
    ENTRY_SIZES,
    HEADER,
    POST_IDS,
    SECTION_LIMITS,
    SECTION_STARTS,
    SHELF_STARTS,
    UNSHELVED,
    Section,
)
from models.users.row_keys import MARKER_SIZE

_HEADER_SIZE = HEADER.itemsize
_SECTIONS = len(Section)


class _Memory(NamedTuple):
    """A row of bytes for each slot."""

    users: np.ndarray
    shelves: np.ndarray


def pack_users(
    users: np.ndarray, shelves: np.ndarray, slots: np.ndarray, names: list[str]
) -> list[bytes | None]:
    """A blank user has a marker if they were forgotten, and otherwise no row."""
    sizes = np.empty(len(slots), np.int64)
    _measure(users, slots, sizes)
    starts = starts_of(sizes)
    packed = np.empty(starts[-1], np.uint8)
    _pack(users, _Memory(as_bytes(users), as_bytes(shelves)), slots, starts, packed)
    content, bounds = packed.tobytes(), starts.tolist()
    return [
        content[start:end] + name.encode() if end - start > MARKER_SIZE else content[start:end] or None
        for start, end, name in zip(bounds, bounds[1:], names, strict=False)
    ]


def unpack_users(users: np.ndarray, shelves: np.ndarray, slots: np.ndarray, rows: list[bytes]) -> None:
    """An empty row gives a blank user."""
    starts = starts_of(np.fromiter(map(len, rows), np.int64, len(rows)))
    packed = np.frombuffer(bytearray().join(rows), np.uint8)
    if not _unpack(users, _Memory(as_bytes(users), as_bytes(shelves)), slots, starts, packed):
        raise ValueError("A user's stored row is damaged.")


def hidden_in(row: bytes) -> np.ndarray:
    """The keys of the items that a stored row hides, as `item_keys` gives them."""
    if len(row) <= MARKER_SIZE:
        return np.zeros(0, np.uint64)
    lengths = np.frombuffer(row, HEADER, 1)["lengths"][0]
    start = _HEADER_SIZE + ENTRY_SIZES[: Section.HIDDEN] @ lengths[: Section.HIDDEN]
    return np.frombuffer(row, np.uint64, lengths[Section.HIDDEN], start)


@kernel
def is_blank(user: Record) -> bool:
    return not (user.events or user.lengths[Section.HIDDEN] or user.lengths[Section.PASSED])


@kernel
def find_blank(users: np.ndarray, slots: np.ndarray, blank: np.ndarray) -> None:
    for at, slot in enumerate(slots):
        blank[at] = is_blank(users[slot])


@kernel
def _measure(users: np.ndarray, slots: np.ndarray, sizes: np.ndarray) -> None:
    for at in range(len(slots)):
        user = users[slots[at]]
        sizes[at] = MARKER_SIZE * (user.forgotten_before > 0) if is_blank(user) else _size(user)


@kernel
def _size(user: Record) -> int:
    size = _HEADER_SIZE
    for section in range(_SECTIONS):
        size += user.lengths[section] * ENTRY_SIZES[section]
    return size


@kernel
def _sizes(user: Record, section: int) -> tuple[int, int]:
    """The bytes of a section that lie with the user, and on their shelf."""
    length = min(user.lengths[section], UNSHELVED[section])
    return length * ENTRY_SIZES[section], (user.lengths[section] - length) * ENTRY_SIZES[section]


@kernel
def _pack(
    users: np.ndarray, memory: _Memory, slots: np.ndarray, starts: np.ndarray, rows: np.ndarray
) -> None:
    for at in range(len(slots)):
        user, source, row = users[slots[at]], memory.users[slots[at]], rows[starts[at] : starts[at + 1]]
        done = _copy(row, source, min(len(row), _HEADER_SIZE))
        for section in range(_SECTIONS if done == _HEADER_SIZE else 0):
            size, shelved = _sizes(user, section)
            done += _copy(row[done:], source[SECTION_STARTS[section] :], size)
            done += _copy(row[done:], memory.shelves[slots[at], SHELF_STARTS[section] :], shelved)


@kernel
def _unpack(
    users: np.ndarray, memory: _Memory, slots: np.ndarray, starts: np.ndarray, rows: np.ndarray
) -> bool:
    for at in range(len(slots)):
        user, target, row = users[slots[at]], memory.users[slots[at]], rows[starts[at] : starts[at + 1]]
        for place in range(_HEADER_SIZE):
            target[place] = 0
        done = _copy(target, row, min(len(row), _HEADER_SIZE))
        if len(row) in (0, MARKER_SIZE):
            continue
        if not _is_sound(user, len(row)):
            return False
        for section in range(_SECTIONS):
            size, shelved = _sizes(user, section)
            done += _copy(target[SECTION_STARTS[section] :], row[done:], size)
            done += _copy(memory.shelves[slots[at], SHELF_STARTS[section] :], row[done:], shelved)
        for place in range(user.lengths[Section.HISTORY]):
            user.history[place].slot = 0
    return True


@kernel
def _is_sound(user: Record, row_size: int) -> bool:
    sound = _size(user) <= row_size and user.next_post_id < POST_IDS
    for section in range(_SECTIONS):
        sound &= user.lengths[section] <= SECTION_LIMITS[section]
    return bool(sound)


@kernel
def _copy(target: np.ndarray, source: np.ndarray, size: int) -> int:
    for at in range(size):
        target[at] = source[at]
    return size
