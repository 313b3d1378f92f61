"""A batch of posts, as columns: what readers make and the engine learns from."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import chain
from operator import attrgetter
from typing import NamedTuple, Self

import msgspec
import numpy as np


class Action(IntEnum):
    USE = 0
    HIDE = 1
    UNHIDE = 2
    FORGET = 3
    BLOCK = 4
    UNBLOCK = 5


class Post(msgspec.Struct, frozen=True, gc=False):
    """One row of `Posts`."""

    user: str
    """Empty for a block or an unblock."""
    time: int
    """Unix seconds."""
    items: Sequence[str] = ()
    """Distinct, in matching form."""
    labels: Sequence[str] = ()
    """How the user spelled each of `items`; empty if just as in `items`."""
    shown: Sequence[str] = ()
    """What the user was offered, in matching form."""
    text: str = ""
    """The words of the post, without its hashtags and links."""
    id: int = 0
    """A 64-bit hash of the post's id, or 0 if it has none."""
    weight: float = 1.0
    action: Action = Action.USE


class Ragged(NamedTuple):
    """A run of values for each row: those of row i are `values[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, runs: Sequence[Sequence[str]]) -> Self:
        starts = starts_of(np.fromiter(map(len, runs), np.int64, len(runs)))
        return cls(starts, np.fromiter(chain.from_iterable(runs), object, starts[-1]))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(starts_of(lengths), np.concatenate([part.values for part in parts]))

    @property
    def lengths(self) -> np.ndarray:
        lengths: np.ndarray = self.starts[1:] - self.starts[:-1]
        return lengths

    @property
    def rows(self) -> np.ndarray:
        """The row of each value."""
        return np.arange(len(self.starts) - 1).repeat(self.lengths)

    def take(self, rows: np.ndarray | slice) -> "Ragged":
        first = self.starts[:-1][rows]
        lengths = self.starts[1:][rows] - first
        starts = starts_of(lengths)
        if isinstance(rows, slice) and len(first):
            return Ragged(starts, self.values[first[0] : first[0] + starts[-1]])
        return Ragged(starts, self.values[(first - starts[:-1]).repeat(lengths) + np.arange(starts[-1])])


class Posts(msgspec.Struct, frozen=True, array_like=True):
    """The fields of `Post`, a column each. Text columns are arrays of `str` objects.

    A producer may send a post's items as separate records, so adjacent rows with one user and one
    time are ranked once, as one post. Every row is counted.
    """

    user: np.ndarray
    time: np.ndarray
    items: Ragged
    labels: Ragged
    shown: Ragged
    text: np.ndarray
    id: np.ndarray
    weight: np.ndarray
    action: np.ndarray

    @classmethod
    def of(cls, posts: Sequence[Post]) -> Self:
        def column(name: str, dtype: type) -> np.ndarray:
            return np.fromiter(map(attrgetter(name), posts), dtype, len(posts))

        return cls(
            user=column("user", object),
            time=column("time", np.int64),
            items=Ragged.of([post.items for post in posts]),
            labels=Ragged.of([post.labels or post.items for post in posts]),
            shown=Ragged.of([post.shown for post in posts]),
            text=column("text", object),
            id=column("id", np.uint64),
            weight=column("weight", np.float32),
            action=column("action", np.uint8),
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        columns = zip(*map(msgspec.structs.astuple, parts), strict=True)
        return cls(*map(_concatenate_column, columns))  # type: ignore[arg-type]

    def take(self, rows: np.ndarray | slice) -> "Posts":
        """The given rows, by index, mask or a slice without a step."""
        if covers(rows, len(self)):
            return self
        columns = msgspec.structs.astuple(self)
        return Posts(*(column.take(rows) if type(column) is Ragged else column[rows] for column in columns))  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self.time)


def covers(rows: np.ndarray | slice, count: int) -> bool:
    return isinstance(rows, slice) and rows.indices(count) == (0, count, 1)


def starts_of(lengths: np.ndarray) -> np.ndarray:
    starts = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=starts[1:])
    return starts


def _concatenate_column(parts: Sequence[np.ndarray] | Sequence[Ragged]) -> np.ndarray | Ragged:
    return Ragged.concatenate(parts) if isinstance(parts[0], Ragged) else np.concatenate(parts)  # type: ignore[arg-type]
