"""Posts on their way from a source to a shard, each with its place in that source."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import repeat
from typing import Self

import msgspec
import numpy as np

from models.posts import Posts
from models.sharding import shards_of
from streams.state.format import Marks

# A record may hold many posts (a page of tweets), and each needs a position of its own.
_POST_BITS = 20


class SourcedPosts(msgspec.Struct, frozen=True, array_like=True):
    """What a record of the shards topic holds."""

    posts: Posts
    source: np.ndarray
    """The `source_id` of each post."""
    position: np.ndarray
    """Rises with each post of a source."""
    produced: np.ndarray
    """The Kafka timestamp of each post's record, in milliseconds."""

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        posts, *columns = zip(*map(msgspec.structs.astuple, parts), strict=True)
        return cls(Posts.concatenate(posts), *map(np.concatenate, columns))

    def take(self, rows: np.ndarray | slice) -> "SourcedPosts":
        return SourcedPosts(
            self.posts.take(rows), self.source[rows], self.position[rows], self.produced[rows]
        )

    def after(self, marks: Marks) -> "SourcedPosts":
        """Without the posts at or below the marks: those have been sent before."""
        reached = np.fromiter(map(marks.get, self.source.tolist(), repeat(-1)), np.int64, len(self))
        fresh = self.position > reached
        return self if fresh.all() else self.take(fresh)

    def marks(self) -> Marks:
        return dict(zip(self.source.tolist(), self.position.tolist(), strict=True))

    def __len__(self) -> int:
        return len(self.position)


def by_shard(users: Iterable[str], shard_count: int) -> Iterator[tuple[int, np.ndarray]]:
    """Each shard that has any of the users, and their indexes."""
    shards = shards_of(users, shard_count)
    for shard in np.flatnonzero(np.bincount(shards)).tolist():
        yield shard, np.flatnonzero(shards == shard)


def source_id(topic_id: str, partition: int) -> int:
    """Made from the topic's id, not its name, so a topic that is made again is a new source."""
    return int.from_bytes(blake2b(f"{topic_id}/{partition}".encode(), digest_size=8).digest(), signed=True)


def positions(offsets: np.ndarray) -> np.ndarray:
    """For posts from the records at these offsets, which never fall."""
    within_record = np.arange(len(offsets)) - offsets.searchsorted(offsets)
    return np.asarray(offsets << _POST_BITS | within_record)


def has_reached(marks: Marks, source: int, offset: int) -> bool:
    return marks.get(source, -1) >= offset << _POST_BITS
