"""A user's shard: Kafka's default partitioner (murmur2) applied to their name."""

from collections.abc import Iterator, Sequence

import numpy as np

from models.compiled import kernel

_SEED = 0x9747B28C
_MULTIPLIER = 0x5BD1E995
_WORD = 0xFFFFFFFF
_CONTINUATION = 0b10


def shards_of(users: Sequence[str], shard_count: int) -> np.ndarray:
    lengths, shards = np.fromiter(map(len, users), np.int64, len(users)), np.empty(len(users), np.int64)
    _hash_names(np.frombuffer("".join(users).encode(), np.uint8), lengths, shard_count, shards)
    return shards


def rows_by_shard(shards: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each shard that occurs, and where."""
    for shard in np.bincount(shards).nonzero()[0].tolist():
        yield shard, (shards == shard).nonzero()[0]


@kernel
def _hash_names(text: np.ndarray, lengths: np.ndarray, shard_count: int, shards: np.ndarray) -> None:
    """`lengths` are in characters, and `text` is UTF-8."""
    end = 0
    for index, length in enumerate(lengths):
        start = end
        for _ in range(length):
            end += 1
            while end < len(text) and text[end] >> 6 == _CONTINUATION:
                end += 1
        shards[index] = (_murmur2(text[start:end]) & 0x7FFFFFFF) % shard_count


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
