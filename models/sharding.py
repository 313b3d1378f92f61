"""A user's shard: Kafka's default partitioner (murmur2) applied to their name."""

from collections.abc import Iterable

import numpy as np

from models.compiled import kernel
from models.posts import starts_of

_SEED = 0x9747B28C
_MULTIPLIER = 0x5BD1E995
_WORD = 0xFFFFFFFF


def shards_of(users: Iterable[str], shard_count: int) -> np.ndarray:
    names = list(map(str.encode, users))
    starts = starts_of(np.fromiter(map(len, names), np.int64, len(names)))
    hashes = np.empty(len(names), np.int64)
    _hash_names(np.frombuffer(b"".join(names), np.uint8), starts, hashes)
    return (hashes & 0x7FFFFFFF) % shard_count


@kernel
def _hash_names(text: np.ndarray, starts: np.ndarray, hashes: np.ndarray) -> None:
    for index in range(len(hashes)):
        hashes[index] = _murmur2(text[starts[index] : starts[index + 1]])


@kernel
def _murmur2(name: np.ndarray) -> int:
    whole = len(name) & ~3
    state = _SEED ^ len(name)
    for at in range(0, whole, 4):
        word = _little_endian(name[at : at + 4]) * _MULTIPLIER & _WORD
        state = (state * _MULTIPLIER ^ (word ^ word >> 24) * _MULTIPLIER) & _WORD
    if whole < len(name):
        state = (state ^ _little_endian(name[whole:])) * _MULTIPLIER & _WORD
    state = (state ^ state >> 13) * _MULTIPLIER & _WORD
    return state ^ state >> 15


@kernel
def _little_endian(octets: np.ndarray) -> int:
    word = 0
    for index in range(len(octets)):
        word |= int(np.int64(octets[index])) << 8 * index
    return word
