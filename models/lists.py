"""What the engine is asked for, and the lists with which it answers."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import accumulate, chain
from typing import NamedTuple, Self

import numpy as np


class Reason(IntEnum):
    """Why an item is in a list."""

    USED_BEFORE = 0
    TRENDING = 1
    BURSTING = 2
    FOLLOWS_YOURS = 3
    MATCHES_INTERESTS = 4
    MATCHES_DRAFT = 5
    USED_BY_OTHERS = 6


REASONS: tuple[str, ...] = tuple(reason.name.lower().replace("_", "-") for reason in Reason)


class Query(NamedTuple):
    k: int | None = None
    model: str | None = None
    text: str = ""
    """The draft, without its hashtags."""
    prefix: str = ""
    """In matching form, as are the items of `exclude`."""
    exclude: Sequence[str] = ()
    new: bool = False
    """Only items that the user has not used."""


class Lists(NamedTuple):
    """A list in each row, best first. Entries past a row's `length` mean nothing."""

    user: np.ndarray
    shard: np.ndarray
    events: np.ndarray
    time: np.ndarray
    length: np.ndarray
    entry: np.ndarray
    """Indexes into `names` and `labels`, which hold an item once however many lists it is in."""
    score: np.ndarray
    reason: np.ndarray
    """Indexes into `REASONS`."""
    names: list[str]
    labels: list[str]
    gone: Sequence[str] = ()
    """Users whose list is to be withdrawn, because they were forgotten or have expired."""

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        firsts = accumulate((len(part.names) for part in parts), initial=0)
        moved = (part._replace(entry=part.entry + first) for part, first in zip(parts, firsts, strict=False))
        *columns, names, labels, gone = zip(*moved, strict=True)
        joined = (list(chain.from_iterable(runs)) for runs in (names, labels, gone))
        return cls._make([*map(np.concatenate, columns), *joined])

    def take(self, rows: np.ndarray) -> "Lists":
        *columns, names, labels, gone = self
        return Lists._make([*(column[rows] for column in columns), names, labels, gone])

    def items_of(self, row: int) -> list[str]:
        return [self.names[entry] for entry in self.entry[row, : self.length[row]].tolist()]

    def labels_of(self, row: int) -> list[str]:
        return [self.labels[entry] for entry in self.entry[row, : self.length[row]].tolist()]
