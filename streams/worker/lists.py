"""The engine's lists as the public sees them."""

from itertools import count

import msgspec
import numpy as np

from models.lists import REASONS, Lists

_REASONS = np.array(REASONS, object)


class Recommendation(msgspec.Struct, gc=False):
    item: str
    """The matching form."""
    label: str
    """How users spell it."""
    score: float
    """Comparable within one list only."""
    reason: str


class UserList(msgspec.Struct, gc=False):
    user: str | None
    """Null in the trending list."""
    version: int
    """Rises with every list published for the user."""
    time: int
    """The stream's time when the list was made, in Unix seconds."""
    events: int
    """How many events have been learned from the user."""
    model: str
    items: list[Recommendation]
    """Best first."""


def user_lists(lists: Lists, model: str, first_version: int) -> list[UserList]:
    width = lists.item.shape[1]
    columns = lists.item, lists.label, _short(lists.score), _REASONS.take(lists.reason, mode="clip")
    entries = list(map(Recommendation, *(column.ravel().tolist() for column in columns)))
    rows = zip(
        lists.user.tolist(), lists.time.tolist(), lists.events.tolist(), lists.length.tolist(), strict=True
    )
    return [
        UserList(user or None, version, time, events, model, entries[start : start + length])
        for (user, time, events, length), version, start in zip(rows, count(first_version), count(0, width))
    ]


def _short(scores: np.ndarray) -> np.ndarray:
    """Six decimals: a float32 written out in full would make a list a sixth longer."""
    return scores.astype(np.float64).round(6)
