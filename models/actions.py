"""Forgets and blocks, which concern the item side of every worker as well as their own shard."""

from collections.abc import Iterator

import numpy as np

from models.items.updates import ItemUpdate
from models.posts import Action, Posts
from models.users.cache import UserCache


def carry_out(posts: Posts, slots: np.ndarray, cache: UserCache) -> Iterator[tuple[int, ItemUpdate]]:
    """Wipes the users who are forgotten. Gives each update that the item side needs, with its shard."""
    for row in np.flatnonzero(posts.action >= Action.FORGET).tolist():
        user, action = cache.users[slots[row]], posts.action[row]
        if action == Action.FORGET:
            cache.wipe(slots[[row]])
            yield int(user["shard"]), ItemUpdate(forgotten_user=int(user["identity"]))
            continue
        for item in posts.items.values[posts.items.starts[row] : posts.items.starts[row + 1]]:
            yield int(user["shard"]), ItemUpdate(item=item, blocked=bool(action == Action.BLOCK))
