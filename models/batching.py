"""From `Posts` to what kernels can read."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from models.items.clock import LATEST_TIME
from models.items.records import USE
from models.items.side import ItemSide
from models.items.table import ItemTable
from models.posts import Posts, Ragged
from models.users.cache import UserCache
from models.words.tokens import Tokens, tokenise

_MOST_ROWS_AT_ONCE = 4096


class Batch(NamedTuple):
    """`Posts` with slots for names and tokens for texts."""

    user: np.ndarray
    time: np.ndarray
    items: Ragged
    shown: Ragged
    tokens: Tokens
    id: np.ndarray
    weight: np.ndarray
    action: np.ndarray
    arrivals: np.ndarray
    """Other workers' uses, to be counted in between."""
    uses: np.ndarray
    """To be filled: one for each of `items`, whose slot stays 0 unless it is learned."""
    changed: np.ndarray
    """To be filled: whether each row changed its user."""


def parts_of(posts: Posts, cache: UserCache, table: ItemTable) -> Iterator[slice]:
    """Runs of rows whose users fit the cache, and whose items fit the table, at one time."""
    starts, first = posts.items.starts, 0
    while first < len(posts):
        fitting = int(starts.searchsorted(starts[first] + table.capacity // 4, "right")) - 1
        end = min(max(fitting, first + 1), first + min(_MOST_ROWS_AT_ONCE, cache.most_at_once))
        yield slice(first, end)
        first = end


def batch_of(posts: Posts, cache: UserCache, side: ItemSide) -> Batch:
    """Loads the users and admits the items. An admitted item is withheld until its first event."""
    users, table = cache.load(posts.user.tolist()), side.table
    items = table.admit(posts.items.values, posts.labels.values)
    arrivals = side.inbox.take(before=posts.time[-1])
    table.make_room_for_intervals(len(items) + len(arrivals))
    return Batch(
        user=users,
        time=np.minimum(np.maximum(posts.time, 0), LATEST_TIME),
        items=Ragged(posts.items.starts, items),
        shown=Ragged(posts.shown.starts, table.slots_of(posts.shown.values.tolist())),
        tokens=tokenise(posts.text),
        id=np.ascontiguousarray(posts.id),
        weight=np.ascontiguousarray(posts.weight),
        action=np.ascontiguousarray(posts.action),
        arrivals=arrivals,
        uses=np.zeros(len(items), USE),
        changed=np.zeros(len(posts), bool),
    )
