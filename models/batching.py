"""From `Posts` to what kernels can read."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from models.items.clock import LATEST_TIME
from models.items.records import USE
from models.items.side import ItemSide
from models.items.table import ItemTable
from models.posts import Action, Posts, Ragged
from models.users.cache import UserCache
from models.words.tokens import Tokens, tokenise

_MOST_ROWS_AT_ONCE = 4096
_MOST_ITEMS_AT_ONCE = 16_384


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
    others_uses: np.ndarray
    """From other workers, to be counted in between."""
    uses: np.ndarray
    """To be filled: one for each of `items`, whose slot stays 0 unless it is learned."""
    changed: np.ndarray
    """To be filled: whether each row changed its user."""
    refused: np.ndarray
    """To be filled: whether each row would have hidden more than a user may."""


def parts_of(posts: Posts, cache: UserCache, table: ItemTable) -> Iterator[slice]:
    """Runs of rows whose users fit the cache, each to be learned before the next is asked for.

    A run ends with the post that overfills the table, and only then are items dropped. So what is dropped
    depends neither on how the stream is cut into batches, nor on a post that is still to be ranked.
    A run also ends with any forgets, which are carried out after it.
    """
    starts, first = posts.items.starts, 0
    is_forget = posts.action == Action.FORGET.value
    ends = np.append(np.flatnonzero(is_forget[:-1] & ~is_forget[1:]) + 1, len(posts))
    while first < len(posts):
        end = min(
            first + min(_MOST_ROWS_AT_ONCE, cache.most_at_once), int(ends[ends.searchsorted(first, "right")])
        )
        names = posts.items.values[starts[first] : min(starts[end], starts[first] + _MOST_ITEMS_AT_ONCE)]
        end = min(end, int(starts.searchsorted(starts[first] + table.count_fitting(names), "right")))
        yield slice(first, end)
        table.trim()
        first = end


def batch_of(posts: Posts, cache: UserCache, side: ItemSide) -> Batch:
    """Loads the users and admits the items. An admitted item is withheld until its first event."""
    users, table = cache.load(posts.user.tolist()), side.table
    items = table.admit(posts.items.values, posts.labels.values)
    arrivals = side.take_arrivals(before=posts.time[-1])
    side.interval_budget.make_room(len(items) + len(arrivals))
    return Batch(
        user=users,
        time=np.minimum(np.maximum(posts.time, 0), LATEST_TIME),
        items=Ragged(posts.items.starts, items),
        shown=Ragged(posts.shown.starts, table.slots_of(posts.shown.values.tolist())),
        tokens=tokenise(posts.text),
        id=np.ascontiguousarray(posts.id),
        weight=np.ascontiguousarray(posts.weight),
        action=np.ascontiguousarray(posts.action),
        others_uses=arrivals,
        uses=np.zeros(len(items), USE),
        changed=np.zeros(len(posts), bool),
        refused=np.zeros(len(posts), bool),
    )
