"""What the engine is asked for, and the lists with which it answers."""

from collections.abc import Sequence
from enum import IntEnum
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
    events: np.ndarray
    time: np.ndarray
    length: np.ndarray
    item: np.ndarray
    label: np.ndarray
    score: np.ndarray
    reason: np.ndarray
    """Indexes into `REASONS`."""
    gone: Sequence[str] = ()
    """Users whose list is to be withdrawn, because they were forgotten or have expired."""

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        *columns, gone = zip(*parts, strict=True)
        return cls._make([*map(np.concatenate, columns), [user for users in gone for user in users]])

    def take(self, rows: np.ndarray) -> "Lists":
        return Lists._make([*(column[rows] for column in self[:-1]), self.gone])

    def items_of(self, row: int) -> list[str]:
        items: list[str] = self.item[row, : self.length[row]].tolist()
        return items
