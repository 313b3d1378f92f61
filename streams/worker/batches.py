"""Posts on their way from a source to a shard, each with its place in that source."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import count
from typing import Self

import msgspec
import numpy as np

from models.posts import Posts, covers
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
        if covers(rows, len(self)):
            return self
        return SourcedPosts(
            self.posts.take(rows), self.source[rows], self.position[rows], self.produced[rows]
        )

    def raise_marks(self, marks_by_shard: dict[int, Marks], shards: np.ndarray) -> np.ndarray:
        """Move each post's shard up to it. Returns which posts were past the mark: the rest came before."""
        is_new = np.ones(len(self), bool)
        marks_by_post = map(marks_by_shard.__getitem__, shards.tolist())
        for row, marks, source, position in zip(
            count(), marks_by_post, self.source.tolist(), self.position.tolist()
        ):
            if position > marks.get(source, -1):
                marks[source] = position
            else:
                is_new[row] = False
        return is_new

    def __len__(self) -> int:
        return len(self.position)


@lru_cache(maxsize=1024)
def source_id(topic_id: str, partition: int) -> int:
    """Made from the topic's id, not its name, so a topic that is made again is a new source."""
    return int.from_bytes(blake2b(f"{topic_id}/{partition}".encode(), digest_size=8).digest(), signed=True)


def positions(offsets: np.ndarray, records: np.ndarray) -> np.ndarray:
    """For posts from these records, whose numbers never fall, at these offsets."""
    within_record = np.arange(len(records)) - records.searchsorted(records)
    return np.asarray(offsets << _POST_BITS | within_record)


def offsets_of(positions: np.ndarray) -> np.ndarray:
    return np.asarray(positions >> _POST_BITS)


def has_reached(marks: Marks, source: int, offset: int) -> bool:
    return marks.get(source, -1) >= offset << _POST_BITS
